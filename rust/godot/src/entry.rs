use godot::prelude::*;

struct Surefoot;

#[gdextension]
unsafe impl ExtensionLibrary for Surefoot {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Scene => crate::log::route_to_godot(),
            InitStage::Editor if crate::nodes::in_editor() => load_help(&crate::editor::settings_xml()),
            InitStage::MainLoop if !crate::nodes::in_editor() => crate::errors::listen(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::MainLoop {
            crate::errors::stop_listening();
        }
    }
}

fn load_help(xml: &str) {
    // SAFETY: This is the main thread at the editor's stage, and Godot copies exactly this many bytes of UTF-8.
    unsafe {
        godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(xml.as_ptr().cast(), xml.len() as i64)
    }
}
