//! Finds a Godot: the one in `GODOT4_BIN`, one on PATH, or the cached one, fetched if need be.

mod debian;
mod official;
mod version;

use std::env;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use self::debian::Unpacked;
use self::official::Release;
use self::version::Version;
use crate::process::Environment;
use crate::{tools, workspace};

pub use self::official::architecture;

pub struct Godot {
    pub program: PathBuf,
    version: Version,
    /// Set when this Godot brings its own graphics drivers.
    unpacked: Option<Unpacked>,
}

impl Godot {
    pub fn find() -> Result<Self> {
        let godot = if let Some(chosen) = env::var_os("GODOT4_BIN").filter(|value| !value.is_empty()) {
            let program = which::which(&chosen).map_err(anyhow::Error::from);
            program.and_then(Self::at).with_context(|| format!("cannot use GODOT4_BIN ({})", chosen.display()))?
        } else if let Some(godot) = Self::on_path() {
            godot
        } else {
            Self::cached().context("cannot fetch Godot; to use your own, set GODOT4_BIN")?
        };
        eprintln!("Using Godot {} at {}", godot.version, godot.program.display());
        Ok(godot)
    }

    fn at(program: PathBuf) -> Result<Self> {
        Ok(Self { version: Version::of(&program)?, program, unpacked: None })
    }

    fn on_path() -> Option<Self> {
        let mut programs = ["godot4", "godot"].into_iter().filter_map(|name| which::which_all(name).ok()).flatten();
        programs.find_map(|program| Self::at(program).inspect_err(|error| eprintln!("Skipping: {error:#}")).ok())
    }

    fn cached() -> Result<Self> {
        let cache = workspace::cache()?;
        if debian::is_this_system() {
            let unpacked = Unpacked::fetch(&cache)?;
            let godot = Self::at(unpacked.editor())?;
            Ok(Self { unpacked: Some(unpacked), ..godot })
        } else {
            Self::at(Release::new(official::DEFAULT_TAG, &cache).editor(env::consts::OS, env::consts::ARCH)?)
        }
    }

    /// Lets Godot choose among all the machine's GPUs. It takes a real one over the software one.
    pub fn best_gpu(&self) -> Environment {
        self.unpacked.as_ref().map(Unpacked::all_drivers).unwrap_or_default()
    }

    /// Renders on the CPU, so that results don't depend on the machine's GPU. Linux only.
    pub fn software_gpu(&self) -> Result<Environment> {
        let mut environment = self.best_gpu();
        let folder = self.unpacked.as_ref().map_or("/usr/share/vulkan/icd.d".into(), Unpacked::vulkan_drivers);
        let lavapipe = || {
            let mut drivers = fs::read_dir(&folder).ok()?.flatten();
            drivers.find(|driver| {
                let name = driver.file_name();
                name == "lvp_icd.json" || name == *format!("lvp_icd.{}.json", env::consts::ARCH)
            })
        };
        if lavapipe().is_none() && self.unpacked.is_none() {
            tools::SOFTWARE_GPU.install()?;
        }
        let driver = lavapipe().with_context(|| format!("no software Vulkan driver in {}", folder.display()))?;
        environment.extend([
            ("VK_ADD_DRIVER_FILES", None),
            ("VK_DRIVER_FILES", Some(driver.path().into())),
            ("LIBGL_ALWAYS_SOFTWARE", Some("1".into())),
        ]);
        Ok(environment)
    }

    /// The release template for this machine that goes with this Godot.
    pub fn release_template(&self) -> Result<PathBuf> {
        let name = official::template_name(env::consts::OS, env::consts::ARCH);
        let packaged = Some(self.program.with_file_name(debian::RELEASE_TEMPLATE));
        let installed = dirs::data_dir().map(|data| {
            data.join(if cfg!(target_os = "linux") { "godot" } else { "Godot" })
                .join("export_templates")
                .join(self.version.templates_folder())
                .join(&name)
        });
        if let Some(template) = [packaged, installed].into_iter().flatten().find(|template| template.is_file()) {
            return Ok(template);
        }
        let cache = workspace::cache()?;
        if self.version.is_debian_build() && debian::is_this_system() {
            return Ok(Unpacked::fetch(&cache)?.editor().with_file_name(debian::RELEASE_TEMPLATE));
        }
        Release::new(&self.version.tag(), &cache).template(&name)
    }
}
