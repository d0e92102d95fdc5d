use surefoot_sim::map::MapError;
use surefoot_tests::maps::{colliders, read_sound, sound_map};

const SAMPLE: &str = r#"Map(
    version: 1,
    materials: {"ice": (color: (0.5, 1.0, 1.0), grip: 0.25)},
    brushes: [
        (position: (0.0, -1.0, 0.0), size: (10.0, 2.0, 10.0), rotation: (0.0, 90.0, 0.0), material: "ice"),
    ],
    spawns: [(position: (1.0, 0.0, 2.0), yaw: 180.0)],
)
"#;

fn contents(bytes: &[u8]) -> Result<String, MapError> {
    let map = read_sound(bytes, &mut |_| Err("missing".into()))?;
    Ok(format!("{:?} {:?} {:?}", colliders(&map), map.materials(), Vec::from_iter(map.spawns())))
}

#[test]
fn the_sample_has_its_stated_values() {
    let map = sound_map(SAMPLE).unwrap();
    let collider = colliders(&map).remove(0);
    let corner = collider.transform.transform_point3(glam::dvec3(0.5, 0.5, 0.0));
    assert!(corner.abs_diff_eq(glam::dvec3(0.0, 0.0, -5.0), 1e-12));
    assert_eq!((collider.surfaces[0].grip, map.spawns().next().unwrap().yaw), (Some(0.25), std::f64::consts::PI));
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{SAMPLE}"),
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace("    ", "\t").replace('\n', " \n\n"),
        SAMPLE.replace(".0", ""),
        SAMPLE
            .replace("Map(", "// A note, with é.\n(")
            .replace("size:", "/* wide */ size:")
            .replace("],\n", "], // done\n"),
        SAMPLE.replace("(position: (0", "Brush(position: (0").replace("\"ice\"),", "Some(\"ice\"))"),
        format!("{} // no line end", SAMPLE.trim_end()),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(contents(&bytes), contents(SAMPLE.as_bytes()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn an_error_names_line_column_and_cause() {
    for (good, bad, line, column, cause) in [
        ("version: 1", "version: 2", 2, 14, "version 2"),
        ("size:", "sise:", 5, 38, "`sise`"),
        ("(10.0, 2.0, 10.0)", "(10.0, -2.0, 10.0)", 5, 9, "above zero"),
        ("(10.0, 2.0, 10.0)", "(10.0, NaN, 10.0)", 5, 51, "not a number"),
        ("(10.0, 2.0, 10.0)", "(10.0, 2.0)", 5, 54, "length 3"),
        ("material: \"ice\"", "material: \"icee\"", 5, 9, "did you mean ice?"),
        ("grip: 0.25", "grip: -1", 3, 24, "grip"),
        ("(0.5, 1.0, 1.0)", "(128, 255, 255)", 3, 24, "from 0 to 1"),
        ("spawns:", "models: [(path: \"gone.glb\")], spawns:", 7, 14, "gone.glb: missing"),
    ] {
        for ending in ["\n", "\r\n"] {
            let error = contents(SAMPLE.replace(good, bad).replace('\n', ending).as_bytes()).unwrap_err();
            assert!(
                error.line == line && error.column.abs_diff(column) <= 1 && error.cause.contains(cause),
                "{bad}: {error}"
            );
        }
    }
}

#[test]
fn damaged_maps_never_panic() {
    let random = &mut fastrand::Rng::with_seed(1);
    let refused = (0..3000).filter(|_| {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        let at = random.usize(..bytes.len());
        bytes.splice(at..(at + random.usize(..4)).min(bytes.len()), (0..random.usize(..3)).map(|_| random.u8(..)));
        contents(&bytes).is_err()
    });
    assert!(refused.count() > 1500);
    assert!(sound_map(&format!("(version: 1, brushes: [{}", "[".repeat(100_000))).is_err());
}
