//! A guest in a server's world: it predicts its own pawn and interpolates the others.

mod clock;
mod credentials;
mod entities;
mod level;
mod link;
mod messages;
mod played;
mod predictor;
mod props;
mod snapshots;
mod state_parts;
mod travel;
mod turns;

use crate::allowance::Allowance;
use crate::common::Common;
use crate::game::Turn;
use crate::identity::Challenge;
use crate::limits::{DIAGNOSTIC_RATE, INPUT_RATE, INTERRUPTION_SECONDS, MAX_CATCH_UP_SECONDS, MAX_SILENCE_SECONDS};
use crate::protocol::{Channel, FromClient, InputPacket, PROTOCOL, Packet, Record};
use crate::remote::Remote;
use crate::settings::Overrides;
use crate::{Appearance, ClientPrefs, Controls, Event, PawnId, PawnInfo, PlaceId, PlayerId, Session};
use clock::{Clock, Timing};
use level::Level;
use link::Link;
use predictor::Predictor;
use snapshots::Decoder;
use std::collections::BTreeMap;
use std::sync::Arc;
use surefoot_prefs::Layer;
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Crowd, Place};
use surefoot_sim::mover::{Input, Rules};
use surefoot_wire::{Section, WireError};

/// A pawn that the server has announced.
struct Known {
    info: PawnInfo,
    remote: Remote,
    /// The game has been told of it.
    shown: bool,
}

/// A guest in a server's world. Most of what a game needs of it is on [`Session`].
pub struct Client {
    pub(crate) common: Common,
    /// Where the server was reached.
    pub(crate) address: String,
    link: Link,
    challenge: Option<Challenge>,
    /// Of the latest command.
    serial: u64,
    /// The server lists this player as an operator.
    pub(crate) is_operator: bool,
    channel: Channel,
    input_section: Section,
    /// Known from the welcome on.
    pub(crate) player: Option<PlayerId>,
    decoder: Option<Decoder>,
    /// The count of its visits to places, and the server's tick as this one began.
    visit: Option<(u8, Tick)>,
    passage: travel::Passage,
    traveller: Option<travel::Traveller>,
    report_allowance: Allowance,
    level: Level,
    pub(crate) players: BTreeMap<PlayerId, String>,
    pawns: BTreeMap<PawnId, Known>,
    crowd: Crowd,
    candidates: Candidates,
    pub(crate) overrides: Overrides,
    /// The world's rules with this player's overrides.
    rules: Arc<Rules>,
    clock: Option<Clock>,
    predictor: Option<Predictor>,
    /// The turn that is open, and its input.
    turn: Option<(Turn, Input)>,
    /// The latest tick as this frame began, and the first whose input can still reach the server in time.
    frame_start: (Tick, Tick),
    /// The fractional tick at which the last frame drew the others, which is what the player is aiming at.
    seen_time: f64,
    state_parts: state_parts::StateParts,
    played: played::Played,
    entities: entities::Entities,
    input_allowance: Allowance,
    /// The newest input and snapshot that the server has been told of, and when.
    reported: (Tick, Option<Tick>, f64),
    /// When its clock last jumped.
    jumped_at: f64,
    /// Seconds since the server was heard, not counting this machine's own stalls.
    silence: f64,
    /// When it gives up on a world that has never answered.
    pub(crate) deadline: f64,
    /// The server, if that is a recording.
    pub(crate) playback: Option<Session>,
    ended: bool,
}

impl Client {
    /// `place` is the level as this machine has it. The server will send what differs.
    pub(crate) fn new(mut common: Common, place: Place, address: String) -> Self {
        let link = Link::new(common.fresh_nonce());
        Self {
            channel: Channel::new(link.nonce),
            address,
            link,
            challenge: None,
            serial: 0,
            is_operator: false,
            input_section: Input::section("input"),
            player: None,
            decoder: None,
            visit: None,
            passage: travel::Passage::Waiting,
            traveller: None,
            report_allowance: Allowance::FULL,
            level: Level::new(PlaceId::DEFAULT_NAME.into(), place),
            players: BTreeMap::new(),
            pawns: BTreeMap::new(),
            crowd: Crowd::default(),
            candidates: Candidates::default(),
            overrides: Overrides::new(),
            rules: common.settings.rules.clone(),
            clock: None,
            predictor: None,
            turn: None,
            frame_start: Default::default(),
            seen_time: 0.0,
            state_parts: Default::default(),
            played: Default::default(),
            entities: Default::default(),
            input_allowance: Allowance::FULL,
            reported: (Tick(0), None, 0.0),
            jumped_at: f64::NEG_INFINITY,
            silence: 0.0,
            deadline: f64::INFINITY,
            playback: None,
            ended: false,
            common,
        }
    }

