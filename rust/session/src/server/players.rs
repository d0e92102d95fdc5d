//! Who is playing, and what each of them is allowed.

use super::Server;
use crate::protocol::{FromServer, Record, Setting, display_name};
use crate::settings::Overrides;
use crate::{ClientPrefs, Event, PawnId, PlaceId, PlayerId, ServerPrefs};
use std::collections::BTreeSet;
use surefoot_prefs::{Flags, Value};
use surefoot_wire::Table;

pub(crate) struct Player {
    pub name: String,
    /// Of the key that they have shown to be theirs.
    pub fingerprint: Option<String>,
    pub pawn: Option<PawnId>,
    pub place: PlaceId,
    /// Pawns that they are not told of.
    pub(super) hidden: BTreeSet<PawnId>,
    pub overrides: Overrides,
    pub(super) overrides_table: Table,
    /// Before the server's limits. It outlives the pawn.
    pub requested_scale: f64,
    /// What they asked for themselves, which clearing an operator's override returns to.
    pub own_scale: f64,
    /// They used the `noclip` command, so they land when that is no longer allowed. A script's noclip stays.
    flies_by_command: bool,
}

impl Server {
    /// Adds the player who sits at the server. A dedicated server has none.
    pub fn add_local_player(&mut self) {
        self.refresh();
        let ClientPrefs { name, scale, .. } = self.common.settings.client.clone();
        if !self.players.contains_key(&PlayerId::HOST) {
            self.add_player(PlayerId::HOST, &name, scale, Some(self.common.identity.fingerprint()));
        }
    }

    pub(super) fn add_player(&mut self, id: PlayerId, name: &str, scale: f64, fingerprint: Option<String>) {
        let (overrides, overrides_table) = Default::default();
        let player = Player {
            name: String::new(),
            fingerprint,
            pawn: None,
            place: PlaceId::DEFAULT,
            hidden: BTreeSet::new(),
            overrides,
            overrides_table,
            requested_scale: scale,
            own_scale: scale,
            flies_by_command: false,
        };
        self.players.insert(id, player);
        if let Some(named) = self.inherited.remove(&id) {
            self.set_overrides(id, named);
        }
        self.rename(id, name);
        self.common.events.push_back(Event::PlayerJoined(id));
        if let Some(notice) = self.scale_notice(scale) {
            self.notify(id, notice);
        }
    }

    /// Replaces a player's overrides. Those that this world lacks, or that do not fit, are passed over.
    pub(super) fn set_overrides(&mut self, id: PlayerId, named: impl IntoIterator<Item = (String, Value)>) {
        let prefs = &self.common.prefs;
        let fitted = named.into_iter().filter_map(|(name, value)| {
            let index = prefs.index(&name).ok()?;
            Some((index, prefs.entries()[index].declaration.fit(value).ok()?.0))
        });
        self.players.entry(id).and_modify(|player| player.overrides = fitted.collect());
        self.enforce_rules();
    }

    pub(super) fn rename(&mut self, id: PlayerId, name: &str) {
        let name = display_name(name);
        if let Some(player) = self.players.get_mut(&id).filter(|player| player.name != name) {
            player.name = name.clone();
            self.broadcast(None, &FromServer::Player(id, name));
        }
    }

    /// Removes a player with their pawn and overrides.
    pub fn remove_player(&mut self, id: PlayerId) {
        let Some(player) = self.players.remove(&id) else { return };
        self.common.avatars.present.wishes.remove(&id);
        self.common.events.push_back(Event::PlayerLeft(id));
        player.pawn.into_iter().for_each(|pawn| self.despawn(pawn));
        self.broadcast(None, &FromServer::PlayerGone(id));
    }

    /// Shows a player some text. A dedicated server takes what is meant for the host.
    pub fn notify(&mut self, id: PlayerId, text: String) {
        match id {
            PlayerId::HOST => self.common.events.push_back(Event::Notice(text)),
            _ => self.tell(id, &FromServer::Notice(text)),
        }
    }

    /// What to tell a player whose request for a scale is past the server's limits.
    pub(crate) fn scale_notice(&self, requested: f64) -> Option<String> {
        let limits = &self.common.settings.server;
        let granted = limits.granted_scale(requested);
        let range = format!("{} to {}", limits.granted_scale(0.0), limits.greatest_scale);
        (granted != requested)
            .then(|| format!("scale {requested} was clamped to {granted}: this server allows {range}"))
    }

