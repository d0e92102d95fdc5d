//! Props and water as a game reads and changes them, on any peer.

use crate::{Server, Session};
use glam::{DAffine3, DVec3, Vec3};
use surefoot_sim::collision::Place;
use surefoot_sim::level::{ColliderId, Pose};
use surefoot_sim::props::{PropChange, Solver};
use surefoot_sim::water::{Swell, WaterBody};

impl Session {
    /// The water that `point` is in or above, as it is drawn.
    pub fn water_at(&self, point: DVec3) -> Option<(&WaterBody, Swell)> {
        self.place().water_at(point, self.drawn_time())
    }

    fn solvers(&self) -> impl Iterator<Item = (&Place, &Solver)> {
        let own = self.client().map(|client| (client.place(), client.solver()));
        self.server().into_iter().flat_map(Server::solvers).chain(own)
    }

    /// Calls `draw` with where each prop's shape is on this frame, in every place that this peer has.
    pub fn draw_props(&self, mut draw: impl FnMut(ColliderId, DAffine3)) {
        let mut draw =
            |place: &Place, id, pose: Pose| place.prop_transform(id, &pose).into_iter().for_each(|it| draw(id, it));
        for (place, solver) in self.solvers() {
            solver
                .props()
                .for_each(|(id, live)| draw(place, id, live.poses[0].lerp(&live.poses[1], self.fraction() as f32)));
        }
        if let Some(client) = self.client() {
            client.draw_remote_props(self.drawn_time(), &mut |id, pose| draw(client.place(), id, pose));
        }
    }

    /// A prop's velocity and angular velocity, and whether it sleeps.
    pub fn prop_motion(&self, id: ColliderId) -> Option<(Vec3, Vec3, bool)> {
        self.solvers().find_map(|(_, solver)| solver.motion(id)).or_else(|| self.client()?.remote_prop_motion(id))
    }

    /// Returns false, and changes nothing, if this peer does not simulate the prop or a number is out of range.
    pub fn change_prop(&mut self, id: ColliderId, change: PropChange) -> bool {
        match self {
            Session::Server(server) => server.change_prop(id, change),
            Session::Client(client) => client.solver_mut().change(id, change),
        }
    }
}
