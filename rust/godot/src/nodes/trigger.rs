use super::mover::CharacterMover;
use super::solid;
use super::tick::SurefootTick;
use crate::level::Connection;
use glam::DAffine3;
use godot::classes::Shape3D;
use godot::prelude::*;
use std::cell::Cell;
use surefoot_sim::collision::Volume;

/// A volume that notices movers on the tick.
///
/// It does so on the server and for the player who predicts that mover. So what a handler does to the mover, such as a
/// teleport or a push, causes no correction. It does nothing while its processing is disabled.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct SurefootTrigger {
    /// A `BoxShape3D`, `SphereShape3D` or `CapsuleShape3D`. With any other, or none, it notices nothing.
    #[export]
    #[var(set = set_shape)]
    shape: Option<Gd<Shape3D>>,
    outline: Option<Connection>,
    is_reported: Cell<bool>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootTrigger {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        solid::warnings(&self.shape)
    }
}

#[godot_api]
impl SurefootTrigger {
    /// A mover's capsule has come to touch it, or has passed through it. A replay emits this again.
    #[signal]
    fn mover_entered(mover: Gd<CharacterMover>, tick: Gd<SurefootTick>);

    /// A mover that had entered no longer touches it. A replay emits this again.
    #[signal]
    fn mover_exited(mover: Gd<CharacterMover>, tick: Gd<SurefootTick>);

    /// Sets `shape`.
    #[func]
    fn set_shape(&mut self, shape: Option<Gd<Shape3D>>) {
        let (this, own) = (self.to_gd().upcast(), self.base_mut());
        let outline = solid::outline(this, &shape);
        drop(own);
        (self.shape, self.outline) = (shape, outline);
    }

    pub fn volume(&self, placement: DAffine3) -> Option<Volume> {
        solid::volume(&self.base(), &self.shape, placement, &self.is_reported)
    }
}
