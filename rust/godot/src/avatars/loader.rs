//! Has Godot's glTF loader make a scene of a checked closure, one at a time.

use crate::worker::Worker;
use godot::classes::gltf_state::HandleBinaryImageMode;
use godot::classes::{GltfDocument, GltfState};
use godot::global::Error;
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_session::avatars::{Closure, Digest, Shelf};
use surefoot_store::Store;

type Loaded = Result<Gd<PackedScene>, String>;

#[derive(Default)]
pub struct Loader {
    scenes: BTreeMap<Digest, Loaded>,
    /// Its result is the root of the scene, which no tree has.
    loading: Option<(Digest, Worker<Result<InstanceId, String>>)>,
}

fn load(glb: Vec<u8>) -> Result<InstanceId, String> {
    let (mut document, mut state) = (GltfDocument::new_gd(), GltfState::new_gd());
    state.set_handle_binary_image_mode(HandleBinaryImageMode::EMBED_AS_UNCOMPRESSED);
    let is_read = document.append_from_buffer(&PackedByteArray::from(glb), "", &state) == Error::OK;
    is_read
        .then(|| document.generate_scene(&state))
        .flatten()
        .map(|root| root.instance_id())
        .ok_or("Godot cannot load it".into())
}

impl Loader {
    /// `None` until it is ready. Ask again on each frame.
    pub fn scene(&mut self, shelf: Shelf, closure: &Closure) -> Option<Loaded> {
        if self.loading.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.finish();
        }
        let found = self.scenes.get(&closure.barcode()).cloned();
        if found.is_none() && self.loading.is_none() {
            let (store, own) = (Store::new(&super::folder()), closure.clone());
            self.loading = Some((closure.barcode(), Worker::spawn(move || store.pack(shelf, &own).and_then(load))));
        }
        found
    }

    pub fn keep_only(&mut self, is_worn: impl Fn(&Digest) -> bool) {
        self.scenes.retain(|barcode, _| is_worn(barcode));
    }

    fn finish(&mut self) {
        let Some((barcode, thread)) = self.loading.take() else { return };
        let loaded = thread.join().unwrap_or(Err("Godot cannot load it".into())).map(|root| {
            let (root, mut scene) = (Gd::<Node>::from_instance_id(root), PackedScene::new_gd());
            scene.pack(&root);
            root.free();
            scene
        });
        self.scenes.insert(barcode, loaded);
    }
}

impl Drop for Loader {
    /// Frees the nodes of a scene that is still loading.
    fn drop(&mut self) {
        self.finish();
    }
}
