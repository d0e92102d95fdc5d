//! The rows of props and entities.

use super::record::{Cell, Column, Record, column};
use crate::game::{Entity, Placement};
use crate::trail::Sample;
use glam::{IVec3, Vec3};
use surefoot_sim::level::{ColliderId, RoundedPose};
use surefoot_wire::Coding;

const AXIS: Coding = Coding::Smooth { width: 32, usual: 0 };
const POSE_COLUMNS: usize = 7;

/// The columns of a record's `pose`, which is a [`RoundedPose`], and then the rest.
macro_rules! after_pose {
    ($($rest:expr,)*) => {
        [
            column!("x": i32, AXIS => pose.position.x),
            column!("y": i32, AXIS => pose.position.y),
            column!("z": i32, AXIS => pose.position.z),
            column!("rotationX": i32, AXIS => pose.rotation.x),
            column!("rotationY": i32, AXIS => pose.rotation.y),
            column!("rotationZ": i32, AXIS => pose.rotation.z),
            column!("rotationW": i32, AXIS => pose.rotation.w),
            $($rest,)*
        ]
    };
}

/// A server's prop as clients are told of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SeenProp {
    pub collider: ColliderId,
    pub pose: RoundedPose,
    pub is_afloat: bool,
}

impl Record<10> for SeenProp {
    const LIVELY: usize = POSE_COLUMNS;
    const COLUMNS: [Column<Self>; 10] = after_pose![
        column!("afloat": bool = is_afloat),
        column!("teleports": u8 = pose.teleports),
        column!("collider": u64 = collider.0),
    ];
}

impl Sample for SeenProp {
    fn follows(&self, earlier: &Self) -> bool {
        self.pose.teleports == earlier.pose.teleports
    }
}

/// An entity that has moved, likewise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SeenEntity {
    pub pose: RoundedPose,
    /// Less one, in steps of [`SeenEntity::SCALE_STEP`].
    growth: IVec3,
    pub anchorings: u8,
}

impl SeenEntity {
    const SCALE_STEP: f32 = 1.0 / 1024.0;
    const GROWTH: Coding = Coding::Delta { width: 32, usual: 4 };

    pub fn of(Entity { placement, anchorings, .. }: &Entity, teleports: u8) -> Self {
        let growth = ((placement.scale - 1.0) / Self::SCALE_STEP).round().as_ivec3();
        Self { pose: RoundedPose::of(&placement.pose, teleports), growth, anchorings: *anchorings }
    }

    pub fn placement(&self) -> Placement {
        Placement { pose: self.pose.pose(), scale: Vec3::ONE + self.growth.as_vec3() * Self::SCALE_STEP }
    }
}

impl Sample for SeenEntity {
    fn follows(&self, earlier: &Self) -> bool {
        (self.pose.teleports, self.anchorings) == (earlier.pose.teleports, earlier.anchorings)
    }
}

impl Record<12> for SeenEntity {
    const LIVELY: usize = POSE_COLUMNS;
    const COLUMNS: [Column<Self>; 12] = after_pose![
        column!("growthX": i32, SeenEntity::GROWTH => growth.x),
        column!("growthY": i32, SeenEntity::GROWTH => growth.y),
        column!("growthZ": i32, SeenEntity::GROWTH => growth.z),
        column!("teleports": u8 = pose.teleports),
        column!("anchorings": u8 = anchorings),
    ];
}
