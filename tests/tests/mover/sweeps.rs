//! The closed-form queries, against a slow and independent measure of distance.

use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use surefoot_sim::Tick;
use surefoot_sim::collision::Capsule;
use surefoot_sim::level::{Collider, ColliderId, Edit, Shape};
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::Walker;

/// The least of a convex function on 0..1.
fn minimise(function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        if function(left) < function(right) { high = right } else { low = left }
    }
    function(low)
}

/// From a capsule's spine to a triangle, by search.
fn distance(capsule: &Capsule, [a, b, c]: [DVec3; 3]) -> f64 {
    let to_spine = |point: DVec3| point.distance(capsule.base.with_y(point.y.clamp(capsule.base.y, capsule.top().y)));
    minimise(|u| minimise(|v| to_spine(a.lerp(b, u).lerp(a.lerp(c, u), v))))
}

fn point(random: &mut fastrand::Rng, size: f64) -> DVec3 {
    // Half of all coordinates lie on a grid, which makes upright, level and parallel edges common.
    let mut coordinate =
        || if random.bool() { f64::from(random.i8(-2..=2)) / 2.0 } else { f64::from(random.f32() * 2.0 - 1.0) };
    dvec3(coordinate(), coordinate(), coordinate()) * size
}

#[test]
fn sweeps_and_overlaps_agree_with_measured_distance() {
    let (random, mut hits) = (&mut fastrand::Rng::with_seed(1), 0);
    for case in 0..3000 {
        let ends = [(); 3].map(|()| point(random, 2.0));
        let (scene, corners, thickness) = if case % 4 == 0 {
            let (rod, turn) = (
                Shape::Capsule { radius: 0.25, height: 2.5 },
                DQuat::from_rotation_arc(DVec3::Y, ends[1].normalize_or(DVec3::Y)),
            );
            let corners = [-1.0, 1.0, 1.0].map(|y| ends[0] + turn * DVec3::Y * y);
            (Scene::default().with(rod, DAffine3::from_rotation_translation(turn, ends[0])), corners, 0.25)
        } else if (ends[1] - ends[0]).cross(ends[2] - ends[0]).length() > 1e-3 {
            (
                Scene::default()
                    .with(Shape::from_faces(ends.map(|it| it.as_vec3()).into(), Vec::new()), DAffine3::IDENTITY),
                ends,
                0.0,
            )
        } else {
            continue;
        };
        let capsule = Capsule { base: point(random, 2.0) - DVec3::Y * 0.5, spine: 1.03, radius: 0.4 };
        let motion = point(random, 4.0);
        let gap = |share: f64| {
            distance(&Capsule { base: capsule.base + motion * share, ..capsule }, corners) - 0.4 - thickness
        };
        let mut walker = Walker::new(&scene, DVec3::ZERO);
        let overlap = walker.nearby().overlaps(capsule).fixed;
        assert_near!(
            overlap.map_or(0.0, |it| it.depth.min(0.4 + thickness)),
            (-gap(0.0)).max(0.0),
            1e-6,
            "case {case}"
        );
        match walker.nearby().sweep(capsule, motion) {
            _ if gap(0.0) < 1e-6 => {}
            Some(hit) => {
                hits += 1;
                assert_near!(gap(hit.fraction), 0.0, 1e-6, "case {case}");
                assert!(gap((hit.fraction - 1e-3).max(0.0)) > -1e-6, "case {case} was hit late");
                let spine = Capsule { base: capsule.base + motion * hit.fraction, ..capsule };
                assert_near!(
                    distance(&spine, [hit.point + hit.normal * 0.4; 3]),
                    0.0,
                    1e-6,
                    "case {case} has a wrong normal"
                );
            }
            None => assert!((0..=8).all(|eighth| gap(f64::from(eighth) / 8.0) > -1e-6), "case {case} was missed"),
        }
    }
    assert!(hits > 300);
}

