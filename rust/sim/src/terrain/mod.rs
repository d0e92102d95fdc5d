//! Ground that is a function. Collision, meshes, decorations and the horizon all ask [`Field::heights`], and keep nothing.

mod field;
mod pieces;
mod relief;
mod ring;
mod scatter;
mod tile;

pub use field::{Band, Field, MAX_BANDS, MAX_CELLS, MAX_SCULPTS, Rect, Sculpt};
pub use pieces::{CHUNK_CELLS, Content, Land, Piece, Skin, View};
pub use relief::{Image, MAX_IMAGE_SIDE, Noise, Relief};
pub use ring::{RING_ROWS, RING_SPOKES, Ring};
pub use scatter::{Decoration, Figure, MAX_DECORATIONS, MAX_SHOWN};
pub use tile::Tile;

fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let share = if to > from { ((value - from) / (to - from)).clamp(0.0, 1.0) } else { f64::from(value >= to) };
    share * share * (3.0 - 2.0 * share)
}
