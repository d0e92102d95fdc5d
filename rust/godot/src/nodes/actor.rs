use super::tick::SurefootTick;
use crate::convert::{name_of, or_refuse};
use crate::world::Runtime;
use godot::prelude::*;

/// Extend this with a script, and that script's variables are replicated: all whose names do not start with `_`, apart from
/// those that hold objects. Give it a `_tick(tick: SurefootTick)` to act on every tick.
///
/// Below a `CharacterMover`, it is predicted and rolled back with that mover. In a spawned scene it is part of that entity.
/// Anywhere else in the level it is an entity itself, whose transform is replicated too.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct SurefootActor {
    /// Sends its variables only to the player whose mover it belongs to, and only when their prediction is wrong. Use it for
    /// secrets, and for what changes on every tick.
    #[export]
    pub owner_only: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootActor {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "This node does nothing by itself. Attach a script that has variables or a _tick function.";
        self.base().get_script().is_none().then(|| GString::from(warning)).into_iter().collect()
    }
}

#[godot_api]
impl SurefootActor {
    /// Runs on the server before movers move. For a player's mover and what that has spawned, it also runs on their machine,
    /// and there again for each tick that is replayed.
    #[func(virtual, gd_self)]
    fn tick(_this: Gd<Self>, _tick: Gd<SurefootTick>) {}

    /// Removes the entity that it is part of. Unlike `queue_free`, this keeps a predicted one's node for as long as a
    /// replay could need it.
    #[func(gd_self)]
    fn despawn(this: Gd<Self>) {
        let runtime = Runtime::above(this.upcast_ref()).ok_or("it is not in a world".to_string());
        or_refuse(runtime.and_then(|runtime| runtime.despawn_entity(this.clone().upcast())), "despawn", name_of(&this));
    }

    /// The world that it is in, or `null`.
    #[func(gd_self)]
    fn get_world(this: Gd<Self>) -> Option<Gd<crate::world::SurefootWorld>> {
        crate::convert::ancestor(this.upcast_ref())
    }
}
