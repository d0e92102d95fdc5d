//! The node for a prop that the game has none for: one from a map, from `prop.drop`, or added on the server alone.

use super::prop::SurefootProp;
use crate::convert::{transform, vector3};
use crate::nodes::has_display;
use crate::shaders;
use glam::{DAffine3, DVec3};
use godot::classes::{BoxMesh, BoxShape3D, MeshInstance3D};
use godot::prelude::*;
use surefoot_sim::level::{Collider, Pose, Simulator};

/// A crate that holds the prop's shape, and the transform from that node to the shape.
pub fn of(collider: &Collider) -> (Gd<SurefootProp>, DAffine3) {
    let (mut node, prop) = (SurefootProp::new_alloc(), collider.prop().copied().unwrap_or_default());
    let scale = Pose::of(&collider.transform).affine().inverse() * collider.transform;
    let bounds = collider.shape.bulk().map_or(DVec3::ZERO.into(), |(bounds, _)| bounds.transformed(&scale));
    let (size, offset) =
        (vector3(bounds.max - bounds.min), scale.inverse() * DAffine3::from_translation(bounds.centre()));
    node.bind_mut().describe(&prop);
    node.set_transform(transform(collider.transform * offset));
    node.set_collision_layer(if prop.simulator == Simulator::Server { collider.layers } else { 0 });
    let (mut shape, this) = (BoxShape3D::new_gd(), node.clone());
    shape.set_size(size);
    let owner = node.create_shape_owner(&this);
    node.shape_owner_add_shape(owner, &shape);
    if has_display() {
        let mut drawn = MeshInstance3D::new_alloc();
        drawn.set_mesh(&shaders::shared(&format!("crate {size} {}", prop.color), || {
            let (mut mesh, mut material) = (BoxMesh::new_gd(), shaders::material("crate.gdshader"));
            material
                .set_shader_parameter("color", &Color::from_rgb(prop.color.x, prop.color.y, prop.color.z).to_variant());
            material.set_shader_parameter("half_size", &(size / 2.0).to_variant());
            mesh.set_size(size);
            mesh.set_material(&material);
            mesh
        }));
        node.add_child(&drawn);
    }
    (node, offset)
}
