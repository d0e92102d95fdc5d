//! Builds the extension into the addon, and zips the addon.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::files;
use crate::workspace::Workspace;

/// Every release command names the same packages. Another set would resolve other features and rebuild the slow crates.
pub const RELEASE: [&str; 5] = ["--release", "-p", "surefoot-godot", "-p", "surefoot-tests"];

pub fn build(workspace: &Workspace) -> Result<()> {
    workspace.cargo(&[&["build"], &RELEASE[..]].concat()).run().context("the release build failed")?;
    let library = format!("{DLL_PREFIX}surefoot{DLL_SUFFIX}");
    let folder = workspace.addon().join("bin").join(format!("{OS}-{ARCH}"));
    files::install(&workspace.target.join("release").join(&library), &folder.join(&library))
}

/// Zips the addon as it was last built, and returns the zip's path.
pub fn package(workspace: &Workspace) -> Result<PathBuf> {
    let addon = workspace.addon();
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
    zip.finish()?;
    Ok(path)
}
