//! A world's server and its predicting clients, without I/O.
//!
//! Give a [`Session`] packets and elapsed time; take packets and [`Event`]s from it. Playing alone is a server that
//! nobody has joined.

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
