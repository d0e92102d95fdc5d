//! The skyline of the ground that fog hides, as one coarse mesh around a camera.

use super::field::indices;
use super::{Field, Skin};
use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};

/// The directions in which a [`Ring`] samples the ground.
pub const RING_SPOKES: usize = 384;
/// The points along each spoke.
pub const RING_ROWS: usize = 12;
/// Each point is whichever of this many along its stretch stands highest in the sky, so that no ridge falls between rows.
const CANDIDATES: usize = 8;

/// The skyline of the ground that fog hides, as one coarse mesh around a camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    pub centre: DVec3,
    /// The inner and the outer.
    pub radii: [f64; 2],
}

impl Ring {
    /// `None` where it misses the terrain.
    fn spoke(&self, field: &Field, index: usize) -> Option<[DVec3; RING_ROWS]> {
        // Half a step round, so that none runs along an axis.
        let direction = DVec2::from_angle((index as f64 + 0.5) / RING_SPOKES as f64 * std::f64::consts::TAU);
        let [a, b] = [IVec2::ZERO, field.cells].map(|it| (field.position(it) - self.centre.xz()) / direction);
        let (from, to) = (a.min(b).max_element().max(self.radii[0]), a.max(b).min_element().min(self.radii[1]));
        let ground = |step: usize| {
            let radius = from * libm::pow(to / from, step as f64 / (RING_ROWS * CANDIDATES - 1) as f64);
            let first = field.rect_under(self.centre.xz() + direction * radius + field.cell / 2.0, DVec2::ZERO).first;
            field.heights(super::Rect { first, last: first }, 1)[0] - self.centre
        };
        let elevation = |point: &DVec3| point.y / point.xz().length();
        let highest = |row: usize| {
            let candidates = (row * CANDIDATES..(row + 1) * CANDIDATES).map(ground);
            candidates.max_by(|a, b| elevation(a).total_cmp(&elevation(b))).unwrap_or_default()
        };
        (from < to).then(|| std::array::from_fn(highest))
    }

    /// From its centre. A skirt hangs from both rims, so that no camera sees under it.
    pub fn skin(&self, field: &Field) -> Skin {
        let floor = field.height_range()[0] - self.centre.y;
        let spokes: Vec<_> = (0..=RING_SPOKES).map(|index| self.spoke(field, index % RING_SPOKES)).collect();
        let mut skin = Skin::default();
        for points in spokes.iter().map(|spoke| spoke.unwrap_or_default()) {
            let (inner, outer) = (points[0].with_y(floor), points[RING_ROWS - 1].with_y(floor));
            skin.positions.extend([inner].iter().chain(&points).chain([&outer]).map(|it| it.as_vec3()));
        }
        let is_on_land = |corners: &[u32; 3]| corners.iter().all(|&it| spokes[it as usize / (RING_ROWS + 2)].is_some());
        skin.triangles.extend(indices(IVec2::new(RING_ROWS as i32 + 1, RING_SPOKES as i32)).filter(is_on_land));
        skin.normals.resize(skin.positions.len(), Vec3::Y);
        skin
    }
}
