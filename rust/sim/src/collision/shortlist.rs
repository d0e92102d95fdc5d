//! What is around one pawn, kept for the few ticks that the pawn stays among it.
//!
//! A shortlist yields exactly what a search would, in the same order. So no result depends on where the pawn was before,
//! which differs between peers.

use super::mesh::{meets, overlap};
use super::primitive::Triangle;
use super::{Mesh, Obstacle, Place, Source};
use crate::level::ColliderId;
use glam::DAffine3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use std::sync::{Arc, Weak};

/// Among more bodies or triangles than this, each step searches afresh.
const MAX_ITEMS: usize = 96;

/// The items of a `Whole` that are in a box.
pub(super) struct Shortlist<Whole, Item> {
    covered: Option<(Whole, Aabb)>,
    items: Vec<(Aabb, Item)>,
}

impl<Whole, Item> Default for Shortlist<Whole, Item> {
    fn default() -> Self {
        Self { covered: None, items: Vec::with_capacity(MAX_ITEMS + 1) }
    }
}

impl<Whole, Item> Shortlist<Whole, Item> {
    #[inline]
    fn covers(&self, region: &Aabb, is_current: impl Fn(&Whole) -> bool) -> bool {
        self.covered.as_ref().is_some_and(|(whole, around)| around.contains(region) && is_current(whole))
    }

    fn fill<Found: Iterator<Item = (Aabb, Item)>>(
        &mut self,
        whole: Whole,
        region: &Aabb,
        find: impl Fn(Aabb) -> Found,
    ) {
        // That is about five ticks of running.
        let around = region.loosened(region.half_extents().min_element());
        self.covered = Some((whole, around));
        self.items.clear();
        self.items.extend(find(around).take(MAX_ITEMS + 1));
    }

    /// `None` if there were too many to list.
    #[inline]
    fn within(&mut self, region: Aabb) -> Option<impl Iterator<Item = &mut Item>> {
        let is_whole = self.items.len() <= MAX_ITEMS;
        is_whole.then(|| self.items.iter_mut().filter(move |(aabb, _)| overlap(aabb, &region)).map(|(_, item)| item))
    }
}

/// The ids and slots of a place's bodies.
pub(super) type Bodies = Shortlist<Weak<()>, (ColliderId, u32)>;

impl Bodies {
    /// Those whose boxes meet `region`, by ascending id.
    #[inline]
    pub fn bodies(&mut self, place: &Place, region: Aabb) -> Option<impl Iterator<Item = &mut (ColliderId, u32)>> {
        if !self.covers(&region, |layout| layout.as_ptr() == Arc::as_ptr(&place.layout)) {
            let item = |slot| (place.leaf(slot), (place.body(slot).collider.id, slot));
            let find = |around| place.find(move |node| meets(node, &around)).map(item);
            self.fill(Arc::downgrade(&place.layout), &region, find);
            self.items.sort_unstable_by_key(|(_, (id, _))| *id);
        }
        self.within(region)
    }
}

pub(super) struct Leaf {
    pub index: u32,
    /// In the world's axes, once a step has needed it. A sliver has none.
    pub triangle: Option<Option<Triangle>>,
}

/// The leaves of a mesh that stands in one pose and slot.
pub(super) type Leaves = Shortlist<(Weak<Mesh>, DAffine3, Source), Leaf>;

impl Leaves {
    /// A smaller mesh is as quick to search again.
    pub fn suits(mesh: &Mesh, source: Source) -> bool {
        mesh.triangles.len() > MAX_ITEMS && matches!(source.obstacle, Obstacle::Fixed(_))
    }

