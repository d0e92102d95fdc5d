//! Field tables: each names a struct's fields once, for the schema, the encoder and the decoder.

use surefoot_wire::{Coding, Field, Section};

pub struct Column<T> {
    pub name: &'static str,
    pub coding: Coding,
    pub get: fn(&T) -> u64,
    pub set: fn(&mut T, u64),
}

/// A struct that travels as a row of `N` numbers.
pub trait Record<const N: usize>: Default + 'static {
    /// See [`Section::lively`].
    const LIVELY: usize;
    const COLUMNS: [Column<Self>; N];

    fn section(name: &str) -> Section {
        let default = Self::default();
        let field = |column: &Column<Self>| Field {
            name: column.name.into(),
            coding: column.coding,
            default: (column.get)(&default),
        };
        Section { name: name.into(), fields: Self::COLUMNS.iter().map(field).collect(), lively: Self::LIVELY }
    }

    #[inline]
    fn to_row(&self) -> [u64; N] {
        std::array::from_fn(|index| (const { &Self::COLUMNS }[index].get)(self))
    }

    fn from_row(row: impl Iterator<Item = u64>) -> Self {
        let mut record = Self::default();
        const { &Self::COLUMNS }.iter().zip(row).for_each(|(column, cell)| (column.set)(&mut record, cell));
        record
    }
}

/// A field's value as the bits of one cell.
pub trait Cell: Copy {
    const CODING: Coding;
    fn to_cell(self) -> u64;
    fn from_cell(cell: u64) -> Self;
}

macro_rules! cells {
    ($($type:ty: $coding:expr, $to:expr, $from:expr;)*) => {$(
        impl Cell for $type {
            const CODING: Coding = $coding;

            #[inline]
            fn to_cell(self) -> u64 {
                $to(self)
            }

            #[inline]
            fn from_cell(cell: u64) -> Self {
                $from(cell)
            }
        }
    )*};
}

cells! {
    bool: Coding::Bits(1), u64::from, |cell| cell != 0;
    u8: Coding::Delta { width: 8, usual: 1 }, u64::from, |cell| cell as u8;
    i8: Coding::Bits(8), |value| u64::from(value as u8), |cell| cell as i8;
    u16: Coding::Delta { width: 16, usual: 4 }, u64::from, |cell| cell as u16;
    i16: Coding::Delta { width: 16, usual: 8 }, |value| u64::from(value as u16), |cell| cell as i16;
    i32: Coding::Bits(32), |value| u64::from(value as u32), |cell| cell as i32;
    u32: Coding::Bits(32), u64::from, |cell| cell as u32;
    u64: Coding::Bits(64), |value| value, |cell| cell;
    i64: Coding::Delta { width: 64, usual: 7 }, |value| value as u64, |cell| cell as i64;
    f32: Coding::Bits(32), |value: f32| value.to_bits().into(), |cell| f32::from_bits(cell as u32);
    f64: Coding::Float, f64::to_bits, f64::from_bits;
}

/// A [`Column`] for a field, for a field of an optional part, or for whether that part is present.
macro_rules! column {
    ($name:literal: $type:ty = $($field:tt).+) => {
        column!($name: $type, <$type as Cell>::CODING => $($field).+)
    };
    ($name:literal: $type:ty, $coding:expr => $($field:tt).+) => {
        Column {
            name: $name,
            coding: $coding,
            get: |record| record.$($field).+.to_cell(),
            set: |record, cell| record.$($field).+ = <$type>::from_cell(cell),
        }
    };
    ($name:literal has $part:ident or $blank:expr) => {
        Column {
            name: $name,
            coding: <bool as Cell>::CODING,
            get: |record| record.$part.is_some().to_cell(),
            set: |record, cell| record.$part = bool::from_cell(cell).then_some($blank),
        }
    };
    ($name:literal in $part:ident: $type:ty = $($field:tt).+) => {
        Column {
            name: $name,
            coding: <$type as Cell>::CODING,
            get: |record| record.$part.map_or(0, |part| part.$($field).+.to_cell()),
            set: |record, cell| record.$part.iter_mut().for_each(|part| part.$($field).+ = <$type>::from_cell(cell)),
        }
    };
}
pub(super) use column;
