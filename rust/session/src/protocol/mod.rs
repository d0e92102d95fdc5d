//! What server and client say to each other. docs/wire-format.md describes it.

mod channel;
mod input;
mod message;
mod packet;
mod record;
mod sections;

pub use channel::Channel;
pub use input::{InputPacket, stand_in};
pub use message::{FromClient, FromServer, Hello, Manifest, PROTOCOL, Welcome, display_name};
pub use packet::{Packet, SnapshotHeader, expand_tick};
pub use record::Record;
pub use sections::{OVERRIDES, OWNER, PAWNS, SECTION_COUNT, Seen, Setting, WORLD, schema, state_hash};
