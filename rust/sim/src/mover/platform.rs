//! Being carried and pushed by colliders that move.

use super::{Ground, Mover};
use crate::collision::Obstacle;
use crate::level::ColliderId;
use glam::{DAffine3, DVec3};

impl Mover<'_> {
    fn motion_of(&self, collider: ColliderId) -> Option<DAffine3> {
        let surroundings = &self.nearby.surroundings;
        surroundings.place.motion(collider, surroundings.tick, self.rules.tick_seconds)
    }

    /// How far `motion` takes the hull. It is taken at the lower sphere's centre, which a tilt keeps clear of the deck.
    fn displacement(&self, motion: &DAffine3) -> DVec3 {
        let centre = self.capsule_at(self.state.position).base;
        motion.transform_point3(centre) - centre
    }

    pub(super) fn platform_velocity(&self, ground: &Ground) -> DVec3 {
        self.motion_of(ground.collider)
            .map_or(DVec3::ZERO, |motion| self.displacement(&motion) / self.rules.tick_seconds)
    }

    pub(super) fn ride_platform(&mut self) {
        let Some(ground) = self.state.ground else { return };
        let Some(motion) = self.motion_of(ground.collider) else { return };
        let Some(obstacle) = self.nearby.surroundings.place.moving_obstacle(ground.collider) else { return };
        let (start, displacement) = (self.state.position, self.displacement(&motion));
        self.shift_past(obstacle, displacement);

        let normal = motion.transform_vector3(ground.normal).normalize_or(DVec3::Y);
        let height = ground.height + self.state.position.y - start.y;
        self.state.ground =
            Some(Ground { normal: if self.is_walkable(normal) { normal } else { ground.normal }, height, ..ground });
        self.carry = displacement / self.rules.tick_seconds;
        let (x, z) = (motion.matrix3.x_axis, motion.matrix3.z_axis);
        self.report.turn = libm::atan2(z.x - x.z, x.x + z.z);
        self.report.rode = true;
    }

    /// Takes the pawn along with something that moved into it, then back until the two just touch.
    pub(super) fn give_way_to(&mut self, obstacle: Obstacle) {
        let Some(motion) = self.motion_of(self.nearby.surroundings.place.id_of(obstacle)) else { return };
        let start = self.state.position;
        self.shift_past(obstacle, self.displacement(&motion));
        self.state.position = self.advance(self.state.position, start - self.state.position);
    }

    fn shift_past(&mut self, obstacle: Obstacle, motion: DVec3) {
        self.nearby.ignore(obstacle);
        self.shift(motion);
        self.nearby.stop_ignoring();
        self.expect_move();
    }

    pub(super) fn keep_platform_momentum(&mut self) {
        if self.state.ground.is_none() {
            self.state.velocity += self.carry;
        }
    }
}
