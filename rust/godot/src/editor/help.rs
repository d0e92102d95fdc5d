//! Help for the properties of `WorldSettings`, which the inspector shows as their tooltips.

use crate::listings::is_kept_in_scenes;
use surefoot_prefs::Value;

/// In the format of Godot's class reference.
pub fn settings_xml() -> String {
    let prefs = surefoot_session::registry();
    let members = prefs.entries().iter().filter(|entry| is_kept_in_scenes(entry)).map(|entry| {
        let kind = match entry.declaration.default {
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::Text(_) => "String",
        };
        let (name, help) = (&entry.declaration.name, &entry.declaration.help);
        format!(r#"<member name="{name}" type="{kind}" setter="" getter="">{help}</member>"#)
    });
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><class name="WorldSettings" inherits="Node">
<brief_description>A world's preferences, in the inspector and in scripts.</brief_description>
<members>{}</members></class>"#,
        members.collect::<String>()
    )
}
