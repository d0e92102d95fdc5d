//! What the console remembers, and what it needs from the game around it.

use super::GameCommand;
use crate::Session;
use std::collections::{BTreeMap, BTreeSet};
use surefoot_prefs::{Declaration, Entry, Flags, Saved, SavedEdit, Shelf};
use wildmatch::WildMatch;

/// Where a [`Machine`] keeps one kind of file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Folder {
    Configs,
    Maps,
    Recordings,
    Dumps,
}

/// A file's full path, and its writer.
pub type NewFile = (String, Box<dyn std::io::Write + Send>);

/// The game's side of the console, since the core does no I/O.
pub trait Machine: Send {
    /// A file's full path and contents. `name` has been checked to stay inside the folder.
    fn read(&self, folder: Folder, name: &str) -> Result<(String, Vec<u8>), String>;
    /// A file that the map at `map` names. An edit may come from afar, so it has to be among the game's or beside the map.
    fn read_model(&self, map: &str, name: &str) -> Result<Vec<u8>, String>;
    /// A new file and its full path. It fails rather than replace one.
    fn create(&self, folder: Folder, name: &str) -> Result<NewFile, String>;
    /// The game's latest errors and warnings, oldest first.
    fn recent_errors(&self) -> Vec<String>;
    /// The names of the files in a folder.
    fn list(&self, folder: Folder) -> Vec<String>;
    /// Whether a key or mouse button has this name.
    fn is_key(&self, name: &str) -> bool;
}

/// What a game keeps from its players. Names may hold `*`, and ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// These can be read, but not changed or run.
    pub locked: Vec<String>,
    /// These do not exist, as far as people can tell.
    pub hidden: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Console {
    pub commands: Vec<GameCommand>,
    /// The names of the game's own preferences.
    pub declared: BTreeSet<String>,
    pub machine: Option<Box<dyn Machine>>,
    locked: Vec<WildMatch>,
    hidden: Vec<WildMatch>,
    /// Lines by lower-case key.
    pub binds: BTreeMap<String, String>,
    pub saved: Saved,
    pub unsaved: Vec<SavedEdit>,
    pub saves_world_rules: bool,
    /// What the map in play is called in the saved file.
    pub map: String,
    /// The files that `exec` is in the middle of.
    pub running: Vec<String>,
    pub statements_left: usize,
    /// The names of the places that the game can open.
    pub places: Vec<String>,
}

impl Console {
    /// Each KiB that a line reads or prints counts as a statement.
    pub(super) fn charge(&mut self, bytes: usize) {
        self.statements_left = self.statements_left.saturating_sub(bytes >> 10);
    }

    pub fn shows_name(&self, name: &str) -> bool {
        !self.hidden.iter().any(|pattern| pattern.matches(name))
    }

    pub fn shows(&self, entry: &Entry) -> bool {
        !entry.has(Flags::INTERNAL) && self.shows_name(&entry.declaration.name)
    }

    pub fn check_unlocked(&self, name: &str) -> Result<(), String> {
        if self.locked.iter().any(|pattern| pattern.matches(name)) {
            Err(format!("this game has locked {name}"))
        } else {
            Ok(())
        }
    }

    /// For a command that is reached through another.
    pub fn check_usable(&self, name: &str) -> Result<(), String> {
        if self.shows_name(name) { self.check_unlocked(name) } else { Err(format!("there is no command \"{name}\"")) }
    }

    /// Where a preference is saved, if it is.
    pub fn shelf_of(&self, declaration: &Declaration) -> Option<Shelf> {
        match declaration.is_world_rule() {
            _ if !declaration.flags.contains(Flags::PERSISTED) || declaration.flags.contains(Flags::CHEAT) => None,
            true => self.saves_world_rules.then(|| Shelf::Map(self.map.clone())),
            false => Some(Shelf::Values),
        }
    }

    pub fn save(&mut self, edit: SavedEdit) {
        self.saved.apply(edit.clone());
        self.unsaved.retain(|old| (&old.shelf, &old.key) != (&edit.shelf, &edit.key));
        self.unsaved.push(edit);
    }

    fn files(&self) -> Result<&dyn Machine, &'static str> {
        self.machine.as_deref().ok_or("this world has no files")
    }

    /// `name` with `extension`, if that stays inside a folder.
    fn file_name(name: &str, extension: &str) -> Result<String, String> {
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|it| it.is_alphanumeric() || "._- ".contains(it))
        };
        if !name.split('/').all(is_plain) {
            return Err(format!("\"{name}\" is not the name of a file inside the folder"));
        }
        Ok(if name.to_lowercase().ends_with(extension) { name.into() } else { format!("{name}{extension}") })
    }

    pub fn read(&self, folder: Folder, name: &str, extension: &str) -> Result<(String, Vec<u8>), String> {
        self.files()?.read(folder, &Self::file_name(name, extension)?)
    }

    pub fn read_model(&self, map: &str, name: &str) -> Result<Vec<u8>, String> {
        self.files()?.read_model(map, name)
    }

    /// Named by `words`, or else `stem` with the first number that is free.
    pub fn create(&self, folder: Folder, words: &[String], stem: &str, extension: &str) -> Result<NewFile, String> {
        let taken = self.list(folder, extension);
        let numbered = || (1..).map(|number| format!("{stem}-{number}")).find(|name| !taken.contains(name));
        let name = Some(words.join(" ")).filter(|name| !name.is_empty()).or_else(numbered).unwrap_or_default();
        self.files()?.create(folder, &Self::file_name(&name, extension)?)
    }

    /// The files in `folder` that have `extension`, without it.
    pub fn list(&self, folder: Folder, extension: &str) -> BTreeSet<String> {
        let names = self.machine.iter().flat_map(|machine| machine.list(folder));
        names.filter_map(|name| name.strip_suffix(extension).map(Into::into)).collect()
    }

    pub fn check_key(&self, key: &str) -> Result<(), String> {
        let is_key = self.machine.as_ref().is_none_or(|machine| machine.is_key(key));
        if is_key {
            Ok(())
        } else {
            Err(format!("there is no key \"{key}\"; they have names such as N, Space, F5 and Mouse4"))
        }
    }
}

impl Session {
    pub fn set_machine(&mut self, machine: Box<dyn Machine>) {
        self.common_mut().console.machine = Some(machine);
    }

    /// Names the places that the game can open, other than the default one.
    pub fn set_places(&mut self, names: Vec<String>) {
        self.common_mut().console.places = names;
    }

    pub fn set_policy(&mut self, policy: &Policy) {
        let patterns = |names: &[String]| names.iter().map(|name| WildMatch::new_case_insensitive(name)).collect();
        let console = &mut self.common_mut().console;
        (console.locked, console.hidden) = (patterns(&policy.locked), patterns(&policy.hidden));
    }
}
