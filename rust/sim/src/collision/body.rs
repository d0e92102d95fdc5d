//! One collider, made ready to yield the primitives near a pawn.

use super::ground::Ground;
use super::mesh::{LEAF_PADDING, meets};
use super::primitive::{Block, Primitives, Query, Rod, Triangle};
use super::shortlist::{Leaf, Leaves};
use super::tessellate::Lathe;
use super::{Bounds, Mesh, Obstacle, Source};
use crate::Tick;
use crate::level::{Collider, Motion, Pose, RoundedPose, Shape, Simulator};
use glam::{DAffine3, DMat3, DVec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use std::borrow::Cow;
use std::cell::RefCell;
use std::slice::IterMut;
use std::sync::Arc;

enum Geometry {
    Mesh(Arc<Mesh>),
    /// A box that stays upright.
    Block(Block),
    /// A sphere or capsule that its transform leaves round.
    Rod {
        half_spine: f64,
        radius: f64,
    },
    HalfSpace {
        normal: DVec3,
        distance: f64,
    },
    Ground(Ground),
}

/// A transform with its inverse.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    to_world: DAffine3,
    to_local: DAffine3,
}

impl Placement {
    fn new(to_world: DAffine3) -> Self {
        Self { to_world, to_local: to_world.inverse() }
    }
}

/// What a prop has beyond other bodies.
struct Loose {
    /// From its shape to its own axes.
    scale: Placement,
    /// How far it reaches from its origin, in metres.
    radius: f32,
    pose: Option<RoundedPose>,
}

pub(super) struct Body {
    pub collider: Collider,
    /// The layers on which it blocks pawns.
    pub layers: u32,
    pub source: Source,
    loose: Option<Box<Loose>>,
    geometry: Geometry,
    placement: Placement,
    mirrored: bool,
    /// Its box in the place's hierarchy. A half-space has none.
    pub leaf: Option<Aabb>,
    /// The tick on which a driven collider last moved, and what took it there.
    pub last_move: Option<(Tick, DAffine3)>,
}

/// The scale of a transform that keeps spheres round.
pub fn uniform_scale(matrix: DMat3) -> Option<f64> {
    const TOLERANCE: f64 = 1.0e-4;
    let squared = matrix.x_axis.length_squared();
    (matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY * squared, TOLERANCE * squared).then(|| squared.sqrt())
}

