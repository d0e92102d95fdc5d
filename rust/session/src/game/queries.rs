//! Rays, sweeps and overlaps against the level, pawns and hitboxes, as one player saw them.

use super::EntityId;
use crate::session::either;
use crate::trail::{Sample, Trail};
use crate::{Appearance, PawnId, PlaceId, Session};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::BTreeMap;
use std::sync::Arc;
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Capsule, Crowd, Hit, Nearby, Place, Surroundings, Volume};
use surefoot_sim::level::ColliderId;

/// What a hitbox's pose is measured from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mount {
    /// A pawn's feet and yaw, or for any other entity the world.
    Body,
    /// A pawn's eyes, aim and scale.
    Eyes,
}

/// A named part of a pawn or entity that queries can strike.
#[derive(Clone, Debug, PartialEq)]
pub struct Hitbox {
    pub name: Arc<str>,
    pub volume: Volume,
    pub mount: Mount,
    pub layers: u32,
}

/// What a query has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Collider(ColliderId),
    Entity(EntityId),
}

/// Who asks, which decides the place and the moment.
#[derive(Clone, Copy, Debug)]
pub enum Viewer {
    /// In its place, with the others where its player saw them.
    Pawn(PawnId),
    Place(PlaceId),
}

/// The first thing in the way of a cast.
#[derive(Clone, Debug)]
pub struct Struck {
    pub target: Target,
    pub hit: Hit,
    pub hitbox: Option<Arc<str>>,
}

impl Sample for Arc<[Hitbox]> {
    fn follows(&self, earlier: &Self) -> bool {
        self.iter().map(|it| &it.name).eq(earlier.iter().map(|it| &it.name))
    }
}

/// Each entity's, over the time that a query can go back.
#[derive(Default)]
pub(crate) struct Hitboxes(BTreeMap<EntityId, Trail<Arc<[Hitbox]>>>);

impl Hitboxes {
    /// Posing one is slow, so `may_matter` first sees it in the samples on either side of `time`.
    fn at(
        &self,
        id: EntityId,
        time: f64,
        may_matter: impl Fn(&Hitbox, &Volume) -> bool + Copy,
    ) -> impl Iterator<Item = Hitbox> {
        self.0.get(&id).and_then(|trail| trail.between(time)).into_iter().flat_map(move |(from, to, share)| {
            from.iter().zip(to.iter()).filter(move |(from, to)| may_matter(from, &to.volume)).map(move |(from, to)| {
                Hitbox {
                    volume: Volume { pose: from.volume.pose.lerp(&to.volume.pose, share), ..from.volume },
                    ..from.clone()
                }
            })
        })
    }
}

/// A sphere's way, and the layers that it meets.
#[derive(Clone, Copy)]
struct Probe {
    sphere: Capsule,
    motion: DVec3,
    mask: u32,
}

impl Probe {
    fn comes_within(&self, radius: f64, centre: DVec3) -> bool {
        // Volumes are posed in f32, which rounds by 6 cm at the world's edge.
        const MARGIN_METRES: f64 = 0.25;
        let offset = centre - self.sphere.base;
        let share = (offset.dot(self.motion) / self.motion.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let reach = radius + self.sphere.radius + MARGIN_METRES;
        offset.distance_squared(self.motion * share) <= reach * reach
    }
}

fn mounted(hitbox: &Hitbox, pawn: &Appearance) -> Volume {
    let feet = DAffine3::from_rotation_translation(DQuat::from_rotation_y(pawn.yaw), pawn.position);
    let eyes = DAffine3::from_scale_rotation_translation(
        DVec3::splat(pawn.scale),
        DQuat::from_rotation_x(pawn.pitch),
        DVec3::Y * pawn.eye_height,
    );
    hitbox.volume.transformed(&if hitbox.mount == Mount::Eyes { feet * eyes } else { feet })
}

impl Session {
    /// Says where an entity's hitboxes are by now. Call it in each turn of a server and each frame of a client, and with none when the entity is gone.
    pub fn set_hitboxes(&mut self, id: EntityId, hitboxes: Arc<[Hitbox]>) {
        // A client has them where it draws them, and so needs no past.
        let tick = self.server().map_or(Tick(0), |server| server.acting_tick());
        let oldest = tick.0 as f64 - self.settings().longest_rewind();
        let all = &mut self.common_mut().hitboxes.0;
        match hitboxes.is_empty() {
            true => drop(all.remove(&id)),
            false => all.entry(id).or_default().replace(tick, hitboxes, oldest),
        }
    }

