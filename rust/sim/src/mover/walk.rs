//! Moving on the ground: along slopes, along walls, and up and down steps.

use super::clip::{MAX_PLANES, Planes};
use super::footing::{Descent, Footing, Rest};
use super::{Ground, Mover};
use glam::DVec3;

/// A tick's walk is cut into strides of at most half a radius, so that every stair is met. This bounds their number.
const MAX_STRIDES: f64 = 12.0;

/// The end of a move along the ground.
struct Slide {
    feet: DVec3,
    velocity: DVec3,
    blocked: bool,
    /// The top of the first lip that was in the way.
    lip: Option<f64>,
}

/// How far a level `motion` rises when it follows ground with this normal.
fn rise(motion: DVec3, normal: DVec3) -> f64 {
    -(normal.x * motion.x + normal.z * motion.z) / normal.y
}

impl Mover<'_> {
    pub(super) fn walk(&mut self, seconds: f64) {
        let distance = self.state.velocity.length() * seconds;
        let strides = (2.0 * distance / self.tuning.hull.radius).ceil().clamp(1.0, MAX_STRIDES);
        for done in 0..strides as u32 {
            match self.state.ground {
                Some(ground) => self.stride(ground, seconds / strides),
                None if self.state.ladder.is_some() => break,
                None => {
                    self.coast(seconds * (1.0 - f64::from(done) / strides));
                    break;
                }
            }
        }
    }

    fn stride(&mut self, ground: Ground, seconds: f64) {
        let (start, wish) = (self.state.position, self.state.velocity * seconds);
        // The tolerance covers f32 rounding in a riser of exactly the step height.
        let tallest = self.tuning.step_height + 0.25 * self.tuning.skin;
        let highest = ground.height + tallest + rise(wish, ground.normal).max(0.0);
        let mut slide = self.slide_on_ground(start, ground.normal, seconds);
        if slide.blocked {
            if let Some(rest) = self.step_up(&slide, highest, seconds) {
                return self.stand(rest);
            }
            if slide.feet.distance(start) < self.tuning.move_epsilon.min(0.1 * wish.length()) {
                slide.feet = start;
            }
        }
        (self.state.position, self.state.velocity) = (slide.feet, slide.velocity);
        self.stay_on_ground(ground, slide.feet - start, highest);
    }

    /// Keeps the level velocity and takes whatever rise the ground asks for, so a slope never bends or slows a walk.
    fn slide_on_ground(&mut self, feet: DVec3, mut floor: DVec3, mut seconds: f64) -> Slide {
        let wish = self.state.velocity;
        let mut slide = Slide { feet, velocity: wish, blocked: false, lip: None };
        let mut walls = Planes::default();
        for _ in 0..MAX_PLANES {
            if slide.velocity == DVec3::ZERO {
                break;
            }
            let motion = slide.velocity.with_y(rise(slide.velocity, floor)) * seconds;
            let Some(hit) = self.sweep(slide.feet, motion) else {
                slide.feet += motion;
                break;
            };
            slide.feet += motion * hit.fraction;
            seconds *= 1.0 - hit.fraction;
            match self.footing(&hit) {
                Footing::Floor(ground) => floor = ground.normal,
                footing => {
                    if let Footing::Lip(top, _) = footing {
                        slide.lip.get_or_insert(top.height);
                    }
                    slide.blocked = true;
                    walls.add(hit.normal);
                }
            }
            if slide.blocked {
                // Seen from above, a wall is the line where it meets this floor.
                let upright = walls.map(|wall| (wall - floor * (wall.y / floor.y)).with_y(0.0).normalize_or_zero());
                slide.velocity = upright.clip(wish).vector.with_y(0.0);
            }
        }
        slide
    }

    /// Lifts, makes the same move and settles. That is a step if it gets further and higher than `blocked` did.
    fn step_up(&mut self, blocked: &Slide, highest: f64, seconds: f64) -> Option<Rest> {
        let (start, wish, skin) = (self.state.position, self.state.velocity * seconds, self.tuning.skin);
        let progress = |feet: DVec3| (feet - start).dot(wish);
        let (mut best, mut to_beat) = (None, progress(blocked.feet) + 1.0e-6 * wish.length_squared());
        // Just clearing the lip comes first: a full lift would hit the lintel of a doorway with a threshold.
        for height in blocked.lip.filter(|lip| *lip < highest).into_iter().chain([highest]) {
            let lifted = self.lift(start, height + skin, blocked.lip.is_some());
            let slide = self.slide_on_ground(lifted, DVec3::Y, seconds);
            if progress(slide.feet) <= to_beat {
                continue;
            }
            let descent = Descent {
                depth: slide.feet.y - start.y + self.tuning.hull.radius,
                slip: wish.length() + skin,
                highest_lip: highest,
            };
            let is_step = |rest: &Rest| rest.ground.height <= highest && rest.feet.y > blocked.feet.y + 0.5 * skin;
            if let Some(rest) =
                self.settle(slide.feet, descent).filter(|rest| is_step(rest) && progress(rest.feet) > to_beat)
            {
                (best, to_beat) = (Some(rest), progress(rest.feet));
                if !slide.blocked {
                    break;
                }
            }
        }
        best
    }

    /// Raises the feet to `height`, giving way a little to a wall that leans over them if it `may_swerve`.
    fn lift(&mut self, feet: DVec3, height: f64, may_swerve: bool) -> DVec3 {
        let motion = DVec3::Y * (height - feet.y).max(0.0);
        let Some(hit) = self.sweep(feet, motion) else { return feet + motion };
        let (feet, along) = (feet + motion * hit.fraction, DVec3::Y.reject_from_normalized(hit.normal));
        let rest_of_lift = along * ((height - feet.y) / along.y);
        let is_slight = rest_of_lift.with_y(0.0).length() <= self.tuning.hull.radius / 4.0;
        if may_swerve && is_slight { self.advance(feet, rest_of_lift) } else { feet }
    }

    /// Holds the pawn to ground that is up to a step below the ground it left.
    fn stay_on_ground(&mut self, left: Ground, moved: DVec3, highest_lip: f64) {
        let (feet, tuning, run) = (self.state.position, self.tuning, moved.with_y(0.0).length());
        let hold = (tuning.step_height * self.grip(&left).min(1.0)).max(tuning.ground_reach) + 0.25 * tuning.skin;
        let above = feet + DVec3::Y * tuning.ground_stick;
        let descent = Descent {
            depth: tuning.ground_stick + hold + tuning.hull.radius,
            slip: run + tuning.ground_reach,
            highest_lip,
        };
        // Mostly the pawn comes straight down to where it is, or lower, and then the room above it does not matter.
        let is_straight_down =
            |rest: &Rest| rest.feet.with_y(feet.y) == feet && rest.feet.y <= feet.y + 1.0e-6 * tuning.skin;
        let rest = self.settle(above, descent).filter(is_straight_down).or_else(|| {
            let above = self.rise_to(feet, above.y);
            self.settle(above, descent)
        });
        let is_held = |rest: &Rest| {
            let slope_drop = (-rise(moved, left.normal)).max(-rise(moved, rest.ground.normal)).max(0.0);
            (left.height - rest.ground.height).min(feet.y - moved.y - rest.feet.y) <= hold + slope_drop
        };
        match rest.filter(is_held) {
            // Settling rounds differently each time. A pawn that stands still keeps its very bits.
            Some(rest) if run == 0.0 && rest.feet.distance(feet) < 0.01 * tuning.skin => {
                self.stand(Rest { feet, ..rest })
            }
            Some(rest) => self.stand(rest),
            None => {
                self.state.ground = None;
                self.back_onto_ladder(&left, moved);
            }
        }
    }
}
