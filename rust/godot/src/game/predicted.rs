//! A mover's variables and spawns, as the state that the core keeps and rolls back.

use super::live::Live;
use super::parts::Parts;
use crate::convert::{affine, alive, transform};
use crate::level::descendants;
use crate::nodes::mover::CharacterMover;
use crate::nodes::mover_link::SharedLink;
use crate::report::Code;
use crate::world::Runtime;
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use surefoot_session::game::{EntityId, GameError, GameState, Names, Spawned};
use surefoot_session::limits::MAX_PREDICTED_SPAWNS;
use surefoot_session::{PawnId, PawnSource};

pub struct Performer {
    pub node: Gd<CharacterMover>,
    pub link: SharedLink,
    pub parts: Rc<Parts>,
    /// The state that its nodes were last known to hold.
    shown: RefCell<Option<Arc<GameState>>>,
    pub sequence: Cell<u32>,
}

impl Runtime {
    /// Call before a spawned mover enters the tree, so that its `_ready` finds the server's values.
    pub fn add_performer(&self, pawn: PawnId, node: &Gd<CharacterMover>) {
        let (link, parts) = (node.bind().link.clone(), self.game.find_parts(&node.clone().upcast(), None));
        self.game.ids.borrow_mut().insert(node.instance_id(), EntityId::of(pawn));
        let performer = Performer {
            node: node.clone(),
            link,
            parts: parts.clone(),
            shown: RefCell::default(),
            sequence: Cell::new(0),
        };
        self.game.performers.borrow_mut().insert(pawn, performer.into());
        let state = self.session.borrow().game_state(pawn).cloned();
        match state {
            Some(state) => self.game.write_all(&node.clone().upcast(), &parts, &state.values),
            None => self.show_values(EntityId::of(pawn)),
        }
    }

    /// Call after its `_ready`, which may name buttons and axes.
    pub fn tell_names(&self, pawn: PawnId) {
        let Some(performer) = self.game.performer(pawn) else { return };
        let link = performer.link.borrow();
        let names = Names::new(performer.parts.signature.as_ref(), &link.buttons, &link.axes);
        self.session.borrow_mut().set_names(pawn, names);
    }

    pub fn remove_performer(&self, pawn: PawnId) {
        let Some(performer) = self.game.performers.borrow_mut().remove(&pawn) else { return };
        self.game.ids.borrow_mut().remove(&performer.node.instance_id_unchecked());
        self.session.borrow_mut().set_hitboxes(EntityId::of(pawn), Default::default());
        if performer.shown.borrow().is_some() {
            self.game.owned_by(Some(pawn)).into_iter().for_each(|(id, _)| self.forget(id));
        }
        self.fasten_all();
    }

    /// Makes the nodes hold the core's state, if a correction has changed that. Returns the state.
    pub(super) fn restore(&self, pawn: PawnId, performer: &Performer) -> Option<Arc<GameState>> {
        let state = self.session.borrow().game_state(pawn).cloned()?;
        if performer.shown.replace(Some(state.clone())).is_some_and(|shown| Arc::ptr_eq(&shown, &state))
            || !performer.node.is_instance_valid()
        {
            return Some(state);
        }
        performer.sequence.set(state.sequence);
        self.game.write_all(&performer.node.clone().upcast(), &performer.parts, &state.values);
        self.game.owned_by(Some(pawn)).iter().for_each(|(_, live)| live.is_dormant.set(true));
        for Spawned { number, scene, transform: at, values } in &state.spawned {
            let (id, at) = (EntityId { owner: Some(pawn), number: *number }, transform(at.as_daffine3()));
            match self.wake_or_make(id, *scene, at) {
                Ok((live, is_new)) => {
                    self.game.write_all(&live.node, &live.parts, values);
                    if is_new {
                        self.rehouse(&live, None);
                        // Its _ready may have set them for a start that is long past.
                        self.game.write_all(&live.node, &live.parts, values);
                    }
                }
                Err(cause) => {
                    _ = self.world().inspect(|world| {
                        self.game.report_once(world, Code::SceneUnusable, format!("cannot show a spawn: {cause}"))
                    })
                }
            }
        }
        Some(state)
    }

