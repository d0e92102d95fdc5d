//! Peers of another build, written by hand, against a real server and a real client.

use super::*;
use crate::common::Common;
use crate::identity::Challenge;
use crate::{Event, PawnId, PawnInfo, PlayerId, Session, registry};
use glam::DVec3;
use surefoot_sim::Tick;
use surefoot_sim::mover::{Angle, Input, PawnState};
use surefoot_wire::{Basis, Coding, Delta, DeltaCache, Field, Projection, Schema, Section, Table, message, write_row};

const GUEST: PlayerId = PlayerId(2);

struct Stranger {
    id: PlayerId,
    common: Common,
    channel: Channel,
    ours: Session,
}

impl Stranger {
    fn say(&mut self, message: &impl serde::Serialize) {
        self.channel.push(message);
        self.channel.flush(self.id, &mut self.common);
        self.common.outbox.drain(..).for_each(|packet| self.ours.handle_packet(self.id, &packet.bytes));
    }

    /// Runs a frame of our session, and returns its messages.
    fn listen<T: serde::de::DeserializeOwned>(&mut self) -> Vec<T> {
        self.ours.advance(1.0 / 60.0);
        while let Some(packet) = self.ours.poll_transmit() {
            self.channel.handle(&Packet::decode(&packet.bytes).unwrap());
        }
        let messages = std::iter::from_fn(|| self.channel.poll_message(1 << 20).unwrap());
        messages.map(|bytes| message::decode::<_, { 1 << 20 }>(&bytes).unwrap()).collect()
    }

    fn ending(&mut self) -> Option<String> {
        std::iter::from_fn(|| self.ours.poll_event())
            .find_map(|it| if let Event::Ended(why) = it { Some(why) } else { None })
    }

    /// A client that has said `hello`. Also returns what it was told.
    fn client(protocol: u32, hello: impl FnOnce(&mut Hello)) -> (Self, Vec<FromServer>) {
        let (common, mut ours) = (Common::new(registry(), [1; 32]), Session::new(registry(), [2; 32]));
        ours.host();
        ours.handle_packet(GUEST, &Packet::Ping { nonce: 7, serial: 0 }.encode());
        let mut stranger = Self { id: GUEST, common, channel: Channel::new(7), ours };
        let mut greeting = Hello {
            name: "Stranger".into(),
            scale: 1.0,
            input: Input::section("input"),
            state: state_section(),
            movement: *MOVEMENT,
            public_key: [0; 32],
            signature: Vec::new(),
            password_proof: [0; 32],
        };
        hello(&mut greeting);
        for message in
            [FromClient::Protocol(protocol), FromClient::Hello(greeting), FromClient::Manifest(Manifest::default())]
        {
            stranger.say(&message);
        }
        let told = stranger.listen();
        (stranger, told)
    }

    /// A server that has welcomed our client, and announced its pawn and one more.
    fn server(schema: &Schema, settings: Vec<(u32, String, Vec<u64>)>, digest: u64) -> Self {
        let (common, mut ours) = (Common::new(registry(), [1; 32]), Session::new(registry(), [2; 32]));
        ours.join("stranger".into());
        ours.advance(0.0);
        let ping = ours.poll_transmit().unwrap();
        let Ok(Packet::Ping { nonce, serial }) = Packet::decode(&ping.bytes) else {
            panic!("a client starts with a ping")
        };
        ours.handle_packet(PlayerId::HOST, &Packet::Pong { nonce: 1, serial, tick: Tick(100) }.encode());
        let challenge = Challenge { server: common.identity.fingerprint(), player: GUEST, nonce: [0; 32] };
        let mut stranger = Self { id: PlayerId::HOST, common, channel: Channel::new(nonce), ours };
        let messages = [
            FromServer::Challenge(challenge),
            FromServer::Welcome(Welcome { player: GUEST, schema: schema.clone(), settings }),
            FromServer::Enter { visit: 0, place: "main".into(), tick: Tick(0), arrival: None },
            FromServer::Level { maps: Vec::new(), digest, stale: Vec::new(), edits: Vec::new() },
            FromServer::Pawn(PawnId(0), PawnInfo::of(GUEST)),
            FromServer::Pawn(PawnId(1), PawnInfo::of(PlayerId::HOST)),
        ];
        messages.iter().for_each(|message| stranger.say(message));
        stranger
    }
}

