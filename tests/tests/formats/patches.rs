//! Changing a map by path, merging two people's changes, and writing collision as a map.

use glam::{DAffine3, DMat3, DVec3, Vec3, dvec3};
use surefoot_sim::level::{Collider, ColliderId, Shape};
use surefoot_sim::map::{Entries, Map, OnFault, Patch, Piece, Section, rewrite};
use surefoot_tests::maps::{colliders, patch, sound_map, town};
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::Walker;

const SAMPLE: &str = r#"// Top.
Map(
    version: 1,
    materials: {
        // Cold, with a comma.
        "ice": (grip: 0.25),
    },
    brushes: [
        // The ground.
        (name: "floor", position: (0, -1, 0), size: (10, 2, 10) /* wide */),
        (position: (3, 0, 0), size: (1, 1, 1), material: "ice"), // A step.
        (position: (5, 0, 0), size: (1, 2, 1)),
    ],
)
"#;

fn edit(map: &mut Map, text: &str, patches: &[Patch]) -> Result<String, String> {
    let changes = map.changes_for(patches).map_err(|fault| fault.to_string())?;
    let no_files = &mut |_: &str| Err("missing".into());
    map.edit(&changes, OnFault::Refuse, no_files).map_err(|fault| format!("{}: {}", fault.path, fault.cause))?;
    Ok(rewrite(text, &changes, None).expect("the changes are for this text"))
}

fn entries(text: &str) -> Entries {
    Entries::parse(text).expect("it is a map").0
}

#[test]
fn a_patch_changes_its_own_text_and_no_other() {
    for (path, value, old, new) in [
        ("brushes.floor.size", "(9, 2, 9)", "(10, 2, 10)", "(9, 2, 9)"),
        ("brushes[2]", "(material: ice)", "(1, 2, 1)", "(1, 2, 1), material: \"ice\""),
        ("brushes.1.material", "", ", material: \"ice\"", ""),
        ("materials.ice.water.preset", "pool", "0.25", "0.25, water: (preset: \"pool\")"),
        ("brushes[2]", "", "\n        (position: (5, 0, 0), size: (1, 2, 1)),\n    ", "\n        "),
        (
            "brushes.door",
            "(position: (0, 0, 0), size: (1, 1, 1))",
            "(1, 2, 1)),",
            "(1, 2, 1)),\n        (name: \"door\", position: (0, 0, 0), size: (1, 1, 1)),",
        ),
        (
            "settings.world.gravity",
            "9.8",
            "    ],\n",
            "    ],\n    settings: {\n        \"world.gravity\": 9.8,\n    },\n",
        ),
        (
            "brushes[2]",
            "(name: a step.2, material: ice)",
            "(1, 2, 1)",
            "(1, 2, 1), name: \"a step.2\", material: \"ice\"",
        ),
        ("look", "source", "    ],\n", "    ],\n    look: \"source\",\n"),
    ] {
        for ending in ["\n", "\r\n"] {
            let text = SAMPLE.replace('\n', ending);
            let written = edit(&mut sound_map(&text).unwrap(), &text, &[patch(path, value)]).unwrap();
            assert_eq!(written, SAMPLE.replace(old, new).replace('\n', ending), "{path}");
        }
    }
}

#[test]
fn a_bad_patch_names_its_field_and_changes_nothing() {
    let mut map = sound_map(SAMPLE).unwrap();
    let before = format!("{:?}", colliders(&map));
    for (path, value, start) in [
        ("brushes.floor.size", "(1, -1, 1)", "brushes.floor.size: a brush's size must be above zero"),
        ("brushes.floor", "(sise: (1, 1, 1))", "brushes.floor.sise: Unexpected field named `sise`"),
        ("brushes[1].position", "(1, NaN, 1)", "brushes[1].position[1]: NaN is not a number"),
        ("brushes.flor.size", "(1, 1, 1)", "brushes.flor.size: the map has no such entry; did you mean floor?"),
        ("brushes[3]", "", "brushes[3]: the map has 3 brushes"),
        ("brushes.new", "(size: (1, 1, 1))", "brushes.new: Unexpected missing field named `position`"),
        ("brushes.floor.size", "(1, 1", "brushes.floor.size: its value is not RON"),
        ("brushes.floor.size", "(1, 1, 1)), (position: (0, 0, 0)", "brushes.floor.size: its value is not RON"),
        ("materials.ice", "", "brushes[1].material: the map has no material \"ice\""),
        ("materials.ice.water", "(density: 0)", "materials.ice.water.density: its water's density must be"),
        ("props", "(position: (0, 0, 0), size: (1, 1, 1), mass: -1)", "props[0].mass: "),
        ("models.tower", "(path: \"gone.glb\")", "models.tower.path: gone.glb: missing"),
        ("look", "sauce", "look: there is no look"),
        ("brush", "1", "brush: a map has only settings"),
    ] {
        let refusal =
            edit(&mut map, SAMPLE, &[patch("brushes[2].position", "(7, 7, 7)"), patch(path, value)]).unwrap_err();
        assert!(refusal.starts_with(start), "{refusal}");
        assert!(*map.entries() == entries(SAMPLE) && format!("{:?}", colliders(&map)) == before, "{path}");
    }
}

