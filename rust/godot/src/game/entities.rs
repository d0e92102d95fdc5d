//! Making and removing entities' nodes, and telling the server's core what they do.

use super::live::Live;
use crate::convert::{affine, transform};
use crate::nodes::mover::CharacterMover;
use crate::nodes::trigger::SurefootTrigger;
use crate::places::{address, place_of};
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use std::rc::Rc;
use surefoot_session::PawnSource;
use surefoot_session::game::{EntityId, GameError, Placement};

impl Runtime {
    pub(super) fn instantiate(&self, scene: Option<&Gd<PackedScene>>) -> Result<Gd<Node3D>, String> {
        let scene = scene.ok_or("the world lacks that scene. Give every peer the same spawnable_scenes")?;
        scene.instantiate().ok_or("its scene is empty")?.try_cast().map_err(|node| {
            let cause = format!("the root of {} is a {}, and has to be a Node3D", scene.get_path(), node.get_class());
            node.free();
            cause
        })
    }

    /// From global axes to the world's.
    pub(super) fn localize(&self, global: Transform3D) -> Result<Transform3D, String> {
        let to_global = self.world().ok_or("the world is not ready")?.get_global_transform();
        let local = if to_global == Transform3D::IDENTITY {
            global
        } else {
            transform(affine(to_global).inverse() * affine(global))
        };
        if local.is_finite() { Ok(local) } else { Err(GameError::OutOfRange.to_string()) }
    }

    /// Makes a new instance stand for an entity. It is not yet in the tree.
    pub(super) fn adopt(
        &self,
        id: EntityId,
        mut node: Gd<Node3D>,
        scene: &Gd<PackedScene>,
        index: u32,
        at: Transform3D,
    ) -> Rc<Live> {
        node.set_name(&id.to_bits().to_string());
        let live = Live::new(node.clone(), self.game.find_parts(&node, Some(scene)), PawnSource::Scene(index));
        if !live.parts.tickers.is_empty() || self.session.borrow().client().is_some() {
            // We draw it between ticks ourselves.
            node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        }
        live.put(at);
        self.enlist(id, &live);
        live
    }

    pub(super) fn enlist(&self, id: EntityId, live: &Rc<Live>) {
        self.forget(id);
        self.game.ids.borrow_mut().insert(live.node.instance_id_unchecked(), id);
        self.game.entities.borrow_mut().insert(id, live.clone());
    }

    /// Frees a spawned node. One from the level waits to stand for another entity.
    pub(super) fn forget(&self, id: EntityId) {
        let Some(live) = self.game.entities.borrow_mut().remove(&id) else { return };
        self.game.ids.borrow_mut().remove(&live.node.instance_id_unchecked());
        if live.parts.has_hitboxes() {
            self.session.borrow_mut().set_hitboxes(id, Default::default());
        }
        let home = live.home.get().filter(|(parent, _)| Some(*parent) != live.parent.get());
        if (self.game.attached.borrow_mut().remove(&id) || home.is_some()) && live.exists() {
            home.inspect(|(_, transform)| live.put(*transform));
            self.rehouse(
                &live,
                home.and_then(|(parent, _)| Some((Gd::try_from_instance_id(parent).ok()?, String::new()))),
            );
        }
        match &live.source {
            _ if !live.node.is_instance_valid() => {}
            PawnSource::Placed(path) => drop(self.game.vacant.borrow_mut().insert(path.clone(), live.clone())),
            PawnSource::Scene(_) => {
                let mut node = live.node.clone();
                // A predicted one's id may be used again in this frame.
                id.owner.inspect(|_| node.set_name(&format!("Gone{}", live.node.instance_id())));
                node.is_instance_valid().then(|| node.queue_free());
            }
        }
    }

    /// Drops the entities of a role that the world no longer has.
    pub fn follow_era(&self) {
        let era = self.session.borrow().era();
        if self.game.era.replace(era) != era {
            self.game.homeless.take();
            let ids: Vec<_> = self.game.entities.borrow().keys().copied().collect();
            ids.into_iter().for_each(|id| self.forget(id));
        }
    }

    pub fn forget_entities_of_closed_places(&self) {
        let ids = Vec::from_iter(self.game.entities.borrow().keys().copied());
        ids.into_iter().filter(|&id| self.session.borrow().place_of(id).is_none()).for_each(|id| self.forget(id));
    }

    /// For the actors of the level whose parent the world has swapped.
    pub fn follow_new_parent(&self, old: InstanceId, new: InstanceId) {
        let swap = |parent| if parent == old { new } else { parent };
        for live in self.game.entities.borrow().values().chain(self.game.vacant.borrow().values()) {
            live.parent.update(|parent| parent.map(swap));
            live.home.update(|home| home.map(|(parent, transform)| (swap(parent), transform)));
        }
    }

    /// For an actor of the level that is about to be put back. One that has been attached to something starts afresh.
    pub fn reset_entity(&self, id: EntityId, has_strayed: bool) {
        self.game.live(id).inspect(|live| live.leapt.set(true));
        if has_strayed {
            self.session.borrow_mut().server_mut().into_iter().for_each(|server| server.despawn_entity(id));
            self.forget(id);
        }
    }

