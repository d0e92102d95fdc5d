//! Connections, and what clients send over them.

use super::Server;
use super::feed::Feed;
use crate::allowance::Allowance;
use crate::identity::Challenge;
use crate::limits::{
    CLIENT_COMMAND_RATE, CLIENT_JOIN_RATE, CLIENT_PACKET_RATE, CLIENT_STREAM_RATE, DIAGNOSTIC_RATE, JOIN_SECONDS,
    MAX_CLIENT_MESSAGE_BYTES, MAX_PEERS,
};
use crate::protocol::{
    Channel, FromClient, FromServer, Hello, InputFormat, InputPacket, Packet, StateHasher, is_of_visit,
};
use crate::{Code, Event, PlaceId, PlayerId};
use std::sync::Arc;
use surefoot_prefs::Access;
use surefoot_wire::{BitReader, WireError, message};

/// A peer's messages are this small, except while the server waits for its manifest.
const MAX_USUAL_MESSAGE_BYTES: usize = 16 << 10;

pub(super) struct Peer {
    nonce: u32,
    pub channel: Channel,
    packets: Allowance,
    commands: Allowance,
    chunks: Allowance,
    reports: Allowance,
    /// When it first spoke, or set out for its place, in real seconds.
    pub since: f64,
    was_throttled: bool,
    pub stage: Stage,
}

pub(super) enum Stage {
    Greeting,
    Challenged(Challenge),
    Joined(Box<Guest>),
    /// It has been told goodbye, and is no longer listened to.
    Dismissed,
}

pub(super) struct Guest {
    pub hello: Hello,
    pub challenge: Challenge,
    /// Of its latest signed command. One that is not later is a replay.
    pub last_serial: u64,
    /// Shared with the other guests that have the same.
    pub input_format: Arc<InputFormat>,
    pub hasher: StateHasher,
    pub place: PlaceId,
    pub visit: u8,
    /// It has been sent the place, so it is sent the place's edits, pawns and snapshots.
    pub arrived: bool,
    /// It has arrived somewhere before.
    pub is_player: bool,
    pub feed: Feed,
}

impl Peer {
    /// Whether it is sent news of `place`, or with `None` news of the whole world.
    pub fn hears(&self, place: Option<PlaceId>) -> bool {
        matches!(&self.stage, Stage::Joined(guest) if place.map_or(guest.is_player, |place| guest.arrived && place == guest.place))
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
        // The stream cannot do without any of its packets, so too many of those end it.
        if packet.is_reliable() && !peer.chunks.take(1.0, self.common.now, CLIENT_STREAM_RATE) {
            self.dismiss(from, "This game sent more than the server accepts.".into());
            return Err(WireError::OverLimit { what: "the stream's rate", limit: CLIENT_STREAM_RATE.0 as usize });
        }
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
        let now = self.common.now;
        self.joins.retain(|_, allowance| allowance.is_recent(now, CLIENT_JOIN_RATE.1 / CLIENT_JOIN_RATE.0));
        if !commands.take(CLIENT_COMMAND_RATE.0, now, CLIENT_COMMAND_RATE)
            || !self.joins.entry(from).or_default().take(1.0, now, CLIENT_JOIN_RATE)
        {
            return Err(WireError::OverLimit { what: "the rate of rejoining", limit: 1 });
        }
        self.handle_disconnect(from);
        if self.peers.len() >= MAX_PEERS {
            return Err(WireError::OverLimit { what: "the number of peers", limit: MAX_PEERS });
        }
        self.peers.insert(
            from,
            Peer {
                nonce,
                channel: Channel::new(nonce),
                packets,
                commands,
                chunks: Allowance::FULL,
                reports: Allowance::FULL,
                since: now,
                was_throttled: false,
                stage: Stage::Greeting,
            },
        );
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
        tracing::debug!("peer {} was told: {reason}", id.0);
        peer.channel.push(&FromServer::Goodbye(reason));
        peer.channel.flush(id, &mut self.common);
        self.common.events.push_back(Event::Drop(id));
        self.remove_player(id);
    }

