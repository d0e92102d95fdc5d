//! Editing a place's collision, and bringing each client's copy into line with it.

use super::Server;
use crate::PlaceId;
use crate::maps::MapNews;
use crate::protocol::{FromServer, Manifest, for_wire, level_digest};
use rustc_hash::FxHashMap;
use surefoot_sim::collision::Place;
use surefoot_sim::level::{ColliderId, Edit, LevelError};

impl Server {
    pub fn place(&self, id: PlaceId) -> Option<&Place> {
        self.sites.get(&id).map(|site| &site.place)
    }

    /// Changes a place from the next tick on, here and on every client. Returns the edits that were refused.
    pub fn edit(&mut self, place_id: PlaceId, edits: Vec<Edit>) -> Vec<(ColliderId, LevelError)> {
        self.edit_with_maps(place_id, edits, Vec::new())
    }

    /// Likewise, and has clients draw `maps` on the same tick. A place that is not open takes nothing.
    pub(crate) fn edit_with_maps(
        &mut self,
        place_id: PlaceId,
        edits: Vec<Edit>,
        maps: Vec<MapNews>,
    ) -> Vec<(ColliderId, LevelError)> {
        let tick = self.tick + 1;
        let Some(place) = self.place(place_id).filter(|_| edits.len() + maps.len() > 0) else { return Vec::new() };
        if self.recorder.is_some() || self.peers.values().any(|peer| peer.hears(Some(place_id))) {
            let (shapes, edits) = for_wire(edits.iter().cloned(), |id| place.shape(id).is_some());
            for message in shapes.into_iter().chain([FromServer::Edits { tick, edits, maps }]) {
                self.broadcast(Some(place_id), &message);
            }
        }
        let Some(site) = self.sites.get_mut(&place_id) else { return Vec::new() };
        site.edited = if edits.is_empty() { site.edited } else { tick };
        let (refused, edited) = (site.place.apply(edits.into_iter(), tick), site.place.take_edited());
        // A playback's props move as they were recorded.
        if self.replay.is_none() {
            site.solvers.0.iter_mut().for_each(|solver| solver.follow(&site.place, &edited));
        }
        refused
    }

    /// What turns the level that `manifest` lists into ours.
    pub(super) fn level_difference(&self, place: PlaceId, manifest: &Manifest) -> Vec<FromServer> {
        let mut missing: FxHashMap<_, _> = self.sites[&place].place.colliders().map(|it| (it.digest(), it)).collect();
        let stale = (0..).zip(&manifest.colliders).filter(|(_, digest)| missing.remove(digest).is_none());
        let stale = stale.map(|(index, _)| index).collect();
        let mut missing: Vec<_> = missing.into_values().collect();
        missing.sort_unstable_by_key(|collider| collider.id);
        // These come from a peer, so they get the standard hasher, which cannot be made to collide.
        let known: std::collections::HashSet<_> = manifest.shapes.iter().collect();
        let (mut messages, edits) = for_wire(missing.into_iter().cloned().map(Edit::Put), |id| known.contains(&id));
        let maps = self.common.maps.difference(place, &manifest.maps);
        messages.push(FromServer::Level { stale, edits, maps, digest: level_digest(&self.sites[&place].place) });
        messages
    }
}
