//! Turns the session's events into signals.

use super::{Runtime, debugger};
use crate::convert::variant;
use crate::signals::emit;
use godot::prelude::*;
use surefoot_session::{Event, PawnId};
use surefoot_sim::mover::Cue;

impl Runtime {
    pub(super) fn emit(&self, signal: &str, arguments: &[Variant]) {
        self.world().into_iter().for_each(|world| emit(&world, signal, arguments));
    }

    pub(super) fn notify(&self, text: &str) {
        if !text.is_empty() {
            debugger::send("log", &varray![text, false]);
            self.emit("notice", &[text.to_variant()]);
        }
    }

    fn emit_on_mover(&self, pawn: PawnId, signal: &str, arguments: &[Variant]) {
        let mover = self.movers.borrow().node(pawn);
        mover.into_iter().for_each(|mover| emit(&mover, signal, arguments));
    }

    /// Also takes the events that its handlers cause, up to a limit, so that two handlers cannot hang a frame.
    pub(super) fn dispatch_events(&self) {
        const MAX_ROUNDS: usize = 16;
        for _ in 0..MAX_ROUNDS {
            let (changed, events): (Vec<_>, Vec<_>) = {
                let mut session = self.session.borrow_mut();
                let changed = session
                    .take_changed_preferences()
                    .map(|it| [it.declaration.name.to_variant(), variant(it.value())])
                    .collect();
                (changed, std::iter::from_fn(|| session.poll_event()).collect())
            };
            if changed.is_empty() && events.is_empty() {
                return;
            }
            for arguments in changed {
                let own = self.preferences.borrow().get(&arguments[0].to_string()).cloned();
                own.into_iter().for_each(|it| emit(&it, "changed", &arguments[1..]));
                let listeners = self.settings.borrow().clone();
                listeners
                    .into_iter()
                    .filter(Gd::is_instance_valid)
                    .for_each(|it| emit(&it, "value_changed", &arguments));
            }
            events.into_iter().for_each(|event| self.dispatch(event));
        }
    }

    fn dispatch(&self, event: Event) {
        match event {
            Event::PlayerJoined(player) => {
                let (is_server, is_self) = {
                    let session = self.session.borrow();
                    (session.server().is_some(), session.local_player() == Some(player))
                };
                if is_server {
                    self.awaiting_pawns.borrow_mut().push(player);
                    self.visibility.update(|old| old.stale());
                } else if is_self {
                    self.emit("connected", &[]);
                }
                debugger::send("log", &varray![format!("player {} joined", player.0), false]);
                self.emit("player_joined", &[player.0.to_variant()]);
            }
            Event::PlayerLeft(player) => {
                self.awaiting_pawns.borrow_mut().retain(|&other| other != player);
                debugger::send("log", &varray![format!("player {} left", player.0), false]);
                self.emit("player_left", &[player.0.to_variant()]);
            }
            Event::PawnAdded(pawn, info) => self.embody(pawn, info),
            Event::PawnChanged(pawn, info) => self.movers.borrow_mut().change_info(pawn, info, &self.session.borrow()),
            Event::PawnRemoved(pawn) => self.disembody(pawn),
            Event::Fell(pawn) => {
                self.respawn(pawn);
                self.emit_on_mover(pawn, "fell", &[]);
            }
            Event::Cue(pawn, Cue::Jumped) => self.emit_on_mover(pawn, "jumped", &[]),
            Event::Cue(pawn, Cue::Landed(speed)) => self.emit_on_mover(pawn, "landed", &[speed.to_variant()]),
            Event::Cue(pawn, Cue::Water(old, new)) => {
                self.emit_on_mover(pawn, "water_level_changed", &[new.to_variant()]);
                match (old, new) {
                    (0, _) => self.emit_on_mover(pawn, "water_entered", &[]),
                    (_, 0) => self.emit_on_mover(pawn, "water_exited", &[]),
                    _ => {}
                }
            }
            Event::Cue(pawn, Cue::Crushed) => self.emit_on_mover(pawn, "crushed", &[]),
            Event::Cue(pawn, Cue::Footstep(tag)) => {
                let tag = self.session.borrow().place().tag(tag).to_variant();
                self.emit_on_mover(pawn, "footstep", &[tag]);
            }
            Event::Command { name, arguments, player } => {
                let command = self.commands.borrow().get(&name).cloned();
                let arguments: PackedStringArray = arguments.iter().map(GString::from).collect();
                command
                    .into_iter()
                    .for_each(|it| emit(&it, "invoked", &[arguments.to_variant(), player.0.to_variant()]));
            }
            Event::Notice(text) => self.notify(&text),
            Event::Respawned(pawn) => self.respawn(pawn),
            Event::LoadMap(path) => self.load_map(&path),
            Event::Drop(player) if self.session.borrow().server().is_some_and(|it| it.has_dismissed(player)) => {
                self.transport.borrow_mut().dismiss(player)
            }
            Event::Drop(_) => {}
            Event::Interrupted => self.emit("interrupted", &[]),
            Event::Recovered => self.emit("recovered", &[]),
            Event::Quit => self.quit(),
            Event::Ended(reason) => {
                self.close_connection();
                self.dispatch_events();
                self.emit("disconnected", &[reason.to_variant()]);
            }
        }
    }
}
