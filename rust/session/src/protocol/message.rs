//! The messages of the reliable stream.

use crate::avatars::Avatar;
use crate::game::{Names, News};
use crate::identity::Challenge;
use crate::limits::MAX_NAME_CHARACTERS;
use crate::maps::MapNews;
use crate::{PawnId, PawnInfo, PlayerId};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use surefoot_sim::Tick;
use surefoot_sim::level::{Edit, Shape, ShapeId};
use surefoot_wire::{Schema, Section};

/// Rises when the packets or these messages change. A new snapshot field, input field or preference leaves it alone.
pub const PROTOCOL: u32 = 4;

#[derive(Debug, Serialize, Deserialize)]
pub enum FromClient {
    /// Sent first. It stays the first variant in every protocol, so that a mismatch can always be explained.
    Protocol(u32),
    Hello(Hello),
    Manifest(Manifest),
    Name(String),
    /// `serial` rises with each command. An unsigned one runs as a guest's.
    Command {
        line: String,
        serial: u64,
        signature: Vec<u8>,
    },
    Bye,
    Wear(Avatar),
    /// A diagnostic's code, subject and cause.
    Report(String, String, String),
    /// Of its own pawn.
    Names(PawnId, Names),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub name: String,
    pub scale: f64,
    pub input: Section,
    pub state: Section,
    /// What [`MOVEMENT`](super::MOVEMENT) is in its build.
    pub movement: u64,
    pub public_key: [u8; 32],
    /// Of an empty command with serial 0, which shows that the key is this client's.
    pub signature: Vec<u8>,
    pub password_proof: [u8; 32],
}

/// What a client has of a place already, so that it is sent only what differs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub visit: u8,
    /// Each collider's digest.
    pub colliders: Vec<u64>,
    pub shapes: Vec<ShapeId>,
    /// Each map's number and digest.
    pub maps: Vec<(u32, u64)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromServer {
    /// The reason, in plain words. It stays the first variant in every protocol.
    Goodbye(String),
    /// The answer to the protocol number.
    Challenge(Challenge),
    Welcome(Welcome),
    /// A replicated preference that was declared after the welcome, with its row in the world section.
    Setting(u32, String),
    /// A replicated preference that holds text, and its value.
    Text(String, String),
    /// Whether this player may change the world's rules.
    Operator(bool),
    /// The client has a new place, and answers with a manifest.
    Enter {
        visit: u8,
        place: String,
        /// Snapshots up to this one are of the last place.
        tick: Tick,
        /// Where this player's pawn has arrived, and its yaw.
        arrival: Option<(DVec3, i16)>,
    },
    /// For the next edits.
    Shape(Shape),
    /// The answer to a manifest: which of its colliders to drop, by index, what to add, and the digest of the result.
    Level {
        digest: u64,
        stale: Vec<u32>,
        edits: Vec<Edit<ShapeId>>,
        maps: Vec<MapNews>,
    },
    /// `tick` is the first to see them.
    Edits {
        tick: Tick,
        edits: Vec<Edit<ShapeId>>,
        maps: Vec<MapNews>,
    },
    /// The place's authored objects go back to how they started.
    Reverted,
    Player(PlayerId, String),
    PlayerGone(PlayerId),
    Pawn(PawnId, PawnInfo),
    PawnGone(PawnId),
    /// Snapshots after this tick leave the pawn out, until one has it again.
    PawnHidden(PawnId, Tick),
    Notice(String),
    /// All that happened to entities on one tick.
    News(Tick, Vec<News>),
    /// The server has all its files, and has checked them.
    Wearing(PlayerId, Avatar),
    /// A notice has said why.
    Refused(Avatar),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub player: PlayerId,
    pub schema: Schema,
    /// Each replicated preference: its row in the world section, its name, and that row in the first baseline.
    pub settings: Vec<(u32, String, Vec<u64>)>,
}

/// `name` as one short line of visible text.
pub fn display_name(name: &str) -> String {
    // Invisible characters, and those that reverse the text around them, would let one name pass for another.
    let is_hidden = |character: char| {
        character.is_control()
            || matches!(character, '\u{200b}' | '\u{200e}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let visible: String =
        name.trim_start().chars().filter(|&character| !is_hidden(character)).take(MAX_NAME_CHARACTERS).collect();
    if visible.trim().is_empty() { "Player".into() } else { visible.trim().into() }
}