impl Body {
    pub fn new(collider: Collider, slot: u32) -> Self {
        let obstacle = if collider.motion == Motion::Fixed { Obstacle::Fixed(slot) } else { Obstacle::Moving(slot) };
        let source = Source { obstacle, surface: 0 };
        let matrix = collider.transform.matrix3;
        let round = Lathe::of(collider.shape.shape()).filter(|lathe| lathe.has_caps).zip(uniform_scale(matrix));
        let block = match (collider.shape.shape(), &collider.motion) {
            (Shape::Box { size }, Motion::Fixed | Motion::Driven) => {
                Block::of(&(collider.transform * DAffine3::from_scale(size.as_dvec3())), source)
            }
            _ => None,
        };
        let geometry = match (collider.shape.shape(), round, block) {
            (.., Some(block)) => Geometry::Block(block),
            (_, Some((lathe, scale)), _) => {
                Geometry::Rod { half_spine: lathe.half_spine, radius: lathe.radius * scale }
            }
            (Shape::Terrain(tile), ..) => Geometry::Ground(Ground::new(tile)),
            (Shape::HalfSpace { normal, distance }, ..) => {
                Geometry::HalfSpace { normal: normal.as_dvec3().normalize(), distance: (*distance).into() }
            }
            _ => {
                let scale = matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length());
                Geometry::Mesh(collider.shape.mesh(scale).expect("only a half-space has no mesh"))
            }
        };
        let placement = Placement::new(collider.transform);
        let mirrored = matrix.determinant() < 0.0;
        let is_passable =
            collider.water().is_some() || collider.prop().is_some_and(|it| it.simulator == Simulator::Client);
        let layers = if is_passable { 0 } else { collider.layers };
        let loose = collider.prop().and_then(|_| collider.shape.bulk()).map(|(bounds, _)| {
            let scale = DAffine3::from_mat3(Pose::remainder_of(&collider.transform));
            let radius = bounds.transformed(&scale).reach() as f32;
            Box::new(Loose { scale: Placement::new(scale), radius, pose: None })
        });
        let body = Self { collider, layers, source, loose, geometry, placement, mirrored, leaf: None, last_move: None };
        Self { leaf: body.bounds().map(|bounds| bounds.to_aabb().loosened(LEAF_PADDING)), ..body }
    }

    /// A prop's transform when it has this pose.
    pub fn transform_with(&self, pose: &Pose) -> Option<DAffine3> {
        self.loose.as_ref().map(|loose| pose.affine() * loose.scale.to_world)
    }

    /// Moves a prop on `tick`. Returns its new leaf, if it has left the old.
    pub fn move_to(&mut self, pose: RoundedPose, tick: Tick) -> Option<Aabb> {
        const SLACK_METRES: f32 = 0.5;
        let loose = self.loose.as_mut().filter(|loose| loose.pose != Some(pose))?;
        let (rigid, has_slid) =
            (pose.pose(), loose.pose.replace(pose).is_some_and(|old| old.teleports == pose.teleports));
        let DAffine3 { matrix3, translation } = rigid.affine();
        let to_local = loose.scale.to_local.matrix3 * matrix3.transpose();
        let to_world = DAffine3::from_mat3_translation(matrix3 * loose.scale.to_world.matrix3, translation);
        self.last_move = has_slid.then(|| (tick, to_world * self.placement.to_local));
        self.placement =
            Placement { to_world, to_local: DAffine3::from_mat3_translation(to_local, -(to_local * translation)) };
        let aabb = Aabb::from_half_extents(rigid.position, glam::Vec3::splat(loose.radius));
        (!self.leaf?.contains(&aabb)).then(|| *self.leaf.insert(aabb.loosened(SLACK_METRES)))
    }

    /// Everywhere that it ever is, or for a prop where it is now. A half-space has no bounds.
    fn bounds(&self) -> Option<Bounds> {
        let to_world = &self.placement.to_world;
        let at_rest = match &self.geometry {
            Geometry::Mesh(mesh) => mesh.bounds().transformed(to_world),
            Geometry::Rod { half_spine, radius } => {
                let spine = Bounds::from(DVec3::ZERO).grown(DVec3::Y * *half_spine);
                spine.transformed(to_world).grown(DVec3::splat(*radius))
            }
            Geometry::Block(block) => block.bounds,
            Geometry::Ground(ground) => ground.bounds().transformed(to_world),
            Geometry::HalfSpace { .. } => return None,
        };
        let Motion::Track(track) = &self.collider.motion else { return Some(at_rest) };
        let arm = at_rest.reach();
        let spans = track.poses.array_windows().map(|[start, end]| {
            let (from, to) = (start.rotation.as_dquat(), end.rotation.as_dquat());
            // No point swings further between two poses than twice the arm times the quaternions' distance.
            let swing = 2.0 * arm * (from - to).length().min((from + to).length());
            let pose = DAffine3::from_rotation_translation(from.normalize(), start.position.as_dvec3());
            at_rest.transformed(&pose).swept((end.position - start.position).as_dvec3()).grown(DVec3::splat(swing))
        });
        spans.reduce(Bounds::union)
    }

    /// It as it stands at `time`, in seconds since the world began.
    #[inline(always)]
    pub fn at(&self, time: f64) -> Posed<'_> {
        let placement = match &self.collider.motion {
            Motion::Track(track) => Cow::Owned(Placement::new(track.pose_at(time) * self.placement.to_world)),
            _ => Cow::Borrowed(&self.placement),
        };
        Posed { body: self, placement }
    }
}

/// A body at one moment.
pub(super) struct Posed<'a> {
    body: &'a Body,
    placement: Cow<'a, Placement>,
}

