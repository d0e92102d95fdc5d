//! News of the scene that arrives by signal, kept until the world next looks.

use super::source::Kind;
use crate::signals::Connection;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Notes whether a resource has changed since it was made.
pub struct Watch {
    changed: Rc<Cell<bool>>,
    _connection: Connection,
}

impl Watch {
    pub fn new<T: Inherits<Resource> + Inherits<Object>>(resource: &Gd<T>) -> Rc<Self> {
        let changed = Rc::new(Cell::new(false));
        let flag = changed.clone();
        Rc::new(Self { changed, _connection: Connection::new(resource, "changed", move |_| flag.set(true)) })
    }

    pub fn has_changed(&self) -> bool {
        self.changed.get()
    }
}

#[derive(Default)]
struct Lists {
    removed: Vec<InstanceId>,
    added: Vec<InstanceId>,
    flagged: Vec<InstanceId>,
    game_nodes: Vec<InstanceId>,
    synchronizers: rustc_hash::FxHashSet<InstanceId>,
}

/// Who has to hear of a node, going by its class.
#[derive(Clone, Copy)]
enum Interest {
    Level,
    Shape,
    Game,
    Synchronizer,
    None,
}

impl Interest {
    fn of(node: &Gd<Node>) -> Self {
        match () {
            () if Kind::of(node).is_some() || node.is_class("CharacterMover") => Self::Level,
            () if is_shape(node) => Self::Shape,
            () if node.is_class("SurefootActor") || node.is_class("SurefootTrigger") => Self::Game,
            () if node.is_class("MultiplayerSynchronizer") => Self::Synchronizer,
            () => Self::None,
        }
    }
}

fn is_shape(node: &Node) -> bool {
    node.is_class("CollisionShape3D") || node.is_class("CollisionPolygon3D")
}

#[derive(Default)]
pub struct Changes {
    lists: Rc<RefCell<Lists>>,
    connections: RefCell<Vec<Connection>>,
    /// Sources whose tripwires have gone off.
    pub(super) moved: Rc<RefCell<Vec<InstanceId>>>,
    /// Each node's children that alter its collision: surfaces and platforms.
    modifiers: RefCell<FxHashMap<InstanceId, Vec<Gd<Node>>>>,
}

/// The body that `node` gives a shape to, if it is that kind of node.
fn body_of(node: &Gd<Node>) -> Option<Gd<Node>> {
    node.get_parent().filter(|_| is_shape(node))
}

impl Changes {
    /// Starts listening for nodes that enter or leave the tree.
    pub fn listen(&self, tree: &Gd<SceneTree>) {
        let listen = |signal, has_entered: bool| {
            // Each test of a class is slow, and a game may add thousands of nodes in a frame.
            let (lists, mut interests) = (self.lists.clone(), FxHashMap::default());
            Connection::new(tree, signal, move |arguments| {
                let Some(node) = arguments.first().and_then(|node| node.try_to::<Gd<Object>>().ok()) else { return };
                let (id, mut lists) = (node.instance_id_unchecked(), lists.borrow_mut());
                match *interests.entry(node.get_class()).or_insert_with(|| Interest::of(&node.clone().cast())) {
                    Interest::Level if has_entered => lists.added.push(id),
                    Interest::Level => lists.removed.push(id),
                    // A body that gains or loses a shape is read again, like a new one.
                    Interest::Shape => {
                        lists.added.extend(node.cast::<Node>().get_parent().map(|body| body.instance_id()))
                    }
                    Interest::Game if has_entered => lists.game_nodes.push(id),
                    Interest::Synchronizer if has_entered => _ = lists.synchronizers.insert(id),
                    Interest::Synchronizer => _ = lists.synchronizers.remove(&id),
                    Interest::Game | Interest::None => {}
                }
            })
        };
        *self.connections.borrow_mut() = vec![listen("node_added", true), listen("node_removed", false)];
    }

    /// Those that have entered the tree. They are kept until they are wanted.
    pub fn take_synchronizers(&self, are_wanted: bool) -> rustc_hash::FxHashSet<InstanceId> {
        if are_wanted { std::mem::take(&mut self.lists.borrow_mut().synchronizers) } else { Default::default() }
    }

    pub fn stop_listening(&self) {
        self.connections.borrow_mut().clear();
    }

    /// Has `node` and all below it read again.
    pub fn flag(&self, node: InstanceId) {
        let flagged = &mut self.lists.borrow_mut().flagged;
        if flagged.last() != Some(&node) {
            flagged.push(node);
        }
    }

    pub fn set_modifier(&self, parent: &Gd<Node>, modifier: Gd<Node>, present: bool) {
        let mut modifiers = self.modifiers.borrow_mut();
        let mut own = modifiers.remove(&parent.instance_id()).unwrap_or_default();
        own.retain(|other| other.instance_id_unchecked() != modifier.instance_id());
        own.extend(present.then_some(modifier));
        if !own.is_empty() {
            modifiers.insert(parent.instance_id(), own);
        }
        self.flag(body_of(parent).unwrap_or(parent.clone()).instance_id());
    }

    pub fn has_news(&self) -> bool {
        let Lists { removed, added, flagged, game_nodes, .. } = &*self.lists.borrow();
        removed.len() + added.len() + flagged.len() + game_nodes.len() > 0
    }

    pub fn has_flagged(&self) -> bool {
        !self.lists.borrow().flagged.is_empty()
    }

    pub fn has_modifiers(&self) -> bool {
        !self.modifiers.borrow().is_empty()
    }

    pub fn modifier<T: Inherits<Node>>(&self, parent: InstanceId) -> Option<Gd<T>> {
        self.modifiers.borrow().get(&parent)?.iter().find_map(|modifier| modifier.clone().try_cast().ok())
    }

    /// The nodes removed, added and flagged since the last call.
    pub(super) fn take(&self) -> (Vec<InstanceId>, Vec<InstanceId>, Vec<InstanceId>) {
        let Lists { removed, added, flagged, .. } = &mut *self.lists.borrow_mut();
        (std::mem::take(removed), std::mem::take(added), std::mem::take(flagged))
    }

    /// The actors and triggers that have entered the tree since the last call.
    pub fn take_game_nodes(&self) -> Vec<InstanceId> {
        std::mem::take(&mut self.lists.borrow_mut().game_nodes)
    }
}
