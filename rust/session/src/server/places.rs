//! Opening and closing places, and travel between them.

use super::peers::{Peer, Stage};
use super::{Server, Site};
use crate::game::EntityId;
use crate::limits::MAX_PLACES;
use crate::protocol::FromServer;
use crate::remote::Remote;
use crate::{Event, PawnId, PlaceId, PlayerId};
use surefoot_sim::map::Spawn;
use surefoot_sim::mover::PawnState;

/// Why a place did not open, or a pawn or player did not go there.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TravelError {
    #[error("the world has its limit of {MAX_PLACES} places loaded")]
    TooManyPlaces,
    #[error("that place is not loaded")]
    Closed,
    #[error("it is not in this world")]
    Unknown,
    #[error("its position is not a finite point within the world")]
    OutOfRange,
    #[error("it is part of its place, and players elsewhere have no node for it. Spawn it instead")]
    Placed,
}

impl Server {
    /// It starts empty, and closes by itself once it has been without players for `server.placeGrace`.
    pub fn open_place(&mut self, name: &str) -> Result<PlaceId, TravelError> {
        let id = PlaceId::named(name);
        if !self.sites.contains_key(&id) && self.sites.len() >= MAX_PLACES {
            return Err(TravelError::TooManyPlaces);
        }
        self.sites.entry(id).or_insert_with(|| Site::named(name)).occupied = self.tick;
        Ok(id)
    }

    /// Each with its name, the default one first.
    pub fn open_places(&self) -> impl Iterator<Item = (PlaceId, &str)> {
        self.sites.iter().map(|(&id, site)| (id, site.name.as_str()))
    }

    /// The name and collision of the place that the host is in.
    pub(crate) fn own_site(&self) -> (&str, &surefoot_sim::collision::Place) {
        let site = &self.sites[&self.place_of_player(PlayerId::HOST)];
        (&site.name, &site.place)
    }

    /// The default place, for somebody who is no player.
    pub fn place_of_player(&self, id: PlayerId) -> PlaceId {
        self.players.get(&id).map_or(PlaceId::DEFAULT, |player| player.place)
    }

    /// Whether a peer has a place's nodes. One that has yet to join has those of the default place.
    pub fn has_arrived(&self, id: PlayerId, place: PlaceId) -> bool {
        self.place_of_player(id) == place && self.guest(id).is_none_or(|guest| guest.arrived)
    }

    pub fn place_of(&self, id: EntityId) -> Option<PlaceId> {
        let found =
            || self.sites.iter().find(|(_, site)| site.entities.replica.entity(id).is_some()).map(|(&id, _)| id);
        id.owner.and_then(|pawn| self.pawn(pawn)).map(|pawn| pawn.place).or_else(found)
    }

    /// Its players go to the default place, which cannot be closed. All else in it goes with it.
    pub fn close_place(&mut self, id: PlaceId) {
        if id == PlaceId::DEFAULT || !self.sites.contains_key(&id) {
            return;
        }
        for player in Vec::from_iter(self.players.iter().filter(|(_, it)| it.place == id).map(|(&id, _)| id)) {
            self.send_player(player, PlaceId::DEFAULT, None).ok();
        }
        Vec::from_iter(self.pawns.iter().filter(|it| it.place == id).map(|it| it.id))
            .into_iter()
            .for_each(|it| self.despawn(it));
        self.sites.remove(&id);
        self.common.maps.keep_only(|place| place != id);
        self.recorder.iter_mut().for_each(|recorder| recorder.close_place(id));
        self.common.events.push_back(Event::PlaceClosed(id));
    }

    pub(super) fn close_empty_places(&mut self) {
        if self.sites.len() == 1 {
            return;
        }
        self.players
            .values()
            .for_each(|player| _ = self.sites.entry(player.place).and_modify(|it| it.occupied = self.tick));
        let grace = self.common.settings.server.place_grace * self.common.settings.pace();
        let empty = self.sites.iter().filter(|(_, site)| (self.tick - site.occupied) as f64 > grace);
        Vec::from_iter(empty.map(|(&id, _)| id)).into_iter().for_each(|id| self.close_place(id));
    }

