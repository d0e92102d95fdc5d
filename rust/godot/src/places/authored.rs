//! A place's nodes as they were when it began, for `revert`.

use crate::convert::alive;
use crate::level::descendants;
use crate::nodes::mover::CharacterMover;
use crate::world::Runtime;
use godot::classes::object::ConnectFlags;
use godot::classes::{RigidBody3D, Script};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use surefoot_session::PlaceId;

struct Object {
    node: Gd<Node>,
    parent: InstanceId,
    transform: Option<Transform3D>,
    /// With the path to any node that one holds, which may have to be made again.
    variables: Vec<(StringName, Variant, Option<NodePath>)>,
    /// The root of the scene that it was saved in, and its name there.
    origin: Option<(InstanceId, StringName)>,
}

/// Parents come before their children.
pub struct Authored(Vec<Object>);

/// One that no later change to the original reaches.
fn copy(value: &Variant) -> Variant {
    match value.get_type() {
        VariantType::ARRAY | VariantType::DICTIONARY => value.call("duplicate", &[true.to_variant()]),
        kind if kind.ord() >= VariantType::PACKED_BYTE_ARRAY.ord() => value.call("duplicate", &[]),
        _ => value.clone(),
    }
}

impl Authored {
    pub fn of(roots: impl IntoIterator<Item = Gd<Node>>) -> Self {
        let mut names = FxHashMap::<Gd<Script>, Vec<StringName>>::default();
        let object = |node: Gd<Node>| {
            let own = node
                .get_script()
                .map(|it| &*names.entry(it).or_insert_with_key(|it| crate::game::script_variables(it, |_, _| true)));
            let variable = |name: &StringName| {
                let value = copy(&node.get(name));
                let held = value.try_to::<Gd<Node>>().ok().filter(|it| it.is_inside_tree() && node.is_inside_tree());
                (name.clone(), value, held.map(|it| node.get_path_to(&it)))
            };
            Some(Object {
                parent: node.get_parent()?.instance_id(),
                transform: node.clone().try_cast::<Node3D>().ok().map(|node| node.get_transform()),
                variables: own.into_iter().flatten().map(variable).collect(),
                origin: node.get_owner().map(|owner| (owner.instance_id(), node.get_name())),
                node,
            })
        };
        Self(roots.into_iter().flat_map(|root| descendants(root, false)).filter_map(object).collect())
    }
}

impl Object {
    fn restore(&self) {
        let mut node = self.node.clone();
        // The world itself puts these back.
        let is_simulated = node.is_class("CharacterMover") || node.is_class("SurefootProp");
        if let Some((mut node, transform)) =
            node.clone().try_cast::<Node3D>().ok().zip(self.transform.filter(|_| !is_simulated))
        {
            (node.get_transform() != transform).then(|| node.set_transform(transform));
        }
        if let Ok(mut body) = node.clone().try_cast::<RigidBody3D>() {
            body.set_linear_velocity(Vector3::ZERO);
            body.set_angular_velocity(Vector3::ZERO);
        }
        let is_usable = |value: &Variant| value.get_type() != VariantType::OBJECT || value.booleanize();
        for (name, value, path) in &self.variables {
            let remade = || Some(alive(&node)?.get_node_or_null(path.as_ref()?)?.to_variant());
            let is_spent = value.try_to::<Gd<Node>>().is_ok_and(|it| it.is_queued_for_deletion());
            let value = if is_usable(value) && !is_spent { Some(value.clone()) } else { remade() };
            if let Some(value) = value.filter(|value| node.is_instance_valid() && node.get(name) != *value) {
                node.set(name, &copy(&value));
            }
        }
    }

    /// Takes it from a new instance of the scene that it was saved in, with its connections to the rest of that scene.
    fn remake(&self, mut parent: Gd<Node>) -> Option<Gd<Node>> {
        let (owner, name) = self.origin.as_ref()?;
        let owner =
            Gd::<Node>::try_from_instance_id(*owner).ok().filter(|owner| !owner.get_scene_file_path().is_empty())?;
        let spare = try_load::<PackedScene>(&owner.get_scene_file_path()).ok()?.instantiate()?;
        let home = if parent.is_class("SurefootRoot") {
            crate::convert::ancestor::<crate::world::SurefootWorld>(&parent)?.upcast()
        } else {
            parent.clone()
        };
        let found = spare.get_node_or_null(&format!("{}/{name}", owner.get_path_to(&home)));
        if let Some(node) = &found {
            let nodes: Vec<_> = descendants(node.clone(), false).collect();
            nodes.iter().for_each(|part| reconnect(part, node, &spare, &owner));
            let own: Vec<_> = nodes.into_iter().filter(|part| part.get_owner().as_ref() == Some(&spare)).collect();
            own.iter().for_each(|part| part.clone().set_owner(Gd::null_arg()));
            super::orphan(node);
            parent.add_child(node);
            own.iter().filter_map(alive).for_each(|mut part| part.set_owner(&owner));
        }
        spare.free();
        found.filter(Gd::is_instance_valid)
    }
}

