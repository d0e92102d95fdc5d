use super::{in_editor, map_scene};
use crate::convert::describe;
use crate::files::read_file;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{FileAccess, Material};
use godot::global::Error;
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_prefs::Value;
use surefoot_sim::level::Collider;
use surefoot_sim::map::{MAX_MAP_BYTES, MAX_MODEL_BYTES, Map, Spawn};

/// Loads a RON map: its brushes and models are drawn and collide, and its spawn points are used. It shows in the editor
/// too, and reloads there when the file changes.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct SurefootMap {
    /// The map's file. Setting it loads the map.
    #[export(file = "*.ron")]
    #[var(get = get_map_path, set = set_map_path)]
    path: GString,
    /// Replaces the grid that brushes are drawn with. A brush's colour arrives as the vertex colour.
    #[export]
    #[var(set = set_brush_material)]
    brush_material: Option<Gd<Material>>,
    /// The layers that the map is on.
    #[export(flags_3d_physics)]
    #[var(set = set_collision_layer)]
    #[init(val = 1)]
    pub collision_layer: u32,

    /// In this node's axes.
    pub colliders: Vec<Collider>,
    pub spawns: Vec<Spawn>,
    pub settings: BTreeMap<String, Value>,
    /// Of the last map that loaded without a fault.
    pub loaded_path: String,
    /// Rises with each load.
    pub revision: u64,
    error: GString,
    contents: Option<Gd<Node3D>>,
    modified: u64,
    base: Base<Node3D>,
}

/// The full path of a file that the map at `map_path` names.
pub fn resolve(map_path: &GString, name: &str) -> String {
    let name = GString::from(name);
    (if name.is_absolute_path() { name } else { map_path.get_base_dir().path_join(&name) }).simplify_path().to_string()
}

#[godot_api]
impl INode3D for SurefootMap {
    fn on_notification(&mut self, what: Node3DNotification) {
        const CHECK_EVERY_FRAMES: u64 = 20;
        match what {
            Node3DNotification::ENTER_TREE if self.revision == 0 => drop(self.reload()),
            Node3DNotification::READY => self.base_mut().set_process_internal(in_editor()),
            Node3DNotification::INTERNAL_PROCESS
                if godot::classes::Engine::singleton().get_process_frames() % CHECK_EVERY_FRAMES == 0
                    && self.modified_time() != self.modified =>
            {
                self.reload();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = if self.path.is_empty() { "Set path to a .ron map.".into() } else { self.error.clone() };
        Some(warning).filter(|warning| !warning.is_empty()).into_iter().collect()
    }
}

#[godot_api]
impl SurefootMap {
    /// Reads the file again. If it has a fault, that is reported and the map that was loaded stays.
    #[func]
    fn reload(&mut self) -> Error {
        self.modified = self.modified_time();
        self.error = GString::from(&self.load().err().unwrap_or_default());
        self.base_mut().update_configuration_warnings();
        if self.error.is_empty() {
            return Error::OK;
        }
        tracing::error!("{} (loaded by {})", self.error, describe(&self.base()));
        Error::ERR_PARSE_ERROR
    }

    /// Why the last load failed, as `file:line:column: cause`. It is empty if that load worked.
    #[func]
    fn get_error(&self) -> GString {
        self.error.clone()
    }

    #[func]
    fn get_map_path(&self) -> GString {
        self.path.clone()
    }

    #[func]
    pub fn set_map_path(&mut self, path: GString) {
        self.path = path;
        self.reload_if_loaded();
    }

    #[func]
    fn set_brush_material(&mut self, material: Option<Gd<Material>>) {
        self.brush_material = material;
        self.reload_if_loaded();
    }

    #[func]
    fn set_collision_layer(&mut self, layers: u32) {
        self.collision_layer = layers;
        self.reload_if_loaded();
    }

    fn reload_if_loaded(&mut self) {
        if self.revision > 0 || self.base().is_inside_tree() {
            self.reload();
        }
    }

    fn modified_time(&self) -> u64 {
        if in_editor() && FileAccess::file_exists(&self.path) { FileAccess::get_modified_time(&self.path) } else { 0 }
    }

    fn load(&mut self) -> Result<(), String> {
        let path = self.path.clone();
        let blame = |error| format!("{path}:{error}");
        let map = match path.is_empty() {
            true => Map::default(),
            false => Map::parse(read_file(&path.to_string(), MAX_MAP_BYTES)?.as_slice()).map_err(blame)?,
        };
        let read = &mut |name: &str| read_file(&resolve(&path, name), MAX_MODEL_BYTES).map(|bytes| bytes.to_vec());
        let colliders = map.colliders(read).map_err(blame)?;

        let contents = map_scene::build(&map, &path, &colliders, self.brush_material.clone(), self.collision_layer);
        self.base_mut().add_child_ex(&contents).internal(InternalMode::BACK).done();
        self.contents.replace(contents).filter(Gd::is_instance_valid).into_iter().for_each(|mut old| old.queue_free());
        (self.settings, self.loaded_path) = (map.settings, path.to_string());
        (self.colliders, self.spawns, self.revision) = (colliders, map.spawns, self.revision + 1);
        Ok(())
    }
}
