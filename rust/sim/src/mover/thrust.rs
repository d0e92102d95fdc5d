//! How keys, friction and slopes change a pawn's velocity.

use super::{Buttons, Ground, Mover};
use glam::DVec3;

/// While a key is held, friction's floor is at most this multiple of the speed asked for. Crouching sits exactly at
/// it; without it, friction would beat any slower walk and a gently tilted stick would move the pawn at a crawl.
const STOP_SPEED_PER_WISH: f64 = 1.5;

/// `velocity` after losing `rate` of its speed, or of `stop_speed` if that is more.
fn braked(velocity: DVec3, stop_speed: f64, rate: f64) -> DVec3 {
    let speed = velocity.length();
    let left = speed - speed.max(stop_speed) * rate;
    if left > 0.0 { velocity * (left / speed) } else { DVec3::ZERO }
}

/// `velocity` after gaining up to `rate` of `wish`, while its speed that way stays within `wish` and `cap`.
pub(super) fn accelerated(velocity: DVec3, wish: DVec3, cap: f64, rate: f64) -> DVec3 {
    let (direction, speed) = wish.normalize_and_length();
    velocity + direction * (speed.min(cap) - velocity.dot(direction)).clamp(0.0, speed * rate)
}

impl Mover<'_> {
    pub(super) fn grip(&self, ground: &Ground) -> f64 {
        self.surface(ground).grip.map_or(self.rules.values.surface_friction, f64::from)
    }

    fn wish_speed(&self) -> f64 {
        let values = &self.rules.values;
        let speed = match self.input.buttons.contains(Buttons::SPRINT) {
            _ if self.state.crouched && self.state.ground.is_some() => values.crouch_speed,
            true => values.sprint_speed,
            false => values.max_speed,
        };
        speed * self.tuning.pace * self.state.speed_scale
    }

    fn stop_speed(&self, cap_while_held: f64) -> f64 {
        let stop_speed = self.rules.values.stop_speed * self.tuning.pace;
        if cap_while_held > 0.0 { stop_speed.min(cap_while_held) } else { stop_speed }
    }

    /// `drag` is that of any water that it wades in.
    pub(super) fn apply_friction(&mut self, drag: f64) {
        let Some(ground) = self.state.ground else { return };
        let (values, seconds, grip) = (&self.rules.values, self.rules.tick_seconds, self.grip(&ground));
        let stop_speed = self.stop_speed(STOP_SPEED_PER_WISH * self.wish_speed() * self.input.tilt().length());
        let velocity = self.state.velocity.with_y(0.0);
        let rate = (values.friction * grip + drag) * seconds;

        let cos = ground.normal.y;
        let pull = if grip < 1.0 { ground.normal.with_y(0.0).length() - grip * cos } else { 0.0 };
        self.state.velocity = if pull > 0.0 {
            // A block on an incline. Its law has the grip in it already, so the downhill speed is not braked again.
            let downhill = ground.normal.with_y(0.0).normalize();
            let slide = velocity.dot(downhill).max(0.0);
            braked(velocity - downhill * slide, stop_speed, rate)
                + downhill * (slide + values.gravity * pull * cos * seconds)
        } else {
            braked(velocity, stop_speed, rate)
        };
    }

    pub(super) fn accelerate(&mut self, drag: f64) {
        if self.input.movement == [0, 0] {
            return;
        }
        let (values, wish) = (&self.rules.values, self.input.level_wish() * self.wish_speed());
        // Acceleration would otherwise make up for all that the water takes.
        let top_share = if drag > 0.0 { values.accelerate / (values.accelerate + drag) } else { f64::INFINITY };
        let (cap, rate) = match self.state.ground {
            Some(ground) => (self.wish_speed() * top_share, values.accelerate * self.grip(&ground)),
            None => (values.air_cap * self.tuning.pace, values.air_accelerate),
        };
        self.state.velocity = accelerated(self.state.velocity, wish, cap, rate * self.rules.tick_seconds);
    }

    /// A whole tick of noclip. Jump rises and crouch sinks.
    pub(super) fn fly(&mut self) {
        let (values, seconds) = (&self.rules.values, self.rules.tick_seconds);
        let held = |button| f64::from(u8::from(self.input.buttons.contains(button)));
        let direction = self.input.free_wish() + DVec3::Y * (held(Buttons::JUMP) - held(Buttons::CROUCH));
        let wish = direction.clamp_length_max(1.0) * values.noclip_speed * self.tuning.pace;
        let friction = values.noclip_friction.min(values.noclip_accelerate);
        // With friction as strong as acceleration, the two would cancel at the stop speed unless that is lower.
        let velocity = braked(self.state.velocity, self.stop_speed(0.5 * wish.length()), friction * seconds);
        let rate = (values.noclip_accelerate * seconds).min(1.0);
        self.state.velocity =
            if self.state.frozen { DVec3::ZERO } else { accelerated(velocity, wish, f64::INFINITY, rate) };
        self.limit_speed();

        let state = &mut *self.state;
        state.position += state.velocity * seconds;
        (state.ground, state.ladder, state.climbing_to, state.jumps_used) = (None, None, None, 1);
        (state.crouched, state.crushed, state.scale) = (false, false, state.wanted_scale);
    }
}
