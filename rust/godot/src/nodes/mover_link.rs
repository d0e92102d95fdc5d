//! What a mover and its world share. Neither calls the other, so a script can use a mover at any moment.

use super::camera::Mount;
use glam::{DAffine3, DVec2, DVec3};
use godot::prelude::*;
use std::cell::RefCell;
use std::rc::Rc;
use surefoot_session::Appearance;
use surefoot_sim::mover::{Buttons, MoveRules, Rules};

pub type SharedLink = Rc<RefCell<Link>>;

/// What scripts have asked for since the world last looked. Vectors are in global axes.
#[derive(Default)]
pub struct Requests {
    /// Movement, yaw, pitch, the buttons held, and all that were down at some point.
    pub input: Option<(DVec2, f64, f64, Buttons, Buttons)>,
    pub teleport: Option<(DVec3, Option<f64>)>,
    pub respawn: bool,
    pub velocity: Option<DVec3>,
    pub frozen: Option<bool>,
    pub noclip: Option<bool>,
    pub scale: Option<f64>,
}

pub struct Link {
    pub requests: Requests,
    pub reads_devices: bool,
    pub in_tree: bool,
    /// Since the world last looked, so it may have a new parent.
    pub entered_tree: bool,
    /// Its world is a client, which cannot change a pawn's state.
    pub on_client: bool,
    pub is_local: bool,
    /// 0 for a pawn that is nobody's.
    pub player_id: u32,
    pub player_name: GString,
    /// In the world's axes.
    pub appearance: Appearance,
    pub world_to_global: DAffine3,
    /// The local transform that the world last left it with. A script that changes it teleports or turns it.
    pub placed: Option<Transform3D>,
    /// A client hid it, because the server shows no pawn for it.
    pub concealed: bool,
    /// The player's choice, in degrees, if they have made one.
    pub field_of_view: Option<f32>,
    pub cameras: Vec<Mount>,
}

impl Default for Link {
    fn default() -> Self {
        let hull = Rules::new(MoveRules::default(), 60).hull(1.0);
        let (radius, height, eye_height) = (hull.radius, hull.stand_height, hull.stand_eye_height);
        Self {
            requests: Requests::default(),
            reads_devices: true,
            in_tree: false,
            entered_tree: false,
            on_client: false,
            is_local: false,
            player_id: 0,
            player_name: GString::new(),
            appearance: Appearance { scale: 1.0, radius, height, eye_height, ..Appearance::default() },
            world_to_global: DAffine3::IDENTITY,
            placed: None,
            concealed: false,
            field_of_view: None,
            cameras: Vec::new(),
        }
    }
}
