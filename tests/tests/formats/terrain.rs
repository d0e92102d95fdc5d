//! A map's terrain: its heights, its collision, and what is drawn of it.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, dvec2, dvec3};
use std::collections::HashSet;
use surefoot_sim::level::Shape;
use surefoot_sim::map::{Map, OnFault};
use surefoot_sim::terrain::{Content, Land, RING_ROWS, RING_SPOKES, Ring, View};
use surefoot_tests::assert_near;
use surefoot_tests::maps::{colliders, hills, patch, read_sound, sound_map};
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::Walker;

fn png(side: u32, color: png::ColorType, depth: png::BitDepth, pixel: impl Fn(u32, u32) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let data = Vec::from_iter((0..side * side).flat_map(|index| pixel(index % side, index / side)));
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&data)).expect("it fits");
    bytes
}

fn imaged(fields: &str, image: &[u8]) -> Result<Map, String> {
    let text = format!("Map(version: 1, terrain: (size: (510, 510), height: 51, image: \"h.png\", {fields}))");
    read_sound(text.as_bytes(), &mut |_| Ok(image.to_vec())).map_err(|fault| fault.to_string())
}

fn land(map: &Map) -> &Land {
    map.land().expect("it has a terrain")
}

fn height(map: &Map, x: f64, z: f64) -> f64 {
    land(map).field.ground_at(dvec2(x, z)).expect("it is on the terrain").0
}

fn edit(map: &mut Map, path: &str, value: &str) -> Result<(), String> {
    let changes = map.changes_for(&[patch(path, value)]).map_err(|fault| fault.to_string())?;
    let edited = map.edit(&changes, OnFault::Refuse, &mut |_| Ok(b"no model".to_vec()));
    edited.map(drop).map_err(|fault| format!("{}: {}", fault.path, fault.cause))
}

fn view(eye: DVec3, reach: f64) -> View {
    View { eyes: vec![eye], reach, detail: 1.0 }
}

#[test]
fn an_image_gives_its_heights_however_it_was_saved() {
    use png::{BitDepth::*, ColorType::*};
    let ramps = [
        png(256, Grayscale, Eight, |x, _| vec![x as u8]),
        png(256, Grayscale, Sixteen, |x, _| vec![x as u8; 2]),
        png(256, Rgba, Eight, |x, _| vec![x as u8, 0, 0, 255]),
        png(256, Rgb, Sixteen, |x, _| vec![x as u8; 6]),
    ];
    for (ramp, fields) in ramps.iter().zip(["", "cell: 0.7", "cell: 9", ""]) {
        let map = imaged(fields, ramp).unwrap();
        [-255.0, -3.3, 100.1, 255.0]
            .iter()
            .for_each(|&x| assert_near!(height(&map, x, 17.0), (x + 255.0) / 10.0, 1e-9));
        assert!(land(&map).field.ground_at(dvec2(256.0, 0.0)).is_none());
    }
    assert!(imaged("", &ramps[0][..90]).err().unwrap().contains("terrain.image: h.png: it is not a PNG image"));
    assert!(imaged("", &png(1, Grayscale, Eight, |_, _| vec![0])).err().unwrap().contains("from 2 to 4097"));
}

#[test]
fn collision_meshes_and_the_ring_have_the_same_heights() {
    let sculpts = "sculpts: [(at: (60, 0), radius: 90, raise: 30), (at: (0, 250), radius: 40, level: 5)]";
    let rough = png(300, png::ColorType::Grayscale, png::BitDepth::Eight, |x, z| vec![(x * x / 7 + z * 3) as u8]);
    for map in [sound_map(&hills(sculpts)).unwrap(), imaged("cell: 1.3", &rough).unwrap()] {
        let (field, all) = (&land(&map).field, colliders(&map));
        for collider in all.iter().step_by(all.len() / 15) {
            let Shape::Terrain(tile) = collider.shape.shape() else { panic!("it is a tile") };
            assert!(tile.field.heights(tile.patch, 1) == field.heights(tile.patch, 1));
        }
        let (mut walker, mut random) =
            (Walker::new(&Scene { colliders: all, spawns: Vec::new() }, DVec3::Y * 500.0), fastrand::Rng::with_seed(1));
        for _ in 0..200 {
            let [x, z, dx, dz] = [(); 4].map(|()| random.f64() * 250.0 - 125.0);
            let (from, motion) = (dvec3(x, 200.0, z), dvec3(dx, -210.0, dz));
            let hit = from + motion * walker.nearby().ray(from, motion).expect("it meets the ground").fraction;
            assert_near!(hit.y, height(&map, hit.x, hit.z), 1e-6);
            let mut before = (1..50).map(|step| from.lerp(hit, f64::from(step) / 50.0));
            assert!(before.all(|point| point.y > height(&map, point.x, point.z)), "it met the nearest");
        }
        let is_on_ground = |point: DVec3| (field.ground_at(point.xz() * 0.999_999_9).unwrap().0 - point.y).abs() < 0.02;
        for piece in land(&map).pieces(&view(DVec3::ZERO, 900.0)).into_iter().step_by(7) {
            let (origin, Content::Ground(skin)) = land(&map).make(piece) else { panic!("it is a chunk") };
            assert!(skin.positions[..33 * 33].iter().all(|it| is_on_ground(origin + it.as_dvec3())));
        }
        let ring = Ring { centre: dvec3(5.0, 60.0, 5.0), radii: [100.0, 3000.0] };
        let spokes = Vec::from_iter(ring.skin(field).positions.chunks(RING_ROWS + 2).map(<[_]>::to_vec));
        assert_eq!(spokes.len(), RING_SPOKES + 1);
        assert!(spokes.iter().flat_map(|it| &it[1..=RING_ROWS]).all(|it| is_on_ground(ring.centre + it.as_dvec3())));
    }
}

