//! The rules, worked out for a tick rate and then for a pawn's scale.

use super::MoveRules;
use crate::collision::Capsule;
use glam::DVec3;

/// [`MoveRules`] with all that follows from them and the tick rate, derived once rather than on each tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub values: MoveRules,
    pub tick_seconds: f64,
    /// Ground has a normal whose y is at least this.
    pub(super) walkable_normal_y: f64,
    /// Rise over run of the steepest ground.
    pub steepest_slope: f64,
    pub(super) coyote_ticks: u16,
}

impl Rules {
    pub fn new(values: MoveRules, tick_rate: u32) -> Self {
        // A ramp built at exactly the limit is walkable, however its f32 corners were rounded.
        const ROUNDING: f64 = 1.0e-6;
        let (sin, cos) = libm::sincos(values.slope_limit.to_radians());
        Self {
            tick_seconds: 1.0 / f64::from(tick_rate),
            walkable_normal_y: cos - ROUNDING,
            steepest_slope: sin / cos,
            coyote_ticks: (values.coyote_time * f64::from(tick_rate)).round() as u16,
            values,
        }
    }

    /// The one place where a pawn's size is multiplied out.
    pub fn hull(&self, scale: f64) -> Hull {
        let values = &self.values;
        let stand_height = values.stand_height.max(2.0 * values.hull_radius);
        Hull {
            radius: values.hull_radius * scale,
            stand_height: stand_height * scale,
            crouch_height: values.crouch_height.clamp(2.0 * values.hull_radius, stand_height) * scale,
            stand_eye_height: values.stand_eye_height * scale,
            crouch_eye_height: values.crouch_eye_height * scale,
        }
    }
}

/// A pawn's size, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    pub radius: f64,
    pub stand_height: f64,
    pub crouch_height: f64,
    pub stand_eye_height: f64,
    pub crouch_eye_height: f64,
}

impl Hull {
    /// How far it may sink into a surface before a sweep sees that: a millimetre at scale 1.
    pub fn skin(&self) -> f64 {
        self.radius * 0.0025
    }

    pub fn height(&self, crouched: bool) -> f64 {
        if crouched { self.crouch_height } else { self.stand_height }
    }

    pub fn eye_height(&self, crouched: bool) -> f64 {
        if crouched { self.crouch_eye_height } else { self.stand_eye_height }
    }

    pub fn capsule(&self, feet: DVec3, crouched: bool) -> Capsule {
        Capsule::standing_at(feet, self.radius, self.height(crouched))
    }
}

/// The lengths and speeds of one pawn at its present scale.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub hull: Hull,
    /// What the rules' speeds are multiplied by.
    pub pace: f64,
    pub top_speed: f64,
    pub jump_height: f64,
    pub step_height: f64,
    pub ground_reach: f64,
    pub ground_stick: f64,
    pub move_epsilon: f64,
    pub skin: f64,
}

impl Tuning {
    #[inline]
    pub fn new(rules: &Rules, scale: f64) -> Self {
        let (values, hull) = (&rules.values, rules.hull(scale));
        let pace = if values.scale_movement { scale } else { 1.0 };
        let skin = hull.skin();
        let least_reach = (values.contact_skin * scale.min(1.0)).max(2.0 * skin);
        Self {
            hull,
            pace,
            top_speed: values.top_speed * pace,
            jump_height: values.jump_height * pace,
            step_height: values.step_height * pace,
            ground_reach: (values.ground_check_fraction * hull.stand_height).max(least_reach),
            ground_stick: (values.ground_stick_fraction * hull.stand_height).max(least_reach),
            move_epsilon: values.move_epsilon_fraction * hull.radius,
            skin,
        }
    }
}
