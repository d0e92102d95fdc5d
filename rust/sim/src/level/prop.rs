use super::{Collider, LevelError};
use glam::{DVec3, Vec3};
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
        if !(1.0e-5..=1.0e9).contains(&self.mass) {
            return Err(LevelError::Mass);
        }
        if self.color.is_finite() { Ok(()) } else { Err(LevelError::Prop("a prop's color must be finite")) }
    }
}
