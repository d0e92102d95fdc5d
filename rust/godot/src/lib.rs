//! Surefoot's nodes and resources. They convert between Godot and the core, and decide nothing themselves.

mod agones;
mod avatars;
mod convert;
mod devices;
mod editor;
#[allow(unsafe_code)]
mod entry;
mod errors;
mod files;
mod game;
mod graphics;
mod level;
mod listings;
mod log;
mod look;
mod maps;
mod nodes;
mod places;
mod report;
mod shaders;
mod signals;
mod terrain;
mod water;
mod worker;
mod world;
