//! Gives an export what Godot would leave out: RON maps, their models, config files, and meshes that may collide.

use super::library::{self, Lack};
use crate::files::{GAME_CONFIGS, MapSource, find_files, model_files, read_file};
use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::editor_export_preset::ExportFilter;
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

impl SurefootExportPlugin {
    /// In the export's own report.
    fn complain(&self, text: &str) {
        if let Some(mut platform) = self.base().get_export_platform() {
            platform.add_message(ExportMessageType::ERROR, "Surefoot", text);
        }
    }

    fn refuse(&mut self, lack: &Lack) {
        let Some((platform, preset)) = self.base().get_export_platform().zip(self.base().get_export_preset()) else {
            return;
        };
        let processor = preset.get("binary_format/architecture").try_to::<GString>().unwrap_or_default();
        self.complain(&lack.explain(format!("{} {processor}", platform.get_os_name()).trim()));
        if let Lack::Support = lack {
            // A file that cannot be copied is the one way in which a plugin can make an export fail.
            self.base_mut().add_shared_object(
                "res://addons/surefoot/bin/no-such-library",
                &PackedStringArray::new(),
                "",
            );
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
        if let Some(lack) = library::lack(&features).filter(|_| path.get_extension() != "pck") {
            self.refuse(&lack);
        }
        let maps = find_files("res://", "ron").into_iter().filter_map(files_of).flatten();
        for path in BTreeSet::from_iter(maps.chain(find_files(GAME_CONFIGS, "cfg"))) {
            match read_file(&path, MAX_MODEL_BYTES) {
                Ok(bytes) => self.base_mut().add_file(&path, &bytes, false),
                Err(cause) => self.complain(&format!("A map needs a file that cannot be exported: {cause}")),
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
