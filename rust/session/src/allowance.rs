//! Rate limits.

/// Lets something happen at a steady rate, with a bounded burst.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    spent: f64,
    updated: f64,
}

impl Allowance {
    pub const FULL: Self = Self { spent: 0.0, updated: 0.0 };

    pub fn is_recent(&self, now: f64, seconds: f64) -> bool {
        now - self.updated < seconds
    }

    /// Spends `amount` if there is that much, given a refill of `rate` a second up to `burst`.
    pub fn take(&mut self, amount: f64, now: f64, (rate, burst): (f64, f64)) -> bool {
        const ROUNDING: f64 = 1.0e-6;
        self.spent = (self.spent - (now - self.updated) * rate).max(0.0);
        self.updated = now;
        let allowed = self.spent + amount <= burst + ROUNDING;
        if allowed {
            self.spent += amount;
        }
        allowed
    }
}
