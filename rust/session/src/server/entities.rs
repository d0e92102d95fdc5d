//! Keeping the replica of the game's entities, and telling clients how it changes.

use super::Server;
use crate::game::{Anchor, Effect, Entity, EntityId, GameError, News, Placement, Replica, SharedState, Value};
use crate::protocol::{FromServer, Record, SeenEntity};
use crate::{PawnId, PawnSource, PlaceId, PlayerId};
use std::collections::BTreeMap;
use surefoot_wire::Table;

/// Those of one place.
#[derive(Default)]
pub(super) struct Entities {
    pub replica: Replica,
    /// Since the last tick.
    untold: Vec<News>,
    /// For the recorder, which has no snapshots.
    pub moves: Vec<News>,
    /// By row: the entities that have ever moved.
    pub moved: BTreeMap<u32, SeenEntity>,
    has_moved: bool,
    pub table: Table,
}

impl Entities {
    pub fn update_table(&mut self) {
        if std::mem::take(&mut self.has_moved) {
            self.table = self.table.updated(self.moved.iter().map(|(&row, seen)| (row, seen.to_row())));
        }
    }

    fn note_move(&mut self, id: EntityId, leapt: bool) {
        let Some(entity) = self.replica.entity(id) else { return };
        let seen = self.moved.entry(entity.row).or_default();
        (*seen, self.has_moved) = (SeenEntity::of(entity, seen.pose.teleports.wrapping_add(leapt.into())), true);
    }
}

impl Server {
    pub(crate) fn replica(&self, place: PlaceId) -> &Replica {
        &self.sites.get(&place).unwrap_or(&self.sites[&PlaceId::DEFAULT]).entities.replica
    }

    /// In the place that its subject is in.
    fn publish_there(&mut self, news: News) -> Result<(), GameError> {
        self.publish(news.subject().and_then(|id| self.place_of(id)).ok_or(GameError::Unknown)?, news)
    }

    pub(super) fn publish(&mut self, place: PlaceId, news: News) -> Result<(), GameError> {
        let entities = &mut self.sites.get_mut(&place).ok_or(GameError::NoPlace)?.entities;
        let row = news.subject().and_then(|id| entities.replica.entity(id)).map(|entity| entity.row);
        entities.replica.apply(&news)?;
        match &news {
            News::Move(id, _, leapt) => {
                entities.note_move(*id, *leapt);
                entities.moves.extend(self.recorder.is_some().then_some(news));
                return Ok(());
            }
            News::Attach(id, ..) if row.is_some_and(|row| entities.moved.contains_key(&row)) => {
                entities.note_move(*id, true)
            }
            News::Gone(_) | News::Spawn(..) => {
                entities.has_moved |= row.and_then(|row| entities.moved.remove(&row)).is_some()
            }
            _ => {}
        }
        entities.untold.extend((self.hosting || self.recorder.is_some()).then_some(news));
        Ok(())
    }

    /// Sends what has happened since the last tick, as one message, so that it all shows in one frame.
    pub(super) fn tell_news(&mut self) {
        while let Some((&place, site)) = self.sites.iter_mut().find(|(_, site)| !site.entities.untold.is_empty()) {
            let news = FromServer::News(self.tick, std::mem::take(&mut site.entities.untold));
            self.broadcast(Some(place), &news);
        }
    }

    pub fn spawn_entity(
        &mut self,
        place: PlaceId,
        source: PawnSource,
        placement: Placement,
    ) -> Result<EntityId, GameError> {
        let id = EntityId { owner: None, number: self.entity_rows.wrapping_add(1) };
        self.add_entity(place, id, source, placement).map(|()| id)
    }

    fn add_entity(
        &mut self,
        place: PlaceId,
        id: EntityId,
        source: PawnSource,
        placement: Placement,
    ) -> Result<(), GameError> {
        self.entity_rows = self.entity_rows.wrapping_add(1);
        let entity = Entity { source, row: self.entity_rows, placement, anchor: None, anchorings: 0 };
        self.publish(place, News::Spawn(id, entity.into()))
    }

    pub fn despawn_entity(&mut self, id: EntityId) {
        self.publish_there(News::Gone(id)).ok();
    }

