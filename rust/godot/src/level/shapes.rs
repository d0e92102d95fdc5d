//! Godot's shapes and meshes as the core's, each converted once.

use super::changes::Watch;
use crate::convert::{affine, points, vec3};
use glam::DAffine3;
use godot::classes::mesh::ArrayType;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D,
    HeightMapShape3D, Mesh, Shape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use surefoot_sim::level::{Shape, SharedShape};

fn convert(shape: &Gd<Shape3D>) -> Result<Shape, String> {
    Ok(match_class! { shape.clone(),
        shape @ BoxShape3D => Shape::Box { size: vec3(shape.get_size()) },
        shape @ SphereShape3D => Shape::Sphere { radius: shape.get_radius() },
        shape @ CapsuleShape3D => Shape::Capsule { radius: shape.get_radius(), height: shape.get_height() },
        shape @ CylinderShape3D => Shape::Cylinder { radius: shape.get_radius(), height: shape.get_height() },
        shape @ ConvexPolygonShape3D => Shape::Convex { points: points(&shape.get_points()) },
        shape @ ConcavePolygonShape3D => Shape::from_faces(points(&shape.get_faces()), Vec::new()),
        shape @ HeightMapShape3D => Shape::HeightMap { width: shape.get_map_width() as u32, heights: shape.get_map_data().to_vec() },
        shape @ WorldBoundaryShape3D => Shape::HalfSpace { normal: vec3(shape.get_plane().normal), distance: shape.get_plane().d },
        other => return Err(format!("a {} is not solid", other.get_class())),
    })
}

/// Three corners for each triangle in one part of a mesh. `Mesh.get_faces` would round them and merge the parts.
pub fn corners(mesh: &Gd<Mesh>, part: i32) -> Vec<glam::Vec3> {
    let arrays = mesh.surface_get_arrays(part);
    let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
    let vertices = points(&array(ArrayType::VERTEX).try_to().unwrap_or_default());
    match array(ArrayType::INDEX).try_to::<PackedInt32Array>().ok().filter(|indices| !indices.is_empty()) {
        Some(indices) => indices.as_slice().iter().filter_map(|&index| vertices.get(index as usize).copied()).collect(),
        None => vertices,
    }
}

/// A body's one convex shape, or else the hull of all its shapes, and where that is in the body.
pub fn convex_hull(body: &Gd<CollisionObject3D>) -> Result<(SharedShape, DAffine3), String> {
    let parts: Vec<_> = enabled_shapes(body).collect();
    let (shape, offset) = match &parts[..] {
        [] => return Err("it has no shape".into()),
        [(shape, offset)] if shape.clone().try_cast::<ConcavePolygonShape3D>().is_err() => (convert(shape)?, *offset),
        _ => {
            let outlines = parts.iter().filter_map(|(shape, offset)| Some((shape.clone().get_debug_mesh()?, offset)));
            let points = outlines.flat_map(|(mesh, offset)| {
                corners(&mesh.upcast(), 0).into_iter().map(|it| offset.transform_point3(it.as_dvec3()).as_vec3())
            });
            (Shape::Convex { points: points.collect() }, DAffine3::IDENTITY)
        }
    };
    Ok((shape.share().map_err(|cause| cause.to_string())?, offset))
}

/// Each with its place in the body.
pub fn enabled_shapes(body: &Gd<CollisionObject3D>) -> impl Iterator<Item = (Gd<Shape3D>, DAffine3)> {
    let owners = body.get_shape_owners().to_vec().into_iter().map(|owner| owner as u32);
    owners.filter(|&owner| !body.is_shape_owner_disabled(owner)).flat_map(move |owner| {
        let shapes = (0..body.shape_owner_get_shape_count(owner))
            .filter_map(move |index| body.shape_owner_get_shape(owner, index));
        shapes.map(move |shape| (shape, affine(body.shape_owner_get_transform(owner))))
    })
}

struct Entry {
    shape: Result<SharedShape, String>,
    /// Sources that use the entry hold this too.
    watch: Rc<Watch>,
}

#[derive(Default)]
pub struct ShapeCache {
    /// By resource, and by a hash of whatever else the shape was made from.
    entries: FxHashMap<(InstanceId, u64), Entry>,
    /// Counts down to the next look for unused entries.
    until_sweep: usize,
}

impl ShapeCache {
    /// `surfaces` is empty, or has a surface index for each triangle of a concave shape.
    pub fn shape(&mut self, shape: &Gd<Shape3D>, surfaces: Vec<u8>) -> (Result<SharedShape, String>, Rc<Watch>) {
        self.get(shape.clone().upcast(), surfaces, |surfaces| match convert(shape)? {
            Shape::Mesh { vertices, triangles, .. } if surfaces.len() == triangles.len() => {
                Ok(Shape::Mesh { vertices, triangles, surfaces })
            }
            other => Ok(other),
        })
    }

    pub fn get(
        &mut self,
        resource: Gd<Resource>,
        surfaces: Vec<u8>,
        make: impl FnOnce(Vec<u8>) -> Result<Shape, String>,
    ) -> (Result<SharedShape, String>, Rc<Watch>) {
        let key = (resource.instance_id(), std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &surfaces));
        if self.entries.get(&key).is_none_or(|entry| entry.watch.has_changed()) {
            let shape = make(surfaces).and_then(|shape| shape.share().map_err(|cause| cause.to_string()));
            self.entries.insert(key, Entry { shape, watch: Watch::new(&resource) });
        }
        (self.entries[&key].shape.clone(), self.entries[&key].watch.clone())
    }

    /// Drops the shapes that no source uses, at a cost that is spread over the edits that call it.
    pub fn forget_unused(&mut self) {
        const ALWAYS_SWEPT: usize = 256;
        self.until_sweep = self.until_sweep.saturating_sub(ALWAYS_SWEPT);
        if self.until_sweep == 0 {
            self.entries.retain(|_, entry| Rc::strong_count(&entry.watch) > 1);
            self.until_sweep = self.entries.len();
        }
    }
}
