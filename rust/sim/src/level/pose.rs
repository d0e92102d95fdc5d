use glam::{DAffine3, DMat3, IVec3, IVec4, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// Where a rigid thing is, and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    /// The position and turn of `transform`, without its scale.
    pub fn of(transform: &DAffine3) -> Self {
        let (_, rotation, position) = transform.to_scale_rotation_translation();
        Self { position: position.as_vec3(), rotation: rotation.normalize().as_quat() }
    }

    /// What [`of`](Self::of) leaves out of `transform`: its scale, shear and mirroring, in the pose's own axes.
    pub(crate) fn remainder_of(transform: &DAffine3) -> DMat3 {
        Self::of(transform).affine().matrix3.transpose() * transform.matrix3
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
