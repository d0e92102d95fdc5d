//! A map whose entries have been built, and that builds again only what an edit touches.

use super::entries::{check_count, growth, too_large};
use super::format::{Item, Materials, build, material};
use super::{Change, Entries, Entry, Files, Form, MAX_MAP_BYTES, MapError, Part, ReadFile, Section, Spawn, decode};
use crate::level::ColliderId;
use crate::terrain::Land;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use surefoot_prefs::Value;

/// What an edit does about an entry that it breaks.
#[derive(Clone, Copy, PartialEq)]
pub enum OnFault {
    /// The whole edit fails, and changes nothing.
    Refuse,
    /// The entry is left out of the world.
    Skip,
}

/// What an edit did. A part that it changed is in both lists.
#[derive(Default)]
pub struct Edited {
    pub removed: Vec<Arc<Part>>,
    pub added: Vec<Arc<Part>>,
    pub skipped: Vec<MapError>,
}

type Built = Result<Item, MapError>;

/// A map whose entries have been built into colliders, spawn points and rules. Start with [`Map::read`].
#[derive(Default)]
pub struct Map {
    entries: Entries,
    /// Beside each entry, a number that stays with it as others come and go.
    serials: [Vec<u64>; Section::ALL.len()],
    next_serial: u64,
    items: FxHashMap<u64, Built>,
    materials: Materials,
    /// For parts that say the same: how many there are, and how many there have been since there were none.
    copies: FxHashMap<u64, (u64, u64)>,
    colliders: FxHashSet<ColliderId>,
    broken: BTreeSet<u64>,
    bytes: isize,
    /// The terrain with its sculpts and decorations.
    terrain: Option<Arc<Part>>,
    /// The entries last made no terrain, so `terrain` is that of earlier ones.
    is_terrain_stale: bool,
}

impl Map {
    /// Only a fault in the file as a whole is an error. A broken entry is left out, and listed in [`faults`](Self::faults).
    pub fn read(bytes: &[u8], read: ReadFile) -> Result<Self, MapError> {
        Self::of(&Entries::parse(&decode(bytes)?)?.0, read)
    }

