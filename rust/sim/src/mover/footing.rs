//! What a contact is to the feet, and finding the ground below them.
//!
//! The hull is round, so it meets a step's edge with a tilted contact however flat the step is. Short rays beside the
//! contact read the faces there, and the pawn then stands on a lip as a box would: level with its top.

use super::clip::Planes;
use super::{Ground, Mover};
use crate::collision::Hit;
use glam::DVec3;

/// A contact whose normal has less y than this is with the hull's side.
const SIDE_NORMAL_Y: f64 = 1.0e-4;

pub(super) enum Footing {
    /// Walkable ground that the hull rolls over.
    Floor(Ground),
    /// The edge of walkable ground, with the height that the feet have when they stand on it.
    Lip(Ground, f64),
    /// A slope past the limit, a wall or a ceiling.
    Steep,
    /// Something too thin to read, such as the top of a fence, met at a slant.
    Ridge,
}

/// Where a pawn comes to rest.
#[derive(Clone, Copy)]
pub(super) struct Rest {
    pub feet: DVec3,
    pub ground: Ground,
}

/// The limits of a search for ground.
#[derive(Clone, Copy)]
pub(super) struct Descent {
    /// How far down it looks, in metres.
    pub depth: f64,
    /// How far sideways it may slip off steep things on the way.
    pub slip: f64,
    /// A lip above this height is no ground.
    pub highest_lip: f64,
}

