//! Finds a terrain's triangles by working them out, so that there is nothing to load before a pawn arrives.

use super::{Bounds, Place};
use crate::level::{Collider, Shape, WORLD_EXTENT};
use crate::terrain::{Rect, Tile};
use glam::{DVec3, IVec2, Vec3Swizzles};

impl Place {
    /// The height of the highest terrain above or below a point. A terrain is taken to be level.
    pub fn ground_height(&self, point: DVec3) -> Option<f64> {
        let height = |collider: &Collider| {
            let Shape::Terrain(tile) = collider.shape.shape() else { return None };
            let at = collider.transform.inverse().transform_point3(point);
            let (height, _) =
                tile.field.ground_at(at.xz()).filter(|_| tile.field.distance(tile.patch, at.xz()) == 0.0)?;
            Some(collider.transform.transform_point3(at.with_y(height)).y)
        };
        let mut highest = None;
        self.near(Bounds::from(point).grown(DVec3::Y * WORLD_EXTENT), |it| {
            highest = height(it).into_iter().chain(highest).reduce(f64::max)
        });
        highest
    }

    /// `feet`, or the terrain above them. A room that has been built under a terrain is left alone.
    pub fn above_ground(&self, feet: DVec3) -> DVec3 {
        const FLOOR_REACH_METRES: f64 = 2.0;
        let mut has_floor = false;
        self.near(Bounds::from(feet).swept(DVec3::NEG_Y * FLOOR_REACH_METRES), |it| {
            has_floor |= !matches!(it.shape.shape(), Shape::Terrain(_)) && it.water().is_none() && it.prop().is_none();
        });
        feet.with_y(self.ground_height(feet).filter(|_| !has_floor).map_or(feet.y, |height| height.max(feet.y)))
    }
}

pub(super) struct Ground {
    tile: Box<Tile>,
    heights: [f64; 2],
}

impl Ground {
    pub fn new(tile: &Tile) -> Self {
        Self { heights: tile.field.height_range(), tile: tile.clone().into() }
    }

    pub fn bounds(&self) -> Bounds {
        self.tile.field.bounds(self.tile.patch, self.heights)
    }

    pub fn under(&self, region: &Bounds) -> Option<Rect> {
        // Taking a region to the tile's axes rounds it.
        const MARGIN_METRES: f64 = 1.0e-6;
        let rect = self.tile.field.rect_under(region.min.xz() - MARGIN_METRES, region.max.xz() + MARGIN_METRES);
        rect.clipped(self.tile.patch)
    }

    /// Calls `found` with the corners and surface of each.
    pub fn triangles(&self, rect: Rect, mut found: impl FnMut([DVec3; 3], u8)) {
        self.tile.field.triangles(rect, |corners| found(corners, self.tile.field.surface_of(corners)));
    }

    /// Likewise, but for only those within bounds that have a rank, lowest first.
    pub fn search(&self, rect: Rect, rank: &impl Fn(Bounds) -> Option<f64>, found: &mut impl FnMut([DVec3; 3], u8)) {
        let cells = rect.cells();
        if cells.max_element() <= 4 {
            return self.triangles(rect, found);
        }
        let half = if cells.x > cells.y { IVec2::X } else { IVec2::Y } * (cells / 2);
        let mut halves = [
            Rect { last: rect.last - half, ..rect },
            Rect { first: rect.first + cells * half.signum() - half, ..rect },
        ];
        let rank_of = |rect: Rect| rank(self.tile.field.bounds(rect, self.heights));
        if rank_of(halves[1]) < rank_of(halves[0]) {
            halves.reverse();
        }
        // What the first half holds may rule the second out.
        halves.into_iter().filter(|&half| rank_of(half).is_some()).for_each(|half| self.search(half, rank, found));
    }
}
