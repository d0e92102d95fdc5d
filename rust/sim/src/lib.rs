//! Surefoot's simulation: pure functions of state, input and tick, giving the same bits on every platform.
//!
//! Start with `examples/walk.rs`, which `cargo run -p surefoot-sim --example walk` runs. It takes three steps:
//!
//! 1. Describe the level as [`level::Collider`]s. A [`map::Map`] can read those from a file.
//! 2. Put them in a [`collision::Place`].
//! 3. Call [`mover::step`] once a tick for each pawn.
//!
//! Units are metres, seconds and radians unless an item says otherwise. +y is up and -z is forward.

pub mod collision;
pub mod level;
pub mod look;
pub mod map;
pub mod mover;
pub mod props;
pub mod sky;
pub mod terrain;
mod tick;
pub mod view;
pub mod water;

/// The vectors and transforms of this crate, in the version that it uses.
pub use glam;
pub use tick::Tick;