    /// Clients draw it between its placements, unless it has `leapt`.
    pub fn move_entity(&mut self, id: EntityId, placement: Placement, leapt: bool) -> Result<(), GameError> {
        let place = self.place_of(id).ok_or(GameError::Unknown)?;
        if self.replica(place).entity(id).is_some_and(|entity| entity.placement == placement) {
            return Ok(());
        }
        self.publish(place, News::Move(id, placement, leapt))
    }

    pub fn attach_entity(
        &mut self,
        id: EntityId,
        anchor: Option<Anchor>,
        placement: Placement,
    ) -> Result<(), GameError> {
        if anchor.as_ref().is_some_and(|anchor| self.place_of(anchor.holder) != self.place_of(id)) {
            return Err(GameError::Elsewhere);
        }
        self.publish_there(News::Attach(id, anchor.map(Box::new), placement))
    }

    /// Sends those of an entity's shared variables that have changed.
    pub fn share_values(&mut self, id: EntityId, values: &[Value]) -> Result<(), GameError> {
        let (place, mut result) = (self.place_of(id).ok_or(GameError::Unknown)?, Ok(()));
        for (index, value) in (0..=u16::MAX).zip(values) {
            if self.replica(place).values(id).get(usize::from(index)) != Some(value) {
                result = result.and(self.publish(place, News::Value(id, index, value.clone())));
            }
        }
        result
    }

    pub(crate) fn play_effect(&mut self, place: PlaceId, effect: Effect) -> Result<(), GameError> {
        let news = News::Effect(effect.into());
        self.publish(place, news.clone())?;
        self.common.news.extend((place == self.place_of_player(PlayerId::HOST)).then_some(news));
        Ok(())
    }

    /// Takes a pawn's variables and what is attached to it out of its place, and returns the news that puts them in
    /// another. What it has spawned in its ticks ends, since that belongs to the place and yet needs the pawn.
    pub(super) fn pack(&mut self, pawn: PawnId) -> Vec<News> {
        let Some((place, state)) = self.place_of(EntityId::of(pawn)).zip(self.game_state(pawn)) else {
            return Vec::new();
        };
        if let Ok(state) = SharedState::new(state.state.for_travel().into()) {
            self.set_game_state(pawn, state).ok();
        }
        let carried = self.replica(place).carried_by(EntityId::of(pawn));
        let luggage = self.replica(place).news_of(&carried);
        carried.into_iter().for_each(|id| _ = self.publish(place, News::Gone(id)));
        self.tell_news();
        luggage
    }

    pub(crate) fn game_state(&self, id: PawnId) -> Option<&SharedState> {
        self.pawn(id).map(|pawn| &pawn.body.game)
    }

    /// To everyone but its player, a pawn's spawns are entities like any other.
    pub(crate) fn set_game_state(&mut self, pawn: PawnId, new: SharedState) -> Result<(), GameError> {
        let (place, own) = self.pawn_mut(pawn).map(|it| (it.place, &mut it.body.game)).ok_or(GameError::Unknown)?;
        let (new, old) = (new.state.clone(), std::mem::replace(own, new).state);
        let id = |number| EntityId { owner: Some(pawn), number };
        let gone =
            old.spawned.iter().filter(|old| new.spawned.binary_search_by_key(&old.number, |it| it.number).is_err());
        gone.for_each(|old| self.despawn_entity(id(old.number)));
        let mut result = self.share_values(id(0), &new.values.shared);
        for spawned in &new.spawned {
            let (id, placement) = (id(spawned.number), Placement::of(&spawned.transform.as_daffine3()));
            let placed = match self.replica(place).entity(id) {
                Some(_) => self.move_entity(id, placement, false),
                None => self.add_entity(place, id, PawnSource::Scene(spawned.scene), placement),
            };
            result = result.and(placed.and_then(|()| self.share_values(id, &spawned.values.shared)));
        }
        result
    }

    /// Call before the pawn goes.
    pub(super) fn clear_game_state(&mut self, pawn: PawnId) {
        if self.game_state(pawn).is_some_and(|state| !state.is_empty()) {
            self.set_game_state(pawn, SharedState::default()).ok();
            self.despawn_entity(EntityId::of(pawn));
        }
    }
}
