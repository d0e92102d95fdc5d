//! Moving through the air: falling, surfing and landing.

use super::Mover;
use super::clip::{MAX_PLANES, Planes};
use super::footing::{Footing, Rest};
use glam::DVec3;

/// A pawn that skims up a slope lands once it rises at less than this share of a jump's speed, as in Source.
const LANDING_RISE_PER_JUMP: f64 = 140.0 / 268.0;

impl Mover<'_> {
    /// Flies for a tick. If it lands on the way, it walks for the rest.
    pub(super) fn move_through_air(&mut self) {
        let seconds_left = self.coast(self.rules.tick_seconds);
        if self.state.ground.is_some() && seconds_left > 0.0 {
            self.walk(seconds_left);
        }
    }

    /// Flies for `seconds`, or until it lands. Returns the seconds left.
    pub(super) fn coast(&mut self, mut seconds: f64) -> f64 {
        let (start, mut wish, reach) = (self.state.position, self.state.velocity, self.tuning.ground_reach);
        // What deflects the path, and the part of that which also takes speed.
        let (mut planes, mut brakes) = (Planes::default(), Planes::default());
        for _ in 0..MAX_PLANES {
            let motion = planes.clip(wish).vector * seconds;
            let Some(hit) = self.sweep(self.state.position, motion) else {
                self.state.position += motion;
                break;
            };
            self.state.position += motion * hit.fraction;
            seconds *= 1.0 - hit.fraction;
            let (feet, falling) = (self.state.position, self.state.velocity.y <= 0.0);
            planes.add(hit.normal);
            let highest = start.y.max(feet.y) + reach;
            match self.footing_below(&hit, highest) {
                Footing::Floor(ground) if falling || self.skims_slowly(hit.normal) => {
                    self.land(Rest { feet, ground });
                    return seconds;
                }
                // A lip that the feet were level with is landed on, or passed at no cost by a pawn still rising.
                Footing::Lip(ground, stance) if ground.height <= highest => {
                    if falling {
                        let feet = self.rise_to(feet, stance);
                        self.land(Rest { feet, ground });
                        return seconds;
                    }
                }
                // A box would meet a higher one with its side, so the round hull neither rides up it nor hangs on it.
                Footing::Lip(..) | Footing::Ridge => {
                    let wall = hit.normal.with_y(0.0).normalize_or_zero();
                    wish -= wall * wish.dot(wall).min(0.0);
                }
                Footing::Floor(_) | Footing::Steep => brakes.add(hit.normal),
            }
            self.state.velocity = brakes.clip(wish).vector;
        }
        if self.state.velocity.y <= 0.0
            && let Some(rest) = self.ground_within_reach(start.y.max(self.state.position.y) + reach)
        {
            self.state.velocity.y = wish.y;
            self.land(rest);
        }
        0.0
    }

    fn skims_slowly(&self, floor: DVec3) -> bool {
        self.state.velocity.reject_from_normalized(floor).y < LANDING_RISE_PER_JUMP * self.jump_speed()
    }

    /// The fall ends where it touches: none of it turns into a slide down the slope.
    fn land(&mut self, rest: Rest) {
        let platform = self.platform_velocity(&rest.ground);
        let cues = &mut self.state.cues;
        cues.landings = cues.landings.wrapping_add(1);
        cues.landing_speed = (platform.y - self.state.velocity.y).max(0.0) as f32;
        self.state.velocity -= platform;
        self.stand(rest);
    }

    /// Moves the feet by `motion`, sliding along whatever is in the way, and leaves the velocity alone.
    pub(super) fn shift(&mut self, motion: DVec3) {
        let (mut planes, mut left) = (Planes::default(), 1.0);
        for _ in 0..MAX_PLANES {
            let motion = planes.clip(motion).vector * left;
            let hit = self.sweep(self.state.position, motion);
            self.state.position += motion * hit.map_or(1.0, |hit| hit.fraction);
            let Some(hit) = hit else { break };
            left *= 1.0 - hit.fraction;
            planes.add(hit.normal);
        }
    }
}
