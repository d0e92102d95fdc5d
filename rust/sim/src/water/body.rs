//! One stretch of water with a level surface.

use super::{Swell, Water, Waves};
use crate::collision::{Bounds, Mesh};
use crate::level::{Collider, ColliderId, Shape};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles, dvec3};
use std::sync::Arc;

/// One stretch of water with a level surface.
#[derive(Clone)]
pub struct WaterBody {
    pub id: ColliderId,
    /// Of its collider.
    pub digest: u64,
    pub water: Water,
    pub waves: Waves,
    /// From the middle of its surface at rest to the world. It turns only about the vertical.
    pub frame: DAffine3,
    /// Of the rectangle that holds it, along the frame's x and z.
    pub half_size: DVec2,
    /// The height down to which it is water whatever is in the way.
    pub bottom: f64,
    /// Its triangles laid flat in the frame, unless it fills the rectangle.
    outline: Option<Arc<Mesh>>,
}

impl WaterBody {
    /// `None` for a collider that is not water, or has no bounds.
    pub fn of(collider: &Collider) -> Option<Self> {
        let (water, mesh, matrix) = (*collider.water()?, collider.shape.mesh(1.0)?, collider.transform.matrix3);
        let level = |axis: DVec3| axis.normalize().with_y(0.0);
        let x = [matrix.x_axis, matrix.z_axis].map(level).into_iter().find(|axis| axis.length() > 0.5);
        let x = x.map_or(DVec3::X, DVec3::normalize);
        let turn = DMat3::from_cols(x, DVec3::Y, x.cross(DVec3::Y));
        let points: Vec<_> =
            mesh.vertices.iter().map(|vertex| turn.transpose() * (matrix * vertex.as_dvec3())).collect();
        let used = mesh.triangles.as_flattened().iter().map(|&index| Bounds::from(points[index as usize]));
        let bounds = used.reduce(Bounds::union)?;
        let top = bounds.centre().with_y(bounds.max.y);
        let is_rectangle =
            matches!(collider.shape.shape(), Shape::Box { .. }) && level(matrix.y_axis).length() < 1.0e-6;
        let flat = || points.iter().map(|point| (point - top).with_y(0.0).as_vec3()).collect();
        Some(Self {
            id: collider.id,
            digest: collider.digest(),
            water,
            waves: Waves::of(&water),
            frame: DAffine3::from_mat3_translation(turn, collider.transform.translation + turn * top),
            half_size: (bounds.max - bounds.min).xz() / 2.0,
            bottom: collider.transform.translation.y + bounds.min.y,
            outline: (!is_rectangle).then(|| Arc::new(Mesh::open(flat(), mesh.triangles.clone(), Vec::new()))),
        })
    }

    /// The height of its surface at rest.
    pub fn level(&self) -> f64 {
        self.frame.translation.y
    }

    pub fn is_rectangle(&self) -> bool {
        self.outline.is_none()
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::from(DVec3::ZERO).grown(dvec3(self.half_size.x, 0.0, self.half_size.y)).transformed(&self.frame)
    }

    /// Whether a point is over or under it.
    #[inline]
    pub fn covers(&self, point: DVec3) -> bool {
        let local = (self.frame.matrix3.transpose() * (point - self.frame.translation)).xz();
        local.abs().cmple(self.half_size).all() && self.outline.as_ref().is_none_or(|outline| outline.covers(local))
    }

    /// With its height in the world. `time` is in seconds since the world began.
    pub fn surface(&self, point: DVec3, time: f64) -> Swell {
        let swell = self.waves.swell(point.xz(), time);
        Swell { height: self.level() + swell.height, ..swell }
    }
}
