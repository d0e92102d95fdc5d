//! Where things are: the checkout, Cargo's output and the per-user cache.

use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use duct::Expression;
use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub struct Workspace {
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
    #[serde(rename = "target_directory")]
    pub target: PathBuf,
}

impl Workspace {
    /// Asks Cargo, since both the environment and its config files can move the target folder.
    pub fn locate() -> Result<Self> {
        let metadata = duct::cmd!(cargo_program(), "metadata", "--no-deps", "--format-version=1").read()?;
        serde_json::from_str(&metadata).context("unexpected output from `cargo metadata`")
    }

    pub fn addon(&self) -> PathBuf {
        self.root.join("addons").join("surefoot")
    }

    pub fn demo(&self) -> PathBuf {
        self.root.join("godot-project")
    }

    /// Staged projects, logs and the like, all safe to delete.
    pub fn scratch(&self) -> PathBuf {
        self.target.join("xtask")
    }

    pub fn cargo(&self, arguments: &[&str]) -> Expression {
        // `cargo run` describes xtask's own package in these. Build scripts that watch them would be rebuilt on
        // every switch between xtask and plain Cargo.
        let inherited = env::vars_os().map(|(name, _)| name).filter(|name| {
            let name = name.to_string_lossy();
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        });
        inherited.fold(duct::cmd(cargo_program(), arguments).dir(&self.root), |cargo, name| cargo.env_remove(name))
    }
}

fn cargo_program() -> std::ffi::OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// The folder for fetched tools, shared by all of a user's checkouts.
pub fn cache() -> Result<PathBuf> {
    match env::var_os("SUREFOOT_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(dirs::cache_dir().context("this user has no cache folder: set SUREFOOT_CACHE")?.join("surefoot")),
    }
}

/// Runs `fill` on an empty `folder`, unless an earlier run finished doing so.
///
/// Completion is marked by a file rather than by a rename, because some tools record their own absolute path.
pub fn fill_once(folder: &Path, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let _lock = lock(folder)?;
    let marker = folder.join(".complete");
    if !marker.exists() {
        crate::files::make_empty(folder)?;
        fill()?;
        fs::write(marker, "")?;
    }
    Ok(())
}

/// Keeps other runs of xtask out of `folder` until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let file = File::create(folder.with_added_extension("lock"))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            eprintln!("Waiting for another xtask to finish with {}", folder.display());
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupted_fill_starts_again_and_a_finished_one_does_not() {
        let cache = tempfile::tempdir().unwrap();
        let tool = cache.path().join("tool");
        let interrupted = fill_once(&tool, || {
            fs::write(tool.join("half"), "")?;
            anyhow::bail!("interrupted")
        });
        assert!(interrupted.is_err());
        fill_once(&tool, || Ok(())).unwrap();
        assert!(!tool.join("half").exists());
        fill_once(&tool, || panic!("filled twice")).unwrap();
    }
}
