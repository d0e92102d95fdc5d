//! Props and water as a game reads and changes them, on any peer.

use crate::{PlaceId, Session};
use glam::{DAffine3, DVec3, Vec3};
use surefoot_sim::level::{ColliderId, Pose};
use surefoot_sim::props::{PropChange, Solver};
use surefoot_sim::water::{Swell, WaterBody};

impl Session {
    /// The water that `point` is in or above, as it is drawn.
    pub fn water_at(&self, point: DVec3) -> Option<(&WaterBody, Swell)> {
        self.place().water_at(point, self.drawn_time())
    }

    fn solvers(&self) -> &[Solver] {
        match self {
            Session::Server(server) => server.solvers(PlaceId::DEFAULT),
            Session::Client(client) => std::slice::from_ref(client.solver()),
        }
    }

    /// Calls `draw` with where each prop's shape is on this frame.
    pub fn draw_props(&self, mut draw: impl FnMut(ColliderId, DAffine3)) {
        let mut draw = |id, pose: Pose| self.place().prop_transform(id, &pose).into_iter().for_each(|it| draw(id, it));
        for (id, live) in self.solvers().iter().flat_map(Solver::props) {
            draw(id, live.poses[0].lerp(&live.poses[1], self.fraction() as f32));
        }
        self.client().into_iter().for_each(|client| client.draw_remote_props(self.drawn_time(), &mut draw));
    }

    /// A prop's velocity and angular velocity, and whether it sleeps.
    pub fn prop_motion(&self, id: ColliderId) -> Option<(Vec3, Vec3, bool)> {
        self.solvers().iter().find_map(|solver| solver.motion(id)).or_else(|| self.client()?.remote_prop_motion(id))
    }

    /// Returns false, and changes nothing, if this peer does not simulate the prop or a number is out of range.
    pub fn change_prop(&mut self, id: ColliderId, change: PropChange) -> bool {
        match self {
            Session::Server(server) => server.change_prop(PlaceId::DEFAULT, id, change),
            Session::Client(client) => client.solver_mut().change(id, change),
        }
    }
}