    /// Says goodbye, and takes back all that the server gave.
    pub(crate) fn close(mut self) -> (Common, Place) {
        if self.link.server_nonce.is_some() && !self.ended {
            self.send(&FromClient::Bye);
            self.channel.flush(PlayerId::HOST, &mut self.common);
        }
        self.common.events.extend(self.players.keys().map(|&id| Event::PlayerLeft(id)));
        self.common
            .events
            .extend(self.pawns.iter().filter(|(_, known)| known.shown).map(|(&id, _)| Event::PawnRemoved(id)));
        self.common.prefs.clear(Layer::Server, |_| true);
        self.common.refresh();
        self.common.maps.keep_only(|place| place == PlaceId::DEFAULT);
        (self.common, if self.level.id == PlaceId::DEFAULT { self.level.place } else { Place::default() })
    }

    /// The server's world was made anew on the same connection, so this client has to be too.
    pub(crate) fn is_outdated(&self) -> bool {
        self.link.server_replaced
    }

    /// The latest tick that has been predicted.
    pub fn tick(&self) -> Tick {
        self.clock.as_ref().map_or(Tick(0), |clock| clock.tick)
    }

    pub fn place(&self) -> &Place {
        &self.level.place
    }

    /// In seconds.
    pub fn round_trip(&self) -> f64 {
        self.link.round_trip()
    }

    /// The share of snapshots that have been lost of late.
    pub fn loss(&self) -> f64 {
        self.clock.as_ref().map_or(0.0, Clock::loss)
    }

    /// The fractional tick at which other pawns are drawn.
    pub fn remote_time(&self) -> f64 {
        self.clock.as_ref().map_or(0.0, Clock::remote_time)
    }

    pub(crate) fn fraction(&self) -> f64 {
        self.clock.as_ref().map_or(1.0, Clock::fraction)
    }

    pub(crate) fn send(&mut self, message: &FromClient) {
        self.channel.push(message);
    }

    pub(crate) fn handle_packet(&mut self, from: PlayerId, packet: Packet) -> Result<(), WireError> {
        // Another client can send to this one through the server's relay.
        if from != PlayerId::HOST || self.ended {
            return Ok(());
        }
        if std::mem::take(&mut self.silence) >= INTERRUPTION_SECONDS {
            self.common.events.push_back(Event::Recovered);
        }
        match packet {
            Packet::Pong { nonce, serial, tick } => {
                if self.link.handle_pong(nonce, serial, tick, self.common.now) {
                    self.send(&FromClient::Protocol(PROTOCOL));
                }
                Ok(())
            }
            Packet::Snapshot(mut reader) => self.handle_snapshot(&mut reader),
            Packet::StatePart { tick, index, bytes } => {
                self.state_parts.add(tick, index, bytes);
                Ok(())
            }
            packet => {
                self.channel.handle(&packet);
                self.read_messages()
                    .inspect_err(|error| self.end(format!("This game could not read the server's data: {error}.")))
            }
        }
    }

    fn notice_silence(&mut self, seconds: f64) {
        if self.link.server_nonce.is_none() && self.common.now > self.deadline {
            self.end(
                "The host is there, but no world answers. It may be another game, or have another network_id.".into(),
            );
        } else if self.silence > MAX_SILENCE_SECONDS {
            self.end("The host's world has stopped answering.".into());
        } else if self.player.is_some() {
            let was_heard = self.silence < INTERRUPTION_SECONDS;
            self.silence += seconds;
            self.common
                .events
                .extend((was_heard && self.silence >= INTERRUPTION_SECONDS).then_some(Event::Interrupted));
        }
    }

    pub(crate) fn end(&mut self, reason: String) {
        if !std::mem::replace(&mut self.ended, true) {
            self.common.events.push_back(Event::Ended(reason));
        }
    }

    pub(crate) fn refresh(&mut self) {
        let Some(old) = self.common.refresh() else { return };
        self.rules = self.common.settings.rules_with(&self.common.prefs, &self.overrides);
        let ClientPrefs { name, scale, .. } = self.common.settings.client.clone();
        if self.challenge.is_some() {
            if name != old.client.name {
                self.send(&FromClient::Name(crate::protocol::display_name(&name)));
            }
            if scale != old.client.scale {
                self.send_command(format!("scale {scale}"));
            }
        }
    }

    fn timing(&self) -> Timing {
        Timing {
            pace: self.common.settings.pace(),
            round_trip: self.link.round_trip(),
            is_uploading: self.common.avatars.is_uploading(self.common.now),
        }
    }

    pub(crate) fn begin_frame(&mut self, seconds: f64) {
        if self.ended {
            return;
        }
        self.refresh();
        let (seconds, timing) = (seconds.min(MAX_CATCH_UP_SECONDS), self.timing());
        self.notice_silence(seconds);
        let drawn = self.clock.as_ref().map(Clock::remote_time);
        self.clock.iter_mut().for_each(|clock| clock.advance(seconds, timing));
        self.apply_newest_snapshot();
        self.seen_time = drawn.unwrap_or(self.remote_time());
        self.frame_start =
            (self.tick(), self.clock.as_ref().map_or(Tick(0), |clock| clock.first_in_time(self.timing())));
        self.follow_remotes();
    }

