//! Closed-form collision of an upright capsule with a place.
//!
//! rapier's bounding volume hierarchy finds what is near a pawn, once per step. Every sweep and overlap test of that
//! step then runs in f64 against the triangles found.

mod body;
mod bounds;
mod crowd;
mod ground;
mod mesh;
mod nearby;
mod overlap;
mod place;
mod primitive;
mod shortlist;
mod sweep;
pub(crate) mod tessellate;
mod volume;
mod waters;

pub(crate) use body::uniform_scale;
pub use bounds::Bounds;
pub use crowd::{Crowd, Occupant};
pub(crate) use mesh::Mesh;
pub use nearby::{Candidates, Nearby, Surroundings};
pub use overlap::{Overlap, Overlaps};
pub use place::Place;
pub use primitive::{Capsule, Obstacle, Source};
pub use sweep::Hit;
pub(crate) use sweep::PARALLEL;
pub use volume::{Solid, Volume};
