//! Bringing a client's maps into line with its server's.

use super::{LiveMap, MapId, Maps, Mount};
use crate::PlaceId;
use crate::common::Common;
use crate::limits::MAX_MAPS;
use glam::DAffine3;
use serde::{Deserialize, Serialize};
use surefoot_sim::level::validate_transform;
use surefoot_sim::map::{Change, Entries, Map, OnFault};
use surefoot_wire::WireError;

/// Each is about the map of this number, in the place that the client is in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum MapNews {
    /// Its path, its placement and all that it holds.
    Whole(u32, String, DAffine3, Box<Entries>),
    Edit(u32, Vec<Change>),
    Gone(u32),
}

impl LiveMap {
    pub(super) fn as_news(&self, id: MapId) -> MapNews {
        MapNews::Whole(id.number, self.path.clone(), self.mount.placement, self.map.entries().clone().into())
    }

    fn digest(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(self.path.as_bytes(), self.map.entries().digest())
    }
}

impl Maps {
    /// By number.
    pub fn digests(&self, place: PlaceId) -> Vec<(u32, u64)> {
        self.of(place).map(|(id, live)| (id.number, live.digest())).collect()
    }

    /// What a client that has `known` must be told.
    pub fn difference(&self, place: PlaceId, known: &[(u32, u64)]) -> Vec<MapNews> {
        let known = &known[..known.len().min(MAX_MAPS as usize)];
        let gone = known.iter().filter(|&&(number, _)| !self.all.contains_key(&MapId { place, number }));
        let other = self.of(place).filter(|(id, live)| !known.contains(&(id.number, live.digest())));
        gone.map(|(number, _)| MapNews::Gone(*number)).chain(other.map(|(id, live)| live.as_news(id))).collect()
    }
}

impl Common {
    /// A broken entry is left out, with a warning. Its collision comes from the server all the same.
    pub(crate) fn follow_map(&mut self, place: PlaceId, news: &MapNews) -> Result<(), WireError> {
        let malformed = |cause: &dyn ToString| WireError::Malformed(format!("a map is amiss: {}", cause.to_string()));
        let (MapNews::Whole(number, ..) | MapNews::Edit(number, _) | MapNews::Gone(number)) = *news;
        let id = MapId { place, number };
        match news {
            _ if number >= MAX_MAPS => {
                return Err(WireError::OverLimit { what: "a map's number", limit: MAX_MAPS as usize });
            }
            MapNews::Edit(_, changes) => {
                return self.edit_map(id, changes, OnFault::Skip).map(drop).map_err(|it| malformed(&it));
            }
            MapNews::Gone(_) => drop(self.maps.all.remove(&id)),
            MapNews::Whole(_, path, placement, entries) => {
                // A server can have models read only from the game's own files, or from beside a map that it has loaded.
                let is_own = path.starts_with("res://") || self.maps.all.get(&id).is_some_and(|own| own.path == *path);
                let path = if is_own {
                    path.clone()
                } else {
                    format!("res://{}", path.rsplit('/').next().unwrap_or_default())
                };
                let map =
                    Map::of(entries, &mut |name| self.console.read_model(&path, name)).map_err(|it| malformed(&it))?;
                self.diagnostics.follow_faults(&path, &map);
                let placement = validate_transform(placement).map_or(DAffine3::IDENTITY, |()| *placement);
                let mount = Mount { placement, ..Mount::default() };
                self.maps.all.insert(id, LiveMap { path, map, mount, versions: Default::default() });
            }
        }
        self.maps.redraw(id);
        Ok(())
    }
}
