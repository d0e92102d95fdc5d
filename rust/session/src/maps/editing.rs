//! A server's changes to its maps. The collision and the entries of each go to clients as one message.

use super::{LiveMap, MapId, MapJob, MapNews, Mount};
use crate::{Code, PlaceId, PlayerId, Server};
use rustc_hash::FxHashSet;
use std::sync::Arc;
use surefoot_sim::level::{Collider, Edit};
use surefoot_sim::map::{Change, MapError, OnFault, Part, Patch, Section};

impl Server {
    /// The edits that put `added` in place of `removed`. What comes out the same is left alone.
    fn edits_for<'a>(
        &self,
        id: MapId,
        removed: impl Iterator<Item = &'a Arc<Part>>,
        added: impl Iterator<Item = &'a Arc<Part>>,
    ) -> Vec<Edit> {
        let (Some(place), mount) = (self.place(id.place), self.common.maps.all.get(&id).map(|live| &live.mount)) else {
            return Vec::new();
        };
        let added: Vec<_> = added.filter_map(|part| Some(id.colliders(part, mount?))).flatten().collect();
        let kept: FxHashSet<_> = added.iter().map(|collider| collider.id).collect();
        let removed = removed.flat_map(|part| part.colliders.iter().map(move |own| id.collider(own.id)));
        let edit = |new: Collider| match place.collider(new.id) {
            Some(old) if *old == new => None,
            Some(old) if new == (Collider { transform: new.transform, ..old.clone() }) => {
                Some(Edit::Move(new.id, new.transform))
            }
            _ => Some(Edit::Put(new)),
        };
        removed.filter(|id| !kept.contains(id)).map(Edit::Remove).chain(added.into_iter().filter_map(edit)).collect()
    }

    fn commit(&mut self, id: MapId, edits: Vec<Edit>, news: Option<MapNews>) {
        match self.common.maps.all.get(&id).and_then(|live| live.map.land()) {
            Some(_) => self.keeping_above_ground(id.place, |server| server.make_edits(id, edits, news)),
            None => self.make_edits(id, edits, news),
        }
    }

    fn make_edits(&mut self, id: MapId, edits: Vec<Edit>, news: Option<MapNews>) {
        if let Some((_, cause)) = self.edit_with_maps(id.place, edits, news.into_iter().collect()).first() {
            let path = self.common.maps.all.get(&id).map_or("a map", |live| &live.path);
            self.common.diagnostics.report(
                Code::CollisionSkipped,
                path,
                format!("some of {path} does not block pawns, because {cause}"),
            );
        }
    }

    pub(super) fn replace_map(&mut self, id: MapId, new: Option<LiveMap>) {
        let old = self.common.maps.all.remove(&id);
        self.common.maps.all.extend(new.map(|new| (id, new)));
        let new = self.common.maps.all.get(&id);
        let news = match (&old, new) {
            (Some(old), Some(new)) if old.path == new.path => {
                MapNews::Edit(id.number, old.map.entries().changes_to(new.map.entries()))
            }
            (_, Some(new)) => new.as_news(id),
            (_, None) => MapNews::Gone(id.number),
        };
        let edits =
            self.edits_for(id, old.iter().flat_map(|it| it.map.parts()), new.iter().flat_map(|it| it.map.parts()));
        self.commit(id, edits, Some(news));
        let settings = self.common.maps.all.get(&id).filter(|_| self.common.maps.first(PlaceId::DEFAULT) != Some(id));
        if let Some(LiveMap { path, .. }) =
            settings.filter(|live| id.place != PlaceId::DEFAULT && !live.map.settings().is_empty())
        {
            let cause = format!("the settings and look of {path} were passed over, as rules hold for the whole world");
            self.common.diagnostics.report(Code::MapSettingSkipped, path, cause);
        }
    }

    /// Moves a map, or changes its layers.
    pub fn mount_map(&mut self, id: MapId, mount: Mount) {
        let Some(live) = self.common.maps.all.get_mut(&id).filter(|live| live.mount != mount) else { return };
        live.mount = mount;
        let edits = self.edits_for(id, [].iter(), self.common.maps.all[&id].map.parts());
        self.commit(id, edits, None);
    }

    pub(super) fn change_map(&mut self, id: MapId, changes: &[Change], on_fault: OnFault) -> Result<(), MapError> {
        let edited = self.common.edit_map(id, changes, on_fault)?;
        let edits = self.edits_for(id, edited.removed.iter(), edited.added.iter());
        self.commit(id, edits, Some(MapNews::Edit(id.number, changes.into())));
        let has_rules = changes.iter().any(|change| matches!(change.section, Section::Settings | Section::Look));
        if has_rules && self.common.maps.first(PlaceId::DEFAULT) == Some(id) {
            let live = &self.common.maps.all[&id];
            self.common.set_map_rules(&live.path.clone(), &live.map.settings());
            self.refresh();
        }
        Ok(())
    }

    pub(crate) fn check_editable(&self) -> Result<(), String> {
        if self.common.settings.server.live { Err("a live server runs only what was published".into()) } else { Ok(()) }
    }

    /// Makes all of `patches` as one edit, from the next tick on, or none of them. `by` is told once that is on disk.
    pub fn patch(&mut self, id: MapId, patches: &[Patch], by: Option<PlayerId>) -> Result<(), String> {
        self.refresh();
        self.check_editable()?;
        let live = self.common.maps.all.get_mut(&id).ok_or("the map is not in play")?;
        let changes = live.map.changes_for(patches).map_err(|fault| fault.to_string())?;
        for change in changes.iter().filter(|it| matches!(it.section, Section::Settings | Section::Look)) {
            for entry in &change.new {
                let is_main = self.common.maps.first(PlaceId::DEFAULT) == Some(id);
                let checked = match change.section {
                    _ if !is_main => Err("only the default place's first map gives the world's rules".into()),
                    Section::Settings => self.common.check_map_rule(&entry.name, entry.text.trim_matches('"')),
                    _ => Ok(()),
                };
                checked.map_err(|cause| format!("{}: {cause}", change.section.path(change.index, entry)))?;
            }
        }
        if changes.is_empty() {
            return Ok(());
        }
        self.change_map(id, &changes, OnFault::Refuse).map_err(|fault| MapError { line: 0, ..fault }.to_string())?;
        let author = by.and_then(|by| self.players.get(&by)).map(|player| format!(", by {}", player.name));
        let more = (patches.len() > 1).then(|| format!(" and {} more", patches.len() - 1));
        let note = format!("patch of {}{}{}", patches[0].0, more.unwrap_or_default(), author.unwrap_or_default());
        self.common.maps.unsaved += 1;
        self.common.maps.jobs.push_back((id, MapJob::Save { changes, note, by }));
        Ok(())
    }
}
