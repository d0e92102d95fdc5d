//! Trees, rocks and the like. Where each stands follows from a seed, so every peer draws the same ones.

use super::{Band, Field};
use crate::level::SharedShape;
use glam::{DAffine3, DQuat, DVec2, DVec3, IVec2};

/// The most decorations on one terrain.
pub const MAX_DECORATIONS: usize = 64;
/// Of one decoration, within its distance of a camera.
pub const MAX_SHOWN: usize = 200_000;

/// What each copy of a [`Decoration`] looks like.
#[derive(Clone, Debug)]
pub enum Figure {
    /// With its colour in sRGB.
    Shape(SharedShape, Option<[f32; 3]>),
    /// A path from the map's folder.
    Model(String),
}

/// One kind of thing that is scattered over a terrain, such as a tree. It is drawn, and blocks nothing.
#[derive(Clone, Debug)]
pub struct Decoration {
    pub figure: Figure,
    /// From the figure's own axes to those of its spot on the ground.
    pub placement: DAffine3,
    /// How many in a square metre.
    pub density: f64,
    pub scales: [f64; 2],
    pub band: Band,
    /// How far away it is drawn, in metres.
    pub distance: f64,
    pub seed: u64,
    /// Of all that its entry and its material say.
    pub digest: u64,
}

impl Decoration {
    /// The side of the squares that it is made and dropped in, in metres.
    pub(super) fn plot_size(&self) -> f64 {
        self.distance / 2.0
    }

    /// Those of one square, from its corner.
    pub(super) fn scatter(&self, field: &Field, plot: IVec2) -> Vec<DAffine3> {
        let seed = xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&plot), self.seed);
        let (mut random, size) = (fastrand::Rng::with_seed(seed), self.plot_size());
        let count = (self.density * size * size + random.f64()) as usize;
        let place = |_| {
            let [x, z, turn, share] = [(); 4].map(|()| random.f64());
            let (height, normal) = field.ground_at((plot.as_dvec2() + DVec2::new(x, z)) * size)?;
            let scale = DVec3::splat(self.scales[0] + (self.scales[1] - self.scales[0]) * share);
            let (turn, at) =
                (DQuat::from_rotation_y(turn * std::f64::consts::TAU), DVec3::new(x * size, height, z * size));
            self.band
                .holds(height, normal)
                .then(|| DAffine3::from_scale_rotation_translation(scale, turn, at) * self.placement)
        };
        (0..count).filter_map(place).collect()
    }
}
