//! Edits as they travel: each shape once, and then by its id.

use super::FromServer;
use rustc_hash::{FxHashMap, FxHashSet};
use surefoot_sim::collision::Place;
use surefoot_sim::level::{Collider, Edit, MAX_COLLIDERS, Shape, ShapeId, SharedShape};
use surefoot_wire::WireError;

/// The messages for the shapes that a client lacks, and the edits with their shapes named by id.
pub fn for_wire(
    edits: impl Iterator<Item = Edit>,
    has_shape: impl Fn(ShapeId) -> bool,
) -> (Vec<FromServer>, Vec<Edit<ShapeId>>) {
    let (mut sent, mut shapes) = (FxHashSet::default(), Vec::new());
    let edits = edits.map(|edit| match edit {
        Edit::Put(collider) => {
            let id = collider.shape.id();
            if !has_shape(id) && sent.insert(id) {
                shapes.push(FromServer::Shape(collider.shape.shape().clone()));
            }
            Edit::Put(collider.with_shape(id))
        }
        Edit::Move(id, transform) => Edit::Move(id, transform),
        Edit::Remove(id) => Edit::Remove(id),
    });
    let edits = edits.collect();
    (shapes, edits)
}

/// Equal on two peers exactly when their collision is.
pub fn level_digest(place: &Place) -> u64 {
    place.colliders().map(Collider::digest).fold(0, u64::wrapping_add)
}

/// The shapes that came ahead of a batch of edits.
#[derive(Default)]
pub struct Shapes(FxHashMap<ShapeId, SharedShape>);

impl Shapes {
    pub fn add(&mut self, shape: Shape) -> Result<(), WireError> {
        if self.0.len() >= MAX_COLLIDERS {
            return Err(WireError::OverLimit { what: "the number of shapes for one edit", limit: MAX_COLLIDERS });
        }
        let shape = shape.share().map_err(|cause| WireError::Malformed(format!("a shape cannot be used: {cause}")))?;
        self.0.insert(shape.id(), shape);
        Ok(())
    }

    /// Gives each edit its shape, from these or from those that `place` has.
    pub fn resolve(self, edits: Vec<Edit<ShapeId>>, place: &Place) -> Result<Vec<Edit>, WireError> {
        let resolve = |edit| match edit {
            Edit::Put(collider @ Collider { shape, .. }) => match self.0.get(&shape).or(place.shape(shape)) {
                Some(shape) => Ok(Edit::Put(collider.with_shape(shape.clone()))),
                None => Err(WireError::Malformed("a collider's shape is missing".into())),
            },
            Edit::Move(id, transform) => Ok(Edit::Move(id, transform)),
            Edit::Remove(id) => Ok(Edit::Remove(id)),
        };
        edits.into_iter().map(resolve).collect()
    }
}
