//! Sends `tracing` events to Godot's output and debugger.

use godot::prelude::*;
use std::io::{self, Write};
use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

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
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    // It fails only if it has been set already.
    tracing::subscriber::set_global_default(
        format.with_max_level(level).with_writer(GodotOutput(Level::INFO)).finish(),
    )
    .ok();
}
