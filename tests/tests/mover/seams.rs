//! Tiles, walls, corners and distance from the origin.

use glam::{DAffine3, DQuat, DVec3, dvec3};
use surefoot_sim::level::Shape;
use surefoot_sim::mover::{Buttons, PawnState};
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{NONE, Walker, forward, heading};

/// With each collider's transform rounded to f32, as Godot's are.
fn rounded(mut scene: Scene) -> Scene {
    scene
        .colliders
        .iter_mut()
        .for_each(|it| it.transform = DAffine3::from_mat4(glam::DMat4::from(it.transform).as_mat4().as_dmat4()));
    scene
}

fn assert_same_path(actual: &[PawnState], expected: &[PawnState], offset: DVec3, tolerance: f64, case: &str) {
    for (actual, expected) in actual.iter().zip(expected) {
        assert_near!((actual.position - offset).distance(expected.position), 0.0, tolerance, "{case}");
        assert_near!(actual.velocity.distance(expected.velocity), 0.0, tolerance, "{case}");
        assert_eq!(actual.ground.is_some(), expected.ground.is_some(), "{case}");
    }
}

fn course(scene: &Scene, start: DVec3, degrees: f64, scale: f64) -> Vec<PawnState> {
    let mut walker = Walker::new(scene, start).sized(scale);
    [Buttons::SPRINT, Buttons::JUMP, NONE]
        .into_iter()
        .flat_map(|buttons| walker.run(heading(degrees, buttons), 0.8))
        .collect()
}

#[test]
fn a_floor_of_tiles_or_triangles_is_one_floor() {
    let cells = || (0..60 * 60).map(|cell| dvec3(f64::from(cell % 60 - 30), 0.0, f64::from(cell / 60 - 30)) * 0.7);
    let tiles = |gap: f64| {
        cells()
            .fold(Scene::default(), |scene, at| scene.block(at - DVec3::Y * 0.3, at + dvec3(0.7 - gap, 0.0, 0.7 - gap)))
    };
    let triangles = Scene::default()
        .quads(cells().map(|at| [at, at + DVec3::X * 0.7, at + dvec3(0.7, 0.0, 0.7), at + DVec3::Z * 0.7]));
    for (kind, scene) in [tiles(0.0), tiles(0.02), triangles].into_iter().map(rounded).enumerate() {
        for degrees in [0.0, 17.0, 45.0, 90.0, 200.0] {
            let expected = course(&Scene::floor(100.0), DVec3::ZERO, degrees, 1.0);
            assert_same_path(
                &course(&scene, DVec3::ZERO, degrees, 1.0),
                &expected,
                DVec3::ZERO,
                1e-3,
                &format!("floor {kind}, {degrees}°"),
            );
        }
    }
}

#[test]
fn a_wall_of_bricks_or_triangles_is_one_wall() {
    let cells = || (0..80 * 8).map(|cell| dvec3(-0.5, f64::from(cell / 80) * 0.45, f64::from(cell % 80) * -0.5 + 2.0));
    let bricks =
        cells().fold(Scene::floor(100.0), |scene, at| scene.block(at - DVec3::X * 0.3, at + dvec3(0.0, 0.45, 0.5)));
    let triangles = Scene::floor(100.0)
        .quads(cells().map(|at| [at, at + DVec3::Y * 0.45, at + dvec3(0.0, 0.45, 0.5), at + DVec3::Z * 0.5]));
    let whole = Scene::floor(100.0).block(dvec3(-0.8, 0.0, -40.0), dvec3(-0.5, 3.6, 2.5));
    for (kind, scene) in [bricks, triangles].into_iter().enumerate() {
        for (turn, into_wall) in
            [0.0f64, 33.0].into_iter().flat_map(|turn| [3.0, 20.0, 45.0, 75.0].map(|it| (turn, it)))
        {
            let turned =
                |scene: &Scene| rounded(scene.clone().transformed(DAffine3::from_rotation_y(turn.to_radians())));
            let [actual, expected] =
                [&scene, &whole].map(|scene| course(&turned(scene), DVec3::ZERO, turn + into_wall, 1.0));
            assert_same_path(
                &actual,
                &expected,
                DVec3::ZERO,
                2e-3,
                &format!("wall {kind}, turned {turn}°, at {into_wall}°"),
            );
        }
    }
}

#[test]
fn pressing_into_a_corner_leaves_the_pawn_still() {
    for opening in [10.0f64, 25.0, 60.0, 90.0, 120.0, 160.0] {
        let wall = |scene: Scene, side: f64| {
            let turn = DQuat::from_rotation_y((side * opening / 2.0).to_radians());
            scene.slab(turn * dvec3(side * 0.1, 2.0, 10.0), dvec3(0.2, 4.0, 20.4), turn)
        };
        let scene = rounded(wall(wall(Scene::floor(100.0), 1.0), -1.0));
        for aim in [0.0, 0.3, -0.6].map(|share| share * (90.0 - opening / 2.0)) {
            let mut walker = Walker::new(&scene, DVec3::Z * 8.0);
            walker.run(heading(aim, Buttons::SPRINT), 15.0);
            let rest = walker.state.position;
            assert_near!(rest.z, 0.4 / (opening / 2.0).to_radians().sin(), 0.02, "{opening}° at {aim}°");
            assert!(
                walker.run(heading(aim, Buttons::SPRINT), 2.0).iter().all(|state| state.position == rest),
                "{opening}° at {aim}°"
            );
            walker.run(heading(180.0, NONE), 0.5);
            assert!(walker.state.position.z > rest.z + 2.0, "it is stuck in {opening}°");
        }
    }
}

#[test]
fn a_huge_floor_far_from_the_origin_behaves_like_a_small_one() {
    let far = dvec3(4000.0, 0.0, -4000.0);
    let corner = |x: f64, z: f64| far + dvec3(x, 0.0, z) * 1000.0;
    let plane = Shape::HalfSpace { normal: glam::Vec3::Y, distance: 0.0 };
    let floors = [
        Scene::floor(2000.0).transformed(DAffine3::from_translation(far)),
        Scene::default().quads([[corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)]]),
        Scene::default().with(plane, DAffine3::IDENTITY),
    ];
    for (kind, scene) in floors.iter().enumerate() {
        for (scale, degrees) in [(0.01, 45.0), (1.0, 45.0), (1.0, 135.0), (1.0, 10.0)] {
            let expected = course(&Scene::floor(100.0), DVec3::ZERO, degrees, scale);
            assert_same_path(
                &course(scene, far, degrees, scale),
                &expected,
                far,
                1e-8,
                &format!("floor {kind}, scale {scale}"),
            );
        }
    }
}

#[test]
fn a_sloped_ceiling_stops_a_walk_without_jitter() {
    let scene = Scene::floor(100.0).slab(dvec3(0.0, 2.0, 0.0), dvec3(20.0, 0.1, 20.0), DQuat::from_rotation_x(-0.1));
    let mut walker = Walker::new(&scene, DVec3::Z * 5.0);
    walker.run(forward(NONE), 4.0);
    let rest = walker.state.position;
    assert!(walker.run(forward(NONE), 1.0).iter().all(|state| state.position == rest && state.ground.is_some()));
    assert_near!(rest.y, 0.0, 1e-3);
}
