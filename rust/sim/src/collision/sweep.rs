//! When a moving capsule first touches something, in closed form.

use super::primitive::{Block, Query, Rod, Triangle, is_inside};
use super::{Bounds, Capsule, Source};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Motion that closes on a surface by less than this share of its length is a slide along it.
pub const PARALLEL: f64 = 1.0e-7;

/// Where a sweep was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The share of the motion that is free, from 0 to 1.
    pub fraction: f64,
    /// From the obstacle toward the capsule.
    pub normal: DVec3,
    /// The point touched, on the obstacle.
    pub point: DVec3,
    /// The point is within a flat face, rather than on an edge, a corner or something round.
    pub on_face: bool,
    pub source: Source,
}

pub(super) struct Sweep {
    capsule: Capsule,
    motion: DVec3,
    /// Nothing counts as touched unless the capsule, shrunk to this radius, would reach it. A face's touch is still
    /// timed by the whole radius.
    edge_radius: f64,
    /// The least `-normal.dot(motion)` that counts as closing.
    least_closing: f64,
    bounds: Bounds,
    /// The earliest touch so far, as a share of the motion.
    time: f64,
    pub hit: Option<Hit>,
}

/// What an edge or corner is swept as: its own thickness is added to the capsule's.
#[derive(Clone, Copy)]
struct Target {
    thickness: f64,
    reach: f64,
    source: Source,
}

impl Sweep {
    #[inline]
    pub fn new(capsule: Capsule, edge_radius: f64, motion: DVec3) -> Self {
        let least_closing = PARALLEL * motion.abs().element_sum();
        Self {
            capsule,
            motion,
            edge_radius,
            least_closing,
            bounds: capsule.bounds().swept(motion),
            time: 1.0,
            hit: None,
        }
    }

    #[inline]
    fn record(&mut self, time: f64, normal: DVec3, point: DVec3, on_face: bool, source: Source) {
        self.time = time;
        self.hit = Some(Hit { fraction: time, normal, point, on_face, source });
    }

    /// Tests the face. Returns whether the triangle's edges could still be touched first.
    #[inline]
    fn face(&mut self, triangle: &Triangle) -> bool {
        if triangle.solid && -triangle.normal.dot(self.motion) <= self.least_closing {
            return false;
        }
        let facing = triangle.facing(&self.capsule);
        let (gap, closing) = (facing.distance - self.capsule.radius, -facing.normal.dot(self.motion));
        let stays_shallow = facing.distance - self.edge_radius >= closing.max(0.0);
        if stays_shallow || gap >= (closing * self.time).max(0.0) || !triangle.bounds.intersects(&self.bounds) {
            return false;
        }
        if facing.distance > 0.0 && closing > self.least_closing {
            // Where it has sunk in fully is what decides between the face and an edge, since the edges are met there.
            let centre = facing.end + self.motion * ((facing.distance - self.edge_radius).max(0.0) / closing);
            if is_inside(triangle.excess(&triangle.outward(), centre)) {
                let time = gap.max(0.0) / closing;
                if time < self.time {
                    let point = centre - facing.normal * facing.distance.min(self.edge_radius);
                    self.record(time, facing.normal, point, true, triangle.source);
                }
                return false;
            }
        }
        self.edge_radius > 0.0
    }

    fn border(&mut self, triangle: &Triangle) {
        let radius = self.edge_radius;
        let target = Target { thickness: 0.0, reach: radius, source: triangle.source };
        let (start, end) = (self.capsule.base, self.capsule.base + self.motion * self.time);
        if triangle.bounds.max.y > start.y.min(end.y) {
            for (from, to) in triangle.edges() {
                self.segment(from, to, target);
            }
            return;
        }

        // Only the lower sphere can touch. The disc that it cuts from the plane has to reach across an edge.
        let height = triangle.normal.dot(start - triangle.corners[0]);
        let final_height = triangle.normal.dot(end - triangle.corners[0]);
        let least_height = if height * final_height > 0.0 { height.abs().min(final_height.abs()) } else { 0.0 };
        let disc_squared = radius * radius - least_height * least_height;
        if disc_squared <= 0.0 {
            return;
        }
        let outward = triangle.outward();
        let (before, after) = (triangle.excess(&outward, start), triangle.excess(&outward, end));
        for edge in 0..3 {
            let least = before[edge].min(after[edge]);
            if least > 0.0 && least * least > disc_squared * outward[edge].length_squared() {
                return;
            }
        }
        for (edge, (from, to)) in triangle.edges().into_iter().enumerate() {
            if before[edge].max(after[edge]) > 0.0 {
                self.sphere_to_segment(start, from, to, target);
            }
        }
    }

