//! The sections of a snapshot.

use super::bodies::{SeenEntity, SeenProp};
use super::record::{Cell, Column, Record, column};
use glam::{DVec3, I64Vec3};
use std::sync::LazyLock;
use surefoot_prefs::Value;
use surefoot_sim::level::{ColliderId, WORLD_EXTENT};
use surefoot_sim::mover::{Angle, Cues, Ground, MAX_SCALE, MIN_SCALE, PawnState, Rules};
use surefoot_wire::{Coding, Projection, Schema, Section};

/// The world's preferences, each under its index in the welcome.
pub const WORLD: usize = 0;
/// The receiving player's own overrides, likewise.
pub const OVERRIDES: usize = 1;
/// The receiving player's pawn, exactly. It is present only while their prediction is known to be wrong.
pub const OWNER: usize = 2;
/// The other pawns, rounded.
pub const PAWNS: usize = 3;
/// The server's props.
pub const PROPS: usize = 4;
/// The entities that have ever moved.
pub const ENTITIES: usize = 5;
pub const SECTION_NAMES: [&str; 6] = ["world", "overrides", "owner", "pawns", "props", "entities"];
pub const SECTION_COUNT: usize = SECTION_NAMES.len();

pub fn schema() -> Schema {
    let sections: [fn(&str) -> Section; SECTION_COUNT] =
        [Setting::section, Setting::section, PawnState::section, Seen::section, SeenProp::section, SeenEntity::section];
    Schema(sections.into_iter().zip(SECTION_NAMES).map(|(section, name)| section(name)).collect())
}

/// The [`OWNER`] section by itself.
pub fn state_section() -> Section {
    PawnState::section(SECTION_NAMES[OWNER])
}

/// Hashes the fields of a pawn's state that a peer has too, so that both get the same number whatever else they have.
#[derive(Clone, Copy)]
pub struct StateHasher {
    /// The first `count` are those fields, by name. They are held inline, since every tick reads every pawn's.
    columns: [u8; STATE_FIELDS],
    count: usize,
}

impl Default for StateHasher {
    fn default() -> Self {
        Self { columns: [0; STATE_FIELDS], count: 0 }
    }
}

impl StateHasher {
    pub fn new(theirs: &[Section]) -> Self {
        let ours = state_section();
        let shared: Vec<_> = Projection::new(theirs, &ours).shared().collect();
        let mut columns = std::array::from_fn(|column| column as u8);
        columns.sort_by_key(|&column| (!shared[usize::from(column)], &ours.fields[usize::from(column)].name));
        Self { columns, count: shared.into_iter().filter(|&is_shared| is_shared).count() }
    }

    pub fn hash(&self, state: &PawnState, seed: u64) -> u64 {
        let row = state.to_row();
        let cells = self.columns.map(|column| row[usize::from(column)].to_le_bytes());
        xxhash_rust::xxh3::xxh3_64_with_seed(cells[..self.count].as_flattened(), seed)
    }

    /// `theirs`, with the fields that the peer lacks taken from `ours`.
    pub fn fill(&self, theirs: &PawnState, ours: &PawnState) -> PawnState {
        let (known, mut row) = (theirs.to_row(), ours.to_row());
        self.columns[..self.count].iter().for_each(|&column| row[usize::from(column)] = known[usize::from(column)]);
        PawnState::from_row(row.into_iter())
    }
}

/// A preference that is a number, a switch or a choice. People type few decimals, and those take few bits.
#[derive(Default)]
pub struct Setting {
    ten_thousandths: i64,
    /// Any other number.
    other: f64,
}

impl Setting {
    pub fn of(value: &Value, choices: &[&str]) -> Option<Self> {
        let number = match value {
            Value::Bool(on) => u8::from(*on).into(),
            Value::Text(text) => choices.iter().position(|choice| choice == text)? as f64,
            _ => value.to_number().ok()?,
        };
        let short = Self { ten_thousandths: (number * 1.0e4).round() as i64, other: 0.0 };
        Some(if short.value() == Value::Float(number) { short } else { Self { ten_thousandths: 0, other: number } })
    }

