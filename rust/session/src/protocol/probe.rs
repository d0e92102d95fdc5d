//! Tells whether two builds move pawns alike, by trying it. Their version numbers would say less.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3, dvec3};
use std::sync::LazyLock;
use surefoot_sim::Tick;
use surefoot_sim::collision::{Crowd, Place, Surroundings};
use surefoot_sim::level::{Collider, ColliderId, Edit, Shape};
use surefoot_sim::mover::{self, Buttons, Input, PawnState, Rules};

/// A hash of the path that a pawn takes over a step, up a ramp and along a wall.
pub static MOVEMENT: LazyLock<u64> = LazyLock::new(|| {
    let cube = Shape::Box { size: Vec3::splat(20.0) }.share().expect("a cube is a shape");
    let blocks = [
        (dvec3(0.0, -10.0, 0.0), 0.0),
        (dvec3(0.0, -9.7, -12.0), 0.0),
        (dvec3(0.0, -8.0, -17.0), 0.3),
        (dvec3(-12.0, 0.0, -9.0), 0.0),
    ];
    let edits = blocks.into_iter().enumerate().map(|(index, (centre, tilt))| {
        let transform = DAffine3::from_rotation_translation(DQuat::from_rotation_x(tilt), centre);
        Edit::Put(Collider::new(ColliderId(index as u64 + 1), cube.clone(), transform))
    });
    let (mut place, crowd, rules) = (Place::default(), Crowd::default(), Rules::new(Default::default(), 60));
    place.apply(edits, Tick(0));
    let (mut state, mut candidates) = (PawnState::at(DVec3::ZERO), Default::default());
    (1..240).fold(0, |hash, tick| {
        let input = Input::new(DVec2::NEG_Y, 0.2, 0.0, Buttons::from_bits_retain(tick as u32 / 30));
        let surroundings = Surroundings { place: &place, crowd: &crowd, own_index: None, mask: 1, tick: Tick(tick) };
        mover::step(&mut state, &input, &rules, surroundings, &mut candidates);
        xxhash_rust::xxh3::xxh3_64_with_seed(state.position.to_array().map(f64::to_le_bytes).as_flattened(), hash)
    })
});