    /// Those that meet `region`, which is in the mesh's axes.
    #[inline]
    pub fn leaves(
        &mut self,
        mesh: &Arc<Mesh>,
        (to_world, source): (&DAffine3, Source),
        region: Aabb,
    ) -> Option<impl Iterator<Item = &mut Leaf>> {
        if !self.covers(&region, |old| (old.0.as_ptr(), &old.1, old.2) == (Arc::as_ptr(mesh), to_world, source)) {
            let item = |index| (mesh.leaf(index), Leaf { index, triangle: None });
            let find = |around| mesh.hierarchy.leaves(move |node| meets(node, &around)).map(item);
            self.fill((Arc::downgrade(mesh), *to_world, source), &region, find);
        }
        self.within(region)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Tick;
    use crate::level::{Collider, Edit, Motion, Pose, Prop, RoundedPose, Shape};
    use glam::{DVec3, Vec3};

    const SOURCE: Source = Source { obstacle: Obstacle::Fixed(0), surface: 0 };

    fn point(random: &mut fastrand::Rng) -> Vec3 {
        Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5
    }

    /// Loose triangles within a 10 m cube, which crowd toward its middle.
    fn cloud(random: &mut fastrand::Rng) -> Arc<Mesh> {
        let triangle = |_| {
            let centre = point(random) * 10.0 * random.f32();
            [(); 3].map(|()| centre + point(random))
        };
        let vertices = (0..1000).flat_map(triangle).collect();
        Mesh::open(vertices, (0..1000).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect(), Vec::new()).into()
    }

    #[test]
    fn it_yields_what_the_hierarchy_does_wherever_it_has_been() {
        let random = &mut fastrand::Rng::with_seed(1);
        let (meshes, mut shortlist, mut centre) = ([cloud(random), cloud(random)], Leaves::default(), Vec3::ZERO);
        let (mut served, mut refused) = (0, 0);
        for step in 0..5000 {
            centre = if step % 50 == 0 { point(random) * 8.0 } else { centre + point(random) * 0.2 };
            let (mesh, region) = (&meshes[step / 30 % 2], Aabb::from_half_extents(centre, point(random) * 0.2 + 0.6));
            let expected: Vec<_> = mesh.hierarchy.leaves(|node| meets(node, &region)).collect();
            match shortlist.leaves(mesh, (&DAffine3::IDENTITY, SOURCE), region) {
                Some(leaves) => {
                    assert_eq!(leaves.map(|leaf| leaf.index).collect::<Vec<_>>(), expected);
                    served += usize::from(expected.len() > 1);
                }
                None => refused += 1,
            }
        }
        assert!(served > 1000 && refused > 100, "{served} {refused}");
    }

    #[test]
    fn it_follows_bodies_that_come_go_and_move_and_a_change_of_place() {
        let random = &mut fastrand::Rng::with_seed(2);
        let (mut places, mut shortlist, mut found) = ([Place::default(), Place::default()], Bodies::default(), 0);
        let shape = Shape::Box { size: Vec3::ONE }.share().unwrap();
        for step in 0..5000 {
            let (place, id) = (&mut places[step / 20 % 2], ColliderId(random.u64(1..30)));
            let transform = DAffine3::from_translation(point(random).as_dvec3() * 6.0);
            let motion = if id.0 % 2 == 0 { Motion::Fixed } else { Motion::Loose(Prop::default()) };
            if random.u8(..10) == 0 {
                place.move_prop(id, RoundedPose::of(&Pose::of(&transform), 0), Tick(0));
            }
            let edit = match random.u8(..12) {
                0 | 1 => Some(Edit::Put(Collider { motion, ..Collider::new(id, shape.clone(), transform) })),
                2 => Some(Edit::Move(id, transform)),
                3 => Some(Edit::Remove(id)),
                _ => None,
            };
            assert!(place.apply(edit.into_iter(), Tick(0)).is_empty());
            let region = Aabb::from_half_extents(point(random) * 0.5, Vec3::ONE);
            let mut expected: Vec<_> =
                place.find(|node| meets(node, &region)).map(|slot| (place.body(slot).collider.id, slot)).collect();
            expected.sort_unstable();
            assert_eq!(shortlist.bodies(place, region).unwrap().map(|body| *body).collect::<Vec<_>>(), expected);
            found += expected.len();
        }
        assert!(found > 5000, "{found}");
    }

    #[test]
    fn triangles_are_kept_only_for_one_mesh_in_one_pose_and_slot() {
        let triangle = || Arc::new(Mesh::open(Vec3::AXES.into(), vec![[0, 1, 2]], Vec::new()));
        let (mesh, twin, mut shortlist) = (triangle(), triangle(), Leaves::default());
        let (moved, other) = (DAffine3::from_translation(DVec3::Y), Source { obstacle: Obstacle::Fixed(1), ..SOURCE });
        let mut was_kept = |mesh, pose| {
            let leaves = shortlist.leaves(mesh, pose, Aabb::new(Vec3::ZERO, Vec3::ONE));
            leaves.and_then(|mut leaves| leaves.next()).map(|leaf| leaf.triangle.replace(None).is_some())
        };
        let still = (&DAffine3::IDENTITY, SOURCE);
        for (mesh, pose) in [(&mesh, still), (&twin, still), (&twin, (&moved, SOURCE)), (&twin, (&moved, other))] {
            assert_eq!([was_kept(mesh, pose), was_kept(mesh, pose)], [Some(false), Some(true)]);
        }
    }
}
