//! The server's entities, shown at the same past moment as its pawns.

use super::Client;
use crate::game::{EntityId, News, Placement, Replica};
use crate::limits::MAX_ENTITIES;
use crate::protocol::SeenEntity;
use crate::trail::Trail;
use std::collections::{BTreeMap, VecDeque};
use surefoot_sim::Tick;

/// With more batches than this waiting for their moment, the oldest takes effect at once.
const MAX_WAITING_BATCHES: usize = 256;

struct Course {
    id: EntityId,
    /// As it was spawned, which is where its first move starts.
    first: SeenEntity,
    trail: Trail<SeenEntity>,
}

#[derive(Default)]
pub(super) struct Entities {
    replica: Replica,
    waiting: VecDeque<(Tick, Vec<News>)>,
    /// By row. One starts when its spawn is heard of, ahead of being shown.
    courses: BTreeMap<u32, Course>,
}

impl Client {
    pub(crate) fn replica(&self) -> &Replica {
        &self.entities.replica
    }

    pub(super) fn hear_news(&mut self, tick: Tick, mut batch: Vec<News>) {
        let is_own = |id: EntityId| {
            id.owner.and_then(|pawn| self.pawns.get(&pawn)).is_some_and(|it| it.info.player == self.player)
        };
        batch.retain(|news| matches!(news, News::Effect(_) | News::Gone(_)) || !news.subject().is_some_and(is_own));
        // A pawn is shown as soon as it is heard of, so its first values cannot wait.
        let is_first = |news: &mut News| matches!(news, News::Value(id, ..) if id.as_pawn().is_some() && self.replica().values(*id).is_empty());
        batch.extract_if(.., is_first).collect::<Vec<_>>().into_iter().for_each(|news| self.show_news(tick, news));
        let Entities { waiting, courses, .. } = &mut self.entities;
        for news in &batch {
            if let News::Spawn(id, entity) = news
                && courses.len() < 2 * MAX_ENTITIES
            {
                courses
                    .insert(entity.row, Course { id: *id, first: SeenEntity::of(entity, 0), trail: Trail::default() });
            }
        }
        waiting.push_back((tick, batch));
        self.show_news_until(0.0);
    }

    pub(super) fn show_news_until(&mut self, time: f64) {
        loop {
            let is_full = self.entities.waiting.len() > MAX_WAITING_BATCHES;
            let Some((tick, batch)) = self.entities.waiting.pop_front_if(|(tick, _)| is_full || tick.0 as f64 <= time)
            else {
                return;
            };
            batch.into_iter().for_each(|news| self.show_news(tick, news));
        }
    }

    fn show_news(&mut self, tick: Tick, news: News) {
        let is_own = news.subject().is_some_and(|id| id.owner.is_some() && id.owner == self.own_pawn());
        let Entities { replica, courses, .. } = &mut self.entities;
        if let News::Gone(id) = news {
            replica.entity(id).and_then(|entity| courses.remove(&entity.row));
        }
        if replica.apply(&news).is_ok()
            && !matches!(&news, News::Effect(effect) if !self.played.confirm(effect, tick, is_own))
        {
            self.common.news.push(news);
        }
    }

    /// A row never makes an entity: one that the stream has not announced, or has removed, is passed over.
    pub(super) fn see_entity(&mut self, row: u32, tick: Tick, spacing: u16, seen: SeenEntity) {
        let drawn = self.remote_time();
        if let Some(Course { first, trail, .. }) = self.entities.courses.get_mut(&row) {
            if trail.is_empty() {
                trail.add(tick + -i64::from(spacing), *first, drawn);
            }
            trail.add(tick, seen, drawn);
        }
    }

    pub(crate) fn draw_entities(&self, mut draw: impl FnMut(EntityId, Placement)) {
        let time = self.remote_time();
        for Course { id, trail, .. } in self.entities.courses.values() {
            if let Some((from, to, share)) = trail.between(time)
                && self.replica().entity(*id).is_some_and(|entity| entity.anchorings == from.anchorings)
            {
                draw(*id, from.placement().lerp(&to.placement(), share));
            }
        }
    }
}
