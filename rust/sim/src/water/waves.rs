//! A sum of Gerstner waves. `waves.gdshaderinc` draws the same sum from the same numbers.

use super::Water;
use glam::{DVec2, Vec2, dvec2};
use std::f64::consts::TAU;
use wide::f32x4;

/// How many waves are summed.
pub const WAVES: usize = 6;
/// Each wave's length as a share of the longest, and its turn from that one in radians. No two repeat together.
const SPREAD: [(f64, f64); WAVES] =
    [(1.0, 0.0), (0.73, 0.52), (0.53, -0.47), (0.38, 1.05), (0.27, -0.93), (0.19, 0.24)];
/// At 1 a crest would fold over, and a column would have several heights.
const MOST_SQUEEZE: f64 = 0.7;
/// Waves keep the pace that eyes expect, whatever `world.gravity` is. In m/s².
const GRAVITY: f64 = 9.81;

/// One Gerstner wave.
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

/// Within 2e-6, in plain arithmetic, which is quick and the same everywhere.
#[inline(always)]
fn sin_cos(turns: f32x4) -> (f32x4, f32x4) {
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let half = (turns - ((turns + ROUNDER) - ROUNDER)) * std::f32::consts::PI;
    let square = half * half;
    let series = |terms: [f32; 5]| terms.into_iter().fold(f32x4::ZERO, |sum, term| (sum + term) * square) + 1.0;
    let sin = half * series([-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0]);
    let cos = series([-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -1.0 / 2.0]);
    (sin * cos * 2.0, cos * cos - sin * sin)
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
}

/// A water's waves, longest first.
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

    pub fn swell(&self, at: DVec2, time: f64) -> Swell {
        self.swells(at, [Vec2::ZERO; 4], time)[0]
    }

    /// Four points near `centre` cost no more than one. Waves move water sideways, so this first finds which water is
    /// over each point, by Newton's method.
    pub fn swells(&self, centre: DVec2, offsets: [Vec2; 4], time: f64) -> [Swell; 4] {
        const MAX_STEPS: usize = 8;
        if self.is_still() {
            return Default::default();
        }
        let waves = self.0.map(|it| {
            let (number, rate) = (it.number.as_vec2(), (it.frequency * TAU) as f32);
            (number, number * TAU as f32, it.phase(centre, time) as f32, it.amplitude as f32, it.sway.as_vec2(), rate)
        });
        let [x, z] = [0, 1].map(|axis| f32x4::from(offsets.map(|offset| offset[axis])));
        let ([mut rest_x, mut rest_z], mut found) = ([x, z], [f32x4::ZERO; 4]);
        for _ in 0..MAX_STEPS {
            // The last three are the symmetric matrix by which the waves stretch the water.
            let [mut miss_x, mut miss_z, mut xx, mut xz, mut zz] =
                [rest_x - x, rest_z - z, f32x4::ONE, f32x4::ZERO, f32x4::ONE];
            let [mut height, mut lean_x, mut lean_z, mut rise, mut drift_x, mut drift_z] = [f32x4::ZERO; 6];
            for &(number, radians, phase, amplitude, sway, rate) in &waves {
                let (sin, cos) = sin_cos(rest_x * number.x + rest_z * number.y + phase);
                let (sin_x, sin_z, climb) = (sin * sway.x, sin * sway.y, cos * amplitude);
                (miss_x, miss_z) = (miss_x + cos * sway.x, miss_z + cos * sway.y);
                (xx, xz, zz) = (xx - sin_x * radians.x, xz - sin_x * radians.y, zz - sin_z * radians.y);
                (height, lean_x, lean_z) =
                    (height + sin * amplitude, lean_x + climb * radians.x, lean_z + climb * radians.y);
                (rise, drift_x, drift_z) = (rise - climb * rate, drift_x + sin_x * rate, drift_z + sin_z * rate);
            }
            let shrink = f32x4::ONE / (xx * zz - xz * xz);
            let unstretch = |x: f32x4, z: f32x4| ((x * zz - z * xz) * shrink, (z * xx - x * xz) * shrink);
            let ((step_x, step_z), (slope_x, slope_z)) = (unstretch(miss_x, miss_z), unstretch(lean_x, lean_z));
            (rest_x, rest_z) = (rest_x - step_x, rest_z - step_z);
            found = [
                height - lean_x * step_x - lean_z * step_z,
                slope_x,
                slope_z,
                rise - slope_x * drift_x - slope_z * drift_z,
            ];
            // After a step this short, what is left is under a ten-thousandth of the waves' height.
            let turns = (step_x * step_x + step_z * step_z) * waves[WAVES - 1].0.length_squared();
            if turns.to_array().iter().all(|&turns| turns < 2.0e-5) {
                break;
            }
        }
        let [height, slope_x, slope_z, rise] = found.map(|lanes| lanes.to_array().map(f64::from));
        std::array::from_fn(|at| Swell { height: height[at], slope: dvec2(slope_x[at], slope_z[at]), rise: rise[at] })
    }
}
