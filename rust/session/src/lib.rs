//! A world's server and its predicting clients, without I/O.
//!
//! Start with [`Session`], which is one world in either role. `examples/loopback.rs` runs a server and a client in one
//! process.
//!
//! 1. Make one with [`Session::new`] and [`registry`]. It is a server that nobody has joined, which is how to play alone.
//! 2. Give it collision with [`Session::furnish`], and then [`host`](Session::host) or [`join`](Session::join).
//! 3. On each frame, give it what has arrived with [`handle_packet`](Session::handle_packet), set the player's
//!    [`Controls`], and [`advance`](Session::advance) it by the time that has passed.
//! 4. Send what [`poll_transmit`](Session::poll_transmit) gives, and act on each [`Event`]. A server answers
//!    [`Event::PlayerJoined`] with [`Server::spawn`].
//! 5. Draw each of its [`pawns`](Session::pawns) by its [`appearance`](Session::appearance).
//!
//! Any transport will do that has an unreliable channel and a reliable, ordered one. For logic that runs in each tick
//! and is predicted, see [`game`]. Levels and movement are in `surefoot_sim`, and preferences in `surefoot_prefs`.

mod allowance;
pub mod avatars;
mod body;
mod client;
mod common;
mod console;
mod controls;
mod day;
mod diagnostics;
pub mod discovery;
mod event;
pub mod game;
pub mod graphics;
mod identity;
mod ids;
mod legacy;
pub mod limits;
pub mod maps;
mod playback;
mod preferences;
mod props;
mod protocol;
mod recording;
mod remote;
mod server;
mod session;
mod settings;
mod trail;

pub use body::Appearance;
pub use client::Client;
pub use common::Transmit;
pub use console::{CommandAccess, Completion, Folder, GameCommand, Machine, NewFile, Policy, Reply, reference};
pub use controls::Controls;
pub use diagnostics::{Cause, Code, Diagnostic, Diagnostics, SAMPLE_SECONDS, Series, Severity, Stats};
pub use event::Event;
pub use identity::Identity;
pub use ids::{PawnId, PawnInfo, PawnSource, PlaceId, PlayerId};
pub use legacy::Legacy;
pub use preferences::Listing;
pub use server::{Server, SpawnError, TravelError};
pub use session::Session;
pub use settings::{
    AvatarPrefs, ClientPrefs, NetPrefs, Overrides, ServerPrefs, Settings, WaterLook, WorldPrefs, registry,
};
