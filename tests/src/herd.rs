//! Pawns that walk in circles, spread over a scene: the load that benchmarks put on every mover alike.

use crate::scenes::Scene;
use crate::walker::Walker;
use glam::{DVec2, DVec3, dvec3};
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Crowd, Occupant, Place, Surroundings};
use surefoot_sim::mover::{self, Buttons, Input, PawnState, Rules};

/// In radians a tick. At walking speed that is a circle of 5 m radius.
pub const TURN_RATE: f64 = 1.0 / 60.0;

pub fn yaw(pawn: usize, tick: u64) -> f64 {
    pawn as f64 * 2.4 + tick as f64 * TURN_RATE
}

/// Places on the ground, on a square grid `width` metres across.
pub fn starts(scene: &Scene, count: usize, width: f64) -> Vec<DVec3> {
    let side = (count as f64).sqrt().ceil() as usize;
    let coordinate = |index: usize| ((index as f64 + 0.5) / side as f64 - 0.5) * width;
    let mut walker = Walker::new(scene, DVec3::ZERO);
    let starts = (0..count).map(|index| {
        let top = dvec3(coordinate(index % side), 2.9, coordinate(index / side));
        walker.state = PawnState::at(walker.nearby().ray(top, DVec3::NEG_Y * 9.0).map_or(top, |hit| hit.point));
        walker.run(Input::default(), 0.5);
        walker.state.position + DVec3::Y * 0.02
    });
    starts.collect()
}

pub struct Herd {
    pub pawns: Vec<PawnState>,
    pub buttons: Buttons,
    /// If not, all walk toward -z.
    pub circles: bool,
    pub rules: Rules,
    place: Place,
    crowd: Crowd,
    candidates: Candidates,
    tick: Tick,
}

impl Herd {
    pub fn new(scene: &Scene, starts: &[DVec3]) -> Self {
        let (pawns, rules) = (starts.iter().copied().map(PawnState::at).collect(), Rules::new(Default::default(), 60));
        let (crowd, candidates) = Default::default();
        Self {
            pawns,
            buttons: Buttons::empty(),
            circles: true,
            rules,
            place: scene.place(),
            crowd,
            candidates,
            tick: Tick(0),
        }
    }

    /// As a server does it, with pawns blocking each other.
    pub fn tick(&mut self) {
        self.tick = self.tick + 1;
        let occupant = |pawn: &PawnState| Occupant {
            capsule: self.rules.hull(pawn.scale).capsule(pawn.position, pawn.crouched),
            layers: 1,
        };
        self.crowd.rebuild(self.pawns.iter().map(occupant));
        for (index, pawn) in self.pawns.iter_mut().enumerate() {
            let input =
                Input::new(DVec2::NEG_Y, if self.circles { yaw(index, self.tick.0) } else { 0.0 }, 0.0, self.buttons);
            let surroundings = Surroundings {
                place: &self.place,
                crowd: &self.crowd,
                own_index: Some(index as u32),
                mask: 1,
                tick: self.tick,
            };
            mover::step(pawn, &input, &self.rules, surroundings, &mut self.candidates);
            self.crowd.update(index, occupant(pawn));
        }
    }
}
