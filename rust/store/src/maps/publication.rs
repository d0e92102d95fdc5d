//! Published copies of maps and their files. Each is a numbered folder that never changes, and `current.json` names one.

use super::write_whole;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

const FORMAT: u32 = 1;
const CURRENT: &str = "current.json";
const ADDON: &str = env!("CARGO_PKG_VERSION");

/// One published copy of some maps and their files: a numbered folder that never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publication {
    format: u32,
    pub number: u64,
    /// The version that published it.
    addon: Option<String>,
    /// The length of each file, by path.
    #[serde(default)]
    files: BTreeMap<String, u64>,
    #[serde(skip)]
    root: PathBuf,
}

impl Publication {
    pub fn current(root: &Path) -> Result<Self, String> {
        let bytes = fs::read(root.join(CURRENT))
            .map_err(|cause| format!("nothing is published in {}: {cause}", root.display()))?;
        let found: Self = serde_json::from_str(&surefoot_prefs::decode_text(&bytes))
            .map_err(|cause| format!("{} cannot be read: {cause}", root.join(CURRENT).display()))?;
        Ok(Self { root: root.into(), ..found })
    }

    /// An error while any of its files has yet to arrive, as when a folder is being copied.
    pub fn whole(self) -> Result<Self, String> {
        let has_come =
            |(path, length): &(&String, &u64)| fs::metadata(self.locate(path)).is_ok_and(|it| it.len() == **length);
        match self.files.iter().find(|file| !has_come(file)) {
            Some((path, _)) => Err(format!("publication {} lacks all or part of {path}", self.number)),
            None => Ok(self),
        }
    }

    /// Why this build must not run it. A version that is not known is no reason.
    pub fn objection(&self) -> Option<String> {
        let other = self.addon.as_ref().filter(|addon| !addon.is_empty() && *addon != ADDON);
        let addon = other.map(|addon| format!("Surefoot {addon} has published, and this is {ADDON}"));
        addon.or((self.format > FORMAT).then(|| "a newer Surefoot has published".into()))
    }

    /// Where its copy of a file is. Paths that were relative to each other stay so.
    pub fn locate(&self, path: &str) -> PathBuf {
        let (drive, rest) = path.split_once(':').unwrap_or(("disk", path));
        let parts = [drive, rest].map(Path::new).into_iter().flat_map(Path::components);
        self.root
            .join(self.number.to_string())
            .join(PathBuf::from_iter(parts.filter(|it| matches!(it, Component::Normal(_)))))
    }
}

/// Copies `files`, which are paths with their contents, and only then makes the copy current.
pub fn publish(
    root: &Path,
    files: impl Iterator<Item = Result<(String, Vec<u8>), String>>,
) -> Result<Publication, String> {
    let blame = |cause: io::Error| format!("{} cannot be written: {cause}", root.display());
    let lock = fs::create_dir_all(root).and_then(|()| File::create(root.join("lock"))).map_err(blame)?;
    lock.lock().map_err(blame)?;
    let taken =
        fs::read_dir(root).map_err(blame)?.flatten().filter_map(|it| it.file_name().to_str()?.parse::<u64>().ok());
    let number = taken.max().unwrap_or(0).saturating_add(1);
    let mut new =
        Publication { format: FORMAT, number, addon: Some(ADDON.into()), files: BTreeMap::new(), root: root.into() };
    let copied = { files }.try_for_each(|file| {
        let (name, bytes) = file?;
        let path = new.locate(&name);
        new.files.insert(name, bytes.len() as u64);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write_whole(&path, &bytes)).map_err(blame)
    });
    copied.inspect_err(|_| drop(fs::remove_dir_all(root.join(number.to_string()))))?;
    write_whole(&root.join(CURRENT), &serde_json::to_vec(&new).map_err(|it| it.to_string())?).map_err(blame)?;
    Ok(new)
}
