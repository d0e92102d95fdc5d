use super::mover::{CharacterMover, eye_transform};
use super::orbit::Orbit;
use crate::convert::alive;
use crate::devices::{Reading, mouse_travel};
use crate::world::Runtime;
use godot::classes::{Camera3D, ICamera3D, InputEvent};
use godot::prelude::*;
use surefoot_session::Controls;
use surefoot_sim::mover::Buttons;

/// A camera for somebody who is not playing.
///
/// Put it below the world and make it current. The movement keys fly it, and jump goes on to follow the next mover, and
/// after the last one back to flying.
#[derive(GodotClass)]
#[class(init, base = Camera3D)]
pub struct SurefootSpectator {
    /// The mover that it follows. With `null` it flies.
    #[var(get = get_target, set = set_target)]
    target: PhantomVar<Option<Gd<CharacterMover>>>,
    /// How far it orbits from the target's eyes, in metres at scale 1. At 0 it sees what they see.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 3.0)]
    distance: f32,
    /// How fast it flies, in m/s. Sprint triples it.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = 10.0)]
    speed: f32,
    /// Whether the keyboard, mouse and gamepad steer it.
    #[export]
    #[init(val = true)]
    read_device_input: bool,
    followed: Option<Gd<CharacterMover>>,
    controls: Controls,
    reading: Reading,
    mouse: Vector2,
    orbit: Orbit,
    base: Base<Camera3D>,
}

#[godot_api]
impl ICamera3D for SurefootSpectator {
    fn input(&mut self, event: Gd<InputEvent>) {
        self.mouse += mouse_travel(event);
    }

    fn process(&mut self, seconds: f64) {
        let (mouse, runtime) = (std::mem::take(&mut self.mouse), Runtime::above(&self.base()));
        let Some((runtime, viewport)) = runtime.zip(self.base().get_viewport()).filter(|_| self.base().is_current())
        else {
            return;
        };
        let take = || Reading::take(&viewport, mouse, &runtime.session.borrow().settings().client, seconds);
        let (reading, turn) =
            (if self.read_device_input { take() } else { Reading::default() }, self.base().get_global_rotation());
        self.controls.look(turn.y.into(), turn.x.into());
        reading.apply(&std::mem::replace(&mut self.reading, reading), &mut self.controls);
        if reading.has_tapped(Buttons::JUMP) {
            self.follow_next();
        }
        let basis = Basis::from_euler(
            EulerOrder::YXZ,
            Vector3::new(self.controls.pitch() as f32, self.controls.yaw() as f32, 0.0),
        );
        let view = match self.get_target() {
            Some(target) => self.view_of(&target, basis),
            None => {
                let speed = self.speed * if self.controls.held().contains(Buttons::SPRINT) { 3.0 } else { 1.0 };
                let wish = Vector3::new(self.controls.movement.x as f32, 0.0, self.controls.movement.y as f32);
                Transform3D::new(basis, self.base().get_global_position() + basis * wish * speed * seconds as f32)
            }
        };
        self.base_mut().set_global_transform(view);
    }
}

#[godot_api]
impl SurefootSpectator {
    /// Goes on to the next mover, or after the last one to flying.
    #[func]
    fn follow_next(&mut self) {
        let mut movers: Vec<_> =
            Runtime::above(&self.base()).map(|runtime| runtime.movers.borrow().nodes().collect()).unwrap_or_default();
        movers.retain(|mover| mover.get_world_3d() == self.base().get_world_3d());
        let current = self.get_target().and_then(|target| movers.iter().position(|mover| *mover == target));
        self.followed = movers.get(current.map_or(0, |index| index + 1)).cloned();
    }

    /// Returns `target`.
    #[func]
    fn get_target(&self) -> Option<Gd<CharacterMover>> {
        self.followed.as_ref().and_then(alive).filter(|mover| mover.is_inside_tree())
    }

    /// Sets `target`.
    #[func]
    fn set_target(&mut self, target: Option<Gd<CharacterMover>>) {
        self.followed = target;
    }

    fn view_of(&mut self, target: &Gd<CharacterMover>, basis: Basis) -> Transform3D {
        let appearance = target.bind().link.borrow().appearance;
        let eyes = target.get_global_transform() * eye_transform(&appearance, appearance.view_offset);
        if self.distance <= 0.0 {
            return eyes;
        }
        let reach = basis * Vector3::BACK * self.distance * appearance.scale as f32;
        let share = self.orbit.share(
            &self.to_gd().upcast::<Node>(),
            eyes.origin,
            reach,
            appearance.scale,
            target.get_collision_mask(),
        );
        Transform3D::new(basis, eyes.origin + reach * share)
    }
}
