//! Sends `tracing` events to Godot's output and debugger, and on a dedicated server to standard output as JSON.

use godot::prelude::*;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use tracing::{Level, Metadata};
use tracing_subscriber::filter::{LevelFilter, dynamic_filter_fn};
use tracing_subscriber::fmt::{self, MakeWriter};
use tracing_subscriber::prelude::*;

static STRUCTURED: AtomicBool = AtomicBool::new(false);

struct GodotOutput(Level);

impl Write for GodotOutput {
    /// The formatter writes each event whole.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = [format!("Surefoot: {}", String::from_utf8_lossy(bytes).trim()).to_variant()];
        crate::world::debugger::send("log", &varray![&line[0], self.0 <= Level::WARN]);
        match self.0 {
            Level::ERROR => godot::global::push_error(&line),
            Level::WARN => godot::global::push_warning(&line),
            _ => godot::global::print(&line),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl MakeWriter<'_> for GodotOutput {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, metadata: &Metadata) -> Self {
        Self(*metadata.level())
    }
}

pub fn route_to_godot() {
    let level = if godot::classes::Os::singleton().is_stdout_verbose() { Level::DEBUG } else { Level::INFO };
    let is_structured = || STRUCTURED.load(Ordering::Relaxed);
    let plain = fmt::layer().without_time().with_level(false).with_target(false).with_writer(GodotOutput(Level::INFO));
    let json = fmt::layer().json().flatten_event(true).with_target(false);
    let subscriber = tracing_subscriber::registry()
        .with(LevelFilter::from(level))
        // Godot prints warnings and errors to standard error, where they disturb no reader of the JSON.
        .with(plain.with_filter(dynamic_filter_fn(move |event, _| !is_structured() || *event.level() <= Level::WARN)))
        .with(json.with_filter(dynamic_filter_fn(move |_, _| is_structured())));
    // It fails only if it has been set already.
    tracing::subscriber::set_global_default(subscriber).ok();
}

pub fn make_structured() {
    STRUCTURED.store(true, Ordering::Relaxed);
}