impl Posed<'_> {
    pub fn transform(&self) -> DAffine3 {
        self.placement.to_world
    }

    /// Appends what lies in `region`. Returns false, part way, when that would pass `limit` triangles.
    /// A large fixed mesh takes the next of `shortlists`, if one is left.
    #[inline]
    pub fn gather(
        &self,
        region: &Bounds,
        limit: usize,
        found: &mut Primitives,
        shortlists: &mut IterMut<Leaves>,
    ) -> bool {
        let Primitives { triangles, blocks, rods } = found;
        match &self.body.geometry {
            Geometry::Mesh(mesh) => {
                let local = region.transformed(&self.placement.to_local).to_aabb();
                let mut add = |triangle: Option<&Triangle>| {
                    let has_room = triangles.len() < limit;
                    triangles.extend(triangle);
                    has_room
                };
                let shortlist = Leaves::suits(mesh, self.body.source).then(|| shortlists.next()).flatten();
                return match shortlist
                    .and_then(|it| it.leaves(mesh, (&self.placement.to_world, self.body.source), local))
                {
                    Some(mut leaves) => leaves.all(|Leaf { index, triangle, .. }| {
                        let triangle = triangle.get_or_insert_with(|| self.triangle(mesh, *index, &Bounds::EVERYWHERE));
                        add(triangle.as_ref().filter(|it| it.bounds.intersects(region)))
                    }),
                    None => {
                        let mut leaves = mesh.hierarchy.leaves(|node| meets(node, &local));
                        leaves.all(|index| add(self.triangle(mesh, index, region).as_ref()))
                    }
                };
            }
            Geometry::Ground(ground) => {
                let Some(rect) = ground.under(&region.transformed(&self.placement.to_local)) else { return true };
                if triangles.len() + 2 * rect.cells().element_product() as usize > limit {
                    return false;
                }
                ground
                    .triangles(rect, |corners, surface| triangles.extend(self.placed(corners, false, surface, region)));
            }
            Geometry::Block(block) => blocks.push(*block),
            Geometry::Rod { half_spine, radius } => rods.push(self.rod(*half_spine, *radius)),
            Geometry::HalfSpace { normal, distance } => {
                triangles.extend(self.plane_triangle(*normal, *distance, region))
            }
        }
        true
    }

    /// Puts `query` to the body directly, its most promising parts first.
    pub fn search(&self, query: &mut impl Query) {
        let region = query.bounds();
        match &self.body.geometry {
            Geometry::Mesh(mesh) => {
                let query = RefCell::new(query);
                let rank = |bounds: Bounds| query.borrow().rank(&bounds.transformed(&self.placement.to_world));
                mesh.hierarchy.find_best::<f32>(
                    f32::MAX,
                    |node, _| rank(node.aabb().into()).map_or(f32::MAX, |rank| rank as f32),
                    |index, _| {
                        query.borrow_mut().triangle(&self.triangle(mesh, index, &region)?);
                        None
                    },
                );
            }
            Geometry::Ground(ground) => {
                let query = RefCell::new(query);
                let rank = |bounds: Bounds| query.borrow().rank(&bounds.transformed(&self.placement.to_world));
                let mut visit = |corners, surface| {
                    query.borrow_mut().triangles(self.placed(corners, false, surface, &region).as_slice())
                };
                ground
                    .under(&region.transformed(&self.placement.to_local))
                    .inspect(|&rect| ground.search(rect, &rank, &mut visit));
            }
            Geometry::Block(block) => query.block(block),
            Geometry::Rod { half_spine, radius } => query.rod(&self.rod(*half_spine, *radius)),
            Geometry::HalfSpace { normal, distance } => {
                query.triangles(self.plane_triangle(*normal, *distance, &region).as_slice())
            }
        }
    }

    /// Only for the solids whose primitives do not show that by themselves.
    #[inline]
    pub fn encloses(&self, point: DVec3) -> bool {
        let local = || self.placement.to_local.transform_point3(point);
        match &self.body.geometry {
            Geometry::Mesh(mesh) => mesh.solid && mesh.encloses(local()),
            Geometry::Block(_) | Geometry::Rod { .. } | Geometry::Ground(_) => false,
            Geometry::HalfSpace { normal, distance } => normal.dot(local()) < *distance,
        }
    }

    #[inline(always)]
    fn triangle(&self, mesh: &Mesh, index: u32, region: &Bounds) -> Option<Triangle> {
        self.placed(mesh.corners(index), mesh.solid, mesh.surface(index), region)
    }

    #[inline(always)]
    fn placed(&self, [a, b, c]: [DVec3; 3], is_solid: bool, surface: u8, region: &Bounds) -> Option<Triangle> {
        let (b, c) = if self.body.mirrored { (c, b) } else { (b, c) };
        let to_world = &self.placement.to_world;
        let corners = [to_world.transform_point3(a), to_world.transform_point3(b), to_world.transform_point3(c)];
        Triangle::within(region, corners, is_solid, Source { surface, ..self.body.source })
    }

    fn rod(&self, half_spine: f64, radius: f64) -> Rod {
        let ends = [-half_spine, half_spine].map(|y| self.placement.to_world.transform_point3(DVec3::Y * y));
        Rod { ends, radius, source: self.body.source }
    }

    /// A triangle of a half-space's plane, whose edges are well clear of `region`.
    fn plane_triangle(&self, normal: DVec3, distance: f64, region: &Bounds) -> Option<Triangle> {
        let on_plane = self.placement.to_world.transform_point3(normal * distance);
        let normal = (self.placement.to_local.matrix3.transpose() * normal).normalize();
        let centre = region.centre() - normal * normal.dot(region.centre() - on_plane);
        let size = 2.0 * (region.max - region.min).length() + 1.0;
        let right = normal.any_orthonormal_vector() * size;
        let forward = normal.cross(right);
        let corners = [centre + 2.0 * forward, centre - 2.0 * right - forward, centre + 2.0 * right - forward];
        Triangle::within(region, corners, true, self.body.source)
    }
}
