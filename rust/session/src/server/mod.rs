//! The authority: it runs every pawn, and tells each client what happened.

mod draining;
mod entities;
mod feed;
mod handshake;
mod inputs;
mod level;
mod pawns;
mod peers;
mod places;
mod players;
mod props;
mod recorder;
mod replay;
mod rewind;
mod snapshots;
mod spawn;
mod ticks;
mod unburying;

pub use pawns::SpawnError;
pub use places::TravelError;
pub(crate) use replay::VIEWER;

use crate::allowance::Allowance;
use crate::common::Common;
use crate::protocol::{FromServer, schema};
use crate::{Event, PlaceId, PlayerId};
use pawns::Pawn;
use peers::Peer;
use players::Player;
use std::collections::{BTreeMap, BTreeSet};
use surefoot_prefs::{Access, CHEATS, Value};
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Crowd, Place};
use surefoot_sim::level::{ColliderId, Edit};
use surefoot_sim::map::Spawn;
use surefoot_wire::{DeltaCache, Schema, Table};

/// A place with what is in it.
#[derive(Default)]
struct Site {
    name: String,
    entities: entities::Entities,
    place: Place,
    spawn_points: Vec<Spawn>,
    crowd: Crowd,
    candidates: Candidates,
    /// The pawns as the latest snapshot shows them.
    seen: Table,
    solvers: props::Solvers,
    /// The server's props, likewise.
    props: Table,
    edited: Tick,
    /// When it last had a player.
    occupied: Tick,
    /// The props that `prop.drop` has made, and the removals of those that have just been lost.
    dropped: BTreeSet<ColliderId>,
    lost_props: Vec<Edit>,
}

impl Site {
    fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// The authority over a world: its places, pawns and players. [`Session::server_mut`](crate::Session::server_mut) gives it.
pub struct Server {
    pub(crate) common: Common,
    pub(crate) nonce: u32,
    /// Others can join.
    pub(crate) hosting: bool,
    /// The latest tick that has run.
    tick: Tick,
    /// Ticks that are due: the whole ones of this frame, and the fraction that is left.
    due: u64,
    accumulator: f64,
    /// The next tick has its inputs, and waits for the game.
    in_turn: bool,
    /// Counts the entities that there have ever been.
    entity_rows: u32,
    sites: BTreeMap<PlaceId, Site>,
    /// Ids ascend.
    pawns: Vec<Pawn>,
    next_pawn: u32,
    /// How many props `prop.drop` has ever made.
    drops: u64,
    /// While it drains, in real seconds.
    closes_at: Option<f64>,
    pub(crate) players: BTreeMap<PlayerId, Player>,
    /// Overrides from the world before this one, by name, for players who have yet to arrive.
    pub(crate) inherited: BTreeMap<PlayerId, Vec<(String, Value)>>,
    peers: BTreeMap<PlayerId, Peer>,
    /// Of those who have started to join of late. It outlives a [`Peer`], which a goodbye removes.
    joins: BTreeMap<PlayerId, Allowance>,
    /// Lines from clients that have been checked and are yet to run.
    pub(crate) remote_commands: Vec<(PlayerId, Access, String)>,
    /// The replicated text preferences, as clients have been told them.
    texts: BTreeMap<String, String>,
    schema: Schema,
    /// The replicated preferences.
    world_table: Table,
    deltas: DeltaCache,
    snapshot_allowance: Allowance,
    last_snapshot: Tick,
    recorder: Option<recorder::Recorder>,
    replay: Option<replay::Replay>,
}

impl Server {
    pub(crate) fn new(mut common: Common) -> Self {
        common.refresh();
        let mut server = Self {
            nonce: common.fresh_nonce(),
            common,
            hosting: false,
            tick: Tick(0),
            due: 0,
            accumulator: 0.0,
            in_turn: false,
            entity_rows: 0,
            sites: [(PlaceId::DEFAULT, Site::named(PlaceId::DEFAULT_NAME))].into(),
            pawns: Vec::new(),
            next_pawn: 0,
            drops: 0,
            closes_at: None,
            players: BTreeMap::new(),
            inherited: BTreeMap::new(),
            peers: BTreeMap::new(),
            joins: BTreeMap::new(),
            remote_commands: Vec::new(),
            texts: BTreeMap::new(),
            schema: schema(),
            world_table: Table::default(),
            deltas: DeltaCache::default(),
            snapshot_allowance: Allowance::FULL,
            last_snapshot: Tick(0),
            recorder: None,
            replay: None,
        };
        server.update_world_table();
        server
    }

