use super::{Collider, LevelError, Pose};
use glam::{DAffine3, DVec3, IVec3, IVec4, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// The most props in one place.
pub const MAX_PROPS: usize = 8192;

/// Who moves a prop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Simulator {
    #[default]
    Server,
    /// Each player's machine, for itself. Such a prop blocks no pawn.
    Client,
}

/// A rigid body. Its collider's transform is where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    /// In kilograms.
    pub mass: f32,
    pub simulator: Simulator,
    /// The layers that stop it.
    pub mask: u32,
    /// In sRGB, for a peer that has no node to draw it with.
    pub color: Vec3,
}

impl Default for Prop {
    fn default() -> Self {
        Self { mass: 30.0, simulator: Simulator::Server, mask: 1, color: Vec3::new(0.85, 0.5, 0.18) }
    }
}

impl Prop {
    pub(super) fn validate(&self, collider: &Collider) -> Result<(), LevelError> {
        let (bounds, _) =
            collider.shape.bulk().ok_or(LevelError::Prop("a prop's shape must be convex and have a volume"))?;
        let matrix = collider.transform.matrix3;
        let scale = DVec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
        let size = (bounds.max - bounds.min) * scale;
        if size.min_element() < 0.005
            || size.max_element() > 1000.0
            || matrix.determinant().abs() < 0.5 * scale.element_product()
        {
            return Err(LevelError::Prop("a prop must measure from 5 mm to 1 km each way, and not be skewed"));
        }
        let is_valid = (1.0e-5..=1.0e9).contains(&self.mass) && self.color.is_finite();
        if is_valid { Ok(()) } else { Err(LevelError::Prop("a prop's mass must be from 0.00001 to a billion kg")) }
    }
}

impl Pose {
    /// The position and turn of `transform`, without its scale.
    pub fn of(transform: &DAffine3) -> Self {
        let (_, rotation, position) = transform.to_scale_rotation_translation();
        Self { position: position.as_vec3(), rotation: rotation.normalize().as_quat() }
    }

    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation.as_dquat().normalize(), self.position.as_dvec3())
    }

    pub fn lerp(&self, other: &Pose, share: f32) -> Pose {
        if self == other || share >= 1.0 {
            return *other;
        }
        Pose {
            position: self.position.lerp(other.position, share),
            rotation: self.rotation.lerp(other.rotation, share),
        }
    }
}

/// A prop's pose as clients are told it. The server's pawns meet the same, so a prop at rest is predicted exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RoundedPose {
    pub position: IVec3,
    pub rotation: IVec4,
    /// A wrapping count, so that nothing is smoothed or carried over one.
    pub teleports: u8,
}

impl RoundedPose {
    const STEPS_PER_METRE: f32 = 1024.0;
    const STEPS_PER_UNIT: f32 = 8192.0;

    pub fn of(pose: &Pose, teleports: u8) -> Self {
        Self {
            teleports,
            position: (pose.position * Self::STEPS_PER_METRE).round().as_ivec3(),
            rotation: (Vec4::from(pose.rotation) * Self::STEPS_PER_UNIT).round().as_ivec4(),
        }
    }

    pub fn pose(&self) -> Pose {
        let rotation = self.rotation.as_dvec4().normalize_or(glam::DVec4::W).as_vec4();
        Pose { position: self.position.as_vec3() / Self::STEPS_PER_METRE, rotation: Quat::from_vec4(rotation) }
    }
}
