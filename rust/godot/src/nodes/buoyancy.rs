use super::{in_editor, needs_world};
use crate::convert::{affine, dvec3, vector3};
use crate::level::convex_hull;
use crate::places::place_of;
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, RigidBody3D};
use godot::prelude::*;
use std::rc::Weak;
use surefoot_session::{PlaceId, game::Viewer};
use surefoot_sim::collision::Bounds;
use surefoot_sim::water::Float;

/// A body this slow, in m/s and radians a second, sleeps after `SETTLING_SECONDS` on calm water.
const RESTING_SPEED: f32 = 0.01;
const SETTLING_SECONDS: f64 = 0.5;

/// Floats its parent, an ordinary `RigidBody3D`, on the world's water.
///
/// It follows the same law as a `SurefootProp`. Godot's physics still moves the body, so it is not replicated.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct SurefootBuoyancy {
    runtime: Weak<Runtime>,
    #[init(val = PlaceId::DEFAULT)]
    place: PlaceId,
    /// The box around the body's shapes, their volume and their taper, once they have been read.
    bulk: Option<(Bounds, f64, f64)>,
    /// As a share of its weight, when it was last awake.
    lift: f64,
    resting_seconds: f64,
    base: Base<Node>,
}

#[godot_api]
impl INode for SurefootBuoyancy {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !in_editor() => {
                self.runtime = Runtime::weak_above(&self.base());
                self.place = place_of(&self.base());
                self.refresh_shape();
            }
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                if let Err(cause) = self.float() {
                    report::on_node(&self.base(), Code::NodeIdle, format!("floats nothing, because {cause}"));
                    self.base_mut().set_physics_process_internal(false);
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = needs_world(&self.base());
        warnings
            .extend(self.body().is_none().then(|| GString::from("This node works only as a child of a RigidBody3D.")));
        warnings
    }
}

#[godot_api]
impl SurefootBuoyancy {
    /// Reads the body's collision shapes again. Call it after changing them.
    #[func]
    fn refresh_shape(&mut self) {
        self.bulk = None;
        self.base_mut().set_physics_process_internal(!in_editor());
    }

    fn body(&self) -> Option<Gd<RigidBody3D>> {
        self.base().get_parent()?.try_cast().ok()
    }

    fn float(&mut self) -> Result<(), String> {
        let mut body = self.body().ok_or("its parent is no RigidBody3D")?;
        let runtime = self.runtime.upgrade().ok_or("it is not below a SurefootWorld")?;
        let Some(world) = runtime.world() else { return Ok(()) };
        let (bounds, volume, taper) = match self.bulk {
            Some(known) => known,
            None => {
                let (shape, offset) = convex_hull(&body.clone().upcast())?;
                let (bounds, volume) = shape.bulk().ok_or("the body's shapes have no volume")?;
                *self.bulk.insert((
                    bounds.transformed(&offset),
                    volume * offset.matrix3.determinant().abs(),
                    shape.taper(),
                ))
            }
        };
        let to_global = affine(world.get_global_transform());
        let to_world = to_global.inverse();
        let (placement, velocity, spin) =
            (to_world * affine(body.get_global_transform()), body.get_linear_velocity(), body.get_angular_velocity());
        let float = Float {
            centre: placement.transform_point3(bounds.centre()),
            axes: placement.matrix3,
            half_size: (bounds.max - bounds.min) / 2.0,
            volume,
            taper,
            mass: body.get_mass().into(),
            velocity: to_world.transform_vector3(dvec3(velocity)),
            spin: to_world.transform_vector3(dvec3(spin)),
        };
        let engine = Engine::singleton();
        let (seconds, session) =
            (engine.get_time_scale() / f64::from(engine.get_physics_ticks_per_second()), runtime.session.borrow());
        let rules = &session.settings().floating;
        let lift = float.lift(
            session.place_for(Viewer::Place(self.place)),
            session.drawn_time(),
            body.get_gravity().length().into(),
            seconds,
            rules,
        );
        let share = lift.as_ref().map_or(0.0, |lift| lift.share);
        if seconds == 0.0 || (body.is_sleeping() && (share - self.lift).abs() <= rules.wake_threshold) {
            return Ok(());
        }
        self.lift = share;
        // Each force wakes a body, so Godot would never put it to sleep by itself.
        let is_calm = lift.as_ref().is_some_and(|lift| !lift.is_restless(float.velocity.y, rules));
        let is_resting = is_calm
            && body.is_able_to_sleep()
            && !body.is_sleeping()
            && velocity.length().max(spin.length()) < RESTING_SPEED;
        self.resting_seconds = if is_resting { self.resting_seconds + seconds } else { 0.0 };
        if self.resting_seconds > SETTLING_SECONDS || body.is_sleeping() {
            body.set_sleeping(is_resting);
        } else if let Some(lift) = lift {
            body.apply_central_force(vector3(to_global.transform_vector3(lift.force)));
            body.set_angular_velocity(vector3(to_global.transform_vector3(lift.spin)));
        }
        Ok(())
    }
}
