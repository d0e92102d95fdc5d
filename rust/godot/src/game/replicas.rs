//! Showing the core's news: on a client the server's entities, and on every peer the effects.

use crate::convert::transform;
use crate::report::Code;
use crate::world::{Runtime, Scenes};
use surefoot_session::PawnSource;
use surefoot_session::game::{EntityId, News};

impl Runtime {
    pub(super) fn show_news(&self) {
        self.follow_era();
        let all = self.session.borrow_mut().take_news();
        let scenes = if all.is_empty() { Scenes::default() } else { self.scenes() };
        let mut spawned = rustc_hash::FxHashSet::default();
        for news in all {
            match news {
                // It has all that the rest of the news says of it.
                News::Spawn(id, _) => _ = (self.show_entity(id, &scenes), spawned.insert(id)),
                News::Gone(id) => _ = (self.game.homeless.borrow_mut().remove(&id), self.forget_remote(id)),
                News::Attach(id, ..) | News::Value(id, ..) if spawned.contains(&id) => {}
                News::Attach(id, ..) => self.reattach(id),
                News::Value(id, index, value) => {
                    let signature = self.session.borrow().replica_of(id).values(id).first().cloned();
                    match self.game.parts(id).filter(|parts| parts.signature == signature).zip(index.checked_sub(1)) {
                        Some((parts, at)) => {
                            parts.shared.get(usize::from(at)).into_iter().for_each(|it| it.write(&value))
                        }
                        None => self.show_values(id),
                    }
                }
                News::Effect(effect) => self.show_effect(&effect, &scenes),
                News::Move(..) => {}
            }
        }
    }

    /// This player's own spawns follow the prediction instead.
    fn forget_remote(&self, id: EntityId) {
        if id.owner.is_none() || id.owner != self.session.borrow().local_pawn() {
            self.forget(id);
        }
    }

    /// Gives a node the server's values of its shared variables.
    pub(super) fn show_values(&self, id: EntityId) {
        if let Some((node, parts)) =
            self.game.node(id).zip(self.game.parts(id)).filter(|(_, parts)| !parts.shared.is_empty())
        {
            let values = self.session.borrow().replica_of(id).values(id).to_vec();
            self.game.write_values(&node, &parts, &values, &[]);
        }
    }

    /// It has its place, its parent and its variables before its `_ready`.
    fn show_entity(&self, id: EntityId, scenes: &Scenes) {
        let Some(entity) = self.session.borrow().replica_of(id).entity(id).cloned() else { return };
        let PawnSource::Scene(index) = entity.source else {
            return self.game.homeless.borrow_mut().extend([(id, self.session.borrow().tick())]);
        };
        let scene = scenes.get(index);
        match (self.instantiate(scene.as_ref()), &scene) {
            (Ok(node), Some(scene)) => {
                let live = self.adopt(id, node, scene, index, transform(entity.placement.affine()));
                self.show_values(id);
                if entity.anchor.is_some() { self.reattach(id) } else { self.rehouse(&live, None) }
            }
            (result, _) => self.world().into_iter().zip(result.err()).for_each(|(world, cause)| {
                self.game.report_once(&world, Code::SceneUnusable, format!("cannot show an entity: {cause}"));
            }),
        }
    }

    /// An actor of the level that the server has no entity for is concealed.
    pub(super) fn house_the_homeless(&self) {
        let homeless: Vec<_> = self.game.homeless.borrow().iter().map(|(&id, &since)| (id, since)).collect();
        for (id, since) in homeless {
            let entity = self.session.borrow().replica_of(id).entity(id).cloned();
            let Some((PawnSource::Placed(path), entity)) = entity.as_ref().map(|it| (&it.source, it)) else { continue };
            let Some(live) = self.game.vacant.borrow_mut().remove(path) else {
                /// A client's level may be a while loading.
                const PATIENCE_TICKS: i64 = 600;
                let (now, cure) = (self.session.borrow().tick(), "To add one for everyone, use the world's spawn.");
                if since.0 == 0 {
                    self.game.homeless.borrow_mut().insert(id, now);
                } else if let Some(world) = self.world().filter(|_| now - since > PATIENCE_TICKS) {
                    self.game.report_once(
                        &world,
                        Code::SceneUnusable,
                        format!("has no actor at {path:?}, where the server has one. {cure}"),
                    );
                }
                continue;
            };
            self.game.homeless.borrow_mut().remove(&id);
            self.enlist(id, &live);
            live.told.set(None);
            live.put(transform(entity.placement.affine()));
            live.conceal(false);
            self.show_values(id);
            entity.anchor.iter().for_each(|_| self.reattach(id));
        }
        let vacant: Vec<_> = self.game.vacant.borrow().values().cloned().collect();
        vacant.iter().for_each(|live| live.conceal(true));
    }

    /// Call once the frame's ticks have run, and its movers are in place.
    pub fn present_entities(&self) {
        self.show_news();
        self.settle_entities();
        self.fasten_all();
        let (mut moves, is_client) = (Vec::new(), self.session.borrow().client().is_some());
        self.session.borrow().draw_entities(|id, placement| {
            let (live, drawn) = (self.game.live(id), transform(placement.affine()));
            moves.extend(live.filter(|live| live.told.replace(Some(drawn)) != Some(drawn)).map(|live| (live, drawn)));
        });
        moves.into_iter().filter(|(live, _)| live.node.is_instance_valid()).for_each(|(live, drawn)| live.put(drawn));
        let (own, fraction) = (self.session.borrow().local_pawn(), self.session.borrow().fraction() as f32);
        let is_ticked_here = |id: &EntityId| !is_client || (id.owner.is_some() && id.owner == own);
        let ticked: Vec<_> = self
            .game
            .entities
            .borrow()
            .iter()
            .filter(|(id, live)| !live.parts.tickers.is_empty() && is_ticked_here(id))
            .map(|(_, live)| live.clone())
            .collect();
        ticked.iter().filter(|live| live.is_alive()).for_each(|live| live.draw(fraction));
        if is_client {
            self.tell_hitboxes();
        }
    }
}
