use super::Runtime;
use crate::devices::{key_name, mouse_travel};
use crate::files::has_console;
use godot::classes::InputEvent;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use std::rc::{Rc, Weak};

/// A world's hidden child. It takes the callbacks that a game's script on the world would otherwise override, and goes
/// on while the tree is paused.
#[derive(GodotClass)]
#[class(init, internal, base = Node3D)]
pub struct SurefootDriver {
    runtime: Weak<Runtime>,
    /// Since the last frame, in screen pixels.
    mouse: Vector2,
    base: Base<Node3D>,
}

impl SurefootDriver {
    pub fn new(runtime: &Rc<Runtime>) -> Gd<Self> {
        /// Ahead of a game's own nodes, so that they see this frame's positions.
        const PROCESS_PRIORITY: i32 = -100;
        let mut driver = Gd::from_init_fn(|base| Self { runtime: Rc::downgrade(runtime), mouse: Vector2::ZERO, base });
        driver.set_process_mode(ProcessMode::ALWAYS);
        driver.set_process_priority(PROCESS_PRIORITY);
        driver
    }
}

#[godot_api]
impl INode3D for SurefootDriver {
    fn input(&mut self, event: Gd<InputEvent>) {
        self.mouse += mouse_travel(event);
    }

    #[func(gd_self)]
    fn unhandled_input(this: Gd<Self>, event: Gd<InputEvent>) {
        let runtime = this.bind().runtime.upgrade().filter(|_| event.is_pressed() && !event.is_echo() && has_console());
        if let Some((runtime, key)) = runtime.zip(key_name(event))
            && let Some(mut viewport) = this.get_viewport()
            && runtime.press_key(&key)
        {
            viewport.set_input_as_handled();
        }
    }

    #[func(gd_self)]
    fn process(mut this: Gd<Self>, delta: f64) {
        let (runtime, mouse) = {
            let mut driver = this.bind_mut();
            (driver.runtime.upgrade(), std::mem::take(&mut driver.mouse))
        };
        runtime.inspect(|runtime| runtime.frame(delta, mouse));
    }
}
