//! The help that Godot would leave out.

use crate::listings::is_kept_in_scenes;
use godot::classes::{EditorInterface, GDExtensionManager};
use godot::prelude::*;
use std::sync::LazyLock;
use surefoot_prefs::Value;
use surefoot_sim::water::Water;

/// An editor that has no cache of its own help yet builds that without the extensions' texts, and shows blank pages
/// until it is started again. It takes them in when it is told that extensions were reloaded.
pub fn mend_first_start() {
    let Some(paths) = EditorInterface::singleton().get_editor_paths() else { return };
    let version = godot::classes::Engine::singleton().get_version_info();
    let name = format!("editor_doc_cache-{}.{}.res", version.at("major"), version.at("minor"));
    let age = crate::files::modified(&paths.get_cache_dir().path_join(&name)).and_then(|it| it.elapsed().ok());
    if age.is_none_or(|age| age.as_millis() < godot::classes::Time::singleton().get_ticks_msec().into()) {
        GDExtensionManager::singleton().call_deferred("emit_signal", vslice!["extensions_reloaded"]);
    }
}

/// For the properties that a class lists only at run time. Godot drops their help whenever it builds its own, which it
/// does on a thread at start. The inspector waits for that thread, so this is for when it has shown something.
pub fn complete() {
    if EditorInterface::singleton().get_inspector().and_then(|it| it.get_edited_object()).is_none() {
        return;
    }
    static COMPLETED: LazyLock<Vec<String>> = LazyLock::new(|| {
        let completed = [("WorldSettings", preferences()), ("WaterMaterial", water())].map(|(class, members)| {
            let title = format!(r#"<class name="{class}""#);
            let xml = godot::docs::__gather_xml_docs().find(|xml| xml.contains(&title))?;
            Some(xml.replace("GString", "String").replace("<members>", &format!("<members>{members}")))
        });
        completed.into_iter().flatten().collect()
    });
    COMPLETED.iter().for_each(|xml| crate::entry::load_help(xml));
}

fn member(name: &str, kind: &str, help: &str) -> String {
    let escaped = GString::from(help.trim()).xml_escape().to_string();
    let marks = ["", "[code]"].into_iter().chain(["[/code]", "[code]"].into_iter().cycle());
    let help: String = marks.zip(escaped.split('`')).flat_map(<[&str; 2]>::from).collect();
    format!(r#"<member name="{name}" type="{kind}" setter="" getter="">{help}</member>"#)
}

fn preferences() -> String {
    let prefs = surefoot_session::registry();
    let members = prefs.entries().iter().filter(|entry| is_kept_in_scenes(entry)).map(|entry| {
        let kind = match entry.declaration.default {
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::Text(_) => "String",
        };
        member(&entry.declaration.name, kind, &entry.declaration.help)
    });
    members.collect()
}

fn water() -> String {
    let others = [
        member("preset", "String", "The water that every value starts from."),
        member("color", "Color", "What deep water looks like."),
        member("tint", "Color", "What white looks like through [member clarity] metres of it."),
    ];
    Water::HELP.iter().map(|(name, help)| member(name, "float", help)).chain(others).collect()
}