    pub(crate) fn end_frame(&mut self) {
        if self.ended {
            return;
        }
        self.predictor
            .iter_mut()
            .for_each(|it| it.fade_correction(self.common.frame_seconds.min(MAX_CATCH_UP_SECONDS)));
        self.send_input();
        self.send_manifest();
        self.send_reports();
        if let Some(ping) = self.link.poll_ping(self.common.now) {
            self.common.send(PlayerId::HOST, &ping);
        }
        self.channel.flush(PlayerId::HOST, &mut self.common);
    }

    fn send_reports(&mut self) {
        let (diagnostics, now) = (self.common.diagnostics.clone(), self.common.now);
        let may_send = |this: &mut Self| {
            this.passage == travel::Passage::Arrived && this.report_allowance.take(1.0, now, DIAGNOSTIC_RATE)
        };
        while let Some(report) = diagnostics.poll_unsent(|| may_send(self)) {
            self.send(&FromClient::Report(report.code.name().into(), report.subject, report.cause));
        }
    }

    fn follow_remotes(&mut self) {
        let (time, own) = (self.remote_time(), self.own_pawn());
        for (&id, known) in &mut self.pawns {
            let visible = own == Some(id) || known.remote.is_visible();
            if visible != known.shown {
                known.shown = visible;
                self.common.events.push_back(if visible {
                    Event::PawnAdded(id, known.info.clone())
                } else {
                    Event::PawnRemoved(id)
                });
            }
            known.remote.pass(time, |cue| self.common.events.push_back(Event::Cue(id, cue)));
            // A replay goes back to what the player saw then.
            known.remote.forget_before(time - self.common.settings.longest_rewind());
        }
        self.show_news_until(time);
    }

    fn send_input(&mut self) {
        let (Some(clock), Some(decoder)) = (&self.clock, &self.decoder) else { return };
        let (now, acknowledged) = (self.common.now, decoder.newest());
        let unconfirmed = self.predictor.is_some() && clock.tick > clock.newest_input;
        // When ticks are slow, a lost input is sent again before the next tick comes.
        let has_news = match self.predictor {
            Some(_) => clock.tick != self.reported.0 || (unconfirmed && now - self.reported.2 >= 2.0 / INPUT_RATE),
            None => acknowledged != self.reported.1,
        };
        if !has_news || clock.is_behind() || !self.input_allowance.take(1.0, now, (INPUT_RATE, 2.0)) {
            return;
        }
        let count = clock.inputs_worth_sending(self.reported.0, self.timing());
        let inputs = self.predictor.as_ref().map(|predictor| predictor.newest_inputs(count)).unwrap_or_default();
        let state_hash =
            self.predictor.as_ref().map_or(0, |it| decoder.hasher.hash(&it.body.state, it.body.game.seed()) as u16);
        let claim = self.state().filter(|_| self.common.settings.server.forgiveness > 0.0).map(|state| state.position);
        let packet = InputPacket {
            claim,
            visit: self.visit.map_or(0, |(visit, _)| visit),
            epoch: clock.epoch,
            newest: clock.tick,
            acknowledged,
            state_hash,
            inputs,
        };
        self.reported = (clock.tick, acknowledged, now);
        let bytes = packet.encode(&self.input_section);
        self.common.stats.input_bytes += bytes.len() as u64;
        self.common.send_bytes(PlayerId::HOST, bytes, false);
    }

    pub(crate) fn own_pawn(&self) -> Option<PawnId> {
        self.predictor.as_ref().map(|predictor| predictor.id).or(self.traveller.as_ref().map(|traveller| traveller.id))
    }

    /// The predicted state of this player's pawn.
    pub fn state(&self) -> Option<&surefoot_sim::mover::PawnState> {
        self.predictor.as_ref().map(|predictor| &predictor.body.state)
    }

    pub(crate) fn pawn_ids(&self) -> impl Iterator<Item = PawnId> {
        self.pawns.iter().filter(|(_, known)| known.shown).map(|(&id, _)| id)
    }

    pub(crate) fn controls_mut(&mut self, id: PawnId) -> Option<&mut Controls> {
        let predicted = self.predictor.as_mut().map(|it| (it.id, &mut it.body));
        predicted
            .or(self.traveller.as_mut().map(|it| (it.id, &mut it.body)))
            .filter(|(own, _)| *own == id)?
            .1
            .controls
            .as_mut()
    }

    pub(crate) fn appearance(&self, id: PawnId) -> Option<Appearance> {
        match (&self.predictor, &self.traveller) {
            (_, Some(traveller)) if traveller.id == id => Some(traveller.body.appearance(&self.rules, 1.0)),
            (Some(predictor), _) if predictor.id == id => Some(predictor.appearance(&self.rules, self.fraction())),
            _ => {
                let platform_time = self.tick().0 as f64 - 1.0 + self.fraction();
                self.pawns.get(&id)?.remote.appearance(
                    self.remote_time(),
                    platform_time,
                    &self.level.place,
                    self.rules.tick_seconds,
                )
            }
        }
    }
}
