//! What a game adds to a world: its own state, entities and effects, and the questions that it asks.
//!
//! Each tick gives the game a [`Turn`] before pawns move. In it the game reads each simulated pawn's input, changes its
//! state, and hands back its [`GameState`]. What others are to see becomes [`News`].

mod names;
mod queries;
mod replica;
mod state;
mod turns;

pub use names::{Names, signature};
pub(crate) use queries::Hitboxes;
pub use queries::{Hitbox, Mount, Struck, Target, Viewer};
pub use replica::{Anchor, Effect, Entity, EntityId, News, Placement, Replica};
pub(crate) use state::SharedState;
pub use state::{GameState, Spawned, Value, Values};
pub use turns::{Acting, GameError, Turn};
