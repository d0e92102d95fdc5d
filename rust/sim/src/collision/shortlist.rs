//! The part of a fixed mesh around one pawn, kept for the few ticks that the pawn stays in it.
//!
//! It yields exactly the leaves that the mesh's hierarchy would, in the same order. So no result depends on where the
//! pawn was before, which differs between peers.

use super::mesh::{meets, overlap};
use super::primitive::Triangle;
use super::{Mesh, Obstacle, Source};
use glam::DAffine3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use std::sync::{Arc, Weak};

/// Where a mesh is finer than this, each step walks its hierarchy.
const MAX_LEAVES: usize = 96;

pub(super) struct Leaf {
    aabb: Aabb,
    pub index: u32,
    /// In the world's axes, once a step has needed it. A sliver has none.
    pub triangle: Option<Option<Triangle>>,
}

pub(super) struct Shortlist {
    mesh: Weak<Mesh>,
    /// How the mesh stands, and the box in its axes that the leaves are from.
    covered: Option<(DAffine3, Source, Aabb)>,
    leaves: Vec<Leaf>,
}

impl Default for Shortlist {
    fn default() -> Self {
        Self { mesh: Weak::new(), covered: None, leaves: Vec::with_capacity(MAX_LEAVES + 1) }
    }
}

impl Shortlist {
    /// A smaller mesh is as quick to search again.
    pub fn suits(mesh: &Mesh, source: Source) -> bool {
        mesh.triangles.len() > MAX_LEAVES && matches!(source.obstacle, Obstacle::Fixed(_))
    }

    /// The leaves that meet `region`, which is in the mesh's axes, or `None` if too many are near it.
    #[inline]
    pub fn leaves(
        &mut self,
        mesh: &Arc<Mesh>,
        (to_world, source): (&DAffine3, Source),
        region: Aabb,
    ) -> Option<impl Iterator<Item = &mut Leaf>> {
        let serves = |old: &(_, _, Aabb)| old.2.contains(&region) && old.1 == source && old.0 == *to_world;
        if self.mesh.as_ptr() != Arc::as_ptr(mesh) || !self.covered.as_ref().is_some_and(serves) {
            // That is about five ticks of running.
            let around = region.loosened(region.half_extents().min_element());
            (self.mesh, self.covered) = (Arc::downgrade(mesh), Some((*to_world, source, around)));
            self.fill(mesh, &around);
        }
        let is_whole = self.leaves.len() <= MAX_LEAVES;
        is_whole.then(|| self.leaves.iter_mut().filter(move |leaf| overlap(&leaf.aabb, &region)))
    }

    fn fill(&mut self, mesh: &Mesh, around: &Aabb) {
        let found = mesh.hierarchy.leaves(|node| meets(node, around)).take(MAX_LEAVES + 1);
        self.leaves.clear();
        self.leaves.extend(found.map(|index| Leaf { aabb: mesh.leaf(index), index, triangle: None }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
        let (meshes, mut shortlist, mut centre) = ([cloud(random), cloud(random)], Shortlist::default(), Vec3::ZERO);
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
    fn triangles_are_kept_only_for_one_mesh_in_one_pose_and_slot() {
        let triangle = || Arc::new(Mesh::open(Vec3::AXES.into(), vec![[0, 1, 2]], Vec::new()));
        let (mesh, twin, mut shortlist) = (triangle(), triangle(), Shortlist::default());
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
