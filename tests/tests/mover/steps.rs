//! Risers, stairs, lips and railings.

use glam::{DAffine3, DQuat, DVec3, dvec3};
use surefoot_sim::level::Shape;
use surefoot_sim::mover::Buttons;
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{NONE, Walker, forward, heading, highest, still};

const WIDE: f64 = 400.0;

/// A profile of (z, y) points, drawn out along x as one mesh.
fn extruded(profile: &[(f64, f64)]) -> Scene {
    let corner = |x, (z, y): (f64, f64)| dvec3(x, y, z);
    Scene::default().quads(
        profile
            .windows(2)
            .map(|ends| [corner(-WIDE, ends[0]), corner(WIDE, ends[0]), corner(WIDE, ends[1]), corner(-WIDE, ends[1])]),
    )
}

/// A riser at z = 0 that is climbed toward -z.
fn riser(height: f64, as_mesh: bool) -> Scene {
    match as_mesh {
        true => extruded(&[(WIDE, 0.0), (0.0, 0.0), (0.0, height), (-WIDE, height)]),
        false => Scene::floor(2.0 * WIDE).block(dvec3(-WIDE, -1.0, -WIDE), dvec3(WIDE, height, 0.0)),
    }
}

/// `count` steps from z = 0 toward -z, then a landing.
fn stairs(rise: f64, tread: f64, count: u32, as_mesh: bool) -> Scene {
    let steps = (0..count).map(|step| (-f64::from(step) * tread, f64::from(step) * rise));
    if as_mesh {
        let treads = steps.flat_map(|(z, y)| [(z, y), (z, y + rise)]);
        return extruded(
            &[(WIDE, 0.0)].into_iter().chain(treads).chain([(-WIDE, f64::from(count) * rise)]).collect::<Vec<_>>(),
        );
    }
    steps.fold(Scene::floor(2.0 * WIDE), |scene, (z, y)| scene.block(dvec3(-WIDE, y, -WIDE), dvec3(WIDE, y + rise, z)))
}

#[test]
fn a_riser_is_climbed_if_and_only_if_it_is_within_the_step_height() {
    let heights =
        [0.01, 0.03, 0.05, 0.08, 0.15, 0.25, 0.39, 0.4, 0.41, 0.48, 0.499, 0.5, 0.501, 0.51, 0.54, 0.6, 0.8, 0.95];
    for (height, as_mesh, scale) in cases3(&heights, &[false, true], &[0.01, 0.1, 1.0, 7.0, 100.0]) {
        let scene = riser(height, as_mesh).scaled(scale);
        for (degrees, speed, rate) in
            cases3(&[0.0f64, 20.0, 45.0, 70.0, 85.0], &[0.6, 5.08, 10.16, 40.0], &[30, 60, 128])
        {
            let start = DVec3::Z * (0.45 + 0.1 * speed * degrees.to_radians().cos()) * scale;
            let mut walker = Walker::new(&scene, start).sized(scale).ruled(rate, |rules| rules.max_speed = speed);
            let seconds = 0.5 + 0.7 / (speed * degrees.to_radians().cos());
            let states = walker.run(heading(degrees, NONE), seconds);
            let case = format!("{height} m, mesh {as_mesh}, scale {scale}, {degrees}°, {speed} m/s, {rate} Hz");
            assert!(states.iter().all(|state| state.ground.is_some()), "it left the ground: {case}");
            assert_near!(highest(&states) / scale, if height <= 0.5 { height } else { 0.0 }, 1e-4, "{case}");
            if height <= 0.5 {
                assert!(walker.state.position.z < 0.0, "it stopped at the edge: {case}");
                assert!(
                    states.windows(2).all(|pair| pair[1].velocity.length() >= pair[0].velocity.length() * 0.999),
                    "it slowed: {case}"
                );
            }
        }
    }
}

fn cases3<A: Copy, B: Copy, C: Copy>(a: &[A], b: &[B], c: &[C]) -> Vec<(A, B, C)> {
    a.iter().flat_map(|&a| b.iter().flat_map(move |&b| c.iter().map(move |&c| (a, b, c)))).collect()
}

#[test]
fn the_step_height_is_a_rule() {
    for (limit, height) in
        [0.0, 0.02, 0.2, 0.4572, 1.0].into_iter().flat_map(|limit| [(limit, limit), (limit, limit + 0.01)])
    {
        let mut walker = Walker::new(&riser(height, false), DVec3::Z).ruled(60, |rules| rules.step_height = limit);
        walker.run(forward(NONE), 1.0);
        assert_eq!(walker.state.position.z < 0.0, height <= limit, "{height} m with a limit of {limit} m");
    }
}

