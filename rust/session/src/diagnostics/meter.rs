//! The last half minute of each figure, for the overlay, the monitors and `dump`.

use super::{Cause, Stats};
use crate::Session;
use crate::protocol::SECTION_NAMES;
use std::collections::VecDeque;

/// The time between the samples of a [`Series`].
pub const SAMPLE_SECONDS: f64 = 0.25;
const SAMPLES: usize = 120;

/// One figure. Bytes are per second, and corrections and adopts are counts per sample.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Series {
    pub name: String,
    /// Oldest first.
    pub samples: VecDeque<f32>,
}

pub(crate) struct Meter {
    series: Vec<Series>,
    last: (Stats, f64),
}

impl Default for Meter {
    fn default() -> Self {
        let none = Stats::default();
        let series = figures(&none, &none, 1.0, (0.0, 0.0))
            .map(|(name, _)| Series { name: name.concat(), samples: [0.0; SAMPLES].into() });
        Self { series: series.collect(), last: (none, 0.0) }
    }
}

fn figures(
    new: &Stats,
    old: &Stats,
    seconds: f64,
    (round_trip, loss): (f64, f64),
) -> impl Iterator<Item = ([&'static str; 2], f64)> {
    let rate = move |new: u64, old: u64| (new - old) as f64 / seconds;
    let plain = [
        ("round_trip_ms", round_trip * 1000.0),
        ("loss_percent", loss * 100.0),
        ("tick_ms", (new.work_seconds - old.work_seconds) * 1000.0 / (new.ticks_run - old.ticks_run).max(1) as f64),
        ("frame_ms", new.frame_seconds * 1000.0),
        ("graphics_tier", new.graphics_tier as f64),
        ("baseline_adopts", (new.baseline_adopts - old.baseline_adopts) as f64),
        ("bytes_in", rate(new.bytes_received, old.bytes_received)),
        ("bytes_out", rate(new.bytes_sent, old.bytes_sent)),
        ("section_input", rate(new.input_bytes, old.input_bytes)),
        ("section_stream", rate(new.stream_bytes, old.stream_bytes)),
    ];
    let sections = (0..)
        .zip(SECTION_NAMES)
        .map(move |(at, name)| (["section_", name], rate(new.section_bits[at], old.section_bits[at]) / 8.0));
    let causes =
        Cause::ALL.map(|it| (["corrections_", it.name()], (new.causes[it as usize] - old.causes[it as usize]) as f64));
    plain.into_iter().map(|(name, value)| (["", name], value)).chain(sections).chain(causes)
}

impl Session {
    pub fn history(&self) -> &[Series] {
        &self.common().meter.series
    }

    /// In seconds: a client's own, or the mean over a server's clients.
    pub fn round_trip(&self) -> f64 {
        match self {
            Session::Server(server) => server.mean_round_trip(),
            Session::Client(client) => client.round_trip(),
        }
    }

    /// Adds to the time that the world has cost, which only the game can measure.
    pub fn count_work(&mut self, seconds: f64) {
        self.common_mut().stats.work_seconds += seconds;
    }

    pub fn note_graphics(&mut self, tier: usize, frame_seconds: f64) {
        let stats = &mut self.common_mut().stats;
        (stats.graphics_tier, stats.frame_seconds) = (tier.min(crate::graphics::TIERS.len() - 1), frame_seconds);
    }

    pub(crate) fn sample_figures(&mut self) {
        let seconds = self.common().now - self.common().meter.last.1;
        if seconds >= SAMPLE_SECONDS {
            let link = (self.round_trip(), self.client().map_or(0.0, |client| client.loss()));
            let common = self.common_mut();
            let (old, _) = std::mem::replace(&mut common.meter.last, (common.stats, common.now));
            for (series, (_, value)) in common.meter.series.iter_mut().zip(figures(&common.stats, &old, seconds, link))
            {
                series.samples.pop_front();
                series.samples.push_back(value as f32);
            }
        }
    }
}
