//! From a client's first message to its being a player.

use super::Server;
use super::feed::Feed;
use super::peers::{Guest, Peer, Stage};
use crate::identity::{Challenge, fingerprint};
use crate::protocol::{FromServer, Hello, InputFormat, MOVEMENT, Manifest, PROTOCOL, StateHasher, Welcome};
use crate::{PlaceId, PlayerId};
use surefoot_sim::Tick;
use surefoot_sim::mover::{MAX_SCALE, MIN_SCALE};
use surefoot_wire::WireError;

impl Server {
    pub(super) fn challenge(&mut self, id: PlayerId, protocol: u32) {
        if protocol != PROTOCOL {
            let older = if protocol < PROTOCOL { "this game" } else { "the server" };
            return self.dismiss(
                id,
                format!("The server speaks protocol {PROTOCOL} and this game {protocol}. Update {older}."),
            );
        }
        let challenge =
            Challenge { server: self.common.identity.fingerprint(), player: id, nonce: self.common.fresh_challenge() };
        if let Some(peer) = self.peers.get_mut(&id).filter(|peer| matches!(peer.stage, Stage::Greeting)) {
            peer.channel.push(&FromServer::Challenge(challenge.clone()));
            peer.stage = Stage::Challenged(challenge);
        }
    }

    pub(super) fn welcome(&mut self, id: PlayerId, hello: Hello) -> Result<(), WireError> {
        hello.input.validate().and(hello.state.validate())?;
        self.refresh();
        let Some(Peer { stage: Stage::Challenged(challenge), .. }) = self.peers.get(&id) else { return Ok(()) };
        let (challenge, password) = (challenge.clone(), &self.common.settings.server.password);
        if !password.is_empty() && hello.password_proof != challenge.password_proof(password) {
            let gave_none = hello.password_proof == challenge.password_proof("");
            self.dismiss(id, if gave_none { "This server needs a password." } else { "The password is wrong." }.into());
        }
        if hello.movement != *MOVEMENT {
            self.dismiss(
                id,
                "This game moves players differently from the server. Use the same version of the game.".into(),
            );
        }
        if self.closes_at.is_some() {
            self.dismiss(id, super::draining::FAREWELL.into());
        }
        let joining = self.peers.values().filter(|it| matches!(it.stage, Stage::Joined(_)) && !it.hears(None)).count();
        let limit = self.common.settings.server.max_players;
        if (self.players.len() + joining) as i64 >= limit && self.replay.is_none() {
            let players = if limit == 1 { "player" } else { "players" };
            self.dismiss(id, format!("The server is full: it takes {limit} {players}."));
        }
        let mut formats = self.peers.keys().filter_map(|&other| self.guest(other)).map(|guest| &guest.input_format);
        let known = formats.find(|format| format.section == hello.input).cloned();
        let input_format = known.unwrap_or_else(|| InputFormat::new(hello.input.clone()).into());
        let Some(peer) = self.peers.get_mut(&id).filter(|peer| matches!(peer.stage, Stage::Challenged(_))) else {
            return Ok(());
        };
        let name = |row: u32| self.common.prefs.entries()[row as usize].declaration.name.clone();
        let settings = self.world_table.rows().map(|(row, cells)| (row, name(row), cells.to_vec())).collect();
        peer.channel.push(&FromServer::Welcome(Welcome { player: id, schema: self.schema.clone(), settings }));
        self.texts.iter().for_each(|(name, text)| peer.channel.push(&FromServer::Text(name.clone(), text.clone())));

        let feed = Feed::new(self.world_table.clone());
        peer.stage = Stage::Joined(Box::new(Guest {
            hasher: StateHasher::new(std::slice::from_ref(&hello.state)),
            hello,
            challenge,
            last_serial: 0,
            input_format,
            place: PlaceId::DEFAULT,
            visit: 0,
            arrived: false,
            is_player: false,
            feed,
        }));
        self.announce_place(id);
        Ok(())
    }

    /// Who is playing, and what they wear.
    pub(super) fn roster(&self) -> Vec<FromServer> {
        let players = self.players.iter().map(|(&id, player)| FromServer::Player(id, player.name.clone()));
        let worn = self.common.avatars.present.worn.iter().map(|(&id, worn)| FromServer::Wearing(id, worn.clone()));
        players.chain(worn).collect()
    }

    /// All that a newcomer to `place` has to be told of it.
    pub(super) fn place_for(&self, place: PlaceId, manifest: &Manifest) -> Vec<FromServer> {
        let mut messages = self.level_difference(place, manifest);
        let pawns = self.pawns.iter().filter(|pawn| pawn.place == place);
        messages.extend(pawns.map(|pawn| FromServer::Pawn(pawn.id, pawn.info.clone())));
        let news = self.sites[&place].entities.replica.as_news();
        messages.extend((!news.is_empty()).then_some(FromServer::News(Tick(0), news)));
        messages
    }

    /// Sends a client its place, and makes it a player if it is not one yet.
    pub(super) fn admit(&mut self, id: PlayerId, manifest: &Manifest) {
        self.tell_news();
        let Some(Peer { stage: Stage::Joined(guest), .. }) = self.peers.get_mut(&id) else { return };
        if guest.arrived || guest.visit != manifest.visit {
            return;
        }
        guest.arrived = true;
        let (place, is_new) = (guest.place, !std::mem::replace(&mut guest.is_player, true));
        let roster = if is_new { self.roster() } else { Vec::new() };
        roster.iter().chain(&self.place_for(place, manifest)).for_each(|message| self.tell(id, message));
        let Some(Guest { hello, challenge, .. }) = self.guest(id).filter(|_| is_new) else { return };
        let (name, scale, key) = (hello.name.clone(), hello.scale, &hello.public_key);
        let fingerprint = challenge.verifies(key, 0, "", &hello.signature).then(|| fingerprint(key));
        self.add_player(id, &name, if (MIN_SCALE..=MAX_SCALE).contains(&scale) { scale } else { 1.0 }, fingerprint);
        self.tell_authority(id);
    }
}
