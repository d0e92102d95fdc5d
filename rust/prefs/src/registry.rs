use crate::{Declaration, Flags, Group, Value, ValueError, nearest};
use std::collections::{BTreeMap, BTreeSet};

/// The preference that unlocks those flagged [`Flags::CHEAT`].
pub const CHEATS: &str = "world.cheats";

/// Where a value came from, lowest first. A preference takes its value from the highest layer that has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Default,
    /// The scene's `WorldSettings`.
    Scene,
    Map,
    Saved,
    Autoexec,
    Preset,
    CommandLine,
    /// Setting this drops the console's value, so the later of the two wins.
    Script,
    Console,
    /// The server that this world is a client of.
    Server,
}

impl Layer {
    /// As a person would say it.
    pub fn source(self) -> &'static str {
        match self {
            Layer::Default => "the default",
            Layer::Scene => "the scene",
            Layer::Map => "the map",
            Layer::Saved => "the saved preferences",
            Layer::Autoexec => "autoexec.cfg",
            Layer::Preset => "the launch preset",
            Layer::CommandLine => "the command line",
            Layer::Script => "a script",
            Layer::Console => "the console",
            Layer::Server => "the server",
        }
    }
}

/// What the one who changes a preference may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The owner of a world that nobody else is in.
    Offline,
    /// The owner of a world that others can join.
    Host,
    /// A player whom the server lists in `server.operators`.
    Operator,
    /// A player in somebody else's world.
    Guest,
    /// A value that needs no check here, such as the server's copy arriving at a client.
    Trusted,
}

/// Why a preference was not found or not changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PrefError {
    #[error("there is no \"{name}\"{}", .nearest.as_ref().map(|name| format!("; did you mean {name}?")).unwrap_or_default())]
    Unknown { name: String, nearest: Option<String> },
    #[error("{0}: {1}")]
    Value(String, ValueError),
    #[error("{0} belongs to the server: only the host or an operator can change it")]
    NeedsAuthority(String),
    #[error("{0} is host-only: use the server's own console")]
    HostOnly(String),
    #[error("{0} is a cheat: set {CHEATS} 1 first")]
    NeedsCheats(String),
    #[error("{0} is fixed while hosting: set it before the server starts")]
    FixedWhileHosting(String),
}

/// A value that was accepted.
#[derive(Clone, Debug)]
pub struct Change<'a> {
    pub declaration: &'a Declaration,
    pub value: Value,
    pub clamped: bool,
}

/// A preference with its values.
#[derive(Clone, Debug)]
pub struct Entry {
    pub declaration: Declaration,
    layers: BTreeMap<Layer, Value>,
}

impl Entry {
    /// The layer that wins, and its value.
    pub fn winner(&self) -> (Layer, &Value) {
        self.layers
            .last_key_value()
            .map_or((Layer::Default, &self.declaration.default), |(layer, value)| (*layer, value))
    }

    pub fn value(&self) -> &Value {
        self.winner().1
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.declaration.flags.contains(flags)
    }

    /// What a reset gives: the game's own choice, or else ours.
    pub fn baseline(&self) -> &Value {
        self.layers.get(&Layer::Map).or(self.layers.get(&Layer::Scene)).unwrap_or(&self.declaration.default)
    }

    pub fn layer(&self, layer: Layer) -> Option<&Value> {
        self.layers.get(&layer)
    }
}

/// The preferences of one world. Names ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    entries: Vec<Entry>,
    by_lowercase_name: BTreeMap<String, usize>,
    revision: u64,
    changed: BTreeSet<usize>,
}

impl Registry {
    /// Adds a group's preferences, at their defaults.
    pub fn with<G: Group>(mut self) -> Self {
        G::declarations().into_iter().for_each(|declaration| self.declare(declaration));
        self
    }

    /// Adds a preference. One of the same name is replaced, and keeps those of its values that still fit.
    pub fn declare(&mut self, declaration: Declaration) {
        let index = *self.by_lowercase_name.entry(declaration.name.to_lowercase()).or_insert(self.entries.len());
        let old = self.entries.get_mut(index).map(|entry| std::mem::take(&mut entry.layers)).unwrap_or_default();
        let layers =
            old.into_iter().filter_map(|(layer, value)| Some((layer, declaration.fit(value).ok()?.0))).collect();
        self.entries.splice(index..self.entries.len().min(index + 1), [Entry { declaration, layers }]);
        self.revision += 1;
    }

