use crate::{Value, ValueError};
use std::ops::RangeInclusive;

bitflags::bitflags! {
    /// Who may change a preference, and where its value goes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// The server owns it and sends it to every client.
        const REPLICATED = 1;
        /// It can only be changed while `world.cheats` is on, and resets when that goes off.
        const CHEAT = 1 << 1;
        /// `players.<target>.<leaf>` overrides it for one player.
        const PER_PLAYER = 1 << 2;
        /// It is fixed while other peers can be connected.
        const AT_START = 1 << 3;
        /// It belongs to this machine's player, so a guest may change it.
        const LOCAL = 1 << 4;
        /// A person's change to it is saved.
        const PERSISTED = 1 << 5;
        /// Only the server's own console may read or change it, not an operator.
        const HOST_ONLY = 1 << 6;
        /// Its value is never shown.
        const SECRET = 1 << 7;
        /// The session sets it, and people do not.
        const INTERNAL = 1 << 8;
        /// Empty text, its default, leaves it unset. Otherwise it is a choice, a number in its range, or else a switch.
        const OPTIONAL = 1 << 9;
        /// An ordinary rule of movement.
        const RULE = Self::REPLICATED.bits() | Self::PER_PLAYER.bits() | Self::PERSISTED.bits();
        /// An ordinary choice of the player's.
        const OPTION = Self::LOCAL.bits() | Self::PERSISTED.bits();
    }
}

/// All that the console, the inspector, the wire and the manual know about a preference.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// Replaces the last part of the name in `players.<target>.`, where another preference has that too.
    pub alias: Option<&'static str>,
    /// The heading that lists show it under.
    pub section: String,
    pub default: Value,
    /// Numbers are clamped to this. It must not be empty.
    pub range: Option<RangeInclusive<f64>>,
    /// If there are any, it is text that is one of these.
    pub choices: &'static [&'static str],
    pub unit: String,
    pub help: String,
    pub flags: Flags,
}

impl Declaration {
    /// The last part of the name, by which `players.<target>.` addresses it.
    pub fn leaf(&self) -> &str {
        self.alias.or(self.name.rsplit('.').next()).unwrap_or(&self.name)
    }

    /// Whether it is a rule of the world, which is saved with the map that it was set on.
    pub fn is_world_rule(&self) -> bool {
        self.name.starts_with("world.")
    }

    /// `value` as a person reads it, such as `20.32 m/s²`.
    pub fn with_unit(&self, value: &Value) -> String {
        // Seven digits are all that a person can use.
        let rounded = if let Value::Float(number) = value { format!("{number:.6e}").parse().ok() } else { None };
        match (&rounded.map_or(value.clone(), Value::Float), self.unit.as_str()) {
            (Value::Text(text), _) if self.flags.contains(Flags::SECRET) && !text.is_empty() => "(hidden)".into(),
            (Value::Text(text), _) if self.flags.contains(Flags::OPTIONAL) && text.is_empty() => "unset".into(),
            (Value::Text(text), _) if !self.choices.is_empty() => text.clone(),
            (Value::Text(text), _) => format!("\"{text}\""),
            (value, unit @ ("" | "°" | "°/s" | "/s")) => format!("{value}{unit}"),
            (value, unit) => format!("{value} {unit}"),
        }
    }

    /// `value` in this preference's type and range, and whether it had to be clamped.
    pub fn fit(&self, value: Value) -> Result<(Value, bool), ValueError> {
        let (is_optional, text) = (self.flags.contains(Flags::OPTIONAL), value.to_string());
        let value = match (is_optional, self.choices, &self.range) {
            (true, ..) if ["", "unset"].contains(&text.trim()) => self.default.clone(),
            (_, [_, ..], _) => {
                let is_meant = |(index, name): &(usize, &&str)| {
                    name.eq_ignore_ascii_case(text.trim()) || index.to_string() == text
                };
                let found = self.choices.iter().enumerate().find(is_meant);
                Value::Text(found.ok_or(ValueError::NotChoice(text, self.choices))?.1.to_string())
            }
            (true, _, Some(_)) => Value::Float(value.to_number()?),
            (true, _, None) => value.converted_like(&Value::Bool(false))?,
            (false, ..) => value.converted_like(&self.default)?,
        };
        let fitted = match (&value, &self.range) {
            (Value::Float(number), Some(range)) => Value::Float(number.clamp(*range.start(), *range.end())),
            (Value::Int(number), Some(range)) => {
                Value::Int(*number.clamp(&(*range.start() as i64), &(*range.end() as i64)))
            }
            _ => return Ok((value, false)),
        };
        let clamped = fitted != value;
        Ok((fitted, clamped))
    }
}

/// A plain struct of preferences, made by [`preferences!`](crate::preferences), so that a tick looks up no name.
pub trait Group: Default {
    fn declarations() -> Vec<Declaration>;

    /// Fills the struct from `lookup`. A name that it lacks keeps its default.
    fn read<'a>(lookup: impl Fn(&str) -> Option<&'a Value>) -> Self;
}

/// Declares a struct whose fields are preferences. Each field's doc comment is its help text, and a
/// heading applies until the next. A name may be followed by `/ "alias"`.
///
/// ```ignore
/// surefoot_prefs::preferences! {
///     pub struct Weather {
///         "Sky" =>
///         /// How hard the wind blows.
///         wind: f64 = 2.0, "world.wind" [0.0..=50.0, "m/s"] REPLICATED;
///         /// Whether it rains.
///         rain: bool = false, "world.rain" REPLICATED | CHEAT;
///     }
/// }
/// assert_eq!(Weather::default().wind, 2.0);
/// ```
#[macro_export]
macro_rules! preferences {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $group:ident {$(
            $($section:literal =>)?
            $(#[doc = $help:literal])+
            $field:ident: $type:ty = $default:expr, $name:literal $(/ $alias:literal)? $([$range:expr, $unit:literal])? $($flag:ident)|*;
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $group {$(
            $(#[doc = $help])+
            pub $field: $type,
        )*}

        impl Default for $group {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $crate::Group for $group {
            fn declarations() -> Vec<$crate::Declaration> {
                let defaults = Self::default();
                let mut declarations = vec![$($crate::Declaration {
                    name: $name.into(),
                    alias: None$(.or(Some($alias)))?,
                    section: concat!($($section)?).into(),
                    default: $crate::Field::into_value(defaults.$field),
                    range: None$(.or(Some($range)))?,
                    choices: <$type as $crate::Field>::CHOICES,
                    unit: concat!($($unit)?).into(),
                    help: concat!($($help),+).trim().into(),
                    flags: $crate::Flags::empty() $(| $crate::Flags::$flag)*,
                }),*];
                for index in 1..declarations.len() {
                    if declarations[index].section.is_empty() {
                        declarations[index].section = declarations[index - 1].section.clone();
                    }
                }
                declarations
            }

            fn read<'a>(lookup: impl Fn(&str) -> Option<&'a $crate::Value>) -> Self {
                let defaults = Self::default();
                Self { $($field: lookup($name).and_then($crate::Field::from_value).unwrap_or(defaults.$field)),* }
            }
        }
    };
}
