//! The world node, and what runs behind it.

pub mod debugger;
mod driver;
mod events;
mod movers;
mod node;
mod runtime;
mod setup;
mod spawning;
mod transport;

pub use node::SurefootWorld;
pub use runtime::Runtime;
pub use setup::new_session;
