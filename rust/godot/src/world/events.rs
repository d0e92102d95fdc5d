//! Turns the session's events into signals.

use super::{Runtime, debugger};
use crate::convert::variant;
use crate::places::Journey;
use crate::signals::emit;
use godot::prelude::*;
use surefoot_session::game::{EntityId, Viewer};
use surefoot_session::{Event, PawnId};
use surefoot_sim::mover::Cue;

impl Runtime {
    pub fn emit(&self, signal: &str, arguments: &[Variant]) {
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
        let place = self.session.borrow().place_of(EntityId::of(pawn));
        mover.zip(place).into_iter().for_each(|(mover, place)| self.within(place, || emit(&mover, signal, arguments)));
    }

    /// Also takes the events that its handlers cause, up to a limit, so that two handlers cannot hang a frame.
    pub fn dispatch_events(&self) {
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
            let diagnostics: Vec<_> = std::iter::from_fn(|| self.diagnostics.poll()).collect();
            if changed.is_empty() && events.is_empty() && diagnostics.is_empty() {
                return;
            }
            diagnostics.iter().for_each(|it| self.emit("diagnosed", &[crate::listings::diagnostic(it).to_variant()]));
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
                let tag = self.session.borrow().place_for(Viewer::Pawn(pawn)).tag(tag).to_variant();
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
            Event::TravelWanted(player, name) => self.plan(Journey::Player(player, name)),
            Event::Travelled(pawn) => {
                self.house_mover(pawn);
                self.follow_places();
                let (mover, place) =
                    (self.movers.borrow().node(pawn), self.session.borrow().place_of(EntityId::of(pawn)));
                if let Some((mover, place)) = mover.zip(place) {
                    self.within(place, || {
                        self.emit("mover_travelled", &[mover.to_variant(), self.name_of_place(place).to_variant()])
                    });
                }
            }
            Event::PlaceClosed(place) => {
                self.follow_places();
                self.close_stage(place);
            }
            Event::Entered => self.follow_places(),
            Event::Reverted(place) => self.restore_authored(place),
            Event::VersionSaved(id, number) => self
                .map_node(id)
                .into_iter()
                .for_each(|node| emit(&node, "version_saved", &[(number as i64).to_variant()])),
            Event::Publish(player) => self.publishing.borrow_mut().wanted.push(player),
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
                self.follow_places();
                self.emit("disconnected", &[reason.to_variant()]);
            }
        }
    }
}
