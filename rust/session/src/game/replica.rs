//! The game's entities and shared variables, as every peer knows them, and the news that changes them.

use super::{GameError, Value};
use crate::limits::{MAX_ANCHOR_DEPTH, MAX_ENTITIES, MAX_PAWNS, MAX_VALUE_BYTES, MAX_VALUES};
use crate::{PawnId, PawnSource};
use glam::{DAffine3, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use surefoot_sim::level::{Pose, WORLD_EXTENT};

/// The server numbers its own entities, and each pawn those that it spawns. Number 0 of a pawn is the pawn itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId {
    pub owner: Option<PawnId>,
    pub number: u32,
}

impl EntityId {
    pub fn of(pawn: PawnId) -> Self {
        Self { owner: Some(pawn), number: 0 }
    }

    pub fn as_pawn(self) -> Option<PawnId> {
        self.owner.filter(|_| self.number == 0)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { owner: ((bits >> 32) as u32).checked_sub(1).map(PawnId), number: bits as u32 }
    }

    pub fn to_bits(self) -> u64 {
        self.owner.map_or(0, |pawn| u64::from(pawn.0) + 1) << 32 | u64::from(self.number)
    }
}

/// In the world's axes, or in those of what it is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub pose: Pose,
    pub scale: Vec3,
}

impl Placement {
    pub fn of(transform: &DAffine3) -> Self {
        let (scale, pose) = (transform.to_scale_rotation_translation().0.as_vec3(), Pose::of(transform));
        // A node that is scaled to nothing has no rotation.
        Self {
            scale,
            pose: Pose {
                rotation: if pose.rotation.is_finite() { pose.rotation } else { glam::Quat::IDENTITY },
                ..pose
            },
        }
    }

    pub fn affine(&self) -> DAffine3 {
        self.pose.affine() * DAffine3::from_scale(self.scale.as_dvec3())
    }

    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self { pose: self.pose.lerp(&other.pose, share), scale: self.scale.lerp(other.scale, share) }
    }

    pub(crate) fn validate(&self) -> Result<(), GameError> {
        let in_range = |vector: Vec3| vector.abs().cmple(Vec3::splat(WORLD_EXTENT as f32)).all();
        let is_valid = in_range(self.pose.position) && in_range(self.scale) && self.pose.rotation.is_normalized();
        if is_valid { Ok(()) } else { Err(GameError::OutOfRange) }
    }
}

/// What an entity is attached to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub holder: EntityId,
    /// From the holder's node.
    pub path: String,
    /// Of the skeleton there, unless it is empty.
    pub bone: String,
}

/// Something of the game's that is not a pawn, and that every peer in its place is told of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub source: PawnSource,
    /// Its id in snapshots, which have it once it has moved.
    pub(crate) row: u32,
    pub placement: Placement,
    pub anchor: Option<Anchor>,
    /// A wrapping count of its anchors, so that a placement is never taken for one in other axes.
    pub(crate) anchorings: u8,
}

/// Something that each player's machine shows once, and that then lives by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// Whose tick played it. That may be gone by now.
    pub source: Option<EntityId>,
    pub scene: u32,
    pub placement: Placement,
    pub data: Value,
}

/// One change to a [`Replica`], or an effect to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    Spawn(EntityId, Box<Entity>),
    Gone(EntityId),
    Attach(EntityId, Option<Box<Anchor>>, Placement),
    /// Only in recordings. Clients have snapshots for this. The flag says that it leapt there.
    Move(EntityId, Placement, bool),
    /// A shared variable by its index, or at 0 the signature. An entity's come in order at first.
    Value(EntityId, u16, Value),
    Effect(Box<Effect>),
}

impl News {
    pub fn subject(&self) -> Option<EntityId> {
        match self {
            News::Spawn(id, _) | News::Gone(id) | News::Attach(id, ..) | News::Move(id, ..) | News::Value(id, ..) => {
                Some(*id)
            }
            News::Effect(effect) => effect.source,
        }
    }
}

