//! A map as lists of entries that are still text. Files, versions and peers all trade in these.

use super::syntax::{self, Brackets, Group, offset, options};
use super::{Location, MAX_MAP_PIECES, MapError};
use imara_diff::{Algorithm, Diff, InternedInput, Interner};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The newest version of the format that this release reads.
pub const FORMAT_VERSION: u32 = 1;
/// The most bytes in a map's file, or in its entries together.
pub const MAX_MAP_BYTES: usize = 64 << 20;

/// One of the top-level fields of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Settings,
    Look,
    Materials,
    Brushes,
    Props,
    Models,
    Spawns,
    Terrain,
    Sculpts,
    Decorations,
}

impl Section {
    pub const ALL: [Self; 10] = [
        Self::Settings,
        Self::Look,
        Self::Materials,
        Self::Brushes,
        Self::Props,
        Self::Models,
        Self::Spawns,
        Self::Terrain,
        Self::Sculpts,
        Self::Decorations,
    ];

    pub fn name(self) -> &'static str {
        ["settings", "look", "materials", "brushes", "props", "models", "spawns", "terrain", "sculpts", "decorations"]
            [self as usize]
    }

    /// `None` for those that are a single value.
    pub(super) fn brackets(self) -> Option<Brackets> {
        match self {
            Self::Look | Self::Terrain => None,
            Self::Settings | Self::Materials => Some(Brackets::Map),
            _ => Some(Brackets::List),
        }
    }

    /// What a patch calls an entry.
    pub fn path(self, index: usize, entry: &Entry) -> String {
        match self.brackets() {
            None => self.name().into(),
            Some(_) if entry.name.is_empty() => format!("{}[{index}]", self.name()),
            Some(_) => format!("{}.{}", self.name(), entry.name),
        }
    }
}

/// One item of a [`Section`], as RON text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Entry {
    /// Its key, or in a list its `name` field, which may be empty.
    pub name: Arc<str>,
    pub text: Arc<str>,
    #[serde(skip)]
    pub(super) at: Location,
    /// So that a search by name reads none of the others' names.
    #[serde(skip)]
    name_hash: u64,
}

#[derive(Deserialize)]
struct Stored {
    name: Arc<str>,
    text: Arc<str>,
}

impl From<Stored> for Entry {
    fn from(Stored { name, text }: Stored) -> Self {
        Self { name_hash: xxh3_64(name.as_bytes()), name, text, at: Location::default() }
    }
}

impl Entry {
    pub(super) fn new(section: Section, key: &str, text: &str, at: Location) -> Self {
        let is_listed = section.brackets() == Some(Brackets::List);
        let fields = (is_listed && text.contains("name")).then(|| Group::of(text, Brackets::Fields)).flatten();
        let name = fields.and_then(|fields| options().from_str::<Option<String>>(fields.get("name")?).ok()?);
        let name = if is_listed { name.unwrap_or_default().into() } else { key.into() };
        Self { at, ..Stored { name, text: text.into() }.into() }
    }

    fn size(&self) -> usize {
        self.name.len() + self.text.len()
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.name == other.name
    }
}

impl Eq for Entry {}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.name, &self.text).hash(hasher);
    }
}

/// Puts `new` in place of `old`, which start at `index`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub section: Section,
    pub index: usize,
    pub old: Vec<Entry>,
    pub new: Vec<Entry>,
}

impl Change {
    pub(super) fn range(&self) -> std::ops::Range<usize> {
        self.index..self.index.saturating_add(self.old.len())
    }

    pub(super) fn inverse(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone(), ..*self }
    }
}

/// A map as lists of entries that are still text. Files, versions and peers all trade in these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entries([Vec<Entry>; Section::ALL.len()]);

