//! Being carried, pushed and crushed.

use glam::{DAffine3, DVec3, Quat, Vec3, dvec3, vec3};
use std::f32::consts::TAU;
use surefoot_sim::level::{ColliderId, Edit, Motion};
use surefoot_sim::mover::Buttons;
use surefoot_tests::assert_near;
use surefoot_tests::scenes::{Scene, shuttle, track};
use surefoot_tests::walker::{NONE, Walker, forward, still};

fn deck(motion: Motion) -> Scene {
    Scene::default().block(dvec3(-4.0, -0.5, -4.0), dvec3(4.0, 0.0, 4.0)).last(|collider| collider.motion = motion)
}

#[test]
fn a_rider_keeps_its_place_on_the_deck() {
    let spin = track(4.0, |share| (Vec3::ZERO, Quat::from_rotation_y(TAU * share)));
    let motions = [
        shuttle(vec3(20.0, 0.0, 0.0), 4.0),
        shuttle(vec3(0.0, 60.0, 0.0), 4.0),
        shuttle(vec3(5.0, -9.0, 5.0), 2.0),
        spin,
    ];
    for (motion, scale) in motions.iter().flat_map(|motion| [(motion, 1.0), (motion, 0.05)]) {
        let Motion::Track(track) = motion else { unreachable!() };
        let start = track.pose_at(1.0 / 60.0).transform_point3(dvec3(2.0, 0.0, 1.0));
        let mut walker = Walker::new(&deck(motion.clone()), start).sized(scale).settled();
        let on_deck = |walker: &Walker| {
            track.pose_at(walker.tick.0 as f64 / 60.0).inverse().transform_point3(walker.state.position)
        };
        let start = on_deck(&walker);
        for _ in 0..600 {
            assert!(walker.step(still(NONE)).rode && walker.state.ground.is_some());
            assert_near!(on_deck(&walker).distance(start), 0.0, 1e-5);
        }
    }
}

#[test]
fn a_turning_deck_reports_the_turn() {
    let mut walker =
        Walker::new(&deck(track(4.0, |share| (Vec3::ZERO, Quat::from_rotation_y(TAU * share)))), DVec3::X).settled();
    assert_near!((0..60).map(|_| walker.step(still(NONE)).turn).sum(), std::f64::consts::FRAC_PI_2, 1e-5);
}

#[test]
fn a_jump_on_a_moving_deck_lands_where_it_began() {
    for travel in [vec3(60.0, 0.0, 0.0), vec3(0.0, 30.0, 0.0), vec3(0.0, -30.0, 0.0)] {
        let mut walker = Walker::new(&deck(shuttle(travel, 20.0)), DVec3::ZERO).settled();
        walker.run(still(NONE), 0.5);
        let start = walker.state.position;
        let states = walker.run(still(Buttons::JUMP), 2.0);
        assert_near!(walker.state.position.distance(start + travel.as_dvec3() * 0.2), 0.0, 0.01, "{travel}");
        assert_near!(states.iter().filter(|state| state.ground.is_none()).count() as f64, 40.0, 1.5, "{travel}");
    }
}

#[test]
fn a_moving_wall_pushes_at_any_speed() {
    for (speed, scale) in [(2.0, 1.0), (40.0, 1.0), (5.0, 0.05)] {
        let wall = Scene::floor(900.0).block(dvec3(-2.0, 0.0, -9.0), dvec3(-1.0, 3.0, 9.0));
        let mut walker =
            Walker::new(&wall.last(|it| it.motion = shuttle(Vec3::X * 5.0 * speed as f32, 10.0)), DVec3::ZERO)
                .sized(scale);
        walker.run(still(NONE), 2.0);
        assert_near!(walker.state.position.x, 2.0 * speed - 1.0 + 0.4 * scale, 2e-3);
        assert_eq!(walker.state.cues.crushes, 0);
    }
}

#[test]
fn a_crush_is_signalled_once_and_never_pushes_through_the_level() {
    let floor =
        Scene::default().quads([[(-9.0, -9.0), (9.0, -9.0), (9.0, 9.0), (-9.0, 9.0)].map(|(x, z)| dvec3(x, 0.0, z))]);
    let press = floor
        .block(dvec3(-3.0, 2.5, -3.0), dvec3(3.0, 6.0, 3.0))
        .last(|it| it.motion = shuttle(Vec3::NEG_Y * 2.5, 4.0));
    let mut walker = Walker::new(&press, DVec3::ZERO);
    assert!(walker.run(still(NONE), 4.0).iter().all(|state| state.position.length() < 0.01));
    assert_eq!((walker.state.cues.crushes, walker.state.crushed), (1, false));
}

#[test]
fn a_pawn_walks_onto_a_lift_that_is_level_with_the_floor_and_rides_it() {
    let lift = track(8.0, |share| (Vec3::Y * (share * 8.0 - 2.0).clamp(0.0, 3.0), Quat::IDENTITY));
    let mut walker = Walker::new(&deck(lift).block(dvec3(-9.0, -1.0, 4.0), dvec3(9.0, 0.0, 20.0)), DVec3::Z * 8.0);
    assert!(walker.run(forward(NONE), 1.5).iter().all(|state| state.position.y.abs() < 1e-6));
    walker.run(still(NONE), 4.0);
    assert_near!(walker.state.position.y, 3.0, 1e-5);
}

#[test]
fn a_driven_body_carries_and_a_fixed_one_that_is_moved_does_not() {
    for (motion, carried) in [(Motion::Driven, 3.0), (Motion::Fixed, 0.0)] {
        let mut walker = Walker::new(&deck(motion), DVec3::ZERO).settled();
        for tick in 1..=60 {
            let transform = DAffine3::from_translation(dvec3(f64::from(tick) * 0.05, -0.25, 0.0));
            walker.place.apply([Edit::Move(ColliderId(1), transform)].into_iter(), walker.tick + 1);
            walker.step(still(NONE));
        }
        assert_near!(walker.state.position.x, carried, 1e-9);
    }
}