    /// Follows the sphere's centre from one of the box's 26 outer regions to the next. In each, the nearest point of
    /// the box is on one face, edge or corner, and the distance to it is a plain quadratic.
    fn sphere_to_box(&mut self, block: &Block, start: DVec3, half: DVec3, motion: DVec3) {
        // For each axis: -1 or 1 while the centre is beyond that side, and 0 while it is between the two.
        let side = |axis: usize| if start[axis].abs() > half[axis] { 1.0f64.copysign(start[axis]) } else { 0.0 };
        let (mut sides, mut entered) = (DVec3::new(side(0), side(1), side(2)), 0.0);
        while entered < self.time && sides != DVec3::ZERO {
            let outside = sides.abs();
            let (away, rate, on_face) =
                (start * outside - half * sides, motion * outside, outside.element_sum() == 1.0);
            // The distance is convex in time, so once it stops falling it never falls again.
            if (if on_face { sides } else { away + rate * entered }).dot(rate) > 0.0 {
                return;
            }
            let crossing = |axis: usize| match sides[axis] * motion[axis] {
                inward if inward < 0.0 && !on_face => (half[axis] * sides[axis] - start[axis]) / motion[axis],
                _ if sides[axis] != 0.0 || motion[axis] == 0.0 => f64::INFINITY,
                _ => (half[axis].copysign(motion[axis]) - start[axis]) / motion[axis],
            };
            let crossings = DVec3::new(crossing(0), crossing(1), crossing(2));
            let left = crossings.min_element();
            let time = if on_face {
                let (distance, closing) = (away.dot(sides), -rate.dot(sides));
                let sinks_in = distance - self.edge_radius < closing * left.min(1.0);
                sinks_in.then(|| ((distance - self.capsule.radius) / closing).max(entered))
            } else {
                self.time_to_reach(away, rate, self.edge_radius)
                    .map(|time| time.max(entered))
                    .filter(|time| *time <= left)
            };
            if let Some(time) = time {
                let normal = if on_face { sides } else { (away + rate * time).normalize_or_zero() };
                if time < self.time && -normal.dot(motion) > self.least_closing {
                    let lowest = start + motion * time - DVec3::Y * 0.5 * self.capsule.spine;
                    let point = block.centre + block.to_world(lowest.min(block.half_size).max(-block.half_size));
                    self.record(time, block.to_world(normal), point, on_face, block.source);
                }
                return;
            }
            let axis = crossings.min_position();
            sides[axis] += 1.0f64.copysign(motion[axis]);
            entered = left;
        }
    }

    /// The whole capsule against a line segment.
    fn segment(&mut self, from: DVec3, to: DVec3, target: Target) {
        const LEAST_PLAN_LENGTH_SQUARED: f64 = 1.0e-18;
        let (base, spine) = (self.capsule.base, self.capsule.spine);
        let rise = self.motion.y * self.time;
        let (lowest, highest) = (from.y.min(to.y), from.y.max(to.y));
        if lowest > base.y + spine + rise.max(0.0) + target.reach || highest < base.y + rise.min(0.0) - target.reach {
            return;
        }

        // Seen from above, the capsule's side is a circle and the segment is a wall.
        let plan = (to - from).xz();
        let plan_squared = plan.length_squared();
        if plan_squared > LEAST_PLAN_LENGTH_SQUARED {
            let across = plan.perp() / plan_squared.sqrt();
            let offset = across.dot((base - from).xz());
            let across = across * 1.0f64.copysign(offset);
            let (gap, closing) = (offset.abs() - target.reach, -across.dot(self.motion.xz()));
            if gap >= (closing * self.time).max(0.0) {
                return;
            }
            if closing > self.least_closing {
                let time = gap.max(0.0) / closing;
                let centre = base + self.motion * time;
                let along = plan.dot((centre - from).xz()) / plan_squared;
                let point = from.lerp(to, along);
                if (0.0..=1.0).contains(&along) && (0.0..=spine).contains(&(point.y - centre.y)) {
                    return self.touch(time, DVec3::new(across.x, 0.0, across.y), point, target);
                }
            }
        }
        self.side_to_point(from, target);
        self.side_to_point(to, target);
        if lowest <= base.y + rise.max(0.0) {
            self.sphere_to_segment(base, from, to, target);
        }
        if highest >= base.y + spine + rise.min(0.0) {
            self.sphere_to_segment(self.capsule.top(), from, to, target);
        }
    }

    fn side_to_point(&mut self, point: DVec3, target: Target) {
        let flat = |vector: DVec2| DVec3::new(vector.x, 0.0, vector.y);
        let (offset, motion) = (flat((self.capsule.base - point).xz()), flat(self.motion.xz()));
        if let Some(time) = self.time_to_reach(offset, motion, target.reach)
            && (0.0..=self.capsule.spine).contains(&(point.y - self.capsule.base.y - self.motion.y * time))
        {
            self.touch(time, offset + motion * time, point, target);
        }
    }

