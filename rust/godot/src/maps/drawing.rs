//! The nodes that draw a map, and that let Godot's own physics and ray casts meet it. An edit touches only its own parts.

use super::bodies::Bodies;
use super::boxes::Boxes;
use super::meshes;
use crate::convert::transform;
use crate::files::{MapSource, resolve};
use crate::level::IGNORE_GROUP;
use crate::nodes::in_editor;
use crate::report::{self, Code};
use crate::shaders;
use glam::{DAffine3, DQuat};
use godot::classes::{DisplayServer, Marker3D, Material};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use surefoot_sim::level::Shape;
use surefoot_sim::map::{Form, Map, Part};
use surefoot_sim::water::WaterBody;

pub const DEFAULT_COLOR: [f32; 3] = [0.6, 0.6, 0.62];

pub struct Drawing {
    pub root: Gd<Node3D>,
    map_path: String,
    source: MapSource,
    /// `None` without a display.
    boxes: Option<(Boxes, Gd<Material>)>,
    /// For the parts that are no boxes.
    nodes: FxHashMap<u64, Gd<Node3D>>,
    bodies: Option<Bodies>,
}

impl Drawing {
    pub fn new(map_path: String, source: MapSource, material: Option<Gd<Material>>, layers: u32) -> Self {
        let mut root = Node3D::new_alloc();
        // The world takes the map's collision from the map itself, unrounded.
        root.add_to_group(IGNORE_GROUP);
        let boxes = (DisplayServer::singleton().get_name() != "headless").then(|| {
            let material = material.unwrap_or_else(|| shaders::material("grid.gdshader").upcast());
            (Boxes::new(&mut root, &material), material)
        });
        let bodies = (!in_editor()).then(|| Bodies::new(root.clone(), layers));
        Self { root, map_path, source, boxes, nodes: FxHashMap::default(), bodies }
    }

    pub fn remove(&mut self, id: u64) {
        self.boxes.iter_mut().for_each(|(boxes, _)| boxes.remove(id));
        self.bodies.iter_mut().for_each(|bodies| bodies.remove(id));
        if let Some(mut node) = self.nodes.remove(&id).filter(Gd::is_instance_valid) {
            self.root.remove_child(&node);
            node.queue_free();
        }
    }

    pub fn add(&mut self, part: &Part) {
        self.bodies.iter_mut().for_each(|bodies| bodies.add(part));
        let Some((boxes, material)) = &mut self.boxes else { return };
        let node = match (&part.form, &part.colliders[..]) {
            // A running world draws the water and the props itself.
            (Form::Brush { .. }, [it]) if it.water().is_some() || (it.prop().is_some() && !in_editor()) => None,
            (Form::Brush { color, .. }, [collider]) => {
                let [red, green, blue] = color.unwrap_or(DEFAULT_COLOR);
                let color = Color::from_rgb(red, green, blue);
                match collider.shape.shape() {
                    Shape::Box { size } => {
                        return boxes.add(
                            part.id,
                            transform(collider.transform * DAffine3::from_scale(size.as_dvec3())),
                            color,
                        );
                    }
                    _ => meshes::shaped(collider, color, material),
                }
            }
            (Form::Brush { .. }, _) => None,
            (Form::Model { path, transform, waters }, _) => {
                let path = resolve(&self.map_path, path);
                let node = self.source.locate(&path).ok().and_then(|file| meshes::model(&file, transform, waters));
                if node.is_none() {
                    let cause = format!("the model {path} of {} cannot be drawn", self.map_path);
                    report::list_for(Some(&self.root)).report(Code::ModelUndrawn, &path, cause);
                }
                node
            }
        };
        if let Some(node) = node {
            self.root.add_child(&node);
            self.nodes.insert(part.id, node);
        }
    }

    /// For the editor: what a running world would draw or use by itself.
    pub fn preview(&mut self, map: &Map) {
        let waters: Vec<_> = map.parts().flat_map(|part| &part.colliders).filter_map(WaterBody::of).collect();
        crate::water::Drawing::default().show(waters.iter(), &Default::default(), &mut self.root);
        for spawn in map.spawns() {
            let mut marker = Marker3D::new_alloc();
            let turn = DQuat::from_rotation_y(spawn.yaw);
            marker.set_transform(transform(DAffine3::from_rotation_translation(turn, spawn.position)));
            self.root.add_child(&marker);
        }
    }
}
