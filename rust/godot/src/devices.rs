//! Keyboard, mouse and gamepad, through the project's input actions or else our own.

use glam::{DVec2, dvec2};
use godot::classes::{
    Input, InputEvent, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey, InputMap, LineEdit, TextEdit,
    Viewport,
};
use godot::global::{JoyAxis, JoyButton, Key};
use godot::prelude::*;
use surefoot_session::{ClientPrefs, Controls};
use surefoot_sim::mover::Buttons;

enum Binding {
    Key(Key),
    Button(JoyButton),
    Axis(JoyAxis, f32),
}

impl Binding {
    fn event(&self) -> Gd<InputEvent> {
        const ANY_DEVICE: i32 = -1;
        let mut event: Gd<InputEvent> = match *self {
            Binding::Key(key) => {
                let mut event = InputEventKey::new_gd();
                event.set_physical_keycode(key);
                event.upcast()
            }
            Binding::Button(button) => {
                let mut event = InputEventJoypadButton::new_gd();
                event.set_button_index(button);
                event.upcast()
            }
            Binding::Axis(axis, direction) => {
                let mut event = InputEventJoypadMotion::new_gd();
                event.set_axis(axis);
                event.set_axis_value(direction);
                event.upcast()
            }
        };
        event.set_device(ANY_DEVICE);
        event
    }
}

/// The names by which a project may define each action, and its bindings if it does not.
const ACTIONS: [(&[&str], &[Binding]); 11] = [
    (&["move_left"], &[Binding::Key(Key::A), Binding::Key(Key::LEFT), Binding::Axis(JoyAxis::LEFT_X, -1.0)]),
    (&["move_right"], &[Binding::Key(Key::D), Binding::Key(Key::RIGHT), Binding::Axis(JoyAxis::LEFT_X, 1.0)]),
    (&["move_forward"], &[Binding::Key(Key::W), Binding::Key(Key::UP), Binding::Axis(JoyAxis::LEFT_Y, -1.0)]),
    (
        &["move_back", "move_backward"],
        &[Binding::Key(Key::S), Binding::Key(Key::DOWN), Binding::Axis(JoyAxis::LEFT_Y, 1.0)],
    ),
    (&["look_left"], &[Binding::Axis(JoyAxis::RIGHT_X, -1.0)]),
    (&["look_right"], &[Binding::Axis(JoyAxis::RIGHT_X, 1.0)]),
    (&["look_up"], &[Binding::Axis(JoyAxis::RIGHT_Y, -1.0)]),
    (&["look_down"], &[Binding::Axis(JoyAxis::RIGHT_Y, 1.0)]),
    (&["jump"], &[Binding::Key(Key::SPACE), Binding::Button(JoyButton::A)]),
    (&["crouch"], &[Binding::Key(Key::CTRL), Binding::Key(Key::C), Binding::Button(JoyButton::B)]),
    (&["sprint"], &[Binding::Key(Key::SHIFT), Binding::Button(JoyButton::LEFT_STICK)]),
];

/// The action in force: the project's, or else ours, which is added under a `surefoot_` name when first needed.
fn action((names, bindings): &(&[&str], &[Binding])) -> StringName {
    let mut map = InputMap::singleton();
    names.iter().map(|name| StringName::from(*name)).find(|name| map.has_action(name)).unwrap_or_else(|| {
        let own = StringName::from(&format!("surefoot_{}", names[0]));
        if !map.has_action(&own) {
            map.add_action(&own);
            bindings.iter().for_each(|binding| map.action_add_event(&own, &binding.event()));
        }
        own
    })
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
}

impl Reading {
    /// `mouse` is its travel in screen pixels.
    pub fn take(viewport: &Viewport, mouse: Vector2, prefs: &ClientPrefs, seconds: f64) -> Self {
        let focus = viewport.gui_get_focus_owner();
        if focus.is_some_and(|it| it.clone().try_cast::<LineEdit>().is_ok() || it.try_cast::<TextEdit>().is_ok()) {
            return Self::default();
        }
        let (input, actions) = (Input::singleton(), ACTIONS.each_ref().map(action));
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
        }
    }

    /// Passes on only what has changed since `last`, so that idle devices leave a script's input alone.
    pub fn apply(&self, last: &Reading, controls: &mut Controls) {
        controls.look_by(self.turn.x, self.turn.y);
        if self.movement != last.movement {
            controls.movement = self.movement;
        }
        if !self.tapped.is_empty() {
            controls.hold(self.held - self.tapped);
            controls.hold(self.held | self.tapped);
        }
        if self.held != last.held || !self.tapped.is_empty() {
            controls.hold(self.held);
        }
    }
}
