//! The limits on sizes and rates that a game or a peer can run into.

/// Pawns in one world, players' and others together.
pub const MAX_PAWNS: usize = 2048;
/// Connections that a server keeps state for, joined or not.
pub const MAX_PEERS: usize = 1024;
/// Characters in a player's name.
pub const MAX_NAME_CHARACTERS: usize = 32;
/// A snapshot's size in bytes. With the transport's headers it stays below where ENet fragments.
pub const MAX_SNAPSHOT_BYTES: usize = 1200;
/// Any packet from a peer, in bytes.
pub const MAX_PACKET_BYTES: usize = 4096;
/// A message from a client, in bytes. The largest lists the colliders and shapes that it has.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 24 << 20;
/// Packets a second that a server reads from one client, and how many may come at once.
pub const CLIENT_PACKET_RATE: (f64, f64) = (1000.0, 4000.0);
/// Commands a second that a server runs for one client, and how many may come at once.
pub const CLIENT_COMMAND_RATE: (f64, f64) = (10.0, 40.0);
/// Times a second that one connection may start to join, and how many at once, even if it says goodbye in between.
pub const CLIENT_JOIN_RATE: (f64, f64) = (2.0, 10.0);
/// Inputs in one packet.
pub const MAX_INPUTS_PER_PACKET: usize = 64;
/// How many ticks ahead of the server an input may be, which also bounds a replay.
pub const MAX_LEAD_TICKS: usize = 2048;
/// The most real time that one frame catches up on, in seconds. The rest is dropped.
pub const MAX_CATCH_UP_SECONDS: f64 = 0.25;
/// How long a server repeats a silent client's last input before letting go of its keys, in seconds.
pub const HELD_INPUT_SECONDS: f64 = 0.25;
/// Snapshots that each side keeps as baselines.
pub const KEPT_SNAPSHOTS: usize = 64;
/// Preferences in a world, ours and the game's together.
pub const MAX_PREFERENCES: usize = 400;
/// A config file's size in bytes.
pub const MAX_CONFIG_BYTES: usize = 1 << 20;
/// How deep `exec` may nest.
pub const MAX_EXEC_DEPTH: usize = 8;
/// Statements that one line may lead to, through `exec`.
pub const MAX_STATEMENTS: usize = 20_000;
/// Servers whose address is remembered.
pub const MAX_KNOWN_SERVERS: usize = 1024;
/// Input packets a second, at most.
pub const INPUT_RATE: f64 = 60.0;
/// Packets of the reliable stream that a client may send in a second, and at once. Past that it is dropped.
pub const CLIENT_STREAM_RATE: (f64, f64) = (8000.0, 24_000.0);
/// A peer that has not become a player after this many seconds is dropped.
pub const JOIN_SECONDS: f64 = 60.0;
/// A client that hears nothing for this many seconds says that it is interrupted.
pub const INTERRUPTION_SECONDS: f64 = 1.0;
/// After this many, it gives up. The host may have freed its world and left the connection open.
pub const MAX_SILENCE_SECONDS: f64 = 30.0;
/// A recording's size in bytes: a day of 32 players.
pub const MAX_RECORDING_BYTES: usize = 1 << 30;
/// Entities in one place, apart from pawns.
pub const MAX_ENTITIES: usize = surefoot_wire::MAX_ROWS;
/// Shared variables of one pawn or entity, besides its [`signature`](crate::game::signature).
pub const MAX_VALUES: usize = 256;
/// One shared variable, or an effect's data, in bytes.
pub const MAX_VALUE_BYTES: usize = 16 << 10;
/// Arrays and dictionaries inside each other in one value.
pub const MAX_VALUE_DEPTH: usize = 16;
/// Entities above one that is being attached.
pub const MAX_ANCHOR_DEPTH: usize = 32;
/// Live entities that one pawn has spawned in its ticks.
pub const MAX_PREDICTED_SPAWNS: usize = 256;
/// A pawn's variables with those of its spawns, in bytes.
pub const MAX_GAME_STATE_BYTES: usize = 32 << 10;
/// Files in one avatar, and bytes in the name of each.
pub const MAX_AVATAR_FILES: usize = 64;
pub const MAX_AVATAR_NAME_BYTES: usize = 200;
/// A transfer that brings nothing for this many seconds is given up.
pub const AVATAR_STALL_SECONDS: f64 = 30.0;
/// Places that a server has loaded at once.
pub const MAX_PLACES: usize = 256;
/// Maps in one place.
pub const MAX_MAPS: u32 = 256;
/// Broken entries of one map that are reported at a time.
pub const MAX_LISTED_FAULTS: usize = 32;
/// The latest versions of a map that can be listed. Older ones can still be reverted to.
pub const LISTED_VERSIONS: usize = 1000;
/// Diagnostics on a world's list. Past that the oldest goes, and those of clients go first.
pub const MAX_DIAGNOSTICS: usize = 1024;
/// Characters in a diagnostic's subject, and in its cause.
pub const MAX_DIAGNOSTIC_CHARACTERS: usize = 1000;
/// Diagnostics that a host keeps from one client.
pub const MAX_DIAGNOSTICS_FROM_CLIENT: usize = 32;
/// Diagnostics that a client sends in a second, and at once. A host takes twice as many, and drops the rest.
pub const DIAGNOSTIC_RATE: (f64, f64) = (1.0, 5.0);