    /// In the order declared. An entry keeps its index.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn index(&self, name: &str) -> Result<usize, PrefError> {
        self.by_lowercase_name.get(&name.to_lowercase()).copied().ok_or_else(|| PrefError::Unknown {
            name: name.into(),
            nearest: nearest(name, self.entries.iter().map(|entry| entry.declaration.name.as_str())).map(Into::into),
        })
    }

    pub fn find(&self, name: &str) -> Result<&Entry, PrefError> {
        Ok(&self.entries[self.index(name)?])
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.by_lowercase_name.get(&name.to_lowercase()).map(|&index| self.entries[index].value())
    }

    /// A group's struct, with the values that hold now.
    pub fn read<G: Group>(&self) -> G {
        G::read(|name| self.get(name))
    }

    /// Rises whenever a value changes, so that readers know when to [`read`](Self::read) again.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The entries whose value has changed since the last call.
    pub fn take_changed(&mut self) -> impl Iterator<Item = &Entry> {
        std::mem::take(&mut self.changed).into_iter().map(|index| &self.entries[index])
    }

    /// Gives one layer a value, converted and clamped as declared, if `access` allows that.
    pub fn set(&mut self, name: &str, value: Value, layer: Layer, access: Access) -> Result<Change<'_>, PrefError> {
        let index = self.index(name)?;
        let declaration = &self.entries[index].declaration;
        let (value, clamped) =
            declaration.fit(value).map_err(|cause| PrefError::Value(declaration.name.clone(), cause))?;
        self.check(index, &value, access)?;
        self.edit(index, &|layers| {
            if layer == Layer::Script {
                layers.remove(&Layer::Console);
            }
            layers.insert(layer, value.clone());
        });
        Ok(Change { declaration: &self.entries[index].declaration, value, clamped })
    }

    /// Returns a preference to its [`baseline`](Entry::baseline).
    pub fn reset(&mut self, name: &str, access: Access) -> Result<&Entry, PrefError> {
        let index = self.index(name)?;
        self.check(index, self.entries[index].baseline(), access)?;
        self.edit(index, &|layers| {
            layers.retain(|layer, _| matches!(layer, Layer::Scene | Layer::Map | Layer::Server))
        });
        Ok(&self.entries[index])
    }

    /// Takes one layer's value from each preference that `affects` picks.
    pub fn clear(&mut self, layer: Layer, affects: impl Fn(&Declaration) -> bool) {
        for index in 0..self.entries.len() {
            if affects(&self.entries[index].declaration) {
                self.edit(index, &|layers| drop(layers.remove(&layer)));
            }
        }
    }

    pub fn cheats(&self) -> bool {
        self.get(CHEATS) == Some(&Value::Bool(true))
    }

    /// The one gate, so that every flag holds on every path.
    pub fn may_change(&self, entry: &Entry, access: Access) -> Result<(), PrefError> {
        let refusal = match access {
            Access::Trusted => return Ok(()),
            Access::Guest if !entry.has(Flags::LOCAL) => PrefError::NeedsAuthority,
            Access::Operator if entry.has(Flags::HOST_ONLY) || entry.has(Flags::LOCAL) => PrefError::HostOnly,
            _ if entry.has(Flags::CHEAT) && !self.cheats() => PrefError::NeedsCheats,
            Access::Host | Access::Operator if entry.has(Flags::AT_START) => PrefError::FixedWhileHosting,
            _ => return Ok(()),
        };
        Err(refusal(entry.declaration.name.clone()))
    }

    /// A preference that cannot change just now can still be given the value that it has.
    fn check(&self, index: usize, value: &Value, access: Access) -> Result<(), PrefError> {
        match self.may_change(&self.entries[index], access) {
            Err(PrefError::NeedsCheats(_) | PrefError::FixedWhileHosting(_))
                if value == self.entries[index].value() =>
            {
                Ok(())
            }
            result => result,
        }
    }

    fn edit(&mut self, index: usize, change: &dyn Fn(&mut BTreeMap<Layer, Value>)) {
        let entry = &mut self.entries[index];
        let before = entry.value().clone();
        change(&mut entry.layers);
        if *entry.value() == before {
            return;
        }
        self.revision += 1;
        self.changed.insert(index);
        if entry.declaration.name == CHEATS && before == Value::Bool(true) {
            for index in 0..self.entries.len() {
                if self.entries[index].has(Flags::CHEAT) {
                    self.edit(index, &|layers| layers.retain(|layer, _| *layer == Layer::Server));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    crate::preferences! {
        struct Sample {
            /// Cheats.
            cheats: bool = false, "world.cheats" REPLICATED;
            /// Gravity.
            gravity: f64 = 9.8, "world.gravity" [0.0..=100.0, "m/s²"] RULE;
            /// Jumps.
            jumps: i64 = 1, "world.maxJumps" [1.0..=16.0, ""] RULE;
            /// Pace.
            pace: f64 = 1.0, "world.timeScale" [0.05..=10.0, ""] REPLICATED | CHEAT;
            /// Rate.
            rate: i64 = 60, "server.tickRate" [10.0..=240.0, "Hz"] AT_START;
            /// Name.
            name: String = String::new(), "client.name" LOCAL;
        }
    }

    fn set(registry: &mut Registry, name: &str, text: &str, access: Access) -> Result<(Value, bool), String> {
        let change =
            registry.set(name, Value::Text(text.into()), Layer::Console, access).map_err(|error| error.to_string())?;
        Ok((change.value, change.clamped))
    }

    #[test]
    fn typed_text_takes_the_declared_type_and_range() {
        let registry = &mut Registry::default().with::<Sample>();
        assert_eq!(set(registry, "WORLD.Gravity", "3", Access::Host), Ok((Value::Float(3.0), false)));
        assert_eq!(set(registry, "world.maxJumps", "99", Access::Host), Ok((Value::Int(16), true)));
        assert_eq!(set(registry, "world.cheats", "ON", Access::Host), Ok((Value::Bool(true), false)));
        assert_eq!(registry.read::<Sample>(), Sample { gravity: 3.0, jumps: 16, cheats: true, ..Sample::default() });
    }

    #[test]
    fn a_refusal_names_its_cause_and_changes_nothing() {
        let registry = &mut Registry::default().with::<Sample>();
        let revision = registry.revision();
        for (name, text, access, cause) in [
            ("world.gravity", "nan", Access::Host, "not a finite number"),
            ("world.gravity", "-inf", Access::Host, "not a finite number"),
            ("world.gravity", "0,5", Access::Host, "comma"),
            ("world.gravity", "low", Access::Host, "not a number"),
            ("world.maxJumps", "1.5", Access::Host, "not a whole number"),
            ("world.cheats", "2", Access::Host, "not on or off"),
            ("world.gravty", "1", Access::Host, "did you mean world.gravity?"),
            ("gravity", "1", Access::Host, "did you mean world.gravity?"),
            ("world.gravity", "1", Access::Guest, "only the host"),
            ("world.timeScale", "2", Access::Offline, "world.cheats 1"),
            ("server.tickRate", "30", Access::Host, "before the server starts"),
        ] {
            let error = set(registry, name, text, access).unwrap_err();
            assert!(error.contains(cause), "{name} {text}: {error}");
        }
        assert_eq!((registry.read::<Sample>(), registry.revision()), (Sample::default(), revision));
    }

    #[test]
    fn turning_cheats_off_undoes_them() {
        let registry = &mut Registry::default().with::<Sample>();
        set(registry, "world.cheats", "1", Access::Host).unwrap();
        set(registry, "world.timeScale", "2", Access::Host).unwrap();
        assert_eq!(registry.read::<Sample>().pace, 2.0);
        set(registry, "world.cheats", "0", Access::Host).unwrap();
        assert_eq!(registry.read::<Sample>().pace, 1.0);
    }

    #[test]
    fn a_guest_keeps_their_own_preferences() {
        let registry = &mut Registry::default().with::<Sample>();
        set(registry, "client.name", "Guest 1", Access::Guest).unwrap();
        assert_eq!(registry.read::<Sample>().name, "Guest 1");
    }
}
