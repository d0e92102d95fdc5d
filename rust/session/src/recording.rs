//! The recording file: a header, and then entries that each start with their length.
//!
//! It holds what a server's ticks ran on, not what came of them, apart from a hash. States and inputs are rows under the
//! sections in `Start`, so their fields may come and go. A new kind goes last. Any other change to an entry needs a new version, and a way to
//! read the old.

use crate::game::News;
use crate::maps::MapNews;
use crate::{PawnId, PawnInfo, PlaceId, PlayerId};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use surefoot_sim::Tick;
use surefoot_sim::level::{Edit, Shape, ShapeId};
use surefoot_wire::message::{self, MAX_MESSAGE_BYTES};
use surefoot_wire::{Section, WireError};

pub const EXTENSION: &str = ".recording";
const MAGIC: &[u8] = b"surefoot recording\n";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub enum Entry {
    /// `tick` is the last before the recording.
    Start {
        tick: Tick,
        state: Section,
        input: Section,
        props: Section,
    },
    /// A replicated preference, as it would be typed.
    Setting(String, String),
    Shape(Shape),
    Edits(Vec<Edit<ShapeId>>),
    Player(PlayerId, String),
    PlayerGone(PlayerId),
    /// All of one player's, by name.
    Overrides(PlayerId, Vec<(String, String)>),
    Pawn(PawnId, PawnInfo),
    PawnGone(PawnId),
    /// A state that no tick led to, or one that puts a playback that has gone astray back on course.
    State(PawnId, Vec<u64>),
    /// The props as the next tick leaves them, as a delta against the last. A solver cannot start in mid-match.
    Props(Vec<u8>),
    /// `inputs` is a table by pawn, as a delta against the last tick's. `hash` is of every pawn's state afterwards.
    Tick {
        inputs: Vec<u8>,
        forgiven: Vec<(PawnId, DVec3)>,
        hash: u32,
    },
    End,
    /// What the game did with its entities. No script runs in a playback.
    News(Vec<News>),
    /// The entries that follow are of the place of this name, which opens if it has not. At first it is the default one.
    Place(String),
    PlaceClosed(PlaceId),
    /// How the place looks. Its collision is in `Edits`.
    Maps(Vec<MapNews>),
}

pub fn header() -> Vec<u8> {
    [MAGIC, &VERSION.to_le_bytes()].concat()
}

impl Entry {
    pub fn encode(&self) -> Vec<u8> {
        let body = message::encode(self);
        [&(body.len() as u32).to_le_bytes()[..], &body].concat()
    }
}

pub struct Reader {
    bytes: Vec<u8>,
    at: usize,
}

impl Reader {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        match bytes.strip_prefix(MAGIC).and_then(|rest| rest.first_chunk()).map(|version| u32::from_le_bytes(*version))
        {
            Some(VERSION) => Ok(Self { at: header().len(), bytes }),
            Some(newer @ VERSION..) => Err(format!("it is version {newer}, from a newer Surefoot")),
            _ => Err("it is not a recording".into()),
        }
    }

    /// `None` where the file ends, as it may anywhere if the game was killed.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, WireError> {
        let framed = self.bytes[self.at..].split_first_chunk();
        let Some(body) = framed.and_then(|(length, rest)| rest.get(..u32::from_le_bytes(*length) as usize)) else {
            return Ok(None);
        };
        self.at += size_of::<u32>() + body.len();
        message::decode::<_, { 2 * MAX_MESSAGE_BYTES }>(body).map(Some)
    }
}
