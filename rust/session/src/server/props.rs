//! Stepping a place's props, and dropping new ones.

use super::{Server, Site};
use crate::protocol::{Record, SeenProp};
use crate::{PlaceId, PlayerId};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use surefoot_sim::collision::{Nearby, Place, Surroundings};
use surefoot_sim::level::{Collider, ColliderId, Edit, Motion, Prop, Shape, Simulator};
use surefoot_sim::props::{PropChange, Solver};

/// The server's own, and the one for client props that a player at this machine needs.
pub(super) struct Solvers(pub [Solver; 2]);

impl Default for Solvers {
    fn default() -> Self {
        Self([Simulator::Server, Simulator::Client].map(Solver::new))
    }
}

impl Site {
    pub(super) fn update_prop_table(&mut self) {
        let seen = |(collider, live): (_, &surefoot_sim::props::Live)| {
            (live.number, SeenProp { collider, pose: live.rounded(), is_afloat: live.is_afloat }.to_row())
        };
        let mut rows: Vec<_> = self.solvers.0[0].props().map(seen).collect();
        rows.sort_unstable_by_key(|(number, _)| *number);
        self.props = self.props.updated(rows.into_iter());
    }
}

impl Server {
    pub(crate) fn solvers(&self) -> impl Iterator<Item = (&Place, &Solver)> {
        self.sites.values().flat_map(|site| site.solvers.0.iter().map(|solver| (&site.place, solver)))
    }

    pub(crate) fn change_prop(&mut self, id: ColliderId, change: PropChange) -> bool {
        self.sites.values_mut().flat_map(|site| &mut site.solvers.0).any(|solver| solver.change(id, change))
    }

    /// A prop that falls out of the world starts again, unless it was dropped.
    pub(super) fn step_props(&mut self) {
        let is_watched = !self.hosting || self.players.contains_key(&PlayerId::HOST);
        let settings = &self.common.settings;
        for Site { place, solvers, dropped, lost_props, .. } in self.sites.values_mut() {
            for solver in &mut solvers.0[..1 + usize::from(is_watched)] {
                for id in solver.step(place, self.tick, &settings.rules, &settings.floating) {
                    solver.send_home(id);
                    lost_props.extend(dropped.take(&id).map(Edit::Remove));
                }
            }
        }
    }

    pub(super) fn remove_lost_props(&mut self) {
        while let Some((&place, site)) = self.sites.iter_mut().find(|(_, site)| !site.lost_props.is_empty()) {
            let removals = std::mem::take(&mut site.lost_props);
            self.edit(place, removals);
        }
    }

    /// Removes the props that were dropped, and puts the rest back.
    pub(super) fn reset_props(&mut self, place: PlaceId) {
        let dropped = self.sites.get_mut(&place).map(|site| std::mem::take(&mut site.dropped));
        self.edit(place, dropped.into_iter().flatten().map(Edit::Remove).collect());
        for solver in self.sites.get_mut(&place).into_iter().flat_map(|site| &mut site.solvers.0) {
            solver.props().map(|(id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| solver.send_home(id));
        }
    }

    /// Adds a cube where a player is looking, short of any wall.
    pub(crate) fn drop_prop(&mut self, player: PlayerId, size: f64, mass: f64) -> Result<(), String> {
        let pawn = self
            .players
            .get(&player)
            .and_then(|player| self.pawn_index(player.pawn?))
            .ok_or("you have no pawn to drop it in front of")?;
        let (pawn, site) = (&self.pawns[pawn], &self.sites[&self.pawns[pawn].place]);
        let (state, hull) = (&pawn.body.state, pawn.rules.hull(pawn.body.state.scale));
        let turn = DQuat::from_rotation_y(state.yaw.radians());
        let eyes = state.position + DVec3::Y * hull.eye_height(state.crouched);
        let ahead =
            turn * DQuat::from_rotation_x(state.pitch.radians()) * DVec3::NEG_Z * (3.0 * hull.radius + 2.0 * size);
        let surroundings =
            Surroundings { place: &site.place, crowd: &Default::default(), own_index: None, mask: 1, tick: self.tick };
        let hit = Nearby::new(surroundings, pawn.rules.tick_seconds, &mut Default::default()).ray(eyes, ahead);
        let centre = hit.map_or(eyes + ahead, |hit| hit.point + hit.normal * 0.75 * size);

        self.drops += 1;
        let shape = Shape::Box { size: Vec3::splat(size as f32) }.share().map_err(|cause| cause.to_string())?;
        let collider = Collider::new(
            ColliderId::of("prop.drop", self.drops),
            shape,
            DAffine3::from_rotation_translation(turn, centre),
        );
        let (id, motion) = (collider.id, Motion::Loose(Prop { mass: mass as f32, ..Prop::default() }));
        let place = pawn.place;
        match self.edit(place, vec![Edit::Put(Collider { motion, ..collider })]).first() {
            Some((_, cause)) => Err(cause.to_string()),
            None => Ok(_ = self.sites.entry(place).and_modify(|site| _ = site.dropped.insert(id))),
        }
    }
}