/// One place's entities and shared variables.
#[derive(Default)]
pub struct Replica {
    entities: BTreeMap<EntityId, Entity>,
    values: BTreeMap<EntityId, Vec<Value>>,
}

fn fits(value: &Value) -> Result<(), GameError> {
    if value.len() <= MAX_VALUE_BYTES { Ok(()) } else { Err(GameError::ValueTooLarge) }
}

impl Replica {
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(&id)
    }

    pub fn values(&self, id: EntityId) -> &[Value] {
        self.values.get(&id).map_or(&[], Vec::as_slice)
    }

    /// News that is refused changes nothing.
    pub(crate) fn apply(&mut self, news: &News) -> Result<(), GameError> {
        match news {
            News::Spawn(id, _) if id.as_pawn().is_some() => return Err(GameError::Unknown),
            News::Spawn(..) if self.entities.len() >= MAX_ENTITIES => return Err(GameError::TooManyEntities),
            News::Spawn(id, entity) => {
                entity.placement.validate()?;
                self.entities.insert(*id, Entity::clone(entity));
            }
            News::Gone(id) => _ = (self.entities.remove(id), self.values.remove(id)),
            News::Attach(id, anchor, placement) => {
                placement.validate()?;
                let holders =
                    std::iter::successors(anchor.as_deref(), |it| self.entities.get(&it.holder)?.anchor.as_ref());
                if holders.enumerate().any(|(depth, it)| it.holder == *id || depth == MAX_ANCHOR_DEPTH) {
                    return Err(GameError::Loop);
                }
                let entity = self.entities.get_mut(id).ok_or(GameError::Unknown)?;
                (entity.anchor, entity.placement) = (anchor.as_deref().cloned(), *placement);
                entity.anchorings = entity.anchorings.wrapping_add(1);
            }
            News::Move(id, placement, _) => {
                placement.validate()?;
                self.entities.get_mut(id).ok_or(GameError::Unknown)?.placement = *placement;
            }
            News::Value(_, index, _) if usize::from(*index) > MAX_VALUES => return Err(GameError::TooManyValues),
            News::Value(id, index, value) => {
                fits(value)?;
                let has_room = self.values.len() < MAX_ENTITIES + 2 * MAX_PAWNS;
                if !has_room || (id.as_pawn().is_none() && !self.entities.contains_key(id)) {
                    return Err(GameError::Unknown);
                }
                let (values, index) = (self.values.entry(*id).or_default(), usize::from(*index));
                match values.get_mut(index) {
                    Some(old) => *old = value.clone(),
                    None => values
                        .extend(std::iter::repeat_n(Value::default(), index - values.len()).chain([value.clone()])),
                }
            }
            News::Effect(effect) => effect.placement.validate().and(fits(&effect.data))?,
        }
        Ok(())
    }

    /// `holder`, and then all that is attached to it, however indirectly.
    pub(crate) fn carried_by(&self, holder: EntityId) -> Vec<EntityId> {
        let is_carried = |entity: &Entity| {
            let anchors =
                std::iter::successors(entity.anchor.as_ref(), |it| self.entities.get(&it.holder)?.anchor.as_ref());
            anchors.take(MAX_ANCHOR_DEPTH + 1).any(|anchor| anchor.holder == holder)
        };
        [holder].into_iter().chain(self.entities.iter().filter(|(_, it)| is_carried(it)).map(|(&id, _)| id)).collect()
    }

    /// What gives another replica these entities, or these pawns' variables.
    pub(crate) fn news_of(&self, ids: &[EntityId]) -> Vec<News> {
        let spawns = ids.iter().filter_map(|&id| Some(News::Spawn(id, self.entity(id)?.clone().into())));
        let values = |&id| (0..).zip(self.values(id)).map(move |(index, it)| News::Value(id, index, it.clone()));
        spawns.chain(ids.iter().flat_map(values)).collect()
    }

    /// What makes an empty one equal to this.
    pub(crate) fn as_news(&self) -> Vec<News> {
        let pawns = self.values.keys().filter(|id| id.as_pawn().is_some());
        self.news_of(&Vec::from_iter(self.entities.keys().chain(pawns).copied()))
    }
}