#[test]
fn chunks_cover_the_ground_once_and_a_sculpt_changes_only_what_it_touches() {
    let mut map = sound_map(&hills("")).unwrap();
    let pieces = |map: &Map| HashSet::<_>::from_iter(land(map).pieces(&view(dvec3(900.0, 60.0, -70.0), 1e5)));
    let (before, tiles, old) = (pieces(&map), colliders(&map), height(&map, 900.0, -70.0));
    let area = |&piece: &_| match land(&map).make(piece).1 {
        Content::Ground(skin) => (skin.positions[33 * 33 - 1] - skin.positions[0]).xz().as_dvec2().element_product(),
        Content::Copies(..) => 0.0,
    };
    assert_near!(before.iter().map(area).sum::<f64>(), 64e6, 1.0);
    edit(&mut map, "sculpts.pit", "(at: (900, -70), radius: 10, raise: -4)").unwrap();
    assert_near!(height(&map, 900.0, -70.0), old - 4.0, 1e-9);
    assert!((1..=4).contains(&pieces(&map).difference(&before).count()));
    assert_eq!(colliders(&map).iter().zip(&tiles).filter(|(new, old)| new != old).count(), 1);
    edit(&mut map, "sculpts.pit", "").unwrap();
    assert!(pieces(&map) == before && colliders(&map) == tiles);
}

#[test]
fn decorations_have_their_density_and_keep_to_their_heights() {
    let map = sound_map(&hills(
        "decorations: [(shape: Sphere(radius: 1), density: 100, distance: 200), (shape: Sphere(radius: 1), density: 100, heights: (0, 55))]",
    ))
    .unwrap();
    let (mut counts, own) = (Vec::new(), &land(&map).decorations);
    for piece in land(&map).pieces(&view(dvec3(0.0, 60.0, 0.0), 500.0)) {
        let (origin, Content::Copies(digest, copies)) = land(&map).make(piece) else { continue };
        counts.extend((digest == own[0].digest).then_some(copies.len()));
        for at in copies.iter().map(|it| origin + it.translation) {
            assert_near!(at.y, height(&map, at.x, at.z), 1e-6);
            assert!(digest == own[0].digest || at.y <= 55.0);
        }
    }
    assert!(counts.len() >= 12 && counts.iter().all(|count| *count == 100), "each plot is a hectare: {counts:?}");
}

#[test]
fn a_patch_that_would_break_the_terrain_is_refused_by_field() {
    let mut map = sound_map(&hills(r#"materials: {"sea": (water: ()), "rock": (tag: "rock")}"#)).unwrap();
    for (path, value, refusal) in [
        ("decorations.a", "(density: 1)", "decorations.a: a decoration needs either"),
        ("decorations.a", r#"(path: "tree.glb", density: 1)"#, "decorations.a.path: tree.glb: it is not valid glTF"),
        (
            "decorations.a",
            "(shape: Sphere(radius: 1), density: 9000)",
            "decorations.a.density: it must be from 0 to 7073",
        ),
        ("decorations.a", "(shape: Sphere(radius: 0), density: 1)", "decorations.a.shape: its size is zero"),
        ("decorations.a", "(shape: Sphere(radius: 1), density: 1, material: rok)", "did you mean rock?"),
        ("sculpts.a", "(at: (0, 0), radius: 3)", "sculpts.a: a sculpt needs a raise or a level"),
        ("terrain.cell", "0.2", "terrain: it is over the limit of 16384 cells along a side"),
        ("terrain.octaves", "40", "terrain.octaves: it must be from 1 to 12"),
        ("terrain.material", "sea", "terrain.material: ground cannot be water"),
        ("terrain.bands", "[(material: rock, slopes: (0, 91))]", "terrain.bands[0].slopes: it must be from 0 to 90"),
    ] {
        let said = edit(&mut map, path, value).unwrap_err();
        assert!(said.contains(refusal), "{said}");
    }
    assert!(land(&map).field.cells == IVec2::splat(4000) && land(&map).field.cell == DVec2::splat(2.0));
    edit(&mut map, "terrain", "").unwrap();
    assert!(map.parts().count() == 0);
}
