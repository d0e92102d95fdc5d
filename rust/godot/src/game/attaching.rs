//! Entities that ride another, or a bone. Each is a child of what it rides, so Godot itself keeps it in place.

use super::live::Live;
use crate::convert::{affine, transform};
use crate::world::Runtime;
use godot::classes::node::InternalMode;
use godot::classes::{BoneAttachment3D, Skeleton3D};
use godot::prelude::*;
use surefoot_session::game::{Anchor, EntityId, GameError, Placement};

impl Runtime {
    /// `target` is a node and perhaps a bone of it. Without one, the entity is set free where it is.
    pub fn attach_entity(
        &self,
        entity: &Gd<Node3D>,
        target: Option<(Gd<Node3D>, String, Transform3D)>,
    ) -> Result<(), String> {
        let id = self.game.id_of(entity.instance_id()).filter(|id| id.owner.is_none() && entity.is_inside_tree());
        let id = id.ok_or("only what the world's spawn made, or an actor in the level, can be attached")?;
        let (anchor, offset) = match target {
            None => (None, self.localize(entity.get_global_transform())?),
            Some((node, bone, offset)) => {
                let (holder, root) = self
                    .game
                    .holder_of(node.clone().upcast())
                    .ok_or("its target is not part of a mover or an entity")?;
                if !bone.is_empty() && !node.clone().try_cast::<Skeleton3D>().is_ok_and(|it| it.find_bone(&bone) >= 0) {
                    return Err(format!("its target is not a Skeleton3D with a bone \"{bone}\""));
                }
                (Some(Anchor { holder, path: root.get_path_to(&node).to_string(), bone }), offset)
            }
        };
        let attached = self
            .session
            .borrow_mut()
            .server_mut()
            .map(|server| server.attach_entity(id, anchor, Placement::of(&affine(offset))));
        attached.unwrap_or(Err(GameError::NotHere)).map_err(|cause| cause.to_string())?;
        self.reattach(id);
        self.game
            .live(id)
            .filter(|live| live.exists())
            .inspect(|live| live.put(offset))
            .inspect(|live| live.told.set(Some(offset)));
        Ok(())
    }

    /// Follows a change of anchor.
    pub(super) fn reattach(&self, id: EntityId) {
        let entity = self.session.borrow().replica_of(id).entity(id).cloned();
        let Some((entity, live)) = entity.zip(self.game.live(id).filter(|live| live.exists())) else { return };
        live.told.set(None);
        live.put(transform(entity.placement.affine()));
        self.game.attached.borrow_mut().insert(id);
        self.fasten(id, &live, true);
    }

    /// On a client, a holder can come after what it holds, or go before.
    pub(super) fn fasten_all(&self) {
        let attached: Vec<_> = self.game.attached.borrow().iter().copied().collect();
        for id in attached {
            self.game.live(id).filter(|live| live.exists()).inspect(|live| self.fasten(id, live, false));
        }
    }

    fn fasten(&self, id: EntityId, live: &Live, is_new: bool) {
        let anchor = self.session.borrow().replica_of(id).entity(id).and_then(|entity| entity.anchor.clone());
        let holder = anchor.as_ref().and_then(|anchor| self.game.node(anchor.holder));
        let is_held = holder.as_ref().is_some_and(|holder| holder.is_ancestor_of(&live.node));
        if !is_new && (is_held || self.session.borrow().server().is_some()) {
            return;
        }
        // A server may name only a node of the holder's own.
        let target = holder.zip(anchor.as_ref()).and_then(|(holder, anchor)| {
            let target = holder
                .get_node_or_null(&anchor.path)
                .filter(|_| !anchor.path.contains("..") && !anchor.path.starts_with('/'))?;
            (target.instance_id() != live.node.instance_id() && !live.node.is_ancestor_of(&target))
                .then_some((target, anchor.bone.clone()))
        });
        let is_lost = anchor.is_some() && target.is_none();
        if anchor.is_none() {
            self.game.attached.borrow_mut().remove(&id);
        }
        self.rehouse(live, target);
        live.conceal(is_lost);
    }

    /// Makes it a child of a node or a bone, or else of the world, and leaves its local transform alone.
    pub(super) fn rehouse(&self, live: &Live, target: Option<(Gd<Node>, String)>) {
        let mut old_socket = live.socket.take().and_then(|socket| Gd::<Node>::try_from_instance_id(socket).ok());
        old_socket.iter_mut().for_each(|socket| socket.set_name("OldSocket"));
        let place =
            self.game.id_of(live.node.instance_id_unchecked()).and_then(|id| self.session.borrow().place_of(id));
        let place = place.unwrap_or_else(|| self.session.borrow().place_id());
        let parent = match target {
            Some((mut skeleton, bone)) if !bone.is_empty() => {
                let mut socket = BoneAttachment3D::new_alloc();
                socket.set_name(&format!("Socket{}", live.node.get_name()));
                socket.set_bone_name(&bone);
                skeleton.add_child_ex(&socket).internal(InternalMode::BACK).done();
                socket.on_skeleton_update();
                live.socket.set(Some(socket.instance_id()));
                Some(socket.upcast())
            }
            target => target.map(|(node, _)| node).or_else(|| self.holders(place).map(|it| it.entities.upcast())),
        };
        if let Some(mut parent) = parent.filter(|_| live.node.is_instance_valid()) {
            live.parent.set(Some(parent.instance_id_unchecked()));
            match live.node.get_parent() {
                Some(old) if old == parent => {}
                Some(_) => live.node.clone().reparent_ex(&parent).keep_global_transform(false).done(),
                None => self.within(place, || parent.add_child(&live.node)),
            }
        }
        old_socket.filter(Gd::is_instance_valid).into_iter().for_each(|mut socket| socket.queue_free());
    }
}
