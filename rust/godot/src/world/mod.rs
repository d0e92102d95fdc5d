//! The world node, and what runs behind it.

mod driver;
mod events;
mod movers;
mod node;
mod runtime;
mod spawning;
mod transport;

pub use node::SurefootWorld;
pub use runtime::Runtime;
