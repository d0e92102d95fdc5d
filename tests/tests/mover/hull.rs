//! Crouching, scale, and getting out of things.

use glam::{DAffine3, DVec3, dvec3};
use surefoot_sim::collision::{Capsule, Occupant};
use surefoot_sim::level::Shape;
use surefoot_sim::mover::Buttons;
use surefoot_tests::assert_near;
use surefoot_tests::scenes::{Scene, terrain_height};
use surefoot_tests::walker::{NONE, Walker, forward, heading, highest, still};

/// A roof at `clearance` over z from -4 to 0.
fn tunnel(clearance: f64) -> Scene {
    Scene::floor(100.0).block(dvec3(-9.0, clearance, -4.0), dvec3(9.0, 5.0, 0.0))
}

#[test]
fn a_crouched_pawn_fits_a_tunnel_and_stands_only_where_there_is_room() {
    let mut walker = Walker::new(&tunnel(0.92), DVec3::Z * 2.0);
    walker.run(forward(NONE), 1.0);
    assert_near!(walker.state.position.z, 0.4, 1e-3);
    walker.run(forward(Buttons::CROUCH), 1.0);
    for state in walker.run(forward(NONE), 3.0) {
        assert!(state.crouched || state.position.z < -4.38, "it stood up at {}", state.position);
        assert_near!(state.position.y, 0.0, 1e-6);
    }
    assert!(!walker.state.crouched);
}

#[test]
fn standing_up_needs_the_whole_height() {
    for (clearance, stands) in [(1.82, false), (1.826, false), (1.83, true)] {
        let mut walker = Walker::new(&tunnel(clearance), DVec3::Z);
        walker.run(forward(Buttons::CROUCH), 1.5);
        walker.run(still(NONE), 1.0);
        assert_eq!(!walker.state.crouched, stands, "under {clearance} m");
        assert_near!(walker.state.position.y, 0.0, 2e-3);
    }
}

#[test]
fn crouching_in_the_air_raises_the_feet_and_standing_lowers_them() {
    let mut walker = Walker::new(&Scene::floor(10.0), DVec3::ZERO).settled();
    walker.step(still(Buttons::JUMP));
    assert_near!(highest(&walker.run(still(Buttons::CROUCH), 0.4)), 1.143 + 0.915, 1e-4);
    assert_near!(walker.step(still(NONE)).tuck, -0.915, 1e-9);
}

#[test]
fn a_scaled_pawn_moves_at_its_scale_unless_the_rule_is_off() {
    for (scale, scaled) in
        [0.01, 0.02, 0.05, 0.5, 3.0, 100.0].into_iter().flat_map(|scale| [(scale, true), (scale, false)])
    {
        let mut walker =
            Walker::new(&Scene::floor(20000.0), DVec3::ZERO).ruled(128, |rules| rules.scale_movement = scaled);
        walker.state.wanted_scale = scale;
        let pace = if scaled { scale } else { 1.0 };
        assert!(walker.run(forward(NONE), 1.0).iter().all(|state| state.ground.is_some()));
        assert_near!(walker.speed() / pace, 5.08, 1e-9);
        assert_near!(walker.capsule().radius, 0.4 * scale, 1e-12);
        assert_near!(highest(&walker.run(still(Buttons::JUMP), 8.0)) / pace, 1.143, 0.015, "scale {scale}");
        assert_near!(walker.state.position.y / scale, 0.0, 1e-6);
    }
}

#[test]
fn growing_in_a_tight_place_waits_for_room_and_crosses_no_wall() {
    let corner = |x: f64, y: f64, z: f64| dvec3(x * 1.5, y * 4.0, z * 6.0);
    let wall = |x| [corner(x, 0.0, -1.0), corner(x, 1.0, -1.0), corner(x, 1.0, 1.0), corner(x, 0.0, 1.0)];
    let roof = [corner(-1.0, 1.0, -1.0), corner(1.0, 1.0, -1.0), corner(1.0, 1.0, 1.0), corner(-1.0, 1.0, 1.0)];
    let corridor = Scene::floor(2000.0).quads([wall(-1.0), wall(1.0), roof]);
    for x in [0.0, 1.1] {
        let mut walker = Walker::new(&corridor, DVec3::X * x).settled();
        walker.state.wanted_scale = 100.0;
        walker.run(still(NONE), 1.0);
        let capsule = walker.capsule();
        assert!(
            walker.state.scale > 1.7 && capsule.bounds().max.y < 4.01 && capsule.base.x.abs() + capsule.radius < 1.51,
            "{capsule:?}"
        );
        walker.run(forward(NONE), 4.0);
        assert_eq!(walker.state.scale, 100.0, "it grows once it is out");
    }
}

#[test]
fn a_giant_and_a_mouse_cross_rough_ground_on_their_feet() {
    for (scale, seconds) in [(100.0, 0.2), (20.0, 0.7), (0.01, 20.0)] {
        let mut walker =
            Walker::new(&Scene::terrain(256), dvec3(-60.0, terrain_height(-60.0, 60.0) + 0.2, 60.0)).settled();
        walker.state.wanted_scale = scale;
        walker = walker.settled();
        let states = walker.run(heading(-45.0, Buttons::SPRINT), seconds);
        assert!(states.iter().all(|state| state.ground.is_some() && state.scale == scale), "scale {scale}");
        assert_near!(walker.speed() / scale, 10.16, 1e-6);
    }
}

#[test]
fn a_pawn_put_inside_something_comes_out_nearby() {
    let at = |y: f64| DAffine3::from_translation(DVec3::Y * y);
    let solids = [
        (Scene::default().block(dvec3(-9.0, -0.5, -9.0), dvec3(9.0, 0.5, 9.0)), 0.5),
        (Scene::default().block(dvec3(-9.0, -9.0, -9.0), dvec3(9.0, 3.0, 9.0)), 3.0),
        (Scene::default().height_map(DVec3::ZERO, 16, |_, _| 1.0), 1.0),
        (Scene::default().with(Shape::Cylinder { radius: 9.0, height: 5.0 }, at(0.0)), 2.5),
        (Scene::default().with(Shape::HalfSpace { normal: glam::Vec3::Y, distance: 0.0 }, at(30.0)), 30.0),
    ];
    for (scene, top) in solids {
        let mut walker = Walker::new(&scene, dvec3(0.2, 0.0, 0.1));
        walker.step(still(NONE));
        assert!(
            walker.state.position.distance(dvec3(0.2, top, 0.1)) < 1e-5 && walker.state.ground.is_some(),
            "{:?}",
            walker.state
        );
    }
}

#[test]
fn another_pawn_blocks_unless_the_rule_is_off() {
    for collides in [true, false] {
        let mut walker =
            Walker::new(&Scene::floor(100.0), DVec3::Z * 3.0).ruled(60, |rules| rules.player_collision = collides);
        walker
            .crowd
            .rebuild([Occupant { capsule: Capsule::standing_at(DVec3::ZERO, 0.4, 1.83), layers: 1 }].into_iter());
        walker.run(forward(NONE), 2.0);
        assert_eq!((walker.state.position.z - 0.8).abs() < 1e-3, collides);
    }
}

#[test]
fn a_collider_on_another_layer_is_passed_through() {
    let mut walker = Walker::new(&tunnel(0.0).last(|collider| collider.layers = 2), DVec3::Z * 2.0);
    walker.run(forward(NONE), 2.0);
    assert!(walker.state.position.z < -5.0);
}
