//! The kinds of water.

use glam::{Vec3, vec3};
use serde::{Deserialize, Serialize};

/// Why a water cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WaterError {
    #[error("there is no water preset \"{0}\"; there are: {names}", names = PRESETS.map(|(name, _)| name).join(", "))]
    NoPreset(String),
    #[error("its water's {name} must be from {min} to {max}")]
    OutOfRange { name: &'static str, min: f32, max: f32 },
}

/// Declares the numbers of a water once, for the struct, its overrides and their limits.
macro_rules! numbers {
    ($(#[doc = $help:literal] $name:ident: $min:literal..=$max:literal,)*) => {
        /// A kind of water: its weight, its waves and its look.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub struct Water {
            $(#[doc = $help] pub $name: f32,)*
            /// What deep water looks like, in sRGB.
            pub color: Vec3,
            /// What white looks like through `clarity` metres of it, in sRGB.
            pub tint: Vec3,
        }

        /// A preset, and what differs from it.
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(rename = "Water", default, deny_unknown_fields)]
        pub struct WaterSpec {
            pub preset: Option<String>,
            $(pub $name: Option<f32>,)*
            pub color: Option<[f32; 3]>,
            pub tint: Option<[f32; 3]>,
        }

        impl WaterSpec {
            pub fn number_mut(&mut self, name: &str) -> Option<&mut Option<f32>> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }

            /// The nearest preset, and what differs from it.
            pub fn describing(water: &Water) -> Self {
                let differences = |preset: &Water| water.numbers().zip(preset.numbers()).filter(|(own, base)| own.1 != base.1).count();
                let (name, base) = PRESETS.iter().min_by_key(|(_, preset)| differences(preset)).unwrap_or(&PRESETS[0]);
                let [color, tint] = [(water.color, base.color), (water.tint, base.tint)].map(|(own, base)| (own != base).then(|| own.into()));
                Self { preset: Some(name.to_string()), $($name: (water.$name != base.$name).then_some(water.$name),)* color, tint }
            }

            fn over(&self, base: Water) -> Water {
                let [color, tint] = [(self.color, base.color), (self.tint, base.tint)].map(|(own, base)| own.map_or(base, Vec3::from));
                Water { $($name: self.$name.unwrap_or(base.$name),)* color, tint }
            }
        }

        impl Water {
            /// Each number's name, and what it means.
            pub const HELP: &[(&str, &str)] = &[$((stringify!($name), $help)),*];

            /// Each number's name, value and limits.
            pub fn numbers(&self) -> impl Iterator<Item = (&'static str, f32, f32, f32)> {
                let parts = |name, color: Vec3| color.to_array().map(|part| (name, part, 0.0, 1.0));
                [$((stringify!($name), self.$name, $min, $max)),*].into_iter().chain(parts("color", self.color)).chain(parts("tint", self.tint))
            }
        }
    };
}

numbers! {
    /// In kg/m³.
    density: 1.0..=25_000.0,
    /// From the lowest trough to the highest crest, in metres.
    wave_height: 0.0..=50.0,
    /// Of the longest wave, in metres.
    wave_length: 0.1..=1000.0,
    /// In degrees, turning left from -z.
    wave_direction: -360.0..=360.0,
    /// As a multiple of real water's.
    wave_speed: 0.0..=10.0,
    /// How far waves move the water sideways, which sharpens their crests.
    choppiness: 0.0..=4.0,
    /// The depth at which white has turned to `tint`, in metres.
    clarity: 0.001..=1000.0,
    /// The index of refraction. At 0 it follows from the density.
    ior: 0.0..=4.0,
    /// How far refraction parts the colours.
    dispersion: 0.0..=1.0,
    /// How bright the moving light on the bottom is.
    caustic_strength: 0.0..=4.0,
    /// How much foam there is on crests and at shores.
    foam: 0.0..=4.0,
    /// Small waves that are only drawn.
    ripples: 0.0..=4.0,
    /// How blurred reflections are.
    roughness: 0.0..=1.0,
    /// How much of the surface an iridescent film covers.
    film: 0.0..=1.0,
}

