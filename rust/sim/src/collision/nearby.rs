//! The queries of one pawn's step, run against one gathering of what is near it.

use super::mesh::meets;
use super::overlap::OverlapQuery;
use super::primitive::{Primitives, Query, Rod};
use super::shortlist::{Bodies, Leaves};
use super::sweep::Sweep;
use super::{Bounds, Capsule, Crowd, Hit, Obstacle, Overlaps, Place, Source};
use crate::Tick;
use crate::level::ColliderId;
use glam::DVec3;
use rapier3d::parry::partitioning::BvhNode;

/// With more triangles than this near a pawn, each query walks the hierarchy instead.
const MAX_GATHERED: usize = 160;

/// The world as one pawn meets it on one tick.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub place: &'a Place,
    pub crowd: &'a Crowd,
    /// The pawn's own index in the crowd, if it is in it.
    pub own_index: Option<u32>,
    /// The layers that block it.
    pub mask: u32,
    pub tick: Tick,
}

/// What the steps in one place reuse, so that they allocate nothing and seldom search. No result depends on what it holds.
#[derive(Default)]
pub struct Candidates {
    found: Primitives,
    /// Each body's rank, id and slot.
    bodies: Vec<(f64, ColliderId, u32)>,
    ignored: Vec<Obstacle>,
    /// For each pawn of the crowd: the bodies near it, and the leaves of the first two large meshes among them.
    shortlists: Vec<(Bodies, [Leaves; 2])>,
}

/// Sweeps, rays and overlap tests in a place, which share one gathering of what is near.
pub struct Nearby<'a> {
    pub surroundings: Surroundings<'a>,
    candidates: &'a mut Candidates,
    /// Seconds since the world began.
    pub time: f64,
    /// What the step is expected to stay within.
    expected: Bounds,
    /// What the candidates cover.
    gathered: Bounds,
    /// The candidates hold only pawns, because the place has too many triangles here.
    dense: bool,
    meets_pawns: bool,
}

impl<'a> Nearby<'a> {
    pub fn new(surroundings: Surroundings<'a>, tick_seconds: f64, candidates: &'a mut Candidates) -> Self {
        candidates.ignored.clear();
        let time = surroundings.tick.0 as f64 * tick_seconds;
        let (expected, gathered) = (Bounds::EMPTY, Bounds::EMPTY);
        Self { surroundings, candidates, time, expected, gathered, dense: false, meets_pawns: true }
    }

    /// Says where the coming queries will be, so that one gathering serves them all. Others still get right answers.
    pub fn expect(&mut self, region: Bounds) {
        self.expected = region;
        let (shortlists, index) = (&mut self.candidates.shortlists, self.surroundings.own_index.unwrap_or(0) as usize);
        if shortlists.len() <= index {
            shortlists.resize_with(index + 1, Default::default);
        }
    }

    pub fn ignore_pawns(&mut self) {
        self.meets_pawns = false;
        self.gathered = Bounds::EMPTY;
    }

    /// Leaves `obstacle` out of every query until [`stop_ignoring`](Self::stop_ignoring).
    pub fn ignore(&mut self, obstacle: Obstacle) {
        self.candidates.ignored.push(obstacle);
        self.gathered = Bounds::EMPTY;
    }

    /// Undoes the latest [`ignore`](Self::ignore).
    pub fn stop_ignoring(&mut self) {
        self.candidates.ignored.pop();
        self.gathered = Bounds::EMPTY;
    }

    /// The first thing that `capsule` touches as it moves. What it already touches stops it only if it closes on it.
    pub fn sweep(&mut self, capsule: Capsule, motion: DVec3) -> Option<Hit> {
        self.sweep_with_skin(capsule, 0.0, motion)
    }

    /// Lets the capsule sink in by up to `skin` before it counts as a touch, then backs off until it just touches.
    ///
    /// So a pawn rests exactly on a surface, yet slides over seams that stand out by less. A face is timed from half
    /// that depth, so that a wall is met before the edge of a seam in it.
    #[inline]
    pub fn sweep_with_skin(&mut self, capsule: Capsule, skin: f64, motion: DVec3) -> Option<Hit> {
        let mut sweep =
            Sweep::new(Capsule { radius: capsule.radius - 0.5 * skin, ..capsule }, capsule.radius - skin, motion);
        self.run(&mut sweep);
        let hit = sweep.hit?;
        let sunk = if hit.on_face { 0.5 * skin } else { skin };
        Some(Hit { fraction: (hit.fraction + sunk / hit.normal.dot(motion)).max(0.0), ..hit })
    }

