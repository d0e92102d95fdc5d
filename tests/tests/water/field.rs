//! Where water is, and how high.

use glam::{DAffine3, DQuat, DVec2, DVec3, dvec2, dvec3};
use std::f64::consts::TAU;
use surefoot_sim::Tick;
use surefoot_sim::level::{Edit, Surface};
use surefoot_sim::water::{PRESETS, Water, WaterSpec, Waves};
use surefoot_tests::assert_near;
use surefoot_tests::maps::{colliders, read_sound};
use surefoot_tests::scenes::Scene;

fn level_at(scene: &Scene, x: f64, y: f64, z: f64) -> Option<f64> {
    scene.place().water_at(dvec3(x, y, z), 0.0).map(|(body, _)| (body.level() * 1.0e6).round() / 1.0e6)
}

#[test]
fn a_slab_fills_its_basin_and_leaves_the_room_below_dry() {
    let basin = Scene::floor(50.0).block(dvec3(-5.0, 3.0, -5.0), dvec3(5.0, 3.2, 5.0));
    let sheet =
        Scene::floor(50.0).quads([[(-5.0, -5.0), (5.0, -5.0), (5.0, 5.0), (-5.0, 5.0)].map(|(x, z)| dvec3(x, 3.2, z))]);
    for (floor, bottom) in [(&basin, 7.9), (&basin, 3.2), (&basin, 3.1), (&sheet, 3.2), (&sheet, 7.9)] {
        let scene = floor.clone().water(dvec3(-5.0, bottom, -5.0), dvec3(5.0, 8.0, 5.0), "pool", None);
        for (y, expected) in [(20.0, Some(8.0)), (7.95, Some(8.0)), (3.3, Some(8.0)), (2.9, None), (0.1, None)] {
            assert_eq!(level_at(&scene, 1.0, y, 2.0), expected, "at {y} under {bottom}");
        }
        assert_eq!(level_at(&scene, 5.1, 7.95, 0.0), None);
        let cellar = scene.water(dvec3(-9.0, 0.9, -9.0), dvec3(9.0, 1.0, 9.0), "oil", None);
        assert_eq!([0.5, 2.0, 4.0].map(|y| level_at(&cellar, 0.0, y, 0.0)), [1.0, 1.0, 8.0].map(Some));
    }
}

#[test]
fn overlapping_waters_are_layers_under_the_highest_surface() {
    let scene = Scene::pool("lake", None, 1.0).water(dvec3(-9.0, 0.0, -9.0), dvec3(9.0, 0.5, 0.0), "oil", None).water(
        dvec3(-9.0, -6.0, -9.0),
        dvec3(9.0, -5.0, 0.0),
        "mud",
        None,
    );
    let place = scene.place();
    for (y, density) in [(0.3, 900.0), (-3.0, 1000.0), (-5.5, 1700.0)] {
        let top = place.water_body_at(dvec3(0.0, y, -3.0), 0.0).unwrap();
        assert_eq!((top.level(), place.density_at(dvec3(0.0, y, -3.0), top)), (0.5, density));
    }
}

#[test]
fn water_has_the_outline_of_a_turned_box_or_a_mesh_and_goes_when_removed() {
    let lake = Surface { water: Some(PRESETS[0].1.into()), ..Surface::DEFAULT };
    let turned = Scene::default()
        .slab(DVec3::ZERO, dvec3(20.0, 2.0, 2.0), DQuat::from_rotation_y(TAU / 8.0))
        .surfaced(lake.clone());
    assert_eq!([level_at(&turned, 6.0, 0.0, -6.0), level_at(&turned, 6.0, 0.0, 6.0)], [Some(1.0), None]);
    let wedge = Scene::default().quads([[DVec3::ZERO, DVec3::X * 9.0, DVec3::Z * 9.0, DVec3::Z * 9.0]]).surfaced(lake);
    assert_eq!([level_at(&wedge, 4.0, -3.0, 4.0), level_at(&wedge, 5.0, -3.0, 5.0)], [Some(0.0), None]);
    let mut place = turned.place();
    place.apply([Edit::Move(turned.last_id(), DAffine3::from_translation(DVec3::splat(500.0)))].into_iter(), Tick(1));
    assert!(place.water_at(DVec3::ZERO, 0.0).is_none() && place.water_at(DVec3::splat(500.0), 0.0).is_some());
    place.apply([Edit::Remove(turned.last_id())].into_iter(), Tick(2));
    assert!(place.water_at(DVec3::splat(500.0), 0.0).is_none() && place.water_digest() == 0);
}

