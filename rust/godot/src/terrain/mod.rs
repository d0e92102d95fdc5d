//! Draws a map's terrain around the cameras. Pieces are made on another thread, and shown all at once when they are ready.

mod horizon;
mod nodes;
mod streaming;

use crate::convert::{affine, dvec3};
use crate::nodes::in_editor;
use godot::classes::node::ProcessMode;
use godot::classes::{Camera3D, EditorInterface, Material};
use godot::prelude::*;
use horizon::Skyline;
pub use nodes::Figures;
use std::sync::Arc;
use std::time::Instant;
use streaming::{Order, Stream};
use surefoot_sim::terrain::{CHUNK_CELLS, Land, View};

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D)]
pub struct SurefootTerrainView {
    pub land: Option<Arc<Land>>,
    pub figures: Figures,
    material: Option<Gd<Material>>,
    skyline: Skyline,
    stream: Stream,
    /// What the latest frame spent on all this.
    seconds: f64,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootTerrainView {
    fn process(&mut self, _delta: f64) {
        let start = Instant::now();
        let mut parent = self.base().clone();
        match (self.land.clone(), self.material.clone()) {
            (Some(land), Some(material)) => {
                self.order(land).into_iter().for_each(|order| self.stream.ask(order));
                self.stream.advance(start, |made| nodes::of(made, &material, &self.figures, &mut parent));
            }
            _ => self.stream.clear(),
        }
        self.seconds = start.elapsed().as_secs_f64();
    }
}

impl SurefootTerrainView {
    pub fn new(material: Option<Gd<Material>>) -> Gd<Self> {
        let mut view = Self::new_alloc();
        view.bind_mut().material = Some(material.unwrap_or_else(nodes::ground_material));
        view.set_process_mode(ProcessMode::ALWAYS);
        view
    }

    fn cameras(&self) -> Vec<Gd<Camera3D>> {
        if in_editor() {
            return Vec::from_iter(
                EditorInterface::singleton().get_editor_viewport_3d().and_then(|it| it.get_camera_3d()),
            );
        }
        let found =
            self.base().get_world_3d().zip(self.base().get_viewport()).filter(|_| self.base().is_visible_in_tree());
        // A place that this machine runs but does not show has no use for meshes.
        let found = found.filter(|(_, viewport)| viewport.get_name() != crate::places::ROOM);
        found.map(|(world, viewport)| crate::look::cameras_in(&world, &viewport)).unwrap_or_default()
    }

    /// `None` while the last one still serves.
    fn order(&mut self, land: Arc<Land>) -> Option<Order> {
        /// The corners of a picture are this much farther away than its far plane.
        const CORNER_REACH: f64 = 1.5;
        let (cameras, to_map) = (self.cameras(), affine(self.base().get_global_transform()).inverse());
        let eyes = cameras.iter().map(|it| to_map.transform_point3(dvec3(it.get_camera_transform().origin)));
        let (eyes, scale) = (Vec::from_iter(eyes.filter(|eye| eye.is_finite())), to_map.matrix3.x_axis.length());
        let far = cameras.iter().map(|it| f64::from(it.get_far())).fold(0.0, f64::max) * CORNER_REACH * scale;
        let fog = if let [only] = &cameras[..] { horizon::saturation(only) } else { None };
        let (ring, reach) = self.skyline.follow(&land, eyes.first().copied().zip(fog.map(|it| it * scale)), far);
        let threshold = self.base().get_viewport().map_or(1.0, |viewport| f64::from(viewport.get_mesh_lod_threshold()));
        let view = View { eyes, reach, detail: threshold.clamp(1.0, 4.0).sqrt().recip() };
        let slack = f64::from(CHUNK_CELLS / 4) * land.field.cell.min_element();
        let new = Order { land, view, ring };
        self.stream.latest().is_none_or(|old| !old.serves_for(&new, slack)).then_some(new)
    }

    pub fn stats(&self) -> VarDictionary {
        vdict! {
            "is_streaming" => self.stream.is_busy(),
            "pieces" => self.stream.count() as i64,
            "has_horizon" => self.stream.latest().is_some_and(|order| order.ring.is_some()),
            "horizon_builds" => self.skyline.builds,
            "seconds" => self.seconds,
        }
    }
}
