//! Keeping the replica of the game's entities, and telling clients how it changes.

use super::Server;
use crate::game::{Anchor, Effect, Entity, EntityId, GameError, News, Placement, Replica, SharedState, Value};
use crate::protocol::{FromServer, Record, SeenEntity};
use crate::{PawnId, PawnSource, PlaceId};
use std::collections::BTreeMap;
use surefoot_wire::Table;

#[derive(Default)]
pub(super) struct Stage {
    pub replica: Replica,
    /// Since the last tick.
    untold: Vec<News>,
    /// For the recorder, which has no snapshots.
    pub moves: Vec<News>,
    /// By row: the entities that have ever moved.
    pub moved: BTreeMap<u32, SeenEntity>,
    has_moved: bool,
    pub table: Table,
    rows: u32,
}

impl Stage {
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
    pub(crate) fn replica(&self) -> &Replica {
        &self.stage.replica
    }

    pub(super) fn publish(&mut self, news: News) -> Result<(), GameError> {
        let stage = &mut self.stage;
        let row = news.subject().and_then(|id| stage.replica.entity(id)).map(|entity| entity.row);
        stage.replica.apply(&news)?;
        match &news {
            News::Move(id, _, leapt) => {
                stage.note_move(*id, *leapt);
                stage.moves.extend(self.recorder.is_some().then_some(news));
                return Ok(());
            }
            News::Attach(id, ..) if row.is_some_and(|row| stage.moved.contains_key(&row)) => stage.note_move(*id, true),
            News::Gone(_) | News::Spawn(..) => {
                stage.has_moved |= row.and_then(|row| stage.moved.remove(&row)).is_some()
            }
            _ => {}
        }
        stage.untold.extend((self.hosting || self.recorder.is_some()).then_some(news));
        Ok(())
    }

    /// Sends what has happened since the last tick, as one message, so that it all shows in one frame.
    pub(super) fn tell_news(&mut self) {
        if !self.stage.untold.is_empty() {
            let news = FromServer::News(self.tick, std::mem::take(&mut self.stage.untold));
            self.broadcast(Some(PlaceId::DEFAULT), &news);
        }
    }

    pub fn spawn_entity(&mut self, source: PawnSource, placement: Placement) -> Result<EntityId, GameError> {
        let id = EntityId { owner: None, number: self.stage.rows.wrapping_add(1) };
        self.add_entity(id, source, placement).map(|()| id)
    }

    fn add_entity(&mut self, id: EntityId, source: PawnSource, placement: Placement) -> Result<(), GameError> {
        self.stage.rows = self.stage.rows.wrapping_add(1);
        self.publish(News::Spawn(
            id,
            Entity { source, row: self.stage.rows, placement, anchor: None, anchorings: 0 }.into(),
        ))
    }

    pub fn despawn_entity(&mut self, id: EntityId) {
        self.publish(News::Gone(id)).ok();
    }

    /// Clients draw it between its placements, unless it has `leapt`.
    pub fn move_entity(&mut self, id: EntityId, placement: Placement, leapt: bool) -> Result<(), GameError> {
        if self.stage.replica.entity(id).is_some_and(|entity| entity.placement == placement) {
            return Ok(());
        }
        self.publish(News::Move(id, placement, leapt))
    }

    pub fn attach_entity(
        &mut self,
        id: EntityId,
        anchor: Option<Anchor>,
        placement: Placement,
    ) -> Result<(), GameError> {
        self.publish(News::Attach(id, anchor.map(Box::new), placement))
    }

    /// Sends those of an entity's shared variables that have changed.
    pub fn share_values(&mut self, id: EntityId, values: &[Value]) -> Result<(), GameError> {
        let mut result = Ok(());
        for (index, value) in (0..=u16::MAX).zip(values) {
            if self.stage.replica.values(id).get(usize::from(index)) != Some(value) {
                result = result.and(self.publish(News::Value(id, index, value.clone())));
            }
        }
        result
    }

    pub(crate) fn play_effect(&mut self, effect: Effect) -> Result<(), GameError> {
        let news = News::Effect(effect.into());
        self.publish(news.clone())?;
        self.common.news.push(news);
        Ok(())
    }

    pub(crate) fn game_state(&self, id: PawnId) -> Option<&SharedState> {
        self.pawn(id).map(|pawn| &pawn.body.game)
    }

    /// To everyone but its player, a pawn's spawns are entities like any other.
    pub(crate) fn set_game_state(&mut self, pawn: PawnId, new: SharedState) -> Result<(), GameError> {
        let own = &mut self.pawn_mut(pawn).ok_or(GameError::Unknown)?.body.game;
        let (new, old) = (new.state.clone(), std::mem::replace(own, new).state);
        let id = |number| EntityId { owner: Some(pawn), number };
        let gone =
            old.spawned.iter().filter(|old| new.spawned.binary_search_by_key(&old.number, |it| it.number).is_err());
        gone.for_each(|old| self.despawn_entity(id(old.number)));
        let mut result = self.share_values(id(0), &new.values.shared);
        for spawned in &new.spawned {
            let (id, placement) = (id(spawned.number), Placement::of(&spawned.transform.as_daffine3()));
            let placed = match self.stage.replica.entity(id) {
                Some(_) => self.move_entity(id, placement, false),
                None => self.add_entity(id, PawnSource::Scene(spawned.scene), placement),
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
