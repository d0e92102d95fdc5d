//! The maps that are in play. A server turns them into collision and takes edits of them; a client only draws them.

mod editing;
mod following;
mod versions;

pub(crate) use following::MapNews;
pub use versions::{MapDone, MapJob, Version};

use crate::common::Common;
use crate::limits::{MAX_LISTED_FAULTS, MAX_MAPS};
use crate::{Code, PlaceId, Session};
use glam::DAffine3;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use surefoot_sim::level::{Collider, ColliderId, Edit, Motion, Prop};
use surefoot_sim::map::{Change, Edited, Map, MapError, OnFault, Part, Spawn};

/// Maps are numbered within their place, in the order that they load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MapId {
    pub place: PlaceId,
    pub number: u32,
}

/// How a map stands in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Mount {
    pub placement: DAffine3,
    pub layers: u32,
    pub motion: Motion,
}

impl Default for Mount {
    fn default() -> Self {
        Self { placement: DAffine3::IDENTITY, layers: 1, motion: Motion::Fixed }
    }
}

/// What has changed of a map since it was last drawn.
#[derive(Default)]
pub struct Redraw {
    /// Nothing that was drawn stays.
    pub is_whole: bool,
    /// By id. `None` for one that is gone.
    pub parts: BTreeMap<u64, Option<Arc<Part>>>,
}

/// A map that is in play.
pub struct LiveMap {
    pub path: String,
    pub map: Map,
    pub mount: Mount,
    /// The latest, oldest first.
    pub versions: VecDeque<Version>,
}

#[derive(Default)]
pub(crate) struct Maps {
    pub all: BTreeMap<MapId, LiveMap>,
    undrawn: BTreeMap<MapId, Redraw>,
    jobs: VecDeque<(MapId, MapJob)>,
    /// At most this many edits and reverts are on their way to becoming versions.
    unsaved: u64,
}

impl Maps {
    pub fn of(&self, place: PlaceId) -> impl Iterator<Item = (MapId, &LiveMap)> {
        self.all.range(MapId { place, number: 0 }..=MapId { place, number: MAX_MAPS }).map(|(&id, live)| (id, live))
    }

    /// The one that commands edit. The default place's also gives the world's rules.
    pub fn first(&self, place: PlaceId) -> Option<MapId> {
        self.of(place).next().map(|(id, _)| id)
    }

    pub fn spawns(&self, place: PlaceId) -> impl Iterator<Item = Spawn> {
        self.of(place).flat_map(|(_, live)| {
            live.map.spawns().map(|spawn| {
                let back =
                    live.mount.placement.transform_vector3(glam::DQuat::from_rotation_y(spawn.yaw) * glam::DVec3::Z);
                let yaw = if live.mount.placement.matrix3 == glam::DMat3::IDENTITY {
                    spawn.yaw
                } else {
                    back.x.atan2(back.z)
                };
                Spawn { position: live.mount.placement.transform_point3(spawn.position), yaw }
            })
        })
    }

    pub fn keep_only(&mut self, is_kept: impl Fn(PlaceId) -> bool) {
        self.all.retain(|id, _| is_kept(id.place));
        self.undrawn.retain(|id, _| is_kept(id.place));
    }

    /// Has it drawn anew, or no longer.
    fn redraw(&mut self, id: MapId) {
        let parts = self.all.get(&id).into_iter().flat_map(|live| live.map.parts());
        let parts = parts.map(|part| (part.id, Some(part.clone()))).collect();
        self.undrawn.insert(id, Redraw { is_whole: true, parts });
    }
}

impl MapId {
    /// From an id within the map to one within the world, or back.
    fn collider(self, id: ColliderId) -> ColliderId {
        ColliderId(id.0 ^ ColliderId::of("map", u64::from(self.place.0) << 32 | u64::from(self.number)).0)
    }

