//! Holding a camera back from a pivot, short of any wall.

use crate::convert::{affine, dvec3};
use crate::places::place_of;
use crate::world::Runtime;
use godot::prelude::*;
use surefoot_session::game::Viewer;
use surefoot_sim::collision::Capsule;

/// The room that a camera keeps around itself at scale 1, in metres.
const CLEARANCE: f64 = 0.25;
/// After a wall has pushed it in, it goes back out in this many seconds.
const RETURN_SECONDS: f64 = 0.3;

/// How much of its reach a camera has been pushed in by, from 0 to 1.
#[derive(Default)]
pub struct Orbit(f64);

impl Orbit {
    /// How much of the global `reach` from `pivot` is free on this frame.
    pub fn share(&mut self, camera: &Node, pivot: Vector3, reach: Vector3, scale: f64, mask: u32) -> f32 {
        let free = Runtime::above(camera).and_then(|runtime| {
            let to_world = affine(runtime.world()?.get_global_transform()).inverse();
            let sphere = Capsule::sphere(to_world.transform_point3(dvec3(pivot)), CLEARANCE * scale);
            runtime.session.try_borrow().ok()?.cast_at_level(
                sphere,
                to_world.transform_vector3(dvec3(reach)),
                mask,
                Viewer::Place(place_of(camera)),
            )
        });
        self.0 =
            (self.0 - camera.get_process_delta_time() / RETURN_SECONDS).max(free.map_or(0.0, |hit| 1.0 - hit.fraction));
        1.0 - self.0 as f32
    }
}
