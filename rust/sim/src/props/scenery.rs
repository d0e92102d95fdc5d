//! The copies of what a solver's props can touch but not move.

use super::shapes::{of_scenery, to_rapier};
use crate::collision::Place;
use crate::level::{Collider, ColliderId, Motion, Pose};
use rapier3d::prelude::{PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Scenery {
    copies: BTreeMap<ColliderId, (RigidBodyHandle, Collider)>,
    moving: BTreeSet<ColliderId>,
}

fn pose_at(place: &Place, id: ColliderId, time: f64) -> Option<rapier3d::prelude::Pose> {
    place.transform_at(id, time).map(|transform| to_rapier(&Pose::of(&transform)))
}

impl Scenery {
    pub fn copy(&mut self, world: &mut PhysicsWorld, place: &Place, collider: &Collider, time: f64, default_grip: f64) {
        let Some(pose) = pose_at(place, collider.id, time).filter(|_| !self.copies.contains_key(&collider.id)) else {
            return;
        };
        let is_fixed = collider.motion == Motion::Fixed;
        let body = if is_fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::kinematic_position_based() };
        let handle = world.insert_body(body.pose(pose));
        of_scenery(collider, default_grip).for_each(|part| _ = world.insert_collider(part, Some(handle)));
        self.copies.insert(collider.id, (handle, collider.clone()));
        self.moving.extend((!is_fixed).then_some(collider.id));
    }

    /// Forgets an edited collider, unless it is one that moves and has only done that.
    pub fn follow(&mut self, world: &mut PhysicsWorld, place: &Place, id: ColliderId) {
        let Some((_, old)) = self.copies.get(&id) else { return };
        let stretch = |it: &Collider| it.transform.matrix3.transpose() * it.transform.matrix3;
        let has_only_moved = |new: &Collider| {
            new.motion == Motion::Driven
                && stretch(new).abs_diff_eq(stretch(old), 1.0e-3)
                && *new == Collider { transform: new.transform, ..old.clone() }
        };
        if !place.collider(id).is_some_and(has_only_moved) {
            self.forget(world, id);
        }
    }

    pub fn forget(&mut self, world: &mut PhysicsWorld, id: ColliderId) {
        self.moving.remove(&id);
        self.copies.remove(&id).and_then(|(handle, _)| world.remove_body(handle));
    }

    pub fn clear(&mut self, world: &mut PhysicsWorld) {
        std::mem::take(self).copies.into_values().for_each(|(handle, _)| _ = world.remove_body(handle));
    }

    /// Has the next step take those that move to where they are at `time`.
    pub fn advance(&self, world: &mut PhysicsWorld, place: &Place, time: f64) {
        for (id, pose) in self.moving.iter().filter_map(|id| Some((id, pose_at(place, *id, time)?))) {
            world.bodies[self.copies[id].0].set_next_kinematic_position(pose);
        }
    }
}
