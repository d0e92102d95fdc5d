//! Which water a point is in.

use super::mesh::meets;
use super::primitive::Query;
use super::sweep::Sweep;
use super::{Capsule, Place};
use crate::level::Motion;
use crate::water::{Swell, WaterBody};
use glam::DVec3;

impl Place {
    /// By ascending id.
    pub fn waters(&self) -> impl Iterator<Item = &WaterBody> {
        self.water.bodies.values().map(AsRef::as_ref)
    }

    /// The water that `point` is in, or else the nearest below it. `time` is in seconds since the world began.
    ///
    /// A body reaches down past its own bottom as far as the first fixed solid. So a thin slab fills the basin below it,
    /// and a room under that basin stays dry.
    #[inline]
    pub fn water_body_at(&self, point: DVec3, time: f64) -> Option<&WaterBody> {
        let reached = self.water.covering(point).filter(|body| self.reaches(body, point));
        reached.max_by(|a, b| {
            a.surface(point, time).height.total_cmp(&b.surface(point, time).height).then(a.id.cmp(&b.id))
        })
    }

    /// Likewise, with its surface there.
    #[inline]
    pub fn water_at(&self, point: DVec3, time: f64) -> Option<(&WaterBody, Swell)> {
        self.water_body_at(point, time).map(|body| (body, body.surface(point, time)))
    }

    /// At a point that is under `top`. Where waters overlap, the one with the lowest surface over the point is there.
    pub fn density_at(&self, point: DVec3, top: &WaterBody) -> f64 {
        let is_layer = |body: &&WaterBody| (point.y..top.level()).contains(&body.level()) && self.reaches(body, point);
        let layer = self
            .water
            .covering(point)
            .filter(is_layer)
            .min_by(|a, b| a.level().total_cmp(&b.level()).then(a.id.cmp(&b.id)));
        layer.unwrap_or(top).water.density.into()
    }

    fn reaches(&self, body: &WaterBody, point: DVec3) -> bool {
        point.y >= body.bottom || self.is_open_above(point, body.bottom)
    }

    fn is_open_above(&self, point: DVec3, height: f64) -> bool {
        // A floor that is level with a body's bottom holds it, however the two were rounded.
        const ROUNDING_METRES: f64 = 0.005;
        let motion = DVec3::Y * (height + ROUNDING_METRES - point.y);
        let mut ray = Sweep::new(Capsule::sphere(point, 0.0), 0.0, motion);
        let aabb = ray.bounds().to_aabb();
        for slot in self.find(|node| meets(node, &aabb)) {
            let body = self.body(slot);
            if ray.hit.is_none() && body.layers != 0 && body.collider.motion == Motion::Fixed {
                body.at(0.0).search(&mut ray);
            }
        }
        ray.hit.is_none()
    }
}
