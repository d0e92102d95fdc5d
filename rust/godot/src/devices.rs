//! Keyboard, mouse and gamepad, through the project's input actions or else our own.

use crate::nodes::mover_link::Link;
use glam::{DVec2, dvec2};
use godot::classes::input::MouseMode;
use godot::classes::{
    Input, InputEvent, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey, InputEventMouseButton,
    InputEventMouseMotion, InputMap, LineEdit, Os, TextEdit, Viewport,
};
use godot::global::{JoyAxis, JoyButton, Key, MouseButton};
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_session::{ClientPrefs, Controls};
use surefoot_sim::mover::{Buttons, MAX_AXES};

enum Binding {
    Key(Key),
    Mouse(MouseButton),
    Button(JoyButton),
    Axis(JoyAxis, f32),
}

/// The name of an event's key or mouse button, by its place on a US keyboard.
pub fn key_name(event: Gd<InputEvent>) -> Option<String> {
    match event.try_cast::<InputEventKey>() {
        Ok(key) => Some(Os::singleton().get_keycode_string(key.get_physical_keycode()).to_string()),
        Err(event) => {
            Some(format!("Mouse{}", event.try_cast::<InputEventMouseButton>().ok()?.get_button_index().ord()))
        }
    }
}

/// How far an event has moved the mouse while that is captured, in screen pixels.
pub fn mouse_travel(event: Gd<InputEvent>) -> Vector2 {
    match event.try_cast::<InputEventMouseMotion>() {
        Ok(motion) if Input::singleton().get_mouse_mode() == MouseMode::CAPTURED => motion.get_screen_relative(),
        _ => Vector2::ZERO,
    }
}

pub fn is_key(name: &str) -> bool {
    Binding::named(name).is_some()
}

impl Binding {
    fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().strip_prefix("mouse") {
            Some(number) => {
                number.parse().ok().filter(|number| *number > 0).and_then(MouseButton::try_from_ord).map(Binding::Mouse)
            }
            None if name.contains('+') => None,
            None => {
                Some(Os::singleton().find_keycode_from_string(name)).filter(|key| *key != Key::NONE).map(Binding::Key)
            }
        }
    }

    fn event(&self) -> Gd<InputEvent> {
        const ANY_DEVICE: i32 = -1;
        let mut event: Gd<InputEvent> = match *self {
            Binding::Key(key) => {
                let mut event = InputEventKey::new_gd();
                event.set_physical_keycode(key);
                event.upcast()
            }
            Binding::Mouse(button) => {
                let mut event = InputEventMouseButton::new_gd();
                event.set_button_index(button);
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

/// The keys that do what a `client.keys` preference names.
pub fn keys_in_force(preference: &str) -> Option<String> {
    let word = preference.strip_prefix("client.keys.")?;
    let found = ACTIONS.iter().find(|(names, _)| names[0].trim_start_matches("move_") == word)?;
    let events = InputMap::singleton().action_get_events(&action(found));
    let label = |event: Gd<InputEvent>| {
        key_name(event.clone()).map(|name| if name.is_empty() { event.as_text().into() } else { name })
    };
    Some(events.iter_shared().filter_map(label).collect::<Vec<_>>().join(", "))
}

/// The keys that a player has chosen, laid over the actions. Gamepad bindings stay as they are.
#[derive(Default)]
pub struct Rebinding {
    /// By index into `ACTIONS`: the chosen key, and the events that it displaced.
    applied: BTreeMap<usize, (String, Vec<Gd<InputEvent>>)>,
}

impl Rebinding {
    pub fn follow(&mut self, prefs: &ClientPrefs) {
        let ClientPrefs { left_key, right_key, forward_key, back_key, jump_key, crouch_key, sprint_key, .. } = prefs;
        for (index, name) in [0, 1, 2, 3, 8, 9, 10].into_iter().zip([
            left_key,
            right_key,
            forward_key,
            back_key,
            jump_key,
            crouch_key,
            sprint_key,
        ]) {
            if self.applied.get(&index).map_or("", |(applied, _)| applied) == name {
                continue;
            }
            let (mut map, action) = (InputMap::singleton(), action(&ACTIONS[index]));
            let keys: Vec<_> =
                map.action_get_events(&action).iter_shared().filter(|it| key_name(it.clone()).is_some()).collect();
            keys.iter().for_each(|event| map.action_erase_event(&action, event));
            let original = self.applied.remove(&index).map_or(keys, |(_, original)| original);
            let events = Binding::named(name).map_or(original.clone(), |binding| vec![binding.event()]);
            events.iter().for_each(|event| map.action_add_event(&action, event));
            self.applied.insert(index, (name.clone(), original));
        }
    }

    /// Gives the actions their own keys back.
    pub fn undo(&mut self) {
        self.follow(&ClientPrefs::default());
        self.applied.clear();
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
