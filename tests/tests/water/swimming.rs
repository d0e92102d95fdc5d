use glam::{DVec2, DVec3, dvec3};
use surefoot_sim::mover::{Buttons, Input};
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{NONE, Walker, forward, heading, highest, still};

fn swimmer(preset: &str, height: f64) -> Walker {
    Walker::new(&Scene::pool(preset, Some(0.0), 0.3), dvec3(0.0, height, -5.0))
}

#[test]
fn the_level_counts_feet_waist_and_eyes_and_a_small_wave_cannot_flicker_it() {
    for (depth, level) in [(-0.2, 0), (0.2, 1), (0.8, 1), (1.05, 2), (1.5, 2), (1.75, 3)] {
        let scene = Scene::floor(50.0).water(dvec3(-9.0, -0.5, -9.0), dvec3(9.0, depth, 9.0), "lake", Some(0.0));
        assert_eq!(Walker::new(&scene, DVec3::ZERO).run(still(NONE), 0.5)[29].water_level(), level, "{depth}");
    }
    for (band, flickers) in [(0.08, false), (0.0, true)] {
        let scene = Scene::floor(50.0).water(dvec3(-9.0, 0.0, -9.0), dvec3(9.0, 0.915, 9.0), "lake", Some(0.15));
        let states =
            Walker::new(&scene, DVec3::ZERO).ruled(60, |rules| rules.water_hysteresis = band).run(still(NONE), 20.0);
        assert_eq!(states.iter().any(|state| state.water_level() != states[0].water_level()), flickers);
    }
}

#[test]
fn a_swimmer_reaches_each_cap_where_it_looks() {
    for rate in [30, 60, 128] {
        for (buttons, speed) in [(NONE, 4.064), (Buttons::SPRINT, 8.128)] {
            let mut walker = swimmer("lake", -3.0).ruled(rate, |_| {});
            walker.run(Input::new(DVec2::NEG_Y, 0.0, -0.2, buttons), 1.0);
            assert_near!(walker.state.velocity.distance(dvec3(0.0, -0.2f64.sin(), -0.2f64.cos()) * speed), 0.0, 1e-3);
        }
    }
    let mut walker = swimmer("lake", -5.0);
    assert!(
        walker.run(still(Buttons::JUMP), 1.0).iter().all(|state| state.velocity.y == 2.54 && state.cues.jumps == 0)
    );
    walker.run(still(Buttons::CROUCH), 0.5);
    assert_near!(walker.state.velocity.y, -4.064, 1e-6);
}

#[test]
fn each_presets_density_decides_whether_a_swimmer_sinks_hangs_or_rises() {
    let densities = [
        ("lake", 1000.0),
        ("pool", 1000.0),
        ("river", 1000.0),
        ("ocean", 1025.0),
        ("baltic", 1005.0),
        ("silt", 1010.0),
        ("mud", 1700.0),
        ("stylized", 1060.0),
        ("swamp", 960.0),
        ("oil", 900.0),
        ("quicksand", 2000.0),
    ];
    for (preset, density) in densities {
        let (states, lift) = (swimmer(preset, -4.0).run(still(NONE), 1.5), 20.32 * (density / 1000.0 - 1.0f64));
        assert_near!(states[0].velocity.y, lift / 60.0, 1e-9, "{preset}");
        assert_near!(states[89].velocity.y, (lift / 4.0).clamp(-1.27, 1.27), 0.003, "{preset}");
    }
    let heavy = swimmer("ocean", -3.0).ruled(60, |rules| rules.player_density = 2050.0).run(still(NONE), 0.1);
    assert_near!(heavy[0].velocity.y, -20.32 / 2.0 / 60.0, 1e-9);
}

#[test]
fn lift_ends_when_the_eyes_are_out_and_never_drags_a_faster_swimmer() {
    for preset in ["ocean", "quicksand"] {
        let mut walker = swimmer(preset, -3.0);
        let states = walker.run(still(NONE), 20.0);
        assert_eq!(
            (walker.state.water_level(), walker.state.velocity, highest(&states)),
            (2, DVec3::ZERO, walker.state.position.y)
        );
    }
    let mut walker = swimmer("mud", -5.0);
    walker.state.velocity.y = 6.0;
    walker.step(still(NONE));
    assert_near!(walker.state.velocity.y, 6.0 * (1.0 - 4.0 / 60.0), 1e-9);
}

#[test]
fn water_is_never_ground() {
    let mut walker = Walker::new(&Scene::pool("lake", None, 0.3), dvec3(0.0, 0.3, 0.5));
    walker.run_until(forward(NONE), 2.0, |state| state.water_level() > 0).unwrap();
    let cues = walker.state.cues;
    assert!(walker.run(forward(NONE), 5.0).iter().all(|state| state.ground.is_none()));
    assert_eq!((walker.state.cues.footsteps, walker.state.cues.landings), (cues.footsteps, cues.landings));
}

#[test]
fn wading_is_slower_the_deeper_it_is() {
    for depth in [0.3, 0.8] {
        let scene = Scene::floor(90.0).water(dvec3(-40.0, 0.0, -40.0), dvec3(40.0, depth, 40.0), "lake", Some(0.0));
        let mut walker = Walker::new(&scene, DVec3::ZERO);
        walker.run(forward(NONE), 2.0);
        assert_near!(walker.speed(), 5.08 * 10.0 / (10.0 + 4.0 * depth / 0.915), 1e-6);
        assert!(walker.state.ground.is_some() && walker.state.cues.footsteps > 2);
    }
}

#[test]
fn a_swimmer_climbs_a_bank_if_and_only_if_it_is_within_reach() {
    for (rate, scale, degrees) in
        [(60, 1.0, 180.0), (30, 1.0, 140.0), (128, 1.0, 200.0), (60, 0.2, 180.0), (60, 3.0, 170.0)]
    {
        for (bank, climbs) in [(-0.3, true), (0.0, true), (0.3, true), (0.78, true), (0.85, false), (2.0, false)] {
            let scene = Scene::pool("lake", Some(0.0), bank * scale);
            let mut walker = Walker::new(&scene, dvec3(0.0, -1.3, -2.0) * scale).ruled(rate, |_| {}).sized(scale);
            let states = walker.run(heading(degrees, NONE), 2.0);
            let case = format!("{bank} at {rate} Hz and scale {scale}: {:?}", walker.state);
            assert_eq!(walker.state.position.z > scale && walker.state.ground.is_some(), climbs, "{case}");
            assert!(highest(&states) < if climbs { (bank + 0.05) * scale } else { -1.2 * scale }, "{case}");
        }
    }
}

#[test]
fn a_beach_and_a_flight_of_stairs_lead_in_and_out() {
    let steps = (0..10).map(f64::from).fold(Scene::default(), |scene, step| {
        scene.block(dvec3(-9.0, -9.0, -30.0), dvec3(9.0, 0.45 * step - 3.6, 14.0 - 1.4 * step))
    });
    for shore in [Scene::slope(12.0, 200.0), Scene::slope(35.0, 200.0), steps] {
        let scene = shore.water(dvec3(-50.0, -0.1, -50.0), dvec3(50.0, 0.0, 50.0), "lake", None);
        let mut walker = Walker::new(&scene, dvec3(0.0, 5.0, -3.0)).settled();
        walker.run_until(Input::new(DVec2::NEG_Y, 3.1, -0.5, NONE), 6.0, |state| state.water_level() == 3).unwrap();
        walker.run_until(forward(NONE), 6.0, |state| state.position.z < -3.0).unwrap();
        assert!(walker.state.ground.is_some() && walker.state.water_level() == 0);
    }
}
