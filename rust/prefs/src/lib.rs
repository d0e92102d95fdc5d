//! Preferences: declared once, kept in a [`Registry`], and changed by lines of console text.
//!
//! Start with [`preferences!`], which declares a plain struct. [`Registry::with`] adds its fields, [`Registry::set`]
//! changes one by name, and [`Registry::read`] gives the struct back. [`statements`] splits console text into words, and
//! [`Saved`] is the file of what a person has changed. Nothing here touches a disk.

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
