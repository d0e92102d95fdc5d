//! Ladders and jump pads.

use glam::{DVec2, DVec3, dvec3, vec3};
use surefoot_sim::level::Surface;
use surefoot_sim::mover::{Buttons, Input};
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{NONE, Walker, forward, highest, still};

/// A 5 m tower beyond z = 0, with a ladder on its near face.
fn tower() -> Scene {
    let scene = Scene::floor(100.0).block(dvec3(-9.0, 0.0, -9.0), dvec3(9.0, 5.0, 0.0));
    scene.block(dvec3(-0.5, 0.0, 0.0), dvec3(0.5, 5.0, 0.1)).surfaced(Surface { climbable: true, ..Surface::DEFAULT })
}

fn halfway_up() -> Walker {
    let mut walker = Walker::new(&tower(), DVec3::Z * 2.0);
    walker.run_until(forward(NONE), 3.0, |state| state.position.y > 2.5).expect("it climbs");
    walker
}

#[test]
fn a_ladder_is_climbed_at_its_speed_and_left_at_the_top() {
    for (scale, rate) in [(1.0, 30), (1.0, 60), (1.0, 128), (0.1, 60), (10.0, 60)] {
        let mut walker = Walker::new(&tower().scaled(scale), DVec3::Z * 2.0 * scale).sized(scale).ruled(rate, |_| {});
        walker.run(forward(NONE), 1.0);
        assert!(walker.state.ladder.is_some());
        assert_near!(walker.state.velocity.y / scale, 3.0, 1e-9);
        walker.run(forward(NONE), 2.0);
        assert!(walker.state.ground.is_some() && walker.state.position.z < -scale, "{:?}", walker.state);
        assert_near!(walker.state.position.y / scale, 5.0, 1e-5);
    }
}

#[test]
fn a_plain_wall_is_not_climbed() {
    assert_near!(highest(&Walker::new(&tower(), dvec3(3.0, 0.0, 2.0)).run(forward(NONE), 2.0)), 0.0, 1e-9);
}

#[test]
fn a_pawn_hangs_on_a_ladder_and_climbs_down_by_backing_or_looking_down() {
    let mut walker = halfway_up();
    let held = walker.state.position;
    assert!(walker.run(still(NONE), 1.0).iter().all(|state| state.position.distance(held) < 1e-9));
    for input in [Input::new(DVec2::Y, 0.0, 0.0, NONE), Input::new(DVec2::NEG_Y, 0.0, -1.5, NONE)] {
        let mut walker = halfway_up();
        let states = walker.run(input, 2.0);
        assert!(states.iter().all(|state| state.velocity.y >= -3.0 - 1e-9), "it fell");
        assert!(walker.state.ground.is_some() && walker.state.ladder.is_none() && walker.state.position.y < 1e-6);
    }
}

#[test]
fn backing_off_the_top_takes_hold_of_the_ladder() {
    for (tilt, buttons) in [(1.0, NONE), (0.3, NONE), (1.0, Buttons::CROUCH), (1.0, Buttons::SPRINT)] {
        let mut walker = Walker::new(&tower(), dvec3(0.0, 5.0, -2.0));
        let input = Input::new(DVec2::Y * tilt, 0.1, 0.0, buttons);
        walker.run_until(input, 9.0, |state| state.velocity.y < -3.0 - 1e-9 || state.position.y < 1e-6);
        assert!(walker.state.velocity.y >= -3.0 - 1e-9, "it fell at {tilt}, {buttons:?}");
        walker.run(input, 0.1);
        assert!(walker.state.position.y < 1e-6 && walker.state.cues.landings == 0);
    }
}

#[test]
fn jumping_pushes_off_a_ladder() {
    let mut walker = halfway_up();
    walker.run(still(Buttons::JUMP), 2.0);
    assert!(walker.state.position.z > 2.5 && walker.state.ground.is_some());
}

#[test]
fn a_jump_pad_throws_along_its_ballistic_arc() {
    for (launch, run) in [(vec3(0.0, 12.0, 0.0), dvec3(0.0, 0.0, -5.08)), (vec3(4.0, 12.0, 0.0), dvec3(4.0, 0.0, 0.0))]
    {
        let scene = Scene::floor(100.0)
            .block(dvec3(-1.0, 0.0, -1.0), dvec3(1.0, 0.1, 0.0))
            .surfaced(Surface { launch, ..Surface::DEFAULT });
        let mut walker = Walker::new(&scene, DVec3::Z * 3.0);
        walker.run_until(forward(NONE), 2.0, |state| state.ground.is_none()).unwrap();
        let start = walker.state.position;
        walker.run(still(Buttons::JUMP), 0.5);
        let expected = start + run * 0.5 + DVec3::Y * (12.0 * 0.5 - 0.5 * 20.32 * 0.25);
        assert_near!(walker.state.position.distance(expected), 0.0, 1e-6);
    }
}
