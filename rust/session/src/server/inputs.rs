//! One remote player's inputs, waiting for their ticks.

use crate::limits::MAX_LEAD_TICKS;
use crate::protocol::{InputPacket, stand_in, state_hash};
use glam::DVec3;
use std::collections::VecDeque;
use surefoot_sim::Tick;
use surefoot_sim::mover::{Input, PawnState, Rules};

#[derive(Clone, Copy)]
struct Slot {
    input: Input,
    prediction: Option<Prediction>,
}

/// What the client says of its state after an input.
#[derive(Clone, Copy)]
struct Prediction {
    hash: u16,
    position: Option<DVec3>,
}

/// A tick takes at most one input, so sending more of them gains a client nothing.
#[derive(Default)]
pub(super) struct InputBuffer {
    /// The first is for the next tick.
    slots: VecDeque<Option<Slot>>,
    last: (Input, Tick),
    /// The newest input received, late ones included, and its epoch.
    pub newest: Option<(Tick, u8)>,
    prediction: Option<Prediction>,
    /// The client's prediction was right when last checked, so it need not be sent its state.
    pub in_agreement: bool,
}

impl InputBuffer {
    pub fn new(first: Input, tick: Tick) -> Self {
        Self { last: (first, tick), ..Self::default() }
    }

    pub fn receive(&mut self, packet: &InputPacket, next_tick: Tick) {
        let ahead = packet.newest - next_tick;
        if ahead >= MAX_LEAD_TICKS as i64 || packet.inputs.is_empty() {
            return;
        }
        match self.newest.map(|(tick, epoch)| (tick, packet.epoch.wrapping_sub(epoch) % 4)) {
            Some((_, 3)) => return,
            Some((tick, 0)) => self.newest = Some((tick.max(packet.newest), packet.epoch)),
            // The client's clock has jumped, and what it had sent for later ticks is void.
            _ => {
                self.slots.truncate((ahead + 1).max(0) as usize);
                self.newest = Some((packet.newest, packet.epoch));
            }
        }
        let Ok(ahead) = usize::try_from(ahead) else { return };
        if self.slots.len() <= ahead {
            self.slots.resize(ahead + 1, None);
        }
        for (index, &input) in (0..=ahead).rev().zip(&packet.inputs) {
            let known = self.slots[index].and_then(|slot| slot.prediction);
            let newest = (index == ahead).then_some(Prediction { hash: packet.state_hash, position: packet.claim });
            self.slots[index] = Some(Slot { input, prediction: newest.or(known) });
        }
    }

    pub fn take(&mut self, tick: Tick, rules: &Rules) -> Input {
        let slot = self.slots.pop_front().flatten();
        self.prediction = slot.and_then(|slot| slot.prediction);
        match slot {
            Some(slot) => self.last = (slot.input, tick),
            None => self.in_agreement = false,
        }
        stand_in(&self.last.0, tick - self.last.1, rules)
    }

    /// Where the client says that the input just taken led.
    pub fn claim(&self) -> Option<DVec3> {
        self.prediction?.position
    }

    pub fn check_prediction(&mut self, state: &PawnState) {
        if let Some(prediction) = self.prediction.take() {
            self.in_agreement = prediction.hash == state_hash(state);
        }
    }
}