    pub fn of(entries: &Entries, read: ReadFile) -> Result<Self, MapError> {
        let whole =
            Section::ALL.map(|section| Change { section, index: 0, old: vec![], new: entries.of(section).into() });
        let mut map = Self::default();
        let skipped = map.edit(&whole, OnFault::Skip, read)?.skipped;
        // Beyond the broken entries, there is only a terrain that is over a limit as a whole.
        skipped.get(map.broken.len()).cloned().map_or(Ok(map), Err)
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    pub(super) fn entries_mut(&mut self) -> &mut Entries {
        &mut self.entries
    }

    fn items(&self, section: Section) -> impl Iterator<Item = &Item> {
        self.serials[section as usize].iter().filter_map(|serial| self.items.get(serial)?.as_ref().ok())
    }

    pub fn parts(&self) -> impl Iterator<Item = &Arc<Part>> {
        let items = [Section::Brushes, Section::Props, Section::Models].into_iter().flat_map(|it| self.items(it));
        items.filter_map(|item| if let Item::Part(part, _) = item { Some(part) } else { None }).chain(&self.terrain)
    }

    pub fn land(&self) -> Option<&Arc<Land>> {
        if let Form::Terrain(land) = &self.terrain.as_ref()?.form { Some(land) } else { None }
    }

    pub fn spawns(&self) -> impl Iterator<Item = Spawn> {
        self.items(Section::Spawns).filter_map(|item| if let Item::Spawn(spawn) = item { Some(*spawn) } else { None })
    }

    /// The world's rules on this map, by name. Its look gives those that its settings do not.
    pub fn settings(&self) -> BTreeMap<String, Value> {
        let rules = |section| self.items(section).flat_map(|it| if let Item::Rules(all) = it { &all[..] } else { &[] });
        let own: BTreeMap<_, _> = rules(Section::Settings).cloned().collect();
        let is_unset = |(name, _): &&(String, Value)| !own.keys().any(|own| own.eq_ignore_ascii_case(name));
        rules(Section::Look).filter(is_unset).cloned().chain(own.clone()).collect()
    }

    pub fn has_collider(&self, id: ColliderId) -> bool {
        self.colliders.contains(&id)
    }

    pub fn materials(&self) -> &Materials {
        &self.materials
    }

    /// Each entry that is left out, and why.
    pub fn faults(&self) -> impl Iterator<Item = (&Entry, MapError)> {
        let broken = self.listed().take_while(|_| !self.broken.is_empty()).filter(|(.., it)| self.broken.contains(it));
        broken.filter_map(|(section, index, serial)| {
            let (fault, entry) = (self.items.get(&serial)?.as_ref().err()?, &self.entries.of(section)[index]);
            Some((entry, fault.clone().below(section.path(index, entry))))
        })
    }

    fn listed(&self) -> impl Iterator<Item = (Section, usize, u64)> {
        let serials = |section: Section| self.serials[section as usize].iter().enumerate();
        Section::ALL.into_iter().flat_map(move |section| serials(section).map(move |(index, &it)| (section, index, it)))
    }

    /// An entry that was broken already does not count as a fault of the edit, unless the edit changes it.
    pub fn edit(&mut self, changes: &[Change], on_fault: OnFault, read: ReadFile) -> Result<Edited, MapError> {
        let bytes = self.bytes + growth(changes);
        let count = self.items.len() + changes.iter().map(|it| it.new.len()).sum::<usize>();
        check_count(count.saturating_sub(changes.iter().map(|it| it.old.len()).sum()))?;
        if bytes > MAX_MAP_BYTES as isize {
            return Err(MapError::at("", too_large()));
        } else if !self.entries.apply(changes) {
            return Err(MapError::at("", super::error::STALE));
        }
        let (mut fresh, mut replaced) = (BTreeMap::new(), Vec::new());
        for change in changes {
            let serials = self.next_serial..self.next_serial + change.new.len() as u64;
            self.next_serial = serials.end;
            fresh.extend(serials.clone().zip(change.new.iter().map(|entry| (change.section, entry.clone()))));
            let old: Vec<_> = self.serials[change.section as usize].splice(change.range(), serials).collect();
            old.iter().for_each(|serial| drop(fresh.remove(serial)));
            replaced.push(old);
        }
        let (built, materials) = self.build(fresh, changes, read);
        let was_sound = |serial| !self.broken.contains(serial);
        let broken: BTreeSet<_> =
            built.iter().filter(|(serial, it)| it.is_err() && was_sound(serial)).map(|it| it.0).collect();
        let mut skipped: Vec<_> =
            (self.listed().take_while(|_| !broken.is_empty()).filter(|it| broken.contains(&it.2)))
                .filter_map(|(section, index, serial)| {
                    let fault = built[&serial].as_ref().err()?.clone();
                    Some(fault.below(section.path(index, &self.entries.of(section)[index])))
                })
                .collect();
        let lands = [Section::Materials, Section::Terrain, Section::Sculpts, Section::Decorations];
        let terrain =
            changes.iter().any(|change| lands.contains(&change.section)).then(|| self.assemble_terrain(&built));
        skipped.extend(terrain.clone().and_then(Result::err));
        if let Some(fault) = skipped.first().filter(|_| on_fault == OnFault::Refuse) {
            self.entries.undo(changes);
            for (change, old) in changes.iter().zip(replaced).rev() {
                self.serials[change.section as usize].splice(change.index..change.index + change.new.len(), old);
            }
            return Err(fault.clone());
        }
        let mut edited = Edited { skipped, ..Edited::default() };
        replaced.iter().flatten().chain(built.keys()).for_each(|&serial| edited.removed.extend(self.release(serial)));
        built.into_iter().for_each(|(serial, item)| edited.added.extend(self.keep(serial, item)));
        self.is_terrain_stale = terrain.as_ref().map_or(self.is_terrain_stale, Result::is_err);
        if let Some(Ok(terrain)) = terrain {
            let old = std::mem::replace(&mut self.terrain, terrain);
            old.iter().flat_map(|it| &it.colliders).for_each(|it| _ = self.colliders.remove(&it.id));
            self.colliders.extend(self.terrain.iter().flat_map(|it| &it.colliders).map(|it| it.id));
            edited.removed.extend(old);
            edited.added.extend(self.terrain.clone());
        }
        self.bytes = bytes;
        materials.into_iter().for_each(|materials| self.materials = materials);
        Ok(edited)
    }

    /// `built` has the entries that are about to be kept.
    fn assemble_terrain(&self, built: &BTreeMap<u64, Built>) -> Result<Option<Arc<Part>>, MapError> {
        let (mut ground, mut sculpts, mut decorations) = (None, Vec::new(), Vec::new());
        let serials = self.serials[Section::Terrain as usize..].iter().flatten();
        for item in serials.filter_map(|serial| built.get(serial).or(self.items.get(serial))).flatten() {
            match item {
                Item::Ground(own) => ground = Some(own),
                Item::Sculpt(sculpt) => sculpts.push(*sculpt),
                Item::Decoration(decoration) => decorations.push((**decoration).clone()),
                _ => {}
            }
        }
        let is_same_ground = self.serials[Section::Terrain as usize].iter().all(|serial| !built.contains_key(serial));
        let known = self
            .terrain
            .as_ref()
            .filter(|_| is_same_ground && !self.is_terrain_stale)
            .map_or(&[][..], |part| &part.colliders);
        let part = ground.map(|ground| ground.part(sculpts, decorations, known).map(Arc::new));
        part.transpose().map_err(|cause| MapError::at("terrain", cause))
    }

    /// Builds the new entries, and those whose material has changed. Also returns the materials, if any has.
    fn build(
        &self,
        mut due: BTreeMap<u64, (Section, Entry)>,
        changes: &[Change],
        read: ReadFile,
    ) -> (BTreeMap<u64, Built>, Option<Materials>) {
        let touched = changes.iter().filter(|change| change.section == Section::Materials);
        let touched: BTreeSet<_> = touched.flat_map(|it| it.old.iter().chain(&it.new)).map(|it| &*it.name).collect();
        let materials = (!touched.is_empty()).then(|| {
            let uses = |serial| match self.items.get(&serial) {
                Some(Ok(Item::Part(part, _))) => match &part.form {
                    Form::Brush { material, .. } => material.as_deref().is_some_and(|name| touched.contains(name)),
                    Form::Model { .. } | Form::Terrain(_) => true,
                },
                Some(Ok(Item::Ground(_) | Item::Decoration(_))) => true,
                item => item.is_some_and(Result::is_err),
            };
            let users = self.listed().filter(|it| uses(it.2));
            due.extend(
                users.map(|(section, index, serial)| (serial, (section, self.entries.of(section)[index].clone()))),
            );
            let material = |entry: &Entry| Some((entry.name.to_string(), material(entry).ok()?));
            self.entries.of(Section::Materials).iter().filter_map(material).collect()
        });
        let current = materials.as_ref().unwrap_or(&self.materials);
        let models = self.serials[Section::Models as usize].iter().filter(|serial| !due.contains_key(serial));
        let colliders = |serial| match self.items.get(serial) {
            Some(Ok(Item::Part(part, _))) => part.colliders.len(),
            _ => 0,
        };
        let places_models = due.values().any(|(section, _)| *section == Section::Models);
        let files = &mut Files::new(read, if places_models { models.map(colliders).sum() } else { 0 });
        let built = due.into_iter().map(|(serial, (section, entry))| (serial, build(section, &entry, current, files)));
        (built.collect(), materials)
    }

    fn release(&mut self, serial: u64) -> Option<Arc<Part>> {
        self.broken.remove(&serial);
        let Ok(Item::Part(part, hash)) = self.items.remove(&serial)? else { return None };
        let (count, made) = self.copies.remove(&hash)?;
        self.copies.extend((count > 1).then(|| (hash, (count - 1, made))));
        part.colliders.iter().for_each(|collider| _ = self.colliders.remove(&collider.id));
        Some(part)
    }

    fn keep(&mut self, serial: u64, item: Built) -> Option<Arc<Part>> {
        self.broken.extend(item.is_err().then_some(serial));
        let Ok(Item::Part(part, hash)) = self.items.entry(serial).or_insert(item) else { return None };
        let (count, made) = self.copies.entry(*hash).or_default();
        let Part { id, colliders, .. } = Arc::get_mut(part)?;
        *id = xxhash_rust::xxh3::xxh3_64_with_seed(&made.to_le_bytes(), *hash);
        colliders.iter_mut().for_each(|collider| collider.id.0 ^= *id);
        self.colliders.extend(colliders.iter().map(|collider| collider.id));
        (*count, *made) = (*count + 1, *made + 1);
        Some(part.clone())
    }
}
