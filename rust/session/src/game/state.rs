//! The game's share of a pawn's predicted state.

use super::GameError;
use crate::limits::{MAX_GAME_STATE_BYTES, MAX_PREDICTED_SPAWNS};
use glam::{Affine3A, DVec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use surefoot_sim::collision::{Capsule, Volume};
use surefoot_wire::{WireError, message};

/// One variable, as the game has encoded it.
pub type Value = Arc<[u8]>;

/// The variables of a pawn, or of one of its spawns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values {
    /// Every player is told these.
    pub shared: Vec<Value>,
    /// Only the owner is.
    pub private: Vec<Value>,
}

/// An entity that a pawn has spawned in a tick, and that its player predicts along with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawned {
    /// From its owner's sequence.
    pub number: u32,
    pub scene: u32,
    pub transform: Affine3A,
    pub values: Values,
}

/// All that the game predicts along with one pawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameState {
    pub values: Values,
    /// The buttons of the last tick.
    pub buttons: u32,
    /// The number of its latest spawn.
    pub sequence: u32,
    /// Numbers ascend.
    pub spawned: Vec<Spawned>,
    /// The triggers that it is in.
    inside: Vec<u64>,
    /// Where its hull was on the last tick, and its count of teleports then.
    last: Option<(DVec3, u8)>,
}

impl GameState {
    pub fn triggers(&self) -> &[u64] {
        &self.inside
    }

    /// As it arrives in another place.
    pub(crate) fn for_travel(&self) -> Self {
        Self { values: self.values.clone(), spawned: Vec::new(), inside: Vec::new(), last: None, ..*self }
    }

    /// A start for the next tick's.
    pub fn without_values(&self) -> Self {
        Self { values: Values::default(), spawned: Vec::new(), inside: self.inside.clone(), ..*self }
    }

    /// Each trigger that a hull has left or entered since the last tick, with whether it entered. It follows the whole
    /// path, so that no speed takes a pawn past a thin one.
    pub fn cross(
        &mut self,
        hull: Capsule,
        teleports: u8,
        triggers: impl Iterator<Item = (u64, Volume)>,
    ) -> Vec<(u64, bool)> {
        let from = self.last.replace((hull.base, teleports)).filter(|(_, then)| *then == teleports);
        let back = from.map_or(DVec3::ZERO, |(from, _)| from - hull.base);
        let is_in = |(id, volume): &(u64, Volume)| {
            volume.meets(&hull, if self.inside.contains(id) { DVec3::ZERO } else { back })
        };
        let mut now: Vec<_> = triggers.filter(is_in).map(|(id, _)| id).collect();
        now.sort_unstable();
        now.dedup();
        let before = std::mem::replace(&mut self.inside, now);
        let left = before.iter().filter(|id| !self.inside.contains(id)).map(|&id| (id, false));
        left.chain(self.inside.iter().filter(|id| !before.contains(id)).map(|&id| (id, true))).collect()
    }
}

/// A state with its bytes, by which two are compared. Clones are cheap.
#[derive(Clone, Default)]
pub(crate) struct SharedState {
    pub state: Arc<GameState>,
    /// Empty for a pawn that the game adds nothing to.
    pub bytes: Arc<[u8]>,
}

impl SharedState {
    pub fn new(state: Arc<GameState>) -> Result<Self, GameError> {
        let bytes = if *state == GameState::default() { Vec::new() } else { message::encode(&*state) };
        if bytes.len() > MAX_GAME_STATE_BYTES || state.spawned.len() > MAX_PREDICTED_SPAWNS {
            return Err(GameError::StateTooLarge);
        }
        let is_valid = state.spawned.is_sorted_by(|a, b| a.number < b.number)
            && state.spawned.iter().all(|it| it.number > 0 && it.transform.is_finite())
            && state.last.is_none_or(|(position, _)| position.is_finite());
        if is_valid { Ok(Self { state, bytes: bytes.into() }) } else { Err(GameError::OutOfRange) }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, WireError> {
        let state = message::decode::<GameState, { 16 * MAX_GAME_STATE_BYTES }>(bytes)?;
        Self::new(state.into()).map_err(|cause| WireError::Malformed(cause.to_string()))
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// What the hash of the rest of the pawn's state starts from.
    pub fn seed(&self) -> u64 {
        if self.is_empty() { 0 } else { xxhash_rust::xxh3::xxh3_64(&self.bytes) }
    }
}
