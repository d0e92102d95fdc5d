//! Finding maps and the files that they name.

use super::read_file;
use godot::classes::{DirAccess, FileAccess};
use godot::prelude::*;
use surefoot_sim::map::{Entries, MAX_MAP_BYTES, MAX_MODEL_BYTES, decode, referenced_files};
use surefoot_store::maps::Publication;

/// Where maps and their files are read from.
#[derive(Clone, Default, PartialEq)]
pub enum MapSource {
    /// Where their paths say.
    #[default]
    Working,
    /// Or why a live server has nothing to run.
    Published(Result<Publication, String>),
}

impl MapSource {
    pub fn locate(&self, path: &str) -> Result<String, String> {
        match self {
            Self::Working => Ok(path.into()),
            Self::Published(publication) => {
                let copy = Some(publication.as_ref()?.locate(path)).filter(|copy| copy.exists());
                copy.map(|copy| copy.display().to_string()).ok_or_else(|| format!("{path} has not been published"))
            }
        }
    }

    pub fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, String> {
        read_file(&self.locate(path)?, limit).map(|bytes| bytes.to_vec())
    }

    /// Its text, and its entries.
    pub fn read_map(&self, path: &str) -> Result<(String, Entries), String> {
        let text = decode(&self.read(path, MAX_MAP_BYTES)?).map_err(|fault| fault.in_file(path))?;
        let (entries, _) = Entries::parse(&text).map_err(|fault| fault.in_file(path))?;
        Ok((text, entries))
    }
}

/// The full path of a file that the map at `map_path` names.
pub fn resolve(map_path: &str, name: &str) -> String {
    let name = GString::from(name);
    let folder = GString::from(map_path).get_base_dir();
    (if name.is_absolute_path() { name } else { folder.path_join(&name) }).simplify_path().to_string()
}

/// The full paths of a map's models, and of the files that those need.
pub fn model_files(map_path: &str, entries: &Entries) -> Vec<String> {
    let with_parts = |model: String| {
        let bytes = read_file(&model, MAX_MODEL_BYTES).ok();
        let parts = bytes.and_then(|bytes| referenced_files(&model, bytes.as_slice()).ok());
        parts.into_iter().flatten().map(|part| resolve(map_path, &part)).chain([model])
    };
    entries.file_paths().map(|name| resolve(map_path, &name)).flat_map(with_parts).collect()
}

/// In `folder` and all below it that Godot does not ignore.
pub fn find_files(folder: &str, extension: &str) -> Vec<String> {
    let path = GString::from(folder);
    if !DirAccess::dir_exists_absolute(&path) || FileAccess::file_exists(&path.path_join(".gdignore")) {
        return Vec::new();
    }
    let files =
        DirAccess::get_files_at(&path).to_vec().into_iter().filter(|it| it.get_extension().to_lower() == extension);
    let folders = DirAccess::get_directories_at(&path).to_vec().into_iter().filter(|name| !name.begins_with("."));
    let below = folders.flat_map(|name| find_files(&path.path_join(&name).to_string(), extension));
    files.map(|name| path.path_join(&name).to_string()).chain(below).collect()
}
