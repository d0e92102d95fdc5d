//! Sending players and movers to other places, and knowing which place a script means.

use super::stage::orphan;
use crate::convert::alive;
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::prelude::*;
use surefoot_session::game::EntityId;
use surefoot_session::{PawnId, PlaceId, PlayerId};
use surefoot_sim::map::Spawn;

/// It waits until the tick has ended, since it may load a scene.
pub enum Journey {
    Player(PlayerId, String),
    Pawn(PawnId, String, Option<Spawn>),
}

impl Runtime {
    pub fn check_place_name(&self, name: &str) -> Result<(), String> {
        let names: Vec<_> = self.place_nodes().iter().map(|node| node.get_name().to_string()).collect();
        let mut known = names.iter().map(String::as_str).chain([PlaceId::DEFAULT_NAME]);
        match known.clone().any(|known| PlaceId::named(known) == PlaceId::named(name)) {
            true => Ok(()),
            false => Err(format!("there is no place \"{name}\"; there are: {}", Vec::from_iter(&mut known).join(", "))),
        }
    }

    pub fn plan(&self, journey: Journey) {
        self.places.journeys.borrow_mut().push(journey);
    }

    pub fn has_journeys(&self) -> bool {
        !self.places.journeys.borrow().is_empty()
    }

    /// On a server. A place that is loaded already gets its whole grace time again.
    pub fn load_place(&self, name: &str, is_shown: bool) -> Result<PlaceId, String> {
        let place = PlaceId::named(name);
        self.session.borrow().server().ok_or("only the server can load a place")?;
        match self.holders(place) {
            None => self.open_stage(name, is_shown)?,
            Some(_) => {
                self.session.borrow_mut().server_mut().into_iter().for_each(|server| _ = server.open_place(name))
            }
        }
        Ok(place)
    }

    pub fn make_journeys(&self) {
        for journey in self.places.journeys.take() {
            self.dispatch_events();
            let (name, is_own) = match &journey {
                Journey::Player(player, name) => (name, *player == PlayerId::HOST),
                Journey::Pawn(pawn, name, _) => (name, Some(*pawn) == self.session.borrow().local_pawn()),
            };
            let Ok(place) = self.load_place(name, is_own).inspect_err(|cause| self.report_unloadable(name, cause))
            else {
                continue;
            };
            let sent = self.session.borrow_mut().server_mut().map(|server| match journey {
                Journey::Player(player, _) => server.send_player(player, place, None),
                Journey::Pawn(pawn, _, arrival) => server.travel(pawn, place, arrival),
            });
            sent.and_then(Result::err)
                .inspect(|cause| report::refusal("travel", self.world().as_ref().map(Gd::upcast_ref), cause));
            self.dispatch_events();
            self.follow_places();
        }
    }

    /// Puts a pawn's node below the place that it is in.
    pub fn house_mover(&self, pawn: PawnId) {
        let place = self.session.borrow().place_of(EntityId::of(pawn));
        let node = self.movers.borrow().bound.get(&pawn).and_then(|bound| alive(&bound.node));
        node.zip(place).inspect(|(node, place)| self.put_among_players(&node.clone().upcast(), *place));
    }

    pub fn put_among_players(&self, node: &Gd<Node>, place: PlaceId) {
        if let Some(mut players) = self.holders(place).map(|holders| holders.players) {
            orphan(node);
            node.is_instance_valid().then(|| players.add_child(node));
        }
    }

    /// Runs `work` so that what it spawns, plays and asks is in `place`.
    pub fn within<T>(&self, place: PlaceId, work: impl FnOnce() -> T) -> T {
        let outer = self.places.focus.replace(Some(place));
        let result = work();
        self.places.focus.set(outer);
        result
    }

    /// The place that a script is acting in: that of its tick or of `within`, or else the one that this machine shows.
    pub fn acting_place(&self) -> PlaceId {
        self.places.focus.get().unwrap_or_else(|| self.session.borrow().place_id())
    }

    /// Likewise for a `call` that makes something, which is reported if it has to guess.
    pub fn place_to_make(&self, call: &str) -> PlaceId {
        let place = self.acting_place();
        if self.places.focus.get().is_none() && self.session.borrow().places().nth(1).is_some() {
            let cause =
                format!("{call} was called with several places loaded, and took \"{}\"", self.name_of_place(place));
            self.diagnostics.report(Code::PlaceUnclear, call, cause);
        }
        place
    }
}