    /// Also returns whether it is new, and so not yet in the tree.
    fn wake_or_make(&self, id: EntityId, index: u32, at: Transform3D) -> Result<(Rc<Live>, bool), String> {
        if let Some(live) = self.game.live(id).filter(|live| live.exists() && live.source == PawnSource::Scene(index)) {
            live.is_dormant.set(false);
            live.put(at);
            return Ok((live, false));
        }
        let scene = self.scenes().get(index);
        let (node, scene) = (self.instantiate(scene.as_ref())?, scene.ok_or("its scene is gone")?);
        if descendants(node.clone().upcast(), false).any(|part| part.is_class("PhysicsBody3D")) {
            node.free();
            return Err("a physics body or a mover cannot be predicted. Move it in a _tick with cast_sphere, or use the world's spawn".into());
        }
        Ok((self.adopt(id, node, &scene, index, at), true))
    }

    /// Each peer that runs the tick gives it the same id, and a replay gets the same node.
    pub fn spawn_predicted(
        &self,
        pawn: PawnId,
        scene: &Gd<PackedScene>,
        global: Transform3D,
    ) -> Result<Gd<Node3D>, String> {
        let (index, at) = (self.scenes().number_of(scene)?, self.localize(global)?);
        let performer = self.game.performer(pawn).ok_or("its mover is gone")?;
        if self.game.owned_by(Some(pawn)).iter().filter(|(_, live)| live.is_alive()).count() >= MAX_PREDICTED_SPAWNS {
            return Err(GameError::StateTooLarge.to_string());
        }
        performer.sequence.update(|last| last.saturating_add(1));
        let (live, is_new) =
            self.wake_or_make(EntityId { owner: Some(pawn), number: performer.sequence.get() }, index, at)?;
        if is_new {
            self.rehouse(&live, None);
            live.at_birth.replace(live.parts.read());
        } else {
            let values = live.at_birth.borrow().clone();
            self.game.write_all(&live.node, &live.parts, &values);
        }
        alive(&live.node).ok_or("it freed itself".into())
    }

    /// Gives the core what the nodes hold after a turn. `state` has the rest.
    pub(super) fn commit(&self, pawn: PawnId, performer: &Performer, mut state: GameState) {
        (state.values, state.sequence, state.spawned) = (performer.parts.read(), performer.sequence.get(), Vec::new());
        for (id, live) in self.game.owned_by(Some(pawn)) {
            let values = live.parts.read();
            match live.source {
                PawnSource::Scene(scene) if live.is_alive() => {
                    state.spawned.push(Spawned {
                        number: id.number,
                        scene,
                        transform: affine(live.exact()).as_affine3a(),
                        values,
                    });
                }
                _ if !live.exists() => self.forget(id),
                _ => {}
            }
        }
        let state = Arc::new(state);
        let result = self.session.borrow_mut().set_game_state(pawn, state.clone());
        // A state that was refused must not be taken for a correction.
        performer.shown.replace(self.session.borrow().game_state(pawn).cloned());
        if let Err(cause) = result
            && !matches!(cause, GameError::NotHere | GameError::Unknown)
            && performer.node.is_instance_valid()
        {
            self.game.report_once(
                &performer.node,
                Code::NotReplicated,
                format!("is not fully replicated, because {cause}"),
            );
        }
    }

    /// After a client's turns: conceals the spawns that have ended, and frees those that no replay can want.
    pub(super) fn sweep_predicted(&self) {
        let own = self.session.borrow().client().and(self.session.borrow().local_pawn());
        let Some((pawn, performer)) = own.and_then(|pawn| Some((pawn, self.game.performer(pawn)?))) else { return };
        self.restore(pawn, &performer);
        for (id, live) in self.game.owned_by(Some(pawn)) {
            let may_return = |settled: &GameState| {
                id.number > settled.sequence || settled.spawned.iter().any(|it| it.number == id.number)
            };
            let is_wanted = id.number <= performer.sequence.get()
                && self.session.borrow().settled_game_state().is_some_and(may_return);
            live.conceal(live.is_dormant.get());
            if live.is_dormant.get() && !is_wanted {
                self.forget(id);
            }
        }
    }
}
