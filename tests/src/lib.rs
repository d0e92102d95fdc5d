//! What the tests and benchmarks share: scenes, a lone pawn to steer, and a match on a simulated network.

pub mod avatars;
pub mod files;
pub mod hand;
pub mod herd;
pub mod maps;
pub mod network;
pub mod offline;
pub mod scenes;
pub mod walker;

/// Asserts that two numbers differ by at most a tolerance.
#[macro_export]
macro_rules! assert_near {
    ($actual:expr, $expected:expr, $tolerance:expr $(, $($context:tt)+)?) => {{
        let (actual, expected): (f64, f64) = ($actual, $expected);
        let context = String::new() $(+ &format!($($context)+))?;
        assert!((actual - expected).abs() <= $tolerance, "{} is {actual}, not {expected} {context}", stringify!($actual));
    }};
}
