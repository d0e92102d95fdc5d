//! One node that gives collision or spawn points, and noticing when it changes.

use super::fold::Folded;
use crate::nodes::map::SurefootMap;
use crate::nodes::spawn::SurefootSpawn;
use godot::classes::{CollisionObject3D, CsgShape3D, GridMap, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use surefoot_sim::level::{Collider, Edit};

/// Reading a `GridMap`'s cells takes time, so a large one is read once in as many frames as it has of these.
const GRID_CELLS_PER_FRAME: u64 = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A driven body is one that Godot expects to move.
    Body {
        driven: bool,
    },
    Csg,
    Grid,
    Map,
    Spawn,
}

impl Kind {
    pub fn of(node: &Gd<Node>) -> Option<Kind> {
        fn is<T: Inherits<Node>>(node: &Gd<Node>) -> bool {
            node.clone().try_cast::<T>().is_ok()
        }
        use godot::classes::{AnimatableBody3D, PhysicalBone3D, PhysicsBody3D};
        if is::<PhysicsBody3D>(node) {
            let driven = is::<AnimatableBody3D>(node) || !is::<StaticBody3D>(node);
            return (!is::<PhysicalBone3D>(node)).then_some(Kind::Body { driven });
        }
        let kinds: [(fn(&Gd<Node>) -> bool, _); 4] = [
            (is::<CsgShape3D>, Kind::Csg),
            (is::<GridMap>, Kind::Grid),
            (is::<SurefootMap>, Kind::Map),
            (is::<SurefootSpawn>, Kind::Spawn),
        ];
        kinds.into_iter().find(|(is_kind, _)| is_kind(node)).map(|(_, kind)| kind)
    }
}

pub struct Source {
    pub node: Gd<Node3D>,
    pub id: InstanceId,
    pub kind: Kind,
    /// From the world, as it was when the node was first seen.
    pub path: String,
    pub folded: Folded,
    /// The frame until which it is checked on every frame.
    pub restless_until: u64,
    fingerprint: Option<u64>,
    /// A grid's cells: their hash, and the frame on which to read them again.
    cells: (u32, u64),
}

fn hash_transform(transform: Transform3D, hasher: &mut FxHasher) {
    let [x, y, z] = transform.basis.rows;
    [x, y, z, transform.origin].map(|vector| vector.to_array().map(f32::to_bits)).hash(hasher);
}

/// Whether Godot has it in its physics space, which it does not while the node's processing is disabled.
pub fn is_active(body: &Gd<CollisionObject3D>) -> bool {
    PhysicsServer3D::singleton().body_get_space(body.get_rid()).is_valid()
}

pub fn friction(node: &Gd<Node3D>) -> Option<f32> {
    let material = match node.clone().try_cast::<StaticBody3D>() {
        Ok(body) => body.get_physics_material_override(),
        Err(node) => node.try_cast::<GridMap>().ok()?.get_physics_material(),
    };
    material.map(|material| material.get_friction())
}

impl Source {
    pub fn new(node: Gd<Node3D>, kind: Kind, path: String) -> Self {
        Self {
            id: node.instance_id(),
            node,
            kind,
            path,
            folded: Folded::default(),
            restless_until: 0,
            fingerprint: None,
            cells: (0, 0),
        }
    }

    pub fn invalidate(&mut self) {
        (self.fingerprint, self.cells.1) = (None, 0);
    }

    pub fn has_changed(&mut self, frame: u64) -> bool {
        if self.fingerprint.is_none() && self.kind == Kind::Csg && self.node.has_method("_update_shape") {
            // A CSG shape would otherwise build its mesh only at the end of the frame.
            self.node.call("_update_shape", &[]);
        }
        let fingerprint = Some(self.take_fingerprint(frame));
        std::mem::replace(&mut self.fingerprint, fingerprint) != fingerprint
            || self.folded.watches.iter().any(|watch| watch.has_changed())
    }

    /// A hash of all that is quick to read and that its collision depends on.
    fn take_fingerprint(&mut self, frame: u64) -> u64 {
        let hasher = &mut FxHasher::default();
        if self.folded.platform.is_none() {
            hash_transform(self.node.get_global_transform(), hasher);
        }
        friction(&self.node).map(f32::to_bits).hash(hasher);
        match self.kind {
            Kind::Body { .. } => {
                let body = self.node.clone().cast::<CollisionObject3D>();
                (body.get_collision_layer(), is_active(&body)).hash(hasher);
                for owner in body.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
                    (owner, body.is_shape_owner_disabled(owner)).hash(hasher);
                    hash_transform(body.shape_owner_get_transform(owner), hasher);
                    for index in 0..body.shape_owner_get_shape_count(owner) {
                        body.shape_owner_get_shape(owner, index).map(|shape| shape.instance_id()).hash(hasher);
                    }
                }
            }
            Kind::Csg => {
                let csg = self.node.clone().cast::<CsgShape3D>();
                (csg.is_using_collision(), csg.get_collision_layer(), csg.get_base().to_u64()).hash(hasher);
            }
            Kind::Grid => {
                let grid = self.node.clone().cast::<GridMap>();
                if frame >= self.cells.1 {
                    self.cells = (
                        grid.get("data").hash_u32(),
                        frame + self.folded.colliders.len() as u64 / GRID_CELLS_PER_FRAME,
                    );
                }
                (self.cells.0, grid.get_collision_layer(), grid.get_mesh_library().map(|it| it.instance_id()))
                    .hash(hasher);
                (grid.map_to_local(Vector3i::ONE).to_array().map(f32::to_bits), grid.get_cell_scale().to_bits())
                    .hash(hasher);
            }
            Kind::Map => self.node.clone().cast::<SurefootMap>().bind().revision.hash(hasher),
            Kind::Spawn => {}
        }
        hasher.finish()
    }

    /// Takes a new fold, and appends the edits that turn the old one into it.
    pub fn replace(&mut self, folded: Folded, edits: &mut Vec<Edit>) {
        let old = std::mem::replace(&mut self.folded, folded);
        let mut stale: FxHashMap<_, _> = old.colliders.iter().map(|collider| (collider.id, collider)).collect();
        for new in &self.folded.colliders {
            match stale.remove(&new.id) {
                Some(old) if old == new => {}
                Some(old) if *new == (Collider { transform: new.transform, ..old.clone() }) => {
                    edits.push(Edit::Move(new.id, new.transform))
                }
                _ => edits.push(Edit::Put(new.clone())),
            }
        }
        edits.extend(old.colliders.iter().filter(|old| stale.contains_key(&old.id)).map(|old| Edit::Remove(old.id)));
    }
}
