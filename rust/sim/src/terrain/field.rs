//! The height function. It is defined on a lattice, and each cell between is two flat triangles.

use super::{Relief, smoothstep};
use crate::level::{LevelError, WORLD_EXTENT, within};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// The most cells along each side of a terrain.
pub const MAX_CELLS: usize = 16_384;
/// The most sculpts on one terrain.
pub const MAX_SCULPTS: usize = 16_384;
/// The most bands on one terrain.
pub const MAX_BANDS: usize = 32;

/// A round edit. It brings the ground to `level`, if it has one, and then raises it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sculpt {
    pub at: DVec2,
    pub radius: f64,
    /// The outer share of the radius, over which it fades.
    pub softness: f64,
    pub level: Option<f64>,
    pub raise: f64,
}

impl Sculpt {
    /// Leaves the bits of a height beyond its radius alone, so that it need not be kept there.
    fn apply(&self, point: DVec3) -> f64 {
        let distance = point.xz().distance(self.at);
        if distance >= self.radius {
            return point.y;
        }
        let weight = 1.0 - smoothstep(self.radius * (1.0 - self.softness), self.radius, distance);
        point.y + (self.level.map_or(0.0, |level| level - point.y) + self.raise) * weight
    }

    pub(super) fn numbers(&self) -> [f64; 7] {
        let level = [f64::from(self.level.is_some()), self.level.unwrap_or(0.0)];
        [self.at.x, self.at.y, self.radius, self.softness, level[0], level[1], self.raise]
    }
}

/// The ground between two heights and two slopes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub heights: [f64; 2],
    /// Of the normal's upward part, least first.
    pub uprightness: [f64; 2],
}

impl Band {
    pub fn holds(&self, height: f64, normal: DVec3) -> bool {
        let is_within = |[least, most]: [f64; 2], value| (least..=most).contains(&value);
        is_within(self.heights, height) && is_within(self.uprightness, normal.y.abs().min(1.0))
    }
}

/// The lattice points from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub first: IVec2,
    pub last: IVec2,
}

impl Rect {
    pub fn cells(self) -> IVec2 {
        self.last - self.first
    }

    pub fn clipped(self, to: Rect) -> Option<Self> {
        let clipped = Self { first: self.first.max(to.first), last: self.last.min(to.last) };
        clipped.first.cmplt(clipped.last).all().then_some(clipped)
    }

    /// Row by row along x.
    pub fn points(self, step: i32) -> impl Iterator<Item = IVec2> {
        let along = move |from: i32, to: i32| (from..=to).step_by(step as usize);
        along(self.first.y, self.last.y)
            .flat_map(move |z| along(self.first.x, self.last.x).map(move |x| IVec2::new(x, z)))
    }
}

/// All that a terrain's heights and surfaces follow from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// Where lattice point (0, 0) is at its lowest, in the map's axes.
    pub corner: DVec3,
    pub cells: IVec2,
    /// In metres, along x and z.
    pub cell: DVec2,
    pub height: f64,
    /// The outer share of the way from the centre to the edge, over which it sinks to its lowest.
    pub shore: f64,
    pub relief: Relief,
    /// In the order that they apply.
    pub sculpts: Vec<Sculpt>,
    /// Ground has surface N + 1 where band N is the last that holds it, and surface 0 where none does.
    pub bands: Vec<Band>,
}

impl Field {
    pub fn whole(&self) -> Rect {
        Rect { first: IVec2::ZERO, last: self.cells }
    }

    pub fn position(&self, point: IVec2) -> DVec2 {
        self.corner.xz() + point.as_dvec2() * self.cell
    }

    pub(super) fn share(&self, point: IVec2) -> DVec2 {
        point.as_dvec2() / self.cells.as_dvec2()
    }

    /// The cells that a rectangle in metres touches, on the terrain or off it.
    pub fn rect_under(&self, min: DVec2, max: DVec2) -> Rect {
        let limit = DVec2::splat(MAX_CELLS as f64 + 1.0);
        let cell = |point: DVec2| ((point - self.corner.xz()) / self.cell).floor().max(-limit).min(limit).as_ivec2();
        Rect { first: cell(min), last: cell(max) + 1 }
    }

    /// In metres across the ground, and 0 inside.
    pub fn distance(&self, rect: Rect, point: DVec2) -> f64 {
        point.distance(point.max(self.position(rect.first)).min(self.position(rect.last)))
    }

    pub fn sculpts_on(&self, rect: Rect) -> impl Iterator<Item = &Sculpt> {
        let (min, max) = (self.position(rect.first), self.position(rect.last));
        self.sculpts
            .iter()
            .filter(move |it| (it.at + it.radius).cmpge(min).all() && (it.at - it.radius).cmple(max).all())
    }

