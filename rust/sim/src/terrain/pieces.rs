//! What of a terrain some cameras need, and the making of each piece.

use super::field::indices;
use super::{Decoration, Field, Rect};
use glam::{DAffine3, DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};
use xxhash_rust::xxh3::Xxh3Default;

/// A chunk has this many cells along a side. At each level they are twice as wide as at the one before.
pub const CHUNK_CELLS: i32 = 32;

/// A terrain with what is only for the eye.
#[derive(Debug)]
pub struct Land {
    pub field: Field,
    /// In sRGB, by surface.
    colors: Vec<[f32; 3]>,
    pub decorations: Vec<Decoration>,
    /// Of all but its sculpts and decorations.
    digest: u64,
}

/// The cameras that a terrain is drawn for.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub eyes: Vec<DVec3>,
    /// Nothing farther than this from them is needed, in metres.
    pub reach: f64,
    /// 1 as a rule. Less makes chunks coarser, and draws decorations less far.
    pub detail: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Spot {
    Chunk { first: IVec2, level: u32 },
    Plot { decoration: usize, at: IVec2 },
}

/// Names a chunk of ground or a plot of decorations.
///
/// Two are equal exactly when they look the same, even if they are of lands before and after an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece(Spot, u64);

/// A mesh to draw. Its triangles are anticlockwise from above.
#[derive(Default)]
pub struct Skin {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// In sRGB. It may have none.
    pub colors: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

/// What a [`Piece`] holds once it is made.
pub enum Content {
    Ground(Skin),
    /// The digest of a decoration, and where each copy is.
    Copies(u64, Vec<DAffine3>),
}

/// With a rim of one more cell, for its normals.
fn chunk_rect(first: IVec2, level: u32, rim: i32) -> Rect {
    Rect { first: first - (rim << level), last: first + ((CHUNK_CELLS + rim) << level) }
}

impl Land {
    /// `colors` must have one for each surface, which is one more than the field has bands.
    pub fn new(field: Field, colors: Vec<[f32; 3]>, decorations: Vec<Decoration>) -> Self {
        let mut hasher = Xxh3Default::new();
        field.hash_into(&mut hasher);
        hasher.update(bytemuck::cast_slice(&colors));
        Self { field, colors, decorations, digest: hasher.digest() }
    }

