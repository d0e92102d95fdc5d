use super::solid::Extent;
use glam::DAffine3;
use godot::classes::Shape3D;
use godot::prelude::*;
use std::sync::Arc;
use surefoot_session::game::{Hitbox, Mount};
use surefoot_sim::mover::MoveRules;

/// A part of a mover or an entity that casts can hit.
///
/// A `SurefootHit` gives this node's name as its `hitbox`. It blocks nothing. It may be anywhere in the mover's or
/// entity's scene, such as below a `BoneAttachment3D`, and the server remembers where it has been.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct SurefootHitbox {
    /// A `BoxShape3D`, `SphereShape3D` or `CapsuleShape3D`. With any other, or none, it cannot be hit.
    #[export]
    #[var(get = get_shape, set = set_shape)]
    shape: PhantomVar<Option<Gd<Shape3D>>>,
    /// Makes it crouch, scale and pitch with its mover's eyes. Place it as if they were 1.63 m up.
    #[export]
    follows_eyes: bool,
    /// A cast or an overlap finds it if its mask shares a bit with this.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    extent: Extent,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootHitbox {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.extent.warnings()
    }
}

#[godot_api]
impl SurefootHitbox {
    /// Returns `shape`.
    #[func]
    fn get_shape(&self) -> Option<Gd<Shape3D>> {
        self.extent.shape.clone()
    }

    /// Sets `shape`.
    #[func]
    fn set_shape(&mut self, shape: Option<Gd<Shape3D>>) {
        let extent = Extent::new(&mut self.base_mut(), shape);
        self.extent = extent;
    }

    pub fn describe(&self, name: &Arc<str>, mut placement: DAffine3, is_on_pawn: bool) -> Option<Hitbox> {
        let mount = if self.follows_eyes && is_on_pawn { Mount::Eyes } else { Mount::Body };
        if mount == Mount::Eyes {
            placement.translation.y -= MoveRules::default().stand_eye_height;
        }
        let volume = self.extent.volume(&self.base(), placement)?;
        Some(Hitbox { name: name.clone(), volume, mount, layers: self.collision_layer })
    }
}
