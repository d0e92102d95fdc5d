//! One remote player's inputs, waiting for their ticks.

use crate::Cause;
use crate::body::Body;
use crate::limits::MAX_LEAD_TICKS;
use crate::protocol::{InputPacket, StateHasher, stand_in};
use glam::DVec3;
use std::collections::VecDeque;
use surefoot_sim::Tick;
use surefoot_sim::mover::{Input, Rules};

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
    pub hasher: StateHasher,
    /// Why the client's prediction may be wrong. While there is no reason, it need not be sent its state.
    pub dispute: Option<Cause>,
}

impl InputBuffer {
    pub fn new(first: Input, tick: Tick, hasher: StateHasher) -> Self {
        Self { last: (first, tick), hasher, dispute: Some(Cause::Server), ..Self::default() }
    }

    /// For a new place: what was sent for the last one is void, and nothing is held until more comes.
    pub fn start_again(&mut self, tick: Tick) {
        *self = Self::new(self.last.0.released(), tick, self.hasher);
    }

    /// Makes a recorded input the next.
    pub fn replay(&mut self, input: Input, forgiven: Option<DVec3>) {
        self.slots.clear();
        self.slots.push_back(Some(Slot { input, prediction: Some(Prediction { hash: 0, position: forgiven }) }));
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
        let Ok(ahead) = usize::try_from(ahead) else {
            // It is too late to run, but says best what the player is holding.
            return self.last = if packet.newest > self.last.1 { (packet.inputs[0], packet.newest) } else { self.last };
        };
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
            None => _ = self.dispute.get_or_insert(Cause::LateInput),
        }
        stand_in(&self.last.0, tick - self.last.1, rules)
    }

    /// Where the client says that the input just taken led.
    pub fn claim(&self) -> Option<DVec3> {
        self.prediction?.position
    }

    pub fn check_prediction(&mut self, body: &Body, suspect: impl FnOnce() -> Cause) {
        if let Some(prediction) = self.prediction.take() {
            let is_wrong = prediction.hash != self.hasher.hash(&body.state, body.game.seed()) as u16;
            self.dispute = is_wrong.then(|| self.dispute.unwrap_or_else(suspect));
        }
    }
}
