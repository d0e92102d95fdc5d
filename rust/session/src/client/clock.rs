//! The client's two times: ahead of the server for its own pawn, and behind it for the others.
//!
//! Both are offsets from a nominal clock that just counts real time in ticks. Measurements are taken against that
//! clock, so steering an offset does not disturb them and cannot oscillate.

use crate::limits::{INPUT_RATE, MAX_INPUTS_PER_PACKET, MAX_LEAD_TICKS};
use crate::protocol::SnapshotHeader;
use std::collections::VecDeque;
use surefoot_sim::Tick;

/// A clock that is this many seconds from where it should be jumps there, rather than being steered.
const JUMP_SECONDS: f64 = 0.2;
/// It must be that far ahead for this many seconds first, since a burst of old snapshots looks the same.
const JUMP_PATIENCE_SECONDS: f64 = 0.15;
/// Prediction stops this many seconds past its usual lead when snapshots stop.
const BLIND_SECONDS: f64 = 1.0;
/// The most that the input buffer or the interpolation delay grows to, in seconds.
const MOST_MARGIN_SECONDS: f64 = 0.3;
/// The most that an upload delays an input by, in seconds, in the moment before it slows down.
const UPLOAD_QUEUE_SECONDS: f64 = 0.04;
/// The accepted chance that every copy of an input is lost.
const INPUT_RISK: f64 = 2.0e-5;
/// The accepted chance that remote pawns run out of snapshots on a frame.
const SNAPSHOT_RISK: f64 = 5.0e-3;

#[derive(Clone, Copy)]
pub(super) struct Timing {
    /// Ticks in a real second.
    pub pace: f64,
    /// In seconds.
    pub round_trip: f64,
    /// This player's own upload is sharing the link with their inputs.
    pub is_uploading: bool,
}

impl Timing {
    /// `seconds` in ticks, but never fewer than a few, since slow ticks come whole.
    fn ticks(&self, seconds: f64) -> f64 {
        (seconds * self.pace).max(4.0)
    }

    fn ticks_per_packet(&self) -> f64 {
        self.pace / INPUT_RATE
    }
}

/// A running mean and spread.
#[derive(Clone, Copy)]
struct Estimate {
    mean: f64,
    variance: f64,
    /// How many samples it is worth.
    weight: f64,
}

impl Estimate {
    const MOST_WEIGHT: f64 = 120.0;

    fn guess(mean: f64, deviation: f64) -> Self {
        Self { mean, variance: deviation * deviation, weight: 8.0 }
    }

    fn add(&mut self, sample: f64) {
        self.weight = (self.weight + 1.0).min(Self::MOST_WEIGHT);
        let error = sample - self.mean;
        self.mean += error / self.weight;
        self.variance += (error * error - self.variance) / self.weight;
    }

    fn deviation(&self) -> f64 {
        self.variance.sqrt()
    }
}

/// Moves `offset` toward `target` over `elapsed` ticks: gently, and never by more than a fifth of the time passed.
fn steer(offset: &mut f64, target: f64, elapsed: f64, seconds: f64) {
    const SECONDS_TO_CLOSE: f64 = 0.4;
    *offset += ((target - *offset) * seconds / SECONDS_TO_CLOSE).clamp(-0.2 * elapsed, 0.2 * elapsed);
}

pub(super) struct Clock {
    /// The latest tick that has been predicted.
    pub tick: Tick,
    /// Counts jumps, so that the server can tell inputs from before one.
    pub epoch: u8,
    /// The newest input that the server is known to have.
    pub newest_input: Tick,
    newest_snapshot: Tick,
    nominal: f64,
    pace: f64,
    /// Prediction's offset from the nominal clock.
    lead: f64,
    /// That offset at each of the latest ticks, newest last.
    leads: VecDeque<f64>,
    /// The offset at which inputs would reach the server with no time to spare.
    needed_lead: Estimate,
    /// Interpolation's offset from the nominal clock.
    lag: f64,
    /// The offset at which snapshots arrive.
    arrival: Estimate,
    /// Ticks between snapshots.
    spacing: Estimate,
    /// Of late: ticks that passed at the server, and ticks that the snapshots received account for.
    ticks_passed: f64,
    ticks_heard: f64,
    /// For how many seconds it has been too far ahead.
    too_far_ahead: Option<f64>,
    /// The offset of a snapshot that was far from the usual, until another confirms it.
    leap: Option<f64>,
}

