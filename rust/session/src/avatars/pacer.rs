//! How fast to ask for blocks, so that a transfer fills a link without making the game's own packets queue behind it.
//!
//! It watches how long blocks take one way. When that grows, a queue is forming: it slows down until that has drained,
//! measures the empty link again, and goes on a little below the rate that it had.

/// In blocks a second. A frame's worth of the most still fits a socket's buffer.
const LEAST_RATE: f64 = 8.0;
const FIRST_RATE: f64 = 50.0;
pub(super) const MOST_RATE: f64 = 3600.0;
/// A delay that has grown by this many seconds is a queue.
const QUEUE_SECONDS: f64 = 0.01;
/// At first blocks go in bursts this many seconds apart. Those begin to queue at a fraction of the link's rate, which gives
/// warning in time for the rate to grow quickly.
const BURST_SECONDS: f64 = 0.02;
const SAMPLE_SECONDS: f64 = 0.06;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    /// Since this time.
    Steady(f64),
    /// Until this time.
    Draining(f64),
}

/// What has been seen since a time.
#[derive(Default)]
struct Sample {
    since: f64,
    count: f64,
    sum: f64,
    squares: f64,
}

pub(super) struct Pacer {
    rate: f64,
    phase: Phase,
    /// The delay of the link while empty, plus the difference between the two clocks.
    base: Option<f64>,
    sample: Sample,
    /// The share of blocks that have gone unanswered of late.
    loss: f64,
    pub round_trip: f64,
    credit: f64,
    burst_at: f64,
}

impl Pacer {
    pub fn new(round_trip: f64) -> Self {
        Self {
            rate: FIRST_RATE,
            phase: Phase::Starting,
            base: None,
            sample: Sample::default(),
            loss: 0.0,
            round_trip,
            credit: 1.0,
            burst_at: 0.0,
        }
    }

    /// After this many seconds, a block is asked for again.
    pub fn patience(&self) -> f64 {
        1.3 * self.round_trip + 0.15
    }

    /// The most blocks to wait for at once.
    pub fn window(&self) -> usize {
        (self.rate * self.patience()) as usize + 8
    }

    pub fn note_arrival(&mut self, delay: f64) {
        let sample = &mut self.sample;
        (sample.count, sample.sum, sample.squares) =
            (sample.count + 1.0, sample.sum + delay, sample.squares + delay * delay);
        self.note_outcome(0.0);
    }

    pub fn note_loss(&mut self) {
        self.note_outcome(1.0);
    }

    /// One lost request loses a frame's blocks at once, so this remembers a second or so.
    fn note_outcome(&mut self, lost: f64) {
        self.loss += (lost - self.loss) / self.rate.max(100.0);
    }

    /// How many blocks to ask for on a frame of `seconds`, at up to `most` a second.
    pub fn take(&mut self, now: f64, seconds: f64, most: f64) -> usize {
        self.steer(now);
        self.rate = self.rate.min(most).max(LEAST_RATE);
        let share = if matches!(self.phase, Phase::Draining(_)) { 0.7 } else { 1.0 };
        // A hitch must not become a burst.
        self.credit += share * self.rate * seconds.min(0.035);
        if self.phase == Phase::Starting && self.rate < MOST_RATE / 3.0 && now - self.burst_at < BURST_SECONDS {
            return 0;
        }
        let count = self.credit.floor();
        (self.credit, self.burst_at) = (self.credit - count, now);
        count as usize
    }

    fn steer(&mut self, now: f64) {
        /// A link with little buffer loses packets instead of delaying them.
        const CONGESTED_LOSS: f64 = 0.4;
        let Sample { since, count, sum, squares } = self.sample;
        if now - since < SAMPLE_SECONDS || count < 4.0 {
            return;
        }
        self.sample = Sample { since: now, ..Sample::default() };
        let (mean, feedback) = (sum / count, self.round_trip + SAMPLE_SECONDS + 6.0 / self.rate);
        let error = ((squares / count - mean * mean).max(0.0) / count).sqrt();
        let base = *self.base.insert(self.base.unwrap_or(f64::MAX).min(mean + 2.5 * error));
        let queue = mean - 2.5 * error - base;
        let is_congested = queue > QUEUE_SECONDS || self.loss > CONGESTED_LOSS;
        let growth = |per_feedback: f64| (per_feedback * ((now - since) / feedback).min(1.0)).exp();
        match self.phase {
            Phase::Draining(until) if since >= until => self.phase = Phase::Steady(now),
            Phase::Draining(_) => {}
            _ if is_congested => {
                // Behind a long queue, what arrives is all that the link carries.
                let is_far_over = queue > 2.0 * QUEUE_SECONDS || self.loss > CONGESTED_LOSS;
                let carried = if is_far_over { count / (now - since) / (1.0 - self.loss.min(0.2)) } else { self.rate };
                self.rate = 0.9 * carried.min(self.rate).max(0.6 * self.rate);
                self.base = None;
                (self.phase, self.loss) =
                    (Phase::Draining(now + feedback + (3.0 * (mean - base)).clamp(0.0, 2.0)), 0.0);
            }
            // Small bursts give little warning.
            Phase::Starting => self.rate *= growth((0.2 + self.rate / 1500.0).min(0.4)),
            // It has just had about this rate. The longer that no queue forms, the more likely that there is room.
            Phase::Steady(start) => self.rate *= growth((0.03 + 0.012 * (now - start) / feedback).min(0.14)),
        }
    }
}