    fn colliders<'a>(self, part: &'a Part, mount: &'a Mount) -> impl Iterator<Item = Collider> + 'a {
        part.colliders.iter().map(move |own| Collider {
            id: self.collider(own.id),
            shape: own.shape.clone(),
            transform: mount.placement * own.transform,
            layers: if own.layers == 0 { mount.layers } else { own.layers },
            surfaces: own.surfaces.iter().map(|surface| surface.turned(&mount.placement)).collect(),
            motion: own.prop().map_or(mount.motion.clone(), |prop| Motion::Loose(Prop { mask: mount.layers, ..*prop })),
        })
    }
}

impl Common {
    /// Reports the entries that it leaves out.
    fn edit_map(&mut self, id: MapId, changes: &[Change], on_fault: OnFault) -> Result<Edited, MapError> {
        let gone = MapError { line: 0, column: 0, path: String::new(), cause: "the map is not in play".into() };
        let live = self.maps.all.get_mut(&id).ok_or(gone)?;
        let edited = live.map.edit(changes, on_fault, &mut |name| self.console.read_model(&live.path, name))?;
        let undrawn = &mut self.maps.undrawn.entry(id).or_default().parts;
        undrawn.extend(edited.removed.iter().map(|part| (part.id, None)));
        undrawn.extend(edited.added.iter().map(|part| (part.id, Some(part.clone()))));
        if !edited.skipped.is_empty() || self.diagnostics.has(Code::MapEntrySkipped) {
            self.diagnostics.follow_faults(&live.path, &live.map);
        }
        Ok(edited)
    }
}

impl crate::Diagnostics {
    /// Makes the list have the entries that a map now leaves out.
    pub fn follow_faults(&self, path: &str, map: &Map) {
        let faults = map.faults().take(MAX_LISTED_FAULTS).map(|(_, fault)| (format!("{path} {}", fault.path), fault));
        let (faults, start): (BTreeMap<_, _>, _) = (faults.collect(), format!("{path} "));
        self.resolve(|it| {
            it.code == Code::MapEntrySkipped && it.subject.starts_with(&start) && !faults.contains_key(&it.subject)
        });
        let known: Vec<_> =
            self.all().into_iter().filter(|it| it.code == Code::MapEntrySkipped && it.player.is_none()).collect();
        for (subject, fault) in faults.iter().filter(|(subject, _)| !known.iter().any(|it| it.subject == **subject)) {
            self.report(Code::MapEntrySkipped, subject, fault.in_file(path));
        }
    }
}

impl Session {
    pub fn maps(&self) -> &BTreeMap<MapId, LiveMap> {
        &self.common().maps.all
    }

    pub fn map_with(&self, collider: ColliderId) -> Option<MapId> {
        self.maps().iter().find(|(id, live)| live.map.has_collider(id.collider(collider))).map(|(&id, _)| id)
    }

    /// Puts a map that the game has drawn in play, in place of any that has its id, or with `None` takes that out.
    /// A client takes one only as its own copy, on entering a place.
    pub fn load_map(&mut self, id: MapId, new: Option<(String, Map, Mount)>) {
        let new = new.map(|(path, map, mount)| LiveMap { path, map, mount, versions: VecDeque::new() });
        let maps = &mut self.common_mut().maps;
        maps.undrawn.remove(&id);
        maps.jobs.retain(|(other, _)| *other != id);
        match self {
            Session::Server(server) => server.replace_map(id, new),
            Session::Client(client) if client.takes_own_copy(id.place) => {
                let parts = new.iter().flat_map(|live| live.map.parts().map(|part| id.colliders(part, &live.mount)));
                client.furnish(parts.flatten().map(Edit::Put).collect());
                client.common.maps.all.extend(new.map(|live| (id, live)));
            }
            Session::Client(client) => client.common.maps.redraw(id),
        }
    }

    /// Has all of a map drawn again.
    pub fn redraw_map(&mut self, id: MapId) {
        self.common_mut().maps.redraw(id);
    }

    /// What the game has yet to draw. A map that is no longer in play has no parts.
    pub fn take_redraws(&mut self) -> BTreeMap<MapId, Redraw> {
        std::mem::take(&mut self.common_mut().maps.undrawn)
    }
}
