//! Finding room for a pawn to appear.

use super::Server;
use crate::PlaceId;
use glam::DVec3;
use surefoot_sim::collision::{Crowd, Nearby, Occupant, Surroundings};
use surefoot_sim::map::Spawn;

/// Places tried around a spawn point: rings enough for every pawn that a world can hold.
const RINGS: i32 = 24;

impl Server {
    /// Where players appear, in the order that they are tried, ahead of those of its maps. Without any, players appear around the origin.
    pub fn set_spawn_points(&mut self, place: PlaceId, points: Vec<Spawn>) {
        self.sites.entry(place).and_modify(|site| site.spawn_points = points);
    }

    /// A place for the pawn at `index` that no other takes: a free spawn point, or else as near to one as there is.
    pub(super) fn free_spawn(&mut self, index: usize, wanted: Option<Spawn>) -> Spawn {
        let pawn = &self.pawns[index];
        let site = &self.sites[&pawn.place];
        let mut points: Vec<_> = match wanted {
            Some(wanted) => vec![wanted],
            None => site.spawn_points.iter().copied().chain(self.common.maps.spawns(pawn.place)).collect(),
        };
        if points.is_empty() {
            points.push(Spawn { position: DVec3::ZERO, yaw: 0.0 });
        }
        points.iter_mut().for_each(|point| point.position = site.place.above_ground(point.position));
        let others = self.pawns.iter().filter(|other| other.id != pawn.id && other.place == pawn.place);
        let mut crowd = Crowd::default();
        // A pawn that others pass through still takes its place.
        crowd.rebuild(others.map(|other| Occupant { layers: u32::MAX, ..other.occupant() }));
        let hull = pawn.rules.hull(pawn.body.state.wanted_scale);
        let nobody = Crowd::default();
        let surroundings =
            Surroundings { place: &site.place, crowd: &nobody, own_index: None, mask: pawn.info.mask, tick: self.tick };
        let mut candidates = Default::default();
        let mut nearby = Nearby::new(surroundings, pawn.rules.tick_seconds, &mut candidates);
        let lifted = |feet: DVec3| hull.capsule(feet + DVec3::Y * hull.radius, true);
        let drop = DVec3::NEG_Y * 4.0 * hull.stand_height;
        // It must not come down on somebody's head either.
        let is_vacant = |nearby: &mut Nearby, feet: DVec3| {
            let bounds = hull.capsule(feet, false).bounds();
            let is_free = |fall: DVec3| crowd.within(bounds.swept(fall), None).next().is_none();
            let fall = |floor: DVec3| DVec3::Y * (floor.y + hull.radius - feet.y).min(0.0);
            is_free(DVec3::ZERO) && is_free(nearby.ray(lifted(feet).base, drop).map_or(drop, |hit| fall(hit.point)))
        };
        if let Some(free) = points.iter().find(|point| is_vacant(&mut nearby, point.position)) {
            return *free;
        }

        let offsets = (1..=RINGS).flat_map(|ring| {
            let square = (-ring..=ring).flat_map(move |z| (-ring..=ring).map(move |x| (x, z)));
            square.filter(move |(x, z)| x.abs().max(z.abs()) == ring).map(|(x, z)| DVec3::new(x.into(), 0.0, z.into()))
        });
        let mut places = offsets
            .flat_map(|offset| points.iter().map(move |point| (point, point.position + offset * 2.5 * hull.radius)));
        // Never behind a wall, nor over a drop that the spawn point itself is not over.
        let safe = places.find(|(point, feet)| {
            is_vacant(&mut nearby, *feet)
                && nearby.sweep(lifted(point.position), *feet - point.position).is_none()
                && (nearby.ray(lifted(*feet).base, drop).is_some()
                    || nearby.ray(lifted(point.position).base, drop).is_none())
        });
        safe.map_or(points[0], |(point, position)| Spawn { position, yaw: point.yaw })
    }
}
