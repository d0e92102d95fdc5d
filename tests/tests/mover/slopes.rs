//! The slope limit, standing still, grip and surfing.

use glam::{DAffine3, DQuat, DVec3, dvec3};
use surefoot_sim::level::{Shape, Surface, TagId};
use surefoot_sim::mover::Buttons;
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{NONE, Walker, forward, heading, highest, still};

/// Four height maps that meet at the origin, rising toward -z, with bumps of `roughness` metres.
fn hillside(degrees: f64, roughness: f64) -> Scene {
    let height = move |x: f64, z: f64| -z * degrees.to_radians().tan() + roughness * (x * 1.7).sin();
    let chunks = [(-16.0, -16.0), (16.0, -16.0), (-16.0, 16.0), (16.0, 16.0)];
    chunks.into_iter().fold(Scene::default(), |scene, (x, z)| scene.height_map(dvec3(x, 0.0, z), 32, height))
}

fn ramp_from_floor(degrees: f64) -> Scene {
    let top = dvec3(0.0, 60.0 * degrees.to_radians().sin(), -60.0 * degrees.to_radians().cos());
    Scene::floor(200.0).quads([[DVec3::X * -50.0, DVec3::X * 50.0, top + DVec3::X * 50.0, top - DVec3::X * 50.0]])
}

#[test]
fn a_slope_is_walked_up_if_and_only_if_it_is_within_the_limit() {
    for (limit, degrees) in [45.572_996, 20.0, 60.0]
        .into_iter()
        .flat_map(|limit| [-15.0, -0.1, 0.0, 0.1, 5.0, 20.0].map(|it| (limit, limit + it)))
    {
        for approach in [0.0, 50.0] {
            let mut walker =
                Walker::new(&ramp_from_floor(degrees), DVec3::Z * 2.0).ruled(60, |rules| rules.slope_limit = limit);
            let states = walker.run(heading(approach, Buttons::SPRINT), 2.0);
            assert!(states.iter().all(|state| state.ground.is_some()), "{degrees}° with a limit of {limit}°");
            if degrees <= limit {
                assert_near!(walker.speed(), 10.16, 1e-6);
                assert!(walker.state.position.z < -8.0);
            } else {
                assert!(highest(&states) < 1e-3, "it climbed {} m of {degrees}°", highest(&states));
            }
        }
    }
}

#[test]
fn the_default_limit_is_a_normal_y_of_seven_tenths() {
    assert_near!(surefoot_sim::mover::MoveRules::default().slope_limit.to_radians().cos(), 0.7, 1e-15);
}

#[test]
fn standing_on_a_hillside_changes_no_bit_in_a_minute() {
    for degrees in [10.0, 20.0, 30.0, 35.0, 40.0, 44.0] {
        let scene = hillside(degrees, if degrees < 40.0 { 0.05 } else { 0.0 });
        let entries = [
            (still(NONE), 0.1),
            (still(Buttons::JUMP), 1.0),
            (forward(NONE), 0.7),
            (heading(130.0, Buttons::SPRINT | Buttons::JUMP), 0.5),
        ];
        for (start, (entry, seconds)) in [DVec3::ZERO, dvec3(3.3, 0.0, 0.0), dvec3(0.0, 3.0, 0.4)]
            .into_iter()
            .flat_map(|start| entries.map(|it| (start, it)))
        {
            let mut walker = Walker::new(&scene, start + DVec3::Y).settled();
            walker.run(entry, seconds);
            walker.run(still(NONE), 3.0);
            let rest = walker.state.position.to_array().map(f64::to_bits);
            let moved = walker.run_until(still(NONE), 60.0, |state| {
                state.position.to_array().map(f64::to_bits) != rest || state.ground.is_none()
            });
            assert_eq!(moved, None, "{degrees}° from {start} by {entry:?}");
        }
    }
}

#[test]
fn a_fall_onto_a_walkable_slope_ends_where_it_touches() {
    let mut walker = Walker::new(&hillside(40.0, 0.0), dvec3(0.3, 9.0, 0.3));
    walker.run(still(NONE), 3.0);
    assert_eq!(walker.state.position.with_y(0.0), dvec3(0.3, 0.0, 0.3));
}

#[test]
fn walking_across_a_slope_does_not_drift() {
    for roughness in [0.0, 0.05] {
        let mut walker = Walker::new(&hillside(35.0, roughness), dvec3(-6.0, 1.0, 0.1)).settled();
        walker.run_until(heading(-90.0, NONE), 3.0, |state| state.position.x >= 6.0).unwrap();
        assert_near!(walker.state.position.z, 0.1, 1e-9);
    }
}

#[test]
fn a_crest_is_crossed_smoothly_on_the_ground() {
    let top = dvec3(0.0, 3.0, -3.0);
    let strip = |from: DVec3, to: DVec3| {
        [from - DVec3::X * 9.0, from + DVec3::X * 9.0, to + DVec3::X * 9.0, to - DVec3::X * 9.0]
    };
    let scene = Scene::floor(99.0).quads([
        strip(DVec3::ZERO, top),
        strip(top, top - DVec3::Z),
        strip(top - DVec3::Z, DVec3::Z * -7.0),
    ]);
    let states = Walker::new(&scene, DVec3::Z * 3.0).run(forward(Buttons::SPRINT), 2.0);
    assert_near!(highest(&states), 3.0, 1e-6);
    for pair in states.windows(2) {
        assert!(pair[1].ground.is_some() && (pair[1].position.y - pair[0].position.y).abs() <= 10.16 / 60.0 + 2e-3);
    }
}

