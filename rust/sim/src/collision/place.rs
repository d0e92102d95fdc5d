use super::body::Body;
use super::mesh::meets;
use super::{Bounds, Obstacle};
use crate::Tick;
use crate::level::{
    Collider, ColliderId, Edit, LevelError, MAX_COLLIDERS, MAX_PROPS, Motion, Pose, RoundedPose, ShapeId, SharedShape,
    Surface, TagId, within,
};
use crate::water::{WaterBody, WaterField};
use glam::DAffine3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

static DEFAULT_SURFACE: Surface = Surface::DEFAULT;

/// The collision of one place.
///
/// Slots and the hierarchy depend on the order of edits, which differs between peers. Queries order what they find by
/// collider id, so that their answers do not.
#[derive(Default)]
pub struct Place {
    bodies: Vec<Option<Body>>,
    free_slots: Vec<u32>,
    slots: FxHashMap<ColliderId, u32>,
    hierarchy: Bvh,
    unbounded: Vec<u32>,
    /// Its address stands for the bodies and their boxes as they are. `Arc::make_mut` moves it if any shortlist has that.
    pub(super) layout: Arc<()>,
    /// Each tag in use, and by how many surfaces.
    tags: FxHashMap<TagId, (String, usize)>,
    /// Each shape in use, and by how many colliders.
    shapes: FxHashMap<ShapeId, (SharedShape, usize)>,
    pub(super) water: WaterField,
    props: BTreeSet<ColliderId>,
    /// Each is the exclusive or of those colliders' digests.
    water_digest: u64,
    prop_digest: u64,
    edited: Vec<ColliderId>,
}

/// Takes one user from a counted value, which goes with its last.
fn release<K: std::hash::Hash + Eq, V>(counted: &mut FxHashMap<K, (V, usize)>, key: K) {
    if let Entry::Occupied(mut users) = counted.entry(key) {
        users.get_mut().1 -= 1;
        if users.get().1 == 0 {
            users.remove();
        }
    }
}

impl Place {
    /// Applies `edits` so that `tick` is the first to see them. Returns those that were refused, which change nothing.
    pub fn apply(&mut self, edits: impl ExactSizeIterator<Item = Edit>, tick: Tick) -> Vec<(ColliderId, LevelError)> {
        // Past this share of the place, one build is quicker than single insertions and gives a better tree.
        let rebuild = edits.len() > 64 + self.slots.len() / 4;
        let mut refused = Vec::new();
        for edit in edits {
            Arc::make_mut(&mut self.layout);
            let (id, result) = match edit {
                Edit::Put(collider) => (collider.id, self.put(collider, None, rebuild)),
                Edit::Move(id, transform) => (id, self.relocate(id, transform, tick, rebuild)),
                Edit::Remove(id) => {
                    self.remove(id, rebuild);
                    continue;
                }
            };
            refused.extend(result.err().map(|error| (id, error)));
        }
        if rebuild {
            let leaves = self.bodies.iter().enumerate().filter_map(|(slot, body)| Some((slot, body.as_ref()?.leaf?)));
            let leaves: Vec<_> = leaves.collect();
            self.hierarchy = Bvh::new();
            // parry's bulk build panics on one or two leaves whose indices have gaps.
            if leaves.len() > 2 {
                self.hierarchy = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
            } else {
                leaves.into_iter().for_each(|(slot, aabb)| self.hierarchy.insert(aabb, slot as u32));
            }
        }
        refused
    }

