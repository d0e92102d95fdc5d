//! The game's latest errors and warnings, its scripts' included, for `dump` and the watchdog.

#![allow(clippy::too_many_arguments, reason = "Godot fixes the signature")]

use godot::classes::logger::ErrorType;
use godot::classes::{ILogger, Os, ScriptBacktrace};
use godot::prelude::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Mutex;

const KEPT: usize = 50;
const MAX_CHARACTERS: usize = 1000;

/// Any thread may log.
static RECENT: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

/// How many errors the renderer has logged, and the latest.
static RENDERING: Mutex<(u64, String)> = Mutex::new((0, String::new()));
const RENDERER_FOLDERS: [&str; 5] =
    ["servers/rendering", "drivers/vulkan", "drivers/gles3", "drivers/d3d12", "drivers/metal"];

thread_local! {
    static LISTENER: RefCell<Option<Gd<SurefootErrorListener>>> = const { RefCell::new(None) };
}

#[derive(GodotClass)]
#[class(init, internal, base = Logger)]
struct SurefootErrorListener;

#[godot_api]
impl ILogger for SurefootErrorListener {
    #[func(gd_self)]
    fn log_error(
        _this: Gd<Self>,
        _function: GString,
        file: GString,
        line: i32,
        code: GString,
        rationale: GString,
        _editor_notify: bool,
        error_type: i32,
        _backtraces: Array<Gd<ScriptBacktrace>>,
    ) {
        let text = format!("{file}:{line}: {}", if rationale.is_empty() { code } else { rationale });
        let (text, file) = (String::from_iter(text.chars().take(MAX_CHARACTERS)), file.to_string().replace('\\', "/"));
        if error_type != ErrorType::WARNING.ord()
            && RENDERER_FOLDERS.iter().any(|folder| file.contains(folder))
            && let Ok(mut rendering) = RENDERING.lock()
        {
            *rendering = (rendering.0 + 1, text.clone());
        }
        if let Ok(mut recent) = RECENT.lock() {
            if recent.len() == KEPT {
                recent.pop_front();
            }
            recent.push_back(text);
        }
    }
}

pub fn listen() {
    LISTENER.with_borrow_mut(|slot| Os::singleton().add_logger(&*slot.insert(SurefootErrorListener::new_gd())));
}

pub fn stop_listening() {
    LISTENER.take().inspect(|listener| Os::singleton().remove_logger(listener));
}

pub fn recent() -> Vec<String> {
    RECENT.lock().map(|recent| recent.iter().cloned().collect()).unwrap_or_default()
}

pub fn of_rendering() -> (u64, String) {
    RENDERING.lock().map(|rendering| rendering.clone()).unwrap_or_default()
}
