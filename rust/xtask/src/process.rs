//! Runs Godot unattended: with a deadline, user folders of its own, and a log that has to be clean.

use std::ffi::OsString;
use std::fs::{self, File};
use std::net::{Ipv4Addr, UdpSocket};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use duct::{Expression, Handle};

use crate::godot::Godot;
use crate::workspace::Workspace;
use crate::{files, log};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const SHOWN_LINES: usize = 200;
const SHOWN_PROBLEMS: usize = 30;

/// Changes to the environment: a value sets a variable and `None` removes it.
pub type Environment = Vec<(&'static str, Option<OsString>)>;

#[derive(Clone)]
pub struct Launch {
    program: PathBuf,
    arguments: Vec<OsString>,
    environment: Environment,
    input: &'static str,
    folder: PathBuf,
}

impl Launch {
    pub fn new(program: &Path) -> Self {
        // Containers run as root, which Godot warns about.
        let environment = vec![("GODOT_SILENCE_ROOT_WARNING", Some("1".into()))];
        Self { program: program.to_owned(), arguments: Vec::new(), environment, input: "", folder: ".".into() }
    }

    pub fn godot(godot: &Godot, project: &Path) -> Self {
        Self::new(&godot.program).args(["--path"]).args([project])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, environment: Environment) -> Self {
        self.environment.extend(environment);
        self
    }

    /// Has another program start this one.
    pub fn under(mut self, program: &str, option: String) -> Result<Self> {
        let outer = which::which(program).with_context(|| format!("cannot find {program}"))?;
        let inner = std::mem::replace(&mut self.program, outer);
        self.arguments.splice(..0, [option.into(), inner.into()]);
        Ok(self)
    }

    pub fn dir(self, folder: &Path) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// What it finds on standard input, when it is started unattended.
    pub fn input(self, input: &'static str) -> Self {
        Self { input, ..self }
    }

    /// Points Godot at empty user folders, so that a run neither depends on nor changes anyone's own settings.
    pub fn isolated(self, workspace: &Workspace, name: &str) -> Result<Self> {
        let home = workspace.scratch().join("homes").join(name);
        files::make_empty(&home)?;
        let variables: &[&str] = match std::env::consts::OS {
            "windows" => &["APPDATA", "LOCALAPPDATA"],
            "macos" => &["HOME"],
            _ => &["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"],
        };
        Ok(self.env(variables.iter().map(|&variable| (variable, Some(home.clone().into()))).collect()))
    }

    pub fn command(&self) -> Expression {
        // Of two settings of a variable, duct keeps the one applied first.
        let changes = self.environment.iter().rev();
        changes.fold(
            duct::cmd(&self.program, &self.arguments).dir(&self.folder),
            |command, (name, value)| match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            },
        )
    }

    pub fn start(self, workspace: &Workspace, name: &str, timeout: Duration) -> Result<Process> {
        let logs = workspace.scratch().join("logs");
        fs::create_dir_all(&logs)?;
        let log = logs.join(format!("{name}.log"));
        let launch = self.isolated(workspace, name)?;
        // One file for both streams keeps an EXPECT line ahead of the error it excuses.
        let command =
            launch.command().stdin_bytes(launch.input).stderr_to_stdout().stdout_file(File::create(&log)?).unchecked();
        let handle = command.start().with_context(|| format!("cannot start {}", launch.program.display()))?;
        Ok(Process { name: name.to_owned(), handle, log, timeout, deadline: Instant::now() + timeout })
    }
}

/// Killed when dropped, so that a failure leaves nothing running.
pub struct Process {
    name: String,
    handle: Handle,
    log: PathBuf,
    timeout: Duration,
    deadline: Instant,
}

impl Process {
    pub fn wait_for(&self, wanted: &str) -> Result<()> {
        loop {
            let ended = self.handle.wait_timeout(POLL_INTERVAL)?.is_some();
            let text = self.read_log()?;
            if text.contains(wanted) {
                return Ok(());
            }
            if ended || Instant::now() > self.deadline {
                return Err(self.failure(&text, &[format!("never printed {wanted}")]));
            }
        }
    }

    /// Asks it to stop, as a service manager does.
    #[cfg(unix)]
    pub fn terminate(&self) -> Result<()> {
        const SIGTERM: i32 = 15;
        Ok(duct::unix::HandleExt::send_signal(&self.handle, SIGTERM)?)
    }

    /// Returns the log of a process that ended in time, successfully and without complaint.
    pub fn finish(self) -> Result<String> {
        let mut problems = match self.handle.wait_deadline(self.deadline)? {
            Some(output) if output.status.success() => Vec::new(),
            Some(output) => vec![format!("ended with {}", output.status)],
            None => vec![format!("was still running after {} s", self.timeout.as_secs_f32())],
        };
        let text = self.read_log()?;
        problems.extend(log::problems(&text));
        if problems.is_empty() { Ok(text) } else { Err(self.failure(&text, &problems)) }
    }

    /// Returns the log of a process that has to end in time with an error status.
    pub fn fail(self) -> Result<String> {
        let status = self.handle.wait_deadline(self.deadline)?.and_then(|output| output.status.code());
        let text = self.read_log()?;
        if status == Some(1) {
            Ok(text)
        } else {
            Err(self.failure(&text, &[format!("its status is {status:?}, not 1")]))
        }
    }

    fn read_log(&self) -> Result<String> {
        Ok(console::strip_ansi_codes(&String::from_utf8_lossy(&fs::read(&self.log)?)).into_owned())
    }

    fn failure(&self, text: &str, problems: &[String]) -> anyhow::Error {
        eprintln!("--- the end of {} ---", self.log.display());
        for line in text.lines().skip(text.lines().count().saturating_sub(SHOWN_LINES)) {
            eprintln!("{line}");
        }
        let shown = &problems[..problems.len().min(SHOWN_PROBLEMS)];
        anyhow!("{} failed (see {}):\n  {}", self.name, self.log.display(), shown.join("\n  "))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.handle.kill().is_ok() {
            let _ = self.handle.wait();
        }
    }
}

/// Waits for every process even after one has failed, since the cause is often in another's log.
pub fn finish_all(processes: impl IntoIterator<Item = Process>) -> Result<Vec<String>> {
    let (mut logs, mut failures) = (Vec::new(), Vec::new());
    for process in processes {
        match process.finish() {
            Ok(log) => logs.push(log),
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    if failures.is_empty() { Ok(logs) } else { Err(anyhow!(failures.join("\n"))) }
}

pub fn free_udp_port() -> Result<String> {
    Ok(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port().to_string())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, timeout: Duration) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let workspace = Workspace { root: folder.path().into(), target: folder.path().into() };
        Launch::new(Path::new("/bin/sh")).args(["-c", script]).start(&workspace, "shell", timeout)?.finish()
    }

    #[test]
    fn only_a_timely_clean_success_passes() {
        let ample = Duration::from_secs(30);
        assert!(run("echo 'EXPECT: odd'; echo 'ERROR: odd' >&2", ample).is_ok());
        assert!(run("exit 3", ample).is_err());
        assert!(run("echo 'ERROR: odd' >&2", ample).is_err());
        let error = run("exec sleep 30", Duration::from_millis(50)).unwrap_err();
        assert!(error.to_string().contains("still running"));
    }
}
