//! The actors and hitboxes of one mover or entity.

use super::Game;
use super::variables::{Variable, is_local};
use crate::convert::affine;
use crate::nodes::actor::SurefootActor;
use crate::nodes::hitbox::SurefootHitbox;
use crate::nodes::mover::CharacterMover;
use crate::report::Code;
use glam::DAffine3;
use godot::classes::Script;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use surefoot_session::game::{Hitbox, Value, Values, signature};

struct Role {
    /// `None` for the root.
    path: Option<NodePath>,
    variables: Vec<StringName>,
    is_private: bool,
    ticks: bool,
}

/// Where they are below the root, which is the same for every instance of a scene.
#[derive(Default)]
pub struct Layout {
    actors: Vec<Role>,
    hitboxes: Vec<(NodePath, Arc<str>)>,
    signature: Option<Value>,
}

/// By scene.
pub type Layouts = FxHashMap<InstanceId, Rc<Layout>>;

/// The names of those that `is_wanted` picks by name and type.
pub fn script_variables(script: &Script, is_wanted: fn(&str, VariantType) -> bool) -> Vec<StringName> {
    let number = |property: &VarDictionary, key: &str| property.at(key).try_to::<i64>().unwrap_or(0);
    let all = script.get_script_property_list();
    let own =
        all.iter_shared().filter(|it| number(it, "usage") as u64 & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0);
    own.map(|it| (it.at("name").to_string(), VariantType::from_ord(number(&it, "type") as i32)))
        .filter(|(name, kind)| is_wanted(name, *kind))
        .map(|(name, _)| StringName::from(&name))
        .collect()
}

fn variables(script: &Script) -> Vec<StringName> {
    script_variables(script, |name, kind| !name.starts_with('_') && !is_local(kind))
}

impl Layout {
    fn of(root: &Gd<Node3D>) -> Self {
        let (mut layout, mut pending) = (Self::default(), vec![root.clone().upcast::<Node>()]);
        while let Some(node) = pending.pop() {
            let children = node.get_children().iter_shared().collect::<Vec<_>>();
            pending
                .extend(children.into_iter().rev().filter(|child| child.clone().try_cast::<CharacterMover>().is_err()));
            let path = root.get_path_to(&node);
            match_class! { node,
                hitbox @ SurefootHitbox => layout.hitboxes.push((path, hitbox.get_name().to_string().into())),
                actor @ SurefootActor => layout.actors.push(Role {
                    path: (actor.instance_id() != root.instance_id()).then_some(path),
                    variables: actor.get_script().map(|script| variables(&script)).unwrap_or_default(),
                    is_private: actor.bind().owner_only,
                    ticks: actor.has_method("_tick"),
                }),
            }
        }
        let names = |is_private| {
            let roles = layout.actors.iter().filter(|role| role.is_private == is_private);
            roles.flat_map(|role| &role.variables).map(StringName::to_string).collect::<Vec<_>>()
        };
        Self { signature: signature(&names(false), &names(true)), ..layout }
    }
}

#[derive(Default)]
pub struct Parts {
    /// In tree order.
    pub tickers: Vec<Gd<Node>>,
    pub shared: Vec<Variable>,
    private: Vec<Variable>,
    /// It leads the shared values wherever they are sent.
    pub signature: Option<Value>,
    hitboxes: Vec<(Gd<SurefootHitbox>, Arc<str>)>,
    actors: Vec<InstanceId>,
    /// The game's set of actors that belong to something. It has these for as long as this lasts.
    claimed: Rc<RefCell<FxHashSet<InstanceId>>>,
}

impl Game {
    /// `scene` is what `root` is a new instance of.
    pub(super) fn find_parts(&self, root: &Gd<Node3D>, scene: Option<&Gd<PackedScene>>) -> Rc<Parts> {
        let layout = match scene {
            Some(scene) => {
                self.layouts.borrow_mut().entry(scene.instance_id()).or_insert_with(|| Layout::of(root).into()).clone()
            }
            None => Layout::of(root).into(),
        };
        let mut parts = Parts::default();
        parts.signature = layout.signature.clone();
        for role in &layout.actors {
            let found =
                role.path.as_ref().map_or_else(|| Some(root.clone().upcast()), |path| root.get_node_or_null(path));
            let Some(node) = found else { continue };
            let list = if role.is_private { &mut parts.private } else { &mut parts.shared };
            list.extend(role.variables.iter().map(|name| Variable::new(node.clone(), name.clone())));
            parts.actors.push(node.instance_id_unchecked());
            parts.tickers.extend(role.ticks.then_some(node));
        }
        parts.hitboxes.extend(
            layout.hitboxes.iter().filter_map(|(path, name)| Some((root.try_get_node_as(path)?, name.clone()))),
        );
        self.actors.borrow_mut().extend(&parts.actors);
        parts.claimed = self.actors.clone();
        parts.into()
    }

    /// An empty list is one that the server has yet to fill.
    pub(super) fn write_values(&self, root: &Gd<Node3D>, parts: &Parts, shared: &[Value], private: &[Value]) {
        let Some((signature, shared)) = shared.split_first() else { return };
        if Some(signature) == parts.signature.as_ref() {
            let pairs = parts.shared.iter().zip(shared).chain(parts.private.iter().zip(private));
            pairs.for_each(|(variable, value)| variable.write(value));
        } else if root.is_instance_valid() {
            let fault = "is not sent its variables, as the server's has others, or has them in another order";
            self.report_once(
                root,
                Code::SceneUnusable,
                format!("{fault}. Use the same version of the game on every peer."),
            );
        }
    }

    pub(super) fn write_all(&self, root: &Gd<Node3D>, parts: &Parts, values: &Values) {
        self.write_values(root, parts, &values.shared, &values.private);
    }
}

impl Parts {
    pub fn has_actors(&self) -> bool {
        !self.actors.is_empty()
    }

    pub fn has_hitboxes(&self) -> bool {
        !self.hitboxes.is_empty()
    }

    /// `None` if none has changed since the last look.
    pub fn changed_shared(&self) -> Option<Vec<Value>> {
        let changes = self.shared.iter().filter(|variable| variable.refresh()).count();
        (changes > 0).then(|| self.shared_values())
    }

    pub fn read(&self) -> Values {
        self.shared.iter().chain(&self.private).for_each(|variable| _ = variable.refresh());
        Values { shared: self.shared_values(), private: self.private.iter().map(Variable::value).collect() }
    }

    fn shared_values(&self) -> Vec<Value> {
        self.signature.iter().cloned().chain(self.shared.iter().map(Variable::value)).collect()
    }

    /// `to_mount` is from global axes to those of the mover, or for any other entity of the world.
    pub fn hitboxes(&self, to_mount: &DAffine3, is_pawn: bool) -> Arc<[Hitbox]> {
        let present = self.hitboxes.iter().filter(|(node, _)| node.is_instance_valid() && node.is_inside_tree());
        present
            .filter_map(|(node, name)| {
                node.bind().describe(name, *to_mount * affine(node.get_global_transform()), is_pawn)
            })
            .collect()
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        self.actors.iter().for_each(|actor| _ = self.claimed.borrow_mut().remove(actor));
    }
}