    pub fn spawn_entity(&self, scene: &Gd<PackedScene>, global: Transform3D) -> Result<Gd<Node3D>, String> {
        self.follow_era();
        if self.session.borrow().server().is_none() {
            return Err("only the server can spawn. To predict it, call tick.spawn in a mover's _tick".into());
        }
        let (index, local) = (self.scenes().number_of(scene)?, self.localize(global)?);
        let (node, place) = (self.instantiate(Some(scene))?, self.place_to_make("spawn"));
        let node = match node.try_cast::<CharacterMover>() {
            Ok(mover) => return self.spawn_npc(mover, index, (place, &affine(local))).map(Gd::upcast),
            Err(node) => node,
        };
        let spawned = self
            .session
            .borrow_mut()
            .server_mut()
            .map(|server| server.spawn_entity(place, PawnSource::Scene(index), Placement::of(&affine(local))));
        let id = spawned
            .unwrap_or(Err(GameError::NotHere))
            .map_err(|cause| cause.to_string())
            .inspect_err(|_| node.clone().free())?;
        let live = self.adopt(id, node.clone(), scene, index, local);
        live.told.set(Some(local));
        self.rehouse(&live, None);
        Some(node).filter(Gd::is_instance_valid).ok_or("it freed itself".into())
    }

    pub fn despawn_entity(&self, node: Gd<Node>) -> Result<(), String> {
        let (id, mut root) = self.game.holder_of(node).ok_or(GameError::Unknown.to_string())?;
        if self.session.borrow().server().is_some() {
            root.queue_free();
            return Ok(());
        }
        // The server will do it, if it agrees.
        let act = self.game.act.borrow().clone().ok_or(GameError::NotHere.to_string())?;
        self.game.live(id).filter(|_| id.owner == act.pawn).inspect(|live| live.is_dormant.set(true));
        Ok(())
    }

    pub fn skip_interpolation(&self, node: Gd<Node>) -> Result<(), String> {
        let live = self.game.holder_of(node).and_then(|(id, _)| self.game.live(id));
        live.map(|live| live.leapt.set(true)).ok_or(GameError::Unknown.to_string())
    }

    /// Takes in the actors and triggers that have entered the world, and matches those of the level with entities.
    pub fn settle_entities(&self) {
        self.follow_era();
        let Some(world) = self.world() else { return };
        let arrivals = self.changes.take_game_nodes().into_iter();
        for id in arrivals {
            let is_known = self.game.actors.borrow().contains(&id);
            let node = (!is_known).then(|| Gd::<Node3D>::try_from_instance_id(id).ok()).flatten();
            let Some(node) = node.filter(|node| Runtime::above(node).is_some_and(|it| std::ptr::eq(&*it, self))) else {
                continue;
            };
            let (place, path) = address(&node, &world.clone().upcast());
            match (node.clone().try_cast::<SurefootTrigger>(), crate::convert::ancestor::<CharacterMover>(&node)) {
                (Ok(trigger), _) => self.game.triggers.borrow_mut().add(place, &path, trigger),
                // It is found when its mover begins to be simulated or shown.
                (_, Some(mover)) if self.game.id_of(mover.instance_id()).is_none() => {}
                _ if self.game.holder_of(node.clone().upcast()).is_some() => report::on_node(
                    &node,
                    Code::NotReplicated,
                    "is not replicated, because it came after its mover or entity. Put it in that scene, or spawn it and attach it.",
                ),
                _ => {
                    let live =
                        Live::new(node.clone(), self.game.find_parts(&node, None), PawnSource::Placed(path.clone()));
                    live.parent.set(node.get_parent().map(|parent| parent.instance_id()));
                    live.home.set(live.parent.get().map(|parent| (parent, node.get_transform())));
                    self.game.vacant.borrow_mut().insert(path, live);
                }
            }
        }
        let has_left = |_: &String, live: &mut Rc<Live>| !live.exists() || !world.is_ancestor_of(&live.node);
        let gone = Vec::from_iter(self.game.vacant.borrow_mut().extract_if(.., has_left));
        // It may come back, and would then take being concealed for its own state.
        gone.iter().for_each(|(_, live)| live.conceal(false));
        if self.session.borrow().client().is_some() {
            return self.house_the_homeless();
        }
        for live in self.game.vacant.take().into_values() {
            live.conceal(false);
            if !live.exists() {
                continue;
            }
            live.parts.shared.iter().for_each(|variable| variable.forget());
            let placement = Placement::of(&affine(live.node.get_transform()));
            let spawned = self
                .session
                .borrow_mut()
                .server_mut()
                .map(|server| server.spawn_entity(place_of(&live.node), live.source.clone(), placement));
            match spawned.unwrap_or(Err(GameError::NotHere)) {
                Ok(id) => self.enlist(id, &live),
                Err(cause) => self.game.report_once(
                    &live.node,
                    Code::NotReplicated,
                    format!("is not replicated, because {cause}"),
                ),
            }
        }
    }

    /// Tells the core where one of the server's own entities is and what it holds, or that it is gone.
    pub(super) fn publish(&self, id: EntityId, live: &Live) {
        let parent =
            live.exists().then(|| live.node.get_parent()).flatten().map(|parent| parent.instance_id_unchecked());
        if parent.is_none() {
            self.session.borrow_mut().server_mut().into_iter().for_each(|server| server.despawn_entity(id));
            return self.forget(id);
        } else if parent != live.parent.get() {
            self.game.report_once(
                &live.node,
                Code::NotReplicated,
                "has a new parent that clients cannot know of. Use the world's attach and detach.",
            );
        }
        let (exact, leapt, values) = (live.exact(), live.leapt.take(), live.parts.changed_shared());
        let mut session = self.session.borrow_mut();
        let Some(server) = session.server_mut() else { return };
        let moved = (live.told.replace(Some(exact)) != Some(exact))
            .then(|| server.move_entity(id, Placement::of(&affine(exact)), leapt));
        let result = moved.unwrap_or(Ok(())).and(values.map_or(Ok(()), |values| server.share_values(id, &values)));
        drop(session);
        if leapt && live.exists() {
            live.put(exact);
        }
        if let Some(cause) = result.err().filter(|_| live.exists()) {
            self.game.report_once(&live.node, Code::NotReplicated, format!("is not fully replicated, because {cause}"));
        }
    }
}
