//! Rows of numbers under ids, written as a delta against an earlier table.

use crate::{BitReader, BitWriter, Section, WireError, read_row, within, write_row};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The most rows in one section of a snapshot.
pub const MAX_ROWS: usize = 4096;

/// One value for each field of a section. A row that two tables share is unchanged between them, and is not sent.
pub type Row = Arc<[u64]>;

/// One section of one snapshot. Ids ascend.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table(Vec<(u32, Row)>);

impl FromIterator<(u32, Row)> for Table {
    /// The ids must ascend.
    fn from_iter<I: IntoIterator<Item = (u32, Row)>>(rows: I) -> Self {
        let table = Table(rows.into_iter().collect());
        debug_assert!(table.ids().is_sorted_by(|a, b| a < b));
        table
    }
}

impl Table {
    pub const EMPTY: Table = Table(Vec::new());

    /// Appends a row. Its id must be above the last.
    pub fn push(&mut self, id: u32, row: Row) {
        debug_assert!(self.0.last().is_none_or(|(last, _)| *last < id));
        self.0.push((id, row));
    }

    /// A table of `rows` that shares each one that this table has already.
    pub fn updated<R: AsRef<[u64]>>(&self, rows: impl Iterator<Item = (u32, R)>) -> Table {
        let share =
            |id, cells: &[u64]| self.row(id).filter(|old| ***old == *cells).map_or_else(|| cells.into(), Row::clone);
        rows.map(|(id, cells)| (id, share(id, cells.as_ref()))).collect()
    }

    pub fn rows(&self) -> impl Iterator<Item = (u32, &Row)> {
        self.0.iter().map(|(id, row)| (*id, row))
    }

    pub fn row(&self, id: u32) -> Option<&Row> {
        self.0.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| &self.0[index].1)
    }

    fn ids(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|(id, _)| *id)
    }

    /// Each row, with the row of the same id in `baseline`.
    pub fn against<'a>(&'a self, baseline: &'a Table) -> impl Iterator<Item = Pair<'a>> {
        let mut older = baseline.0.iter().peekable();
        self.rows().map(move |(id, row)| {
            while older.next_if(|(old, _)| *old < id).is_some() {}
            Pair { id, row, old: older.next_if(|(old, _)| *old == id).map(|(_, old)| old) }
        })
    }

    /// Writes what differs from `baseline`. An unchanged table takes one bit, and an unchanged row less.
    pub fn write(&self, baseline: &Table, section: &Section, cache: &mut DeltaCache, writer: &mut BitWriter) {
        let same_ids = self.ids().eq(baseline.ids());
        let changed = !same_ids || self.against(baseline).any(|pair| pair.is_changed());
        writer.flag(changed);
        if !changed {
            return;
        }
        writer.flag(!same_ids);
        if !same_ids {
            writer.small(2, self.0.len() as u64);
            let mut next = 0;
            for id in self.ids() {
                writer.small(0, u64::from(id) - next);
                next = u64::from(id) + 1;
            }
        }
        let mut unchanged = 0;
        for pair in self.against(baseline) {
            if pair.is_changed() {
                writer.small(0, std::mem::take(&mut unchanged));
                let (bytes, bits) = cache.delta(&pair, section);
                writer.copy(bytes, bits);
            } else {
                unchanged += 1;
            }
        }
        writer.small(0, unchanged);
    }

    /// Reads a table by its sender's `section`. It shares with `baseline` exactly the rows that were not sent.
    pub fn read(baseline: &Table, section: &Section, reader: &mut BitReader) -> Result<Table, WireError> {
        if !reader.flag()? {
            return Ok(baseline.clone());
        }
        let mut table = if reader.flag()? {
            let defaults: Row = section.defaults().into();
            read_ids(reader)?.into_iter().map(|id| (id, baseline.row(id).unwrap_or(&defaults).clone())).collect()
        } else {
            baseline.clone()
        };
        let mut rows = table.0.iter_mut();
        while let Some((_, row)) = rows.nth(reader.small(0)?.try_into().unwrap_or(usize::MAX)) {
            read_row(Arc::make_mut(row), section, reader)?;
        }
        Ok(table)
    }
}