#[test]
fn sliding_follows_the_incline_law() {
    for (rate, degrees, grip) in [
        (60, 20.0f64, 0.12),
        (30, 10.0, 0.12),
        (128, 40.0, 0.5),
        (60, 5.0, 0.0),
        (60, 6.0, 0.12),
        (60, 45.0, 1.0),
        (60, 30.0, 0.6),
    ] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let expected = if grip >= 1.0 { 0.0 } else { (20.32 * (sin - grip * cos)).max(0.0) };
        let by_material = Walker::new(
            &Scene::slope(degrees, 400.0).surfaced(Surface { grip: Some(grip as f32), ..Surface::DEFAULT }),
            DVec3::Y,
        );
        let by_rule =
            Walker::new(&Scene::slope(degrees, 400.0), DVec3::Y).ruled(rate, |rules| rules.surface_friction = grip);
        for walker in [by_material.ruled(rate, |_| {}), by_rule] {
            for triple in walker.settled().run(still(NONE), 2.0).windows(3) {
                let [a, b, c] = [0, 1, 2].map(|index| triple[index].position);
                assert_near!(
                    (c.distance(b) - b.distance(a)) * f64::from(rate * rate),
                    expected,
                    1e-4,
                    "{degrees}°, grip {grip}"
                );
            }
        }
    }
}

#[test]
fn grip_scales_acceleration_and_friction_triangle_by_triangle() {
    let corners = [(-50.0, 50.0), (50.0, 50.0), (50.0, -50.0), (-50.0, 50.0), (50.0, -50.0), (-50.0, -50.0)];
    let mesh = Shape::from_faces(corners.map(|(x, z)| glam::vec3(x, 0.0, z)).into(), vec![0, 1]);
    let ice = Surface { grip: Some(0.25), tag: "ice".into(), ..Surface::DEFAULT };
    let scene = Scene::default()
        .with(mesh, DAffine3::IDENTITY)
        .last(|collider| collider.surfaces = vec![Surface::DEFAULT, ice]);
    for (x, grip, tag) in [(25.0, 1.0, ""), (-25.0, 0.25, "ice")] {
        let mut walker = Walker::new(&scene, DVec3::X * x).settled();
        walker.step(forward(NONE));
        assert_near!(walker.speed(), 10.0 * 5.08 * grip / 60.0, 1e-9);
        walker.run(forward(NONE), 2.0);
        assert!(walker.state.cues.footsteps >= 4 && walker.state.cues.surface == TagId::of(tag));
        walker.step(still(NONE));
        assert_near!(walker.speed(), 5.08 * (1.0 - 4.0 * grip / 60.0), 1e-9);
    }
}

#[test]
fn a_slope_past_the_limit_is_a_frictionless_slide() {
    let mut walker = Walker::new(&Scene::slope(55.0, 400.0), DVec3::Y * 0.3);
    let states = walker.run(still(Buttons::JUMP), 2.0);
    assert!(states.iter().all(|state| state.ground.is_none()));
    let along = |index: usize| states[index].velocity.dot(DQuat::from_rotation_x(55f64.to_radians()) * DVec3::Z);
    assert_near!(along(119) - along(59), 20.32 * 55f64.to_radians().sin(), 1e-5);
}

#[test]
fn surfing_keeps_its_speed_and_height_across_seams() {
    let mut walker = Walker::new(&hillside(55.0, 0.0), dvec3(-30.0, 0.3, 0.0));
    walker.state.velocity = DVec3::X * 20.0;
    for state in walker.run(forward(NONE), 2.9) {
        assert!(state.ground.is_none() && state.position.y > -0.5);
        assert_near!(state.velocity.x, 20.0, 1e-4);
    }
}

#[test]
fn a_pawn_wedged_between_steep_slopes_can_walk_along_and_jump() {
    let side = |x: f64| [DVec3::Z * 50.0, DVec3::Z * -50.0, dvec3(x, 9.0, -50.0), dvec3(x, 9.0, 50.0)];
    let mut walker = Walker::new(&Scene::default().quads([side(-3.0), side(5.0)]), dvec3(0.5, 4.0, 0.0)).settled();
    let bottom = walker.state.position;
    assert!(
        walker.run(forward(NONE), 1.0).iter().all(|state| state.ground.is_some()) && walker.state.position.z < -4.0
    );
    assert_near!(highest(&walker.run(still(Buttons::JUMP), 1.0)) - bottom.y, 1.143, 5e-3);
}

#[test]
fn the_top_corner_of_a_ramp_holds_a_pawn_on_every_side() {
    for degrees in [15.0f64, 30.0] {
        let corner = dvec3(2.0, 0.0, -2.0 * degrees.to_radians().cos()).with_y(2.0 * degrees.to_radians().sin());
        let scene = Scene::slope(degrees, 4.0);
        for bearing in (0..360).step_by(3).map(|bearing| f64::from(bearing).to_radians()) {
            let above = corner + dvec3(0.32 * bearing.cos(), 0.03, 0.32 * bearing.sin());
            let states = Walker::new(&scene, above).run(still(NONE), 1.0);
            let rest = states[states.len() - 1];
            assert!(
                rest.ground.is_some() && rest.position.with_y(above.y).distance(above) < 0.01,
                "{degrees}° at {bearing}"
            );
        }
    }
}
