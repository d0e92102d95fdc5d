//! The time of day, and the light that goes with it.

use glam::{DMat3, DVec3, Vec3, vec3};
use surefoot_prefs::preferences;

preferences! {
    /// The preferences from which the hour follows.
    pub struct Day {
        "Sky" =>
        /// The hour that a SurefootSky starts at. Changing it goes there at once.
        start: f64 = 10.0, "world.sky.startTime" [0.0..=24.0, "h"] REPLICATED | PERSISTED;
        /// How long a day and a night take. At 0, time stands still.
        length: f64 = 1200.0, "world.sky.dayLength" [0.0..=604_800.0, "s"] REPLICATED | PERSISTED;
        /// What keeps the hour from jumping when the length changes.
        shift: f64 = 0.0, "world.sky.shift" [0.0..=24.0, "h"] REPLICATED | INTERNAL;
    }
}

impl Day {
    /// From 0 to 24. `time` is in seconds since the world began.
    pub fn hour(&self, time: f64) -> f64 {
        let passed = if self.length > 0.0 { 24.0 * time / self.length.max(1.0) } else { 0.0 };
        (self.start + self.shift + passed).rem_euclid(24.0)
    }

    /// The shift that makes it `hour` at `time`.
    pub fn shift_for(&self, hour: f64, time: f64) -> f64 {
        (hour - self.hour(time) + self.shift).rem_euclid(24.0)
    }
}

/// The sky at one hour. Directions point at it, with +x east and +z south. Colours are linear.
pub struct Daylight {
    /// From the stars' axes, in which the sun is at +y.
    pub turn: DMat3,
    pub moon: DVec3,
    pub zenith: Vec3,
    pub horizon: Vec3,
    /// Around the sun.
    pub glow: Vec3,
    /// From 0 by day to 1 once the stars are all out.
    pub night: f32,
    /// The sun or the moon, with its colour. It is dark as one gives way to the other.
    pub light: (DVec3, Vec3),
}

/// By the sine of the sun's height: the zenith, the horizon, the glow and the light.
const PALETTE: [(f32, [Vec3; 4]); 6] = [
    (-0.28, [vec3(0.006, 0.01, 0.026), vec3(0.02, 0.03, 0.056), Vec3::ZERO, vec3(0.15, 0.22, 0.4)]),
    (-0.12, [vec3(0.016, 0.027, 0.08), vec3(0.08, 0.075, 0.135), vec3(0.26, 0.07, 0.03), vec3(0.08, 0.11, 0.2)]),
    (-0.03, [vec3(0.03, 0.055, 0.16), vec3(0.24, 0.16, 0.2), vec3(0.8, 0.2, 0.04), Vec3::ZERO]),
    (0.07, [vec3(0.06, 0.13, 0.34), vec3(0.58, 0.4, 0.33), vec3(1.0, 0.38, 0.08), vec3(1.1, 0.52, 0.22)]),
    (0.25, [vec3(0.07, 0.19, 0.52), vec3(0.56, 0.6, 0.66), vec3(0.45, 0.3, 0.13), vec3(1.2, 0.98, 0.74)]),
    (0.6, [vec3(0.06, 0.19, 0.6), vec3(0.5, 0.63, 0.78), vec3(0.22, 0.2, 0.15), vec3(1.25, 1.15, 1.02)]),
];

impl Daylight {
    /// At an equinox. `latitude` is in radians.
    pub fn at(hour: f64, latitude: f64) -> Self {
        let turn = DMat3::from_rotation_x(latitude) * DMat3::from_rotation_z(((hour - 12.0) * 15.0).to_radians());
        let (sun, moon) = (turn.y_axis, turn * DVec3::new(-0.3, -1.0, -0.1).normalize());
        let (height, last) = (sun.y as f32, PALETTE.len() - 1);
        let next = PALETTE.iter().position(|(at, _)| *at > height).unwrap_or(last).max(1);
        let ((low, from), (high, to)) = (PALETTE[next - 1], PALETTE[next]);
        let share = ((height - low) / (high - low)).clamp(0.0, 1.0);
        let [zenith, horizon, glow, color] = std::array::from_fn(|index| from[index].lerp(to[index], share));
        let light =
            if height > PALETTE[2].0 { (sun, color) } else { (moon, color * (moon.y as f32 * 8.0).clamp(0.0, 1.0)) };
        Self { turn, moon, zenith, horizon, glow, night: ((-0.04 - height) / 0.2).clamp(0.0, 1.0), light }
    }
}
