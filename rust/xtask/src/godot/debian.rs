//! Unpacks Godot from Debian's packages into the cache, without root and without touching the system.
//!
//! Stable Debian has no Godot 4.6. A newer suite has, built against a newer C library, so all of its dependencies are
//! unpacked too and the programs are pointed at them.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use duct::{Expression, cmd};
use indicatif::ProgressIterator;
use walkdir::WalkDir;

use crate::process::Environment;
use crate::workspace;

pub const RELEASE_TEMPLATE: &str = "godot-template-release";

const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const PROGRAMS: [&str; 2] = ["godot", RELEASE_TEMPLATE];
/// Graphics drivers, which Godot only loads at run time, and the tool that redirects the programs.
const SUPPORT: [&str; 6] =
    ["mesa-vulkan-drivers", "libvulkan1", "libgl1", "libglx-mesa0", "libgl1-mesa-dri", "patchelf"];

pub fn is_this_system() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

pub struct Unpacked {
    root: PathBuf,
}

impl Unpacked {
    pub fn fetch(cache: &Path) -> Result<Self> {
        let unpacked = Self { root: cache.join(format!("godot-debian-{SUITE}")) };
        workspace::fill_once(&unpacked.root, || {
            eprintln!("Downloading Godot from Debian {SUITE} into {}", unpacked.root.display());
            let apt = PrivateApt::new(&unpacked.root)?;
            let packages = apt.download()?;
            eprintln!("Unpacking {} packages", packages.len());
            for package in packages.iter().progress() {
                cmd!("dpkg-deb", "--extract", package, &unpacked.root).run()?;
            }
            unpacked.redirect_to_own_libraries()
        })?;
        Ok(unpacked)
    }

    pub fn editor(&self) -> PathBuf {
        self.root.join("usr/bin/godot")
    }

    pub fn vulkan_drivers(&self) -> PathBuf {
        self.root.join("usr/share/vulkan/icd.d")
    }

    /// Adds the unpacked drivers (AMD, Intel, software) to the system's, which may include NVIDIA's.
    pub fn all_drivers(&self) -> Environment {
        vec![
            ("VK_ADD_DRIVER_FILES", Some(self.vulkan_drivers().into())),
            ("LIBGL_DRIVERS_PATH", Some(self.libraries().join("dri").into())),
        ]
    }

    fn libraries(&self) -> PathBuf {
        self.root.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH))
    }

    /// Uses RPATH, as LD_LIBRARY_PATH would also reach the system's programs that Godot starts, and break them.
    fn redirect_to_own_libraries(&self) -> Result<()> {
        let libraries = self.libraries();
        let loader = libraries.join(match std::env::consts::ARCH {
            "x86_64" => "ld-linux-x86-64.so.2",
            "aarch64" => "ld-linux-aarch64.so.1",
            other => bail!("Surefoot has no build for {other}"),
        });
        let patchelf = |options: &[&str], file: &Path| {
            let tool = self.root.join("usr/bin/patchelf");
            let start = ["--library-path".as_ref(), libraries.as_path(), &tool];
            cmd(&loader, start.into_iter().chain(options.iter().map(Path::new)).chain([file]))
        };

        let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
        for program in PROGRAMS {
            let options =
                ["--set-interpreter", &loader.to_string_lossy(), "--force-rpath", "--set-rpath", &search_path];
            patchelf(&options, &self.root.join("usr/bin").join(program)).run()?;
        }
        // A library with a search path of its own would not inherit the program's.
        for entry in WalkDir::new(&libraries) {
            let entry = entry?;
            let is_library = entry.file_type().is_file() && entry.file_name().to_string_lossy().contains(".so");
            if is_library
                && patchelf(&["--print-rpath"], entry.path()).stderr_null().read().is_ok_and(|path| !path.is_empty())
            {
                patchelf(&["--remove-rpath"], entry.path()).run()?;
            }
        }
        Ok(())
    }
}

/// An apt that keeps its state in a temporary folder, and believes that nothing is installed.
struct PrivateApt {
    folder: tempfile::TempDir,
}

impl PrivateApt {
    fn new(parent: &Path) -> Result<Self> {
        let folder = tempfile::tempdir_in(parent)?;
        fs::create_dir_all(folder.path().join("lists/partial"))?;
        fs::create_dir_all(folder.path().join("archives/partial"))?;
        fs::write(folder.path().join("status"), "")?;
        let (path, user) = (folder.path().display(), cmd!("id", "-un").read()?);
        // The system's hooks maintain the system's own lists, and need root.
        let settings = format!(
            "Dir::State::lists \"{path}/lists\";\nDir::State::status \"{path}/status\";\nDir::Cache \"{path}\";\n\
             APT::Sandbox::User \"{user}\";\nAPT::Default-Release \"\";\nAcquire::Languages \"none\";\n\
             Acquire::Retries \"3\";\n#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n\
             #clear APT::Update::Post-Invoke-Success;\n"
        );
        fs::write(folder.path().join("apt.conf"), settings)?;
        Ok(Self { folder })
    }

    fn get(&self, arguments: &[&str]) -> Expression {
        let settings = self.folder.path().join("apt.conf");
        // apt's progress meter becomes hundreds of lines in a log.
        let quiet = if io::stdout().is_terminal() { "--quiet=0" } else { "--quiet=2" };
        cmd("apt-get", [&["-c", &settings.to_string_lossy(), quiet], arguments].concat()).stdin_null()
    }

    /// The Debian mirror that this machine is set up to use.
    fn mirror(&self) -> Result<String> {
        let query = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
        let mut mirrors = cmd("apt-get", query).read()?;
        // Only fetched lists say which source is Debian's, and a fresh machine has none.
        if mirrors.is_empty() {
            self.get(&["update"]).unchecked().run()?;
            mirrors = self.get(&query).read()?;
        }
        Ok(mirrors.lines().next().context("apt reaches no Debian mirror")?.to_owned())
    }

    fn download(&self) -> Result<Vec<PathBuf>> {
        // With this in place of /etc/apt, the system's sources and pins don't apply. Its settings, such as a proxy,
        // have been read by then.
        let etc = self.folder.path().join("etc");
        fs::create_dir_all(etc.join("sources.list.d"))?;
        fs::create_dir_all(etc.join("preferences.d"))?;
        fs::write(etc.join("sources.list"), format!("deb [signed-by={KEYRING}] {} {SUITE} main\n", self.mirror()?))?;
        let etc = format!("Dir::Etc={}", etc.display());
        let only_suite = ["-o", &etc];
        self.get(&[&only_suite[..], &["update", "--error-on=any"]].concat()).run()?;
        let install = ["install", "--yes", "--download-only", "--no-install-recommends"];
        self.get(&[&only_suite[..], &install, &PROGRAMS, &SUPPORT].concat()).run()?;

        let archives = self.folder.path().join("archives");
        let files = fs::read_dir(archives)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        Ok(files.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "deb")).collect())
    }
}