    /// Takes a pawn, and its player if it has one, to `wanted` in a place or else to one of its spawn points.
    pub fn travel(&mut self, id: PawnId, place: PlaceId, wanted: Option<Spawn>) -> Result<(), TravelError> {
        let pawn = self.pawn(id).ok_or(TravelError::Unknown)?;
        match pawn.info.player {
            Some(player) => self.send_player(player, place, wanted),
            None if pawn.place != place && matches!(pawn.info.source, crate::PawnSource::Placed(_)) => {
                Err(TravelError::Placed)
            }
            None => self.check_destination(place, wanted).map(|()| self.move_pawn(id, place, wanted)),
        }
    }

    /// Likewise for a player, who may have no pawn. Their overrides stay as they are.
    pub fn send_player(&mut self, id: PlayerId, place: PlaceId, wanted: Option<Spawn>) -> Result<(), TravelError> {
        self.check_destination(place, wanted)?;
        let player = self.players.get_mut(&id).ok_or(TravelError::Unknown)?;
        let (pawn, is_new) = (player.pawn, std::mem::replace(&mut player.place, place) != place);
        if let Some(Peer { stage: Stage::Joined(guest), since, .. }) = self.peers.get_mut(&id).filter(|_| is_new) {
            (guest.place, guest.visit, guest.arrived, *since) =
                (place, guest.visit.wrapping_add(1), false, self.common.now);
            guest.feed.start_again();
        }
        pawn.inspect(|&pawn| self.move_pawn(pawn, place, wanted));
        if is_new {
            self.announce_place(id);
        }
        Ok(())
    }

    pub(super) fn announce_place(&mut self, id: PlayerId) {
        let Some(guest) = self.guest(id) else { return };
        let state = self.players.get(&id).and_then(|player| self.state(player.pawn?));
        let message = FromServer::Enter {
            visit: guest.visit,
            place: self.sites[&guest.place].name.clone(),
            tick: self.tick,
            arrival: state.map(|state| (state.position, state.facing.unwrap_or(state.yaw).0)),
        };
        self.tell(id, &message);
    }

    fn check_destination(&self, place: PlaceId, wanted: Option<Spawn>) -> Result<(), TravelError> {
        match wanted {
            _ if !self.sites.contains_key(&place) => Err(TravelError::Closed),
            Some(it) if !it.yaw.is_finite() || !PawnState::at(it.position).is_valid() => Err(TravelError::OutOfRange),
            _ => Ok(()),
        }
    }

    fn move_pawn(&mut self, id: PawnId, place: PlaceId, wanted: Option<Spawn>) {
        let Some(index) = self.pawn_index(id) else { return };
        let from = self.pawns[index].place;
        if from == place {
            return self.respawn(id, wanted);
        }
        let luggage = self.pack(id);
        self.broadcast(Some(from), &FromServer::PawnGone(id));
        let pawn = &mut self.pawns[index];
        (pawn.place, pawn.past) = (place, Remote::default());
        pawn.inputs.start_again(self.tick);
        let info = pawn.info.clone();
        self.broadcast(Some(place), &FromServer::Pawn(id, info));
        luggage.into_iter().for_each(|news| _ = self.publish(place, news));
        self.respawn(id, wanted);
        self.common.events.push_back(Event::Travelled(id));
    }

    /// Sends a place's props and authored pawns back to where they started, and tells those who are there.
    pub(crate) fn reset_authored(&mut self, place: PlaceId) {
        self.reset_props(place);
        let authored = self.pawns.iter().filter(|it| it.info.player.is_none()).filter_map(|it| Some((it.id, it.home?)));
        for (id, (_, home)) in Vec::from_iter(authored.filter(|(_, (own, _))| *own == place)) {
            self.move_pawn(id, place, Some(home));
        }
        self.broadcast(Some(place), &FromServer::Reverted);
    }
}
