//! A display for unattended runs.

use std::env;
use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use duct::Handle;

use crate::godot::Godot;
use crate::process::Launch;
use crate::tools;

const START_TIMEOUT: Duration = Duration::from_secs(30);

/// Whether a window could open on the user's own desktop.
pub fn has_desktop() -> bool {
    !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Xvfb and the software GPU on Linux. Other systems have no such thing, and use their desktop.
///
/// Xvfb is started directly because killing `xvfb-run` at a deadline would leave its children running.
pub struct VirtualDisplay {
    server: Option<Handle>,
    number: String,
}

impl VirtualDisplay {
    pub fn start() -> Result<Self> {
        let mut display = Self { server: None, number: String::new() };
        if !cfg!(target_os = "linux") {
            return Ok(display);
        }
        if which::which("Xvfb").is_err() {
            tools::XVFB.install()?;
        }
        // With -displayfd, Xvfb picks a free display and prints its number once it is ready.
        let (announcement, log) = (tempfile::NamedTempFile::new()?, tempfile::NamedTempFile::new()?);
        let xvfb =
            duct::cmd!("Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset");
        let server =
            display.server.insert(xvfb.stdout_path(announcement.path()).stderr_path(log.path()).unchecked().start()?);
        let deadline = Instant::now() + START_TIMEOUT;
        while Instant::now() < deadline && server.wait_timeout(Duration::from_millis(25))?.is_none() {
            if let Some(number) = fs::read_to_string(&announcement)?.strip_suffix('\n') {
                display.number = number.to_owned();
                return Ok(display);
            }
        }
        bail!("Xvfb did not start:\n{}", fs::read_to_string(&log)?)
    }

    /// Sends a Godot to this display. Call it before adding `--` and user arguments.
    pub fn attach(&self, godot: &Godot, launch: Launch) -> Result<Launch> {
        self.lend(godot, launch.args(["--audio-driver", "Dummy"]))
    }

    /// Sends every Godot that `launch` starts to this display.
    pub fn lend(&self, godot: &Godot, launch: Launch) -> Result<Launch> {
        if self.server.is_none() {
            return Ok(launch);
        }
        let screen = vec![("DISPLAY", Some(format!(":{}", self.number).into())), ("WAYLAND_DISPLAY", None)];
        Ok(launch.env(screen).env(godot.software_gpu()?))
    }
}

impl Drop for VirtualDisplay {
    fn drop(&mut self) {
        let Some(server) = &self.server else { return };
        // Asked politely first, Xvfb removes its socket.
        #[cfg(unix)]
        {
            const SIGTERM: i32 = 15;
            let _ = duct::unix::HandleExt::send_signal(server, SIGTERM);
            let _ = server.wait_timeout(Duration::from_secs(2));
        }
        let _ = server.kill();
    }
}
