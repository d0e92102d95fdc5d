//! The game's turn in each tick: triggers, then each mover's actors and spawns, then the server's own entities.

use super::live::Live;
use super::predicted::Performer;
use crate::convert::{affine, alive};
use crate::nodes::tick::{Steered, SurefootTick};
use crate::signals::emit;
use crate::world::Runtime;
use godot::prelude::*;
use std::cell::Cell;
use std::rc::Rc;
use surefoot_session::PawnId;
use surefoot_session::game::{Acting, EntityId, GameState, Turn};
use surefoot_sim::collision::Capsule;

/// One mover's share of a turn, or without a pawn that of the server's own entities.
pub struct Act {
    pub pawn: Option<PawnId>,
    /// Whose `_tick` is running.
    pub source: Cell<EntityId>,
    pub turn: Turn,
    pub is_over: Cell<bool>,
}

impl Runtime {
    /// Runs every tick that is due.
    pub fn run_turns(&self) {
        while let Some(turn) = { self.session.borrow_mut().next_turn() } {
            self.take_turn(turn);
        }
        self.sweep_predicted();
        self.game.touched.take().into_iter().for_each(|id| self.show_values(id));
    }

    fn take_turn(&self, turn: Turn) {
        self.follow_era();
        let has_triggers = !self.game.triggers.borrow().is_empty();
        let is_cast =
            |(_, it): &(&PawnId, &Rc<Performer>)| has_triggers || it.parts.has_actors() || it.parts.has_hitboxes();
        let cast: Vec<_> =
            self.game.performers.borrow().iter().filter(is_cast).map(|(&pawn, it)| (pawn, it.clone())).collect();
        let Some(world) = (!cast.is_empty() || !self.game.entities.borrow().is_empty()).then(|| self.world()).flatten()
        else {
            return;
        };
        let (to_global, is_server) = (affine(world.get_global_transform()), self.session.borrow().server().is_some());
        self.game.triggers.borrow_mut().update(&to_global.inverse());
        let placements = self.movers.borrow_mut().begin_turn(&self.session.borrow(), &to_global);
        placements.into_iter().for_each(|placement| placement.apply());

        let act = |(pawn, performer): (PawnId, Rc<Performer>)| {
            let acting = self.session.borrow().acting(pawn)?;
            let place = self.session.borrow().place_of(EntityId::of(pawn))?;
            Some((pawn, self.within(place, || self.perform(turn, pawn, &performer, acting))?, performer))
        };
        let acted: Vec<_> = cast.into_iter().filter_map(act).collect();
        let mut own = if is_server { self.game.owned_by(None) } else { Vec::new() };
        own.retain(|(_, live)| !live.parts.tickers.is_empty());
        if !own.is_empty() {
            self.during_act(turn, None, |act| self.tick_entities(act, &SurefootTick::new(self, act, None), &own));
        }

        self.movers.borrow_mut().end_turn();
        self.world().inspect(|world| self.apply_requests(world, turn.is_replay));
        acted.into_iter().for_each(|(pawn, state, performer)| self.commit(pawn, &performer, state));
        if is_server {
            // The others change only between frames, or at the hands of a tick that can wait until the frame's last.
            let due = if turn.is_last { self.game.owned_by(None) } else { own };
            due.iter().for_each(|(id, live)| self.publish(*id, live));
            self.tell_hitboxes();
        }
    }

    fn during_act(&self, turn: Turn, pawn: Option<PawnId>, work: impl FnOnce(&Rc<Act>)) {
        let act = Rc::new(Act {
            pawn,
            source: Cell::new(EntityId { owner: pawn, number: 0 }),
            turn,
            is_over: Cell::new(false),
        });
        self.game.act.replace(Some(act.clone()));
        work(&act);
        self.game.act.take();
        act.is_over.set(true);
        act.source.set(EntityId { owner: pawn, number: 0 });
    }

    /// Returns the mover's state, with all that its nodes do not hold brought up to date.
    fn perform(&self, turn: Turn, pawn: PawnId, performer: &Performer, acting: Acting) -> Option<GameState> {
        let mut state = self.restore(pawn, performer)?.without_values();
        let (seen, before) = (acting.appearance, std::mem::replace(&mut state.buttons, acting.input.buttons.bits()));
        let hull = Capsule::standing_at(seen.position, seen.radius, seen.height);
        let inside = state.triggers().to_vec();
        let crossings =
            state.cross(hull, acting.teleports, self.game.triggers.borrow().volumes(self.acting_place(), &inside));
        let spawns = self.game.owned_by(Some(pawn));
        if crossings.is_empty() && performer.parts.tickers.is_empty() && spawns.is_empty() {
            return Some(state);
        }
        let mover = alive(&performer.node)?;
        self.during_act(turn, Some(pawn), |act| {
            let steered = Steered { mover, link: performer.link.clone(), input: acting.input, before };
            let tick = SurefootTick::new(self, act, Some(steered));
            for (id, has_entered) in crossings {
                let trigger = self.game.triggers.borrow().node(id);
                if let Some(trigger) = trigger.filter(|_| performer.node.is_instance_valid()) {
                    let signal = if has_entered { "mover_entered" } else { "mover_exited" };
                    emit(&trigger, signal, &[performer.node.to_variant(), tick.to_variant()]);
                }
            }
            call_ticks(&performer.parts.tickers, &tick, || performer.node.is_instance_valid());
            self.tick_entities(act, &tick, &spawns);
        });
        Some(state)
    }

    fn tick_entities(&self, act: &Act, tick: &Gd<SurefootTick>, entities: &[(EntityId, Rc<Live>)]) {
        for (id, live) in entities.iter().filter(|(_, live)| live.is_alive()) {
            act.source.set(*id);
            live.put(live.exact());
            let place = self.session.borrow().place_of(*id).unwrap_or_else(|| self.acting_place());
            self.within(place, || call_ticks(&live.parts.tickers, tick, || live.is_alive()));
        }
    }

    pub(super) fn tell_hitboxes(&self) {
        let Some(world) = self.world() else { return };
        let (mut session, to_world) = (self.session.borrow_mut(), affine(world.get_global_transform()).inverse());
        for (&pawn, it) in
            self.game.performers.borrow().iter().filter(|(_, it)| it.parts.has_hitboxes() && it.link.borrow().in_tree)
        {
            session.set_hitboxes(
                EntityId::of(pawn),
                it.parts.hitboxes(&affine(it.node.get_global_transform()).inverse(), true),
            );
        }
        for (&id, live) in self.game.entities.borrow().iter().filter(|(_, live)| live.parts.has_hitboxes()) {
            session.set_hitboxes(
                id,
                if live.is_alive() { live.parts.hitboxes(&to_world, false) } else { Default::default() },
            );
        }
    }
}

fn call_ticks(actors: &[Gd<Node>], tick: &Gd<SurefootTick>, is_alive: impl Fn() -> bool) {
    for actor in
        actors.iter().take_while(|_| is_alive()).filter(|actor| actor.is_instance_valid() && actor.is_inside_tree())
    {
        // A script's error is Godot's to report, and must not end the tick.
        if let Err(cause) = actor.clone().try_call("_tick", &[tick.to_variant()]) {
            tracing::debug!("{cause}");
        }
    }
}