    pub(crate) fn set_player_scale(&mut self, id: PlayerId, scale: f64) {
        let Some(player) = self.players.get_mut(&id) else { return };
        player.requested_scale = scale;
        if let Some(pawn) = player.pawn {
            self.request_scale(pawn, scale);
        }
    }

    /// Makes a player as they were when they joined. Returns how many overrides they had.
    pub(crate) fn clear_overrides(&mut self, id: PlayerId) -> usize {
        let Some(player) = self.players.get_mut(&id) else { return 0 };
        let (own_scale, rescaled) = (player.own_scale, player.requested_scale != player.own_scale);
        let count = std::mem::take(&mut player.overrides).len() + usize::from(rescaled);
        if rescaled {
            self.set_player_scale(id, own_scale);
        }
        self.enforce_rules();
        count
    }

    /// Whether a player may change the world's rules and other players.
    pub(crate) fn has_authority(&self, id: PlayerId) -> bool {
        let fingerprint = self.players.get(&id).and_then(|player| player.fingerprint.as_deref());
        id == PlayerId::HOST
            || fingerprint.is_some_and(|own| {
                ServerPrefs::split_operators(&self.common.settings.server.operators)
                    .any(|it| it.eq_ignore_ascii_case(own))
            })
    }

    pub(super) fn tell_authority(&mut self, id: PlayerId) {
        self.tell(id, &FromServer::Operator(self.has_authority(id)));
    }

    /// Replaces the pawns that a player is not told of. Their own is always shown.
    pub fn hide_from(&mut self, id: PlayerId, pawns: BTreeSet<PawnId>) {
        let Some((player, peer)) = self.players.get_mut(&id).zip(self.peers.get_mut(&id)) else { return };
        pawns.difference(&player.hidden).for_each(|&pawn| peer.channel.push(&FromServer::PawnHidden(pawn, self.tick)));
        player.hidden = pawns;
    }

    pub(crate) fn may_fly(&self, id: PlayerId) -> bool {
        self.has_authority(id) || self.common.settings.world.lets_guests_fly()
    }

    pub(crate) fn set_flying(&mut self, id: PlayerId, on: bool) {
        let Some(player) = self.players.get_mut(&id) else { return };
        player.flies_by_command = on;
        if let Some(pawn) = player.pawn {
            self.change_state(pawn, |state| state.noclip = on);
        }
    }

    pub(super) fn follow_local_preferences(&mut self, old: &ClientPrefs) {
        let ClientPrefs { name, scale, .. } = self.common.settings.client.clone();
        self.rename(PlayerId::HOST, &name);
        if let Some(host) = self.players.get_mut(&PlayerId::HOST).filter(|_| scale != old.scale) {
            host.own_scale = scale;
            self.set_player_scale(PlayerId::HOST, scale);
            self.scale_notice(scale).into_iter().for_each(|notice| self.notify(PlayerId::HOST, notice));
        }
    }

    /// Call after changing the preferences or any player's overrides.
    pub(crate) fn enforce_rules(&mut self) {
        for player in self.players.values_mut() {
            let prefs = &self.common.prefs;
            player.overrides.retain(|&index, _| prefs.cheats() || !prefs.entries()[index].has(Flags::CHEAT));
            let rows = player.overrides.iter().filter_map(|(&index, value)| {
                Some((index as u32, Setting::of(value, prefs.entries()[index].declaration.choices)?.to_row()))
            });
            player.overrides_table = player.overrides_table.updated(rows);
        }
        let revoked = self.players.iter().filter(|&(&id, player)| player.flies_by_command && !self.may_fly(id));
        for id in revoked.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.set_flying(id, false);
        }
        (0..self.pawns.len()).for_each(|index| self.enforce_rules_on(index));
    }

    pub(super) fn enforce_rules_on(&mut self, index: usize) {
        let (pawn, common) = (&mut self.pawns[index], &self.common);
        let rules = match pawn.info.player.and_then(|id| self.players.get(&id)) {
            Some(player) => common.settings.rules_with(&common.prefs, &player.overrides),
            None => common.settings.rules.clone(),
        };
        if std::mem::replace(&mut pawn.rules, rules).values != pawn.rules.values {
            pawn.ruled = self.tick;
        }
        let (id, granted) = (pawn.id, common.settings.server.granted_scale(pawn.requested_scale));
        self.change_state(id, |state| state.wanted_scale = granted);
    }
}