impl Clock {
    /// Starts ahead of the first snapshot, with margins for a poor link until it has measured this one.
    pub fn new(snapshot: Tick, timing: Timing) -> Self {
        let jitter = 0.02 * timing.pace;
        let mut clock = Self {
            tick: snapshot,
            epoch: 0,
            newest_input: snapshot,
            newest_snapshot: snapshot,
            nominal: snapshot.0 as f64,
            pace: timing.pace,
            lead: 0.0,
            leads: VecDeque::new(),
            needed_lead: Estimate::guess(0.0, jitter),
            lag: 0.0,
            arrival: Estimate::guess(0.0, jitter),
            spacing: Estimate::guess(timing.ticks_per_packet().max(1.0), 0.0),
            ticks_passed: 10.0,
            ticks_heard: 9.0,
            too_far_ahead: None,
            leap: None,
        };
        clock.jump(timing);
        clock.lag = clock.lag_target();
        clock
    }

    /// It has fallen behind, and is about to jump.
    pub fn is_behind(&self) -> bool {
        self.leap.is_some_and(|leap| leap > self.arrival.mean)
    }

    pub fn loss(&self) -> f64 {
        (1.0 - self.ticks_heard / self.ticks_passed).clamp(0.0, 1.0)
    }

    /// How many packets in a row must be lost for that to be as rare as `risk`.
    fn losses_to_survive(&self, risk: f64) -> f64 {
        risk.ln() / self.loss().clamp(1.0e-3, 0.5).ln()
    }

    /// How many ticks early an input should reach the server, on average.
    fn margin(&self, timing: Timing) -> f64 {
        let copies = self.losses_to_survive(INPUT_RISK) * timing.ticks_per_packet();
        let queue = if timing.is_uploading { UPLOAD_QUEUE_SECONDS * timing.pace } else { 0.0 };
        (3.0 * self.needed_lead.deviation() + copies.max(1.0) + queue).min(timing.ticks(MOST_MARGIN_SECONDS))
    }

    fn lag_target(&self) -> f64 {
        let delay = 2.5 * self.arrival.deviation() + self.spacing.mean * (0.5 + self.losses_to_survive(SNAPSHOT_RISK));
        self.arrival.mean - delay.min(self.spacing.mean + MOST_MARGIN_SECONDS * self.pace)
    }

    /// How many ticks ahead of the newest snapshot prediction should be as that arrives.
    fn usual_distance(&self, timing: Timing) -> f64 {
        (timing.round_trip * timing.pace + self.margin(timing)).min(MAX_LEAD_TICKS as f64 / 2.0)
    }

    pub fn advance(&mut self, seconds: f64, timing: Timing) {
        let elapsed = seconds * timing.pace;
        self.nominal += elapsed;
        let (lead_target, lag_target) = (self.needed_lead.mean + self.margin(timing), self.lag_target());
        steer(&mut self.lead, lead_target, elapsed, seconds);
        steer(&mut self.lag, lag_target, elapsed, seconds);
        self.too_far_ahead.iter_mut().for_each(|waited| *waited += seconds);
    }

    /// The next tick to predict, if one is due.
    pub fn poll_tick(&mut self, timing: Timing) -> Option<Tick> {
        let blind_limit = (self.usual_distance(timing) + timing.ticks(BLIND_SECONDS)).min(MAX_LEAD_TICKS as f64 - 1.0);
        if self.nominal + self.lead < (self.tick.0 + 1) as f64
            || self.is_behind()
            || (self.tick - self.newest_snapshot) as f64 >= blind_limit
        {
            return None;
        }
        self.tick = self.tick + 1;
        if self.leads.len() == MAX_LEAD_TICKS {
            self.leads.pop_front();
        }
        self.leads.push_back(self.lead);
        Some(self.tick)
    }

    /// After a hitch, the ticks before this one are due so late that the server will have run them without their inputs.
    pub fn first_in_time(&self, timing: Timing) -> Tick {
        let due = Tick((self.nominal + self.lead) as u64);
        if (due - self.tick) as f64 > self.margin(timing) + 1.0 { due } else { self.tick }
    }