    fn put(
        &mut self,
        collider: Collider,
        last_move: Option<(Tick, DAffine3)>,
        rebuild: bool,
    ) -> Result<(), LevelError> {
        collider.validate()?;
        within("colliders", self.slots.len() + usize::from(!self.slots.contains_key(&collider.id)), MAX_COLLIDERS)?;
        if collider.prop().is_some() && !self.props.contains(&collider.id) {
            within("props", self.props.len() + 1, MAX_PROPS)?;
        }
        self.remove(collider.id, rebuild);
        self.edited.push(collider.id);
        self.tally(&collider);
        WaterBody::of(&collider).into_iter().for_each(|body| self.water.insert(body));
        self.props.extend(collider.prop().map(|_| collider.id));
        for surface in collider.surfaces.iter().filter(|surface| !surface.tag.is_empty()) {
            self.tags.entry(TagId::of(&surface.tag)).or_insert_with(|| (surface.tag.clone(), 0)).1 += 1;
        }
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.bodies.push(None);
            self.bodies.len() as u32 - 1
        });
        self.slots.insert(collider.id, slot);
        self.shapes.entry(collider.shape.id()).or_insert_with(|| (collider.shape.clone(), 0)).1 += 1;
        let mut body = Body::new(collider, slot);
        body.last_move = last_move;
        match body.leaf {
            None => self.unbounded.push(slot),
            Some(aabb) if !rebuild => self.hierarchy.insert(aabb, slot),
            Some(_) => {}
        }
        self.bodies[slot as usize] = Some(body);
        Ok(())
    }

    fn relocate(&mut self, id: ColliderId, transform: DAffine3, tick: Tick, rebuild: bool) -> Result<(), LevelError> {
        let Some(body) = self.body_by_id(id) else { return Ok(()) };
        let earlier =
            body.last_move.filter(|(moved, _)| *moved == tick).map_or(DAffine3::IDENTITY, |(_, motion)| motion);
        let motion = transform * body.collider.transform.inverse() * earlier;
        self.put(Collider { transform, ..body.collider.clone() }, Some((tick, motion)), rebuild)
    }

    fn remove(&mut self, id: ColliderId, rebuild: bool) {
        let Some(slot) = self.slots.remove(&id) else { return };
        if let Some(Body { collider, .. }) = &self.bodies[slot as usize].take() {
            release(&mut self.shapes, collider.shape.id());
            for surface in collider.surfaces.iter().filter(|surface| !surface.tag.is_empty()) {
                release(&mut self.tags, TagId::of(&surface.tag));
            }
            self.tally(collider);
        }
        self.edited.push(id);
        self.water.remove(id);
        self.props.remove(&id);
        self.free_slots.push(slot);
        match self.unbounded.iter().position(|&other| other == slot) {
            Some(index) => drop(self.unbounded.swap_remove(index)),
            None if !rebuild => self.hierarchy.remove(slot),
            None => {}
        }
    }

    /// Counts a collider in, or out again.
    fn tally(&mut self, collider: &Collider) {
        self.water_digest ^= collider.water().map_or(0, |_| collider.digest());
        self.prop_digest ^= collider.prop().map_or(0, |_| collider.digest());
    }

    /// It changes whenever the water does.
    pub fn water_digest(&self) -> u64 {
        self.water_digest
    }

    /// It changes whenever a prop is added, edited or removed.
    pub fn prop_digest(&self) -> u64 {
        self.prop_digest
    }

    /// The colliders that have been put, moved or removed since the last call. Ids ascend.
    ///
    /// The list grows with every edit until it is taken.
    pub fn take_edited(&mut self) -> Vec<ColliderId> {
        self.edited.sort_unstable();
        self.edited.dedup();
        std::mem::take(&mut self.edited)
    }

    /// By ascending id.
    pub fn props(&self) -> impl Iterator<Item = &Collider> {
        self.props.iter().filter_map(|&id| self.collider(id))
    }

    /// Unless it is a teleport, the move carries the pawns that stand on the prop.
    pub fn move_prop(&mut self, id: ColliderId, pose: RoundedPose, tick: Tick) {
        if let Some(&slot) = self.slots.get(&id)
            && let Some(leaf) = self.bodies[slot as usize].as_mut().and_then(|body| body.move_to(pose, tick))
        {
            Arc::make_mut(&mut self.layout);
            self.hierarchy.remove(slot);
            self.hierarchy.insert(leaf, slot);
        }
    }

    /// From a prop's shape to the world, were it at `pose`.
    pub fn prop_transform(&self, id: ColliderId, pose: &Pose) -> Option<DAffine3> {
        self.body_by_id(id)?.transform_with(pose)
    }

    /// From a collider's shape to the world, at `time` in seconds since the world began.
    pub fn transform_at(&self, id: ColliderId, time: f64) -> Option<DAffine3> {
        self.body_by_id(id).map(|body| body.at(time).transform())
    }

    /// Calls `found` with each collider that may be within `region`, in no particular order.
    pub fn near(&self, region: Bounds, mut found: impl FnMut(&Collider)) {
        let aabb = region.to_aabb();
        self.find(|node| meets(node, &aabb)).for_each(|slot| found(&self.body(slot).collider));
    }

    /// Likewise for those that may touch a collider.
    pub fn near_collider(&self, id: ColliderId, found: impl FnMut(&Collider)) {
        if let Some(&slot) = self.slots.get(&id) {
            self.near(self.bounds(slot).unwrap_or(Bounds::EVERYWHERE), found);
        }
    }

    /// In no particular order.
    pub fn colliders(&self) -> impl Iterator<Item = &Collider> {
        self.bodies.iter().flatten().map(|body| &body.collider)
    }

    /// The shapes that its colliders use, in no particular order.
    pub fn shapes(&self) -> impl Iterator<Item = &SharedShape> {
        self.shapes.values().map(|(shape, _)| shape)
    }

    pub fn shape(&self, id: ShapeId) -> Option<&SharedShape> {
        self.shapes.get(&id).map(|(shape, _)| shape)
    }

    pub fn collider(&self, id: ColliderId) -> Option<&Collider> {
        self.body_by_id(id).map(|body| &body.collider)
    }

    /// The id of the collider that a query met, or [`ColliderId::NONE`] for a pawn.
    pub fn id_of(&self, obstacle: Obstacle) -> ColliderId {
        match obstacle {
            Obstacle::Fixed(slot) | Obstacle::Moving(slot) => self.body(slot).collider.id,
            Obstacle::Pawn(_) => ColliderId::NONE,
        }
    }

    pub fn surface(&self, id: ColliderId, index: u8) -> &Surface {
        self.collider(id).and_then(|collider| collider.surfaces.get(usize::from(index))).unwrap_or(&DEFAULT_SURFACE)
    }

    pub fn tag(&self, id: TagId) -> &str {
        self.tags.get(&id).map_or("", |(tag, _)| tag)
    }

    /// What takes a point on a collider from where it was before `tick` to where it is on it. `None` if it is at rest.
    pub fn motion(&self, id: ColliderId, tick: Tick, tick_seconds: f64) -> Option<DAffine3> {
        let body = self.body_by_id(id)?;
        match &body.collider.motion {
            Motion::Fixed => None,
            Motion::Driven | Motion::Loose(_) => {
                body.last_move.filter(|(moved, _)| *moved == tick).map(|(_, motion)| motion)
            }
            Motion::Track(track) => {
                Some(track.motion((tick.0 as f64 - 1.0) * tick_seconds, tick.0 as f64 * tick_seconds))
            }
        }
    }

    #[inline]
    fn body_by_id(&self, id: ColliderId) -> Option<&Body> {
        self.slots.get(&id).map(|&slot| self.body(slot))
    }

    #[inline]
    pub(super) fn body(&self, slot: u32) -> &Body {
        self.bodies[slot as usize].as_ref().expect("the hierarchy holds only filled slots")
    }

    pub(super) fn bounds(&self, slot: u32) -> Option<Bounds> {
        self.body(slot).leaf.map(Bounds::from)
    }

    /// A body's box, as the hierarchy has it.
    pub(super) fn leaf(&self, slot: u32) -> Aabb {
        self.body(slot).leaf.unwrap_or(Aabb { mins: glam::Vec3::NEG_INFINITY, maxs: glam::Vec3::INFINITY })
    }

    /// What queries call a collider that is known to move.
    pub(crate) fn moving_obstacle(&self, id: ColliderId) -> Option<Obstacle> {
        self.slots.get(&id).map(|&slot| Obstacle::Moving(slot))
    }

    /// The slot of each body whose bounds pass `is_near`, and of each that has no bounds.
    #[inline]
    pub(super) fn find(&self, is_near: impl Fn(&BvhNode) -> bool) -> impl Iterator<Item = u32> {
        self.hierarchy.leaves(is_near).chain(self.unbounded.iter().copied())
    }
}
