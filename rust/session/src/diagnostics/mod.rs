//! Measuring a connection, and making a good one bad on purpose.

mod fake;
mod meter;
mod stats;

pub(crate) use fake::FakeLink;
pub(crate) use meter::Meter;
pub use meter::{SAMPLE_SECONDS, Series};
pub use stats::{Cause, Stats};