/// In another order, with a field of every coding that we lack.
fn with_more(mut section: Section) -> Section {
    let codings =
        [Coding::Bits(5), Coding::Float, Coding::Delta { width: 9, usual: 2 }, Coding::Smooth { width: 20, usual: 3 }];
    section.fields.reverse();
    for (index, coding) in codings.into_iter().enumerate() {
        section
            .fields
            .insert(index.min(section.fields.len()), Field { name: format!("new{index}"), coding, default: 0 });
    }
    section
}

fn with_fewer(mut section: Section) -> Section {
    section.fields.retain(|field| !["pitch", "footsteps", "eyeHeight"].contains(&field.name.as_str()));
    section
}

/// `record` in the stranger's fields. Those that we lack hold 3.
fn row_for<T: Record<N>, const N: usize>(record: &T, theirs: &Section) -> Vec<u64> {
    let (projection, row) = (Projection::new(&[T::section(&theirs.name)], theirs), record.to_row());
    projection.apply(&row).zip(projection.shared()).map(|(cell, is_shared)| if is_shared { cell } else { 3 }).collect()
}

type Change = fn(Section) -> Section;
/// With the pitch that arrives when 1024 is meant.
const BUILDS: [(Change, i16); 2] = [(with_more, 1024), (with_fewer, 0)];

#[test]
fn a_client_reads_a_server_that_has_more_fields_or_fewer() {
    for (change, pitch) in BUILDS {
        let mut theirs = Schema(
            schema()
                .0
                .into_iter()
                .filter(|it| !["overrides", "props", "entities"].contains(&it.name.as_str()))
                .map(change)
                .rev()
                .collect(),
        );
        theirs.0.insert(1, Section { name: "weather".into(), ..with_more(Input::section("")) });
        let setting =
            |value: f64| row_for(&Setting::of(&surefoot_prefs::Value::Float(value), &[]).unwrap(), &theirs.0[3]);
        let settings = vec![(0, "world.unheardOf".into(), setting(1.0)), (5, "world.gravity".into(), setting(0.0))];
        let mut stranger = Stranger::server(&theirs, settings.clone(), 0);

        let own = PawnState { yaw: Angle(512), pitch: Angle(1024), ..PawnState::at(DVec3::new(1.1, 2.2, 3.3)) };
        let rules = &stranger.ours.settings().rules;
        let seen =
            Seen::of(&PawnState { position: DVec3::splat(9.0), ..own }, rules, surefoot_sim::level::ColliderId::NONE);
        let table = |id, row: Vec<u64>| Table::from_iter([(id, row.into())]);
        let (empty, world) = (Table::default(), settings.into_iter().map(|(id, _, row)| (id, row.into())).collect());
        let tables = [
            (table(1, row_for(&seen, &theirs.0[0])), &empty),
            (table(4, vec![1; theirs.0[1].fields.len()]), &empty),
            (table(0, row_for(&own, &theirs.0[2])), &empty),
            (Table::clone(&world), &world),
        ];
        let (baseline, older, dispute, newest_input) = Default::default();
        let header = SnapshotHeader {
            visit: 0,
            tick: Tick(100),
            spacing: 1,
            baseline,
            older,
            dispute,
            state_parts: 0,
            newest_input,
        };
        let (mut writer, cache) = (header.write(), &mut DeltaCache::default());
        for ((table, baseline), section) in tables.iter().zip(&theirs.0) {
            Delta::new(table, Basis::of(baseline), section, cache).write(cache, &mut writer);
        }
        stranger.ours.handle_packet(PlayerId::HOST, &writer.finish());
        stranger.listen::<FromClient>();

        assert_eq!((stranger.ending(), stranger.ours.stats().packets_refused), (None, 0));
        assert_eq!(stranger.ours.settings().rules.values.gravity, 0.0);
        assert_eq!(stranger.ours.look().hable()[..6], [0.15, 0.5, 0.1, 0.2, 0.02, 0.3], "the published curve");
        let predicted = stranger.ours.client().unwrap().state().unwrap();
        assert_eq!((predicted.position, predicted.yaw, predicted.pitch), (own.position, own.yaw, Angle(pitch)));
        let other = stranger.ours.appearance(PawnId(1)).unwrap();
        assert_eq!(
            (other.position, other.pitch, other.eye_height as f32),
            (DVec3::splat(9.0), Angle(pitch).radians(), 1.63)
        );
    }
}

