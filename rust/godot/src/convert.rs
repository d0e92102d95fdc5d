//! Godot's types to the core's and back.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use godot::prelude::*;
use surefoot_prefs::Value;
use surefoot_sim::map::Spawn;

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

pub fn dvec3(vector: Vector3) -> DVec3 {
    vec3(vector).as_dvec3()
}

pub fn vector3(vector: DVec3) -> Vector3 {
    Vector3::from_array(vector.as_vec3().to_array())
}

pub fn points(points: &PackedVector3Array) -> Vec<Vec3> {
    points.as_slice().iter().copied().map(vec3).collect()
}

pub fn affine(transform: Transform3D) -> DAffine3 {
    let [x, y, z] = transform.basis.to_cols().map(dvec3);
    DAffine3::from_cols(x, y, z, dvec3(transform.origin))
}

pub fn transform(affine: DAffine3) -> Transform3D {
    let matrix = affine.matrix3;
    Transform3D::from_cols(
        vector3(matrix.x_axis),
        vector3(matrix.y_axis),
        vector3(matrix.z_axis),
        vector3(affine.translation),
    )
}

pub fn has_same_scale(a: &DAffine3, b: &DAffine3) -> bool {
    let [a, b] = [a, b].map(|it| it.matrix3.transpose() * it.matrix3);
    a.abs_diff_eq(b, 1.0e-3 * a.x_axis.x)
}

/// The yaw, in radians, at which something with this transform faces.
pub fn yaw_of(transform: &DAffine3) -> f64 {
    transform.matrix3.z_axis.x.atan2(transform.matrix3.z_axis.z)
}

pub fn spawn_transform(spawn: &Spawn) -> Transform3D {
    transform(DAffine3::from_rotation_translation(DQuat::from_rotation_y(spawn.yaw), spawn.position))
}

pub fn variant(value: &Value) -> Variant {
    match value {
        Value::Bool(value) => value.to_variant(),
        Value::Int(value) => value.to_variant(),
        Value::Float(value) => value.to_variant(),
        Value::Text(value) => value.to_variant(),
    }
}

/// `None` for a type that no preference holds.
pub fn value(variant: &Variant) -> Option<Value> {
    match variant.get_type() {
        VariantType::BOOL => Some(Value::Bool(variant.to())),
        VariantType::INT => Some(Value::Int(variant.to())),
        VariantType::FLOAT => Some(Value::Float(variant.to())),
        VariantType::STRING | VariantType::STRING_NAME => Some(Value::Text(variant.to_string())),
        _ => None,
    }
}

/// The nearest ancestor of `node` that is a `T`.
pub fn ancestor<T: Inherits<Node>>(node: &Node) -> Option<Gd<T>> {
    std::iter::successors(node.get_parent(), |node| node.get_parent()).find_map(|node| node.try_cast().ok())
}

/// How a message names a node.
pub fn describe(node: &Node) -> String {
    if node.is_inside_tree() { node.get_path().to_string() } else { node.get_name().to_string() }
}

/// A copy of a handle whose object a script may have freed. Cloning such a handle panics.
pub fn alive<T: GodotClass>(object: &Gd<T>) -> Option<Gd<T>> {
    object.is_instance_valid().then(|| object.clone())
}

/// An argument from a script, which Godot's own error for `null` would not explain.
pub fn given<T: GodotClass>(argument: &Option<Gd<T>>) -> Result<&Gd<T>, String> {
    argument
        .as_ref()
        .filter(|it| it.is_instance_valid())
        .ok_or_else(|| format!("it was given null for a {}", T::class_id()))
}

/// A new resource of Godot's with these setters called, as one of its base classes.
macro_rules! made {
    ($class:ident { $($setter:ident: $value:expr),* }) => {{
        let mut resource = $class::new_gd();
        $(resource.$setter($value);)*
        resource.upcast()
    }};
}
pub(crate) use made;
