use glam::{DAffine3, DVec3};
use rapier3d::parry::bounding_volume::Aabb;

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Bounds = Bounds { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
    pub(super) const EVERYWHERE: Bounds = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: DVec3) -> Bounds {
        Bounds { min: self.min - margin, max: self.max + margin }
    }

    /// All that the box passes through when it moves by `motion`.
    pub fn swept(self, motion: DVec3) -> Bounds {
        Bounds { min: self.min + motion.min(DVec3::ZERO), max: self.max + motion.max(DVec3::ZERO) }
    }

    #[inline]
    pub fn intersects(&self, other: &Bounds) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn contains(&self, other: &Bounds) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// How far its farthest corner is from the origin.
    pub(crate) fn reach(&self) -> f64 {
        self.min.abs().max(self.max.abs()).length()
    }

    /// The shortest vector from `other` to this box, which is zero where they meet.
    #[inline]
    pub fn offset_from(&self, other: &Bounds) -> DVec3 {
        (self.min - other.max).max(DVec3::ZERO) - (other.min - self.max).max(DVec3::ZERO)
    }

    #[inline]
    pub fn transformed(&self, transform: &DAffine3) -> Bounds {
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * ((self.max - self.min) * 0.5);
        Bounds { min: centre - half, max: centre + half }
    }

    /// In f32 for the hierarchy, rounded outward.
    #[inline]
    pub(super) fn to_aabb(self) -> Aabb {
        let rounding = self.min.abs().max(self.max.abs()) * (2.0 * f64::from(f32::EPSILON));
        Aabb::new((self.min - rounding).as_vec3(), (self.max + rounding).as_vec3())
    }
}

impl From<Aabb> for Bounds {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        Bounds { min: aabb.mins.as_dvec3(), max: aabb.maxs.as_dvec3() }
    }
}

impl From<DVec3> for Bounds {
    #[inline]
    fn from(point: DVec3) -> Self {
        Bounds { min: point, max: point }
    }
}