#[test]
fn a_server_reads_and_agrees_with_a_client_that_has_more_fields_or_fewer() {
    for (change, pitch) in BUILDS {
        let (input, state) = (change(Input::section("input")), change(state_section()));
        let (mut stranger, _) =
            Stranger::client(PROTOCOL, |hello| (hello.input, hello.state) = (input.clone(), state.clone()));
        stranger.ours.execute("world.gravity 0");
        let server = stranger.ours.server_mut().unwrap();
        let pawn = server.spawn(PawnInfo::of(GUEST), None).unwrap();
        server.step(5);
        let predicted = PawnState { yaw: Angle(512), pitch: Angle(pitch), ..*server.state(pawn).unwrap() };

        // The stranger hashes the fields that both have, in the order of their names.
        let mut cells: Vec<_> = state.fields.iter().map(|field| &field.name).zip(row_for(&predicted, &state)).collect();
        cells.retain(|(name, _)| !name.starts_with("new"));
        cells.sort();
        let hash =
            xxhash_rust::xxh3::xxh3_64(&cells.iter().flat_map(|(_, cell)| cell.to_le_bytes()).collect::<Vec<_>>());
        let mut writer = Packet::begin(Packet::INPUT, 0);
        for (bits, value) in [(3, 0), (2, 0), (16, server.tick().0 + 1), (1, 0), (16, hash & 0xffff), (1, 0)] {
            writer.bits(bits, value);
        }
        writer.small(2, 1);
        let row = row_for(&Input { yaw: Angle(512), pitch: Angle(1024), ..Input::default() }, &input);
        write_row(&row, &input.defaults(), (&[], input::trend(0)), &input, &mut writer);
        stranger.ours.handle_packet(GUEST, &writer.finish());
        stranger.ours.advance(1.0 / 60.0);

        assert_eq!(stranger.ours.server().unwrap().state(pawn), Some(&predicted));
        let snapshot = std::iter::from_fn(|| stranger.ours.poll_transmit()).find(|packet| !packet.reliable).unwrap();
        let Ok(Packet::Snapshot(mut reader)) = Packet::decode(&snapshot.bytes) else { panic!("it is no snapshot") };
        assert_eq!(SnapshotHeader::read(&mut reader, Tick(0)).unwrap().dispute, None);
    }
}

#[test]
fn a_peer_that_cannot_agree_is_told_why() {
    let goodbye = |(_, told): (Stranger, Vec<FromServer>)| {
        told.into_iter()
            .find_map(|it| if let FromServer::Goodbye(why) = it { Some(why) } else { None })
            .unwrap_or_default()
    };
    assert_eq!(goodbye(Stranger::client(PROTOCOL, |_| {})), "");
    assert!(goodbye(Stranger::client(PROTOCOL + 1, |_| {})).ends_with("Update the server."));
    assert!(goodbye(Stranger::client(PROTOCOL, |hello| hello.movement += 1)).contains("moves players differently"));
    assert!(
        goodbye(Stranger::client(PROTOCOL, |hello| hello.input.fields[0].coding = Coding::Bits(0)))
            .contains("impossible width")
    );
    assert!(Stranger::server(&schema(), Vec::new(), 1).ending().unwrap().contains("the same collision"));
}
