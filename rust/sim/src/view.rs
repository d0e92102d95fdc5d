//! Smooths the drawn eye over stairs and crouches, and the drawn body's turns. It reads the simulation and never writes it.

use crate::mover::{PawnState, Rules, StepReport};
use glam::Vec3Swizzles;

/// How long the eye takes from standing to crouched height.
const CROUCH_SECONDS: f64 = 0.12;

surefoot_prefs::preferences! {
    /// Lengths are for a pawn of scale 1, and scale with it.
    pub struct StepSmoothing {
        "Step smoothing" =>
        /// How long the eye takes to absorb the tallest smoothed step. 0 turns the smoothing off.
        seconds: f64 = 0.15, "client.view.stepSmooth" [0.0..=2.0, "s"] OPTION;
        /// The tallest step that is smoothed. A bigger rise in one tick snaps.
        tallest: f64 = 0.6, "client.view.stepSmoothMax" [0.0..=10.0, "m"] OPTION;
        /// The smallest rise, beyond what a slope explains, that counts as a step.
        smallest: f64 = 0.02, "client.view.stepSmoothMinimum" [0.0..=1.0, "m"] OPTION;
    }
}

/// How far the drawn eye lags behind the simulated one, in metres, as of one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EyeLag {
    pub step: f64,
    pub crouch: f64,
}

fn toward_zero(value: f64, distance: f64) -> f64 {
    value - value.clamp(-distance, distance)
}

impl EyeLag {
    /// The lag after a real tick, never a replayed one, took the pawn from `before` to `after`.
    pub fn after_tick(
        self,
        (before, after): (&PawnState, &PawnState),
        report: &StepReport,
        rules: &Rules,
        smoothing: &StepSmoothing,
    ) -> Self {
        if before.teleports != after.teleports || before.scale != after.scale {
            return Self::default();
        }
        let hull = rules.hull(after.scale);
        let crouch_speed = (hull.stand_eye_height - hull.crouch_eye_height).abs() / CROUCH_SECONDS;
        let eye_jump = hull.eye_height(after.crouched) - hull.eye_height(before.crouched) + report.tuck;
        let crouch = toward_zero(self.crouch - eye_jump, crouch_speed * rules.tick_seconds);

        let walked = before.ground.is_some() && after.ground.is_some() && !after.frozen && !report.rode;
        if !walked || smoothing.seconds == 0.0 {
            return Self { step: 0.0, crouch };
        }
        // With world.scaleMovement off, a small pawn still climbs full steps.
        let scale = if rules.values.scale_movement { after.scale } else { after.scale.max(1.0) };
        let (tallest, moved) = (smoothing.tallest * scale, after.position - before.position);
        let unexplained = toward_zero(moved.y, moved.xz().length() * rules.steepest_slope);
        let step = toward_zero(self.step, tallest / smoothing.seconds * rules.tick_seconds);
        let step = match unexplained.abs() {
            _ if moved.y.abs() > tallest && unexplained != 0.0 => 0.0,
            size if size < smoothing.smallest * scale => step,
            _ => (step - unexplained).clamp(-tallest, tallest),
        };
        Self { step, crouch }
    }
}

/// The yaw of a body that has been turning toward `wanted` for `seconds`. Angles are in radians.
pub fn turned_toward(facing: f64, wanted: f64, seconds: f64) -> f64 {
    use std::f64::consts::{PI, TAU};
    const HALF_LIFE_SECONDS: f64 = 0.05;
    wanted + ((facing - wanted + PI).rem_euclid(TAU) - PI) * libm::exp2(-seconds / HALF_LIFE_SECONDS)
}
