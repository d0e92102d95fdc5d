//! Walks a pawn over a floor and up a step, and prints where it is.

use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Crowd, Place, Surroundings};
use surefoot_sim::glam::{DAffine3, DVec2, DVec3, Vec3, dvec3, vec3};
use surefoot_sim::level::{Collider, ColliderId, Edit, LevelError, Shape};
use surefoot_sim::mover::{self, Buttons, Input, MoveRules, PawnState, Rules};

const TICK_RATE: u32 = 60;

fn block(name: &str, size: Vec3, centre: DVec3) -> Result<Edit, LevelError> {
    let shape = Shape::Box { size }.share()?;
    Ok(Edit::Put(Collider::new(ColliderId::of(name, 0), shape, DAffine3::from_translation(centre))))
}

fn main() -> Result<(), LevelError> {
    // The floor's top is at height 0. The step is 0.3 m high, and begins 2 m ahead.
    let floor = block("floor", vec3(20.0, 1.0, 20.0), dvec3(0.0, -0.5, 0.0))?;
    let step = block("step", vec3(4.0, 0.3, 6.0), dvec3(0.0, 0.15, -5.0))?;
    let mut place = Place::default();
    if let Some((_, refusal)) = place.apply([floor, step].into_iter(), Tick(0)).pop() {
        return Err(refusal);
    }

    let rules = Rules::new(MoveRules::default(), TICK_RATE);
    let forward = Input::new(DVec2::NEG_Y, 0.0, 0.0, Buttons::empty());
    let mut pawn = PawnState::at(DVec3::ZERO);
    // The crowd would hold any other pawns. The candidates are buffers that every step reuses.
    let (crowd, mut candidates) = (Crowd::default(), Candidates::default());

    for tick in 1..=60 {
        let surroundings = Surroundings { place: &place, crowd: &crowd, own_index: None, mask: 1, tick: Tick(tick) };
        mover::step(&mut pawn, &forward, &rules, surroundings, &mut candidates);
        if tick % 10 == 0 {
            println!("tick {tick}: feet at {:.2}, moving at {:.2} m/s", pawn.position, pawn.velocity.length());
        }
    }
    Ok(())
}
