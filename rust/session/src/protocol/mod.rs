//! What server and client say to each other. docs/wire-format.md describes it.

mod bodies;
mod channel;
mod input;
mod level;
mod message;
mod packet;
mod probe;
mod record;
mod sections;
#[cfg(test)]
mod strangers;

pub use bodies::{SeenEntity, SeenProp};
pub use channel::Channel;
pub use input::{InputFormat, InputPacket, stand_in};
pub use level::{Shapes, for_wire, level_digest};
pub use message::{FromClient, FromServer, Hello, Manifest, PROTOCOL, Welcome, display_name};
pub use packet::{Packet, STATE_PART_BYTES, SnapshotHeader, expand_tick, is_of_visit};
pub use probe::MOVEMENT;
pub use record::Record;
pub use sections::{
    ENTITIES, OVERRIDES, OWNER, PAWNS, PROPS, SECTION_COUNT, SECTION_NAMES, Seen, Setting, StateHasher, WORLD, schema,
    state_section,
};