/// Where Gerstner's sum takes the water that rests at `rest`, and how high.
fn displaced(waves: &Waves, rest: DVec2, time: f64) -> (DVec2, f64) {
    waves.0.iter().fold((rest, 0.0), |(at, height), wave| {
        let (sin, cos) = (TAU * (wave.number.dot(rest) - wave.frequency * time)).sin_cos();
        (at + wave.sway * cos, height + wave.amplitude * sin)
    })
}

#[test]
fn a_columns_height_is_that_of_the_water_that_has_moved_there_even_after_a_week() {
    let random = &mut fastrand::Rng::with_seed(1);
    let storm = Water { wave_height: 6.0, choppiness: 4.0, ..PRESETS[3].1 };
    for water in PRESETS.map(|(_, water)| water).into_iter().chain([storm]) {
        let (waves, tolerance) = (Waves::of(&water), 1.0e-4 * f64::from(water.wave_height));
        for time in (0..2000).map(|index| f64::from(index % 2) * 7.0 * 86_400.0 + f64::from(index) / 60.0) {
            let (at, height) = displaced(&waves, dvec2(random.f64(), random.f64()) * 8000.0, time);
            let [here, east, later] =
                [(0.0, 0.0), (1.0e-2, 0.0), (0.0, 1.0e-3)].map(|(x, t)| waves.swell(at + DVec2::X * x, time + t));
            assert_near!(here.height, height, tolerance);
            assert!(height.abs() <= f64::from(water.wave_height) / 2.0);
            if water != storm {
                assert_near!(here.slope.x, (east.height - here.height) / 1.0e-2, 0.02);
                assert_near!(here.rise, (later.height - here.height) / 1.0e-3, 0.05);
            }
        }
    }
}

#[test]
fn the_index_of_refraction_follows_the_density_unless_it_is_given() {
    let index = |spec: WaterSpec| f64::from(spec.resolve().unwrap().index_of_refraction());
    assert_near!(index(WaterSpec::of("Lake")), 1.333, 1e-6);
    assert_near!(index(WaterSpec::of("quicksand")), 1.666, 1e-6);
    assert_near!(index(WaterSpec { ior: Some(1.47), ..WaterSpec::of("oil") }), 1.47, 1e-6);
}

#[test]
fn a_maps_brushes_and_models_are_water_under_a_water_material() {
    let text = |water: &str| {
        format!(
            r#"(version: 1, materials: {{"wet": (water: {water}), "ice": (water: (preset: "mud"))}},
            brushes: [(position: (50, 0, 0), size: (4, 1, 4), material: "wet")], models: [(path: "deck.gltf")])"#
        )
    };
    let read =
        |water| read_sound(text(water).as_bytes(), &mut |_| Ok(include_bytes!("../../godot/models/deck.gltf").into()));
    let colliders = colliders(&read(r#"(preset: "oil", wave_height: 1, color: (1, 0, 0))"#).unwrap());
    let waters: Vec<_> =
        colliders.iter().map(|it| it.water().map(|water| (water.density, water.wave_height))).collect();
    assert_eq!(waters, [Some((900.0, 1.0)), None, Some((1700.0, 0.0))]);
    for (water, cause) in [
        (r#"(preset: "lava")"#, "no water preset \"lava\"; there are: lake, pool"),
        ("(density: NaN)", "density must be from 1"),
    ] {
        assert!(read(water).err().unwrap().cause.contains(cause));
    }
}
