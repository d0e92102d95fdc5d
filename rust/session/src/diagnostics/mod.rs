//! Reporting trouble, measuring a connection, and making a good one bad on purpose.

mod codes;
mod fake;
mod meter;
mod reports;
mod stats;

pub use codes::{Code, Severity};
pub(crate) use fake::FakeLink;
pub(crate) use meter::Meter;
pub use meter::{SAMPLE_SECONDS, Series};
pub use reports::{Diagnostic, Diagnostics};
pub use stats::{Cause, Stats};
