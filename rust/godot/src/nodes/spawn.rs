use godot::classes::Marker3D;
use godot::prelude::*;

/// Where players appear.
///
/// They face its -Z. A player takes the first one in the tree that no pawn stands on.
#[derive(GodotClass)]
#[class(tool, init, base = Marker3D)]
pub struct SurefootSpawn {
    base: Base<Marker3D>,
}
