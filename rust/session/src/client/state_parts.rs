//! Putting together the game's share of this player's true state.

use crate::game::SharedState;
use crate::limits::MAX_GAME_STATE_BYTES;
use crate::protocol::{STATE_PART_BYTES, SnapshotHeader};
use std::collections::VecDeque;

/// Enough for the largest state, and for the next to begin arriving.
const KEPT_PARTS: usize = 2 * MAX_GAME_STATE_BYTES / STATE_PART_BYTES;

/// Each with the low bits of its tick, and its index.
#[derive(Default)]
pub(super) struct StateParts(VecDeque<(u16, u8, Vec<u8>)>);

impl StateParts {
    pub fn add(&mut self, tick: u16, index: u8, bytes: &[u8]) {
        self.0.truncate(KEPT_PARTS);
        self.0.push_front((tick, index, bytes.into()));
    }

    /// `None` if a part has not come. The server goes on sending the state until the client has it right.
    pub fn take(&mut self, header: &SnapshotHeader) -> Option<SharedState> {
        let tick = header.tick.0 as u16;
        let find = |index| self.0.iter().find(|part| (part.0, part.1) == (tick, index)).map(|part| &part.2[..]);
        let bytes = (0..header.state_parts).map(find).collect::<Option<Vec<_>>>().map(|parts| parts.concat());
        self.0.retain(|part| part.0.wrapping_sub(tick) as i16 > 0);
        if header.state_parts == 0 { Some(SharedState::default()) } else { SharedState::decode(&bytes?).ok() }
    }
}
