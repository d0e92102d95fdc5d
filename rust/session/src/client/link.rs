//! Pings: they find the server's world, measure the round trip, and notice when that world is replaced.

use crate::protocol::Packet;
use std::collections::VecDeque;
use surefoot_sim::Tick;

/// Seconds between pings until there are enough samples, and from then on.
const EARLY_INTERVAL: f64 = 0.05;
const INTERVAL: f64 = 0.5;
/// A ping with no answer is given up after this many seconds at first, and twice as many each time.
const FIRST_PATIENCE: f64 = 0.25;
const MOST_PATIENCE: f64 = 2.0;
const SAMPLES: usize = 5;

pub(super) struct Link {
    pub nonce: u32,
    pub server_nonce: Option<u32>,
    pub server_replaced: bool,
    /// Roughly the server's tick, for packets that carry only its low bits.
    pub server_tick: Tick,
    /// Only the latest ping counts, so that a stall spoils one sample rather than a queue of them.
    serial: u8,
    sent_at: f64,
    answered: bool,
    patience: f64,
    round_trips: VecDeque<f64>,
}

impl Link {
    pub fn new(nonce: u32) -> Self {
        Self {
            nonce,
            server_nonce: None,
            server_replaced: false,
            server_tick: Tick(0),
            serial: 0,
            sent_at: f64::NEG_INFINITY,
            answered: true,
            patience: FIRST_PATIENCE,
            round_trips: VecDeque::new(),
        }
    }

    pub fn poll_ping(&mut self, now: f64) -> Option<Packet<'static>> {
        let interval = if self.round_trips.len() < SAMPLES { EARLY_INTERVAL } else { INTERVAL };
        if now - self.sent_at < if self.answered { interval } else { self.patience.max(2.0 * self.round_trip()) } {
            return None;
        }
        let backs_off = !self.answered && self.server_nonce.is_some();
        self.patience = if backs_off { (2.0 * self.patience).min(MOST_PATIENCE) } else { FIRST_PATIENCE };
        (self.serial, self.sent_at, self.answered) = (self.serial.wrapping_add(1), now, false);
        Some(Packet::Ping { nonce: self.nonce, serial: self.serial })
    }

    /// Returns true for the server's first answer.
    pub fn handle_pong(&mut self, nonce: u32, serial: u8, tick: Tick, now: f64) -> bool {
        // Until the server has answered, pings are evenly spaced and any recent one counts, so that loss cannot stall a join.
        let age = f64::from(self.serial.wrapping_sub(serial)) * FIRST_PATIENCE;
        let oldest = if self.server_nonce.is_none() { MOST_PATIENCE } else { 0.0 };
        if age > oldest || std::mem::replace(&mut self.answered, true) {
            return false;
        }
        if self.round_trips.len() == SAMPLES {
            self.round_trips.pop_front();
        }
        self.round_trips.push_back(now - self.sent_at + age);
        self.server_tick = tick;
        let known = self.server_nonce.replace(nonce);
        self.server_replaced |= known.is_some_and(|known| known != nonce);
        known.is_none()
    }

    /// The median of the latest samples, in seconds.
    pub fn round_trip(&self) -> f64 {
        let mut sorted = [f64::INFINITY; SAMPLES];
        sorted.iter_mut().zip(&self.round_trips).for_each(|(slot, sample)| *slot = *sample);
        sorted.sort_by(f64::total_cmp);
        self.round_trips.len().checked_sub(1).map_or(0.0, |last| sorted[last / 2])
    }
}
