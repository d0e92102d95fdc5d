//! The nodes that draw a map's glTF models.

use crate::convert::transform;
use crate::level::descendants;
use glam::DAffine3;
use godot::classes::base_material_3d::Transparency;
use godot::classes::{GltfDocument, GltfState, MeshInstance3D, StandardMaterial3D, gltf_state};
use godot::global::Error;
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// Imports each file once, so that its copies share their meshes and textures. Keep it for one load or edit only.
#[derive(Default)]
pub struct Models(FxHashMap<String, Option<Gd<PackedScene>>>);

impl Models {
    /// Its triangles of the materials in `waters` are hidden. Those must be the same in each call.
    pub fn place(&mut self, file: &str, placement: &DAffine3, waters: &[String]) -> Option<Gd<Node3D>> {
        let scene = self.0.entry(file.into()).or_insert_with(|| import(file, waters)).as_ref()?.instantiate()?;
        let mut holder = Node3D::new_alloc();
        holder.set_transform(transform(*placement));
        holder.add_child(&scene);
        Some(holder)
    }
}

fn import(file: &str, waters: &[String]) -> Option<Gd<PackedScene>> {
    let (mut document, mut state) = (GltfDocument::new_gd(), GltfState::new_gd());
    // In the editor, the loader would otherwise write the model's images into the project.
    state.set_handle_binary_image_mode(gltf_state::HandleBinaryImageMode::EMBED_AS_UNCOMPRESSED);
    let root = (document.append_from_file(file, &state) == Error::OK).then(|| document.generate_scene(&state))??;
    for mut drawn in descendants(root.clone(), false).filter_map(|it| it.try_cast::<MeshInstance3D>().ok()) {
        for part in 0..drawn.get_surface_override_material_count() {
            if drawn.get_active_material(part).is_some_and(|it| waters.contains(&it.get_name().to_string())) {
                let mut invisible = StandardMaterial3D::new_gd();
                invisible.set_transparency(Transparency::ALPHA_SCISSOR);
                invisible.set_albedo(Color::TRANSPARENT_BLACK);
                drawn.set_surface_override_material(part, &invisible);
            }
        }
    }
    let mut scene = PackedScene::new_gd();
    let is_packed = scene.pack(&root) == Error::OK;
    root.free();
    is_packed.then_some(scene)
}
