//! Which node stands for which prop, and moving those nodes.

use super::Runtime;
use crate::convert::{affine, alive, has_same_scale, transform};
use crate::nodes::prop::SurefootProp;
use crate::nodes::stand_in;
use crate::report::{self, Code};
use glam::DAffine3;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use surefoot_sim::level::{ColliderId, Pose};
use surefoot_sim::props::PropChange;

struct Shown {
    node: Gd<Node3D>,
    /// From the node to the prop's shape.
    offset: DAffine3,
    /// The digest of the collider that it was made for, if the game has no node of its own.
    stands_in_for: Option<u64>,
    /// Where it was last drawn, and the local transform that this left it with.
    placed: Option<(DAffine3, Transform3D)>,
}

#[derive(Default)]
pub struct Props {
    shown: FxHashMap<ColliderId, Shown>,
    ids: FxHashMap<InstanceId, ColliderId>,
    /// The game's nodes that have been hidden, because the server has no such prop.
    concealed: Vec<Gd<Node3D>>,
    /// The props' digest and the level's count of changes to prop nodes, as `shown` has them.
    version: (u64, u64),
}

fn conceal(mut node: Gd<Node3D>, is_concealed: bool) {
    node.set_visible(!is_concealed);
    if let Ok(body) = node.try_cast::<CollisionObject3D>() {
        PhysicsServer3D::singleton()
            .body_set_collision_layer(body.get_rid(), if is_concealed { 0 } else { body.get_collision_layer() });
    }
}

impl Runtime {
    pub fn prop_of(&self, node: InstanceId) -> Option<ColliderId> {
        self.props.borrow().ids.get(&node).copied()
    }

    pub fn prop_node(&self, id: ColliderId) -> Option<Gd<Node3D>> {
        self.props.borrow().shown.get(&id).and_then(|shown| alive(&shown.node))
    }

    pub(super) fn match_props(&self) {
        let digest = self.session.borrow().places().fold(0, |digest, (_, place)| digest ^ place.prop_digest());
        let version = (digest, self.level.borrow().prop_changes);
        if version == self.props.borrow().version {
            return;
        }
        let (mut old, mut new) = (self.props.take(), Props { version, ..Props::default() });
        let mut own: FxHashMap<_, _> = self.level.borrow().props().collect();
        let colliders: Vec<_> = self
            .session
            .borrow()
            .places()
            .flat_map(|(id, place)| place.props().map(move |prop| (id, prop.clone())))
            .collect();
        old.concealed.into_iter().filter(Gd::is_instance_valid).for_each(|node| conceal(node, false));
        let mut arrivals = Vec::new();
        for (place, collider) in colliders {
            let (own, digest) = (own.remove(&collider.id), Some(collider.digest()));
            let is_current = |old: &Shown| match &own {
                Some((node, _)) => node.instance_id_unchecked() == old.node.instance_id_unchecked(),
                None => old.stands_in_for == digest,
            };
            let kept =
                old.shown.get(&collider.id).is_some_and(is_current).then(|| old.shown.remove(&collider.id)).flatten();
            let shown = match (own, kept) {
                (Some((node, offset)), kept) => {
                    arrivals.extend(kept.is_none().then(|| node.clone().cast::<SurefootProp>()));
                    let placed = kept.map_or(Some((DAffine3::NAN, node.get_transform())), |kept| kept.placed);
                    Shown { node, offset, stands_in_for: None, placed }
                }
                (None, Some(kept)) => kept,
                (None, None) => {
                    let Some(mut holders) = self.holders(place) else { continue };
                    let (node, offset) = stand_in::of(&collider);
                    holders.stand_ins.add_child(&node);
                    Shown { node: Gd::<SurefootProp>::upcast(node), offset, stands_in_for: digest, placed: None }
                }
            };
            new.ids.insert(shown.node.instance_id_unchecked(), collider.id);
            new.shown.insert(collider.id, shown);
        }
        let unused = old.shown.into_values().filter(|old| old.stands_in_for.is_some() && old.node.is_instance_valid());
        unused.for_each(|mut old| old.node.queue_free());
        new.concealed.extend(own.into_values().map(|(node, _)| node).filter(|node| node.is_visible()));
        let concealed = new.concealed.clone();
        self.props.replace(new);
        concealed.into_iter().filter(Gd::is_instance_valid).for_each(|node| conceal(node, true));
        arrivals.into_iter().filter(Gd::is_instance_valid).for_each(SurefootProp::launch);
    }

    pub(super) fn follow_prop_nodes(&self) {
        self.props.borrow_mut().shown.iter_mut().for_each(|(&id, shown)| self.teleport_if_moved(id, shown));
    }

    /// So that a script can place a prop and then throw it.
    pub fn follow_prop_node(&self, id: ColliderId) {
        self.props.borrow_mut().shown.entry(id).and_modify(|shown| self.teleport_if_moved(id, shown));
    }

    fn teleport_if_moved(&self, id: ColliderId, Shown { node, offset, placed, .. }: &mut Shown) {
        if node.is_instance_valid()
            && let Some((_, old)) = placed.take_if(|(_, local)| *local != node.get_transform())
            && let Some(world) = self.world().filter(|_| node.is_inside_tree())
        {
            if !has_same_scale(&affine(old), &affine(node.get_transform())) {
                self.changes.flag(node.instance_id());
            }
            let shape =
                affine(world.get_global_transform()).inverse() * affine(node.get_global_transform()) * offset.inverse();
            if !self.session.borrow_mut().change_prop(id, PropChange::Teleport(Pose::of(&shape))) {
                report::on_node(
                    node,
                    Code::CallRefused,
                    "was put back: it is simulated elsewhere, or its transform is not finite",
                );
            }
        }
    }

    pub(super) fn present_props(&self, to_global: &DAffine3) {
        self.match_props();
        let mut moves = Vec::with_capacity(self.props.borrow().shown.len());
        self.session.borrow().draw_props(|id, shape| {
            if let Some(shown) =
                self.props.borrow().shown.get(&id).filter(|it| it.placed.is_none_or(|(old, _)| old != shape))
            {
                moves.push((id, shape, transform(*to_global * shape * shown.offset)));
            }
        });
        // A script may hear of a move at once and call back, so each node is taken out while it moves.
        for (id, shape, global) in moves {
            let Some(mut shown) = self.props.borrow_mut().shown.remove(&id) else { continue };
            // Each dereference looks the node up again.
            if let Some(node) =
                shown.node.is_instance_valid().then(|| &mut *shown.node).filter(|node| node.is_inside_tree())
            {
                node.set_global_transform(global);
                shown.placed = Some((shape, node.get_transform()));
            }
            self.props.borrow_mut().shown.insert(id, shown);
        }
    }
}
