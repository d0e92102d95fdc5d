//! `net.fakeLag`, `net.fakeJitter` and `net.fakeLoss`.

use crate::{NetPrefs, PlayerId, Transmit};
use std::collections::VecDeque;

/// With this many packets held, the next one pushes the oldest through.
const MAX_HELD_PACKETS: usize = 16_384;

/// One direction. For incoming packets, `to` is the sender.
pub(crate) struct Lane {
    /// With when each is due, soonest first.
    held: VecDeque<(f64, Transmit)>,
    last_reliable: f64,
    random: fastrand::Rng,
}

impl Lane {
    pub fn is_clear(&self, prefs: &NetPrefs) -> bool {
        self.held.is_empty() && prefs.fake_lag == 0.0 && prefs.fake_jitter == 0.0 && prefs.fake_loss == 0.0
    }

    /// Takes a packet, and returns any that goes on at once.
    pub fn pass(&mut self, packet: Transmit, now: f64, prefs: &NetPrefs) -> Option<Transmit> {
        if self.is_clear(prefs) {
            return Some(packet);
        }
        let is_lost = self.random.f64() * 100.0 < prefs.fake_loss;
        let mut due = now + (prefs.fake_lag / 2.0 + prefs.fake_jitter * (2.0 * self.random.f64() - 1.0)) / 1000.0;
        if packet.reliable {
            // A transport would send it again after a round trip, and hold back those behind it.
            due = self.last_reliable.max(due + if is_lost { prefs.fake_lag / 1000.0 } else { 0.0 });
            self.last_reliable = due;
        } else if is_lost {
            return None;
        }
        self.held.insert(self.held.partition_point(|(other, _)| *other <= due), (due, packet));
        self.poll(if self.held.len() > MAX_HELD_PACKETS { f64::INFINITY } else { now })
    }

    pub fn poll(&mut self, now: f64) -> Option<Transmit> {
        self.held.pop_front_if(|(due, _)| *due <= now).map(|(_, packet)| packet)
    }

    pub fn forget(&mut self, is_gone: impl Fn(PlayerId) -> bool) {
        self.held.retain(|(_, packet)| !is_gone(packet.to));
    }
}

pub(crate) struct FakeLink {
    pub incoming: Lane,
    pub outgoing: Lane,
}

impl FakeLink {
    pub fn new(seed: u64) -> Self {
        let lane = |seed| Lane { held: VecDeque::new(), last_reliable: 0.0, random: fastrand::Rng::with_seed(seed) };
        Self { incoming: lane(seed), outgoing: lane(!seed) }
    }
}
