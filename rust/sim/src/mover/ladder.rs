//! Climbing the upright faces of climbable surfaces.

use super::footing::Descent;
use super::{Buttons, Ground, Mover};
use crate::collision::Hit;
use glam::DVec3;

/// A face is a ladder's rungs while its normal's y is within this of zero.
const UPRIGHT_NORMAL_Y: f64 = 0.5;

impl Mover<'_> {
    /// Takes the whole tick's move and returns true if the pawn is on a ladder or takes hold of one.
    ///
    /// As in Source, pushing toward the ladder climbs, and looking down turns that into descending.
    pub(super) fn climb_ladder(&mut self) -> bool {
        let held = self.state.ladder.take();
        let Some((hit, toward)) = self.find_ladder(held) else { return false };
        let normal = hit.normal.with_y(0.0).normalize_or(-toward);
        let speed = self.rules.values.ladder_speed * self.tuning.pace * self.state.speed_scale;
        if held.is_some() && self.input.buttons.contains(Buttons::JUMP) && !self.state.jump_held {
            self.state.velocity = normal * self.rules.values.max_speed * self.tuning.pace;
            self.leave_by_jump();
            return false;
        }
        let wish = self.input.free_wish();
        let velocity =
            (wish.reject_from_normalized(normal) - DVec3::Y * wish.dot(normal)).clamp_length_max(1.0) * speed;
        let feet = self.state.position;
        let floor = if velocity.y > 0.0 { None } else { self.ground_within_reach(feet.y + self.tuning.ground_reach) };
        if let Some(floor) = floor.filter(|_| held.is_some() || self.state.ground.is_some()) {
            self.stand(floor);
            return false;
        }

        self.state.position += toward * self.ladder_reach() * hit.fraction;
        (self.state.velocity, self.state.ground, self.state.jumps_used) = (velocity, None, 1);
        self.shift(velocity * self.rules.tick_seconds);
        if hit.normal.y <= UPRIGHT_NORMAL_Y || velocity.y <= 0.0 || !self.step_off_top() {
            self.state.ladder = Some(normal);
        }
        true
    }

    /// A pawn that backs off the top of a ladder takes hold of it. One that walks off forward means to drop.
    pub(super) fn back_onto_ladder(&mut self, left: &Ground, moved: DVec3) {
        if let Some(away) =
            moved.with_y(0.0).try_normalize().filter(|_| self.input.movement[1] > 0 && self.surface(left).climbable)
        {
            self.state.position = self.advance(self.state.position, DVec3::NEG_Y * 0.75 * self.tuning.hull.radius);
            (self.state.ladder, self.state.velocity) = (Some(away), DVec3::ZERO);
        }
    }

    fn ladder_reach(&self) -> f64 {
        self.tuning.hull.radius / 2.0
    }

    /// The contact with a ladder, and the direction in which it was found.
    fn find_ladder(&mut self, held: Option<DVec3>) -> Option<(Hit, DVec3)> {
        if (held.is_none() && self.input.movement == [0, 0]) || !self.nearby.may_have_ladder() {
            return None;
        }
        let toward = held.map_or_else(|| self.input.level_wish().normalize_or_zero(), |normal| -normal);
        let reach = if held.is_some() { self.ladder_reach() } else { self.ladder_reach() / 4.0 };
        let hit = self.sweep(self.state.position, toward * reach)?;
        let hit = Hit { fraction: hit.fraction * reach / self.ladder_reach(), ..hit };
        let place = self.nearby.surroundings.place;
        // A pawn that has just jumped off is still moving away.
        let takes_hold = hit.normal.y.abs() <= UPRIGHT_NORMAL_Y
            && toward.dot(hit.normal) < -0.5
            && self.state.velocity.with_y(0.0).dot(hit.normal) <= self.tuning.skin;
        (place.surface(place.id_of(hit.source.obstacle), hit.source.surface).climbable
            && (held.is_some() || takes_hold))
            .then_some((hit, toward))
    }

    fn step_off_top(&mut self) -> bool {
        let (feet, radius) = (self.state.position, self.tuning.hull.radius);
        let top = self.settle(feet, Descent { depth: radius, slip: 0.0, highest_lip: feet.y + radius });
        top.inspect(|top| self.stand(*top)).is_some()
    }
}
