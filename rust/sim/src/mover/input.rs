use glam::{DVec2, DVec3};
use std::f64::consts::{FRAC_PI_2, TAU};

bitflags::bitflags! {
    /// Bits past the named ones are the game's own.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Buttons: u32 {
        const JUMP = 1;
        const CROUCH = 1 << 1;
        const SPRINT = 1 << 2;
        const _ = !0;
    }
}

/// An angle in 65,536ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Angle(pub i16);

impl Angle {
    const PER_RADIAN: f64 = 65536.0 / TAU;

    pub fn from_radians(radians: f64) -> Self {
        Self((radians % TAU * Self::PER_RADIAN).round() as i32 as i16)
    }

    /// From -π up to π.
    pub fn radians(self) -> f64 {
        f64::from(self.0) / Self::PER_RADIAN
    }

    /// The sine and cosine, exact at the quarter turns so that walking along an axis stays on it.
    pub fn sin_cos(self) -> (f64, f64) {
        let quarters = (i32::from(self.0) + 0x2000) >> 14;
        let (sin, cos) = libm::sincos(f64::from(i32::from(self.0) - (quarters << 14)) / Self::PER_RADIAN);
        [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][(quarters & 3) as usize]
    }

    /// The angle in radians that is `fraction` of the short way to `other`.
    pub fn lerp(self, other: Angle, fraction: f64) -> f64 {
        self.radians() + Angle(other.0.wrapping_sub(self.0)).radians() * fraction
    }
}

/// How many analogue inputs of its own a game may have.
pub const MAX_AXES: usize = 8;

/// What a player asks for on one tick, quantised as it is on the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// Right and backward, from -127 to 127.
    pub movement: [i8; 2],
    /// Zero faces -z, and it grows to the left.
    pub yaw: Angle,
    /// Positive looks up.
    pub pitch: Angle,
    pub buttons: Buttons,
    /// The game's own, in steps of [`Input::AXIS_STEP`].
    pub axes: [i32; MAX_AXES],
    /// How long before this tick the others were as its player saw them, in steps of [`Input::VIEW_LAG_STEP`].
    pub view_lag: u16,
}

impl Input {
    const FULL_TILT: f64 = 127.0;
    pub const AXIS_STEP: f64 = 1.0 / 1024.0;
    /// In ticks.
    pub const VIEW_LAG_STEP: f64 = 1.0 / 16.0;

    /// `movement` is as from Godot's `Input.get_vector`, and the angles are in radians.
    pub fn new(movement: DVec2, yaw: f64, pitch: f64, buttons: Buttons) -> Self {
        // Rounding away from zero keeps a full tilt at full speed in every direction.
        let quantise = |axis: f64| ((axis.abs() * Self::FULL_TILT - 1.0e-3).ceil().max(0.0)).copysign(axis) as i8;
        Self {
            movement: movement.clamp_length_max(1.0).to_array().map(quantise),
            yaw: Angle::from_radians(yaw),
            pitch: Angle::from_radians(pitch.clamp(-FRAC_PI_2, FRAC_PI_2)),
            buttons,
            ..Self::default()
        }
    }

    /// Looking the same way, with nothing held.
    pub fn released(&self) -> Self {
        Self { movement: [0, 0], buttons: Buttons::empty(), axes: [0; MAX_AXES], ..*self }
    }

    /// Right and backward, no longer than 1.
    pub fn tilt(&self) -> DVec2 {
        (DVec2::new(self.movement[0].into(), self.movement[1].into()) / Self::FULL_TILT).clamp_length_max(1.0)
    }

    /// The level direction asked for, no longer than 1.
    pub fn level_wish(&self) -> DVec3 {
        self.turned(DVec3::new(self.tilt().x, 0.0, self.tilt().y))
    }

    /// The direction asked for when forward is wherever the player looks, no longer than 1.
    pub(super) fn free_wish(&self) -> DVec3 {
        let ((sin, cos), tilt) = (self.pitch.sin_cos(), self.tilt());
        self.turned(DVec3::new(tilt.x, -tilt.y * sin, tilt.y * cos))
    }

    fn turned(&self, wish: DVec3) -> DVec3 {
        let (sin, cos) = self.yaw.sin_cos();
        DVec3::new(wish.x * cos + wish.z * sin, wish.y, wish.z * cos - wish.x * sin)
    }
}
