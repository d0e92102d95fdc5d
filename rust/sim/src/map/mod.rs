//! RON maps: terrain, brushes, props, glTF models and spawn points, and edits of them.

mod built;
mod entries;
mod error;
mod files;
mod format;
mod land;
mod merge;
mod model;
mod patch;
mod syntax;
mod writing;

pub use built::{Edited, Map, OnFault};
pub use entries::{Change, Entries, Entry, FORMAT_VERSION, MAX_MAP_BYTES, Section, decode, rewrite};
use error::Location;
pub use error::MapError;
use files::Files;
pub use files::MAX_MAP_PIECES;
pub use format::{Form, Material, Materials, Part, Spawn};
pub use merge::Merged;
pub use model::{MAX_MODEL_BYTES, ModelError, referenced_files};
pub use patch::Patch;
pub use syntax::quote;
pub use writing::Piece;

/// Reads a file that a map names. The path is relative to the map's folder.
pub type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;
