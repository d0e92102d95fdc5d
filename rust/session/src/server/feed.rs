//! What one client has been sent, and so what its next snapshot can leave unsaid.

use crate::limits::KEPT_SNAPSHOTS;
use crate::protocol::{SECTION_COUNT, WORLD};
use std::collections::VecDeque;
use surefoot_sim::Tick;
use surefoot_wire::Table;

pub(super) type Tables = [Table; SECTION_COUNT];

struct Sent {
    tick: Tick,
    /// In real seconds.
    at: f64,
    tables: Tables,
    acknowledged: bool,
}

pub(super) struct Feed {
    /// The baseline that came with the welcome.
    first: Tables,
    /// Oldest first.
    sent: VecDeque<Sent>,
    /// For each section: the rows that the last snapshot left out, and since when. Ids ascend.
    pub waiting: [Vec<(u32, Tick)>; SECTION_COUNT],
    /// In seconds, with the wait for the client's next packet.
    pub round_trip: f64,
    /// Snapshots that the owner's state is yet to sit out.
    state_rest: usize,
}

impl Feed {
    pub fn new(world: Table) -> Self {
        let mut first = Tables::default();
        first[WORLD] = world;
        Self { first, sent: VecDeque::new(), waiting: Default::default(), round_trip: 0.0, state_rest: 0 }
    }

    /// For a new place, of which the client has nothing.
    pub fn start_again(&mut self) {
        *self = Self { round_trip: self.round_trip, ..Self::new(self.first[WORLD].clone()) };
    }

    pub fn acknowledge(&mut self, tick: Option<Tick>, now: f64) {
        if let Some(sent) = self.sent.iter_mut().rfind(|sent| Some(sent.tick) == tick && !sent.acknowledged) {
            sent.acknowledged = true;
            self.round_trip += 0.1 * (now - sent.at - self.round_trip);
        }
    }

    /// For a snapshot of `tick`: the newest that the client has, and an older one. Forgets those before.
    pub fn choose_baselines(&mut self, tick: Tick) -> [Option<Tick>; 2] {
        let mut known = self.sent.iter().rev().filter(|sent| sent.acknowledged && tick - sent.tick < u16::MAX.into());
        let baseline = known.next().map(|sent| sent.tick);
        // A short span follows a curve best, and a long one evens out the rounding.
        let older = baseline.and_then(|baseline| known.find(|sent| 4 * (baseline - sent.tick) >= tick - baseline));
        let older = older.map(|sent| sent.tick);
        while self.sent.pop_front_if(|sent| Some(sent.tick) < older).is_some() {}
        [baseline, older]
    }

    /// True once in as many calls as the state has `parts`.
    pub fn is_turn_of_state(&mut self, parts: usize) -> bool {
        let is_due = self.state_rest == 0;
        self.state_rest = if is_due { parts } else { self.state_rest }.saturating_sub(1);
        is_due
    }

    pub fn tables(&self, tick: Option<Tick>) -> &Tables {
        self.sent.iter().find(|sent| Some(sent.tick) == tick).map_or(&self.first, |sent| &sent.tables)
    }

    pub fn ticks_since_last(&self, tick: Tick) -> u16 {
        self.sent.back().map_or(1, |last| (tick - last.tick).min(u16::MAX.into()) as u16)
    }

    pub fn note_sent(&mut self, tick: Tick, at: f64, tables: Tables) {
        if self.sent.len() == KEPT_SNAPSHOTS {
            self.sent.pop_front();
        }
        self.sent.push_back(Sent { tick, at, tables, acknowledged: false });
    }
}
