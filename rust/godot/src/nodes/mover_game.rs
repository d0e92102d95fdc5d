//! What a game's scripts ask of a mover, beyond moving it.

use super::mover::CharacterMover;
use crate::convert::{dvec3, vector3};
use crate::game::SurefootHit;
use crate::places::{Journey, place_of};
use crate::report::or_refuse;
use crate::world::Runtime;
use glam::DQuat;
use godot::global::Error;
use godot::prelude::*;
use surefoot_session::PawnId;
use surefoot_sim::map::Spawn;

#[godot_api(secondary)]
impl CharacterMover {
    /// Holds or releases one of its `buttons`, or "jump", "crouch" or "sprint". A press between two ticks is not lost.
    /// Any other name is refused.
    #[func(gd_self)]
    fn set_button(this: Gd<Self>, button: String, pressed: bool) {
        let link = this.bind().link.clone();
        let found = link.borrow().button(&button);
        or_refuse(found, "set_button", &this).inspect(|button| link.borrow_mut().press(*button, pressed));
    }

    /// Sets one of its `axes` until the next call. The value travels in steps of 1/1024, up to two million either way.
    /// Any other name is refused.
    #[func(gd_self)]
    fn set_axis(this: Gd<Self>, axis: String, value: f64) {
        let link = this.bind().link.clone();
        let found = link
            .borrow()
            .axis(&axis)
            .and_then(|index| if value.is_finite() { Ok(index) } else { Err("its value must be finite".into()) });
        or_refuse(found, "set_axis", &this).inspect(|index| link.borrow_mut().requests.axes[*index] = Some(value));
    }

    /// As `SurefootWorld.cast_ray`, but it passes through this mover, and finds the others where its player saw them.
    /// Returns `null` if nothing is hit.
    #[func(gd_self)]
    fn cast_ray(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = u32::MAX)] mask: u32,
    ) -> Option<Gd<SurefootHit>> {
        ask(&this, "cast_ray", |runtime, pawn| runtime.cast(from, to, 0.0, mask, Some(pawn)))
    }

    /// As `cast_ray`, for a sphere of `radius` metres that moves from one global point to the other. Returns `null` if
    /// nothing is hit.
    #[func(gd_self)]
    fn cast_sphere(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        radius: f64,
        #[opt(default = u32::MAX)] mask: u32,
    ) -> Option<Gd<SurefootHit>> {
        ask(&this, "cast_sphere", |runtime, pawn| runtime.cast(from, to, radius, mask, Some(pawn)))
    }

    /// As `SurefootWorld.overlap_sphere`, with the other movers where its player saw them. It can find this mover too.
    #[func(gd_self)]
    fn overlap_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = u32::MAX)] mask: u32,
    ) -> Array<Gd<Node3D>> {
        ask(&this, "overlap_sphere", |runtime, pawn| runtime.overlap(center, radius, mask, Some(pawn)))
    }

    /// On the server: takes it, with its player and what is attached to it, to the place of this name, where "main" is
    /// the default one. It arrives at a global `position` facing `yaw`, in radians, or without a position at a spawn
    /// point. In a tick, that happens as the tick ends. Returns `FAILED` for an unknown place or on a client, except
    /// that a predicted tick gets `ERR_UNAUTHORIZED` and nothing is reported.
    #[func(gd_self)]
    fn travel(
        this: Gd<Self>,
        place: String,
        #[opt(default = Vector3::INF)] position: Vector3,
        #[opt(default = 0.0)] yaw: f64,
    ) -> Error {
        let link = this.bind().link.clone();
        if link.borrow().on_client && link.borrow().in_turn {
            // The same script does it on the server.
            return Error::ERR_UNAUTHORIZED;
        }
        let is_planned = ask(&this, "travel", |runtime, pawn| {
            runtime.session.borrow().server().ok_or("only the server can send a mover to a place")?;
            runtime.check_place_name(&place)?;
            let local = link.borrow().world_to_global.inverse().transform_point3(dvec3(position));
            runtime.plan(Journey::Pawn(
                pawn,
                place,
                (position != Vector3::INF).then_some(Spawn { position: local, yaw }),
            ));
            runtime.catch_up();
            Ok(true)
        });
        if is_planned { Error::OK } else { Error::FAILED }
    }

    /// The name of the place that it is in, or an empty string outside a world.
    #[func(gd_self)]
    fn get_place(this: Gd<Self>) -> String {
        Runtime::above(this.upcast_ref()).map(|it| it.name_of_place(place_of(this.upcast_ref()))).unwrap_or_default()
    }

    /// The global direction in which it aims, with a length of 1.
    #[func]
    fn get_aim_direction(&self) -> Vector3 {
        let link = self.link.borrow();
        let turn = DQuat::from_rotation_y(link.appearance.yaw) * DQuat::from_rotation_x(link.appearance.pitch);
        vector3(link.world_to_global.transform_vector3(turn * glam::DVec3::NEG_Z))
    }

    /// The yaw for its model, in radians: that of its aim, or with `faces_movement` the way that it last went. It is
    /// only for drawing. The node itself always turns with the aim.
    #[func]
    fn get_facing(&self) -> f64 {
        self.link.borrow().facing
    }

    /// Its velocity in m/s as seen from `get_facing`, for a blend space: -z is ahead and x is to the right.
    #[func]
    fn get_local_velocity(&self) -> Vector3 {
        let link = self.link.borrow();
        vector3(DQuat::from_rotation_y(-link.facing) * link.appearance.velocity)
    }
}

fn ask<T: Default>(
    mover: &Gd<CharacterMover>,
    call: &str,
    query: impl FnOnce(&Runtime, PawnId) -> Result<T, String>,
) -> T {
    let runtime = Runtime::above(mover.upcast_ref()).inspect(|runtime| runtime.catch_up_with_arrivals());
    let found = runtime
        .as_ref()
        .and_then(|runtime| Some((runtime, runtime.game.id_of(mover.instance_id_unchecked())?.as_pawn()?)));
    let answer =
        found.ok_or("it is not simulated or shown by a world".into()).and_then(|(runtime, pawn)| query(runtime, pawn));
    or_refuse(answer, call, mover).unwrap_or_default()
}
