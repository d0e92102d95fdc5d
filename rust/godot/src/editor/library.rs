//! Whether the addon has a library for the system that a game is exported for.

use godot::classes::{ConfigFile, FileAccess};
use godot::prelude::*;

const FOLDER: &str = "res://addons/surefoot";

pub enum Lack {
    /// Godot fails to copy this.
    File(String),
    /// Godot would only warn, and export a game that cannot start.
    Support,
}

/// `features` are the export's tags.
pub fn lack(features: &PackedStringArray) -> Option<Lack> {
    let mut extension = ConfigFile::new_gd();
    extension.load(&format!("{FOLDER}/surefoot.gdextension"));
    let keys = extension.get_section_keys("libraries").to_vec();
    let Some(key) = keys.iter().find(|key| key.to_string().split('.').all(|tag| features.contains(tag))) else {
        return Some(Lack::Support);
    };
    let path = format!("{FOLDER}/{}", extension.get_value("libraries", key));
    (!FileAccess::file_exists(&path)).then_some(Lack::File(path))
}

impl Lack {
    pub fn explain(&self, system: &str) -> String {
        let cure = match self {
            Self::File(path) => format!(
                "{path} is missing. Install a release's zip, or run `cargo xtask package` on that system and copy it from there"
            ),
            Self::Support => "it runs on Linux (x86_64, arm64), Windows (x86_64) and macOS".into(),
        };
        format!("Surefoot has no library for {system}: {cure}.")
    }
}
