use super::mover::CharacterMover;
use super::solid::Extent;
use super::tick::SurefootTick;
use glam::DAffine3;
use godot::classes::Shape3D;
use godot::prelude::*;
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
    #[var(get = get_shape, set = set_shape)]
    shape: PhantomVar<Option<Gd<Shape3D>>>,
    extent: Extent,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootTrigger {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.extent.warnings()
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

    pub fn volume(&self, placement: DAffine3) -> Option<Volume> {
        self.extent.volume(&self.base(), placement)
    }
}