    pub fn ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        self.sweep(Capsule::sphere(from, 0.0), motion)
    }

    /// As [`sweep`](Self::sweep), for one long motion through the level. It meets no pawns.
    pub fn sweep_far(&mut self, capsule: Capsule, motion: DVec3) -> Option<Hit> {
        let mut sweep = Sweep::new(capsule, capsule.radius, motion);
        self.gathered = Bounds::EMPTY;
        self.search(&mut sweep);
        sweep.hit
    }

    /// Every collider that `capsule` is partly inside, by ascending id.
    pub fn touched(&mut self, capsule: Capsule) -> Vec<ColliderId> {
        let aabb = capsule.bounds().to_aabb();
        self.gathered = Bounds::EMPTY;
        self.find_bodies(|node| meets(node, &aabb), |_| 0.0);
        let touched = self.candidates.bodies.iter().filter(|&&(_, _, slot)| {
            let (body, mut query) = (self.surroundings.place.body(slot).at(self.time), OverlapQuery::any(capsule));
            body.search(&mut query);
            !query.found.is_clear() || body.encloses(capsule.base)
        });
        touched.map(|&(_, id, _)| id).collect()
    }

    pub fn overlaps(&mut self, capsule: Capsule) -> Overlaps {
        let mut query = OverlapQuery::new(capsule);
        self.run(&mut query);
        // A spine that is partly inside a solid crosses one of its faces. This finds one that is wholly inside.
        for &(_, _, slot) in &self.candidates.bodies {
            let body = self.surroundings.place.body(slot);
            if body.at(self.time).encloses(capsule.base) {
                query.bury(body.source);
            }
        }
        query.found
    }

    /// Whether a ladder could be within the expected region.
    pub fn may_have_ladder(&mut self) -> bool {
        self.cover(self.expected);
        let surfaces = |slot| &self.surroundings.place.body(slot).collider.surfaces;
        self.dense || self.candidates.bodies.iter().any(|&(_, _, slot)| surfaces(slot).iter().any(|it| it.climbable))
    }

    #[inline]
    fn run(&mut self, query: &mut impl Query) {
        self.cover(query.bounds());
        if self.dense {
            self.search(query);
        }
        let Primitives { triangles, blocks, rods } = &self.candidates.found;
        // The margin covers rounding, which is under a nanometre at the world's edge.
        let bounds = query.bounds().grown(DVec3::splat(1.0e-6));
        blocks.iter().filter(|block| block.bounds.intersects(&bounds)).for_each(|block| query.block(block));
        query.triangles(triangles);
        rods.iter().for_each(|rod| query.rod(rod));
    }

    #[inline]
    fn cover(&mut self, needed: Bounds) {
        if !self.gathered.contains(&needed) {
            self.gather(if self.expected.intersects(&needed) { self.expected.union(needed) } else { needed });
        }
    }

    fn gather(&mut self, region: Bounds) {
        self.gathered = region;
        let aabb = region.to_aabb();
        let Surroundings { place, crowd, own_index, mask, .. } = self.surroundings;
        let Candidates { found, bodies, ignored, shortlists } = &mut *self.candidates;
        let own = shortlists.get_mut(own_index.unwrap_or(0) as usize).filter(|_| self.expected.intersects(&region));
        let (listed, leaves) = own.map(|(near, leaves)| (near.bodies(place, aabb), leaves.iter_mut())).unzip();
        let (mut leaves, blocks) = (leaves.unwrap_or_default(), |slot| blocks(place, slot, mask, ignored));
        bodies.clear();
        match listed.flatten() {
            Some(listed) => {
                bodies.extend(listed.filter(|(_, slot)| blocks(*slot)).map(|&mut (id, slot)| (0.0, id, slot)))
            }
            None => {
                rank_bodies(place, place.find(|node| meets(node, &aabb)).filter(|&slot| blocks(slot)), |_| 0.0, bodies)
            }
        }
        found.clear();
        self.dense = bodies.len() > MAX_GATHERED
            || !bodies
                .iter()
                .all(|&(_, _, slot)| place.body(slot).at(self.time).gather(&region, MAX_GATHERED, found, &mut leaves));
        if self.dense {
            found.clear();
        }
        for (index, occupant) in crowd.within(region, own_index).take_while(|_| self.meets_pawns) {
            let (capsule, obstacle) = (occupant.capsule, Obstacle::Pawn(index));
            if occupant.layers & mask != 0 && !ignored.contains(&obstacle) {
                let source = Source { obstacle, surface: 0 };
                found.rods.push(Rod { ends: [capsule.base, capsule.top()], radius: capsule.radius, source });
            }
        }
    }

    #[inline(never)]
    fn search(&mut self, query: &mut impl Query) {
        let place = self.surroundings.place;
        let rank = |query: &_, slot| place.bounds(slot).map_or(Some(0.0), |bounds| Query::rank(query, &bounds));
        self.find_bodies(
            |node| query.rank(&node.aabb().into()).is_some(),
            |slot| rank(&*query, slot).unwrap_or(f64::MAX),
        );
        for &(_, _, slot) in &self.candidates.bodies {
            if rank(&*query, slot).is_some() {
                place.body(slot).at(self.time).search(query);
            }
        }
    }

    #[inline]
    fn find_bodies(&mut self, is_near: impl Fn(&BvhNode) -> bool, rank: impl Fn(u32) -> f64) {
        let Surroundings { place, mask, .. } = self.surroundings;
        let Candidates { bodies, ignored, .. } = &mut *self.candidates;
        bodies.clear();
        rank_bodies(place, place.find(is_near).filter(|&slot| blocks(place, slot, mask, ignored)), rank, bodies);
    }
}

#[inline]
fn blocks(place: &Place, slot: u32, mask: u32, ignored: &[Obstacle]) -> bool {
    place.body(slot).layers & mask != 0 && !ignored.contains(&Obstacle::Moving(slot))
}

#[inline]
fn rank_bodies(
    place: &Place,
    slots: impl Iterator<Item = u32>,
    rank: impl Fn(u32) -> f64,
    bodies: &mut Vec<(f64, ColliderId, u32)>,
) {
    slots.for_each(|slot| bodies.push((rank(slot), place.body(slot).collider.id, slot)));
    bodies.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
}
