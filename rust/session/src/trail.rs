//! What something was on each of some recent ticks.

use std::collections::VecDeque;
use surefoot_sim::Tick;

const MAX_SAMPLES: usize = 256;

pub(crate) trait Sample: Clone + PartialEq {
    /// Whether it came from `earlier` smoothly, and not by a leap.
    fn follows(&self, earlier: &Self) -> bool;
}

/// How far `time`, in ticks, is from one tick to another. It is 0 unless `to` is the later.
pub(crate) fn share(time: f64, from: Tick, to: Tick) -> f64 {
    if to > from { (time - from.0 as f64) / (to - from) as f64 } else { 0.0 }
}

/// Oldest first. Of a time at rest, only the two ends are kept.
pub(crate) struct Trail<T>(VecDeque<(Tick, T)>);

impl<T> Default for Trail<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: Sample> Trail<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets what no time from `oldest` on needs. Returns false for news that is older than it has.
    pub fn add(&mut self, tick: Tick, sample: T, oldest: f64) -> bool {
        let samples = &mut self.0;
        if samples.back().is_some_and(|(newest, _)| *newest >= tick) {
            return false;
        }
        if samples.iter().rev().take(2).filter(|(_, old)| *old == sample).count() == 2 {
            samples.pop_back();
        }
        while samples.len() >= MAX_SAMPLES || samples.get(1).is_some_and(|(next, _)| next.0 as f64 <= oldest) {
            samples.pop_front();
        }
        samples.push_back((tick, sample));
        true
    }

    /// As [`add`](Self::add), in place of any that it has for `tick` or later.
    pub fn replace(&mut self, tick: Tick, sample: T, oldest: f64) {
        self.0.truncate(self.0.partition_point(|(other, _)| *other < tick));
        self.add(tick, sample, oldest);
    }

    /// The samples on either side of `time`, in ticks.
    pub fn around(&self, time: f64) -> Option<[&(Tick, T); 2]> {
        let passed = self.0.partition_point(|(tick, _)| tick.0 as f64 <= time);
        let from = self.0.get(passed.saturating_sub(1))?;
        Some([from, self.0.get(passed).filter(|to| to.1.follows(&from.1)).unwrap_or(from)])
    }

    /// Likewise, with how far `time` is from one to the other.
    pub fn between(&self, time: f64) -> Option<(&T, &T, f32)> {
        let [from, to] = self.around(time)?;
        Some((&from.1, &to.1, share(time, from.0, to.0) as f32))
    }
}
