//! The nodes that draw a map, and that let Godot's own physics and ray casts meet it.

use super::in_editor;
use super::map::resolve;
use crate::convert::{transform, vector3};
use crate::level::IGNORE_GROUP;
use crate::shaders;
use crate::water::Drawing;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use godot::classes::base_material_3d::Transparency;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{
    BoxMesh, BoxShape3D, ConcavePolygonShape3D, DisplayServer, GltfDocument, GltfState, Marker3D, Material,
    MeshInstance3D, MultiMesh, MultiMeshInstance3D, Shape3D, StandardMaterial3D, StaticBody3D, gltf_state,
};
use godot::global::Error;
use godot::prelude::*;
use surefoot_sim::level::{Collider, Shape};
use surefoot_sim::map::{Brush, Map, Model};
use surefoot_sim::water::WaterBody;

const DEFAULT_COLOR: [f32; 3] = [0.6, 0.6, 0.62];

pub fn build(
    map: &Map,
    path: &GString,
    colliders: &[Collider],
    material: Option<Gd<Material>>,
    layers: u32,
) -> Gd<Node3D> {
    let mut root = Node3D::new_alloc();
    // The world takes the map's collision from the map itself, unrounded.
    root.add_to_group(IGNORE_GROUP);
    if DisplayServer::singleton().get_name() != "headless" {
        root.add_child(&brushes(map, material));
        map.models.iter().filter_map(|it| model(it, map, path)).for_each(|model| root.add_child(&model));
    }
    if in_editor() {
        let waters: Vec<_> = colliders.iter().filter_map(WaterBody::of).collect();
        Drawing::default().show(waters.iter(), &Default::default(), &mut root);
        for spawn in &map.spawns {
            let mut marker = Marker3D::new_alloc();
            marker.set_transform(transform(DAffine3::from_rotation_translation(
                DQuat::from_rotation_y(spawn.yaw),
                spawn.position,
            )));
            root.add_child(&marker);
        }
    } else {
        let solids: Vec<_> =
            colliders.iter().filter(|it| it.water().is_none() && it.prop().is_none()).cloned().collect();
        bodies(&solids, layers).for_each(|body| root.add_child(&body));
    }
    root
}

fn brushes(map: &Map, material: Option<Gd<Material>>) -> Gd<MultiMeshInstance3D> {
    let mut boxes = MultiMesh::new_gd();
    boxes.set_transform_format(TransformFormat::TRANSFORM_3D);
    boxes.set_use_colors(true);
    boxes.set_mesh(&BoxMesh::new_gd());
    // A running world draws the water and the props itself.
    let is_drawn = |it: &&Brush| {
        !it.material.as_ref().is_some_and(|name| map.is_water(name)) && (it.prop.is_none() || in_editor())
    };
    boxes.set_instance_count(map.brushes.iter().filter(is_drawn).count() as i32);
    for (index, brush) in (0..).zip(map.brushes.iter().filter(is_drawn)) {
        let color = brush.material.as_ref().and_then(|name| map.materials.get(name)?.color);
        let [red, green, blue] = color.unwrap_or(DEFAULT_COLOR);
        boxes.set_instance_transform(index, transform(brush.transform * DAffine3::from_scale(brush.size.as_dvec3())));
        boxes.set_instance_color(index, Color::from_rgb(red, green, blue));
    }
    let mut instance = MultiMeshInstance3D::new_alloc();
    instance.set_multimesh(&boxes);
    instance.set_material_override(&material.unwrap_or_else(|| shaders::material("grid.gdshader").upcast()));
    instance
}

fn model(model: &Model, map: &Map, map_path: &GString) -> Option<Gd<Node3D>> {
    let (mut document, mut state, path) = (GltfDocument::new_gd(), GltfState::new_gd(), resolve(map_path, &model.path));
    // In the editor, the loader would otherwise write the model's images into the project.
    state.set_handle_binary_image_mode(gltf_state::HandleBinaryImageMode::EMBED_AS_UNCOMPRESSED);
    let scene =
        (document.append_from_file(&path, &state) == Error::OK).then(|| document.generate_scene(&state)).flatten();
    let Some(scene) = scene else {
        tracing::error!("the model {path} of {map_path} cannot be drawn");
        return None;
    };
    hide_water(&scene, map);
    let mut holder = Node3D::new_alloc();
    holder.set_transform(transform(model.transform));
    holder.add_child(&scene);
    Some(holder)
}

fn hide_water(node: &Gd<Node>, map: &Map) {
    node.get_children().iter_shared().for_each(|child| hide_water(&child, map));
    let Ok(mut drawn) = node.clone().try_cast::<MeshInstance3D>() else { return };
    for part in 0..drawn.get_surface_override_material_count() {
        if drawn.get_active_material(part).is_some_and(|material| map.is_water(&material.get_name().to_string())) {
            let mut invisible = StandardMaterial3D::new_gd();
            invisible.set_transparency(Transparency::ALPHA_SCISSOR);
            invisible.set_albedo(Color::TRANSPARENT_BLACK);
            drawn.set_surface_override_material(part, &invisible);
        }
    }
}

/// Godot's physics engines want shapes unscaled, and are slow to add many to one body.
fn bodies(colliders: &[Collider], layers: u32) -> impl Iterator<Item = Gd<StaticBody3D>> {
    const SHAPES_PER_BODY: usize = 32;
    colliders.chunks(SHAPES_PER_BODY).map(move |colliders| {
        let mut body = StaticBody3D::new_alloc();
        body.set_collision_layer(layers);
        for (shape, placement) in colliders.iter().filter_map(godot_shape) {
            let this = body.clone();
            let owner = body.create_shape_owner(&this);
            body.shape_owner_set_transform(owner, transform(placement));
            body.shape_owner_add_shape(owner, &shape);
        }
        body
    })
}

fn godot_shape(collider: &Collider) -> Option<(Gd<Shape3D>, DAffine3)> {
    let DAffine3 { matrix3, translation } = collider.transform;
    match collider.shape.shape() {
        Shape::Box { size } => {
            let scale = DVec3::new(matrix3.x_axis.length(), matrix3.y_axis.length(), matrix3.z_axis.length());
            let mut shape = BoxShape3D::new_gd();
            shape.set_size(vector3(size.as_dvec3() * scale));
            Some((
                shape.upcast(),
                DAffine3::from_mat3_translation(matrix3 * DMat3::from_diagonal(scale.recip()), translation),
            ))
        }
        Shape::Mesh { vertices, triangles, .. } => {
            let corners =
                triangles.as_flattened().iter().map(|&index| vector3(matrix3 * vertices[index as usize].as_dvec3()));
            let mut shape = ConcavePolygonShape3D::new_gd();
            shape.set_backface_collision_enabled(true);
            shape.set_faces(&corners.collect());
            Some((shape.upcast(), DAffine3::from_translation(translation)))
        }
        _ => None,
    }
}
