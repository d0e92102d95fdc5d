use super::{LevelError, WORLD_EXTENT, within};
use crate::water::Water;
use glam::{DAffine3, Vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The most surfaces on one collider.
pub const MAX_SURFACES: usize = 256;
const MAX_TAG_BYTES: usize = 64;

/// What a piece of collision is like underfoot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// Replaces `world.surfaceFriction`: 1 is full grip and 0 is none.
    pub grip: Option<f32>,
    /// Reported with footsteps, such as "metal".
    pub tag: String,
    /// Its upright faces are a ladder.
    pub climbable: bool,
    /// If not zero, it is a jump pad that gives this velocity, in m/s in the world's axes.
    pub launch: Vec3,
    /// It is this water, rather than solid.
    pub water: Option<Arc<Water>>,
}

impl Surface {
    pub const DEFAULT: Surface =
        Surface { grip: None, tag: String::new(), climbable: false, launch: Vec3::ZERO, water: None };

    /// With its launch turned, but not scaled, by `transform`.
    pub fn turned(&self, transform: &DAffine3) -> Self {
        let launch = self.launch.as_dvec3();
        Self {
            launch: (transform.transform_vector3(launch).normalize_or_zero() * launch.length()).as_vec3(),
            ..self.clone()
        }
    }

    pub fn validate(&self) -> Result<(), LevelError> {
        within("bytes in a surface's tag", self.tag.len(), MAX_TAG_BYTES)?;
        self.water.as_deref().map_or(Ok(()), Water::validate)?;
        if self.grip.is_some_and(|grip| !(0.0..=WORLD_EXTENT as f32).contains(&grip)) {
            return Err(LevelError::OutOfRange("grip"));
        }
        if super::shape::in_range(self.launch) { Ok(()) } else { Err(LevelError::OutOfRange("launch velocity")) }
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3Default) {
        hasher.update(bytemuck::bytes_of(&self.launch.extend(self.grip.unwrap_or(-1.0)).to_array()));
        hasher.update(&[self.climbable.into(), self.tag.len() as u8]);
        hasher.update(self.tag.as_bytes());
        self.water
            .iter()
            .flat_map(|water| water.numbers())
            .for_each(|(_, value, ..)| hasher.update(&value.to_le_bytes()));
    }
}

/// A surface's tag as a number, for a pawn's state. The empty tag is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TagId(pub u32);

impl TagId {
    pub fn of(tag: &str) -> Self {
        Self(if tag.is_empty() { 0 } else { xxh3_64(tag.as_bytes()) as u32 })
    }
}
