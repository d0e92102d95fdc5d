//! A sum of Gerstner waves. `waves.gdshaderinc` draws the same sum from the same numbers.

use super::Water;
use glam::{DMat2, DVec2, dvec2};
use std::f64::consts::TAU;

pub const WAVES: usize = 6;
/// Each wave's length as a share of the longest, and its turn from that one in radians. No two repeat together.
const SPREAD: [(f64, f64); WAVES] =
    [(1.0, 0.0), (0.73, 0.52), (0.53, -0.47), (0.38, 1.05), (0.27, -0.93), (0.19, 0.24)];
/// At 1 a crest would fold over, and a column would have several heights.
const MOST_SQUEEZE: f64 = 0.7;
/// Waves keep the pace that eyes expect, whatever `world.gravity` is. In m/s².
const GRAVITY: f64 = 9.81;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    /// In turns per metre along x and z.
    pub number: DVec2,
    /// In turns per second.
    pub frequency: f64,
    /// In metres.
    pub amplitude: f64,
    /// How far it moves the water along x and z, in metres.
    pub sway: DVec2,
}

impl Wave {
    /// In turns from -0.5 to 0.5. Whole turns are dropped in f64, so it is as fine after years as at the start.
    #[inline]
    pub fn phase(&self, at: DVec2, time: f64) -> f64 {
        // Adding this rounds to a whole number, without the call that `round` is on older processors.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        let turns = self.number.dot(at) - self.frequency * time;
        turns - ((turns + ROUNDER) - ROUNDER)
    }
}

/// Within 1e-7, in plain arithmetic, which is quick and the same everywhere.
#[inline]
fn sin_cos(turns: f64) -> (f64, f64) {
    let quarter = turns * (TAU / 4.0);
    let square = quarter * quarter;
    let series = |terms: [f64; 4]| terms.iter().fold(1.0, |sum, term| 1.0 - sum * square * term);
    let sin = quarter * series([1.0 / 72.0, 1.0 / 42.0, 1.0 / 20.0, 1.0 / 6.0]);
    let cos = series([1.0 / 56.0, 1.0 / 30.0, 1.0 / 12.0, 1.0 / 2.0]);
    let (sin, cos) = (2.0 * sin * cos, cos * cos - sin * sin);
    (2.0 * sin * cos, cos * cos - sin * sin)
}

/// The surface over one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Swell {
    /// Above the level at rest, in metres.
    pub height: f64,
    /// Rise per metre along x and z.
    pub slope: DVec2,
    /// In m/s.
    pub rise: f64,
    /// From the point to where the water now over it rests.
    pub origin: DVec2,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waves(pub [Wave; WAVES]);

impl Waves {
    pub fn of(water: &Water) -> Self {
        let (height, longest) = (f64::from(water.wave_height), f64::from(water.wave_length));
        let amplitude_per_share = height / 2.0 / SPREAD.iter().map(|(share, _)| share).sum::<f64>();
        let steepness = WAVES as f64 * amplitude_per_share * TAU / longest;
        let choppiness = f64::from(water.choppiness).min(MOST_SQUEEZE / steepness);
        Self(SPREAD.map(|(share, turn)| {
            let (sin, cos) = libm::sincos(f64::from(water.wave_direction).to_radians() + turn);
            let (heading, length, amplitude) = (dvec2(-sin, -cos), longest * share, amplitude_per_share * share);
            let frequency = f64::from(water.wave_speed) * (GRAVITY / (TAU * length)).sqrt();
            Wave { number: heading / length, frequency, amplitude, sway: heading * amplitude * choppiness }
        }))
    }

    pub fn is_still(&self) -> bool {
        self.0[0].amplitude == 0.0
    }

    /// Waves move water sideways, so this first finds which water is over `at`, by Newton's method. `origin` is a guess,
    /// such as a neighbouring point's.
    pub fn swell(&self, at: DVec2, time: f64, mut origin: DVec2) -> Swell {
        const MAX_STEPS: usize = 8;
        let mut swell = Swell::default();
        for _ in 0..if self.is_still() { 0 } else { MAX_STEPS } {
            let (mut miss, mut stretch, mut drift) = (origin, DMat2::IDENTITY, DVec2::ZERO);
            let (mut height, mut gradient, mut rise) = (0.0, DVec2::ZERO, 0.0);
            for wave in &self.0 {
                let (sin, cos) = sin_cos(wave.phase(at + origin, time));
                let (squeeze, rate) = (wave.sway * (sin * TAU), wave.frequency * TAU);
                miss += wave.sway * cos;
                stretch -= DMat2::from_cols(squeeze * wave.number.x, squeeze * wave.number.y);
                drift += wave.sway * (sin * rate);
                height += wave.amplitude * sin;
                gradient += wave.number * (wave.amplitude * cos * TAU);
                rise -= wave.amplitude * cos * rate;
            }
            let inverse = stretch.inverse();
            let (step, slope) = (inverse * miss, inverse * gradient);
            origin -= step;
            swell = Swell { height: height - gradient.dot(step), slope, rise: rise - slope.dot(drift), origin };
            // After a step this short, what is left is under a ten-thousandth of the wave's height.
            if step.length_squared() * self.0[WAVES - 1].number.length_squared() < 1.0e-5 {
                break;
            }
        }
        swell
    }
}
