//! Puts RON maps, their models and config files into an export. Godot would leave them out, as they are not resources.

use crate::files::{GAME_CONFIGS, MapSource, find_files, model_files, read_file};
use crate::report::{self, Code};
use godot::classes::{EditorExportPlatform, EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;
use std::collections::BTreeSet;
use surefoot_sim::map::MAX_MODEL_BYTES;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct SurefootExportPlugin {
    base: Base<EditorExportPlugin>,
}

/// A map's own path and those of the files that it needs. A RON file that is no map gives none.
fn files_of(path: String) -> Option<Vec<String>> {
    let (_, entries) = MapSource::Working.read_map(&path).ok()?;
    Some([model_files(&path, &entries), vec![path]].concat())
}

#[godot_api]
impl IEditorExportPlugin for SurefootExportPlugin {
    fn get_name(&self) -> GString {
        "Surefoot".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let maps = find_files("res://", "ron").into_iter().filter_map(files_of).flatten();
        for path in BTreeSet::from_iter(maps.chain(find_files(GAME_CONFIGS, "cfg"))) {
            match read_file(&path, MAX_MODEL_BYTES) {
                Ok(bytes) => self.base_mut().add_file(&path, &bytes, false),
                Err(cause) => report::about(
                    &path,
                    Code::MapUnreadable,
                    format!("a map needs a file that cannot be exported: {cause}"),
                ),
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
