//! Leaving one place for another. Only the player's own pawn comes along.

use super::Client;
use super::level::Level;
use crate::body::Body;
use crate::protocol::FromClient;
use crate::{Event, PawnId, PlaceId};
use glam::DVec3;
use surefoot_sim::Tick;
use surefoot_sim::level::Edit;
use surefoot_sim::mover::Angle;

/// How far a client has got with its place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passage {
    /// The game may give it what it has of the place.
    Furnishing,
    /// It has said what it has, or has yet to be told of a place.
    Waiting,
    Arrived,
}

/// The player's pawn from when it has left a place until the next one's first snapshot. It can only look around.
pub(super) struct Traveller {
    pub id: PawnId,
    pub body: Body,
}

impl Client {
    pub(crate) fn place_name(&self) -> &str {
        &self.level.name
    }

    pub(crate) fn place_id(&self) -> PlaceId {
        self.level.id
    }

    pub(super) fn enter(&mut self, visit: u8, place: String, tick: Tick, arrival: Option<(DVec3, i16)>) {
        let is_first = self.visit.replace((visit, tick)).is_none();
        let own = self.predictor.take().map(|it| Traveller { id: it.id, body: it.body }).or(self.traveller.take());
        self.traveller = own.zip(arrival).map(|(mut own, (position, yaw))| {
            own.body.change_state(|state| state.teleport(position, Some(Angle(yaw))));
            own.body.arrive();
            own
        });
        let others = self.pawns.keys().copied().filter(|&id| Some(id) != self.own_pawn());
        others.collect::<Vec<_>>().into_iter().for_each(|id| self.forget_pawn(id));
        if !is_first || PlaceId::named(&place) != self.level.id {
            self.level = Level::new(place, Default::default());
            self.common.maps.keep_only(|_| false);
        }
        (self.entities, self.played, self.state_parts, self.crowd) = Default::default();
        (self.common.news, self.common.hitboxes) = Default::default();
        self.decoder.iter_mut().for_each(|decoder| decoder.forget_snapshots());
        (self.passage, self.common.era) = (Passage::Furnishing, self.common.era + 1);
        self.common.events.push_back(Event::Entered);
    }

    pub(crate) fn takes_own_copy(&self, place: PlaceId) -> bool {
        place == self.level.id && (self.passage == Passage::Furnishing || self.visit.is_none())
    }

    pub(crate) fn furnish(&mut self, edits: Vec<Edit>) {
        self.level.apply(edits, Tick(0));
    }

    /// Once the game has heard of the place, tells the server what this client has of it.
    pub(super) fn send_manifest(&mut self) {
        let is_ready = self.passage == Passage::Furnishing && !self.common.events.contains(&Event::Entered);
        if let Some((visit, _)) = self.visit.filter(|_| is_ready) {
            let manifest = self.level.manifest(visit, &self.common);
            self.send(&FromClient::Manifest(manifest));
            self.passage = Passage::Waiting;
        }
    }
}