    fn sphere_to_segment(&mut self, centre: DVec3, from: DVec3, to: DVec3, target: Target) {
        let (axis, offset) = (to - from, centre - from);
        let length_squared = axis.length_squared();
        let mut end = from;
        if length_squared > 0.0 {
            let (along, along_rate) = (axis.dot(offset) / length_squared, axis.dot(self.motion) / length_squared);
            let (across, across_motion) = (offset - axis * along, self.motion - axis * along_rate);
            let is_beside_line = across.length_squared() < target.reach * target.reach;
            let time = match self.time_to_reach(across, across_motion, target.reach) {
                Some(time) => time,
                None if is_beside_line => 0.0,
                None => return,
            };
            let along = along + along_rate * time;
            if (0.0..=1.0).contains(&along) {
                return self.touch(time, across + across_motion * time, from + axis * along, target);
            }
            if along > 1.0 {
                end = to;
            }
        }
        if let Some(time) = self.time_to_reach(centre - end, self.motion, target.reach) {
            self.touch(time, centre - end + self.motion * time, end, target);
        }
    }

    /// When `offset + motion * time` first becomes as short as `reach`, if that is before the best so far.
    #[inline]
    fn time_to_reach(&self, offset: DVec3, motion: DVec3, reach: f64) -> Option<f64> {
        let (closing, excess) = (-offset.dot(motion), offset.length_squared() - reach * reach);
        let discriminant = closing * closing - motion.length_squared() * excess;
        if closing <= 0.0 || discriminant <= 0.0 {
            return None;
        }
        // This form of the root has no cancellation.
        let time = (excess / (closing + discriminant.sqrt())).max(0.0);
        (time < self.time).then_some(time)
    }

    fn touch(&mut self, time: f64, away: DVec3, point: DVec3, target: Target) {
        let normal = away.normalize_or_zero();
        if time < self.time && -normal.dot(self.motion) > self.least_closing {
            self.record(time, normal, point + normal * target.thickness, false, target.source);
        }
    }

    /// Whether the capsule's own box meets `bounds` in time. A long slanted path passes by most of what its bounds hold.
    #[inline]
    fn passes_through(&self, bounds: &Bounds) -> bool {
        const MARGIN_METRES: f64 = 0.001;
        let own = self.capsule.bounds().grown(DVec3::splat(MARGIN_METRES));
        let (first, second) = ((bounds.min - own.max) / self.motion, (bounds.max - own.min) / self.motion);
        first.min(second).max_element() <= first.max(second).min_element().min(self.time)
    }
}

impl Query for Sweep {
    #[inline]
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The distance to a box is convex in time, so its tangent at the start gives the earliest possible touch.
    #[inline]
    fn rank(&self, bounds: &Bounds) -> Option<f64> {
        if !bounds.intersects(&self.bounds) {
            return None;
        }
        let offset = self.capsule.spine_bounds().offset_from(bounds);
        let distance = offset.length();
        let gap = distance - self.capsule.radius;
        if gap <= 0.0 {
            return Some(0.0);
        }
        let closing = -offset.dot(self.motion) / distance;
        (gap < closing * self.time && self.passes_through(bounds)).then(|| gap / closing)
    }

    fn triangle(&mut self, triangle: &Triangle) {
        if self.face(triangle) {
            self.border(triangle);
        }
    }

    /// Faces go first: they are cheap, and the time that they set rules out most edges.
    fn triangles(&mut self, triangles: &[Triangle]) {
        for batch in triangles.chunks(u64::BITS as usize) {
            let mut undecided = 0u64;
            for (index, triangle) in batch.iter().enumerate() {
                undecided |= u64::from(self.face(triangle)) << index;
            }
            while undecided != 0 {
                self.border(&batch[undecided.trailing_zeros() as usize]);
                undecided &= undecided - 1;
            }
        }
    }

    #[inline]
    fn block(&mut self, block: &Block) {
        let ((start, half), motion) = (block.against(&self.capsule), block.to_local(self.motion));
        let end = start + motion * self.time;
        let (low, high) = (start.min(end), start.max(end));
        // From the box to the nearest corner of the path's own bounds. Most blocks fail here, without a division.
        let gap = (low - half).max(-half - high).max(DVec3::ZERO);
        let reach = if self.hit.is_some() { self.capsule.radius } else { self.edge_radius };
        if gap.length_squared() <= reach * reach {
            self.sphere_to_box(block, start, half, motion);
        }
    }

    fn rod(&mut self, rod: &Rod) {
        if rod.bounds().intersects(&self.bounds) {
            let target = Target { thickness: rod.radius, reach: rod.radius + self.edge_radius, source: rod.source };
            self.segment(rod.ends[0], rod.ends[1], target);
        }
    }
}
