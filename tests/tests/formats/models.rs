use glam::DVec3;
use surefoot_sim::level::Collider;
use surefoot_sim::map::{MapError, referenced_files};
use surefoot_tests::assert_near;
use surefoot_tests::maps::{colliders, read_sound};
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::Walker;

/// A square of two triangles, each its own primitive, under a parent that is 2 m up.
const MODEL: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
"extensionsRequired": ["KHR_materials_unlit"],
"nodes": [{"translation": [0, 2, 0], "children": [1]}, {"name": "Deck", "mesh": 0, "scale": [10, 1, 10]}],
"materials": [{"name": "ice"}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}, {"attributes": {"POSITION": 0}, "indices": 2, "material": 0}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 0, 1]},
{"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
{"bufferView": 1, "byteOffset": 3, "componentType": 5121, "count": 3, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 6}],
"buffers": [{"byteLength": 54, "uri": "deck%20data.bin"}]}"#;

fn fold(model: &[u8]) -> Result<Vec<Collider>, MapError> {
    let corners = [-1.0f32, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0, -1.0, -1.0, 0.0, -1.0];
    let buffer = [corners.map(f32::to_le_bytes).as_flattened(), &[0, 1, 2, 0, 2, 3]].concat();
    let map =
        r#"(version: 1, materials: {"ice": (grip: 0.1)}, models: [(path: "props\\deck.gltf", position: (0, 1, 0))])"#;
    read_sound(map.as_bytes(), &mut |path| match path {
        "props/deck.gltf" => Ok(model.to_vec()),
        "props/deck data.bin" => Ok(buffer.clone()),
        _ => Err("missing".into()),
    })
    .map(|map| colliders(&map))
}

#[test]
fn a_model_collides_where_its_nodes_are_with_a_surface_for_each_material() {
    let scene = Scene { colliders: fold(MODEL.as_bytes()).unwrap(), spawns: Vec::new() };
    for (x, grip) in [(8.0, None), (-8.0, Some(0.1))] {
        let walker = Walker::new(&scene, DVec3::new(x, 5.0, 0.0)).settled();
        let ground = walker.state.ground.unwrap();
        assert_near!(walker.state.position.y, 3.0, 1e-9);
        assert_eq!(walker.place.surface(ground.collider, ground.surface).grip, grip);
    }
    assert_eq!(referenced_files("props/deck.gltf", MODEL.as_bytes()).unwrap(), ["props/deck data.bin"]);
}

#[test]
fn a_model_that_cannot_be_used_says_why() {
    for (good, bad, cause) in [
        ("KHR_materials_unlit", "KHR_draco_mesh_compression", "compressed"),
        ("\"count\": 4", "\"count\": 400", "mesh \"Deck\""),
        ("[10, 1, 10]", "[10, 0, 10]", "scaled to zero"),
        ("\"children\": [1]", "\"children\": [1, 0]", "two parents"),
    ] {
        let error = fold(MODEL.replace(good, bad).as_bytes()).unwrap_err();
        assert!(error.cause.contains(cause) && error.cause.contains("props/deck.gltf"), "{error}");
    }
    assert!(fold(b"glTF\x02\0\0\0\x03\0\0\0").is_err());
}

#[test]
fn no_number_in_a_model_can_cause_a_panic() {
    let digits = MODEL.match_indices(|character: char| character.is_ascii_digit()).map(|(at, _)| at);
    let changed =
        digits.flat_map(|at| ["0", "1", "3", "5", "9", "4294967295", "18446744073709551615"].map(|it| (at, it)));
    let refused = changed
        .filter(|(at, number)| fold(format!("{}{number}{}", &MODEL[..*at], &MODEL[at + 1..]).as_bytes()).is_err());
    assert!(refused.count() > 100);
}
