use super::Angle;
use crate::level::{ColliderId, TagId, WORLD_EXTENT};
use glam::DVec3;

/// The least [`PawnState::scale`].
pub const MIN_SCALE: f64 = 0.01;
/// The greatest [`PawnState::scale`].
pub const MAX_SCALE: f64 = 100.0;
/// The greatest [`PawnState::speed_scale`].
pub const MAX_SPEED_SCALE: f64 = 100.0;

/// What a pawn stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// The normal of the face underfoot, also where the hull rests on that face's edge.
    pub normal: DVec3,
    /// The height of the point touched. Steps are measured from it.
    pub height: f64,
    pub collider: ColliderId,
    /// An index into that collider's surfaces.
    pub surface: u8,
}

/// Something that a pawn did, for sounds and effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Jumped,
    /// With the speed of the fall, in m/s.
    Landed(f32),
    Footstep(TagId),
    Crushed,
    /// With the old water level and the new.
    Water(u8, u8),
}

/// Wrapping counts of what a pawn has done. Being state, they roll back with it, so a replay repeats no cue.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cues {
    pub jumps: u8,
    pub landings: u8,
    pub footsteps: u8,
    pub crushes: u8,
    /// Of the latest landing, in m/s.
    pub landing_speed: f32,
    /// Of the latest footstep.
    pub surface: TagId,
    /// No count, but the level itself: 0 when dry, and then 1, 2 and 3 with the feet, waist and eyes under.
    pub water_level: u8,
}

impl Cues {
    /// What has happened since `seen`. A count that a correction took back yields nothing.
    pub fn since(&self, seen: &Cues) -> impl Iterator<Item = Cue> + use<> {
        [
            (self.landings, seen.landings, Cue::Landed(self.landing_speed)),
            (self.jumps, seen.jumps, Cue::Jumped),
            (self.footsteps, seen.footsteps, Cue::Footstep(self.surface)),
            (self.crushes, seen.crushes, Cue::Crushed),
        ]
        .into_iter()
        .filter_map(|(count, seen, cue)| (count.wrapping_sub(seen) as i8 > 0).then_some(cue))
        .chain((self.water_level != seen.water_level).then_some(Cue::Water(seen.water_level, self.water_level)))
    }
}

/// All that a step reads and writes of a pawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PawnState {
    /// Of the feet, in metres.
    pub position: DVec3,
    /// In m/s. On the ground it is level, and relative to the platform underfoot.
    pub velocity: DVec3,
    pub yaw: Angle,
    pub pitch: Angle,
    pub ground: Option<Ground>,
    /// The level normal of the ladder that it is on.
    pub ladder: Option<DVec3>,
    /// The height of the bank that it is pulling itself onto.
    pub climbing_to: Option<f64>,
    pub crouched: bool,
    pub noclip: bool,
    /// It takes no input but its view, and does not fall.
    pub frozen: bool,
    /// Something that moves has squeezed it against the level, and is passing through it.
    pub crushed: bool,
    pub jump_held: bool,
    /// It was put here and has not yet looked for ground.
    pub just_placed: bool,
    /// Counts up to the end of the coyote window.
    pub air_ticks: u16,
    pub jumps_used: u8,
    pub scale: f64,
    /// It grows to this as soon as there is room.
    pub wanted_scale: f64,
    pub growth_blocked: bool,
    /// What the game multiplies its walking, swimming and climbing speeds by.
    pub speed_scale: f64,
    /// Metres walked.
    pub since_footstep: f64,
    /// A wrapping count, so that viewers know not to smooth over one.
    pub teleports: u8,
    /// The yaw that the latest teleport turns its player's view to.
    pub facing: Option<Angle>,
    pub cues: Cues,
}

impl Default for PawnState {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl PawnState {
    /// At rest with its feet at `position`. Its first step looks for the ground.
    pub fn at(position: DVec3) -> Self {
        Self {
            position,
            velocity: DVec3::ZERO,
            yaw: Angle(0),
            pitch: Angle(0),
            ground: None,
            ladder: None,
            climbing_to: None,
            crouched: false,
            noclip: false,
            frozen: false,
            crushed: false,
            jump_held: false,
            just_placed: true,
            air_ticks: 0,
            jumps_used: 1,
            scale: 1.0,
            wanted_scale: 1.0,
            growth_blocked: false,
            speed_scale: 1.0,
            since_footstep: 0.0,
            teleports: 0,
            facing: None,
            cues: Cues::default(),
        }
    }

    pub fn water_level(&self) -> u8 {
        self.cues.water_level
    }

    pub fn is_swimming(&self) -> bool {
        self.water_level() >= super::WAIST_DEEP
    }

    /// Puts it at rest at `position`.
    pub fn teleport(&mut self, position: DVec3, facing: Option<Angle>) {
        let Self { yaw, pitch, crouched, noclip, frozen, jump_held, scale, wanted_scale, speed_scale, cues, .. } =
            *self;
        let (yaw, pitch) = facing.map_or((yaw, pitch), |yaw| (yaw, Angle(0)));
        let teleports = self.teleports.wrapping_add(1);
        *self = Self {
            yaw,
            pitch,
            crouched,
            noclip,
            frozen,
            jump_held,
            scale,
            wanted_scale,
            speed_scale,
            cues,
            teleports,
            facing,
            ..Self::at(position)
        };
    }

    /// Whether a step can start from this. Check any state that comes from outside.
    pub fn is_valid(&self) -> bool {
        let in_range = |vector: DVec3| vector.abs().cmple(DVec3::splat(WORLD_EXTENT)).all();
        let is_floor =
            |ground: Ground| ground.normal.is_normalized() && ground.normal.y > 0.01 && ground.height.is_finite();
        in_range(self.position)
            && in_range(self.velocity)
            && self.ground.is_none_or(is_floor)
            && self.ladder.is_none_or(DVec3::is_normalized)
            && [self.scale, self.wanted_scale].iter().all(|scale| (MIN_SCALE..=MAX_SCALE).contains(scale))
            && (0.0..=MAX_SPEED_SCALE).contains(&self.speed_scale)
            && self.climbing_to.is_none_or(f64::is_finite)
            && self.water_level() <= 3
            && self.since_footstep.is_finite()
            && self.cues.landing_speed.is_finite()
    }

    /// Replaces its velocity, which also takes it off a ladder.
    pub fn set_velocity(&mut self, velocity: DVec3) {
        self.velocity = velocity;
        (self.ladder, self.climbing_to) = (None, None);
    }
}
