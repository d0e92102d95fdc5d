use super::loose::MaterialsByName;
use super::water_material::WaterMaterial;
use crate::convert::vec3;
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use surefoot_sim::level::Surface;

/// What a surface is like underfoot.
///
/// It can be slippery, a ladder, a jump pad or water. A `SurefootSurface` node puts it on collision.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct SurefootMaterial {
    /// Scales acceleration and friction: 1 is full grip and ice is about 0.12. Below 0, the body's `PhysicsMaterial` or
    /// else `world.surfaceFriction` decides.
    #[export(range = (-1.0, 2.0, 0.01, or_greater))]
    #[var(set = set_grip)]
    #[init(val = -1.0)]
    grip: f32,
    /// What `CharacterMover.footstep` reports, such as "metal".
    #[export]
    #[var(set = set_tag)]
    tag: GString,
    /// Makes upright faces a ladder.
    #[export]
    #[var(set = set_climbable)]
    climbable: bool,
    /// If not zero, makes it a jump pad that gives this velocity, in m/s and in the axes of the node that it is on.
    #[export]
    #[var(set = set_launch_velocity)]
    launch_velocity: Vector3,
    /// Makes it this water, rather than solid. Its top is the surface, and the world draws that.
    #[export]
    #[var(set = set_water)]
    pub water: Option<Gd<WaterMaterial>>,
    base: Base<Resource>,
}

#[godot_api]
impl SurefootMaterial {
    /// Sets `grip`.
    #[func]
    fn set_grip(&mut self, grip: f32) {
        self.grip = grip;
        self.base_mut().emit_changed();
    }

    /// Sets `tag`.
    #[func]
    fn set_tag(&mut self, tag: GString) {
        self.tag = tag;
        self.base_mut().emit_changed();
    }

    /// Sets `climbable`.
    #[func]
    fn set_climbable(&mut self, climbable: bool) {
        self.climbable = climbable;
        self.base_mut().emit_changed();
    }

    /// Sets `launch_velocity`.
    #[func]
    fn set_launch_velocity(&mut self, velocity: Vector3) {
        self.launch_velocity = velocity;
        self.base_mut().emit_changed();
    }

    /// Sets `water`.
    #[func]
    fn set_water(&mut self, water: Option<Gd<WaterMaterial>>) {
        self.water = water;
        self.base_mut().emit_changed();
    }

    /// Its launch is still in the node's axes.
    pub fn surface(&self) -> Surface {
        let grip = Some(self.grip).filter(|grip| *grip >= 0.0 || grip.is_nan());
        let warn = |cause: &_| {
            report::about(
                &self.base().get_path().to_string(),
                Code::NodeIdle,
                format!("a SurefootMaterial is solid rather than water, because {cause}"),
            )
        };
        let water =
            self.water.as_ref().and_then(|water| water.bind().spec.resolve().inspect_err(warn).ok()).map(Into::into);
        Surface {
            grip,
            tag: self.tag.to_string(),
            climbable: self.climbable,
            launch: vec3(self.launch_velocity),
            water,
        }
    }
}

/// Gives a `SurefootMaterial` to all collision in and below its parent.
///
/// The parent may be a shape, a body, a CSG root, a `GridMap` or a whole imported scene. The nearest one wins.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct SurefootSurface {
    /// The material of everything that `by_name` does not name.
    #[export]
    #[var(set = set_material)]
    pub material: Option<Gd<SurefootMaterial>>,
    /// Materials for triangles, by the name of the material that they are drawn with, and for `GridMap` cells, by their
    /// item's name.
    #[export]
    #[var(set = set_by_name)]
    pub by_name: MaterialsByName,
    base: Base<Node>,
}

#[godot_api]
impl INode for SurefootSurface {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.announce(true),
            NodeNotification::EXIT_TREE => self.announce(false),
            _ => {}
        }
    }
}

#[godot_api]
impl SurefootSurface {
    /// Sets `material`.
    #[func]
    fn set_material(&mut self, material: Option<Gd<SurefootMaterial>>) {
        self.material = material;
        self.announce(true);
    }

    /// Sets `by_name`.
    #[func]
    fn set_by_name(&mut self, by_name: AnyDictionary) {
        self.by_name.0 = by_name;
        self.announce(true);
    }

    fn announce(&self, present: bool) {
        let Some(parent) = self.base().get_parent().filter(|_| self.base().is_inside_tree()) else { return };
        if let Some(runtime) = Runtime::above(&self.base()) {
            runtime.changes.set_modifier(&parent, self.to_gd().upcast(), present);
        }
    }
}
