//! Passes on what scripts have asked of their movers.

use super::movers::{Bound, Movers};
use crate::convert::{affine, dvec3, yaw_of};
use crate::nodes::mover_link::{Requests, Steering};
use crate::report::{self, Code};
use glam::DAffine3;
use surefoot_session::{Controls, PawnId, Session};
use surefoot_sim::mover::Angle;

impl Movers {
    /// Returns the pawns that are to respawn. A replay changes no input.
    pub fn apply_requests(&mut self, session: &mut Session, to_global: &DAffine3, is_replay: bool) -> Vec<PawnId> {
        let (to_world, mut respawns) = (to_global.inverse(), Vec::new());
        for (&pawn, bound) in self.bound.iter().filter(|(_, bound)| bound.is_present()) {
            let requests = std::mem::take(&mut bound.link.borrow_mut().requests);
            let (placed, local) = (bound.link.borrow_mut().placed.take(), bound.node.get_transform());
            bound.change_state(
                pawn,
                &requests,
                placed.is_some_and(|placed| placed.origin != local.origin),
                session,
                &to_world,
            );
            if let Some(server) = session.server_mut() {
                requests.scale.inspect(|scale| _ = server.request_scale(pawn, *scale));
                let layers = (bound.node.get_collision_layer(), bound.node.get_collision_mask());
                if layers != (bound.info.layers, bound.info.mask) {
                    server.set_layers(pawn, layers.0, layers.1);
                }
                respawns.extend(requests.respawn.then_some(pawn));
            }
            if let Some(controls) = session.controls_mut(pawn).filter(|_| !is_replay) {
                if placed.is_some_and(|placed| placed.basis != local.basis && local.is_finite()) {
                    controls.look(yaw_of(&(to_world * affine(bound.node.get_global_transform()))), controls.pitch());
                }
                bound.steer(&requests, controls);
            }
        }
        respawns
    }
}

impl Bound {
    fn change_state(
        &self,
        pawn: PawnId,
        requests: &Requests,
        was_moved: bool,
        session: &mut Session,
        to_world: &DAffine3,
    ) {
        let Requests { velocity, frozen, noclip, speed_scale, .. } = *requests;
        if let Some((position, facing)) =
            requests.teleport.or_else(|| was_moved.then(|| (dvec3(self.node.get_global_position()), None)))
            && !session.change_state(pawn, |state| {
                state.teleport(to_world.transform_point3(position), facing.map(Angle::from_radians))
            })
            && session.server().is_some()
        {
            report::on_node(
                &self.node,
                Code::CallRefused,
                "was put back: its position must be finite and in the world",
            );
        }
        if velocity.is_some() || frozen.is_some() || noclip.is_some() || speed_scale.is_some() {
            session.change_state(pawn, |state| {
                velocity.inspect(|velocity| state.set_velocity(to_world.transform_vector3(*velocity)));
                (state.frozen, state.noclip) = (frozen.unwrap_or(state.frozen), noclip.unwrap_or(state.noclip));
                state.speed_scale = speed_scale.unwrap_or(state.speed_scale);
            });
        }
    }

    fn steer(&self, requests: &Requests, controls: &mut Controls) {
        if let Some(Steering { movement, yaw, pitch, held, down }) = requests.input {
            controls.movement = movement;
            controls.look(yaw, pitch);
            [down, held].into_iter().for_each(|buttons| controls.hold(buttons));
        }
        let (set, down) = requests.buttons;
        let held = (controls.held() - set) | (self.link.borrow().held & set);
        [held | down, held].into_iter().for_each(|buttons| controls.hold(buttons));
        controls.axes.iter_mut().zip(requests.axes).for_each(|(axis, wanted)| *axis = wanted.unwrap_or(*axis));
    }
}
