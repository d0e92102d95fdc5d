use glam::DVec2;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use surefoot_sim::mover::{Buttons, Input, MAX_AXES};

/// What a local player or script is holding between ticks. Angles are in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// As from Godot's `Input.get_vector`: (0, -1) is forward.
    pub movement: DVec2,
    /// The game's own.
    pub axes: [f64; MAX_AXES],
    yaw: f64,
    pitch: f64,
    held: Buttons,
    /// Pressed since the last tick, even if released again.
    pressed: Buttons,
    /// What the last tick saw.
    sampled: Buttons,
}

impl Controls {
    pub fn yaw(&self) -> f64 {
        self.yaw
    }

    pub fn pitch(&self) -> f64 {
        self.pitch
    }

    pub fn look(&mut self, yaw: f64, pitch: f64) {
        self.yaw = if yaw.abs() <= PI { yaw } else { (yaw + PI).rem_euclid(TAU) - PI };
        self.pitch = pitch.clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn look_by(&mut self, yaw: f64, pitch: f64) {
        self.look(self.yaw + yaw, self.pitch + pitch);
    }

    pub fn hold(&mut self, buttons: Buttons) {
        self.pressed |= buttons - self.held;
        self.held = buttons;
    }

    pub fn held(&self) -> Buttons {
        self.held
    }

    /// The input for one tick. Every press reaches a tick as a press, once.
    pub(crate) fn sample(&mut self) -> Input {
        // A button that was released and pressed again shows as up for this tick, and its press waits for the next.
        let pressed_again = self.pressed & self.sampled;
        self.sampled = (self.held | self.pressed) - pressed_again;
        self.pressed = pressed_again;
        let axes = self.axes.map(|axis| (axis / Input::AXIS_STEP).round() as i32);
        Input { axes, ..Input::new(self.movement, self.yaw, self.pitch, self.sampled) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jumps(controls: &mut Controls) -> [bool; 3] {
        [(); 3].map(|()| controls.sample().buttons.contains(Buttons::JUMP))
    }

    #[test]
    fn a_press_between_ticks_is_neither_lost_nor_doubled() {
        let controls = &mut Controls::default();
        controls.hold(Buttons::JUMP);
        controls.hold(Buttons::empty());
        assert_eq!(jumps(controls), [true, false, false]);
        controls.hold(Buttons::JUMP);
        assert_eq!(jumps(controls), [true, true, true]);
        controls.hold(Buttons::empty());
        controls.hold(Buttons::JUMP);
        assert_eq!(jumps(controls), [false, true, true]);
    }
}
