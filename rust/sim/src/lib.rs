//! Surefoot's simulation: pure functions of state, input and tick, giving the same bits on every platform.
//!
//! A [`level`] describes collision, a [`collision::Place`] is built from that, and [`mover::step`] moves a pawn in it.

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

pub use tick::Tick;
