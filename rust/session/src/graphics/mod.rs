//! Keeping a picture coming on a weak machine, and noticing when none comes.

mod governor;
mod tiers;
mod watchdog;

pub use governor::{Frame, Governor};
pub use tiers::{Choice, GraphicsPrefs, TIERS, Tier, grant_shadows};
pub use watchdog::{Alarm, Watch};