    pub fn has_dismissed(&self, id: PlayerId) -> bool {
        self.peers.get(&id).is_some_and(|peer| matches!(peer.stage, Stage::Dismissed))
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
            if let Some(error) = peer.channel.failure.take() {
                self.common.diagnostics.report(
                    Code::PlayerDropped,
                    &format!("player {}", id.0),
                    format!("player {} was dropped, because {error}", id.0),
                );
                failed.push((id, format!("The server could not send this world: {error}.")));
            } else if !matches!(&peer.stage, Stage::Joined(guest) if guest.arrived)
                && self.common.now - peer.since > JOIN_SECONDS
            {
                failed.push((id, format!("Joining took more than {JOIN_SECONDS} seconds.")));
            }
        }
        failed.into_iter().for_each(|(id, reason)| self.dismiss(id, reason));
    }

    pub(super) fn guest(&self, id: PlayerId) -> Option<&Guest> {
        if let Stage::Joined(guest) = &self.peers.get(&id)?.stage { Some(guest) } else { None }
    }

    /// In seconds. The host has none.
    pub fn round_trip(&self, id: PlayerId) -> Option<f64> {
        self.guest(id).map(|guest| guest.feed.round_trip)
    }

    pub(crate) fn mean_round_trip(&self) -> f64 {
        let all = || self.peers.keys().filter_map(|&id| self.round_trip(id));
        all().sum::<f64>() / all().count().max(1) as f64
    }

    fn handle_input(&mut self, from: PlayerId, reader: &mut BitReader) -> Result<(), WireError> {
        let Some(Peer { stage: Stage::Joined(guest), .. }) = self.peers.get_mut(&from) else { return Ok(()) };
        let packet = InputPacket::read(reader, self.tick, &guest.input_format)?;
        if guest.arrived && is_of_visit(packet.visit, guest.visit) {
            guest.feed.acknowledge(packet.acknowledged, self.common.now);
            let next_tick = self.acting_tick() + 1;
            if let Some(pawn) =
                self.players.get(&from).and_then(|player| player.pawn).and_then(|pawn| self.pawn_mut(pawn))
            {
                pawn.inputs.receive(&packet, next_tick);
            }
        }
        Ok(())
    }

    /// Authority belongs to each signed command, never to the connection.
    fn accept_command(&mut self, from: PlayerId, line: String, serial: u64, signature: &[u8]) {
        let is_operator = self.has_authority(from);
        let Some(Peer { stage: Stage::Joined(guest), .. }) = self.peers.get_mut(&from) else { return };
        let is_signed = is_operator
            && serial > guest.last_serial
            && guest.challenge.verifies(&guest.hello.public_key, serial, &line, signature);
        if is_signed {
            guest.last_serial = serial;
        }
        self.remote_commands.push((from, if is_signed { Access::Operator } else { Access::Guest }, line));
    }

    fn read_messages(&mut self, from: PlayerId) -> Result<(), WireError> {
        while let Some(peer) = self.peers.get_mut(&from) {
            let limit = match &peer.stage {
                Stage::Dismissed => break,
                Stage::Joined(guest) if !guest.arrived => MAX_CLIENT_MESSAGE_BYTES,
                _ => MAX_USUAL_MESSAGE_BYTES,
            };
            let Some(bytes) = peer.channel.poll_message(limit)? else { break };
            let message = message::decode::<_, MAX_CLIENT_MESSAGE_BYTES>(&bytes)?;
            let allowed = match message {
                FromClient::Report(..) => peer.reports.take(0.5, self.common.now, DIAGNOSTIC_RATE) && peer.hears(None),
                _ => peer.commands.take(1.0, self.common.now, CLIENT_COMMAND_RATE),
            };
            peer.was_throttled &= !allowed;
            match message {
                FromClient::Report(code, subject, cause) => match Code::named(&code).filter(|_| allowed) {
                    Some(code) => self.common.diagnostics.add(Some(from), code, &subject, &cause),
                    None => self.common.stats.packets_refused += 1,
                },
                FromClient::Protocol(protocol) => self.challenge(from, protocol),
                FromClient::Hello(hello) => self.welcome(from, hello)?,
                FromClient::Manifest(manifest) => self.admit(from, &manifest),
                FromClient::Name(name) if allowed => self.rename(from, &name),
                FromClient::Command { line, serial, signature } if allowed => {
                    self.accept_command(from, line, serial, &signature)
                }
                FromClient::Wear(avatar) if allowed && self.players.contains_key(&from) => {
                    drop(self.common.avatars.present.wishes.insert(from, avatar))
                }
                FromClient::Name(_) | FromClient::Command { .. } | FromClient::Wear(_) => {
                    self.common.stats.packets_refused += 1;
                    if !std::mem::replace(&mut peer.was_throttled, true) {
                        peer.channel.push(&FromServer::Notice("too many commands at once: some were dropped".into()));
                    }
                }
                FromClient::Names(pawn, names) => self.check_names(from, pawn, &names),
                FromClient::Bye => self.handle_disconnect(from),
            }
        }
        Ok(())
    }
}
