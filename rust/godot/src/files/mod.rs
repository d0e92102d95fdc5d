//! A player's files, and the game's.

mod machine;
mod storage;

pub use machine::{GAME_CONFIGS, GodotMachine};
pub use storage::Storage;

use godot::classes::file_access::ModeFlags;
use godot::classes::{EngineDebugger, FileAccess, Os};
use godot::prelude::*;

pub const USER_FOLDER: &str = "user://surefoot";
/// An export with this feature tag has no console: no view, binds, autoexec or command line.
pub const NO_CONSOLE_FEATURE: &str = "surefoot_no_console";

pub fn has_console() -> bool {
    !Os::singleton().has_feature(NO_CONSOLE_FEATURE)
}

pub fn is_run_from_editor() -> bool {
    EngineDebugger::singleton().is_active() && Os::singleton().has_feature("editor")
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