#[derive(Deserialize)]
#[serde(rename = "Map", deny_unknown_fields)]
struct MapText<'a> {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(default)]
    revision: u64,
    #[serde(borrow)]
    settings: Option<&'a RawValue>,
    look: Option<&'a RawValue>,
    materials: Option<&'a RawValue>,
    brushes: Option<&'a RawValue>,
    props: Option<&'a RawValue>,
    models: Option<&'a RawValue>,
    spawns: Option<&'a RawValue>,
    terrain: Option<&'a RawValue>,
    sculpts: Option<&'a RawValue>,
    decorations: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1..=FORMAT_VERSION => Ok(Version),
            _ => Err(format!("the map is version {version}, and this Surefoot reads up to version {FORMAT_VERSION}")),
        }
    }
}

/// A map's file in UTF-8, or in UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, MapError> {
    match bytes.len() {
        ..=MAX_MAP_BYTES => Ok(surefoot_prefs::decode_text(bytes).into()),
        _ => Err(Location::START.error("", too_large())),
    }
}

pub(super) fn too_large() -> String {
    format!("the map is over the limit of {MAX_MAP_BYTES} bytes")
}

pub(super) fn check_count(entries: usize) -> Result<(), MapError> {
    match entries {
        ..=MAX_MAP_PIECES => Ok(()),
        _ => Err(MapError::at("", format!("the map is over the limit of {MAX_MAP_PIECES} entries"))),
    }
}

impl Entries {
    /// Also returns the version of the map's history that the text says it was written from, or 0.
    pub fn parse(text: &str) -> Result<(Self, u64), MapError> {
        let map: MapText = options().from_str(text).map_err(|error| Location::START.locate("", &error))?;
        let raws = [
            map.settings,
            map.look,
            map.materials,
            map.brushes,
            map.props,
            map.models,
            map.spawns,
            map.terrain,
            map.sculpts,
            map.decorations,
        ];
        let mut entries = Self::default();
        for (section, raw) in Section::ALL.into_iter().zip(raws) {
            let Some(raw) = raw.map(syntax::trimmed) else { continue };
            let mut known = (0, Location::START);
            let mut locate = |part: &str| {
                known = (offset(text, part), known.1.after(&text[known.0..offset(text, part)]));
                known.1
            };
            let at = locate(raw);
            entries.0[section as usize] = match section.brackets() {
                None => vec![Entry::new(section, "", raw, at)],
                Some(brackets) => {
                    let form = if brackets == Brackets::List { "a list in [ ]" } else { "names and values in { }" };
                    let group =
                        Group::of(raw, brackets).ok_or(at.error(section.name(), format!("it must be {form}")))?;
                    check_count(entries.0.iter().map(Vec::len).sum::<usize>() + group.items.len())?;
                    group.items.iter().map(|it| Entry::new(section, &it.key, &it.value, locate(&it.value))).collect()
                }
            };
        }
        Ok((entries, map.revision))
    }

    pub fn of(&self, section: Section) -> &[Entry] {
        &self.0[section as usize]
    }

    /// The last that has this name.
    pub(super) fn find(&self, section: Section, name: &str) -> Option<usize> {
        let hash = xxh3_64(name.as_bytes());
        self.of(section).iter().rposition(|entry| entry.name_hash == hash && *entry.name == *name)
    }

    /// Equal on two peers exactly when their entries are.
    pub fn digest(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        for entry in Section::ALL.iter().flat_map(|&section| self.of(section).iter().map(move |it| (section, it))) {
            hasher.update(bytemuck::bytes_of(&[entry.0 as u64, entry.1.name.len() as u64, entry.1.text.len() as u64]));
            [&entry.1.name, &entry.1.text].iter().for_each(|text| hasher.update(text.as_bytes()));
        }
        hasher.digest()
    }

    /// Returns false, and changes nothing, unless each change finds the entries that it expects.
    #[must_use]
    pub fn apply(&mut self, changes: &[Change]) -> bool {
        for (done, change) in changes.iter().enumerate() {
            let list = &mut self.0[change.section as usize];
            if list.get(change.range()) != Some(&change.old) {
                self.undo(&changes[..done]);
                return false;
            }
            list.splice(change.range(), change.new.iter().cloned());
        }
        true
    }

