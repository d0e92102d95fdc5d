//! The nodes that hold one place.
//!
//! Places share their coordinates. So all but the one that this machine shows are kept in a viewport with a `World3D` of
//! its own, which parts their drawing, sound, physics and navigation from the rest.

use crate::level::{IGNORE_GROUP, descendants};
use godot::classes::node::InternalMode;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{SubViewport, WorldEnvironment};
use godot::prelude::*;
use surefoot_session::PlaceId;

pub const ROOM: &str = "Room";

/// What a place's nodes are below, unless that is the world itself.
#[derive(GodotClass)]
#[class(no_init, internal, base = Node3D)]
pub struct SurefootRoot {
    pub place: PlaceId,
    base: Base<Node3D>,
}

/// The nodes that the world puts what it spawns below.
#[derive(Clone)]
pub struct Holders {
    pub players: Gd<Node3D>,
    pub entities: Gd<Node3D>,
    /// For props and maps that the game has no node for.
    pub stand_ins: Gd<Node3D>,
}

impl Holders {
    pub fn new() -> Self {
        let [players, entities, mut stand_ins] = ["Players", "Entities", "StandIns"].map(|name| {
            let mut holder = Node3D::new_alloc();
            holder.set_name(name);
            holder
        });
        stand_ins.add_to_group(IGNORE_GROUP);
        Self { players, entities, stand_ins }
    }

    pub fn all(&self) -> [&Gd<Node3D>; 3] {
        [&self.players, &self.entities, &self.stand_ins]
    }
}

pub fn new_root(place: PlaceId, placement: Transform3D) -> Gd<Node3D> {
    let mut root = Gd::from_init_fn(|base| SurefootRoot { place, base }).upcast::<Node3D>();
    root.set_name("Root");
    root.set_transform(placement);
    root
}

/// Takes a node out of its parent, if it has one.
pub fn orphan<T: Inherits<Node>>(node: &Gd<T>) {
    let node = node.upcast_ref::<Node>();
    node.get_parent()
        .zip(node.get_node_or_null("."))
        .into_iter()
        .for_each(|(mut parent, node)| parent.remove_child(&node));
}

/// Frees what `root` is in, with `root` unless that has been taken out.
pub fn discard(holder: Option<Gd<Node>>) {
    holder.inspect(orphan).into_iter().for_each(|mut holder| holder.queue_free());
}

/// Puts `root` below `parent`, at the same path whether it is shown or not.
pub fn house(root: &Gd<Node3D>, parent: &mut Gd<Node>, is_shown: bool) {
    let old = root.get_parent();
    orphan(root);
    discard(old);
    let mut room = match is_shown {
        true => Node::new_alloc(),
        false => {
            let mut viewport = SubViewport::new_alloc();
            viewport.set_size(Vector2i::splat(2));
            viewport.set_update_mode(UpdateMode::DISABLED);
            viewport.set_use_own_world_3d(true);
            viewport.upcast()
        }
    };
    room.set_name(ROOM);
    parent.add_child_ex(&room).internal(InternalMode::BACK).done();
    room.add_child(root);
}

/// Whether a child of the world is part of the default place, rather than of the whole game.
pub fn is_scenery(node: &Gd<Node>) -> bool {
    let is_folder = || node.get_class() == "Node" && node.get_children().iter_shared().any(|child| is_scenery(&child));
    node.is_class("Node3D") || node.clone().try_cast::<WorldEnvironment>().is_ok() || is_folder()
}

/// The default place while this machine shows another. A server keeps it running, and a client out of the tree.
pub struct Away {
    pub root: Gd<Node3D>,
    /// Each child's index in the world.
    indices: Vec<(InstanceId, i32)>,
    /// Godot forgets a node's owner when that stops being above it.
    owners: Vec<(InstanceId, InstanceId)>,
}

impl Away {
    pub fn new(world: &Gd<Node3D>, holders: &Holders, keeps_running: bool) -> Self {
        let mut root = new_root(PlaceId::DEFAULT, world.get_global_transform());
        if keeps_running {
            house(&root, &mut world.clone().upcast(), false);
        }
        let scenery: Vec<_> = world.get_children().iter_shared().filter(is_scenery).collect();
        let owned = scenery.iter().flat_map(|node| descendants(node.clone(), false));
        let owners = owned.filter_map(|node| Some((node.instance_id(), node.get_owner()?.instance_id()))).collect();
        let indices = scenery.iter().map(|node| (node.instance_id(), node.get_index())).collect();
        for node in holders.all().map(|holder| holder.clone().upcast()).into_iter().chain(scenery) {
            if node.is_instance_valid() {
                orphan(&node);
                root.add_child(&node);
            }
        }
        let away = Self { root, indices, owners };
        away.restore_owners();
        away
    }

    fn restore_owners(&self) {
        let find = |id: InstanceId| Gd::<Node>::try_from_instance_id(id).ok();
        for (mut node, owner) in self.owners.iter().filter_map(|(node, owner)| find(*node).zip(find(*owner))) {
            if node.get_owner().is_none() && owner.is_ancestor_of(&node) {
                node.set_owner(&owner);
            }
        }
    }

    pub fn bring_back(self, world: &mut Gd<Node3D>, holders: &Holders) {
        while let Some(node) = self.root.get_children().front() {
            orphan(&node);
            let is_holder = holders.all().iter().any(|holder| holder.instance_id() == node.instance_id());
            world
                .add_child_ex(&node)
                .internal(if is_holder { InternalMode::FRONT } else { InternalMode::DISABLED })
                .done();
            if let Some((_, index)) = self
                .indices
                .iter()
                .find(|(id, _)| *id == node.instance_id_unchecked())
                .filter(|_| node.is_instance_valid())
            {
                let last = world.get_child_count() - 1;
                world.move_child(&node, last.min(*index));
            }
        }
        self.restore_owners();
        discard(self.root.get_parent());
    }
}

impl Drop for Away {
    fn drop(&mut self) {
        if self.root.is_instance_valid() && self.root.get_parent().is_none() {
            self.root.clone().free();
        }
    }
}
