//! Drawing water, in a game and in the editor.

mod drawing;
mod rings;

pub use drawing::Drawing;
