//! Fetches the tools other than Godot.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use duct::{Expression, cmd};

use crate::workspace::{self, Workspace};

const GDTOOLKIT_VERSION: &str = "4.5.0";

/// Something that only the system's package manager can install, under each family's name for it.
pub struct SystemPackage {
    apt: &'static str,
    dnf: &'static str,
    pacman: &'static str,
}

pub const XVFB: SystemPackage =
    SystemPackage { apt: "xvfb xkb-data", dnf: "xorg-x11-server-Xvfb", pacman: "xorg-server-xvfb" };
pub const SOFTWARE_GPU: SystemPackage = SystemPackage {
    apt: "mesa-vulkan-drivers libvulkan1 libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2",
    dnf: "mesa-vulkan-drivers mesa-dri-drivers mesa-libGL libXcursor libXi libXinerama libxkbcommon libXrandr",
    pacman: "vulkan-swrast vulkan-icd-loader mesa libxcursor libxi libxinerama libxkbcommon libxrandr",
};
const PYTHON: SystemPackage = SystemPackage { apt: "python3 python3-venv", dnf: "python3", pacman: "python" };

impl SystemPackage {
    /// Installs as root. Anyone else is told the command, as a build tool should not ask for a password.
    pub fn install(&self) -> Result<()> {
        let script = if which::which("apt-get").is_ok() {
            format!("apt-get update && apt-get install -y --no-install-recommends {}", self.apt)
        } else if which::which("dnf").is_ok() {
            format!("dnf install -y {}", self.dnf)
        } else if which::which("pacman").is_ok() {
            format!("pacman -S --needed --noconfirm {}", self.pacman)
        } else {
            bail!("install your system's equivalent of Debian's {}, then try again", self.apt);
        };
        let is_root = cmd!("id", "-u").read().is_ok_and(|id| id == "0");
        ensure!(
            is_root,
            "a missing tool takes root to install. Run this, then try again:\n\n  sudo sh -c '{script}'\n"
        );
        eprintln!("Running: {script}");
        cmd!("sh", "-c", &script).env("DEBIAN_FRONTEND", "noninteractive").stdin_null().run()?;
        Ok(())
    }
}

pub fn rust_components(workspace: &Workspace) -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !succeeds(workspace.cargo(&[subcommand, "--version"])) {
            let added = cmd!("rustup", "component", "add", component).run();
            added.with_context(|| format!("{component} is missing, and `rustup component add {component}` failed"))?;
        }
    }
    Ok(())
}

/// A gdlint of our own, since another version would have other rules.
pub fn gdlint() -> Result<PathBuf> {
    let folder = workspace::cache()?.join(format!("gdtoolkit-{GDTOOLKIT_VERSION}"));
    let programs = folder.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let gdlint = programs.join("gdlint").with_extension(std::env::consts::EXE_EXTENSION);
    let fill = || install_gdtoolkit(&folder, &programs);
    workspace::fill_once(&folder, fill)?;
    // An upgrade of the system's Python breaks the environments made with the old one.
    if !succeeds(cmd!(&gdlint, "--version")) {
        crate::files::make_empty(&folder)?;
        workspace::fill_once(&folder, fill)?;
    }
    Ok(gdlint)
}

fn install_gdtoolkit(folder: &Path, programs: &Path) -> Result<()> {
    eprintln!("Installing gdlint {GDTOOLKIT_VERSION} into {}", folder.display());
    cmd!(python()?, "-m", "venv", folder).run()?;
    let python = programs.join("python").with_extension(std::env::consts::EXE_EXTENSION);
    let requirement = format!("gdtoolkit=={GDTOOLKIT_VERSION}");
    cmd!(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement).run()?;
    Ok(())
}

fn python() -> Result<PathBuf> {
    // Debian's Python comes without ensurepip, and Windows has a `python` that only opens its store.
    let find = || {
        let mut candidates =
            ["python3", "python", "py"].into_iter().filter_map(|name| which::which_all(name).ok()).flatten();
        candidates.find(|python| succeeds(cmd!(python, "-c", "import ensurepip, venv")))
    };
    if let Some(python) = find() {
        return Ok(python);
    }
    match std::env::consts::OS {
        "windows" => bail!("gdlint needs Python. Run this, then try again:\n\n  winget install Python.Python.3.13\n"),
        "macos" => bail!("gdlint needs Python. Run this, then try again:\n\n  xcode-select --install\n"),
        _ => PYTHON.install()?,
    }
    find().context("gdlint needs a Python 3 with the venv module")
}

fn succeeds(command: Expression) -> bool {
    command.stdin_null().stdout_null().stderr_null().run().is_ok()
}
