//! The server's props, drawn between snapshots, and this client's own, which it simulates.

use super::Client;
use crate::protocol::SeenProp;
use crate::trail;
use glam::{DVec3, Vec3};
use surefoot_sim::Tick;
use surefoot_sim::level::{ColliderId, Pose, Simulator};
use surefoot_sim::props::{Pusher, Solver};

impl Client {
    pub(crate) fn solver(&self) -> &Solver {
        &self.level.solver
    }

    pub(crate) fn solver_mut(&mut self) -> &mut Solver {
        &mut self.level.solver
    }

    /// A row never makes a prop: one that the level lacks is passed over.
    pub(super) fn see_prop(&mut self, tick: Tick, seen: SeenProp) {
        let (drawn, level) = (self.remote_time(), &mut self.level);
        let prop = level.place.collider(seen.collider).and_then(|collider| collider.prop());
        if prop.is_some_and(|prop| prop.simulator == Simulator::Server)
            && level.trails.entry(seen.collider).or_default().add(tick, seen, drawn)
        {
            level.place.move_prop(seen.collider, seen.pose, tick);
        }
    }

    pub(super) fn step_props(&mut self, tick: Tick) {
        let (level, settings) = (&mut self.level, &self.common.settings);
        if level.solver.props().len() == 0 {
            return;
        }
        let own = self.predictor.as_ref().and_then(|it| it.body.pusher(&self.rules, &it.newest_inputs(1)[0]));
        let others = self.pawns.values().filter_map(|known| known.remote.occupant(0)).map(|it| {
            let scale = it.capsule.radius / settings.rules.values.hull_radius;
            Pusher { capsule: it.capsule, wish: DVec3::ZERO, velocity: DVec3::ZERO, scale, ground: None }
        });
        own.into_iter().chain(others).for_each(|pusher| level.solver.shove(&level.place, &pusher, &settings.pushing));
        let fallen = level.solver.step(&mut level.place, tick, &settings.rules, &settings.floating);
        fallen.into_iter().for_each(|id| level.solver.send_home(id));
    }

    /// Waves are drawn at `wave_time`, in seconds, which is later. So a prop that floats is moved on with its wave.
    pub(crate) fn draw_remote_props(&self, wave_time: f64, draw: &mut impl FnMut(ColliderId, Pose)) {
        let (time, place) = (self.remote_time(), &self.level.place);
        for (&id, [from, to]) in self.level.trails.iter().filter_map(|(id, trail)| Some((id, trail.around(time)?))) {
            let share = trail::share(time, from.0, to.0);
            let mut pose = from.1.pose.pose().lerp(&to.1.pose.pose(), share as f32);
            let (point, then) = (pose.position.as_dvec3(), from.0.0 as f64 + share * (to.0 - from.0) as f64);
            if from.1.is_afloat
                && let Some((body, swell)) = place.water_at(point, then * self.rules.tick_seconds)
            {
                pose.position.y += (body.surface(point, wave_time).height - swell.height) as f32;
            }
            draw(id, pose);
        }
    }

    pub(crate) fn remote_prop_motion(&self, id: ColliderId) -> Option<(Vec3, Vec3, bool)> {
        let [from, to] = self.level.trails.get(&id)?.around(self.remote_time())?;
        let (start, end) = (from.1.pose.pose(), to.1.pose.pose());
        let seconds = ((to.0 - from.0).max(1) as f64 * self.rules.tick_seconds) as f32;
        let turn = (end.rotation * start.rotation.inverse()).to_scaled_axis();
        Some(((end.position - start.position) / seconds, turn / seconds, from.1 == to.1))
    }
}
