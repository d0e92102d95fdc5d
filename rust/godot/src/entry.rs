use godot::prelude::*;

struct Surefoot;

#[gdextension]
unsafe impl ExtensionLibrary for Surefoot {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Servers if !crate::files::is_development() => allow_help_in_exports(),
            InitStage::Scene => crate::log::route_to_godot(),
            InitStage::MainLoop if !crate::nodes::in_editor() => crate::errors::listen(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::MainLoop {
            crate::agones::shut_down();
            crate::errors::stop_listening();
        }
    }
}

/// One library serves the editor and exports, where godot-rust would warn players that it holds its help texts.
fn allow_help_in_exports() {
    const SUPPRESSED: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let others = std::env::var(SUPPRESSED).unwrap_or_default();
    // SAFETY: Godot has made no display, renderer or audio driver yet, and its worker threads are idle. It sets
    // variables of its own at this point.
    unsafe { std::env::set_var(SUPPRESSED, format!("RegisterDocsInExport,{others}")) }
}

/// Replaces the help of the class that `xml` describes. Only the editor's main thread may call it.
pub fn load_help(xml: &str) {
    // SAFETY: The editor has this function, and copies exactly this many bytes of UTF-8.
    unsafe {
        godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(xml.as_ptr().cast(), xml.len() as i64)
    }
}
