//! One frame's input, and passing it on to a pawn's controls.

use super::bindings::actions;
use crate::nodes::mover_link::Link;
use glam::{DVec2, dvec2};
use godot::classes::input::MouseMode;
use godot::classes::{Input, InputEvent, InputEventMouseMotion, InputMap, LineEdit, TextEdit, Viewport};
use godot::prelude::*;
use surefoot_session::{ClientPrefs, Controls};
use surefoot_sim::mover::{Buttons, MAX_AXES};

/// How far an event has moved the mouse while that is captured, in screen pixels.
pub fn mouse_travel(event: Gd<InputEvent>) -> Vector2 {
    match event.try_cast::<InputEventMouseMotion>() {
        Ok(motion) if Input::singleton().get_mouse_mode() == MouseMode::CAPTURED => motion.get_screen_relative(),
        _ => Vector2::ZERO,
    }
}

/// What the devices did during one frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reading {
    movement: DVec2,
    held: Buttons,
    /// Pressed since the last frame, even if released again.
    tapped: Buttons,
    /// Yaw and pitch, in radians.
    turn: DVec2,
    axes: [f64; MAX_AXES],
    /// The devices were the game's to read.
    is_live: bool,
}

impl Reading {
    /// `mouse` is its travel in screen pixels.
    pub fn take(viewport: &Viewport, mouse: Vector2, prefs: &ClientPrefs, seconds: f64) -> Self {
        let focus = viewport.gui_get_focus_owner();
        if focus.is_some_and(|it| it.clone().try_cast::<LineEdit>().is_ok() || it.try_cast::<TextEdit>().is_ok()) {
            return Self::default();
        }
        let (input, actions) = (Input::singleton(), actions());
        let planar = |vector: Vector2| dvec2(vector.x.into(), vector.y.into());
        let stick = |first: usize| {
            planar(input.get_vector(&actions[first], &actions[first + 1], &actions[first + 2], &actions[first + 3]))
        };
        let buttons = |is_down: &dyn Fn(&StringName) -> bool| {
            let all = [Buttons::JUMP, Buttons::CROUCH, Buttons::SPRINT].into_iter().zip(&actions[8..]);
            all.filter(|(_, action)| is_down(action)).map(|(button, _)| button).collect()
        };
        let degrees = planar(mouse) * prefs.sensitivity + stick(4) * prefs.stick_speed * seconds;
        Self {
            movement: stick(0),
            held: buttons(&|action| input.is_action_pressed(action)),
            tapped: buttons(&|action| input.is_action_just_pressed(action)),
            turn: -dvec2(degrees.x, if prefs.invert { -degrees.y } else { degrees.y }).map(f64::to_radians),
            axes: Default::default(),
            is_live: true,
        }
    }

    /// With a mover's own buttons and axes. A name that is no action is left to scripts.
    pub fn for_mover(mut self, link: &Link) -> Self {
        if !self.is_live || link.buttons.len() + link.axes.len() == 0 {
            return self;
        }
        let (input, map) = (Input::singleton(), InputMap::singleton());
        for (name, button) in link.game_buttons().filter(|(name, _)| map.has_action(*name)) {
            self.held.set(button, input.is_action_pressed(name));
            self.tapped.set(button, input.is_action_just_pressed(name));
        }
        let strength = |name: &str| if map.has_action(name) { f64::from(input.get_action_strength(name)) } else { 0.0 };
        for (axis, name) in self.axes.iter_mut().zip(&link.axes) {
            *axis = strength(name) + strength(&format!("{name}_positive")) - strength(&format!("{name}_negative"));
        }
        self
    }

    pub fn has_tapped(&self, button: Buttons) -> bool {
        self.tapped.contains(button)
    }

    /// Passes on only what has changed since `last`, so that idle devices leave a script's input alone.
    pub fn apply(&self, last: &Reading, controls: &mut Controls) {
        controls.look_by(self.turn.x, self.turn.y);
        if self.movement != last.movement {
            controls.movement = self.movement;
        }
        (0..MAX_AXES)
            .filter(|&axis| self.axes[axis] != last.axes[axis])
            .for_each(|axis| controls.axes[axis] = self.axes[axis]);
        let changed = (self.held ^ last.held) | self.tapped;
        let held = (controls.held() - changed) | (self.held & changed);
        [held - self.tapped, held | self.tapped, held].into_iter().for_each(|buttons| controls.hold(buttons));
    }
}
