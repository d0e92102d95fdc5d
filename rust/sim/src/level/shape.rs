use super::{LevelError, WORLD_EXTENT, within};
use crate::collision::{Bounds, Mesh, tessellate};
use crate::terrain::Tile;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::{Arc, OnceLock};
use xxhash_rust::xxh3::Xxh3Default;

/// The most triangles in one mesh or height map.
pub const MAX_TRIANGLES: usize = 9_000_000;
/// The most points in one convex shape.
pub const MAX_CONVEX_POINTS: usize = 1 << 16;

/// Geometry in its own axes, centred as Godot's shapes are. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Box {
        size: Vec3,
    },
    Sphere {
        radius: f32,
    },
    /// Upright; `height` includes both caps.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    /// The convex hull of the points.
    Convex {
        points: Vec<Vec3>,
    },
    /// Triangles that block from both sides. `surfaces` is empty, or has each triangle's surface index.
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        surfaces: Vec<u8>,
    },
    /// Rows of `width` heights along x, one metre apart. A NaN is a hole.
    HeightMap {
        width: u32,
        heights: Vec<f32>,
    },
    /// Everything behind a plane.
    HalfSpace {
        normal: Vec3,
        distance: f32,
    },
    /// Part of a map's terrain, in the map's axes.
    Terrain(Box<Tile>),
}

pub(crate) fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(WORLD_EXTENT as f32)).all()
}

fn validate_points(points: &[Vec3]) -> Result<(), LevelError> {
    if points.iter().copied().all(in_range) { Ok(()) } else { Err(LevelError::OutOfRange("vertex")) }
}

fn validate_size(size: Vec3) -> Result<(), LevelError> {
    match in_range(size) {
        false => Err(LevelError::OutOfRange("size")),
        true if size.min_element() <= 0.0 => Err(LevelError::NoSize),
        true => Ok(()),
    }
}

impl Shape {
    /// A mesh of separate triangles, three vertices each.
    pub fn from_faces(vertices: Vec<Vec3>, surfaces: Vec<u8>) -> Self {
        let triangles = (0..vertices.len() as u32 / 3).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
        Shape::Mesh { triangles: triangles.collect(), vertices, surfaces }
    }

    fn validate(&self) -> Result<(), LevelError> {
        match self {
            // A box of no thickness is a plane that people do build with.
            Shape::Box { size } if size.cmpeq(Vec3::ZERO).bitmask().count_ones() == 1 => {
                validate_size(Vec3::select(size.cmpeq(Vec3::ZERO), Vec3::ONE, *size))
            }
            Shape::Box { size } => validate_size(*size),
            Shape::Terrain(tile) => tile.validate(),
            Shape::Sphere { radius } => validate_size(Vec3::splat(*radius)),
            Shape::Capsule { radius, height } | Shape::Cylinder { radius, height } => {
                validate_size(Vec3::new(*radius, *height, *radius))
            }
            Shape::Convex { points } => within("points", points.len(), MAX_CONVEX_POINTS).and(validate_points(points)),
            Shape::Mesh { vertices, triangles, surfaces } => {
                within("triangles", triangles.len(), MAX_TRIANGLES)?;
                if triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len()) {
                    return Err(LevelError::Inconsistent("indices"));
                }
                if !surfaces.is_empty() && surfaces.len() != triangles.len() {
                    return Err(LevelError::Inconsistent("surfaces"));
                }
                validate_points(vertices)
            }
            Shape::HeightMap { width, heights } => {
                within("triangles", 2 * heights.len(), MAX_TRIANGLES)?;
                if *width < 2 || heights.len() % *width as usize != 0 {
                    return Err(LevelError::Inconsistent("rows"));
                }
                let is_valid = |height: &f32| height.is_nan() || in_range(Vec3::splat(*height));
                if heights.iter().all(is_valid) { Ok(()) } else { Err(LevelError::OutOfRange("height")) }
            }
            Shape::HalfSpace { normal, distance } => {
                let is_valid = in_range(*normal * *distance) && normal.try_normalize().is_some();
                if is_valid { Ok(()) } else { Err(LevelError::OutOfRange("plane")) }
            }
        }
    }

    fn id(&self) -> ShapeId {
        let mut hasher = Xxh3Default::new();
        let mut hash = |kind: u8, parts: &[&[u8]]| {
            for part in parts {
                hasher.update(bytemuck::bytes_of(&[kind.into(), part.len() as u64]));
                hasher.update(part);
            }
        };
        use bytemuck::{bytes_of, cast_slice};
        match self {
            Shape::Box { size } => hash(0, &[bytes_of(size)]),
            Shape::Sphere { radius } => hash(1, &[bytes_of(radius)]),
            Shape::Capsule { radius, height } => hash(2, &[bytes_of(radius), bytes_of(height)]),
            Shape::Cylinder { radius, height } => hash(3, &[bytes_of(radius), bytes_of(height)]),
            Shape::Convex { points } => hash(4, &[cast_slice(points)]),
            Shape::Mesh { vertices, triangles, surfaces } => {
                hash(5, &[cast_slice(vertices), cast_slice(triangles), surfaces]);
            }
            Shape::HeightMap { width, heights } => hash(6, &[bytes_of(width), cast_slice(heights)]),
            Shape::HalfSpace { normal, distance } => hash(7, &[bytes_of(normal), bytes_of(distance)]),
            Shape::Terrain(tile) => tile.hash_into(&mut hasher),
        }
        ShapeId(hasher.digest())
    }

    /// Checks the shape and builds its triangles, once for all the colliders that will use it.
    pub fn share(self) -> Result<SharedShape, LevelError> {
        self.validate()?;
        let mesh = tessellate::exact(&self)?;
        Ok(SharedShape(Arc::new(Shared { id: self.id(), shape: self, mesh, rounded: Default::default() })))
    }
}

