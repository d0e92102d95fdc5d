//! Keeping the hull out of things while it, or they, change: crouching, growing, spawning and being pushed.

use super::tuning::Tuning;
use super::{Buttons, Mover};
use crate::collision::{Capsule, Obstacle, Overlaps};
use crate::level::WORLD_EXTENT;
use glam::DVec3;

/// In one go a hull grows by at most this factor, so that its spine never crosses a surface.
const GROWTH_FACTOR: f64 = 1.2;
/// A pawn with no room to grow tries again once in this many ticks.
const GROWTH_RETRY_TICKS: u64 = 8;
const MAX_PUSHES: usize = 24;
/// The most moving things that can pass through one pawn at once.
const MAX_PASSING: usize = 16;

impl Mover<'_> {
    /// Sweeps leave the hull up to a skin inside a surface, so only deeper counts.
    fn overlaps_at(&mut self, feet: DVec3) -> Overlaps {
        let capsule = self.capsule_at(feet);
        self.nearby.overlaps(Capsule { radius: capsule.radius - self.allowed_depth(), ..capsule })
    }

    fn allowed_depth(&self) -> f64 {
        1.5 * self.tuning.skin
    }

    /// The free place that pushing the hull out of what it overlaps leads to.
    ///
    /// The level goes first and no push exceeds half a radius, so nothing can push the hull through a wall.
    fn pushed_out(&mut self, mut feet: DVec3) -> Option<DVec3> {
        for _ in 0..MAX_PUSHES {
            let overlaps = self.overlaps_at(feet);
            let Some(overlap) = overlaps.fixed.or(overlaps.moving) else { return Some(feet) };
            if overlap.is_buried() {
                break;
            }
            feet += overlap.normal * (overlap.depth + self.allowed_depth()).min(0.5 * self.tuning.hull.radius);
        }
        None
    }

    /// Moves the feet by a change of hull or a push, keeping the ground's height in step with them.
    fn displace(&mut self, feet: DVec3) {
        if let Some(ground) = &mut self.state.ground {
            ground.height += feet.y - self.state.position.y;
        }
        self.state.position = feet;
        self.expect_move();
    }

    pub(super) fn leave_overlaps(&mut self) {
        let overlaps = self.overlaps_at(self.state.position);
        let was_crushed = std::mem::take(&mut self.state.crushed);
        if overlaps.is_clear() {
            return;
        }
        if let Some(overlap) = overlaps.moving.filter(|_| !was_crushed) {
            self.give_way_to(overlap.source.obstacle);
        }
        for _ in 0..MAX_PASSING {
            if let Some(feet) = self.pushed_out(self.state.position) {
                self.displace(feet);
                break;
            }
            // With no way out, whatever moves passes through the pawn, rather than the pawn through the level.
            let Some(overlap) = self.overlaps_at(self.state.position).moving else {
                self.escape();
                break;
            };
            self.state.crushed |= matches!(overlap.source.obstacle, Obstacle::Moving(_));
            self.nearby.ignore(overlap.source.obstacle);
        }
        if self.state.crushed && !was_crushed {
            self.state.cues.crushes = self.state.cues.crushes.wrapping_add(1);
        }
    }

    /// Moves a pawn that is inside the level to the nearest free place found, upward if that is as near as any.
    fn escape(&mut self) {
        const RINGS: usize = 40;
        const RING_GROWTH: f64 = 1.25;
        let (start, mut distance) = (self.state.position, 0.5 * self.tuning.hull.radius);
        let sides = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z];
        let slants = sides.map(|side| (side + DVec3::Y).normalize());
        let diagonals = sides.map(|side| (side + side.cross(DVec3::Y)).normalize());
        for _ in 0..RINGS {
            for direction in [DVec3::Y].into_iter().chain(sides).chain(diagonals).chain(slants).chain([DVec3::NEG_Y]) {
                let feet = start + direction * distance;
                // Down is the way out of a ceiling, but from the ground it would be a fall out of the level.
                let is_safe = |mover: &mut Self| {
                    direction.y >= 0.0 || mover.nearby.ray(feet, DVec3::NEG_Y * WORLD_EXTENT).is_some()
                };
                if self.overlaps_at(feet).fixed.is_none() && is_safe(self) {
                    self.state.position = self.advance(feet, start - feet);
                    (self.state.ground, self.state.just_placed) = (None, true);
                    return self.expect_move();
                }
            }
            distance *= RING_GROWTH;
        }
    }

    pub(super) fn resize(&mut self) {
        let wanted = self.state.wanted_scale;
        if self.state.growth_blocked
            && self.state.scale < wanted
            && !self.nearby.surroundings.tick.0.is_multiple_of(GROWTH_RETRY_TICKS)
        {
            return;
        }
        self.state.growth_blocked = false;
        while self.state.scale != wanted {
            let before = self.state.scale;
            self.set_scale(wanted.clamp(before / GROWTH_FACTOR, before * GROWTH_FACTOR));
            match self.pushed_out(self.state.position) {
                Some(feet) => self.displace(feet),
                None if wanted < before => {}
                None => {
                    self.set_scale(before);
                    self.state.growth_blocked = true;
                    return;
                }
            }
            if let Some(ground) = &mut self.state.ground {
                ground.height =
                    self.state.position.y + (ground.height - self.state.position.y) * self.state.scale / before;
            }
        }
    }

    fn set_scale(&mut self, scale: f64) {
        self.state.scale = scale;
        self.tuning = Tuning::new(self.rules, scale);
        self.expect_move();
    }

    /// On the ground the head moves. In the air the feet do, which is what makes a crouch-jump.
    pub(super) fn crouch_or_stand(&mut self) {
        // Afloat, the key dives instead.
        let is_afloat = self.state.is_swimming() && self.state.ground.is_none() && !self.state.crouched;
        let wanted = self.input.buttons.contains(Buttons::CROUCH) && !is_afloat;
        if wanted == self.state.crouched {
            return;
        }
        let (feet, hull) = (self.state.position, self.tuning.hull);
        let tuck = if self.state.ground.is_some() { 0.0 } else { hull.stand_height - hull.crouch_height };
        let changed = if wanted { Some(feet + DVec3::Y * tuck) } else { self.room_to_stand(tuck) };
        if let Some(changed) = changed {
            self.state.crouched = wanted;
            self.report.tuck = changed.y - feet.y;
            self.displace(changed);
        }
    }

    /// Where the feet go when the pawn stands up, dropping by `tuck` or as far as they can.
    fn room_to_stand(&mut self, tuck: f64) -> Option<DVec3> {
        let feet = self.advance(self.state.position, DVec3::NEG_Y * tuck);
        let standing = self.tuning.hull.capsule(feet, false);
        let radius = standing.radius * (1.0 - self.rules.values.uncrouch_skin_fraction) - self.allowed_depth();
        if !self.nearby.overlaps(Capsule { radius, ..standing }).is_clear() {
            return None;
        }
        self.state.crouched = false;
        let room = self.pushed_out(feet);
        self.state.crouched = true;
        room
    }
}