#[test]
fn stairs_are_walked_at_full_speed_both_ways_with_the_feet_on_every_step() {
    let flights = [(0.1, 0.3), (0.18, 0.28), (0.2032, 0.3048), (0.25, 0.25), (0.4064, 0.4064), (0.5, 0.5), (0.5, 1.0)];
    for ((rise, tread), as_mesh, rate) in cases3(&flights, &[false, true], &[30, 60, 128]) {
        for (buttons, speed, degrees) in
            [(NONE, 5.08, 0.0), (Buttons::SPRINT, 10.16, 0.0), (Buttons::SPRINT, 10.16, 40.0)]
        {
            let scene = stairs(rise, tread, 12, as_mesh);
            for (start, turn, end) in
                [(dvec3(0.0, 0.0, 5.0), 0.0, 12.0), (dvec3(0.0, 12.0 * rise, -12.0 * tread - 5.0), 180.0, 0.0)]
            {
                let case = format!("{rise} by {tread}, mesh {as_mesh}, {rate} Hz, {speed} m/s, {}°", degrees + turn);
                let mut walker = Walker::new(&scene, start).ruled(rate, |_| {});
                walker.run(heading(degrees + turn, buttons), 0.3);
                let states = walker.run(heading(degrees + turn, buttons), 4.0);
                for pair in states.windows(2) {
                    assert!(pair[1].ground.is_some(), "it skipped a step: {case}");
                    let moved = (pair[1].position - pair[0].position).with_y(0.0).length();
                    assert_near!(moved * f64::from(rate), speed, 1e-3, "{case}");
                    assert_near!(
                        pair[1].position.y / rise,
                        (pair[1].position.y / rise).round(),
                        1e-3,
                        "between steps: {case}"
                    );
                }
                assert_near!(walker.state.position.y, end * rise, 1e-5, "{case}");
            }
        }
    }
}

#[test]
fn a_drop_within_the_step_height_keeps_the_ground_and_a_longer_one_is_a_fall() {
    for (drop, held) in [(0.3, true), (0.5, true), (0.52, false), (0.85, false)] {
        let states = Walker::new(&riser(drop, false), dvec3(0.0, drop, -2.0)).run(heading(180.0, NONE), 2.0);
        assert_eq!(states.iter().all(|state| state.ground.is_some()), held, "{drop} m");
    }
}

#[test]
fn a_pawn_stands_and_lands_on_a_lip_by_its_rim() {
    for overhang in [0.1, 0.25, 0.38] {
        let mut walker = Walker::new(&riser(3.0, false), dvec3(0.0, 3.0, overhang)).settled();
        assert_eq!(walker.state.ground.unwrap().normal, DVec3::Y, "the face is read through the edge");
        walker.run(still(Buttons::JUMP), 2.0);
        assert!(walker.state.position.distance(dvec3(0.0, 3.0, overhang)) < 1e-6, "{:?}", walker.state.position);
    }
}

#[test]
fn a_bevelled_or_rounded_step_is_climbed_like_a_square_one() {
    for (height, bevel) in [0.2, 0.5, 0.56]
        .into_iter()
        .flat_map(|height| [(0.02, 0.02), (0.02, 0.05), (0.05, 0.02)].map(|it| (height, it)))
    {
        let scene = extruded(&[(WIDE, 0.0), (0.0, 0.0), (0.0, height - bevel.1), (-bevel.0, height), (-WIDE, height)]);
        let mut walker = Walker::new(&scene, DVec3::Z * 2.0);
        walker.run(forward(NONE), 1.5);
        assert_near!(walker.state.position.y, if height <= 0.5 { height } else { 0.0 }, 1e-5, "{height} m, {bevel:?}");
    }
}

#[test]
fn the_thick_end_of_a_tilted_slab_is_no_step() {
    let turn = DQuat::from_rotation_x(-15f64.to_radians());
    let corner = |y: f64, z: f64| turn * dvec3(0.0, y, z) + DVec3::Y * 0.8;
    let outline = [corner(0.0, 0.0), corner(0.0, -4.0), corner(-0.65, -4.0), corner(-0.65, 0.0), corner(0.0, 0.0)];
    let scene =
        extruded(&outline.map(|corner| (corner.z, corner.y))).block(dvec3(-WIDE, -1.0, -9.0), dvec3(WIDE, 0.0, 9.0));
    assert_near!(highest(&Walker::new(&scene, DVec3::Z * 2.0).run(heading(55.0, NONE), 2.0)), 0.0, 1e-3);
}

