use super::{USER_FOLDER, read_file};
use godot::classes::{DirAccess, FileAccess};
use godot::prelude::*;
use surefoot_session::limits::MAX_CONFIG_BYTES;
use surefoot_session::{Folder, Machine};
use surefoot_sim::map::MAX_MAP_BYTES;

pub const GAME_CONFIGS: &str = "res://cfg";

pub struct GodotMachine {
    /// `None` in a world that has no map node to load one into.
    pub maps: Option<String>,
}

impl GodotMachine {
    /// The first wins where both have a file.
    fn roots(&self, folder: Folder) -> Vec<String> {
        match folder {
            Folder::Configs => vec![format!("{USER_FOLDER}/cfg"), GAME_CONFIGS.into()],
            Folder::Maps => self.maps.iter().map(|root| root.strip_suffix('/').unwrap_or(root).into()).collect(),
        }
    }
}

impl Machine for GodotMachine {
    fn read(&self, folder: Folder, name: &str) -> Result<(String, Vec<u8>), String> {
        let roots =
            Some(self.roots(folder)).filter(|roots| !roots.is_empty()).ok_or("this world has no SurefootMap node")?;
        let path = roots.iter().map(|root| format!("{root}/{name}")).find(|path| FileAccess::file_exists(path));
        let path = path.ok_or_else(|| format!("there is no {name} in {}", roots.join(" or ")))?;
        let bytes = read_file(&path, if folder == Folder::Maps { MAX_MAP_BYTES } else { MAX_CONFIG_BYTES })?;
        Ok((path, bytes.to_vec()))
    }

    fn list(&self, folder: Folder) -> Vec<String> {
        let folders = self.roots(folder).into_iter().filter_map(|root| DirAccess::open(&root));
        folders.flat_map(|folder| folder.get_files().to_vec()).map(|name: GString| name.to_string()).collect()
    }

    fn is_key(&self, name: &str) -> bool {
        crate::devices::is_key(name)
    }
}