#[test]
fn an_upright_box_is_met_just_as_its_triangles_would_be() {
    let (random, mut hits) = (&mut fastrand::Rng::with_seed(4), 0);
    for case in 0..20_000 {
        let half = (point(random, 1.0).abs() + 0.25).as_vec3();
        let corners = (0..8)
            .map(|corner| Vec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), half, -half));
        let turn = DQuat::from_rotation_y(point(random, 3.0).x)
            * DQuat::from_rotation_x(f64::from(random.u8(..4)) * std::f64::consts::FRAC_PI_2);
        let (capsule, motion) =
            (Capsule { base: point(random, 2.0) - DVec3::Y * 0.5, spine: 1.03, radius: 0.4 }, point(random, 4.0));
        let [block, hull] =
            [Shape::Box { size: half * 2.0 }, Shape::Convex { points: corners.collect() }].map(|shape| {
                let mut walker = Walker::new(&Scene::default().with(shape, DAffine3::from_quat(turn)), DVec3::ZERO);
                let depth = walker.nearby().overlaps(capsule).fixed.map_or(0.0, |it| it.depth.min(0.4));
                (
                    depth,
                    walker.nearby().sweep(capsule, motion).filter(|hit| depth == 0.0 && hit.normal.dot(motion) < -1e-3),
                )
            });
        assert_near!(block.0, hull.0, 1e-6, "case {case}");
        assert_eq!(block.1.is_some(), hull.1.is_some(), "case {case}");
        if let Some((block, hull)) = block.1.zip(hull.1) {
            hits += 1;
            assert_near!(
                (block.fraction - hull.fraction).abs() + block.normal.distance(hull.normal),
                0.0,
                1e-4,
                "case {case}"
            );
            assert!(block.normal.y.abs() < 1e-4 || block.point.distance(hull.point) < 1e-4, "case {case}");
        }
    }
    assert!(hits > 2000);
}

#[test]
fn round_shapes_keep_their_size_when_scaled_or_mirrored() {
    let shapes = [
        Shape::Sphere { radius: 1.0 },
        Shape::Capsule { radius: 1.0, height: 4.0 },
        Shape::Cylinder { radius: 1.0, height: 4.0 },
    ];
    for (shape, half_height) in shapes.into_iter().zip([1.0, 2.0, 2.0]) {
        for scale in [DVec3::ONE, DVec3::splat(8.0), dvec3(-2.0, 2.0, 2.0), dvec3(3.0, 1.0, -0.5)] {
            let mut walker =
                Walker::new(&Scene::default().with(shape.clone(), DAffine3::from_scale(scale)), DVec3::ZERO);
            for direction in [DVec3::X, DVec3::Y, DVec3::NEG_Z, dvec3(0.6, 0.0, 0.8)] {
                let surface = direction * dvec3(1.0, half_height, 1.0) * scale;
                let hit = walker.nearby().ray(surface * 2.0, surface * -2.0).unwrap();
                assert_near!(hit.point.distance(surface), 0.0, 1.1e-3, "{shape:?} at {scale}");
            }
        }
    }
}

#[test]
fn degenerate_convex_shapes_are_refused_or_used_without_a_panic() {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut usable = 0;
    for _ in 0..3000 {
        let squash = Vec3::from_array([(); 3].map(|()| [0.0, 1e-6, 1.0, 1.0, 1e4][random.usize(..5)]));
        let points = (0..random.usize(..12)).map(|_| point(random, 1.0).as_vec3() * squash).collect();
        usable += usize::from(Shape::Convex { points }.share().is_ok());
    }
    assert!((500..2900).contains(&usable));
}

#[test]
fn answers_do_not_depend_on_the_order_of_edits() {
    let random = &mut fastrand::Rng::with_seed(3);
    let cube = Shape::Box { size: Vec3::ONE }.share().unwrap();
    let mut edited = Walker::new(&Scene::default(), DVec3::ZERO);
    for _ in 0..400 {
        let edits: Vec<_> = (0..[1, 1, 3, 200][random.usize(..4)])
            .map(|_| {
                let (id, transform) = (ColliderId(random.u64(1..20)), DAffine3::from_translation(point(random, 2.0)));
                [
                    Edit::Put(Collider::new(id, cube.clone(), transform)),
                    Edit::Move(id, transform),
                    Edit::Remove(id),
                    Edit::Remove(id),
                ][random.usize(..4)]
                .clone()
            })
            .collect();
        edited.place.apply(edits.into_iter(), Tick(0));
        let mut fresh = Walker::new(
            &Scene { colliders: edited.place.colliders().cloned().collect(), spawns: Vec::new() },
            DVec3::ZERO,
        );
        for _ in 0..10 {
            let (capsule, motion) = (Capsule { base: point(random, 4.0), spine: 1.0, radius: 0.4 }, point(random, 8.0));
            let [a, b] = [&mut edited, &mut fresh].map(|walker| {
                let hit = walker.nearby().sweep(capsule, motion);
                hit.map(|hit| (hit.fraction, hit.normal, walker.place.id_of(hit.source.obstacle)))
            });
            assert_eq!(a, b);
        }
    }
}
