//! The names and codings of what a peer sends, and how they map onto what we know.

use crate::{WireError, within};
use serde::{Deserialize, Serialize};

const MAX_SECTIONS: usize = 32;
const MAX_FIELDS: usize = 512;

/// How a field that differs from its baseline is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coding {
    /// The new value, in this many bits.
    Bits(u8),
    /// The difference, wrapping at `width` bits. It is shortest when it fits in `usual` bits.
    Delta { width: u8, usual: u8 },
    /// The 64 bits of a float, exactly.
    Float,
    /// As `Delta`, but from where the [`Trend`](crate::Trend) leads. For what changes steadily, such as a position.
    Smooth { width: u8, usual: u8 },
}

impl Coding {
    fn is_valid(self) -> bool {
        match self {
            Coding::Bits(width) => (1..=64).contains(&width),
            Coding::Delta { width, usual } | Coding::Smooth { width, usual } => {
                (1..=64).contains(&width) && usual <= width
            }
            Coding::Float => true,
        }
    }
}

/// One column of a [`Section`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub coding: Coding,
    /// The baseline of a new row, and the value of a field that the sender lacks.
    pub default: u64,
}

/// The name and the columns of one [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    pub fields: Vec<Field>,
    /// This many leading fields change often. After those, and after each later one that has changed, one bit says
    /// whether any more have. So the fields that change least go last.
    pub lively: usize,
}

impl Section {
    pub fn defaults(&self) -> Vec<u64> {
        self.fields.iter().map(|field| field.default).collect()
    }

    /// Checks a section from a peer. The codecs rely on this.
    pub fn validate(&self) -> Result<(), WireError> {
        within("the number of fields", self.fields.len(), MAX_FIELDS)?;
        match self.fields.iter().find(|field| !field.coding.is_valid()) {
            Some(field) => Err(WireError::Malformed(format!("field {:?} has an impossible width", field.name))),
            None => Ok(()),
        }
    }
}

/// The sections of a snapshot, in the order sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema(pub Vec<Section>);

impl Schema {
    /// Checks a schema from a peer. The codecs rely on this.
    pub fn validate(&self) -> Result<(), WireError> {
        within("the number of sections", self.0.len(), MAX_SECTIONS)?;
        self.0.iter().try_for_each(Section::validate)
    }
}

/// Turns a peer's rows into ours, by field name. Unknown fields are dropped and missing ones take our defaults.
#[derive(Clone, Debug)]
pub struct Projection {
    section: Option<usize>,
    /// For each of our fields: its column in the peer's rows, and our default.
    columns: Vec<(Option<usize>, u64)>,
}

impl Projection {
    pub fn new(theirs: &[Section], ours: &Section) -> Self {
        let section = theirs.iter().position(|section| section.name == ours.name);
        let fields = section.map_or(&[][..], |index| &theirs[index].fields);
        let is_float = |field: &Field| field.coding == Coding::Float;
        let column = |ours: &Field| fields.iter().position(|it| it.name == ours.name && is_float(it) == is_float(ours));
        Self { section, columns: ours.fields.iter().map(|field| (column(field), field.default)).collect() }
    }

    /// Our section's place among the peer's, if the peer has it.
    pub fn section(&self) -> Option<usize> {
        self.section
    }

    /// Whether the peer has each of our fields.
    pub fn shared(&self) -> impl Iterator<Item = bool> {
        self.columns.iter().map(|(column, _)| column.is_some())
    }

    /// Our fields in order, from one of the peer's rows.
    pub fn apply<'a>(&'a self, row: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
        self.columns.iter().map(|&(column, default)| column.and_then(|at| row.get(at).copied()).unwrap_or(default))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(fields: &[(&str, Coding, u64)]) -> Section {
        let fields = fields.iter().map(|&(name, coding, default)| Field { name: name.into(), coding, default });
        Section { name: "pawns".into(), fields: fields.collect(), lively: 0 }
    }

    #[test]
    fn fields_match_by_name_and_type() {
        let byte = Coding::Bits(8);
        let theirs = section(&[("new", byte, 0), ("b", Coding::Bits(16), 0), ("a", byte, 0), ("c", byte, 0)]);
        let ours = section(&[("a", byte, 1), ("b", byte, 2), ("c", Coding::Float, 3), ("old", byte, 4)]);
        let projection = Projection::new(&[theirs], &ours);
        assert_eq!(projection.apply(&[10, 20, 30, 40]).collect::<Vec<_>>(), [30, 20, 3, 4]);
    }

    #[test]
    fn impossible_widths_are_refused() {
        for coding in [Coding::Bits(0), Coding::Bits(65), Coding::Delta { width: 8, usual: 9 }] {
            assert!(Schema(vec![section(&[("a", coding, 0)])]).validate().is_err());
        }
    }
}