impl Mover<'_> {
    pub(super) fn is_walkable(&self, normal: DVec3) -> bool {
        normal.y >= self.rules.walkable_normal_y
    }

    #[inline]
    pub(super) fn footing(&mut self, hit: &Hit) -> Footing {
        if hit.on_face && self.is_walkable(hit.normal) {
            Footing::Floor(self.ground_at(hit))
        } else if hit.normal.y < SIDE_NORMAL_Y {
            Footing::Steep
        } else {
            self.read_through_edge(hit)
        }
    }

    fn read_through_edge(&mut self, hit: &Hit) -> Footing {
        let radius = self.tuning.hull.radius;
        let (near, far) = (radius / 200.0, radius / 4.0);
        let Some(outward) = hit.normal.with_y(0.0).try_normalize() else { return Footing::Floor(self.ground_at(hit)) };
        let walkable = self.is_walkable(hit.normal);
        if walkable && self.walkable_beside(hit, outward * near).is_some() {
            return Footing::Floor(self.ground_at(hit));
        }
        // The far ray reads over a bevel or a rounded nose.
        let inside = self.walkable_beside(hit, outward * -near);
        let over = inside.or_else(|| if walkable { None } else { self.walkable_beside(hit, outward * -far) });
        // At a corner, or on an edge that slopes, the face can lie to one side of where those two look.
        let aside = |side: f64| (side * outward.cross(DVec3::Y) - 0.6 * outward) * near;
        let inside = if over.is_some() {
            inside
        } else {
            [1.0, -1.0].into_iter().find_map(|side| self.walkable_beside(hit, aside(side)))
        };
        let top = inside.or(over);
        if let Some(top) = top {
            let centre = hit.point + hit.normal * radius;
            let on_plane = centre.y - radius + (radius - top.normal.dot(centre - top.point)) / top.normal.y;
            // The face's height at the contact, unless that is a bevel's foot.
            let height = if inside.is_some() { hit.point.y } else { top.point.y };
            return Footing::Lip(Ground { height, ..self.ground_at(&top) }, on_plane.min(height));
        }
        if walkable {
            return Footing::Lip(Ground { normal: DVec3::Y, ..self.ground_at(hit) }, hit.point.y);
        }
        if self.is_on_slope(hit) { Footing::Steep } else { Footing::Ridge }
    }

    /// As [`footing`](Self::footing), except that something thin and round, such as a rail, is no floor above `highest`.
    #[inline]
    pub(super) fn footing_below(&mut self, hit: &Hit, highest: f64) -> Footing {
        match self.footing(hit) {
            Footing::Floor(ground) if ground.height > highest && !self.is_on_slope(hit) => Footing::Ridge,
            footing => footing,
        }
    }

    /// Whether the surface goes on as a slope from a contact, up or down. The upright side of a fence does not count.
    fn is_on_slope(&mut self, hit: &Hit) -> bool {
        let reach = self.tuning.hull.radius / 4.0;
        let downhill = DVec3::NEG_Y.reject_from_normalized(hit.normal).normalize_or_zero();
        [downhill, -downhill].into_iter().any(|along| {
            let face = self.nearby.ray(hit.point + (along + 0.5 * hit.normal) * reach, -hit.normal * reach);
            face.is_some_and(|face| face.normal.y > 0.5 * hit.normal.y)
        })
    }

    /// The walkable face at a level `offset` from a contact, if it is at about the contact's height.
    fn walkable_beside(&mut self, hit: &Hit, offset: DVec3) -> Option<Hit> {
        let span = DVec3::Y * offset.length() * (self.rules.steepest_slope + 0.1).max(1.0);
        let (start, in_hull) = (hit.point + offset + span, hit.point + hit.normal * offset.length() + span);
        let face = self.nearby.ray(start, -2.0 * span).filter(|face| self.is_walkable(face.normal))?;
        // From inside a mesh, the ray would take the back of its underside for a floor.
        self.nearby.ray(in_hull, start - in_hull).is_none().then_some(face)
    }

    fn ground_at(&self, hit: &Hit) -> Ground {
        let collider = self.nearby.surroundings.place.id_of(hit.source.obstacle);
        Ground { normal: hit.normal, height: hit.point.y, collider, surface: hit.source.surface }
    }

    /// Lowers the hull from `feet` until it rests on ground, or is wedged between steep things, which holds it as well.
    pub(super) fn settle(&mut self, mut feet: DVec3, descent: Descent) -> Option<Rest> {
        const MAX_SLIPS: usize = 4;
        let (bottom, mut slip) = (feet.y - descent.depth, descent.slip);
        let mut planes = Planes::default();
        let mut motion = DVec3::NEG_Y * descent.depth;
        for _ in 0..MAX_SLIPS {
            let hit = self.sweep(feet, motion)?;
            feet += motion * hit.fraction;
            match self.footing_below(&hit, descent.highest_lip) {
                Footing::Floor(ground) => return Some(Rest { feet, ground }),
                Footing::Lip(ground, stance) if ground.height <= descent.highest_lip => {
                    return Some(Rest { feet: self.rise_to(feet, stance), ground });
                }
                _ => planes.add(hit.normal),
            }
            let fall = planes.clip(DVec3::NEG_Y);
            let direction = fall.vector.normalize_or_zero();
            let run = direction.with_y(0.0).length();
            if fall.held_by >= 2 && -direction.y <= run * self.rules.steepest_slope {
                let normal = DVec3::Y.reject_from_normalized(direction).normalize();
                return Some(Rest { feet, ground: Ground { normal, height: feet.y, ..self.ground_at(&hit) } });
            }
            slip -= motion.with_y(0.0).length() * hit.fraction;
            let length = ((feet.y - bottom) / -direction.y).min(slip / run);
            if length.is_nan() || length <= 0.0 {
                break;
            }
            motion = direction * length;
        }
        None
    }

    pub(super) fn rise_to(&mut self, feet: DVec3, height: f64) -> DVec3 {
        if height > feet.y { self.advance(feet, DVec3::Y * (height - feet.y)) } else { feet }
    }

    /// Ground within reach of feet that are in the air. A lip counts if its top is no higher than `highest_lip`.
    pub(super) fn ground_within_reach(&mut self, highest_lip: f64) -> Option<Rest> {
        let (feet, reach) = (self.state.position, self.tuning.ground_reach);
        // The hull's curve meets a lip that is level with the feet up to a radius lower down.
        let descent = Descent { depth: reach + self.tuning.hull.radius, slip: reach, highest_lip };
        self.settle(feet, descent).filter(|rest| feet.y - rest.feet.y <= reach)
    }

    pub(super) fn stand(&mut self, rest: Rest) {
        self.state.position = rest.feet;
        self.state.ground = Some(rest.ground);
        self.state.velocity.y = 0.0;
    }

    /// So that a pawn put on the ground can jump on its first tick, and has no landing.
    pub(super) fn find_ground_if_placed(&mut self) {
        if std::mem::take(&mut self.state.just_placed)
            && self.state.velocity.y <= 0.0
            && let Some(rest) = self.ground_within_reach(self.state.position.y + self.tuning.ground_reach)
        {
            self.stand(rest);
            self.state.jumps_used = 0;
        }
    }
}