    /// The ground at each of [`Rect::points`]. A point off the terrain is moved to its edge.
    pub fn heights(&self, rect: Rect, step: i32) -> Vec<DVec3> {
        let inside = |point: IVec2| point.max(IVec2::ZERO).min(self.cells);
        let ground = |point: IVec2, share: f64| {
            let outward = (self.share(point) * 2.0 - 1.0).length();
            let sunk = if self.shore > 0.0 { smoothstep(1.0 - self.shore, 1.0, outward) } else { 0.0 };
            let at = self.position(point);
            DVec3::new(at.x, self.corner.y + self.height * share * (1.0 - sunk), at.y)
        };
        let mut all = Vec::with_capacity((rect.cells() / step + 1).element_product() as usize);
        let points = rect.points(step).map(inside);
        match &self.relief {
            Relief::Image(image) => points.for_each(|it| all.push(ground(it, image.sample(self.share(it))))),
            Relief::Noise(noise) => {
                let sample = noise.sampler();
                points.for_each(|it| all.push(ground(it, sample(self.position(it)))));
            }
        }
        for sculpt in self.sculpts_on(Rect { first: inside(rect.first), last: inside(rect.last) }) {
            all.iter_mut().for_each(|point| point.y = sculpt.apply(*point));
        }
        all
    }

    /// Calls `found` with each triangle in `rect`, anticlockwise from above.
    pub fn triangles(&self, rect: Rect, mut found: impl FnMut([DVec3; 3])) {
        let points = self.heights(rect, 1);
        indices(rect.cells()).for_each(|corners| found(corners.map(|index| points[index as usize])));
    }

    /// The height and normal of the ground at an x and z, if the terrain is there.
    pub fn ground_at(&self, point: DVec2) -> Option<(f64, DVec3)> {
        (point.is_finite() && self.distance(self.whole(), point) == 0.0).then_some(())?;
        let first = self.rect_under(point, point).first.min(self.cells - 1);
        let [a, b, c, d] = self.heights(Rect { first, last: first + 1 }, 1)[..] else { return None };
        let corners = if ((point - a.xz()) / self.cell).element_sum() <= 1.0 { [a, c, b] } else { [b, c, d] };
        let normal = normal(corners);
        Some((b.y - normal.xz().dot(point - b.xz()) / normal.y, normal))
    }

    pub fn surface_at(&self, height: f64, normal: DVec3) -> u8 {
        self.bands.iter().rposition(|band| band.holds(height, normal)).map_or(0, |index| index as u8 + 1)
    }

    pub fn surface_of(&self, corners: [DVec3; 3]) -> u8 {
        if self.bands.is_empty() { 0 } else { self.surface_at(corners.iter().sum::<DVec3>().y / 3.0, normal(corners)) }
    }

    /// No ground is lower than the first or higher than the second.
    pub fn height_range(&self) -> [f64; 2] {
        self.sculpts.iter().fold([self.corner.y, self.corner.y + self.height], |[low, high], it| {
            [
                low.min(it.level.unwrap_or(low)) + it.raise.min(0.0),
                high.max(it.level.unwrap_or(high)) + it.raise.max(0.0),
            ]
        })
    }

    /// All but its sculpts and pixels.
    fn numbers(&self) -> impl Iterator<Item = f64> {
        let relief = match &self.relief {
            Relief::Noise(it) => {
                [0.0, (it.seed >> 12).into(), (it.seed & 0xfff).into(), it.scale, it.octaves.into(), it.ridges]
            }
            Relief::Image(it) => {
                let [a, b, c, d] = [it.size.x, it.size.y, it.corner.x, it.corner.y].map(f64::from);
                [1.0, a, b, c, d, it.width.into()]
            }
        };
        let own = [self.cells.as_dvec2(), self.cell, self.position(self.cells), DVec2::new(self.height, self.shore)];
        (own.into_iter().flat_map(|pair| pair.to_array()).chain(self.corner.to_array()).chain(relief))
            .chain(self.bands.iter().flat_map(|band| band.heights.into_iter().chain(band.uprightness)))
    }

    /// Of all but its sculpts.
    pub(super) fn hash_into(&self, hasher: &mut Xxh3Default) {
        self.numbers().for_each(|number| hasher.update(&number.to_le_bytes()));
        if let Relief::Image(image) = &self.relief {
            hasher.update(bytemuck::cast_slice(&image.samples));
        }
    }

    pub fn validate(&self) -> Result<(), LevelError> {
        within("cells along a side", self.cells.max_element().max(0) as usize, MAX_CELLS)?;
        within("sculpts", self.sculpts.len(), MAX_SCULPTS)?;
        within("bands", self.bands.len(), MAX_BANDS)?;
        let mut numbers =
            self.numbers().chain(self.sculpts.iter().flat_map(Sculpt::numbers)).chain(self.height_range());
        let is_noise_sound = match self.relief {
            Relief::Noise(it) => it.scale >= 1.0 && (1..=12).contains(&it.octaves) && (0.0..=1.0).contains(&it.ridges),
            Relief::Image(_) => true,
        };
        if self.cells.min_element() < 1 || self.cell.min_element() < 0.05 || self.height < 0.0 {
            Err(LevelError::NoSize)
        } else if is_noise_sound && numbers.all(|number| number.abs() <= WORLD_EXTENT) {
            Ok(())
        } else {
            Err(LevelError::OutOfRange("ground"))
        }
    }
}

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize()
}

/// The triangles of a grid of points, anticlockwise from above.
pub(super) fn indices(cells: IVec2) -> impl Iterator<Item = [u32; 3]> {
    let (width, rows) = (cells.x as u32 + 1, cells.y as u32);
    let corners = (0..rows).flat_map(move |row| row * width..(row + 1) * width - 1);
    corners.flat_map(move |at| [[at, at + width, at + 1], [at + 1, at + width, at + width + 1]])
}
