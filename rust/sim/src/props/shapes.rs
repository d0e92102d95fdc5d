//! Our colliders as rapier's.

use crate::collision::uniform_scale;
use crate::level::{Collider, Pose, Prop, Shape};
use glam::{DMat3, DVec3, Vec3};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, Group, InteractionGroups, InteractionTestMode, SharedShape,
};
use std::collections::BTreeMap;

/// The coefficient of friction between two surfaces of full grip. At 1, a pushed cube would topple rather than slide.
const FRICTION: f32 = 0.6;

pub(super) fn to_rapier(pose: &Pose) -> rapier3d::prelude::Pose {
    rapier3d::prelude::Pose::from_parts(pose.position, pose.rotation)
}

/// In the axes of the collider's [`Pose`]: one part for each surface.
fn parts(collider: &Collider) -> Vec<(ColliderBuilder, u8)> {
    let matrix = Pose::remainder_of(&collider.transform);
    let scale = DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z);
    let is_square = matrix.abs_diff_eq(DMat3::from_diagonal(scale), 1.0e-5 * scale.abs().max_element());
    let (scale, round) = (scale.abs().as_vec3(), uniform_scale(matrix).map(|scale| scale as f32));
    let whole = match (collider.shape.shape(), round) {
        (Shape::Box { size }, _) if is_square && size.min_element() > 0.0 => {
            let [x, y, z] = (size * scale / 2.0).to_array();
            Some(ColliderBuilder::cuboid(x, y, z))
        }
        (Shape::Sphere { radius }, Some(scale)) => Some(ColliderBuilder::ball(radius * scale)),
        (Shape::Capsule { radius, height }, Some(scale)) => {
            Some(ColliderBuilder::capsule_y((height / 2.0 - radius).max(0.0) * scale, radius * scale))
        }
        (Shape::Cylinder { radius, height }, Some(scale)) => {
            Some(ColliderBuilder::cylinder(height / 2.0 * scale, radius * scale))
        }
        (Shape::HalfSpace { normal, distance }, _) => {
            let normal = normal.as_dvec3().normalize();
            let outward = (matrix.inverse().transpose() * normal).normalize().as_vec3();
            Some(
                ColliderBuilder::new(SharedShape::halfspace(outward))
                    .translation((matrix * normal).as_vec3() * distance),
            )
        }
        _ => None,
    };
    let Some(mesh) = collider.shape.mesh(scale.max_element().into()).filter(|_| whole.is_none()) else {
        return whole.into_iter().map(|whole| (whole, 0)).collect();
    };
    let vertices: Vec<Vec3> = mesh.vertices.iter().map(|vertex| (matrix * vertex.as_dvec3()).as_vec3()).collect();
    if mesh.solid {
        return ColliderBuilder::convex_hull(&vertices).into_iter().map(|hull| (hull, 0)).collect();
    }
    let mut by_surface = BTreeMap::<u8, Vec<_>>::new();
    (0..)
        .zip(&mesh.triangles)
        .for_each(|(index, corners)| by_surface.entry(mesh.surface(index)).or_default().push(*corners));
    let part = |(surface, triangles)| Some((ColliderBuilder::trimesh(vertices.clone(), triangles).ok()?, surface));
    by_surface.into_iter().filter_map(part).collect()
}

/// The grips of two surfaces that touch are multiplied.
fn finished(collider: &Collider, mask: u32, default_grip: f32) -> impl Iterator<Item = ColliderBuilder> {
    let groups = InteractionGroups::new(
        Group::from_bits_retain(collider.layers),
        Group::from_bits_retain(mask),
        InteractionTestMode::And,
    );
    parts(collider).into_iter().map(move |(part, surface)| {
        let grip = collider.surfaces.get(usize::from(surface)).and_then(|surface| surface.grip).unwrap_or(default_grip);
        part.friction(grip * FRICTION.sqrt())
            .friction_combine_rule(CoefficientCombineRule::Multiply)
            .collision_groups(groups)
    })
}

pub(super) fn of_prop(collider: &Collider, prop: &Prop) -> Option<ColliderBuilder> {
    // One on no layer is still stopped by those in its mask.
    let collider =
        Collider { layers: if collider.layers == 0 { 1 << 31 } else { collider.layers }, ..collider.clone() };
    finished(&collider, prop.mask, 1.0).next().map(|shape| shape.mass(prop.mass))
}

pub(super) fn of_scenery(collider: &Collider, default_grip: f64) -> impl Iterator<Item = ColliderBuilder> {
    finished(collider, u32::MAX, default_grip as f32)
}
