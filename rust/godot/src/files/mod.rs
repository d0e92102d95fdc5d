//! A player's files, and the game's.

mod machine;
mod maps;
mod storage;

pub use machine::{GAME_CONFIGS, GodotMachine};
pub use maps::{MapSource, find_files, model_files, resolve};
pub use storage::Storage;

use godot::classes::file_access::ModeFlags;
use godot::classes::{EngineDebugger, FileAccess, Os, ProjectSettings};
use godot::prelude::*;

pub const USER_FOLDER: &str = "user://surefoot";
/// An export with this feature tag has no console: no view, binds, autoexec or command line.
pub const NO_CONSOLE_FEATURE: &str = "surefoot_no_console";

pub fn has_console() -> bool {
    !Os::singleton().has_feature(NO_CONSOLE_FEATURE)
}

/// Where a path of Godot's is on the disk.
pub fn globalized(path: &str) -> std::path::PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

pub fn modified(path: &GString) -> Option<std::time::SystemTime> {
    std::fs::metadata(globalized(&path.to_string())).and_then(|file| file.modified()).ok()
}

/// The project is run from its folder, and not from an export.
pub fn is_development() -> bool {
    Os::singleton().has_feature("editor")
}

pub fn is_run_from_editor() -> bool {
    EngineDebugger::singleton().is_active() && is_development()
}

/// Reads a file of at most `limit` bytes.
pub fn read_file(path: &str, limit: usize) -> Result<PackedByteArray, String> {
    let cause = || godot::global::error_string(FileAccess::get_open_error().ord().into());
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(|| format!("cannot open {path}: {}", cause()))?;
    match file.get_length() {
        length if length > limit as u64 => Err(format!("{path} is over the limit of {limit} bytes")),
        length => Ok(file.get_buffer(length as i64)),
    }
}
