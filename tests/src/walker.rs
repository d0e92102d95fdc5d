//! One pawn in a scene, stepped by the mover alone.

use crate::scenes::Scene;
use glam::{DVec2, DVec3, Vec3Swizzles};
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Capsule, Crowd, Nearby, Place, Surroundings};
use surefoot_sim::mover::{self, Buttons, Input, MoveRules, PawnState, Rules, StepReport};

pub const NONE: Buttons = Buttons::empty();

/// Forward, having turned `degrees` to the left of -z.
pub fn heading(degrees: f64, buttons: Buttons) -> Input {
    Input::new(DVec2::NEG_Y, degrees.to_radians(), 0.0, buttons)
}

pub fn forward(buttons: Buttons) -> Input {
    heading(0.0, buttons)
}

pub fn still(buttons: Buttons) -> Input {
    Input { buttons, ..Input::default() }
}

pub struct Walker {
    pub state: PawnState,
    pub rules: Rules,
    pub place: Place,
    pub crowd: Crowd,
    pub tick: Tick,
    candidates: Candidates,
}

impl Walker {
    pub fn new(scene: &Scene, position: DVec3) -> Self {
        let (rules, crowd, candidates) =
            (Rules::new(MoveRules::default(), 60), Crowd::default(), Candidates::default());
        Self { state: PawnState::at(position), rules, place: scene.place(), crowd, tick: Tick(0), candidates }
    }

    pub fn ruled(mut self, tick_rate: u32, change: impl FnOnce(&mut MoveRules)) -> Self {
        let mut values = self.rules.values.clone();
        change(&mut values);
        self.rules = Rules::new(values, tick_rate);
        self
    }

    pub fn sized(mut self, scale: f64) -> Self {
        (self.state.scale, self.state.wanted_scale) = (scale, scale);
        self
    }

    /// Having come to rest on whatever is below.
    pub fn settled(mut self) -> Self {
        self.run_until(Input::default(), 30.0, |state| state.ground.is_some()).expect("there is ground below");
        self.step(Input::default());
        self
    }

    pub fn step(&mut self, input: Input) -> StepReport {
        self.tick = self.tick + 1;
        let surroundings =
            Surroundings { place: &self.place, crowd: &self.crowd, own_index: None, mask: 1, tick: self.tick };
        mover::step(&mut self.state, &input, &self.rules, surroundings, &mut self.candidates)
    }

    pub fn ticks_in(&self, seconds: f64) -> usize {
        (seconds / self.rules.tick_seconds).round() as usize
    }

    /// The state after each tick of holding `input`.
    pub fn run(&mut self, input: Input, seconds: f64) -> Vec<PawnState> {
        let states = (0..self.ticks_in(seconds)).map(|_| {
            self.step(input);
            self.state
        });
        states.collect()
    }

    /// The ticks that it took, if it happened within `seconds`.
    pub fn run_until(&mut self, input: Input, seconds: f64, mut done: impl FnMut(&PawnState) -> bool) -> Option<usize> {
        (1..=self.ticks_in(seconds)).find(|_| {
            self.step(input);
            done(&self.state)
        })
    }

    pub fn speed(&self) -> f64 {
        self.state.velocity.xz().length()
    }

    pub fn capsule(&self) -> Capsule {
        self.rules.hull(self.state.scale).capsule(self.state.position, self.state.crouched)
    }

    pub fn nearby(&mut self) -> Nearby<'_> {
        let surroundings =
            Surroundings { place: &self.place, crowd: &self.crowd, own_index: None, mask: 1, tick: self.tick };
        Nearby::new(surroundings, self.rules.tick_seconds, &mut self.candidates)
    }
}

pub fn highest(states: &[PawnState]) -> f64 {
    states.iter().map(|state| state.position.y).fold(f64::MIN, f64::max)
}
