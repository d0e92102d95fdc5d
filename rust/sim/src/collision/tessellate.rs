//! Turns shapes into triangles.

use super::Mesh;
use crate::level::{LevelError, Shape};
use glam::Vec3;
use rapier3d::parry::{shape::Cuboid, transformation::try_convex_hull};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

/// Round shapes have 16, 32, 64, 128 or 256 sides.
pub const DETAIL_LEVELS: usize = 5;
const FEWEST_SIDES: u32 = 16;
/// A round shape gets the fewest sides that keep its faces within this many metres of the true surface.
const LARGEST_ERROR: f64 = 0.001;

/// The triangles of a shape that has only flat faces; `None` for any other.
pub fn exact(shape: &Shape) -> Result<Option<Arc<Mesh>>, LevelError> {
    let (vertices, triangles, surfaces) = match shape {
        Shape::Box { size } => {
            let (vertices, triangles) = Cuboid::new(*size / 2.0).to_trimesh();
            return Ok(Some(Arc::new(Mesh::convex(vertices, triangles))));
        }
        Shape::Convex { points } => return hull(points).map(|mesh| Some(Arc::new(mesh))),
        Shape::Mesh { vertices, triangles, surfaces } => (vertices.clone(), triangles.clone(), surfaces.clone()),
        Shape::HeightMap { width, heights } => {
            let (vertices, triangles) = height_map(*width, heights);
            (vertices, triangles, Vec::new())
        }
        _ => return Ok(None),
    };
    if triangles.is_empty() {
        return Err(LevelError::Empty);
    }
    Ok(Some(Arc::new(Mesh::open(vertices, triangles, surfaces))))
}

fn hull(points: &[Vec3]) -> Result<Mesh, LevelError> {
    let spans_area = |(vertices, triangles): &(Vec<Vec3>, Vec<[u32; 3]>)| {
        let mut faces = triangles.iter().map(|corners| corners.map(|index| vertices[index as usize]));
        faces.any(|[a, b, c]| (b - a).cross(c - a).length_squared() > 0.0)
    };
    let (vertices, triangles) = try_convex_hull(points).ok().filter(spans_area).ok_or(LevelError::NoHull)?;
    Ok(Mesh::convex(vertices, triangles))
}

/// Each cell is split along the same diagonal as in Godot's physics engines.
fn height_map(width: u32, heights: &[f32]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let depth = heights.len() as u32 / width;
    let centre = Vec3::new((width - 1) as f32, 0.0, depth.saturating_sub(1) as f32) / 2.0;
    let vertex =
        |(index, height): (u32, &f32)| Vec3::new((index % width) as f32, *height, (index / width) as f32) - centre;
    let triangles = (1..depth)
        .flat_map(|row| (row - 1) * width..row * width - 1)
        .flat_map(|at| [[at, at + 1, at + width], [at + 1, at + width + 1, at + width]])
        .filter(|corners| corners.iter().all(|&index| !heights[index as usize].is_nan()));
    ((0..).zip(heights).map(vertex).collect(), triangles.collect())
}

/// A round shape, as a profile turned about the y axis.
pub struct Lathe {
    pub radius: f64,
    /// Half the length of the straight part.
    pub half_spine: f64,
    pub has_caps: bool,
}

impl Lathe {
    pub fn of(shape: &Shape) -> Option<Self> {
        let (radius, half_spine, has_caps) = match *shape {
            Shape::Sphere { radius } => (radius, 0.0, true),
            Shape::Capsule { radius, height } => (radius, (height / 2.0 - radius).max(0.0), true),
            Shape::Cylinder { radius, height } => (radius, height / 2.0, false),
            _ => return None,
        };
        Some(Self { radius: radius.into(), half_spine: half_spine.into(), has_caps })
    }

    pub fn detail_level(&self, scale: f64) -> usize {
        let error = |level: &usize| self.radius * scale * (1.0 - libm::cos(PI / f64::from(FEWEST_SIDES << level)));
        (0..DETAIL_LEVELS).find(|level| error(level) <= LARGEST_ERROR).unwrap_or(DETAIL_LEVELS - 1)
    }

    pub fn mesh(&self, level: usize) -> Mesh {
        let sides = FEWEST_SIDES << level;
        let upper: Vec<(f64, f64)> = if self.has_caps {
            let latitude = |ring| libm::sincos(FRAC_PI_2 * f64::from(ring) / f64::from(sides / 4));
            (0..sides / 4)
                .map(latitude)
                .map(|(sin, cos)| (self.radius * cos, self.half_spine + self.radius * sin))
                .collect()
        } else {
            vec![(self.radius, self.half_spine)]
        };
        let rings: Vec<_> = upper.iter().rev().map(|&(radius, y)| (radius, -y)).chain(upper.iter().copied()).collect();

        let mut vertices = Vec::new();
        for &(radius, y) in &rings {
            let around = (0..sides).map(|side| libm::sincos(TAU * f64::from(side) / f64::from(sides)));
            vertices.extend(around.map(|(sin, cos)| Vec3::new((radius * cos) as f32, y as f32, (radius * sin) as f32)));
        }
        let mut triangles = Vec::new();
        for ring in (0..rings.len() as u32 - 1).map(|ring| ring * sides) {
            for (here, next) in (0..sides).map(|side| (ring + side, ring + (side + 1) % sides)) {
                triangles.extend([[here, next, here + sides], [next, next + sides, here + sides]]);
            }
        }
        let last_ring = (rings.len() as u32 - 1) * sides;
        if self.has_caps {
            for (ring, y) in [(0, -self.half_spine - self.radius), (last_ring, self.half_spine + self.radius)] {
                triangles
                    .extend((0..sides).map(|side| [vertices.len() as u32, ring + side, ring + (side + 1) % sides]));
                vertices.push(Vec3::Y * y as f32);
            }
        } else {
            // Halving the rim again and again, unlike a fan, leaves few triangles under any one point.
            for (ring, span) in
                [0, last_ring].into_iter().flat_map(|ring| (0..sides.ilog2() - 1).map(move |n| (ring, 1 << n)))
            {
                let corners = |start: u32| [start, start + span, (start + 2 * span) % sides].map(|side| ring + side);
                triangles.extend((0..sides).step_by(2 * span as usize).map(corners));
            }
        }
        Mesh::convex(vertices, triangles)
    }
}
