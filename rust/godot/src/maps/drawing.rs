//! The nodes that draw a map, and that let Godot's own physics and ray casts meet it. An edit touches only its own parts.

use super::bodies::Bodies;
use super::boxes::Boxes;
use super::meshes;
use super::models::Models;
use crate::convert::{spawn_transform, transform};
use crate::files::{MapSource, resolve};
use crate::level::IGNORE_GROUP;
use crate::nodes::{has_display, in_editor};
use crate::report::{self, Code};
use crate::shaders;
use crate::terrain::SurefootTerrainView;
use glam::DAffine3;
use godot::classes::{Marker3D, Material};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use surefoot_sim::level::Shape;
use surefoot_sim::map::{Form, Map, Part};
use surefoot_sim::water::WaterBody;

pub struct Drawing {
    pub root: Gd<Node3D>,
    map_path: String,
    source: MapSource,
    /// `None` without a display.
    boxes: Option<(Boxes, Gd<Material>)>,
    /// For the parts that are no boxes.
    nodes: FxHashMap<u64, Gd<Node3D>>,
    bodies: Option<Bodies>,
    /// With its part's id. It outlasts an edit, so that only what that changes is made again.
    pub terrain: Option<(u64, Gd<SurefootTerrainView>)>,
    terrain_material: Option<Gd<Material>>,
}

impl Drawing {
    pub fn new(
        map_path: String,
        source: MapSource,
        [material, terrain_material]: [Option<Gd<Material>>; 2],
        layers: u32,
    ) -> Self {
        let mut root = Node3D::new_alloc();
        // The world takes the map's collision from the map itself, unrounded.
        root.add_to_group(IGNORE_GROUP);
        let boxes = has_display().then(|| {
            let material = material.unwrap_or_else(|| shaders::material("grid.gdshader").upcast());
            (Boxes::new(&mut root, &material), material)
        });
        let bodies = (!in_editor()).then(|| Bodies::new(root.clone(), layers));
        Self { root, map_path, source, boxes, nodes: FxHashMap::default(), bodies, terrain: None, terrain_material }
    }

    /// Adds or replaces each part, or with `None` removes it.
    pub fn put<'a>(&mut self, parts: impl Iterator<Item = (u64, Option<&'a Part>)>) {
        let mut models = Models::default();
        for (id, part) in parts {
            self.bodies.iter_mut().for_each(|bodies| bodies.put(id, part));
            self.erase(id);
            part.into_iter().for_each(|part| self.draw(part, &mut models));
        }
    }

    fn erase(&mut self, id: u64) {
        self.boxes.iter_mut().for_each(|(boxes, _)| boxes.remove(id));
        self.terrain.iter_mut().filter(|(own, _)| *own == id).for_each(|(_, view)| view.bind_mut().land = None);
        if let Some(mut node) = self.nodes.remove(&id).filter(Gd::is_instance_valid) {
            self.root.remove_child(&node);
            node.queue_free();
        }
    }

    fn draw(&mut self, part: &Part, models: &mut Models) {
        let Some((boxes, material)) = &mut self.boxes else { return };
        let node = match (&part.form, &part.colliders[..]) {
            // A running world draws the water and the props itself.
            (Form::Brush { .. }, [it]) if it.water().is_some() || (it.prop().is_some() && !in_editor()) => None,
            (Form::Brush { color, .. }, [collider]) => {
                let color = meshes::color(*color);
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
            (Form::Model { path, transform, waters }, _) => self.model(path, transform, waters, models),
            (Form::Terrain(land), _) => {
                let known = self.terrain.take().map(|(_, view)| view);
                let is_new = known.is_none();
                let mut view = known.unwrap_or_else(|| SurefootTerrainView::new(self.terrain_material.clone()));
                view.bind_mut()
                    .figures
                    .follow(land, |path| self.model(path, &DAffine3::IDENTITY, &[], &mut Models::default()));
                view.bind_mut().land = Some(land.clone());
                is_new.then(|| self.root.add_child(&view));
                return self.terrain = Some((part.id, view));
            }
        };
        if let Some(node) = node {
            self.root.add_child(&node);
            self.nodes.insert(part.id, node);
        }
    }

    fn model(&self, name: &str, placement: &DAffine3, waters: &[String], models: &mut Models) -> Option<Gd<Node3D>> {
        let path = resolve(&self.map_path, name);
        let node = self.source.locate(&path).ok().and_then(|file| models.place(&file, placement, waters));
        if node.is_none() {
            let cause = format!("the model {path} of {} cannot be drawn", self.map_path);
            report::list_for(Some(&self.root)).report(Code::ModelUndrawn, &path, cause);
        }
        node
    }

    /// For the editor: what a running world would draw or use by itself.
    pub fn preview(&mut self, map: &Map) {
        let waters: Vec<_> = map.parts().flat_map(|part| &part.colliders).filter_map(WaterBody::of).collect();
        crate::water::Drawing::default().show(waters.iter(), &Default::default(), &mut self.root);
        for spawn in map.spawns() {
            let mut marker = Marker3D::new_alloc();
            marker.set_transform(spawn_transform(&spawn));
            self.root.add_child(&marker);
        }
    }
}
