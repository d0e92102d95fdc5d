//! What Surefoot adds to the editor. Godot enables it by itself.

mod export;
mod help;
mod library;

use crate::nodes::has_display;
use crate::signals::Connection;
use export::SurefootExportPlugin;
use godot::classes::{EditorInterface, EditorPlugin, GDScript, IEditorPlugin};
use godot::prelude::*;

const DOCK_SCRIPT: &str = "res://addons/surefoot/editor/dock_host.gd";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SurefootEditorPlugin {
    export: Option<Gd<SurefootExportPlugin>>,
    /// Adds the dock, and removes it as it leaves the tree.
    dock: Option<Gd<Node>>,
    inspecting: Option<Connection>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for SurefootEditorPlugin {
    fn enter_tree(&mut self) {
        let export = self.export.insert(SurefootExportPlugin::new_gd()).clone();
        self.base_mut().add_export_plugin(&export);
        if has_display() {
            help::mend_first_start();
            self.inspecting = EditorInterface::singleton()
                .get_inspector()
                .map(|inspector| Connection::new(&inspector, "edited_object_changed", |_| help::complete()));
            self.dock =
                try_load::<GDScript>(DOCK_SCRIPT).ok().and_then(|mut script| script.instantiate(&[]).try_to().ok());
            self.dock.clone().inspect(|dock| self.base_mut().add_child(dock));
        }
    }

    fn exit_tree(&mut self) {
        self.inspecting = None;
        self.dock.take().into_iter().for_each(|mut dock| dock.queue_free());
        if let Some(export) = self.export.take() {
            self.base_mut().remove_export_plugin(&export);
        }
    }
}
