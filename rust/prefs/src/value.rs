use std::fmt;

/// What a preference holds. A preference keeps the type of its default.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

/// Why a value does not fit a preference.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ValueError {
    #[error("\"{0}\" is not on or off; use 1/0, true/false or on/off")]
    NotBool(String),
    #[error("\"{0}\" is not a number")]
    NotNumber(String),
    #[error("\"{0}\" has a comma; write decimals with a point, like 0.5")]
    DecimalComma(String),
    #[error("{0} is not a finite number")]
    NotFinite(f64),
    #[error("{0} is not a whole number")]
    NotWhole(f64),
    #[error("\"{}\" is not one of {}", .0, .1.join(", "))]
    NotChoice(String, &'static [&'static str]),
}

impl Value {
    /// This value in the type of `model`. Text is parsed as a person would type it.
    pub fn converted_like(self, model: &Value) -> Result<Value, ValueError> {
        Ok(match model {
            Value::Text(_) => Value::Text(self.to_string()),
            Value::Float(_) => Value::Float(self.to_number()?),
            Value::Int(_) => match self.to_number()? {
                number if number.fract() == 0.0 => Value::Int(number as i64),
                number => return Err(ValueError::NotWhole(number)),
            },
            Value::Bool(_) => match self.to_string().trim().to_ascii_lowercase().as_str() {
                "1" | "true" | "on" => Value::Bool(true),
                "0" | "false" | "off" => Value::Bool(false),
                _ => return Err(ValueError::NotBool(self.to_string())),
            },
        })
    }

    /// The finite number that this is or spells.
    pub fn to_number(&self) -> Result<f64, ValueError> {
        let number = match self {
            Value::Int(number) => *number as f64,
            Value::Float(number) => *number,
            Value::Text(text) if text.contains(',') => return Err(ValueError::DecimalComma(text.clone())),
            Value::Text(text) => text.trim().parse().map_err(|_| ValueError::NotNumber(text.clone()))?,
            Value::Bool(_) => return Err(ValueError::NotNumber(self.to_string())),
        };
        // Adding zero turns -0 into 0.
        if number.is_finite() { Ok(number + 0.0) } else { Err(ValueError::NotFinite(number)) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Bool(value) => value.fmt(formatter),
            Value::Int(value) => value.fmt(formatter),
            Value::Float(value) => value.fmt(formatter),
            Value::Text(value) => value.fmt(formatter),
        }
    }
}

/// A Rust type that a field of a [`Group`](crate::Group) can have.
pub trait Field: Sized {
    const CHOICES: &[&str] = &[];

    fn into_value(self) -> Value;
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! fields {
    ($($type:ty: $variant:ident),*) => {$(
        impl Field for $type {
            fn into_value(self) -> Value {
                Value::$variant(self)
            }

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant(inner) = value { Some(inner.to_owned()) } else { None }
            }
        }
    )*};
}

fields!(bool: Bool, i64: Int, f64: Float, String: Text);

/// Declares an enum that a preference can hold, by these names. The wire carries their order, so add new ones last.
#[macro_export]
macro_rules! choices {
    ($(#[$attribute:meta])* pub enum $name:ident { $($(#[$help:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($(#[$help])* $variant,)* }

        impl $crate::Field for $name {
            const CHOICES: &[&str] = &[$($text),*];

            fn into_value(self) -> $crate::Value {
                $crate::Value::Text(Self::CHOICES[self as usize].into())
            }

            fn from_value(value: &$crate::Value) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|choice| choice.into_value() == *value)
            }
        }
    };
}
