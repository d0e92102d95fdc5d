//! An offline world that is stepped by hand.

use crate::scenes::Scene;
use glam::DAffine3;
use surefoot_session::{PlaceId, Server, Session, registry};
use surefoot_sim::level::ColliderId;

pub struct Offline(pub Session);

/// Where a prop is drawn.
pub fn drawn_prop(session: &Session, prop: ColliderId) -> Option<DAffine3> {
    let mut found = None;
    session.draw_props(|id, transform| found = found.or((id == prop).then_some(transform)));
    found
}

impl Offline {
    pub fn new(scene: &Scene, setup: &str) -> Self {
        let mut world = Self(Session::new(registry(), [0; 32]));
        assert_eq!(world.server().edit(PlaceId::DEFAULT, scene.edits()), []);
        world.server().add_local_player();
        let reply = world.0.execute(setup);
        assert!(reply.ok, "{}", reply.text);
        world
    }

    pub fn server(&mut self) -> &mut Server {
        self.0.server_mut().expect("it is offline")
    }

    pub fn run(&mut self, seconds: f64) {
        let ticks = (seconds * self.0.settings().pace()).round() as u64;
        self.server().step(ticks);
    }

    pub fn prop(&self, id: ColliderId) -> DAffine3 {
        drawn_prop(&self.0, id).expect("the world has the prop")
    }

    pub fn sleeps(&self, id: ColliderId) -> bool {
        self.0.prop_motion(id).is_some_and(|(.., sleeps)| sleeps)
    }
}