    /// How far the drawn frame is from the previous predicted tick to the latest, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.nominal + self.lead - self.tick.0 as f64).clamp(0.0, 1.0)
    }

    pub fn remote_time(&self) -> f64 {
        self.nominal + self.lag
    }

    /// Counts a snapshot, late ones too, toward the loss.
    pub fn count(&mut self, header: &SnapshotHeader) {
        const MEMORY_SNAPSHOTS: f64 = 600.0;
        /// A longer gap is an outage, which says nothing about the loss while the link is up.
        const LONGEST_GAP_SNAPSHOTS: f64 = 12.0;
        let spacing = f64::from(header.spacing);
        let passed = ((header.tick - self.newest_snapshot) as f64).max(0.0);
        let passed = if passed > LONGEST_GAP_SNAPSHOTS * spacing { spacing } else { passed };
        let kept = 1.0 - 1.0 / MEMORY_SNAPSHOTS;
        (self.ticks_passed, self.ticks_heard) = (self.ticks_passed * kept + passed, self.ticks_heard * kept + spacing);
        self.spacing.add(spacing.min(2.0 * self.spacing.mean));
        self.newest_snapshot = self.newest_snapshot.max(header.tick);
    }

    /// Whether a frame's newest snapshot may mislead after a stall. A socket that fills up keeps the oldest packets, and a
    /// server that stalled in mid-frame catches up only on its next.
    pub fn doubts(&mut self, header: &SnapshotHeader, timing: Timing) -> bool {
        let (arrival, noise) = (header.tick.0 as f64 - self.nominal, 3.0 * self.arrival.deviation());
        let has_leapt = match self.leap {
            None => (arrival - self.arrival.mean).abs() > timing.ticks(JUMP_SECONDS) + noise,
            Some(leap) => arrival > leap + timing.ticks(0.0) + noise,
        };
        self.leap = (has_leapt && self.pace == timing.pace).then_some(arrival);
        self.leap.is_some()
    }

    /// Learns from a frame's newest snapshot. Returns true if the clock had to jump to rejoin the server's.
    pub fn observe(&mut self, header: &SnapshotHeader, timing: Timing) -> bool {
        let jump_ticks = timing.ticks(JUMP_SECONDS);
        let pace_changed = std::mem::replace(&mut self.pace, timing.pace) != timing.pace;
        let arrival = header.tick.0 as f64 - self.nominal;
        // Snapshots cannot hurry, so one that seems to means that this machine has lost time.
        let has_lost_time = arrival - self.arrival.mean > 1.5 + 3.0 * self.arrival.deviation();
        if pace_changed
            || has_lost_time
            || (arrival - self.arrival.mean).abs() > jump_ticks + 3.0 * self.arrival.deviation()
        {
            self.arrival = Estimate::guess(arrival, self.arrival.deviation().min(0.05 * timing.pace));
            self.lag = self.lag_target();
        } else {
            self.arrival.add(arrival);
        }

        // Where the clock is, unless prediction has stopped for want of snapshots.
        let position = self.nominal + self.lead;
        let excess = position - header.tick.0 as f64 - self.usual_distance(timing);
        let slack = if has_lost_time { -0.5 } else { self.margin(timing) + timing.ticks(0.05) };
        let too_late = excess < -slack;
        let has_stopped = position - self.tick.0 as f64 > timing.ticks(2.0 * JUMP_SECONDS);
        self.too_far_ahead = (excess > jump_ticks).then(|| self.too_far_ahead.unwrap_or(0.0));
        let is_overdue = self.too_far_ahead.is_some_and(|waited| waited >= JUMP_PATIENCE_SECONDS);
        if too_late || has_stopped || is_overdue || (pace_changed && excess.abs() > self.margin(timing)) {
            self.needed_lead = Estimate::guess(0.0, self.needed_lead.deviation().min(0.05 * timing.pace));
            self.epoch = (self.epoch + 1) % 4;
            self.jump(timing);
            return true;
        }

        if let Some((input, _)) = header.newest_input.filter(|(_, epoch)| *epoch == self.epoch) {
            let spare = (input - header.tick) as f64;
            let lead = usize::try_from(self.tick - input).ok().and_then(|age| self.leads.iter().nth_back(age));
            // While no input arrives at all, leading by more would not help.
            if let Some(lead) =
                lead.filter(|_| self.too_far_ahead.is_none() && (input > self.newest_input || spare >= 0.0))
            {
                self.needed_lead.add(lead - spare);
            }
            self.newest_input = input;
        }
        false
    }

    fn jump(&mut self, timing: Timing) {
        // That snapshot may have been late, and the round trip measured short. Steering takes back what was not needed.
        let doubt = (1.5 * self.arrival.deviation()).min(0.03 * timing.pace);
        let position = self.newest_snapshot.0 as f64 + self.usual_distance(timing) + doubt;
        self.lead = position - self.nominal;
        self.needed_lead.mean = self.lead - self.margin(timing);
        // One tick stays due, so that a machine too slow to keep time still gets an input in on each frame.
        (self.tick, self.newest_input) =
            (Tick((position - 1.0) as u64).max(self.newest_snapshot), self.newest_snapshot);
        self.leads.clear();
        self.too_far_ahead = None;
    }

    /// How many of the newest inputs to send: those that the server may lack and that can still arrive in time.
    pub fn inputs_worth_sending(&self, last_sent: Tick, timing: Timing) -> usize {
        let in_time =
            (self.margin(timing) + self.needed_lead.deviation()).ceil() as i64 + (self.tick - last_sent).max(1) - 1;
        in_time.min(self.tick - self.newest_input).clamp(1, MAX_INPUTS_PER_PACKET as i64) as usize
    }
}
