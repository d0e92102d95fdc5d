//! One row's fields, written as a delta against another's.

use crate::{BitReader, BitWriter, Coding, Section, WireError};

/// How far ahead of a baseline a row is, and how far behind it an older one, in any one unit of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trend {
    pub ahead: u16,
    /// Zero if there is no older row.
    pub behind: u16,
}

/// `a` − `b`, wrapping at `width` bits.
#[inline]
fn difference(a: u64, b: u64, width: u8) -> i64 {
    (a.wrapping_sub(b) << (64 - width)) as i64 >> (64 - width)
}

#[inline]
fn sum(cell: u64, change: i64, width: u8) -> u64 {
    cell.wrapping_add_signed(change) & (u64::MAX >> (64 - width))
}

impl Trend {
    /// Where a straight line through two cells leads, and the order of code that suits the error.
    #[inline]
    fn expect(self, old: u64, older: Option<&u64>, width: u8, usual: u8) -> (u64, u32) {
        let (ahead, behind) = (i64::from(self.ahead), i64::from(self.behind));
        // Acceleration makes the error grow with the square of the time.
        let order = (u32::from(usual) + (ahead * (ahead + behind) / 2).max(1).ilog2()).min(width.into());
        match older.filter(|_| behind > 0).map(|&older| difference(old, older, width)) {
            None => (old, order),
            Some(0) => (old, 0),
            Some(change) => (
                sum(old, change.wrapping_mul(ahead).wrapping_add(change.signum() * (behind / 2)) / behind, width),
                order,
            ),
        }
    }
}

/// Writes the fields of `row` that differ from `baseline`. `older` may be empty.
pub fn write_row(
    row: &[u64],
    baseline: &[u64],
    (older, trend): (&[u64], Trend),
    section: &Section,
    writer: &mut BitWriter,
) {
    let (end, mut asks_at) = (row.iter().zip(baseline).rposition(|(new, old)| new != old), section.lively);
    for (index, field) in section.fields.iter().enumerate() {
        if index == asks_at {
            writer.flag(Some(index) <= end);
            if Some(index) > end {
                return;
            }
        }
        let (new, old) = (row[index], baseline[index]);
        if new != old {
            asks_at = asks_at.max(index + 1);
        }
        if !matches!(field.coding, Coding::Smooth { .. }) {
            writer.flag(new != old);
        }
        match field.coding {
            Coding::Smooth { width, usual } => {
                let (expected, order) = trend.expect(old, older.get(index), width, usual);
                writer.small_signed(order, difference(new, expected, width));
            }
            _ if new == old => {}
            Coding::Bits(width) => writer.bits(width.into(), new),
            Coding::Float => writer.bits(64, new),
            Coding::Delta { width, usual } => writer.small_signed(usual.into(), difference(new, old, width)),
        }
    }
}

/// Turns `row` from the baseline into the row that was written.
pub fn read_row(
    row: &mut [u64],
    (older, trend): (&[u64], Trend),
    section: &Section,
    reader: &mut BitReader,
) -> Result<(), WireError> {
    let mut asks_at = section.lively;
    for (index, (cell, field)) in row.iter_mut().zip(&section.fields).enumerate() {
        if index == asks_at && !reader.flag()? {
            break;
        }
        let new = match field.coding {
            Coding::Smooth { width, usual } => {
                let (expected, order) = trend.expect(*cell, older.get(index), width, usual);
                sum(expected, reader.small_signed(order)?, width)
            }
            _ if !reader.flag()? => *cell,
            Coding::Bits(width) => reader.bits(width.into())?,
            Coding::Float => reader.bits(64)?,
            Coding::Delta { width, usual } => sum(*cell, reader.small_signed(usual.into())?, width),
        };
        if std::mem::replace(cell, new) != new {
            asks_at = asks_at.max(index + 1);
        }
    }
    Ok(())
}
