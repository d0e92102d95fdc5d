//! Copies folders. Symlinks would be simpler, but git's don't work on Windows.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// The files under `folder`, sorted and relative to it, without Godot's `.godot` caches.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| entry.file_name() != ".godot") {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// A relative path as zip archives and Godot spell it.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn make_empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Copies a file if it differs. It arrives by rename, since overwriting a loaded library crashes whoever loaded it.
pub fn install(from: &Path, to: &Path) -> Result<()> {
    let contents = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    if fs::read(to).is_ok_and(|existing| existing == contents) {
        return Ok(());
    }
    let folder = to.parent().context("a file needs a folder")?;
    fs::create_dir_all(folder)?;
    let copy = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&copy, contents)?;
    fs::set_permissions(&copy, fs::metadata(from)?.permissions())?;
    copy.into_temp_path().persist(to).with_context(|| format!("cannot replace {}; is Godot using it?", to.display()))
}

/// Makes `to` hold what `from` holds.
pub fn mirror(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in WalkDir::new(to).min_depth(1).contents_first(true) {
        let entry = entry?;
        let source = from.join(entry.path().strip_prefix(to)?);
        if entry.file_type().is_dir() {
            if !source.is_dir() {
                fs::remove_dir(entry.path())?;
            }
        } else if !source.is_file() && !is_sidecar_of_a_file(&source) {
            fs::remove_file(entry.path())?;
        }
    }
    list(from)?.iter().try_for_each(|file| install(&from.join(file), &to.join(file)))
}

/// Godot writes these beside the files it imports. Removing them would mean new ids and a new import on every run.
fn is_sidecar_of_a_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "uid" || extension == "import")
        && path.with_extension("").is_file()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str], contents: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        folder
    }

    #[test]
    fn mirroring_updates_files_removes_stale_ones_and_keeps_live_sidecars() {
        let from = folder_with(&["a.gd", "new/b.gd", ".godot/cache"], "new");
        let to = folder_with(&["a.gd", "a.gd.uid", "old/c.gd", "old/c.gd.uid", "new"], "old");
        mirror(from.path(), to.path()).unwrap();
        let files: Vec<_> = list(to.path()).unwrap().iter().map(|file| with_slashes(file)).collect();
        assert_eq!(files, ["a.gd", "a.gd.uid", "new/b.gd"]);
        assert_eq!(fs::read_to_string(to.path().join("a.gd")).unwrap(), "new");
        assert!(!to.path().join("old").exists() && !to.path().join(".godot").exists());
    }

    #[test]
    fn installing_leaves_the_replaced_file_intact() {
        let (from, to) = (folder_with(&["library"], "new"), folder_with(&["library"], "old"));
        fs::hard_link(to.path().join("library"), to.path().join("loaded")).unwrap();
        install(&from.path().join("library"), &to.path().join("library")).unwrap();
        assert_eq!(fs::read_to_string(to.path().join("loaded")).unwrap(), "old");
    }
}