#[test]
fn a_threshold_in_a_low_doorway_is_climbed() {
    let scene = riser(0.1, false).block(dvec3(-9.0, 2.0, -0.3), dvec3(9.0, 4.0, 0.0));
    let mut walker = Walker::new(&scene, DVec3::Z * 2.0);
    walker.run(forward(NONE), 1.5);
    assert!(walker.state.position.z < -4.0);
}

#[test]
fn stairs_are_climbed_while_pressing_into_a_leaning_wall() {
    for lean in [-10.0f64, -1.0, 0.0, 1.0, 10.0, 30.0] {
        let wall = DQuat::from_rotation_z(lean.to_radians());
        let scene = stairs(0.2, 0.3, 12, false).slab(dvec3(-1.5, 0.0, 0.0), dvec3(0.2, 40.0, 80.0), wall);
        let mut walker = Walker::new(&scene, DVec3::Z * 3.0);
        let states = walker.run(heading(35.0, NONE), 3.0);
        assert!(states.iter().all(|state| state.ground.is_some()), "{lean}°");
        assert_near!(walker.state.position.y, 2.4, 1e-3, "{lean}°");
    }
}

fn railings(height: f64) -> [Scene; 4] {
    let along_x =
        DAffine3::from_rotation_translation(DQuat::from_rotation_z(90f64.to_radians()), DVec3::Y * (height - 0.025));
    let floor = || Scene::floor(2.0 * WIDE);
    [
        floor().block(dvec3(-WIDE, height - 0.05, -0.025), dvec3(WIDE, height, 0.025)),
        floor().with(Shape::Cylinder { radius: 0.025, height: 80.0 }, along_x),
        floor().with(Shape::Capsule { radius: 0.025, height: 80.0 }, along_x),
        floor().quads([[
            dvec3(-WIDE, 0.0, 0.0),
            dvec3(WIDE, 0.0, 0.0),
            dvec3(WIDE, height, 0.0),
            dvec3(-WIDE, height, 0.0),
        ]]),
    ]
}

#[test]
fn a_railing_stops_a_walk_a_sprint_and_a_jump_that_cannot_reach_its_top() {
    for (scale, height, buttons) in cases3(&[0.1, 1.0, 10.0], &[0.6, 0.9, 1.25, 1.4], &[NONE, Buttons::SPRINT]) {
        let jump = if height > 1.2 { Buttons::JUMP } else { NONE };
        for (kind, scene) in railings(height).into_iter().enumerate() {
            let scene = scene.scaled(scale);
            for run_up_ticks in (10..60).step_by(3) {
                let mut walker = Walker::new(&scene, DVec3::Z * 5.0 * scale).sized(scale);
                let mut states = walker.run(forward(buttons), f64::from(run_up_ticks) / 60.0);
                states.extend(walker.run(forward(buttons | jump), 3.0));
                let case = format!("rail {kind} at {height} m, scale {scale}, {buttons:?}, after {run_up_ticks} ticks");
                assert!(walker.state.position.z > 0.0, "it got over: {case}");
                assert!(
                    highest(&states) / scale <= if jump.is_empty() { 1e-4 } else { 1.1431 },
                    "it rode up to {}: {case}",
                    highest(&states)
                );
                assert_near!(walker.state.position.y / scale, 0.0, 1e-4, "it hangs: {case}");
            }
        }
    }
}

#[test]
fn a_jump_reaches_a_ledge_of_its_height_and_a_crouch_jump_a_higher_one() {
    for (height, tuck, reached) in
        [(1.14, NONE, true), (1.21, NONE, false), (2.05, Buttons::CROUCH, true), (2.13, Buttons::CROUCH, false)]
    {
        let mut walker = Walker::new(&riser(height, false), DVec3::Z * 0.4).settled();
        walker.run(forward(Buttons::JUMP), 0.1);
        walker.run(forward(tuck), 2.0);
        assert_near!(walker.state.position.y, if reached { height } else { 0.0 }, 1e-5, "{height} m");
    }
}
