//! What an avatar's files may hold.

use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use surefoot_session::avatars::{Done, Job, Shelf, Ticket};
use surefoot_store::Store;
use surefoot_tests::avatars::{buffer, document, png_header};
use tempfile::TempDir;

/// The `.glb` that Godot would be given.
fn import(folder: &Path, name: &str) -> Result<Vec<u8>, String> {
    let (mut store, mut result) = (Store::new(&folder.join("disk")), Err(String::new()));
    let job = Job::Import {
        ticket: Ticket(1),
        path: folder.join("model").join(name).to_string_lossy().into(),
        limit: 1 << 28,
    };
    store.run(job, |done| {
        if let Done::Imported(_, imported) = done {
            result = imported;
        }
    });
    store.pack(Shelf::Cache, &result?)
}

fn prepared(model: &Value) -> TempDir {
    let folder = TempDir::new().expect("there is a temporary folder");
    fs::create_dir(folder.path().join("model")).expect("the folder can be made");
    let files = [
        ("model/hero.gltf", model.to_string().into()),
        ("model/body.bin", buffer(100, 1)),
        ("model/my skin.png", png_header(4096)),
        ("model/wide.png", png_header(4097)),
        ("model/scene.tscn", buffer(100, 1)),
        ("private.bin", buffer(100, 1)),
    ];
    files
        .into_iter()
        .for_each(|(name, bytes): (_, Vec<u8>)| fs::write(folder.path().join(name), bytes).expect("it can be written"));
    folder
}

#[test]
fn only_the_figure_reaches_godot_in_one_file_that_reads_the_same_again() {
    let mut model = document(100);
    model["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    model["extensionsUsed"] = json!(["KHR_lights_punctual", "OMI_physics_body"]);
    model["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    model["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } });
    let extensions = json!({ "KHR_lights_punctual": { "light": 0 }, "OMI_physics_body": { "type": "static" } });
    model["nodes"][0] =
        json!({ "mesh": 0, "camera": 0, "extensions": extensions, "extras": { "script": "res://a.gd" } });
    let folder = prepared(&model);
    let packed = import(folder.path(), "hero.gltf").unwrap();
    let text = String::from_utf8_lossy(&packed);
    assert!(
        ["camera", "light", "OMI", "res://", "uri"].iter().all(|word| !text.contains(word))
            && text.contains("image/png"),
        "{text}"
    );
    fs::write(folder.path().join("model/whole.glb"), &packed).unwrap();
    assert!(import(folder.path(), "whole.glb").unwrap() == packed);
    fs::write(folder.path().join("model/whole.glb"), &packed[..packed.len() - 9]).unwrap();
    assert!(import(folder.path(), "whole.glb").unwrap_err().contains("cut short"));
}

#[test]
fn each_fault_and_limit_is_named() {
    let cases = [
        ("/buffers/0/uri", json!("../private.bin"), "in or below its own folder"),
        ("/buffers/0/uri", json!("scene.tscn"), "not a .bin"),
        ("/buffers/0/uri", json!("res://body.bin"), "not beside it"),
        ("/buffers/0/byteLength", json!(101), "cut short"),
        ("/images/0/uri", json!("body.bin"), "not a PNG or a JPEG"),
        ("/images/0/uri", json!("wide.png"), "4097 pixels along"),
        ("/images", json!(vec![json!({ "uri": "my skin.png" }); 5]), "pixels in its textures"),
        ("/accessors/1/count", json!(3_000_000), "1000000 triangles"),
        ("/accessors/1/byteOffset", json!(12), "a vertex that is missing"),
        ("/accessors/2/byteOffset", json!(12), "out of order"),
        ("/accessors/0/count", json!(9), "cut short"),
        ("/nodes", json!(vec![json!({ "mesh": 0 }); 2049]), "2049 nodes"),
        ("/nodes", json!(vec![json!({ "mesh": 0 }); 257]), "257 surfaces"),
        ("/nodes", json!([{ "mesh": 0 }, { "children": [1] }]), "levels of nodes"),
        ("/nodes", json!([{ "children": [1], "scale": [0, 0, 0] }, { "mesh": 0 }]), "no size"),
        ("/nodes", json!([{}]), "no mesh"),
        ("/asset", json!(1), "not valid glTF"),
    ];
    for (pointer, value, words) in cases {
        let mut model = document(100);
        *model.pointer_mut(pointer).unwrap() = value;
        let refusal = import(prepared(&model).path(), "hero.gltf").map(drop).unwrap_err();
        assert!(refusal.contains(words), "{pointer}: {refusal}");
    }
}

fn leaves<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|field| leaves(field, found)),
        leaf => found.push(leaf),
    }
}

#[test]
fn no_value_in_a_model_causes_a_panic() {
    let values = [
        json!(0),
        json!(1),
        json!(2),
        json!(77),
        json!(5121),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(-1),
        json!("MAT4"),
        json!(""),
        Value::Null,
    ];
    let (folder, random, mut outcomes) = (prepared(&document(100)), &mut fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..1500 {
        let (mut model, mut all) = (document(100), Vec::new());
        leaves(&mut model, &mut all);
        for _ in 0..random.usize(1..3) {
            *all.swap_remove(random.usize(..all.len())) = values[random.usize(..values.len())].clone();
        }
        fs::write(folder.path().join("model/hero.gltf"), model.to_string()).unwrap();
        outcomes[usize::from(import(folder.path(), "hero.gltf").is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 10), "{outcomes:?}");
}
