use glam::{DAffine3, DQuat, DVec3, dvec3};
use surefoot_session::PlaceId;
use surefoot_sim::level::{ColliderId, Edit, Shape, Simulator};
use surefoot_tests::assert_near;
use surefoot_tests::offline::Offline;
use surefoot_tests::scenes::Scene;

const CRATE: DVec3 = DVec3::splat(0.7);

fn dropped(waves: Option<f32>, size: DVec3, mass: f32, setup: &str) -> (Offline, ColliderId) {
    let scene = Scene::pool("pool", waves, 1.0).prop(dvec3(0.0, 1.0, -20.0), size, mass, Simulator::Server);
    (Offline::new(&scene, setup), scene.last_id())
}

#[test]
fn a_crate_floats_at_archimedes_draft_and_sleeps_whoever_simulates_it() {
    for setup in ["", "server.tickRate 30", "server.tickRate 128", "world.gravity 9.8", "world.water.samples 7"] {
        for (preset, density, mass) in
            [("lake", 1000.0, 30.0), ("mud", 1700.0, 30.0), ("oil", 900.0, 200.0), ("lake", 1000.0, 320.0)]
        {
            let scene = Scene::pool(preset, Some(0.0), 1.0)
                .prop(dvec3(-3.0, 1.0, -20.0), CRATE, mass, Simulator::Server)
                .prop(dvec3(3.0, 1.0, -20.0), CRATE, mass, Simulator::Client);
            let mut world = Offline::new(&scene, setup);
            world.run(if mass == 30.0 { 2.0 } else { 15.0 });
            let [server, client] = [4, 5].map(|id| 0.35 - world.prop(ColliderId(id)).translation.y);
            let draft = f64::from(mass) / (density * 0.49);
            assert_near!(server, draft, 0.02 * draft, "{mass} kg in {preset} with {setup}");
            assert_eq!(server, client);
            world.run(1.0);
            assert!(world.sleeps(ColliderId(4)) && world.sleeps(ColliderId(5)));
        }
    }
}

#[test]
fn within_two_seconds_a_crate_follows_the_waves_own_height_and_slope() {
    for preset in ["pool", "lake", "ocean"] {
        let scene = Scene::pool(preset, None, 1.0).prop(dvec3(0.0, 1.0, -20.0), CRATE, 30.0, Simulator::Server);
        let mut world = Offline::new(&scene, "");
        world.run(2.0);
        let [mut bob, mut wave, mut heel, mut slope, mut error] = [0.0f64; 5];
        for _ in 0..600 {
            world.run(1.0 / 60.0);
            let pose = world.prop(scene.last_id());
            let (swell, height) =
                (world.0.water_at(pose.translation).unwrap().1, pose.translation.y - 0.35 + 30.0 / 490.0);
            (bob, wave, error) =
                (bob.max(height.abs()), wave.max(swell.height.abs()), error.max((height - swell.height).abs()));
            (heel, slope) =
                (heel.max(pose.matrix3.y_axis.angle_between(DVec3::Y)), slope.max(swell.slope.length().atan()));
        }
        assert!((0.6 * wave..1.15 * wave).contains(&bob) && error < 0.5 * wave, "{preset}: {bob} {error} on {wave}");
        assert!((0.5 * slope..1.15 * slope).contains(&heel), "{preset}: {heel} on {slope}");
    }
}

#[test]
fn a_ball_floats_on_the_cap_that_displaces_its_weight() {
    for draft in [0.1f32, 0.3, 0.7] {
        let mass = 1000.0 * std::f32::consts::PI * draft * draft * (1.5 - draft) / 3.0;
        let scene =
            Scene::pool("lake", Some(0.0), 1.0).prop(dvec3(0.0, 1.0, -20.0), DVec3::ONE, mass, Simulator::Server);
        let scene = scene.last(|it| it.shape = Shape::Sphere { radius: 0.5 }.share().unwrap());
        let mut world = Offline::new(&scene, "");
        world.run(10.0);
        assert_near!(0.5 - world.prop(scene.last_id()).translation.y, f64::from(draft), 0.02 * f64::from(draft));
    }
}

#[test]
fn a_dense_prop_sinks_and_sleeps_on_the_bottom_under_waves() {
    let (mut world, id) = dropped(Some(0.5), CRATE, 900.0, "");
    world.run(6.0);
    assert_near!(world.prop(id).translation.y, -5.65, 0.01);
    assert!(world.sleeps(id));
}

#[test]
fn very_light_very_small_and_very_large_props_are_stable() {
    for (side, density) in [(0.7, 1.0), (0.05, 5.0), (0.02, 500.0), (0.01, 50.0), (5.0, 0.5), (8.0, 300.0)] {
        for rate in [30, 60] {
            let (mut world, id) = dropped(
                Some(0.0),
                DVec3::splat(side),
                (density * side * side * side) as f32,
                &format!("server.tickRate {rate}"),
            );
            world.run(15.0);
            let pose = world.prop(id);
            assert_near!(
                pose.translation.y,
                side * (0.5 - density / 1000.0),
                0.002 + 0.005 * side,
                "{side} m of {density} at {rate}"
            );
            assert!(
                world.sleeps(id) && pose.translation.distance(dvec3(0.0, 0.0, -20.0)) < 3.0,
                "{side} m of {density}"
            );
        }
    }
}

#[test]
fn a_plunge_throws_a_crate_less_than_a_metre_clear_and_a_plank_ends_up_flat() {
    let scene = Scene::pool("pool", Some(0.0), 1.0)
        .prop(dvec3(9.0, -4.0, -20.0), CRATE, 30.0, Simulator::Server)
        .prop(dvec3(0.0, 2.0, -20.0), dvec3(0.4, 3.0, 0.1), 50.0, Simulator::Server)
        .last(|it| it.transform *= DAffine3::from_quat(DQuat::from_rotation_x(0.1)));
    let mut world = Offline::new(&scene, "");
    let heights = (0..600).map(|_| {
        world.run(1.0 / 60.0);
        world.prop(ColliderId(4)).translation.y - 0.35
    });
    assert!(heights.fold(f64::MIN, f64::max) < 1.0);
    assert_near!(world.prop(scene.last_id()).matrix3.z_axis.y.abs(), 1.0, 1e-3);
}

#[test]
fn a_sleeper_wakes_only_for_a_change_past_the_threshold() {
    // The crate's draft is 6.1 cm, and 15% of that is 9 mm.
    for (rise, wakes) in [(0.007, false), (0.012, true), (-0.012, true)] {
        let (mut world, id) = dropped(Some(0.0), CRATE, 30.0, "");
        world.run(4.0);
        let before = world.prop(id).translation.y;
        world.server().edit(
            PlaceId::DEFAULT,
            vec![Edit::Move(ColliderId(3), DAffine3::from_translation(dvec3(0.0, rise - 3.0, -20.0)))],
        );
        world.run(2.0);
        assert_near!(world.prop(id).translation.y - before, if wakes { rise } else { 0.0 }, 0.001);
    }
    for (height, sleeps) in [(0.01, true), (0.3, false)] {
        let (mut world, id) = dropped(Some(height), CRATE, 30.0, "");
        world.run(4.0);
        assert!((0..300).all(|_| {
            world.run(1.0 / 60.0);
            world.sleeps(id) == sleeps
        }));
    }
}
