//! What a capsule at rest is inside of, and the way out.

use super::primitive::{Block, Query, Rod, Triangle, is_inside};
use super::{Bounds, Capsule, Obstacle, Source};
use glam::DVec3;

/// One obstacle that a capsule is partly inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    /// In metres; infinite where the capsule's spine is inside, so that no short way out is known.
    pub depth: f64,
    /// The way out.
    pub normal: DVec3,
    pub source: Source,
}

impl Overlap {
    pub fn is_buried(&self) -> bool {
        self.depth.is_infinite()
    }
}

/// The deepest overlap with the level itself, and the deepest with anything that moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlaps {
    pub fixed: Option<Overlap>,
    pub moving: Option<Overlap>,
}

impl Overlaps {
    pub fn is_clear(&self) -> bool {
        self.fixed.is_none() && self.moving.is_none()
    }
}

pub(super) struct OverlapQuery {
    capsule: Capsule,
    bounds: Bounds,
    stops_at_first: bool,
    pub found: Overlaps,
}

impl OverlapQuery {
    pub fn new(capsule: Capsule) -> Self {
        Self { capsule, bounds: capsule.bounds(), stops_at_first: false, found: Overlaps::default() }
    }

    /// For whether there is any overlap, which a large capsule can tell without visiting all that it covers.
    pub fn any(capsule: Capsule) -> Self {
        Self { stops_at_first: true, ..Self::new(capsule) }
    }

    pub fn bury(&mut self, source: Source) {
        self.record(f64::INFINITY, DVec3::Y, source);
    }

    fn record(&mut self, depth: f64, normal: DVec3, source: Source) {
        let is_fixed = matches!(source.obstacle, Obstacle::Fixed(_));
        let deepest = if is_fixed { &mut self.found.fixed } else { &mut self.found.moving };
        if depth > deepest.map_or(0.0, |deepest| deepest.depth) {
            *deepest = Some(Overlap { depth, normal, source });
        }
    }

    fn segment(&mut self, from: DVec3, to: DVec3, thickness: f64, source: Source) {
        let away = offset_to_spine(from, to, &self.capsule);
        let reach = self.capsule.radius + thickness;
        if away.length_squared() < reach * reach {
            self.record(reach - away.length(), away.normalize_or(DVec3::X), source);
        }
    }
}

/// The shortest vector from a line segment to a capsule's spine.
fn offset_to_spine(from: DVec3, to: DVec3, capsule: &Capsule) -> DVec3 {
    let (axis, offset) = (to - from, capsule.base - from);
    let share = |product: f64, squared: f64| if squared > 0.0 { (product / squared).clamp(0.0, 1.0) } else { 0.0 };
    let nearest_in_plan = share(axis.x * offset.x + axis.z * offset.z, axis.x * axis.x + axis.z * axis.z);
    let on_spine = offset + DVec3::Y * (axis.y * nearest_in_plan - offset.y).clamp(0.0, capsule.spine);
    let on_segment = axis * share(axis.dot(on_spine), axis.length_squared());
    offset + DVec3::Y * (on_segment.y - offset.y).clamp(0.0, capsule.spine) - on_segment
}

impl Query for OverlapQuery {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn rank(&self, bounds: &Bounds) -> Option<f64> {
        let distance_squared = self.capsule.spine_bounds().offset_from(bounds).length_squared();
        let is_wanted = !self.stops_at_first || self.found.is_clear();
        (is_wanted && distance_squared < self.capsule.radius * self.capsule.radius).then_some(distance_squared)
    }

    #[inline]
    fn triangle(&mut self, triangle: &Triangle) {
        let (facing, radius) = (triangle.facing(&self.capsule), self.capsule.radius);
        if facing.distance >= radius || !triangle.bounds.intersects(&self.bounds) {
            return;
        }
        let outward = triangle.outward();
        if facing.distance > 0.0 {
            let excess = triangle.excess(&outward, facing.end);
            if is_inside(excess) {
                return self.record(radius - facing.distance, facing.normal, triangle.source);
            }
            let disc_squared = radius * radius - facing.distance * facing.distance;
            let is_beyond =
                |edge: usize| excess[edge] * excess[edge].abs() > disc_squared * outward[edge].length_squared();
            if triangle.bounds.max.y <= self.capsule.base.y && facing.end == self.capsule.base && (0..3).any(is_beyond)
            {
                return;
            }
        } else if facing.normal.y != 0.0 {
            let crossing = facing.end - DVec3::Y * (facing.distance / facing.normal.y);
            if is_inside(triangle.excess(&outward, crossing)) {
                return self.bury(triangle.source);
            }
        } else if is_inside(triangle.excess(&outward, facing.end)) {
            return self.bury(triangle.source);
        }
        for (from, to) in triangle.edges() {
            self.segment(from, to, 0.0, triangle.source);
        }
    }

    #[inline]
    fn block(&mut self, block: &Block) {
        let (point, half) = block.against(&self.capsule);
        let away = point - point.min(half).max(-half);
        if away == DVec3::ZERO {
            self.bury(block.source);
        } else if away.length_squared() < self.capsule.radius * self.capsule.radius {
            self.record(self.capsule.radius - away.length(), block.to_world(away.normalize_or(DVec3::Y)), block.source);
        }
    }

    fn rod(&mut self, rod: &Rod) {
        self.segment(rod.ends[0], rod.ends[1], rod.radius, rod.source);
    }
}
