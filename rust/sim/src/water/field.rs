//! All the water of a place, found by position in constant time.

use super::WaterBody;
use crate::level::ColliderId;
use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A grid's width in metres, and a cell's place in it.
type Cell = (u64, [i64; 2]);

/// Each body is in the finest of several grids whose cells are wider than it, and so in at most four cells.
#[derive(Default)]
pub(crate) struct WaterField {
    pub bodies: BTreeMap<ColliderId, Arc<WaterBody>>,
    cells: FxHashMap<Cell, Vec<Arc<WaterBody>>>,
    /// How many bodies each grid holds.
    grids: BTreeMap<u64, usize>,
}

fn cell(width: u64, point: DVec3) -> Cell {
    (width, (point.xz() / width as f64).floor().as_i64vec2().to_array())
}

fn cells(body: &WaterBody) -> (u64, impl Iterator<Item = Cell> + use<>) {
    let bounds = body.bounds();
    let width = ((bounds.max - bounds.min).max_element() as u64 + 1).next_power_of_two();
    let ((_, [left, near]), (_, [right, far])) = (cell(width, bounds.min), cell(width, bounds.max));
    (width, (left..=right).flat_map(move |x| (near..=far).map(move |z| (width, [x, z]))))
}

impl WaterField {
    pub fn insert(&mut self, body: WaterBody) {
        let ((width, cells), body) = (cells(&body), Arc::new(body));
        cells.for_each(|cell| self.cells.entry(cell).or_default().push(body.clone()));
        *self.grids.entry(width).or_default() += 1;
        self.bodies.insert(body.id, body);
    }

    pub fn remove(&mut self, id: ColliderId) {
        let Some((width, cells)) = self.bodies.remove(&id).map(|body| cells(&body)) else { return };
        for cell in cells {
            let mut bodies = self.cells.remove(&cell).unwrap_or_default();
            bodies.retain(|body| body.id != id);
            self.cells.extend((!bodies.is_empty()).then_some((cell, bodies)));
        }
        self.grids.entry(width).and_modify(|count| *count -= 1);
        self.grids.retain(|_, count| *count > 0);
    }

    /// Those that `point` is over or under, in no particular order.
    #[inline]
    pub fn covering(&self, point: DVec3) -> impl Iterator<Item = &WaterBody> {
        let near = self.grids.keys().filter_map(move |&width| self.cells.get(&cell(width, point)));
        near.flatten().map(Arc::as_ref).filter(move |body| body.covers(point))
    }
}
