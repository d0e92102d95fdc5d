//! Connections: the handshake, and what clients send.

use super::Server;
use super::snapshots::Feed;
use crate::common::Allowance;
use crate::limits::{CLIENT_COMMAND_RATE, CLIENT_PACKET_RATE, MAX_CLIENT_MESSAGE_BYTES, MAX_PEERS};
use crate::protocol::{
    Channel, FromClient, FromServer, Hello, InputPacket, Manifest, PROTOCOL, Packet, Record, Welcome,
};
use crate::{Event, PlaceId, PlayerId};
use surefoot_sim::mover::{Input, MAX_SCALE, MIN_SCALE};
use surefoot_wire::{BitReader, Projection, Section, WireError, message};

/// Until a peer has been welcomed, its messages are this small.
const MAX_GREETING_BYTES: usize = 16 << 10;

pub(super) struct Peer {
    nonce: u32,
    pub channel: Channel,
    packets: Allowance,
    commands: Allowance,
    pub stage: Stage,
}

pub(super) enum Stage {
    Greeting,
    Joined(Box<Guest>),
    /// It has been told goodbye, and is no longer listened to.
    Dismissed,
}

pub(super) struct Guest {
    hello: Hello,
    input_projection: Projection,
    pub place: PlaceId,
    pub visit: u8,
    /// It has been sent the place, so it is sent the place's edits, pawns and snapshots.
    pub arrived: bool,
    pub feed: Feed,
}

impl Peer {
    /// Whether it is sent news of `place`, or with `None` news of the whole world.
    pub fn hears(&self, place: Option<PlaceId>) -> bool {
        matches!(&self.stage, Stage::Joined(guest) if guest.arrived && place.is_none_or(|place| place == guest.place))
    }
}

impl Server {
    pub(crate) fn handle_packet(&mut self, from: PlayerId, packet: Packet) -> Result<(), WireError> {
        if !self.hosting || from == PlayerId::HOST {
            return Ok(());
        }
        if let Packet::Ping { nonce, .. } = packet
            && self.peers.get(&from).is_none_or(|peer| peer.nonce != nonce && !matches!(peer.stage, Stage::Dismissed))
        {
            self.begin_conversation(from, nonce)?;
        }
        let Some(peer) = self.peers.get_mut(&from).filter(|peer| !matches!(peer.stage, Stage::Dismissed)) else {
            return Ok(());
        };
        // The stream paces itself, and cannot do without any of its packets.
        if !packet.is_reliable() && !peer.packets.take(1.0, self.common.now, CLIENT_PACKET_RATE) {
            return Err(WireError::OverLimit { what: "the packet rate", limit: CLIENT_PACKET_RATE.0 as usize });
        }
        match packet {
            Packet::Ping { serial, .. } => {
                self.common.send(from, &Packet::Pong { nonce: self.nonce, serial, tick: self.tick })
            }
            Packet::Input(mut reader) => self.handle_input(from, &mut reader)?,
            packet => {
                peer.channel.handle(&packet);
                self.read_messages(from).inspect_err(|error| {
                    self.dismiss(from, format!("The server could not read this game's data: {error}."))
                })?;
            }
        }
        Ok(())
    }

    fn begin_conversation(&mut self, from: PlayerId, nonce: u32) -> Result<(), WireError> {
        // The allowances outlive a conversation, or starting a new one would refill them.
        let (packets, mut commands) =
            self.peers.get(&from).map_or((Allowance::FULL, Allowance::FULL), |it| (it.packets, it.commands));
        if !commands.take(CLIENT_COMMAND_RATE.0, self.common.now, CLIENT_COMMAND_RATE) {
            return Err(WireError::OverLimit { what: "the rate of rejoining", limit: 1 });
        }
        self.handle_disconnect(from);
        if self.peers.len() >= MAX_PEERS {
            return Err(WireError::OverLimit { what: "the number of peers", limit: MAX_PEERS });
        }
        self.peers
            .insert(from, Peer { nonce, channel: Channel::new(nonce), packets, commands, stage: Stage::Greeting });
        Ok(())
    }

    pub(crate) fn handle_disconnect(&mut self, id: PlayerId) {
        if self.peers.remove(&id).is_some() {
            self.remove_player(id);
        }
    }

    /// Ends a client's session, and tells it why.
    pub fn dismiss(&mut self, id: PlayerId, reason: String) {
        let Some(peer) = self.peers.get_mut(&id).filter(|peer| !matches!(peer.stage, Stage::Dismissed)) else { return };
        peer.stage = Stage::Dismissed;
        peer.channel.push(&FromServer::Goodbye(reason));
        peer.channel.flush(id, &mut self.common);
        self.common.events.push_back(Event::Drop(id));
        self.remove_player(id);
    }

    /// Tells every client that the server is closing, and forgets them.
    pub(crate) fn dismiss_all(&mut self, reason: &str) {
        for id in self.peers.keys().copied().collect::<Vec<_>>() {
            self.dismiss(id, reason.into());
        }
        self.peers.clear();
    }

