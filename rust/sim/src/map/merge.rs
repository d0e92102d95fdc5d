//! Joining two people's edits of one map.

use super::syntax::{Brackets, Group};
use super::{Change, Entries, Entry, Location, Section};
use rustc_hash::FxHashSet;

/// An entry without a name is looked for among this many that the other side has added or changed.
const MAX_CANDIDATES: usize = 256;

/// What [`Entries::merge`] made of two edits.
pub struct Merged {
    pub entries: Entries,
    /// The paths that both sides changed. The entries have `theirs` there.
    pub conflicts: Vec<String>,
}

/// What `old` has become among `candidates`: the one of its name, or else the one that has most of its fields.
fn successor<'a>(old: &Entry, candidates: &[&'a Entry]) -> Option<&'a Entry> {
    if !old.name.is_empty() {
        return candidates.iter().copied().find(|entry| entry.name == old.name);
    }
    let Some(fields) = Group::of(&old.text, Brackets::Fields) else { return candidates.first().copied() };
    let shared = |entry: &Entry| {
        let other = Group::of(&entry.text, Brackets::Fields);
        fields.items.iter().filter(|it| other.as_ref().and_then(|other| other.get(&it.key)) == Some(&it.value)).count()
    };
    let scored = candidates.iter().take(MAX_CANDIDATES).rev().map(|&entry| (shared(entry), entry));
    scored.filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score).map(|(_, entry)| entry)
}

/// One value, field by field where all three are structs.
fn merge_value(texts: [Option<&str>; 3], path: String, conflicts: &mut Vec<String>) -> Option<String> {
    let [base, ours, theirs] = texts;
    if ours == base || ours == theirs {
        return theirs.map(Into::into);
    } else if theirs == base {
        return ours.map(Into::into);
    }
    let [Some(base), Some(ours), Some(mut group)] =
        [base.or(Some("()")), ours, theirs].map(|text| Group::of(text?, Brackets::Fields))
    else {
        conflicts.push(path);
        return theirs.map(Into::into);
    };
    let added = ours.items.iter().filter(|item| base.get(&item.key).is_none());
    for key in base.items.iter().chain(added).map(|item| &item.key) {
        let value = merge_value([base.get(key), ours.get(key), group.get(key)], format!("{path}.{key}"), conflicts);
        group.set(key, value);
    }
    Some(group.to_string())
}

impl Entries {
    /// `theirs`, with what `ours` has changed since these.
    pub fn merge(&self, ours: &Entries, theirs: &Entries) -> Merged {
        let mut merged = Merged { entries: theirs.clone(), conflicts: Vec::new() };
        for Change { section, old, mut new, .. } in self.changes_to(ours) {
            let known: FxHashSet<_> = self.of(section).iter().collect();
            let their_own: Vec<_> = theirs.of(section).iter().filter(|entry| !known.contains(entry)).collect();
            for old in &old {
                let found = successor(old, &Vec::from_iter(&new)).or(new.first().filter(|it| it.name == old.name));
                let ours = found.and_then(|it| new.iter().position(|other| other == it)).map(|at| new.remove(at));
                let theirs = Some(old).filter(|old| merged.entries.of(section).contains(old));
                merged.settle(section, [Some(old), ours.as_ref(), theirs.or_else(|| successor(old, &their_own))]);
            }
            for ours in &new {
                let is_keyed = !ours.name.is_empty() || section.brackets().is_none();
                let twin = their_own.iter().find(|it| **it == ours || (is_keyed && it.name == ours.name));
                merged.settle(section, [None, Some(ours), twin.copied()]);
            }
        }
        merged
    }
}

impl Merged {
    /// Takes one entry as the base has it, as we do and as they do.
    fn settle(&mut self, section: Section, entries: [Option<&Entry>; 3]) {
        let (list, theirs) = (self.entries.of(section), entries[2]);
        let index = theirs.and_then(|theirs| list.iter().position(|it| it == theirs)).unwrap_or(list.len());
        let Some(any) = entries.into_iter().flatten().next() else { return };
        let text = merge_value(entries.map(|it| Some(&*it?.text)), section.path(index, any), &mut self.conflicts);
        let new = text.map(|text| Entry::new(section, &any.name, &text, Location::default())).into_iter().collect();
        _ = self.entries.apply(&[Change { section, index, old: list.get(index).cloned().into_iter().collect(), new }]);
    }
}
