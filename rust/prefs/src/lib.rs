//! Preferences: declared once, kept in a [`Registry`], and changed by lines of console text.

mod declaration;
mod grammar;
mod registry;
mod saved;
mod spelling;
mod value;

pub use declaration::{Declaration, Flags, Group};
pub use grammar::{MAX_LINE_BYTES, SyntaxError, decode_text, quoted, statements};
pub use registry::{Access, CHEATS, Change, Entry, Layer, PrefError, Registry};
pub use saved::{MAX_SAVED_BYTES, Plain, SAVED_VERSION, Saved, SavedEdit, SavedError, Shelf};
pub use spelling::{did_you_mean, nearest};
pub use value::{Field, Value, ValueError};
