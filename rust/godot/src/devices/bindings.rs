//! The input actions, and the keys that are bound to them.

use godot::classes::{
    InputEvent, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey, InputEventMouseButton, InputMap, Os,
};
use godot::global::{JoyAxis, JoyButton, Key, MouseButton};
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_session::ClientPrefs;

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

/// Four each for moving and for looking, as `Input.get_vector` takes them, and then jump, crouch and sprint.
pub(super) fn actions() -> [StringName; ACTIONS.len()] {
    ACTIONS.each_ref().map(action)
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
