//! All the box brushes of a map, in one draw call.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{BoxMesh, Material, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

pub struct Boxes {
    mesh: Gd<MultiMesh>,
    shown: Vec<(u64, Transform3D, Color)>,
    slots: FxHashMap<u64, usize>,
    /// It only grows. Godot would work it out again from every box whenever one changed.
    bounds: Option<Aabb>,
}

impl Boxes {
    pub fn new(parent: &mut Gd<Node3D>, material: &Gd<Material>) -> Self {
        let (mut mesh, mut instance) = (MultiMesh::new_gd(), MultiMeshInstance3D::new_alloc());
        mesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        mesh.set_use_colors(true);
        mesh.set_mesh(&BoxMesh::new_gd());
        instance.set_multimesh(&mesh);
        instance.set_material_override(material);
        parent.add_child(&instance);
        Self { mesh, shown: Vec::new(), slots: FxHashMap::default(), bounds: None }
    }

    pub fn add(&mut self, id: u64, transform: Transform3D, color: Color) {
        let own = transform * Aabb::new(Vector3::splat(-0.5), Vector3::ONE);
        let bounds = self.bounds.map_or(own, |bounds| bounds.merge(own));
        if self.bounds.replace(bounds) != Some(bounds) {
            self.mesh.set_custom_aabb(bounds);
        }
        let mut first = self.shown.len();
        self.slots.insert(id, first);
        self.shown.push((id, transform, color));
        if self.shown.len() > self.mesh.get_instance_count() as usize {
            // This empties it.
            self.mesh.set_instance_count(self.shown.len().next_power_of_two().max(64) as i32);
            first = 0;
        }
        (first..self.shown.len()).for_each(|slot| self.write(slot));
        self.mesh.set_visible_instance_count(self.shown.len() as i32);
    }

    pub fn remove(&mut self, id: u64) {
        let Some(slot) = self.slots.remove(&id) else { return };
        self.shown.swap_remove(slot);
        if let Some((moved, ..)) = self.shown.get(slot) {
            self.slots.insert(*moved, slot);
            self.write(slot);
        }
        self.mesh.set_visible_instance_count(self.shown.len() as i32);
    }

    fn write(&mut self, slot: usize) {
        let (_, transform, color) = self.shown[slot];
        self.mesh.set_instance_transform(slot as i32, transform);
        self.mesh.set_instance_color(slot as i32, color);
    }
}