    pub fn value(&self) -> Value {
        Value::Float(self.ten_thousandths as f64 / 1.0e4 + self.other)
    }
}

impl Record<2> for Setting {
    const LIVELY: usize = 1;
    const COLUMNS: [Column<Self>; 2] = [
        column!("tenThousandths": i64, Coding::Delta { width: 64, usual: 16 } => ten_thousandths),
        column!("other": f64 = other),
    ];
}

const STATE_FIELDS: usize = 43;
const BLANK_GROUND: Ground = Ground { normal: DVec3::Y, height: 0.0, collider: ColliderId::NONE, surface: 0 };

impl Record<STATE_FIELDS> for PawnState {
    const LIVELY: usize = 14;
    const COLUMNS: [Column<Self>; STATE_FIELDS] = [
        column!("x": f64 = position.x),
        column!("y": f64 = position.y),
        column!("z": f64 = position.z),
        column!("velocityX": f64 = velocity.x),
        column!("velocityY": f64 = velocity.y),
        column!("velocityZ": f64 = velocity.z),
        column!("yaw": i16 = yaw.0),
        column!("pitch": i16 = pitch.0),
        column!("sinceFootstep": f64 = since_footstep),
        column!("grounded" has ground or BLANK_GROUND),
        column!("groundX" in ground: f64 = normal.x),
        column!("groundY" in ground: f64 = normal.y),
        column!("groundZ" in ground: f64 = normal.z),
        column!("groundHeight" in ground: f64 = height),
        column!("groundCollider" in ground: u64 = collider.0),
        column!("groundSurface" in ground: u8 = surface),
        column!("onLadder" has ladder or DVec3::ZERO),
        column!("ladderX" in ladder: f64 = x),
        column!("ladderZ" in ladder: f64 = z),
        column!("waterLevel": u8 = cues.water_level),
        column!("climbing" has climbing_to or 0.0),
        Column {
            name: "climbingTo",
            coding: f64::CODING,
            get: |it| it.climbing_to.unwrap_or(0.0).to_cell(),
            set: |it, cell| it.climbing_to = it.climbing_to.map(|_| f64::from_cell(cell)),
        },
        column!("crouched": bool = crouched),
        column!("noclip": bool = noclip),
        column!("frozen": bool = frozen),
        column!("crushed": bool = crushed),
        column!("jumpHeld": bool = jump_held),
        column!("justPlaced": bool = just_placed),
        column!("airTicks": u16 = air_ticks),
        column!("jumpsUsed": u8 = jumps_used),
        column!("scale": f64 = scale),
        column!("wantedScale": f64 = wanted_scale),
        column!("growthBlocked": bool = growth_blocked),
        column!("teleports": u8 = teleports),
        column!("hasFacing" has facing or Angle(0)),
        column!("facing" in facing: i16 = 0),
        column!("jumps": u8 = cues.jumps),
        column!("landings": u8 = cues.landings),
        column!("footsteps": u8 = cues.footsteps),
        column!("crushes": u8 = cues.crushes),
        column!("landingSpeed": f32 = cues.landing_speed),
        column!("surface": u32 = cues.surface.0),
        column!("speedScale": f64 = speed_scale),
    ];
}

/// A pawn as other players are told of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    /// In steps of [`Seen::step`].
    position: I64Vec3,
    yaw: u16,
    pitch: u16,
    pub on_floor: bool,
    pub crouched: bool,
    pub on_ladder: bool,
    pub noclip: bool,
    pub frozen: bool,
    /// It blocks other pawns.
    pub solid: bool,
    pub teleports: u8,
    cues: Cues,
    /// In quarters of a metre a second.
    landing_speed: u16,
    /// The platform that it rides, so that it can be drawn on it.
    pub platform: ColliderId,
    pub scale: f32,
    pub radius: f32,
    pub height: f32,
    pub eye_height: f32,
}

impl Default for Seen {
    fn default() -> Self {
        static USUAL: LazyLock<Seen> =
            LazyLock::new(|| Seen::of(&PawnState::default(), &Rules::new(Default::default(), 60), ColliderId::NONE));
        *USUAL
    }
}

