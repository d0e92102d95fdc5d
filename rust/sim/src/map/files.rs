//! The files that one edit of a map reads. A model is read once, however many entries place it.

use super::{Materials, ReadFile, model};
use crate::level::{Collider, within};
use glam::DAffine3;
use rustc_hash::FxHashMap;

/// The most entries in a map, and the most meshes that its models place.
pub const MAX_MAP_PIECES: usize = 200_000;

pub(super) struct Files<'a> {
    pub read: ReadFile<'a>,
    /// In each model's own axes, by path.
    models: FxHashMap<String, Result<Vec<Collider>, String>>,
    placed: usize,
}

impl<'a> Files<'a> {
    /// `placed` counts the colliders of the models that the edit leaves alone.
    pub fn new(read: ReadFile<'a>, placed: usize) -> Self {
        Self { read, models: FxHashMap::default(), placed }
    }

    /// `materials` must be the same in each call.
    pub fn model(&mut self, path: &str, materials: &Materials) -> Result<&[Collider], String> {
        let surface = |name: &str| materials.get(name).map(|it| it.surface.clone()).unwrap_or_default();
        let load = || model::colliders(path, surface, self.read).map_err(|cause| cause.to_string());
        self.models.entry(path.into()).or_insert_with(load).as_deref().map_err(String::clone)
    }

    pub fn place(&mut self, path: &str, materials: &Materials, at: DAffine3) -> Result<Vec<Collider>, String> {
        let placed = self.placed + self.model(path, materials)?.len();
        within("meshes that a map's models place", placed, MAX_MAP_PIECES).map_err(|cause| cause.to_string())?;
        let put = |own: &Collider| {
            // Zero stands for the layers of the map.
            let collider = Collider { transform: at * own.transform, layers: 0, ..own.clone() };
            collider.validate().map(|()| collider).map_err(|cause| cause.to_string())
        };
        let colliders = self.model(path, materials)?.iter().map(put).collect::<Result<_, _>>()?;
        self.placed = placed;
        Ok(colliders)
    }
}
