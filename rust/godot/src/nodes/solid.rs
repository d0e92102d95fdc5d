//! The shape of a hitbox or a trigger.

use super::in_editor;
use crate::convert::vec3;
use crate::report::{self, Code};
use crate::signals::Connection;
use glam::{DAffine3, Quat, Vec3};
use godot::classes::node::InternalMode;
use godot::classes::{BoxShape3D, CapsuleShape3D, MeshInstance3D, Shape3D, SphereShape3D};
use godot::prelude::*;
use std::cell::Cell;
use surefoot_sim::collision::{Solid, Volume};
use surefoot_sim::level::Pose;

const NEEDS_SHAPE: &str = "needs a BoxShape3D, SphereShape3D or CapsuleShape3D as its shape";

#[derive(Default)]
pub struct Extent {
    pub shape: Option<Gd<Shape3D>>,
    _outline: Option<Connection>,
    is_reported: Cell<bool>,
}

fn solid(shape: &Option<Gd<Shape3D>>) -> Option<Solid> {
    match_class! { shape.clone()?,
        shape @ BoxShape3D => Some(Solid::Box { half_size: vec3(shape.get_size()) / 2.0 }),
        shape @ SphereShape3D => Some(Solid::Capsule { half_spine: 0.0, radius: shape.get_radius() }),
        shape @ CapsuleShape3D => Some(Solid::Capsule { half_spine: shape.get_mid_height() / 2.0, radius: shape.get_radius() }),
        _ => None,
    }
}

impl Extent {
    pub fn new(node: &mut Node3D, shape: Option<Gd<Shape3D>>) -> Self {
        Self { _outline: outline(node, &shape), shape, is_reported: Cell::new(false) }
    }

    /// A shape that cannot be used is reported on `node`, once.
    pub fn volume(&self, node: &Node3D, placement: DAffine3) -> Option<Volume> {
        let Some(solid) = solid(&self.shape) else {
            (!self.is_reported.replace(true)).then(|| report::on_node(node, Code::NodeMisplaced, NEEDS_SHAPE));
            return None;
        };
        let volume =
            Volume { solid, pose: Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY } }.transformed(&placement);
        (volume.pose.position.is_finite() && volume.pose.rotation.is_finite()).then_some(volume)
    }

    pub fn warnings(&self) -> PackedStringArray {
        solid(&self.shape).is_none().then(|| GString::from(&format!("This node {NEEDS_SHAPE}."))).into_iter().collect()
    }
}

/// In the editor, draws a node's `shape`, and goes on doing so as that is edited.
fn outline(node: &mut Node3D, shape: &Option<Gd<Shape3D>>) -> Option<Connection> {
    const NAME: &str = "SurefootOutline";
    if !in_editor() {
        return None;
    }
    let mut drawn = node.try_get_node_as::<MeshInstance3D>(NAME).unwrap_or_else(|| {
        let mut drawn = MeshInstance3D::new_alloc();
        drawn.set_name(NAME);
        node.add_child_ex(&drawn).internal(InternalMode::BACK).done();
        drawn
    });
    node.call_deferred("update_configuration_warnings", &[]);
    let edited = shape.clone();
    let mut draw = move |_: &[&Variant]| {
        drawn
            .is_instance_valid()
            .then(|| drawn.set_mesh(edited.clone().and_then(|shape| shape.get_debug_mesh()).as_ref()));
    };
    draw(&[]);
    shape.as_ref().map(|shape| Connection::new(shape, "changed", draw))
}