    pub(crate) fn stop_hosting(&mut self) {
        self.dismiss_all("The host closed the game.");
        if std::mem::take(&mut self.hosting) {
            self.common.prefs.reset(CHEATS, Access::Trusted).ok();
        }
        self.inherited.clear();
        self.closes_at = None;
        self.nonce = self.common.fresh_nonce();
        self.clear_overrides(PlayerId::HOST);
    }

    /// Removes every player and pawn, and gives back what a client will need.
    pub(crate) fn close(mut self) -> (Common, Place) {
        self.recorder = None;
        self.stop_hosting();
        self.remove_player(PlayerId::HOST);
        self.common.events.extend(self.pawns.iter().map(|pawn| Event::PawnRemoved(pawn.id)));
        self.common.maps.keep_only(|place| place == PlaceId::DEFAULT);
        (self.common, self.sites.remove(&PlaceId::DEFAULT).unwrap_or_default().place)
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// How far the drawn frame is from the previous tick to the latest, from 0 to 1.
    pub(crate) fn fraction(&self) -> f64 {
        self.accumulator.clamp(0.0, 1.0)
    }

    pub(crate) fn access(&self) -> Access {
        if self.hosting { Access::Host } else { Access::Offline }
    }

    pub(crate) fn end_frame(&mut self) {
        self.finish_draining();
        self.flush_streams();
        // A burst of two lets a snapshot follow every tick although frames and ticks drift against each other.
        let rate = (self.common.settings.server.snapshot_rate as f64, 2.0);
        if self.tick > self.last_snapshot
            && !self.peers.is_empty()
            && self.snapshot_allowance.take(1.0, self.common.now, rate)
        {
            self.send_snapshots();
            self.last_snapshot = self.tick;
        }
    }

    /// Brings all that follows from the preferences up to date.
    pub(crate) fn refresh(&mut self) {
        if let Some(old) = self.common.refresh() {
            self.follow_day(&old.day);
            self.update_world_table();
            self.follow_local_preferences(&old.client);
            self.enforce_rules();
            if old.server.operators != self.common.settings.server.operators {
                self.players.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.tell_authority(id));
            }
        }
    }

    /// Sends every pawn in a place back to a spawn point, and every prop to where it started.
    pub fn respawn_all(&mut self, place: PlaceId) {
        self.reset_props(place);
        for id in Vec::from_iter(self.pawns.iter().filter(|pawn| pawn.place == place).map(|pawn| pawn.id)) {
            self.respawn(id, None);
            self.common.events.push_back(Event::Respawned(id));
        }
    }

    /// Does nothing for somebody who is not a client.
    pub(crate) fn tell(&mut self, id: PlayerId, message: &FromServer) {
        if let Some(peer) = self.peers.get_mut(&id) {
            peer.channel.push(message);
        }
    }

    /// Sends `message` to each client that is in `place`, or to every joined client.
    pub(crate) fn broadcast(&mut self, place: Option<PlaceId>, message: &FromServer) {
        let site = place.and_then(|place| self.sites.get(&place));
        self.recorder.iter_mut().for_each(|recorder| recorder.hear(site.map(|site| site.name.as_str()), message));
        let mut bytes = None;
        for peer in self.peers.values_mut().filter(|peer| peer.hears(place)) {
            peer.channel.push_encoded(bytes.get_or_insert_with(|| surefoot_wire::message::encode(message)));
        }
    }
}
