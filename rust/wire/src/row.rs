//! One row's fields, written as a delta against another's.

use crate::{BitReader, BitWriter, Coding, Section, WireError};

/// Writes the fields of `row` that differ from `baseline`.
pub fn write_row(row: &[u64], baseline: &[u64], section: &Section, writer: &mut BitWriter) {
    for (index, field) in section.fields.iter().enumerate() {
        if index == section.lively {
            let rest_changed = row[index..] != baseline[index..];
            writer.flag(rest_changed);
            if !rest_changed {
                return;
            }
        }
        let (new, old) = (row[index], baseline[index]);
        writer.flag(new != old);
        match field.coding {
            _ if new == old => {}
            Coding::Bits(width) => writer.bits(width.into(), new),
            Coding::Float => writer.bits(64, new),
            Coding::Delta { width, usual } => {
                let unused = 64 - width;
                writer.small_signed(usual.into(), (new.wrapping_sub(old) << unused) as i64 >> unused);
            }
        }
    }
}

/// Turns `row` from the baseline into the row that was written.
pub fn read_row(row: &mut [u64], section: &Section, reader: &mut BitReader) -> Result<(), WireError> {
    for (index, (cell, field)) in row.iter_mut().zip(&section.fields).enumerate() {
        if index == section.lively && !reader.flag()? {
            break;
        }
        if reader.flag()? {
            *cell = match field.coding {
                Coding::Bits(width) => reader.bits(width.into())?,
                Coding::Float => reader.bits(64)?,
                Coding::Delta { width, usual } => {
                    cell.wrapping_add_signed(reader.small_signed(usual.into())?) & (u64::MAX >> (64 - width))
                }
            };
        }
    }
    Ok(())
}
