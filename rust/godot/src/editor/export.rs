//! Gives an export what Godot would leave out: RON maps, their models, config files, and meshes that may collide.

use super::library;
use crate::files::{GAME_CONFIGS, MapSource, find_files, model_files, read_file};
use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::editor_export_preset::ExportFilter;
use godot::classes::{EditorExportPlatform, EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;
use std::collections::BTreeSet;
use surefoot_prefs::decode_text;
use surefoot_sim::map::{MAX_MAP_BYTES, MAX_MODEL_BYTES};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct SurefootExportPlugin {
    base: Base<EditorExportPlugin>,
}

/// A game may have other RON files, which are not for us to ship or to find fault with.
fn is_meant_as_map(path: &str) -> bool {
    read_file(path, MAX_MAP_BYTES)
        .map_or(true, |bytes| decode_text(bytes.as_slice()).lines().any(|line| line.starts_with("Map(")))
}

impl SurefootExportPlugin {
    /// In the export's own report.
    fn tell(&self, kind: ExportMessageType, text: &str) {
        self.base().get_export_platform().into_iter().for_each(|mut it| it.add_message(kind, "Surefoot", text));
    }

    fn fail(&mut self, text: &str) {
        self.tell(ExportMessageType::ERROR, text);
        // A file that cannot be copied is the one way in which a plugin can make an export fail.
        self.base_mut().add_shared_object("res://addons/surefoot/export-refused", &PackedStringArray::new(), "");
    }

    /// Each map's own path, and those of the files that it needs.
    fn map_files(&mut self) -> Vec<String> {
        let mut files = Vec::new();
        for path in find_files("res://", "ron") {
            match MapSource::Working.read_map(&path) {
                Ok((_, entries)) => files.extend(model_files(&path, &entries).into_iter().chain([path])),
                Err(cause) if is_meant_as_map(&path) => self.fail(&format!("A map cannot be read: {cause}")),
                Err(cause) => self.tell(ExportMessageType::INFO, &format!("This file is not taken as a map: {cause}")),
            }
        }
        files
    }

    fn check_library(&mut self, features: &PackedStringArray) {
        let Some((platform, preset)) = self.base().get_export_platform().zip(self.base().get_export_preset()) else {
            return;
        };
        let processor = preset.get("binary_format/architecture").try_to::<GString>().unwrap_or_default();
        if let Err(cure) = library::find(features) {
            let system = format!("{} {processor}", platform.get_os_name());
            self.fail(&format!("The addon has no library for {}: {cure}.", system.trim()));
        }
    }
}

#[godot_api]
impl IEditorExportPlugin for SurefootExportPlugin {
    fn get_name(&self) -> GString {
        // Plugins are asked in the order of their names, and Godot's "DedicatedServer" has to come later.
        "Addon Surefoot".into()
    }

    fn export_begin(&mut self, features: PackedStringArray, _is_debug: bool, path: GString, _flags: u32) {
        if path.get_extension() != "pck" {
            self.check_library(&features);
        }
        for path in BTreeSet::from_iter([self.map_files(), find_files(GAME_CONFIGS, "cfg")].concat()) {
            match read_file(&path, MAX_MODEL_BYTES) {
                Ok(bytes) => self.base_mut().add_file(&path, &bytes, false),
                Err(cause) => self.fail(&format!("A file that the game needs cannot be read: {cause}")),
            }
        }
    }

    fn export_file(&mut self, path: GString, _kind: GString, _features: PackedStringArray) {
        if path.begins_with("res://addons/surefoot/editor/") {
            self.base_mut().skip();
        }
    }

    fn begin_customize_resources(
        &self,
        _platform: Option<Gd<EditorExportPlatform>>,
        _features: PackedStringArray,
    ) -> bool {
        self.base()
            .get_export_preset()
            .is_some_and(|preset| preset.get_export_filter() == ExportFilter::EXPORT_CUSTOMIZED)
    }

    /// Keeps these from being stripped. CSG collides as its mesh, and a triangle's surface follows from the name of its
    /// material. Any scene or script may make use of that, so nothing tells here which of them matter.
    fn customize_resource(&mut self, resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        (resource.is_class("Mesh") || resource.is_class("Material")).then_some(resource)
    }

    // godot-rust requires it, though Godot calls it only for a plugin that customises scenes.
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