    /// It changes with the ground, but for the sculpts that are not `relevant`.
    pub fn digest<'a>(&self, relevant: impl Iterator<Item = &'a super::Sculpt>) -> u64 {
        let next =
            |seed, it: &super::Sculpt| xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&it.numbers()), seed);
        relevant.fold(self.digest, next)
    }

    /// Nearest first. The chunks cover the ground within reach, each spot of it once.
    pub fn pieces(&self, view: &View) -> Vec<Piece> {
        /// A chunk is split while a camera is within this many of its widths.
        const SPLIT_WIDTHS: f64 = 1.5;
        let field = &self.field;
        let above = |eye: &DVec3| field.ground_at(eye.xz()).map_or(0.0, |(height, _)| (eye.y - height).abs());
        let eyes: Vec<_> = view.eyes.iter().map(|eye| (eye.xz(), above(eye))).collect();
        let nearest = |rect: Rect, lift: f64| {
            eyes.iter().map(|&(eye, above)| field.distance(rect, eye).max(above * lift)).fold(f64::INFINITY, f64::min)
        };
        let top = (field.cells.max_element() as u32).div_ceil(CHUNK_CELLS as u32).next_power_of_two().ilog2();
        let (mut pending, mut found) = (vec![(IVec2::ZERO, top)], Vec::new());
        while let Some((first, level)) = pending.pop() {
            let rect = chunk_rect(first, level, 0).clipped(field.whole());
            let Some(rect) = rect.filter(|&rect| nearest(rect, 0.0) <= view.reach) else { continue };
            let width = f64::from(CHUNK_CELLS << level) * field.cell.max_element();
            if level > 0 && nearest(rect, 1.0) < SPLIT_WIDTHS * view.detail * width {
                let quarters = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
                pending.extend(quarters.map(|it| (first + it * (CHUNK_CELLS << (level - 1)), level - 1)));
            } else {
                let digest = self.digest(field.sculpts_on(chunk_rect(first, level, 1)));
                found.push((nearest(rect, 0.0), Piece(Spot::Chunk { first, level }, digest)));
            }
        }
        for (decoration, own) in self.decorations.iter().enumerate() {
            let (size, reach) = (own.plot_size(), (own.distance * view.detail.min(1.0)).min(view.reach));
            let plot = |point: DVec2| (point / size).floor().as_ivec2();
            let around = |(eye, _): &(DVec2, f64)| Rect { first: plot(eye - reach), last: plot(eye + reach) }.points(1);
            for at in rustc_hash::FxHashSet::from_iter(eyes.iter().flat_map(around)) {
                let rect = field.rect_under(at.as_dvec2() * size, (at.as_dvec2() + 1.0) * size).clipped(field.whole());
                let Some(rect) = rect.filter(|&rect| nearest(rect, 1.0) <= reach) else { continue };
                let digest = self.digest(field.sculpts_on(rect)) ^ own.digest;
                found.push((nearest(rect, 0.0), Piece(Spot::Plot { decoration, at }, digest)));
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, piece)| piece).collect()
    }

    /// One of its own pieces, and the point in the map that its content is measured from.
    pub fn make(&self, piece: Piece) -> (DVec3, Content) {
        let lifted = |point: DVec2| DVec3::new(point.x, 0.0, point.y);
        match piece.0 {
            Spot::Chunk { first, level } => {
                let origin = lifted(self.field.position(first));
                (origin, Content::Ground(self.chunk(first, level, origin)))
            }
            Spot::Plot { decoration, at } => {
                let own = &self.decorations[decoration];
                (lifted(at.as_dvec2() * own.plot_size()), Content::Copies(own.digest, own.scatter(&self.field, at)))
            }
        }
    }

    fn chunk(&self, first: IVec2, level: u32, origin: DVec3) -> Skin {
        const SIDE: u32 = CHUNK_CELLS as u32 + 1;
        let (points, stride) = (self.field.heights(chunk_rect(first, level, 1), 1 << level), SIDE as usize + 2);
        let mut skin = Skin { triangles: indices(IVec2::splat(CHUNK_CELLS)).collect(), ..Skin::default() };
        for at in (1..=SIDE as usize).flat_map(|row| row * stride + 1..(row + 1) * stride - 1) {
            let across = (points[at + stride] - points[at - stride]).cross(points[at + 1] - points[at - 1]);
            let normal = across.normalize_or(DVec3::Y);
            skin.positions.push((points[at] - origin).as_vec3());
            skin.normals.push(normal.as_vec3());
            skin.colors.push(self.colors[usize::from(self.field.surface_at(points[at].y, normal))]);
        }
        // A skirt hides the cracks beside a chunk of another level.
        let drop = Vec3::Y * (2.0 * self.field.cell.max_element() * f64::from(1 << level)) as f32;
        let sides = [(0, 1), (SIDE - 1, SIDE as i32), (SIDE * SIDE - 1, -1), (SIDE * (SIDE - 1), -(SIDE as i32))];
        for (start, step) in sides {
            for index in 0..SIDE as i32 {
                let (top, foot) = (start.wrapping_add_signed(step * index), skin.positions.len() as u32);
                skin.positions.push(skin.positions[top as usize] - drop);
                skin.normals.push(skin.normals[top as usize]);
                skin.colors.push(skin.colors[top as usize]);
                let before = top.wrapping_add_signed(-step);
                skin.triangles.extend([[before, top, foot], [before, foot, foot - 1]].iter().filter(|_| index > 0));
            }
        }
        skin
    }
}
