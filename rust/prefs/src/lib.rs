//! Preferences: declared once, kept in a [`Registry`], and changed by lines of console text.

mod declaration;
mod grammar;
mod registry;
mod saved;
mod value;

pub use declaration::{Declaration, Flags, Group};
pub use grammar::{MAX_LINE_BYTES, SyntaxError, decode_text, quoted, statements};
pub use registry::{Access, CHEATS, Change, Entry, Layer, PrefError, Registry, nearest};
pub use saved::{MAX_SAVED_BYTES, Plain, SAVED_VERSION, Saved, SavedEdit, SavedError, Shelf};
pub use value::{Field, Value, ValueError};
