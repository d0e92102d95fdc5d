//! What Surefoot adds to the editor. Godot enables it by itself.

mod export;

use export::SurefootExportPlugin;
use godot::classes::{EditorPlugin, IEditorPlugin};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SurefootEditorPlugin {
    export: Option<Gd<SurefootExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for SurefootEditorPlugin {
    fn enter_tree(&mut self) {
        let export = self.export.insert(SurefootExportPlugin::new_gd()).clone();
        self.base_mut().add_export_plugin(&export);
    }

    fn exit_tree(&mut self) {
        if let Some(export) = self.export.take() {
            self.base_mut().remove_export_plugin(&export);
        }
    }
}
