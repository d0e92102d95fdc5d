//! Rows of numbers under ids.

use std::sync::Arc;

/// The most rows in one section of a snapshot.
pub const MAX_ROWS: usize = 16_384;

/// One value for each field of a section. A row that two tables share is unchanged between them, and is not sent.
pub type Row = Arc<[u64]>;

/// One row of a [`Table`].
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: u32,
    /// How long before its table's time the row was true. It is zero unless the row had to be left out.
    pub age: u16,
    pub row: Row,
}

/// One section of one snapshot. Ids ascend. A copy shares its rows, so one table serves every client.
#[derive(Clone, Debug, Default)]
pub struct Table {
    entries: Arc<[Entry]>,
    left_out: Option<u32>,
}

impl FromIterator<Entry> for Table {
    /// The ids must ascend.
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let table = Table { entries: entries.into_iter().collect(), left_out: None };
        debug_assert!(table.entries.is_sorted_by(|a, b| a.id < b.id));
        table
    }
}

impl FromIterator<(u32, Row)> for Table {
    fn from_iter<I: IntoIterator<Item = (u32, Row)>>(rows: I) -> Self {
        rows.into_iter().map(|(id, row)| Entry { id, age: 0, row }).collect()
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.rows().eq(other.rows())
    }
}

impl Table {
    /// A table of `rows` that shares each one that this table has already.
    pub fn updated<R: AsRef<[u64]>>(&self, rows: impl Iterator<Item = (u32, R)>) -> Table {
        let mut old = self.cursor();
        let table: Table = rows
            .map(|(id, cells)| {
                let cells = cells.as_ref();
                (id, old.seek(id).filter(|old| *old.row == *cells).map_or_else(|| cells.into(), |old| old.row.clone()))
            })
            .collect();
        if table == *self { self.clone() } else { table }
    }

    /// The same rows but for one, without copying them.
    pub fn without(&self, id: Option<u32>) -> Table {
        Table { entries: self.entries.clone(), left_out: id }
    }

    /// Whether one is a copy of the other.
    pub(crate) fn is(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.entries, &other.entries) && self.left_out == other.left_out
    }

    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| Some(entry.id) != self.left_out)
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (u32, &Row)> {
        self.entries().map(|entry| (entry.id, &entry.row))
    }

    pub fn row(&self, id: u32) -> Option<&Row> {
        let index = self.entries.binary_search_by_key(&id, |entry| entry.id).ok().filter(|_| Some(id) != self.left_out);
        index.map(|index| &self.entries[index].row)
    }

    pub(crate) fn cursor(&self) -> Cursor<'_> {
        Cursor { rest: &self.entries, left_out: self.left_out }
    }
}

/// Finds rows by ascending ids.
pub(crate) struct Cursor<'a> {
    rest: &'a [Entry],
    left_out: Option<u32>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn seek(&mut self, id: u32) -> Option<&'a Entry> {
        while let [passed, rest @ ..] = self.rest
            && passed.id < id
        {
            self.rest = rest;
        }
        self.rest.first().filter(|found| found.id == id && Some(id) != self.left_out)
    }
}
