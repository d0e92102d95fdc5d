//! Wading, swimming and climbing out.

use super::footing::Descent;
use super::thrust::accelerated;
use super::{Buttons, Mover};
use crate::collision::Obstacle;
use glam::DVec3;

/// From this water level on, a pawn swims.
pub const WAIST_DEEP: u8 = 2;
const EYES_UNDER: u8 = 3;

/// The water where a pawn is.
#[derive(Clone, Copy)]
pub(super) struct Immersion {
    /// Of the surface above the feet, in metres.
    depth: f64,
    density: f64,
}

impl Mover<'_> {
    /// Tests the feet, waist and eyes against the surface. Each has to be clearly over or under to change sides.
    pub(super) fn sense_water(&mut self) -> Option<Immersion> {
        let (state, hull) = (&mut *self.state, self.tuning.hull);
        // Feet that rest on a floor are a hair above it, rather than in it.
        let ankles = state.position + DVec3::Y * self.tuning.ground_reach;
        let (place, waist) =
            (self.nearby.surroundings.place, state.position + DVec3::Y * hull.height(state.crouched) / 2.0);
        let water = place.water_at(ankles, self.nearby.time);
        let water = water.map(|(body, it)| Immersion {
            depth: it.height - state.position.y,
            density: place.density_at(waist, body),
        });
        let (band, old) = (self.rules.values.water_hysteresis * state.scale.min(1.0), state.water_level());
        let marks = [0.0, hull.height(state.crouched) / 2.0, hull.eye_height(state.crouched)];
        let is_wet = |&(level, mark): &(u8, f64)| {
            water.is_some_and(|it| it.depth > mark + if old >= level { -band } else { band })
        };
        state.cues.water_level = (1..).zip(marks).take_while(is_wet).count() as u8;
        water.filter(|_| state.water_level() > 0)
    }

    /// How hard shallow water holds a pawn back, per second.
    pub(super) fn wading_drag(&self, water: Immersion) -> f64 {
        self.rules.values.water_drag * (2.0 * water.depth / self.tuning.hull.stand_height).clamp(0.0, 1.0)
    }

    fn swim_speed(&self) -> f64 {
        let (values, is_sprinting) = (&self.rules.values, self.input.buttons.contains(Buttons::SPRINT));
        self.tuning.pace
            * self.state.speed_scale
            * if is_sprinting { values.swim_sprint_speed } else { values.swim_speed }
    }

    /// A whole tick's move. Jump rises and crouch sinks.
    pub(super) fn swim(&mut self, water: Immersion) {
        let (values, seconds, pace) = (&self.rules.values, self.rules.tick_seconds, self.tuning.pace);
        let dive = f64::from(u8::from(self.input.buttons.contains(Buttons::CROUCH)));
        let wish = (self.input.free_wish() - DVec3::Y * dive).clamp_length_max(1.0) * self.swim_speed();
        let mut velocity = self.state.velocity * (1.0 - values.water_drag * seconds).max(0.0);
        if velocity.length() < self.tuning.skin {
            velocity = DVec3::ZERO;
        }
        velocity = accelerated(velocity, wish, f64::INFINITY, values.water_accelerate * seconds);

        // The water only ever drives a pawn toward its terminal speed, and lifts only while the eyes are under.
        let (sinking, terminal) =
            (values.gravity * (1.0 - water.density / values.player_density), values.terminal_speed * pace);
        if sinking > 0.0 || self.state.water_level() == EYES_UNDER {
            let way = -sinking.signum();
            velocity.y += way * (terminal - way * velocity.y).clamp(0.0, sinking.abs() * seconds);
        }
        if self.input.buttons.contains(Buttons::JUMP) {
            velocity.y = values.swim_jump_speed * pace;
        }
        (self.state.velocity, self.state.ground, self.state.jumps_used) = (velocity, None, 1);
        self.limit_speed();
        self.glide();
        let feet = self.state.position;
        if self.state.velocity.y <= 0.0
            && let Some(rest) = self.ground_within_reach(feet.y + self.tuning.ground_reach)
        {
            self.stand(rest);
        }
        self.state.climbing_to = self.find_bank(feet.y + water.depth);
    }

    /// Moves by the velocity, and loses what something stops. A step on the bottom is taken as on land.
    fn glide(&mut self) {
        let (start, seconds, velocity) = (self.state.position, self.rules.tick_seconds, self.state.velocity);
        if self.sweep(start, velocity * seconds).is_none() {
            return self.state.position += velocity * seconds;
        }
        self.shift(velocity * seconds);
        self.state.velocity = (self.state.position - start) / seconds;
        let (stride, step) = (velocity.with_y(0.0) * seconds, self.tuning.step_height);
        if let Some(feet) = self.ledge(start, start.y + step, stride)
            && (feet - start).dot(stride) > (self.state.position - start).dot(stride) + 0.25 * stride.length_squared()
        {
            (self.state.position, self.state.velocity) = (feet, velocity.with_y(0.0));
        }
    }

    /// Where the feet would stand after rising to `highest`, going `ahead` and coming down, if that is above `feet`.
    fn ledge(&mut self, feet: DVec3, highest: f64, ahead: DVec3) -> Option<DVec3> {
        let above = self.rise_to(feet, highest + self.tuning.skin);
        let over = self.advance(above, ahead);
        let descent = Descent { depth: over.y - feet.y + self.tuning.hull.radius, slip: 0.0, highest_lip: above.y };
        self.settle(over, descent).map(|rest| rest.feet).filter(|ledge| ledge.y > feet.y + self.tuning.skin)
    }

    /// The top of a bank that a swimmer at the surface is pressing against.
    fn find_bank(&mut self, surface: f64) -> Option<f64> {
        let (feet, hull) = (self.state.position, self.tuning.hull);
        let is_trying = self.state.water_level() == WAIST_DEEP && self.input.movement[1] < 0;
        let ahead = self.input.level_wish().try_normalize().filter(|_| is_trying)? * hull.radius;
        let wall = self.sweep(feet, ahead / 4.0)?;
        if self.is_walkable(wall.normal)
            || wall.normal.dot(ahead) > -0.3 * hull.radius
            || matches!(wall.source.obstacle, Obstacle::Pawn(_))
        {
            return None;
        }
        let bank = self.ledge(feet, surface + self.rules.values.jump_reach * self.tuning.pace, 1.5 * ahead)?;
        Some(bank.y).filter(|top| *top > (surface - hull.stand_height / 2.0).max(feet.y + self.tuning.step_height))
    }

    /// Takes the whole tick's move and returns true while the pawn is pulling itself onto a bank.
    pub(super) fn climb_out(&mut self) -> bool {
        let Some(top) = self.state.climbing_to.take().filter(|_| self.input.movement[1] < 0) else { return false };
        let (start, seconds) = (self.state.position, self.rules.tick_seconds);
        let speed = self.rules.values.climb_speed * self.tuning.pace;
        self.state.position = self.rise_to(start, (start.y + speed * seconds).min(top + self.tuning.skin));
        let has_risen = self.state.position.y > start.y + self.tuning.skin;
        self.state.velocity = self.input.level_wish() * speed;
        self.shift(self.state.velocity * seconds);
        self.state.ground = None;
        if has_risen && self.state.position.y < top {
            (self.state.climbing_to, self.state.velocity) = (Some(top), (self.state.position - start) / seconds);
        }
        true
    }
}
