//! The numbers by which peers name scenes to each other. No scene crosses the network.

use super::{Runtime, SurefootWorld};
use godot::prelude::*;
use surefoot_sim::level::ColliderId;

/// The player scene, and then the spawnable ones.
#[derive(Default)]
pub struct Scenes(Vec<Option<Gd<PackedScene>>>);

/// A hash of its path, so that the order of the list does not matter. One without a path has only its place to go by.
fn number(index: usize, scene: &Gd<PackedScene>) -> u32 {
    let path = scene.get_path();
    if index == 0 || path.is_empty() { index as u32 } else { ColliderId::of(&path.to_string(), 0).0 as u32 }
}

impl Scenes {
    pub fn get(&self, wanted: u32) -> Option<Gd<PackedScene>> {
        self.0
            .iter()
            .enumerate()
            .find_map(|(index, scene)| scene.as_ref().filter(|scene| number(index, scene) == wanted))
            .cloned()
    }

    pub fn number_of(&self, scene: &Gd<PackedScene>) -> Result<u32, String> {
        let index = self.0.iter().position(|listed| listed.as_ref() == Some(scene));
        index
            .map(|index| number(index, scene))
            .ok_or_else(|| format!("add {} to the world's spawnable_scenes", scene.get_path()))
    }
}

impl Runtime {
    pub fn scenes(&self) -> Scenes {
        let Ok(world) = Gd::<SurefootWorld>::try_from_instance_id(self.world) else { return Scenes::default() };
        let world = world.bind();
        Scenes(
            [world.player_scene.clone()]
                .into_iter()
                .chain(world.spawnable_scenes.0.iter_shared().map(|scene| scene.try_to().ok()))
                .collect(),
        )
    }
}