impl Seen {
    /// Angles lose this many low bits, which leaves steps of 0.18°.
    const ANGLE_SHIFT: u32 = 5;
    const ANGLE: Coding = Coding::Smooth { width: 16 - Self::ANGLE_SHIFT as u8, usual: 0 };
    const AXIS: Coding = Coding::Smooth { width: 64, usual: 1 };

    pub fn of(state: &PawnState, rules: &Rules, platform: ColliderId) -> Self {
        let (hull, scale) = (rules.hull(state.scale), state.scale as f32);
        let coarse = |angle: Angle| (angle.0 as u16).wrapping_add(1 << (Self::ANGLE_SHIFT - 1)) >> Self::ANGLE_SHIFT;
        Self {
            position: (state.position / Self::step(scale)).round().as_i64vec3(),
            yaw: coarse(state.yaw),
            pitch: coarse(state.pitch),
            on_floor: state.ground.is_some(),
            crouched: state.crouched,
            on_ladder: state.ladder.is_some(),
            noclip: state.noclip,
            frozen: state.frozen,
            solid: !state.noclip && rules.values.player_collision,
            teleports: state.teleports,
            cues: state.cues,
            landing_speed: (state.cues.landing_speed * 4.0).round() as u16,
            platform,
            scale,
            radius: hull.radius as f32,
            height: hull.height(state.crouched) as f32,
            eye_height: hull.eye_height(state.crouched) as f32,
        }
    }

    /// In metres: under 2 mm, and finer for a small pawn.
    fn step(scale: f32) -> f64 {
        f64::from(scale.min(1.0)) / 512.0
    }

    pub fn position(&self) -> DVec3 {
        self.position.as_dvec3() * Self::step(self.scale)
    }

    pub fn yaw(&self) -> Angle {
        Angle((self.yaw << Self::ANGLE_SHIFT) as i16)
    }

    pub fn pitch(&self) -> Angle {
        Angle((self.pitch << Self::ANGLE_SHIFT) as i16)
    }

    pub fn cues(&self) -> Cues {
        Cues { landing_speed: f32::from(self.landing_speed) / 4.0, ..self.cues }
    }

    /// Whether a server of ours could have sent this.
    pub fn is_plausible(&self) -> bool {
        let is_length = |length: f32| (0.0..=WORLD_EXTENT as f32).contains(&length);
        (MIN_SCALE as f32..=MAX_SCALE as f32).contains(&self.scale)
            && self.cues.water_level <= 3
            && self.position().abs().max_element() <= 2.0 * WORLD_EXTENT
            && [self.radius, self.height, self.eye_height].into_iter().all(is_length)
    }
}

impl Record<24> for Seen {
    const LIVELY: usize = 5;
    const COLUMNS: [Column<Self>; 24] = [
        column!("x": i64, Seen::AXIS => position.x),
        column!("y": i64, Seen::AXIS => position.y),
        column!("z": i64, Seen::AXIS => position.z),
        column!("yaw": u16, Seen::ANGLE => yaw),
        column!("pitch": u16, Seen::ANGLE => pitch),
        column!("footsteps": u8 = cues.footsteps),
        column!("onFloor": bool = on_floor),
        column!("jumps": u8 = cues.jumps),
        column!("landings": u8 = cues.landings),
        column!("landingSpeed": u16 = landing_speed),
        column!("surface": u32 = cues.surface.0),
        column!("crouched": bool = crouched),
        column!("waterLevel": u8 = cues.water_level),
        column!("onLadder": bool = on_ladder),
        column!("noclip": bool = noclip),
        column!("frozen": bool = frozen),
        column!("solid": bool = solid),
        column!("teleports": u8 = teleports),
        column!("crushes": u8 = cues.crushes),
        column!("platform": u64 = platform.0),
        column!("scale": f32 = scale),
        column!("radius": f32 = radius),
        column!("height": f32 = height),
        column!("eyeHeight": f32 = eye_height),
    ];
}
