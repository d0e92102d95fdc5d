//! Rows of numbers under ids.

use std::sync::Arc;

/// The most rows in one section of a snapshot.
pub const MAX_ROWS: usize = 16_384;

/// One value for each field of a section. A row that two tables share is unchanged between them, and is not sent.
pub type Row = Arc<[u64]>;

/// One section of one snapshot. Ids ascend. A copy shares its rows, so one table serves every client.
#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: Arc<[(u32, Row)]>,
    left_out: Option<u32>,
}

impl FromIterator<(u32, Row)> for Table {
    /// The ids must ascend.
    fn from_iter<I: IntoIterator<Item = (u32, Row)>>(rows: I) -> Self {
        let table = Table { rows: rows.into_iter().collect(), left_out: None };
        debug_assert!(table.rows.is_sorted_by(|a, b| a.0 < b.0));
        table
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
                (id, old.seek(id).filter(|old| ***old == *cells).map_or_else(|| cells.into(), Row::clone))
            })
            .collect();
        if table == *self { self.clone() } else { table }
    }

    /// The same rows but for one, without copying them.
    pub fn without(&self, id: Option<u32>) -> Table {
        Table { rows: self.rows.clone(), left_out: id }
    }

    /// Whether one is a copy of the other.
    pub(crate) fn is(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows) && self.left_out == other.left_out
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (u32, &Row)> {
        self.rows.iter().filter(|(id, _)| Some(*id) != self.left_out).map(|(id, row)| (*id, row))
    }

    pub fn row(&self, id: u32) -> Option<&Row> {
        let index = self.rows.binary_search_by_key(&id, |(id, _)| *id).ok().filter(|_| Some(id) != self.left_out);
        index.map(|index| &self.rows[index].1)
    }

    pub(crate) fn cursor(&self) -> Cursor<'_> {
        Cursor { rest: &self.rows, left_out: self.left_out }
    }

    /// Each row, with the row of the same id in `baseline`.
    #[inline]
    pub fn against<'a>(&'a self, baseline: &'a Table) -> impl Iterator<Item = Pair<'a>> {
        let mut old = baseline.cursor();
        self.rows().map(move |(id, row)| Pair { id, row, old: old.seek(id) })
    }
}

/// Finds rows by ascending ids.
pub(crate) struct Cursor<'a> {
    rest: &'a [(u32, Row)],
    left_out: Option<u32>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn seek(&mut self, id: u32) -> Option<&'a Row> {
        while let [(passed, _), rest @ ..] = self.rest
            && *passed < id
        {
            self.rest = rest;
        }
        self.rest.first().filter(|(found, _)| *found == id && Some(id) != self.left_out).map(|(_, row)| row)
    }
}

/// A row, and what a baseline has under its id.
pub struct Pair<'a> {
    pub id: u32,
    pub row: &'a Row,
    pub old: Option<&'a Row>,
}

impl Pair<'_> {
    #[inline]
    pub fn is_changed(&self) -> bool {
        self.old.is_none_or(|old| !Arc::ptr_eq(old, self.row))
    }
}
