//! Builds the extension into the addon, and zips the addon.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use duct::Expression;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::workspace::Workspace;
use crate::{files, licences};

/// The Cargo profile that the extension is built in.
pub fn profile() -> String {
    std::env::var("SUREFOOT_PROFILE").unwrap_or_else(|_| "release".into())
}

/// Every command in that profile names the same packages. Others would resolve other features, and rebuild slow crates.
pub fn cargo(workspace: &Workspace, command: &[&str]) -> Expression {
    workspace.cargo(&[command, &["--profile", &profile(), "--workspace", "--exclude", "surefoot-xtask"]].concat())
}

pub fn build(workspace: &Workspace) -> Result<()> {
    cargo(workspace, &["build"]).run().context("the extension's build failed")?;
    let library = format!("{DLL_PREFIX}surefoot{DLL_SUFFIX}");
    // A macOS export holds one library for both processors, which a release joins with lipo.
    let platform = if OS == "macos" { OS.into() } else { format!("{OS}-{ARCH}") };
    let folder = workspace.addon().join("bin").join(platform);
    files::install(&workspace.target.join(profile()).join(&library), &folder.join(&library))
}

/// Zips the addon as it was last built, and returns the zip's path.
pub fn package(workspace: &Workspace) -> Result<PathBuf> {
    let addon = workspace.addon();
    ensure!(addon.join("bin").is_dir(), "{} holds no library", addon.display());
    let sources = files::list(&addon)?.into_iter().map(|file| (addon.join(&file), files::with_slashes(&file)));
    let licences = ["LICENSE-APACHE", "LICENSE-MIT"].map(|name| (workspace.root.join(name), name.to_owned()));

    let folder = workspace.target.join("package");
    fs::create_dir_all(&folder)?;
    let path = folder.join("surefoot.zip");
    let mut zip = ZipWriter::new(File::create(&path)?);
    for (source, name) in sources.chain(licences) {
        let mode = if name.starts_with("bin/") { 0o755 } else { 0o644 };
        zip.start_file(format!("addons/surefoot/{name}"), SimpleFileOptions::default().unix_permissions(mode))?;
        io::copy(&mut File::open(&source).with_context(|| format!("cannot read {}", source.display()))?, &mut zip)?;
    }
    zip.start_file("addons/surefoot/THIRD-PARTY.txt", SimpleFileOptions::default())?;
    zip.write_all(licences::notices(workspace)?.as_bytes())?;
    zip.finish()?;
    Ok(path)
}