const LAKE: Water = Water {
    density: 1000.0,
    wave_height: 0.08,
    wave_length: 5.0,
    wave_direction: 30.0,
    wave_speed: 1.0,
    choppiness: 1.0,
    clarity: 2.5,
    ior: 0.0,
    dispersion: 0.1,
    caustic_strength: 0.6,
    foam: 0.25,
    ripples: 0.7,
    roughness: 0.05,
    film: 0.0,
    color: vec3(0.05, 0.25, 0.26),
    tint: vec3(0.42, 0.66, 0.6),
};
const THICK: Water = Water {
    wave_height: 0.0,
    wave_speed: 0.15,
    clarity: 0.03,
    caustic_strength: 0.0,
    foam: 0.0,
    tint: vec3(0.3, 0.2, 0.1),
    ..LAKE
};

/// The waters that have names.
#[rustfmt::skip]
pub const PRESETS: [(&str, Water); 11] = [
    ("lake", LAKE),
    ("pool", Water { wave_height: 0.04, wave_length: 2.5, clarity: 4.0, caustic_strength: 1.0, dispersion: 0.25, foam: 0.1,
        ripples: 0.6, color: vec3(0.03, 0.45, 0.62), tint: vec3(0.4, 0.84, 0.92), ..LAKE }),
    ("river", Water { wave_height: 0.12, wave_length: 2.5, wave_speed: 1.5, clarity: 1.5, foam: 0.9, ripples: 1.4,
        color: vec3(0.14, 0.28, 0.2), tint: vec3(0.56, 0.68, 0.5), ..LAKE }),
    ("ocean", Water { density: 1025.0, wave_height: 1.1, wave_length: 17.0, choppiness: 1.7, clarity: 5.0, caustic_strength: 0.8,
        foam: 1.2, ripples: 1.1, color: vec3(0.01, 0.26, 0.4), tint: vec3(0.16, 0.66, 0.72), ..LAKE }),
    ("baltic", Water { density: 1005.0, wave_height: 0.5, wave_length: 9.0, choppiness: 1.6, clarity: 1.6, caustic_strength: 0.3,
        foam: 1.0, ripples: 1.2, color: vec3(0.12, 0.22, 0.23), tint: vec3(0.4, 0.53, 0.47), ..LAKE }),
    ("silt", Water { density: 1010.0, clarity: 0.4, caustic_strength: 0.1, color: vec3(0.47, 0.42, 0.28),
        tint: vec3(0.6, 0.52, 0.36), ..LAKE }),
    ("mud", Water { density: 1700.0, ripples: 2.5, roughness: 0.22, color: vec3(0.33, 0.23, 0.1), ..THICK }),
    ("stylized", Water { density: 1060.0, wave_height: 0.2, wave_length: 4.0, clarity: 1.0, caustic_strength: 1.6, dispersion: 0.0,
        foam: 2.2, ripples: 0.25, roughness: 0.2, color: vec3(0.0, 0.55, 0.95), tint: vec3(0.3, 0.85, 0.95), ..LAKE }),
    ("swamp", Water { density: 960.0, wave_height: 0.01, wave_speed: 0.4, clarity: 0.35, caustic_strength: 0.0, foam: 1.4,
        ripples: 0.2, roughness: 0.1, color: vec3(0.15, 0.21, 0.05), tint: vec3(0.42, 0.44, 0.14), ..LAKE }),
    ("oil", Water { density: 900.0, wave_height: 0.02, wave_speed: 0.4, ripples: 0.25, film: 1.0,
        color: vec3(0.03, 0.025, 0.02), ..THICK }),
    ("quicksand", Water { density: 2000.0, wave_speed: 0.05, ripples: 2.5, roughness: 0.6, color: vec3(0.7, 0.58, 0.38), ..THICK }),
];

impl WaterSpec {
    pub fn of(preset: &str) -> Self {
        Self { preset: Some(preset.into()), ..Self::default() }
    }

    pub fn resolve(&self) -> Result<Water, WaterError> {
        let name = self.preset.as_deref().unwrap_or("lake");
        let preset = PRESETS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        let water = self.over(preset.ok_or_else(|| WaterError::NoPreset(name.into()))?.1);
        water.validate().map(|()| water)
    }
}

impl Water {
    pub fn validate(&self) -> Result<(), WaterError> {
        let wrong = self.numbers().find(|(_, value, min, max)| !(min..=max).contains(&value));
        wrong.map_or(Ok(()), |(name, _, min, max)| Err(WaterError::OutOfRange { name, min, max }))
    }

    pub fn index_of_refraction(&self) -> f32 {
        if self.ior > 0.0 { self.ior.max(1.0) } else { 1.0 + 0.333 * self.density / 1000.0 }
    }
}
