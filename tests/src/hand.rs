//! Seeded input that resembles a person's: keys that change a few times a second, and a mouse that never rests.

use glam::{DVec2, DVec3, dvec2};
use surefoot_session::Controls;
use surefoot_sim::mover::Buttons;

pub struct Hand {
    random: fastrand::Rng,
    /// In radians a second, and what that is easing toward.
    turning: [DVec2; 2],
    movement: DVec2,
    pub buttons: Buttons,
    /// It turns back when it is this many metres from the origin.
    range: f64,
}

impl Hand {
    pub fn new(seed: u64, range: f64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            turning: [DVec2::ZERO; 2],
            movement: DVec2::NEG_Y,
            buttons: Buttons::empty(),
            range,
        }
    }

    /// Works `controls` for `seconds`, for a pawn at `position`.
    pub fn play(&mut self, controls: &mut Controls, position: DVec3, seconds: f64) {
        let random = &mut self.random;
        if random.f64() < 3.0 * seconds {
            self.turning[1] = dvec2(random.f64() * 6.0 - 3.0, random.f64() * 1.6 - 0.8 - controls.pitch());
        }
        if random.f64() < 2.0 * seconds {
            self.movement =
                [dvec2(0.0, -1.0), dvec2(0.0, -1.0), dvec2(1.0, -1.0), dvec2(-1.0, -1.0), DVec2::X][random.usize(..5)];
            self.buttons.set(Buttons::SPRINT, random.u8(..4) == 0);
        }
        let jumping = self.buttons.contains(Buttons::JUMP);
        self.buttons.set(Buttons::JUMP, random.f64() < if jumping { 1.0 - 10.0 * seconds } else { 0.6 * seconds });
        if position.with_y(0.0).length() > self.range {
            self.turning[1].x = 4.0 * (position.x.atan2(position.z) - controls.yaw()).sin();
        }
        self.turning[0] = self.turning[0].lerp(self.turning[1], (10.0 * seconds).min(1.0));
        controls.look_by(self.turning[0].x * seconds, self.turning[0].y * seconds);
        controls.movement = self.movement;
        controls.hold(self.buttons);
    }
}
