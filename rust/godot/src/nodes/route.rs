//! How a platform's nodes move with time, and the track that is recorded from that.

use crate::convert::{affine, alive, transform};
use glam::DAffine3;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{AnimatableBody3D, AnimationPlayer, Curve3D, PathFollow3D};
use godot::prelude::*;
use surefoot_sim::level::{MAX_TRACK_POSES, Pose, Track};

const POSES_PER_SECOND: f64 = 60.0;

pub enum Kind {
    Animation(Gd<AnimationPlayer>, StringName),
    Follower(Gd<PathFollow3D>),
    /// With the path's global transform from before the body moved, since the path may be its child.
    Curve(Gd<Curve3D>, Transform3D),
}

pub struct Guide {
    pub kind: Kind,
    /// In seconds of animation or metres of path, and how much of that passes in a second.
    pub length: f64,
    pub rate: f64,
    pub pause: f64,
    /// It goes there and back, rather than round.
    pub returns: bool,
}

/// A script may free any of its nodes.
pub struct Route {
    body: Gd<AnimatableBody3D>,
    guide: Guide,
}

impl Route {
    pub fn new(body: Gd<AnimatableBody3D>, guide: Guide) -> Result<Self, String> {
        let route = Self { body, guide };
        let is_usable = (0.01..MAX_TRACK_POSES as f64 / POSES_PER_SECOND - 1.0).contains(&route.seconds());
        if is_usable { Ok(route) } else { Err("one loop must take between 0.01 seconds and 36 minutes".into()) }
    }

    fn seconds(&self) -> f64 {
        let Guide { length, rate, pause, returns, .. } = self.guide;
        (length / rate + pause) * if returns { 2.0 } else { 1.0 }
    }

    /// Puts the nodes where they are at `seconds` into the loop.
    fn pose_nodes(&self, seconds: f64) {
        let Guide { length, rate, pause, returns, .. } = self.guide;
        let outward = if returns { seconds.min(self.seconds() + pause - seconds) } else { seconds };
        // The very end would wrap round to the start.
        let along = ((outward - pause) * rate).clamp(0.0, length * (1.0 - 1.0e-7));
        match &self.guide.kind {
            Kind::Animation(player, _) if player.is_instance_valid() => {
                player.clone().seek_ex(along).update(true).update_only(true).done()
            }
            Kind::Follower(follower) if follower.is_instance_valid() => follower.clone().set_progress(along as f32),
            Kind::Curve(curve, placement) => {
                self.body.clone().set_global_position(*placement * curve.sample_baked_ex().offset(along as f32).done())
            }
            _ => {}
        }
    }

    /// Takes over the nodes and records their motion. Also returns the part of the body's transform that does not move.
    pub fn bake(&self, to_world: &DAffine3) -> (Track, DAffine3) {
        let mut body = self.body.clone();
        body.set_sync_to_physics(false);
        body.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        if let Kind::Animation(player, name) = &self.guide.kind {
            let mut player = player.clone();
            player.play_ex().name(name).done();
            player.pause();
        }
        let (seconds, spans) = (self.seconds(), (self.seconds() * POSES_PER_SECOND).ceil());
        let mut scale = glam::DVec3::ONE;
        let poses = (0..=spans as u32).map(|index| {
            self.pose_nodes(seconds * f64::from(index) / spans);
            let (own_scale, rotation, position) =
                (*to_world * affine(body.get_global_transform())).to_scale_rotation_translation();
            scale = own_scale;
            Pose { position: position.as_vec3(), rotation: rotation.normalize().as_quat() }
        });
        (Track { seconds, poses: poses.collect() }, DAffine3::from_scale(scale))
    }

    /// Draws it at `time` on the world's clock. `placement` is where the server's track has it, globally.
    pub fn show(&self, time: f64, placement: Option<DAffine3>) {
        if let Some(mut body) = alive(&self.body).filter(|body| body.is_inside_tree()) {
            self.pose_nodes(time.rem_euclid(self.seconds()));
            placement.into_iter().for_each(|placement| body.set_global_transform(transform(placement)));
        }
    }
}
