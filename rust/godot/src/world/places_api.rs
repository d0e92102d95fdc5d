//! The world's methods for places and diagnostics.

use super::SurefootWorld;
use super::node::{current, runtime};
use crate::listings;
use crate::places::place_of;
use crate::report::or_refuse;
use godot::global::Error;
use godot::prelude::*;
use surefoot_session::PlaceId;

#[godot_api(secondary)]
impl SurefootWorld {
    /// The name of the place that this machine shows: its player's, or else "main".
    #[func(gd_self)]
    fn get_local_place(this: Gd<Self>) -> String {
        current(&this).session.borrow().place_name().into()
    }

    /// The names of the places that this machine has loaded. A client has only its own.
    #[func(gd_self)]
    fn get_loaded_places(this: Gd<Self>) -> PackedStringArray {
        let runtime = current(&this);
        runtime.session.borrow().places().map(|(place, _)| GString::from(&runtime.name_of_place(place))).collect()
    }

    /// The name of the place that a node is in.
    #[func(gd_self)]
    fn get_place_of(this: Gd<Self>, node: Gd<Node>) -> String {
        runtime(&this).name_of_place(place_of(&node))
    }

    /// On the server: loads a place ahead of anybody's travel, or starts its `server.placeGrace` again. Returns
    /// `FAILED` on a client, or if the place is unknown or cannot be loaded.
    #[func(gd_self)]
    fn load_place(this: Gd<Self>, place: String) -> Error {
        let runtime = current(&this);
        let loaded = runtime.check_place_name(&place).and_then(|()| runtime.load_place(&place, false));
        or_refuse(loaded, "load_place", &this).map_or(Error::FAILED, |_| Error::OK)
    }

    /// Calls `work` and returns its result, so that the world's `spawn`, `play_effect` and casts in it are in `place`.
    /// If that is not loaded here, it calls nothing and returns `null`. A tick, a mover's signals and a place's
    /// `_ready` have their own place without this.
    #[func(gd_self)]
    fn within(this: Gd<Self>, place: String, work: Callable) -> Variant {
        let (runtime, id) = (runtime(&this), PlaceId::named(&place));
        let is_loaded = runtime.session.borrow().places().any(|(other, _)| other == id);
        let result = match (is_loaded, work.is_valid()) {
            (true, true) => Ok(runtime.within(id, || work.call(&[]))),
            (false, _) => Err(format!("the place \"{place}\" is not loaded here")),
            (_, false) => Err("its callable is not valid".into()),
        };
        or_refuse(result, "within", &this).unwrap_or_default()
    }

    /// What has gone wrong, oldest first: each one's `code`, `severity`, `subject`, `cause`, `cure` and `count`, and
    /// the `player_id` of the client that reported it, or 0.
    #[func(gd_self)]
    fn get_diagnostics(this: Gd<Self>) -> Array<VarDictionary> {
        listings::diagnostics(&current(&this).diagnostics)
    }

    #[func(rename = _get_editor_diagnostics)]
    fn editor_diagnostics() -> Array<VarDictionary> {
        listings::diagnostics(&crate::report::list_for(None))
    }
}
