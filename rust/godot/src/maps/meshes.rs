//! The meshes of a map's brushes that are no boxes.

use crate::convert::vector3;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material, MeshInstance3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use surefoot_sim::level::Collider;

/// In the axes of the collider's origin, with flat faces that show from both sides. A half-space has none.
pub fn flat_mesh(collider: &Collider, color: Color) -> Option<Gd<ArrayMesh>> {
    let faces = Some(collider.shape.faces()).filter(|faces| !faces.is_empty())?;
    let turned =
        faces.as_chunks().0.iter().map(|corners: &[_; 3]| corners.map(|it| collider.transform.matrix3 * it.as_dvec3()));
    let sides: Vec<_> = turned.flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    // Godot's faces wind clockwise.
    let normals =
        sides.iter().flat_map(|[a, b, c]| [vector3((*c - *a).cross(*b - *a).normalize_or(glam::DVec3::Y)); 3]);
    let corners = PackedVector3Array::from_iter(sides.as_flattened().iter().copied().map(vector3));
    Some(of_arrays([
        (ArrayType::VERTEX, corners.to_variant()),
        (ArrayType::NORMAL, PackedVector3Array::from_iter(normals).to_variant()),
        (ArrayType::COLOR, PackedColorArray::from(vec![color; 3 * sides.len()]).to_variant()),
    ]))
}

pub fn of_arrays(given: impl IntoIterator<Item = (ArrayType, Variant)>) -> Gd<ArrayMesh> {
    let (mut arrays, mut mesh) = (VarArray::new(), ArrayMesh::new_gd());
    arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
    given.into_iter().for_each(|(kind, array)| arrays.set(kind.to_index(), &array));
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh
}

/// A material's, or grey.
pub fn color(given: Option<[f32; 3]>) -> Color {
    let [red, green, blue] = given.unwrap_or([0.6, 0.6, 0.62]);
    Color::from_rgb(red, green, blue)
}

pub fn shaped(collider: &Collider, color: Color, material: &Gd<Material>) -> Option<Gd<Node3D>> {
    let (mesh, mut node) = (flat_mesh(collider, color)?, MeshInstance3D::new_alloc());
    node.set_mesh(&mesh);
    node.set_material_override(material);
    node.set_position(vector3(collider.transform.translation));
    Some(node.upcast())
}
