//! Puts RON maps, their models and config files into an export. Godot would leave them out, as they are not resources.

use crate::files::{GAME_CONFIGS, read_file};
use crate::nodes::map::resolve;
use godot::classes::{DirAccess, EditorExportPlatform, EditorExportPlugin, FileAccess, IEditorExportPlugin};
use godot::prelude::*;
use std::collections::BTreeSet;
use surefoot_sim::map::{MAX_MAP_BYTES, MAX_MODEL_BYTES, Map, referenced_files};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct SurefootExportPlugin {
    base: Base<EditorExportPlugin>,
}

fn find(folder: &GString, extension: &str, found: &mut Vec<GString>) {
    if DirAccess::dir_exists_absolute(folder) && !FileAccess::file_exists(&folder.path_join(".gdignore")) {
        let files = DirAccess::get_files_at(folder).to_vec().into_iter();
        found.extend(
            files.filter(|name| name.get_extension().to_lower() == extension).map(|name| folder.path_join(&name)),
        );
        for name in DirAccess::get_directories_at(folder).as_slice().iter().filter(|name| !name.begins_with(".")) {
            find(&folder.path_join(name), extension, found);
        }
    }
}

/// A map's own path and those of the files that it needs. A RON file that is no map gives none.
fn files_of(path: &GString) -> Option<Vec<String>> {
    let map = Map::parse(read_file(&path.to_string(), MAX_MAP_BYTES).ok()?.as_slice()).ok()?;
    let mut files = vec![path.to_string()];
    for model in map.models.iter().map(|model| resolve(path, &model.path)) {
        let parts =
            read_file(&model, MAX_MODEL_BYTES).ok().and_then(|bytes| referenced_files(&model, bytes.as_slice()).ok());
        files.extend(parts.into_iter().flatten().map(|part| resolve(path, &part)).chain([model]));
    }
    Some(files)
}

#[godot_api]
impl IEditorExportPlugin for SurefootExportPlugin {
    fn get_name(&self) -> GString {
        "Surefoot".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let (mut maps, mut configs) = (Vec::new(), Vec::new());
        find(&"res://".into(), "ron", &mut maps);
        find(&GAME_CONFIGS.into(), "cfg", &mut configs);
        for path in maps
            .iter()
            .filter_map(files_of)
            .flatten()
            .chain(configs.iter().map(GString::to_string))
            .collect::<BTreeSet<_>>()
        {
            match read_file(&path, MAX_MODEL_BYTES) {
                Ok(bytes) => self.base_mut().add_file(&path, &bytes, false),
                Err(cause) => tracing::error!("a map needs a file that cannot be exported: {cause}"),
            }
        }
    }

    fn export_file(&mut self, path: GString, _kind: GString, _features: PackedStringArray) {
        if path.begins_with("res://addons/surefoot/editor/") {
            self.base_mut().skip();
        }
    }

    // godot-rust requires these four, though Godot calls them only for a plugin that customises resources.
    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }

    fn supports_platform(&self, _platform: Option<Gd<EditorExportPlatform>>) -> bool {
        true
    }
}
