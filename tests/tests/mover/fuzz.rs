//! Random input in random closed levels. `SUREFOOT_FUZZ_STEPS` sets how long it runs.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3, dvec3};
use rapier3d::math::Pose;
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::Triangle;
use surefoot_sim::level::{Shape, Surface};
use surefoot_sim::mover::{Buttons, Input};
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{Walker, heading};

const ROOM: DVec3 = dvec3(7.0, 4.0, 7.0);
const STEPS_PER_LEVEL: usize = 2000;

fn within(random: &mut fastrand::Rng, half: DVec3) -> DVec3 {
    (dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0) * half
}

/// A room of six thin sheets, cluttered with every kind of shape. Also returns its loose triangles.
fn level(random: &mut fastrand::Rng) -> (Scene, Vec<[Vec3; 3]>) {
    let sheets = (0..6).map(|side| {
        let [normal, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(side + turn) % 3] * ROOM);
        [u + v, u - v, -u - v, v - u].map(|corner| corner + if side < 3 { normal } else { -normal })
    });
    let mut scene = Scene::default().quads(sheets);
    for _ in 0..random.usize(5..30) {
        let size = (within(random, DVec3::splat(1.5)).abs() + 0.02).as_vec3();
        let shape = match random.u8(..6) {
            0 => Shape::Sphere { radius: size.x },
            1 => Shape::Capsule { radius: size.x / 2.0, height: size.x + 2.0 * size.y },
            2 => Shape::Cylinder { radius: size.x, height: size.y },
            3 => Shape::Convex { points: (0..8).map(|_| within(random, DVec3::splat(1.5)).as_vec3()).collect() },
            _ => Shape::Box { size: size * 2.0 },
        };
        let turn =
            if random.bool() { DQuat::IDENTITY } else { DQuat::from_scaled_axis(within(random, DVec3::splat(3.0))) };
        let scale = if random.u8(..8) == 0 { dvec3(-1.0, 0.5, 1.5) } else { DVec3::ONE };
        let at = within(random, ROOM * dvec3(1.0, 0.3, 1.0)) - DVec3::Y * 0.7 * ROOM.y;
        let surface =
            Surface { grip: (random.u8(..6) == 0).then_some(0.1), climbable: random.u8(..8) == 0, ..Surface::DEFAULT };
        scene = scene.with(shape, DAffine3::from_scale_rotation_translation(scale, turn, at)).surfaced(surface);
    }
    let loose: Vec<_> = (0..30)
        .map(|index| {
            let a = within(random, ROOM);
            let (b, c) = (a + within(random, DVec3::splat(2.5)), a + within(random, DVec3::splat(2.5)));
            [[a, b, c], [a, b, c], [a, a, b], [a, a, a], [a, b, a.lerp(b, 0.3)], [a, b, b + 1e-4]][index % 6]
                .map(|it| it.as_vec3())
        })
        .collect();
    let whole = loose.iter().enumerate().filter(|(index, _)| index % 6 < 2).map(|(_, triangle)| *triangle).collect();
    (scene.with(Shape::from_faces(loose.concat(), Vec::new()), DAffine3::IDENTITY), whole)
}

/// Some input gets it a quarter of a radius away, unless it has grown to fill a nook and has no such room.
fn can_move(walker: &mut Walker) -> bool {
    let (state, tick, capsule) = (walker.state, walker.tick, walker.capsule());
    let ways =
        (0..8).map(|eighth| DQuat::from_rotation_y(f64::from(eighth * 45).to_radians()) * DVec3::X).chain([DVec3::Y]);
    if ways.into_iter().all(|way| {
        walker.nearby().sweep_with_skin(capsule, 0.0025 * capsule.radius, way * 0.12 * state.scale).is_some()
    }) {
        return true;
    }
    let moved = (0..32).any(|attempt| {
        walker.state = surefoot_sim::mover::PawnState { jump_held: false, ..state };
        let input = heading(
            f64::from(attempt) * 45.0,
            [Buttons::empty(), Buttons::JUMP, Buttons::CROUCH, Buttons::JUMP | Buttons::CROUCH][attempt as usize / 8],
        );
        walker.run_until(input, 1.5, |now| now.position.distance(state.position) > 0.1 * state.scale).is_some()
    });
    (walker.state, walker.tick) = (state, tick);
    moved
}

#[test]
fn a_pawn_is_never_inside_outside_stuck_or_nan() {
    let steps = std::env::var("SUREFOOT_FUZZ_STEPS").map_or(200_000, |steps| steps.parse().unwrap());
    for seed in 0..(steps / STEPS_PER_LEVEL) as u64 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let ((scene, triangles), scale) = (level(random), [1.0, 1.0, 1.0, 0.3, 0.05, 2.0][random.usize(..6)]);
        let mut walker =
            Walker::new(&scene, DVec3::ZERO).sized(scale).ruled([30, 60, 128][random.usize(..3)], |rules| {
                (rules.top_speed, rules.max_jumps) = (100.0 / scale, 2);
            });
        while {
            let capsule = walker.capsule();
            !walker.nearby().overlaps(capsule).is_clear() || walker.state.position == DVec3::ZERO
        } {
            walker.state.position = within(random, ROOM * 0.9);
        }
        let mut input = Input::default();
        for step in 0..STEPS_PER_LEVEL {
            if random.u8(..12) == 0 {
                let movement = DVec2::from_angle(random.f64() * 7.0) * f64::from(random.u8(..5).min(1));
                input = Input::new(
                    movement,
                    random.f64() * 7.0,
                    random.f64() * 3.0 - 1.5,
                    Buttons::from_bits_retain(random.u32(..8) & random.u32(..8)),
                );
            }
            match random.u16(..600) {
                0..5 => walker.state.set_velocity(within(random, DVec3::ONE).normalize() * random.f64().sqrt() * 100.0),
                5 => walker.state.wanted_scale = scale * (0.5 + random.f64() * 2.0),
                _ => {}
            }
            let before = walker.state;
            walker.step(input);
            let (state, capsule, case) = (walker.state, walker.capsule(), format!("seed {seed}, step {step}"));
            assert!(state.is_valid(), "{case}: {state:?}");
            let (bounds, allowed) = (capsule.bounds(), 0.004 * capsule.radius);
            assert!(
                bounds.min.cmpgt(-ROOM - allowed).all() && bounds.max.cmplt(ROOM + allowed).all(),
                "out of the room, {case}"
            );
            let inside = walker.nearby().overlaps(capsule).fixed.filter(|overlap| overlap.depth > allowed);
            assert_eq!(inside, None, "{case}: {before:?} to {state:?}");
            for centre in [capsule.base, capsule.top()].map(|centre| centre.as_vec3()) {
                let nearest = triangles
                    .iter()
                    .map(|&[a, b, c]| Triangle::new(a, b, c).distance_to_point(&Pose::IDENTITY, centre, true));
                assert!(
                    f64::from(nearest.fold(f32::MAX, f32::min)) > capsule.radius - allowed - 1e-4,
                    "parry finds it inside, {case}"
                );
            }
            assert!(step % 100 != 99 || can_move(&mut walker), "stuck, {case}: {state:?}");
        }
    }
}
