//! Picks a tier of graphics from the times of frames. All times are in seconds.

use super::TIERS;

/// A frame that takes longer is evidence of overload. It is short enough to notice 35 frames a second.
const TRIP: f64 = 0.028;
/// How much evidence takes a step down.
const EVIDENCE: f64 = 5.0;
/// The most that one frame counts for, however long the gap before it.
const LONGEST_SPAN: f64 = 1.0;
/// Slow frames are put down to loading for this long at most without a calm one between. A game may always be loading.
const EXCUSE: f64 = 8.0;
/// A machine that is busy for less than this in a frame has room for the next tier up.
const EASY: f64 = 0.014;
/// How long it must have had room.
const RECOVERY: f64 = 10.0;
/// A step up has failed if it is undone within this long.
const PROBATION: f64 = 120.0;
/// After that, it is tried again only when the machine is this much less busy than it was before.
const RELIEF: f64 = 0.7;

/// What one drawn frame cost, in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// Since the one before.
    pub interval: f64,
    /// The longer of the CPU's and the GPU's time on it.
    pub busy: f64,
    /// It loaded something, or compiled a shader.
    pub is_loading: bool,
    /// The interval that the game limits itself to, or 0.
    pub limit: f64,
}

/// Steps down a tier when frames are slow, and up again when there is room.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Governor {
    /// An index into [`TIERS`].
    pub tier: usize,
    evidence: f64,
    excused: f64,
    room: f64,
    /// Over about the last second.
    mean_busy: f64,
    /// Since the last step up, and how busy the machine was before it.
    trial: Option<(f64, f64)>,
    /// By tier: how busy the machine was in it before a step up that failed.
    failures: [Option<f64>; TIERS.len()],
}

impl Frame {
    /// A machine that idles between frames at 30 Hz or the game's own limit is being held back, and is not slow.
    fn cost(&self) -> f64 {
        let is_paced = [1.0 / 30.0, self.limit].iter().any(|pace| (self.interval - pace).abs() < 0.08 * pace);
        if is_paced && self.busy < 0.6 * self.interval { 0.0 } else { self.interval.max(self.busy) }
    }
}

impl Governor {
    pub fn at(tier: usize) -> Self {
        Self { tier: tier.min(TIERS.len() - 1), ..Self::default() }
    }

    #[must_use]
    pub fn after(mut self, frame: Frame) -> Self {
        let span = frame.interval.clamp(0.0, LONGEST_SPAN);
        self.mean_busy += (frame.busy.min(LONGEST_SPAN) - self.mean_busy) * span;
        self.trial = self.trial.map(|(age, busy)| (age + span, busy)).filter(|(age, _)| *age < PROBATION);
        match (frame.cost() > TRIP, frame.is_loading) {
            (true, true) if self.excused < EXCUSE => self.excused += span,
            (true, _) => (self.evidence, self.room) = (self.evidence + span, (self.room - RECOVERY * span).max(0.0)),
            (false, true) => {}
            (false, false) => {
                let ceiling = self.failures[self.tier].map_or(EASY, |busy| busy * RELIEF);
                let room = if self.mean_busy < ceiling { self.room + span } else { 0.0 };
                (self.evidence, self.excused, self.room) = (0.0, 0.0, room);
            }
        }
        if self.evidence >= EVIDENCE && self.tier + 1 < TIERS.len() {
            (self.tier, self.evidence, self.room) = (self.tier + 1, 0.0, 0.0);
            self.failures[self.tier] = self.trial.take().map(|(_, busy)| busy).or(self.failures[self.tier]);
        } else if self.room >= RECOVERY && self.tier > 0 {
            (self.tier, self.room, self.trial) = (self.tier - 1, 0.0, Some((0.0, self.mean_busy)));
        }
        self
    }
}
