//! A map's solids as bodies of Godot's own physics.

use crate::convert::{made, transform, vector3};
use glam::{DAffine3, DMat3, DVec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, Shape3D, SphereShape3D,
    StaticBody3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use surefoot_sim::level::{Collider, Shape, ShapeId};
use surefoot_sim::map::Part;

/// Godot's physics engines are slow to add many shapes to one body.
const SHAPES_PER_BODY: usize = 32;

pub struct Bodies {
    parent: Gd<Node3D>,
    layers: u32,
    /// By layers: a body once for each shape that it has room for.
    vacancies: FxHashMap<u32, Vec<Gd<StaticBody3D>>>,
    /// By part.
    shapes: FxHashMap<u64, Vec<Solid>>,
    /// The shapes of meshes, which every copy of a model at the same scale shares.
    meshes: FxHashMap<MeshKey, Gd<Shape3D>>,
}

/// A shape, and its scale and shear in millionths.
type MeshKey = (ShapeId, [i64; 9]);

struct Solid {
    body: Gd<StaticBody3D>,
    owner: u32,
    made_from: (ShapeId, DAffine3, u32),
    mesh: Option<MeshKey>,
}

fn solids(part: &Part) -> impl Iterator<Item = &Collider> + Clone {
    // Godot's physics would need all of a terrain's triangles in memory.
    let is_solid =
        |it: &&Collider| it.water().is_none() && it.prop().is_none() && !matches!(it.shape.shape(), Shape::Terrain(_));
    part.colliders.iter().filter(is_solid)
}

fn essence(collider: &Collider) -> (ShapeId, DAffine3, u32) {
    (collider.shape.id(), collider.transform, collider.layers)
}

impl Bodies {
    pub fn new(parent: Gd<Node3D>, layers: u32) -> Self {
        Self {
            parent,
            layers,
            vacancies: FxHashMap::default(),
            shapes: FxHashMap::default(),
            meshes: FxHashMap::default(),
        }
    }

    /// A part that has only changed its material keeps its shapes, which are slow to replace.
    pub fn put(&mut self, id: u64, part: Option<&Part>) {
        let (old, new) = (self.shapes.get(&id).into_iter().flatten(), part.into_iter().flat_map(solids));
        if old.map(|it| it.made_from).eq(new.clone().map(essence)) {
            return;
        }
        self.remove(id);
        for collider in new {
            let layers = if collider.layers == 0 { self.layers } else { collider.layers };
            let vacancies = self.vacancies.entry(layers).or_default();
            // A script may have freed a body that its ray cast found.
            let vacant = std::iter::from_fn(|| vacancies.pop()).find(Gd::is_instance_valid);
            let mut body = vacant.unwrap_or_else(|| {
                let mut body = StaticBody3D::new_alloc();
                body.set_collision_layer(layers);
                self.parent.add_child(&body);
                vacancies.resize(SHAPES_PER_BODY - 1, body.clone());
                body
            });
            let ((shape, placement, mesh), this) = (self.shape(collider), body.clone());
            let owner = body.create_shape_owner(&this);
            body.shape_owner_set_transform(owner, transform(placement));
            body.shape_owner_add_shape(owner, &shape);
            self.shapes.entry(id).or_default().push(Solid { body, owner, made_from: essence(collider), mesh });
        }
    }

    fn shape(&mut self, collider: &Collider) -> (Gd<Shape3D>, DAffine3, Option<MeshKey>) {
        if !matches!(collider.shape.shape(), Shape::Mesh { .. }) {
            let (shape, placement) = godot_shape(collider);
            return (shape, placement, None);
        }
        let DAffine3 { matrix3, translation } = collider.transform;
        let (x, z) = (matrix3.x_axis.normalize(), matrix3.x_axis.cross(matrix3.y_axis).normalize());
        let turn = DMat3::from_cols(x, z.cross(x), z);
        let rest = turn.transpose() * matrix3;
        let key = (collider.shape.id(), rest.to_cols_array().map(|it| (it * 1.0e6).round() as i64));
        let unturned = || godot_shape(&Collider { transform: DAffine3::from_mat3(rest), ..collider.clone() }).0;
        let shape = self.meshes.entry(key).or_insert_with(unturned).clone();
        (shape, DAffine3::from_mat3_translation(turn, translation), Some(key))
    }

    fn remove(&mut self, id: u64) {
        let shapes = self.shapes.remove(&id).unwrap_or_default();
        for Solid { mut body, owner, mesh, .. } in shapes.into_iter().filter(|it| it.body.is_instance_valid()) {
            body.remove_shape_owner(owner);
            if let Some(key) = mesh.filter(|key| self.meshes.get(key).is_some_and(|it| it.get_reference_count() == 1)) {
                self.meshes.remove(&key);
            }
            self.vacancies.entry(body.get_collision_layer()).or_default().push(body);
        }
    }
}

/// With a transform that does not scale, since Godot's physics engines want none.
pub fn godot_shape(collider: &Collider) -> (Gd<Shape3D>, DAffine3) {
    let DAffine3 { matrix3, translation } = collider.transform;
    let scale = DVec3::new(matrix3.x_axis.length(), matrix3.y_axis.length(), matrix3.z_axis.length());
    let rigid = DAffine3::from_mat3_translation(matrix3 * DMat3::from_diagonal(scale.recip()), translation);
    let (by, is_even) = (scale.x as f32, scale.abs_diff_eq(DVec3::splat(scale.x), 1.0e-6 * scale.x));
    let baked = |points: &[glam::Vec3]| {
        points.iter().map(|it| vector3(matrix3 * it.as_dvec3())).collect::<PackedVector3Array>()
    };
    let at = DAffine3::from_translation(translation);
    match *collider.shape.shape() {
        Shape::Box { size } => (made!(BoxShape3D { set_size: vector3(size.as_dvec3() * scale) }), rigid),
        Shape::Sphere { radius } if is_even => (made!(SphereShape3D { set_radius: radius * by }), rigid),
        Shape::Capsule { radius, height } if is_even => {
            (made!(CapsuleShape3D { set_radius: radius * by, set_height: height * by }), rigid)
        }
        Shape::Cylinder { radius, height } if is_even => {
            (made!(CylinderShape3D { set_radius: radius * by, set_height: height * by }), rigid)
        }
        Shape::HalfSpace { normal, distance } => {
            let plane = Plane::new(vector3(normal.as_dvec3().normalize()), distance * by);
            (made!(WorldBoundaryShape3D { set_plane: plane }), rigid)
        }
        Shape::Convex { ref points } => (made!(ConvexPolygonShape3D { set_points: &baked(points) }), at),
        Shape::Mesh { .. } | Shape::HeightMap { .. } => {
            let faces = baked(&collider.shape.faces());
            (made!(ConcavePolygonShape3D { set_backface_collision_enabled: true, set_faces: &faces }), at)
        }
        _ => (made!(ConvexPolygonShape3D { set_points: &baked(&collider.shape.faces()) }), at),
    }
}