    /// `changes` must be the last that were applied.
    pub(super) fn undo(&mut self, changes: &[Change]) {
        for change in changes.iter().rev().map(Change::inverse) {
            self.0[change.section as usize].splice(change.range(), change.new);
        }
    }

    /// What turns these into `other`.
    pub fn changes_to(&self, other: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        for section in Section::ALL.into_iter().filter(|&section| self.of(section) != other.of(section)) {
            let (old, new) = (self.of(section), other.of(section));
            let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.len()) };
            input.update_before(old.iter());
            input.update_after(new.iter());
            let part =
                |all: &[Entry], range: std::ops::Range<u32>| all[range.start as usize..range.end as usize].into();
            changes.extend(Diff::compute(Algorithm::Myers, &input).hunks().map(|hunk| Change {
                section,
                index: hunk.after.start as usize,
                old: part(old, hunk.before),
                new: part(new, hunk.after),
            }));
        }
        changes
    }

    /// A whole file, without comments between its entries.
    pub fn to_text(&self) -> String {
        let empty = format!("Map(\n    version: {FORMAT_VERSION},\n)\n");
        rewrite(&empty, &Self::default().changes_to(self), None).unwrap_or(empty)
    }
}

/// How many bytes `changes` add to a map.
pub(super) fn growth(changes: &[Change]) -> isize {
    let size = |entries: &[Entry]| entries.iter().map(Entry::size).sum::<usize>() as isize;
    changes.iter().map(|change| size(&change.new) - size(&change.old)).sum()
}

/// The file `text` with `changes` made and the rest left alone. `None` if they are not for this text.
pub fn rewrite(text: &str, changes: &[Change], revision: Option<u64>) -> Option<String> {
    let root = syntax::value(text).ok()?;
    let mut map = Group::of(root, Brackets::Fields)?;
    let is_crlf = text.lines().next().is_some_and(|line| text[line.len()..].starts_with('\r'));
    for section in Section::ALL {
        let mut own = changes.iter().filter(|change| change.section == section).peekable();
        let value = match section.brackets() {
            _ if own.peek().is_none() => continue,
            None => own.last()?.new.first().map(|entry| entry.text.to_string()),
            Some(brackets) => {
                let empty = [["{\n    }", "{\r\n    }"], ["[\n    ]", "[\r\n    ]"]];
                let empty = empty[usize::from(brackets == Brackets::List)][usize::from(is_crlf)];
                let mut group = Group::of(map.get(section.name()).unwrap_or(empty), brackets)?;
                for change in own {
                    group.items.get(change.range())?;
                    group.splice(change.range(), change.new.iter().map(|it| (&*it.name, it.text.to_string())));
                }
                Some(group.to_string())
            }
        };
        map.set(section.name(), value);
    }
    match revision.map(|number| number.to_string()) {
        Some(_) if map.items.is_empty() => return None,
        Some(number) if map.get("revision").is_none() => map.splice(1..1, [("revision", number)].into_iter()),
        Some(number) => map.set("revision", Some(number)),
        None => {}
    }
    let start = offset(text, root);
    Some(format!("{}{map}{}", &text[..start], &text[start + root.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_replaced_and_put_back_is_written_as_it_was() {
        let [ice, mud] = ["ice", "mud"].map(|name| format!("Map(version: 1, materials: {{\"{name}\": ()}})"));
        let [before, after] = [&ice, &mud].map(|text| Entries::parse(text).unwrap().0);
        let there_and_back = [before.changes_to(&after), after.changes_to(&before)].concat();
        assert_eq!(rewrite(&ice, &there_and_back, None), Some(ice));
    }

    #[test]
    fn a_file_with_no_fields_takes_no_revision() {
        assert_eq!(rewrite("()", &[], Some(2)), None);
    }
}