    /// Calls `visit` with each entity and those of its volumes that the probe may touch, as `viewer`'s player sees them: a
    /// pawn's hull first, without a name.
    fn visit_targets(&self, viewer: Viewer, probe: Probe, mut visit: impl FnMut(EntityId, Option<&Arc<str>>, Volume)) {
        let (place, viewer) = self.seat(viewer);
        let (hitboxes, time) = (&self.common().hitboxes, either!(self, role => role.view_time(viewer)));
        let moment = time.unwrap_or(f64::INFINITY);
        either!(self, role => role.visit_pawns((place, viewer), time, |pawn, layers, seen| {
            let id = EntityId::of(pawn);
            if layers & probe.mask != 0 && probe.comes_within(seen.height + seen.radius, seen.position) {
                visit(id, None, Volume::of(&Capsule::standing_at(seen.position, seen.radius, seen.height)));
            }
            let may_matter = |it: &Hitbox, later: &Volume| {
                let arm = it.volume.pose.position.length_squared().max(later.pose.position.length_squared()).sqrt();
                let reach = f64::from(arm) + it.volume.reach();
                let reach = if it.mount == Mount::Eyes { seen.eye_height + seen.scale * reach } else { reach };
                it.layers & probe.mask != 0 && probe.comes_within(reach, seen.position)
            };
            hitboxes.at(id, moment, may_matter).for_each(|it| visit(id, Some(&it.name), mounted(&it, &seen)));
        }));
        let may_matter = |it: &Hitbox, later: &Volume| {
            let reach = f64::from(it.volume.pose.position.distance(later.pose.position)) + it.volume.reach();
            it.layers & probe.mask != 0 && probe.comes_within(reach, later.pose.position.as_dvec3())
        };
        for &id in hitboxes.0.keys().filter(|id| id.as_pawn().is_none() && self.place_of(**id) == Some(place)) {
            hitboxes.at(id, moment, may_matter).for_each(|it| visit(id, Some(&it.name), it.volume));
        }
    }

    fn seat(&self, viewer: Viewer) -> (PlaceId, Option<PawnId>) {
        match viewer {
            Viewer::Pawn(pawn) => (self.place_of(EntityId::of(pawn)).unwrap_or(self.place_id()), Some(pawn)),
            Viewer::Place(place) => (place, None),
        }
    }

    /// The collision that `viewer` meets.
    pub fn place_for(&self, viewer: Viewer) -> &Place {
        self.server().and_then(|server| server.place(self.seat(viewer).0)).unwrap_or(self.place())
    }

    fn ask_level<T>(&self, viewer: Viewer, mask: u32, ask: impl FnOnce(&mut Nearby) -> T) -> T {
        let (crowd, mut candidates) = (Crowd::default(), Candidates::default());
        let surroundings = Surroundings {
            place: self.place_for(viewer),
            crowd: &crowd,
            own_index: None,
            mask,
            tick: either!(self, role => role.posed_tick()),
        };
        ask(&mut Nearby::new(surroundings, self.settings().rules.tick_seconds, &mut candidates))
    }

    /// As [`cast`](Self::cast), through every pawn and hitbox.
    pub fn cast_at_level(&self, sphere: Capsule, motion: DVec3, mask: u32, viewer: Viewer) -> Option<Hit> {
        self.ask_level(viewer, mask, |nearby| nearby.sweep_far(sphere, motion))
    }

    /// The first thing that a moving sphere touches, other than those in `passed`. A hitbox counts ahead of its pawn's hull.
    pub fn cast(
        &self,
        sphere: Capsule,
        motion: DVec3,
        mask: u32,
        viewer: Viewer,
        passed: &[EntityId],
    ) -> Option<Struck> {
        let wall = self.cast_at_level(sphere, motion, mask, viewer);
        let reach = wall.map_or(f64::INFINITY, |wall| wall.fraction);
        // Each entity's nearest touch, and what it reports.
        let mut struck: Vec<(f64, Struck)> = Vec::new();
        self.visit_targets(viewer, Probe { sphere, motion: motion * reach.min(1.0), mask }, |id, name, volume| {
            let Some(hit) = volume.cast(sphere, motion).filter(|hit| hit.fraction < reach && !passed.contains(&id))
            else {
                return;
            };
            let new = Struck { target: Target::Entity(id), hit, hitbox: name.cloned() };
            match struck.last_mut().filter(|(_, old)| old.target == new.target) {
                Some((nearest, old)) if old.hitbox.is_none() || hit.fraction < old.hit.fraction => {
                    (*nearest, *old) = (nearest.min(hit.fraction), new)
                }
                Some(_) => {}
                None => struck.push((hit.fraction, new)),
            }
        });
        let nearest = struck.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, struck)| struck);
        nearest.or(wall.map(|hit| Struck {
            target: Target::Collider(self.place_for(viewer).id_of(hit.source.obstacle)),
            hit,
            hitbox: None,
        }))
    }

    /// All that a sphere is partly inside: pawns, then other entities, then colliders.
    pub fn overlap(&self, sphere: Capsule, mask: u32, viewer: Viewer) -> Vec<Target> {
        let mut found = Vec::new();
        self.visit_targets(viewer, Probe { sphere, motion: DVec3::ZERO, mask }, |id, _, volume| {
            found.extend(volume.cast(sphere, DVec3::ZERO).map(|_| Target::Entity(id)))
        });
        found.dedup();
        found.extend(self.ask_level(viewer, mask, |nearby| nearby.touched(sphere)).into_iter().map(Target::Collider));
        found
    }
}