/// A hash of a shape's contents, so that a peer is never sent a shape that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShapeId(pub u64);

/// A valid shape with its triangles. Clones are cheap.
#[derive(Clone)]
pub struct SharedShape(Arc<Shared>);

struct Shared {
    id: ShapeId,
    shape: Shape,
    /// For shapes that are made of flat faces.
    mesh: Option<Arc<Mesh>>,
    /// For round shapes: one mesh for each level of detail that a collider's scale has asked for.
    rounded: [OnceLock<Arc<Mesh>>; tessellate::DETAIL_LEVELS],
}

impl SharedShape {
    pub fn id(&self) -> ShapeId {
        self.0.id
    }

    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// The box around a convex shape, and its volume.
    pub fn bulk(&self) -> Option<(Bounds, f64)> {
        let mesh = self.mesh(1.0).filter(|mesh| mesh.solid)?;
        let corners =
            mesh.triangles.iter().map(|corners| corners.map(|index| mesh.vertices[index as usize].as_dvec3()));
        let bounds = mesh.vertices.iter().map(|vertex| Bounds::from(vertex.as_dvec3())).reduce(Bounds::union)?;
        Some((bounds, corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()))
    }

    /// How it narrows toward its top and bottom as it floats, from 0 for a box to 1 for a ball.
    pub fn taper(&self) -> f64 {
        const BALL_IN_BOX: f64 = std::f64::consts::FRAC_PI_6;
        let is_puck = matches!(self.shape(), Shape::Cylinder { radius, height } if *height <= 2.0 * radius);
        let fullness = self
            .bulk()
            .filter(|_| !is_puck)
            .map(|(bounds, volume)| volume / (bounds.max - bounds.min).element_product());
        fullness.map_or(0.0, |fullness| ((1.0 - fullness) / (1.0 - BALL_IN_BOX)).clamp(0.0, 1.0))
    }

    /// Three corners for each triangle, counter-clockwise from outside if it is a solid. A half-space has none.
    pub fn faces(&self) -> Vec<Vec3> {
        let corners =
            |mesh: Arc<Mesh>| mesh.triangles.as_flattened().iter().map(|&it| mesh.vertices[it as usize]).collect();
        self.mesh(1.0).map(corners).unwrap_or_default()
    }

    /// Its triangles, fine enough for a collider that enlarges it by `scale`. A half-space has none.
    pub(crate) fn mesh(&self, scale: f64) -> Option<Arc<Mesh>> {
        if let Shape::Terrain(tile) = self.shape() {
            return Some(tile.mesh().into());
        }
        self.0.mesh.clone().or_else(|| {
            let round = tessellate::Lathe::of(self.shape())?;
            let level = round.detail_level(scale);
            Some(self.0.rounded[level].get_or_init(|| Arc::new(round.mesh(level))).clone())
        })
    }
}

impl PartialEq for SharedShape {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for SharedShape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.id().fmt(formatter)
    }
}