/// A row, and what a baseline has under its id.
pub struct Pair<'a> {
    pub id: u32,
    pub row: &'a Row,
    pub old: Option<&'a Row>,
}

impl Pair<'_> {
    pub fn is_changed(&self) -> bool {
        self.old.is_none_or(|old| !Arc::ptr_eq(old, self.row))
    }
}

/// Encoded rows of one tick. Most clients acknowledge the same few ticks, so a delta is encoded once for them all.
#[derive(Default)]
pub struct DeltaCache {
    /// By the two rows' addresses: the first byte and the length in bits.
    spans: FxHashMap<(usize, usize), (u32, u32)>,
    /// Keeps those addresses from being reused.
    held: Vec<Row>,
    bytes: Vec<u8>,
}

impl DeltaCache {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.held.clear();
        self.bytes.clear();
    }

    /// The bits that turn the pair's old row, or the defaults, into its row.
    #[inline]
    pub fn delta(&mut self, pair: &Pair, section: &Section) -> (&[u8], u32) {
        let key = (pair.row.as_ptr().addr(), pair.old.map_or(0, |old| old.as_ptr().addr()));
        let (start, bits) = *self.spans.entry(key).or_insert_with(|| {
            self.held.extend([pair.row].into_iter().chain(pair.old).cloned());
            let start = self.bytes.len() as u32;
            let mut writer = BitWriter::after(std::mem::take(&mut self.bytes));
            match pair.old {
                Some(old) => write_row(pair.row, old, section, &mut writer),
                None => write_row(pair.row, &section.defaults(), section, &mut writer),
            }
            let bits = writer.written_bits();
            self.bytes = writer.finish();
            // Room for a copy to read whole words.
            self.bytes.extend([0; 7]);
            (start, bits)
        });
        (&self.bytes[start as usize..], bits)
    }
}

fn read_ids(reader: &mut BitReader) -> Result<Vec<u32>, WireError> {
    let count = within("the number of rows", reader.small(2)?.try_into().unwrap_or(usize::MAX), MAX_ROWS)?;
    let mut next = 0u64;
    (0..count)
        .map(|_| {
            let id = u32::try_from(next.saturating_add(reader.small(0)?));
            let id = id.map_err(|_| WireError::Malformed("a row's id is too large".into()))?;
            next = u64::from(id) + 1;
            Ok(id)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Coding, Field};

    fn section() -> Section {
        let codings = [
            Coding::Bits(3),
            Coding::Float,
            Coding::Delta { width: 16, usual: 4 },
            Coding::Delta { width: 64, usual: 0 },
        ];
        let fields = codings.map(|coding| Field { name: format!("{coding:?}"), coding, default: 1 });
        Section { name: "sample".into(), fields: fields.into(), lively: 2 }
    }

    fn random_table(random: &mut fastrand::Rng) -> Table {
        let mut table = Table::default();
        for id in [0, 1, 2, 700, u32::MAX] {
            if random.bool() {
                table.push(
                    id,
                    [7, u64::MAX, 0xffff, u64::MAX].map(|mask| random.u64(..) >> random.u32(..64) & mask).into(),
                );
            }
        }
        table
    }

    fn written(table: &Table, baseline: &Table) -> Vec<u8> {
        let mut writer = BitWriter::after(Vec::new());
        table.write(baseline, &section(), &mut DeltaCache::default(), &mut writer);
        writer.finish()
    }

    #[test]
    fn any_table_round_trips_against_any_baseline() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (baseline, table) = (random_table(random), random_table(random));
            assert_eq!(Table::read(&baseline, &section(), &mut BitReader::new(&written(&table, &baseline))), Ok(table));
            assert_eq!(written(&baseline.clone(), &baseline), [0]);
        }
    }

    #[test]
    fn noise_is_refused_or_reads_as_a_well_formed_table() {
        let random = &mut fastrand::Rng::with_seed(2);
        let mut refused = 0;
        for _ in 0..5000 {
            let bytes: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(..)).collect();
            match Table::read(&random_table(random), &section(), &mut BitReader::new(&bytes)) {
                Ok(table) => assert!(table.ids().is_sorted() && table.rows().all(|(_, row)| row.len() == 4)),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 0);
    }
}
