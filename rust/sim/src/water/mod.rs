//! Water: what it is made of, where it is, its waves, and what it does to things that float.

mod body;
mod buoyancy;
mod field;
mod material;
mod waves;

pub use body::WaterBody;
pub use buoyancy::{Float, FloatRules, Lift};
pub(crate) use field::WaterField;
pub use material::{PRESETS, Water, WaterError, WaterSpec};
pub use waves::{Swell, WAVES, Wave, Waves};