/// Makes the saved connections from `part` of `branch` to the rest of `spare` go to the same nodes of `real`.
fn reconnect(part: &Gd<Node>, branch: &Gd<Node>, spare: &Gd<Node>, real: &Gd<Node>) {
    for signal in part.get_signal_list().iter_shared().map(|signal| signal.at("name").to_string()) {
        for connection in part.get_signal_connection_list(&signal).iter_shared() {
            let (callable, flags) =
                (connection.at("callable").to::<Callable>(), connection.at("flags").to::<i64>() as u64);
            let target = callable.object().and_then(|it| it.try_cast::<Node>().ok());
            let is_outside =
                |it: &Gd<Node>| it != branch && !branch.is_ancestor_of(it) && (it == spare || spare.is_ancestor_of(it));
            let twin = target.filter(is_outside).and_then(|it| real.get_node_or_null(&spare.get_path_to(&it)));
            if let Some((twin, method)) =
                twin.zip(callable.method_name()).filter(|_| flags & ConnectFlags::PERSIST.ord() != 0)
            {
                let unbound = callable.to_variant().call("get_unbound_arguments_count", &[]).to::<i64>() as usize;
                let new = Some(twin.callable(&method)).map(|it| if unbound > 0 { it.unbind(unbound) } else { it });
                new.inspect(|it| {
                    _ = part.clone().connect_flags(
                        &signal,
                        &it.bindv(&callable.get_bound_arguments()),
                        ConnectFlags::from_ord(flags),
                    )
                });
            }
        }
    }
}

impl Runtime {
    /// Players are left alone, and so on a client is all that the server replicates.
    pub fn restore_authored(&self, place: PlaceId) {
        let Some(Authored(objects)) = self.places.authored.borrow_mut().remove(&place) else { return };
        let (is_server, mut kept, mut due) = (self.session.borrow().server().is_some(), Vec::new(), Vec::new());
        // The world's own children are elsewhere while their place is put away.
        let away = self.places.away.borrow().as_ref().map(|away| away.root.instance_id());
        for object in objects {
            let parent = away.filter(|_| object.parent == self.world).unwrap_or(object.parent);
            let parent = Gd::<Node>::try_from_instance_id(parent).ok().filter(|it| !it.is_queued_for_deletion());
            let Some(node) = alive(&object.node).filter(|node| !node.is_queued_for_deletion()) else {
                alive(&object.node).inspect(super::orphan);
                let mut new = Authored::of(parent.and_then(|parent| self.within(place, || object.remake(parent)))).0;
                new.first_mut().into_iter().for_each(|first| first.parent = object.parent);
                kept.append(&mut new);
                continue;
            };
            let holder = self.game.holder_of(node.clone());
            let is_player = holder.as_ref().is_some_and(|(_, it)| {
                it.clone().try_cast::<CharacterMover>().is_ok_and(|it| it.bind().link.borrow().player_id != 0)
            });
            if let Some((id, _)) =
                holder.as_ref().filter(|(id, root)| is_server && *root == node && id.as_pawn().is_none())
            {
                self.reset_entity(*id, node.get_parent() != parent);
            }
            if !is_player && (is_server || holder.is_none()) {
                due.push(kept.len());
            }
            kept.push(object);
        }
        // Only now is every node there that a variable may hold.
        let due = due.into_iter().map(|index| &kept[index]).filter(|object| object.node.is_instance_valid());
        self.within(place, || due.for_each(Object::restore));
        self.places.authored.borrow_mut().insert(place, Authored(kept));
        self.take_in_level(crate::level::Poll::Step);
        self.within(place, || self.emit("reverted", &[self.name_of_place(place).to_variant()]));
    }
}