#[test]
fn an_old_fault_blocks_only_a_patch_that_leaves_it_in_the_patched_entry() {
    let text = SAMPLE.replace("material: \"ice\"", "material: \"tar\"");
    let mut map = Map::read(text.as_bytes(), &mut |_| unreachable!()).unwrap();
    assert_eq!((map.parts().count(), map.faults().count()), (2, 1));
    edit(&mut map, &text, &[patch("brushes.floor.size", "(5, 1, 5)"), patch("materials.ice.grip", "1")]).unwrap();
    assert!(
        edit(&mut map, &text, &[patch("brushes[1].size", "(2, 2, 2)")]).unwrap_err().starts_with("brushes[1].material")
    );
    edit(&mut map, &text, &[patch("materials.tar", "(grip: 2)")]).unwrap();
    assert_eq!((map.parts().count(), map.faults().count()), (3, 0));
}

#[test]
fn after_any_patches_the_map_is_what_its_file_reads_as() {
    let (random, mut text) = (&mut fastrand::Rng::with_seed(3), SAMPLE.to_owned());
    let (mut map, mut accepted) = (sound_map(&text).unwrap(), 0);
    let paths =
        ["brushes", "brushes.a", "brushes.b", "brushes[1]", "props", "spawns", "materials.ice", "materials.x y"];
    let fields = ["", "", "", ".size", ".material", ".grip", ".name", ".water"];
    let values = [
        "",
        "(1, 2, 3)",
        "ice",
        "x y",
        "0.5",
        "(position: (1, 1, 1), size: (2, 2, 2))",
        "()",
        "\"",
        "/* c */ (mass: 3)",
    ];
    for _ in 0..4000 {
        let mut any = |all: &[&'static str]| all[random.usize(..all.len())];
        let patches = [(); 2].map(|()| patch(&format!("{}{}", any(&paths), any(&fields)), any(&values)));
        if let Ok(written) = edit(&mut map, &text, &patches[..random.usize(1..=2)]) {
            (text, accepted) = (written, accepted + 1);
        }
        let contents = |map: &Map| {
            let plain = colliders(map).into_iter().map(|it| Collider { id: ColliderId::NONE, ..it });
            format!("{:?}", Vec::from_iter(plain))
        };
        let read = sound_map(&text).unwrap();
        assert!(read.entries() == map.entries() && contents(&read) == contents(&map), "{text}");
    }
    assert!(accepted > 100, "{accepted}");
    assert!(["Top.", "Cold, with", "The ground.", "A step."].iter().all(|note| text.contains(note)), "{text}");
}

#[test]
fn an_edit_builds_only_its_own_entry_and_leaves_the_others_their_ids() {
    let mut map = sound_map(&town(500)).unwrap();
    let before: Vec<_> = colliders(&map).iter().map(|collider| collider.id).collect();
    let changes = map.changes_for(&[patch("brushes.b7", "")]).unwrap();
    let edited = map.edit(&changes, OnFault::Refuse, &mut |_| unreachable!()).unwrap();
    assert_eq!((edited.removed.len(), edited.added.len()), (1, 0));
    let reread = colliders(&sound_map(&map.entries().to_text()).unwrap());
    assert!(reread.iter().map(|it| it.id).eq([&before[..8], &before[9..]].concat()));
}

#[test]
fn a_merge_keeps_both_sides_field_by_field_and_names_what_both_changed() {
    let with = |pairs: &[(&str, &str)]| {
        entries(&pairs.iter().fold(SAMPLE.to_owned(), |text, (old, new)| text.replace(old, new)))
    };
    let (wider, lower, taller, moved) = (
        ("(10, 2, 10)", "(20, 2, 20)"),
        ("(0, -1, 0)", "(0, -2, 0)"),
        ("(1, 2, 1)", "(1, 4, 1)"),
        ("(5, 0, 0)", "(6, 0, 0)"),
    );
    let no_step = ("(position: (3, 0, 0), size: (1, 1, 1), material: \"ice\"),", "");
    for (ours, theirs) in [(wider, lower), (taller, moved), (no_step, taller), (moved, no_step), (wider, wider)] {
        let merged = entries(SAMPLE).merge(&with(&[ours]), &with(&[theirs]));
        assert!(merged.entries == with(&[ours, theirs]) && merged.conflicts.is_empty(), "{}", merged.entries.to_text());
    }
    let narrower = ("(10, 2, 10)", "(4, 2, 4)");
    let merged = entries(SAMPLE).merge(&with(&[wider, lower]), &with(&[narrower]));
    assert!(merged.entries == with(&[narrower, lower]) && merged.conflicts == ["brushes.floor.size"]);
    let added = |x| entries(&SAMPLE.replace("    ],", &format!("(position: ({x}, 9, 9), size: (9, 9, 9))],")));
    assert_eq!(entries(SAMPLE).merge(&added(1), &added(2)).entries.of(Section::Brushes).len(), 5);
}

#[test]
fn collision_of_every_shape_comes_back_from_a_map_as_it_was() {
    let shapes = [
        Shape::Box { size: Vec3::new(4.0, 1.0, 4.0) },
        Shape::Sphere { radius: 2.0 },
        Shape::Capsule { radius: 2.0, height: 5.0 },
        Shape::Cylinder { radius: 2.0, height: 1.0 },
        Shape::Convex {
            points: vec![Vec3::NEG_Y, Vec3::X * 4.0, Vec3::new(-4.0, 0.0, 4.0), Vec3::new(-4.0, 0.0, -4.0)],
        },
        Shape::HeightMap { width: 3, heights: vec![0.0, 0.1, 0.0, 0.1, 0.2, 0.1, 0.0, 0.1, f32::NAN] },
        Shape::HalfSpace { normal: Vec3::Y, distance: 1.0 },
    ];
    let skewed = DMat3::from_cols(dvec3(1.0, 0.1, 0.0), DVec3::Y, DVec3::NEG_Z);
    let turned = DMat3::from_rotation_z(0.1) * DMat3::from_rotation_y(1.0) * DMat3::from_diagonal(dvec3(2.0, 1.0, 1.5));
    for (shape, matrix) in shapes.iter().flat_map(|shape| [DMat3::IDENTITY, turned, skewed].map(|it| (shape, it))) {
        let transform = DAffine3::from_mat3_translation(matrix, DVec3::Y);
        let collider = Collider::new(ColliderId(1), shape.clone().share().unwrap(), transform);
        let piece = Piece { name: "it".into(), collider: collider.clone(), color: None };
        let map = sound_map(&Entries::describing(&[piece], &[]).0.to_text()).unwrap();
        let [old, new] = [vec![collider], colliders(&map)].map(|colliders| {
            Walker::new(&Scene { colliders, spawns: Vec::new() }, DVec3::Y * 6.0).settled().state.position
        });
        assert!(old.y > 0.5 && old.distance(new) < 2.0e-3, "{shape:?} {matrix}: {old} {new}");
    }
}

#[test]
fn a_shape_is_patched_by_field_or_as_a_string_and_a_name_is_never_given_twice() {
    let mut map = sound_map(SAMPLE).unwrap();
    let patches = [patch("brushes.floor", r#"(shape: "Sphere(radius: 1)")"#), patch("brushes.floor.shape.radius", "2")];
    assert!(edit(&mut map, SAMPLE, &patches).unwrap().contains("shape: Sphere(radius: 2)"));
    let refusal = edit(&mut map, SAMPLE, &[patch("brushes[1].name", "floor")]).unwrap_err();
    assert!(refusal.ends_with("the map has brushes.floor already"), "{refusal}");
}
