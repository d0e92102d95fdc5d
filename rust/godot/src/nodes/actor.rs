use super::tick::SurefootTick;
use crate::convert::given;
use crate::places::place_of;
use crate::report::or_refuse;
use crate::world::Runtime;
use godot::prelude::*;
use std::rc::Weak;
use surefoot_session::PlaceId;

/// A node whose script's variables are replicated, and that can act on every tick.
///
/// Extend it with a script. All of that script's variables are replicated, apart from those whose names start with `_`
/// and those that hold objects. Give it a `_tick(tick: SurefootTick)` to act on every tick.
///
/// Below a `CharacterMover`, it is predicted and rolled back with that mover. In a spawned scene it is part of that
/// entity. Anywhere else in the level it is an entity itself, whose transform is replicated too.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct SurefootActor {
    /// Sends its variables only to the player whose mover it belongs to, and only when their prediction is wrong. Use
    /// it for secrets, and for what changes on every tick.
    #[export]
    pub owner_only: bool,
    /// As of when it last left the tree.
    whereabouts: Option<(Weak<Runtime>, PlaceId)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootActor {
    fn init(base: Base<Node3D>) -> Self {
        super::hear(base.to_init_gd(), &[("tree_exiting", "_remember")]);
        Self { owner_only: false, whereabouts: None, base }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "This node does nothing by itself. Attach a script that has variables or a _tick function.";
        self.base().get_script().is_none().then(|| GString::from(warning)).into_iter().collect()
    }
}

#[godot_api]
impl SurefootActor {
    /// Override it to act on every tick. It runs on the server before movers move. For a player's mover and what that
    /// has spawned, it also runs on their machine, and there again for each tick that is replayed.
    #[func(virtual, gd_self)]
    fn tick(_this: Gd<Self>, _tick: Gd<SurefootTick>) {}

    /// Removes the entity that it is part of, on the server or in a predicted tick. Unlike `queue_free`, this keeps a
    /// predicted one's node for as long as a replay could need it.
    #[func(gd_self)]
    fn despawn(this: Gd<Self>) {
        let runtime = Runtime::above(this.upcast_ref()).ok_or("it is not in a world".to_string());
        or_refuse(runtime.and_then(|runtime| runtime.despawn_entity(this.clone().upcast())), "despawn", &this);
    }

    /// On the server: as `SurefootWorld.spawn`, in the place that this actor is in, or was in if it has been removed.
    /// Returns `null` if that is refused.
    #[func(gd_self)]
    fn spawn(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D) -> Option<Gd<Node3D>> {
        Self::act(&this, "spawn", |runtime| runtime.spawn_entity(given(&scene)?, transform))
    }

    /// As `SurefootWorld.play_effect`, in the place that this actor is in, or was in if it has been removed.
    #[func(gd_self)]
    fn play_effect(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D) {
        Self::act(&this, "play_effect", |runtime| runtime.play_effect(given(&scene)?, transform, None));
    }

    #[func(rename = _remember)]
    fn remember(&mut self) {
        self.whereabouts = Runtime::above(&self.base()).map(|runtime| (runtime.weak.clone(), place_of(&self.base())));
    }

    fn act<T>(this: &Gd<Self>, call: &str, work: impl FnOnce(&Runtime) -> Result<T, String>) -> Option<T> {
        let last = || this.bind().whereabouts.as_ref().and_then(|(runtime, place)| Some((runtime.upgrade()?, *place)));
        let found =
            Runtime::above(this.upcast_ref()).map(|runtime| (runtime, place_of(this.upcast_ref()))).or_else(last);
        let found = found.ok_or("it has never been in a world".to_owned());
        or_refuse(found.and_then(|(runtime, place)| runtime.within(place, || work(&runtime))), call, this)
    }

    /// The world that it is in, or `null`.
    #[func(gd_self)]
    fn get_world(this: Gd<Self>) -> Option<Gd<crate::world::SurefootWorld>> {
        crate::convert::ancestor(this.upcast_ref())
    }
}
