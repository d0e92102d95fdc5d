//! Model files to wear, and a match whose machines have disks.

use crate::network::{Link, Match};
use crate::scenes::Scene;
use serde_json::{Value, json};
use std::path::PathBuf;
use surefoot_session::PlayerId;
use surefoot_session::avatars::Avatar;
use surefoot_store::Store;
use tempfile::TempDir;

/// One textured triangle with a clip, in `body.bin` and `my skin.png`.
pub fn document(buffer_bytes: usize) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "my%20skin.png" }],
        "animations": [{
            "samplers": [{ "input": 2, "output": 0 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5125, "count": 3, "type": "SCALAR" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 3, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer_bytes }],
        "buffers": [{ "uri": "body.bin", "byteLength": buffer_bytes }],
    })
}

/// What [`document`] reads, and then noise.
pub fn buffer(bytes: usize, seed: u64) -> Vec<u8> {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let indices = [0u32, 1, 2].map(u32::to_le_bytes).concat();
    let start = [floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), indices, floats(&[0.0, 0.5, 1.0])].concat();
    let mut whole = vec![0; bytes];
    fastrand::Rng::with_seed(seed).fill(&mut whole);
    whole[..start.len()].copy_from_slice(&start);
    whole
}

/// As much of a PNG as gives its size.
pub fn png_header(side: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &side.to_be_bytes(), &side.to_be_bytes(), &[8, 6, 0, 0, 0]].concat()
}

pub struct Party {
    pub game: Match,
    pub folder: TempDir,
    scene: Scene,
}

impl Party {
    pub fn new(link: Link, setup: &str, clients: usize) -> Self {
        let (scene, folder) = (Scene::floor(200.0), TempDir::new().expect("there is a temporary folder"));
        let mut party =
            Self { game: Match::configured(&scene, link, &format!("world.playerCollision 0; {setup}")), folder, scene };
        party.equip(0);
        (0..clients).for_each(|_| party.join());
        party
    }

    pub fn disk(&self, machine: usize) -> PathBuf {
        self.folder.path().join(format!("machine{machine}"))
    }

    fn equip(&mut self, machine: usize) {
        self.game.machines[machine].store = Some(Store::new(&self.disk(machine)));
        self.game.machines[machine].session.enable_avatars(vec!["knight".into()]);
    }

    pub fn join(&mut self) {
        let client = self.game.join(&self.scene);
        self.equip(client);
    }

    /// A new server and no clients, on the disks of the old. Nothing is tidied, as after a kill.
    pub fn restart(&mut self, setup: &str) {
        self.game = Match::configured(&self.scene, self.game.link, setup);
        self.equip(0);
    }

    /// Writes a model whose buffer has `bytes`, and returns its path.
    pub fn model(&self, bytes: usize, seed: u64) -> PathBuf {
        let folder = self.folder.path().join(format!("model {seed}"));
        let files = [
            ("body.bin", buffer(bytes, seed)),
            ("my skin.png", png_header(64)),
            ("hero.gltf", document(bytes).to_string().into()),
        ];
        std::fs::create_dir_all(&folder).expect("the folder can be made");
        files
            .into_iter()
            .for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes).expect("the file can be written"));
        folder.join("hero.gltf")
    }

    pub fn wear(&mut self, machine: usize, choice: impl AsRef<std::ffi::OsStr>) {
        self.game.machines[machine]
            .run(&format!("avatar {}", surefoot_prefs::quoted(&choice.as_ref().to_string_lossy())));
    }

    /// The length of the buffer of what a machine would draw a player as, or 0 for one that is not custom.
    pub fn seen(game: &Match, machine: usize, player: PlayerId) -> u64 {
        match game.machines[machine].session.avatar_of(player) {
            Some(Avatar::Custom(closure)) => closure.0[1].length,
            _ => 0,
        }
    }

    /// The seconds until `machine` draws the player of `wearer` with a buffer of `bytes`.
    pub fn until_seen(&mut self, machine: usize, wearer: usize, bytes: usize) -> f64 {
        let player = self.game.machines[wearer].id;
        let seconds = self.game.run_until(600.0, |game| Self::seen(game, machine, player) == bytes as u64);
        seconds.unwrap_or_else(|| panic!("it was never seen: {:?}", self.game.machines[wearer].notices()))
    }
}

/// What an upload did to its owner's play.
#[derive(Debug)]
pub struct Upload {
    pub seconds: f64,
    /// Of what the link can deliver, after its loss and the game's own traffic.
    pub share: f64,
    /// What queues added to the game's packets, in seconds: the mean, and what 99 in 100 stayed within.
    pub delay: [f64; 2],
    pub corrections: u64,
}

pub fn upload(link: Link, bytes: usize) -> Upload {
    const GAME_BYTES_PER_SECOND: f64 = 4000.0;
    let mut party = Party::new(link, "", 1);
    party.game.machines[1].hand = Some(crate::hand::Hand::new(1, 20.0));
    party.game.run(5.0);
    let before = party.game.corrections(1);
    party.game.queued = Some(Vec::new());
    party.wear(1, party.model(bytes, 1));
    let seconds = party.until_seen(0, 1, bytes);
    // The two directions' packets are about as many, and a round trip has one of each.
    let mut waits = party.game.queued.take().unwrap_or_default();
    waits.sort_by(f64::total_cmp);
    let delay = [2.0 * waits.iter().sum::<f64>() / waits.len() as f64, waits[waits.len() * 995 / 1000]];
    let share = bytes as f64 / seconds / ((link.bandwidth - GAME_BYTES_PER_SECOND) * (1.0 - link.loss));
    Upload { seconds, share, delay, corrections: party.game.corrections(1) - before }
}
