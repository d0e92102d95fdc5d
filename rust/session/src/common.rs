//! What a world keeps whether it is a server or a client.

use crate::avatars::Avatars;
use crate::console::Console;
use crate::diagnostics::{Diagnostics, FakeLink, Meter};
use crate::game::{Hitboxes, News};
use crate::identity::digest;
use crate::maps::Maps;
use crate::protocol::Packet;
use crate::{Event, Identity, PlayerId, Settings, Stats};
use std::collections::VecDeque;
use surefoot_prefs::Registry;

/// A packet to send.
#[derive(Clone, Debug)]
pub struct Transmit {
    pub to: PlayerId,
    pub bytes: Vec<u8>,
    /// It must arrive, in order with the other reliable packets.
    pub reliable: bool,
}

pub(crate) struct Common {
    pub prefs: Registry,
    pub settings: Settings,
    pub console: Console,
    pub identity: Identity,
    pub events: VecDeque<Event>,
    pub news: Vec<News>,
    pub hitboxes: Hitboxes,
    pub avatars: Avatars,
    pub maps: Maps,
    pub diagnostics: Diagnostics,
    pub outbox: VecDeque<Transmit>,
    pub stats: Stats,
    pub meter: Meter,
    pub fake: FakeLink,
    /// Real seconds since the world was made.
    pub now: f64,
    pub frame_seconds: f64,
    pub era: u64,
    /// Secret, and what nonces and challenges are made from.
    pub entropy: [u8; 32],
}

impl Common {
    pub fn new(prefs: Registry, entropy: [u8; 32]) -> Self {
        let (settings, stats) = (Settings::read(&prefs), Stats::default());
        Self {
            prefs,
            settings,
            console: Console::default(),
            identity: Identity::from_secret(&digest(&[b"identity", &entropy])),
            events: VecDeque::new(),
            outbox: VecDeque::new(),
            stats,
            meter: Meter::default(),
            fake: FakeLink::new(xxhash_rust::xxh3::xxh3_64(&digest(&[b"fake", &entropy]))),
            now: 0.0,
            frame_seconds: 0.0,
            era: 0,
            news: Vec::new(),
            hitboxes: Hitboxes::default(),
            avatars: Avatars::default(),
            maps: Maps::default(),
            diagnostics: Diagnostics::default(),
            entropy,
        }
    }

    /// Tells this run of a server or client from earlier ones on the same connection.
    pub fn fresh_nonce(&mut self) -> u32 {
        let [a, b, c, d, ..] = self.fresh_challenge();
        u32::from_le_bytes([a, b, c, d])
    }

    /// Bytes that nobody can foresee, and that never repeat.
    pub fn fresh_challenge(&mut self) -> [u8; 32] {
        self.entropy = digest(&[b"next", &self.entropy]);
        digest(&[b"challenge", &self.entropy])
    }

    /// Reads the settings again if a preference has changed, and then returns the old ones.
    pub fn refresh(&mut self) -> Option<Settings> {
        (self.settings.revision != self.prefs.revision())
            .then(|| std::mem::replace(&mut self.settings, Settings::read(&self.prefs)))
    }

    pub fn send(&mut self, to: PlayerId, packet: &Packet) {
        self.send_bytes(to, packet.encode(), packet.is_reliable());
    }

    pub fn send_bytes(&mut self, to: PlayerId, bytes: Vec<u8>, reliable: bool) {
        self.stats.bytes_sent += bytes.len() as u64;
        if reliable {
            self.stats.stream_bytes += bytes.len() as u64;
        }
        self.outbox.extend(self.fake.outgoing.pass(Transmit { to, bytes, reliable }, self.now, &self.settings.net));
    }
}
