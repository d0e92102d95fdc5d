//! The classes that a game builds with, other than the world itself.

pub mod actor;
mod avatar;
mod buoyancy;
pub mod camera;
pub mod command;
mod dedicated;
pub mod hitbox;
pub mod loose;
pub mod map;
pub mod mover;
mod mover_game;
pub mod mover_link;
mod orbit;
pub mod place;
pub mod platform;
pub mod preference;
pub mod prop;
pub mod route;
pub mod settings;
mod sky;
mod solid;
pub mod spawn;
mod spectator;
pub mod stand_in;
pub mod surface;
pub mod tick;
pub mod trigger;
mod water_field;
pub mod water_material;
pub mod water_volume;

use crate::convert::ancestor;
use crate::world::SurefootWorld;
use godot::prelude::*;

/// The editor's warning for a node that does nothing outside a world. A scene's root is assumed to end up in one.
fn needs_world(node: &Node) -> PackedStringArray {
    let is_misplaced = ancestor::<SurefootWorld>(node).is_none() && node.get_owner().is_some();
    is_misplaced
        .then(|| GString::from("This node works only as a descendant of a SurefootWorld."))
        .into_iter()
        .collect()
}

pub fn has_display() -> bool {
    godot::classes::DisplayServer::singleton().get_name() != "headless"
}

pub fn in_editor() -> bool {
    godot::classes::Engine::singleton().is_editor_hint()
}

/// Connects a node's signals to its own methods. Unlike virtual methods, signals still arrive when a game's script extends
/// the class. Unlike notifications, they cost nothing each time that the node moves.
fn hear<T: Inherits<Object>>(node: Gd<T>, methods: &[(&str, &str)]) {
    let mut node = node.upcast::<Object>();
    for &(signal, method) in methods {
        let callable = node.callable(method);
        // The editor keeps a node when it reloads this library.
        if !node.is_connected(signal, &callable) {
            node.connect(signal, &callable);
        }
    }
}
