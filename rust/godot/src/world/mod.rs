//! The world node, and what runs behind it.

mod connection;
pub mod debugger;
mod driver;
mod enet;
mod events;
mod game_api;
mod lan;
mod movers;
mod node;
mod places_api;
mod props;
mod requests;
mod runtime;
mod scenes;
mod setup;
mod spawning;
mod transport;
mod visibility;
mod waters;

pub use node::SurefootWorld;
pub use runtime::Runtime;
pub use scenes::Scenes;
pub use setup::new_session;
