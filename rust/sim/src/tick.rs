use serde::{Deserialize, Serialize};
use std::ops::{Add, Sub};

/// A count of fixed steps since the world began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub u64);

impl Add<i64> for Tick {
    type Output = Tick;

    /// Stops at tick 0.
    fn add(self, ticks: i64) -> Tick {
        Tick(self.0.saturating_add_signed(ticks))
    }
}

impl Sub for Tick {
    type Output = i64;

    fn sub(self, earlier: Tick) -> i64 {
        self.0.wrapping_sub(earlier.0) as i64
    }
}
