use serde::{Deserialize, Serialize};

/// A player, by their peer id on the transport.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u32);

impl PlayerId {
    /// The server, and the player sitting at it.
    pub const HOST: Self = Self(1);
}

/// A pawn. A server never uses an id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PawnId(pub u32);

/// A place, which has its own collision and pawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlaceId(pub u32);

impl PlaceId {
    /// Where players arrive.
    pub const DEFAULT: Self = Self(0);
    pub const DEFAULT_NAME: &str = "main";

    /// Letter case does not matter.
    pub fn named(name: &str) -> Self {
        match name.to_lowercase().as_str() {
            Self::DEFAULT_NAME => Self::DEFAULT,
            name => Self((xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32).max(1)),
        }
    }
}

/// How each peer finds the node that draws a pawn. No scene or script crosses the network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PawnSource {
    /// The game's number for one of its scenes.
    Scene(u32),
    /// The path of a node that every peer's level has.
    Placed(String),
}

/// What rarely changes about a pawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PawnInfo {
    pub source: PawnSource,
    pub player: Option<PlayerId>,
    /// It blocks pawns whose mask shares a bit with this.
    pub layers: u32,
    /// The layers that block it.
    pub mask: u32,
}

impl PawnInfo {
    /// A player's pawn from the first scene, on the first layer.
    pub fn of(player: PlayerId) -> Self {
        Self { source: PawnSource::Scene(0), player: Some(player), layers: 1, mask: 1 }
    }
}
