//! RON maps: box brushes, props, glTF models and spawn points.

mod format;
mod model;

pub use format::{Brush, FORMAT_VERSION, MAX_MAP_BYTES, Map, MapError, Material, Model, Spawn};
pub use model::{MAX_MODEL_BYTES, ModelError, referenced_files};

use crate::level::{Collider, ColliderId, LevelError, Motion, Shape, Surface};
use glam::DAffine3;

/// Reads a file that a map names. The path is relative to the map's folder.
pub type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

impl Map {
    /// The map's collision in its own axes, with ids that are unique within it.
    pub fn colliders(&self, read: ReadFile) -> Result<Vec<Collider>, MapError> {
        let cube = Shape::Box { size: glam::Vec3::ONE }.share().expect("a unit cube is valid");
        let mut colliders = Vec::new();
        for (index, brush) in (0..).zip(&self.brushes) {
            let transform = brush.transform * DAffine3::from_scale(brush.size.as_dvec3());
            let collider = Collider {
                surfaces: brush.material.iter().map(|name| self.surface(name)).collect(),
                motion: brush.prop.map_or(Motion::Fixed, Motion::Loose),
                ..Collider::new(ColliderId::of("brushes", index), cube.clone(), transform)
            };
            collider
                .validate()
                .map_err(|cause: LevelError| brush.at.error(format!("this brush cannot be used: {cause}")))?;
            colliders.push(collider);
        }
        for (index, model) in self.models.iter().enumerate().filter(|(_, model)| model.collision) {
            let parts = model::colliders(model, &format!("models/{index}"), |material| self.surface(material), read);
            colliders.extend(parts.map_err(|cause| model.at.error(format!("{}: {cause}", model.path)))?);
        }
        Ok(colliders)
    }

    pub fn is_water(&self, material: &str) -> bool {
        self.materials.get(material).is_some_and(|material| material.surface.water.is_some())
    }

    fn surface(&self, material: &str) -> Surface {
        self.materials.get(material).map(|material| material.surface.clone()).unwrap_or_default()
    }
}