    pub(super) fn flush_streams(&mut self) {
        let mut failed = Vec::new();
        for (&id, peer) in &mut self.peers {
            peer.channel.flush(id, &mut self.common);
            failed.extend(peer.channel.failure.take().map(|error| (id, error)));
        }
        for (id, error) in failed {
            tracing::warn!("player {} was dropped, because {error}", id.0);
            self.dismiss(id, format!("The server could not send this world: {error}."));
        }
    }

    fn handle_input(&mut self, from: PlayerId, reader: &mut BitReader) -> Result<(), WireError> {
        let Some(Peer { stage: Stage::Joined(guest), .. }) = self.peers.get_mut(&from) else { return Ok(()) };
        let packet = InputPacket::read(reader, self.tick, &guest.hello.input, &guest.input_projection)?;
        if packet.visit == guest.visit {
            guest.feed.acknowledge(packet.acknowledged);
            let next_tick = self.tick + 1;
            if let Some(pawn) =
                self.players.get(&from).and_then(|player| player.pawn).and_then(|pawn| self.pawn_mut(pawn))
            {
                pawn.inputs.receive(&packet, next_tick);
            }
        }
        Ok(())
    }

    fn read_messages(&mut self, from: PlayerId) -> Result<(), WireError> {
        while let Some(peer) = self.peers.get_mut(&from) {
            let limit = match &peer.stage {
                Stage::Dismissed => break,
                Stage::Joined(guest) if !guest.arrived => MAX_CLIENT_MESSAGE_BYTES,
                _ => MAX_GREETING_BYTES,
            };
            let Some(bytes) = peer.channel.poll_message(limit)? else { break };
            let allowed = peer.commands.take(1.0, self.common.now, CLIENT_COMMAND_RATE);
            match message::decode::<_, MAX_CLIENT_MESSAGE_BYTES>(&bytes)? {
                FromClient::Protocol(PROTOCOL) => {}
                FromClient::Protocol(theirs) => {
                    let older = if theirs < PROTOCOL { "this game" } else { "the server" };
                    self.dismiss(
                        from,
                        format!("The server speaks protocol {PROTOCOL} and this game {theirs}. Update {older}."),
                    );
                }
                FromClient::Hello(hello) => self.welcome(from, hello)?,
                FromClient::Manifest(manifest) => self.admit(from, &manifest),
                FromClient::Name(name) if allowed => self.rename(from, &name),
                FromClient::Command(line) if allowed => self.execute_remote(from, &line),
                FromClient::Name(_) | FromClient::Command(_) => self.common.stats.packets_refused += 1,
                FromClient::Bye => self.handle_disconnect(from),
            }
        }
        Ok(())
    }

    fn welcome(&mut self, id: PlayerId, hello: Hello) -> Result<(), WireError> {
        hello.input.validate()?;
        self.refresh();
        let joining =
            self.peers.values().filter(|peer| matches!(&peer.stage, Stage::Joined(guest) if !guest.arrived)).count();
        let limit = self.common.settings.server.max_players;
        if (self.players.len() + joining) as i64 >= limit {
            self.dismiss(id, format!("The server is full: it takes {limit} players."));
        }
        let Some(peer) = self.peers.get_mut(&id).filter(|peer| matches!(peer.stage, Stage::Greeting)) else {
            return Ok(());
        };
        let name = |row: u32| self.common.prefs.entries()[row as usize].declaration.name.clone();
        let settings = self.world_table.rows().map(|(row, cells)| (row, name(row), cells.to_vec())).collect();
        peer.channel.push(&FromServer::Welcome(Welcome { player: id, schema: self.schema.clone(), settings }));
        peer.channel.push(&FromServer::Enter { visit: 0 });

        let ours: Section = Input::section(&hello.input.name);
        let input_projection = Projection::new(std::slice::from_ref(&hello.input), &ours);
        let feed = Feed::new(self.world_table.clone());
        peer.stage = Stage::Joined(Box::new(Guest {
            hello,
            input_projection,
            place: PlaceId::DEFAULT,
            visit: 0,
            arrived: false,
            feed,
        }));
        Ok(())
    }

    /// Sends a client its place, and makes it a player.
    fn admit(&mut self, id: PlayerId, manifest: &Manifest) {
        let Some(Peer { stage: Stage::Joined(guest), .. }) = self.peers.get_mut(&id) else { return };
        if guest.arrived || guest.visit != manifest.visit {
            return;
        }
        guest.arrived = true;
        let (place, name, scale) = (guest.place, guest.hello.name.clone(), guest.hello.scale);
        let mut messages = self.level_difference(place, manifest);
        messages.extend(self.players.iter().map(|(&id, player)| FromServer::Player(id, player.name.clone())));
        messages.extend(
            self.pawns
                .iter()
                .filter(|pawn| pawn.place == place)
                .map(|pawn| FromServer::Pawn(pawn.id, pawn.info.clone())),
        );
        if let Some(peer) = self.peers.get_mut(&id) {
            messages.iter().for_each(|message| peer.channel.push(message));
        }
        self.add_player(id, &name, if (MIN_SCALE..=MAX_SCALE).contains(&scale) { scale } else { 1.0 });
    }
}
