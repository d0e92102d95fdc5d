//! Runs a game's own scripts on the tick, and keeps its nodes in step with the core's entities.

mod attaching;
mod effects;
mod entities;
mod live;
mod parts;
mod predicted;
mod queries;
mod replicas;
mod triggers;
mod turns;
mod variables;

pub use parts::script_variables;
pub use queries::SurefootHit;
pub use turns::Act;

use crate::convert::alive;
use crate::report::{self, Code};
use godot::prelude::*;
use live::Live;
use predicted::Performer;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;
use surefoot_session::PawnId;
use surefoot_session::game::EntityId;
use surefoot_sim::Tick;

/// Any call into a script may change any of this, so each part is copied out before one is made.
#[derive(Default)]
pub struct Game {
    /// The session's era that the entities are from.
    era: Cell<u64>,
    performers: RefCell<BTreeMap<PawnId, Rc<Performer>>>,
    entities: RefCell<BTreeMap<EntityId, Rc<Live>>>,
    /// Of entities' nodes and of movers.
    ids: RefCell<FxHashMap<InstanceId, EntityId>>,
    /// Actors in the level that stand for no entity, by path.
    vacant: RefCell<BTreeMap<String, Rc<Live>>>,
    /// On a client: entities whose actor in the level has yet to be found, and since when.
    homeless: RefCell<BTreeMap<EntityId, Tick>>,
    attached: RefCell<BTreeSet<EntityId>>,
    /// The actors that belong to something, so that one that comes late is noticed.
    actors: Rc<RefCell<FxHashSet<InstanceId>>>,
    layouts: RefCell<parts::Layouts>,
    triggers: RefCell<triggers::Triggers>,
    act: RefCell<Option<Rc<Act>>>,
    /// On a client: what a predicted tick has found with a query, and so may have changed.
    touched: RefCell<BTreeSet<EntityId>>,
    /// Oldest first.
    effects: RefCell<VecDeque<Gd<Node>>>,
    pub effects_culled: Cell<u64>,
    reported: RefCell<FxHashSet<String>>,
}

impl Game {
    /// For a fault that would otherwise be reported on every tick.
    pub fn report_once(&self, node: &Node, code: Code, fault: impl std::fmt::Display) {
        const MAX_KINDS: usize = 1024;
        let (kind, mut reported) = (format!("{} {fault}", node.get_scene_file_path()), self.reported.borrow_mut());
        if reported.len() < MAX_KINDS && reported.insert(kind) {
            report::on_node(node, code, fault);
        }
    }

    pub fn id_of(&self, node: InstanceId) -> Option<EntityId> {
        self.ids.borrow().get(&node).copied()
    }

    /// The entity or mover that `node` is, or is part of.
    pub fn holder_of(&self, node: Gd<Node>) -> Option<(EntityId, Gd<Node>)> {
        std::iter::successors(Some(node), |node| node.get_parent())
            .find_map(|node| Some((self.id_of(node.instance_id())?, node)))
    }

    pub fn node(&self, id: EntityId) -> Option<Gd<Node3D>> {
        match id.as_pawn() {
            Some(pawn) => alive(&self.performer(pawn)?.node).map(Gd::upcast),
            None => self.live(id).filter(|live| live.is_alive()).map(|live| live.node.clone()),
        }
    }

    fn live(&self, id: EntityId) -> Option<Rc<Live>> {
        self.entities.borrow().get(&id).cloned()
    }

    fn performer(&self, pawn: PawnId) -> Option<Rc<Performer>> {
        self.performers.borrow().get(&pawn).cloned()
    }

    fn parts(&self, id: EntityId) -> Option<Rc<parts::Parts>> {
        id.as_pawn()
            .map_or_else(|| Some(self.live(id)?.parts.clone()), |pawn| Some(self.performer(pawn)?.parts.clone()))
    }

    /// A pawn's spawns, or with `None` the server's own entities.
    fn owned_by(&self, owner: Option<PawnId>) -> Vec<(EntityId, Rc<Live>)> {
        let range = EntityId { owner, number: 0 }..=EntityId { owner, number: u32::MAX };
        self.entities.borrow().range(range).map(|(&id, live)| (id, live.clone())).collect()
    }
}
