//! Keyboard, mouse and gamepad, through the project's input actions or else our own.

mod bindings;
mod reading;

pub use bindings::{Rebinding, is_key, key_name, keys_in_force};
pub use reading::{Reading, mouse_travel};
