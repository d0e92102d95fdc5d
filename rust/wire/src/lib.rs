//! What crosses the network, knowing nothing of what it means. It opens no socket: bytes go in and come out.
//!
//! A snapshot is a list of sections, each a [`Table`] of rows of numbers, bit-packed as a delta against one that the
//! reader has. Start by describing the rows as a [`Section`]. [`Delta::new`] and [`Delta::write`] then send a table, and
//! [`Delta::read`] receives it. Peers swap a [`Schema`] once, and through a [`Projection`] either may have fields and
//! sections that the other lacks.
//!
//! Everything else is a [`message`], which goes from a [`StreamSender`] to a [`StreamReceiver`].

mod bits;
mod delta;
pub mod message;
mod row;
mod schema;
mod stream;
mod table;

pub use bits::{BitReader, BitWriter};
pub use delta::{Basis, Delta, DeltaCache};
pub use row::{Trend, read_row, write_row};
pub use schema::{Coding, Field, Projection, Schema, Section};
pub use stream::{StreamReceiver, StreamSender};
pub use table::{Entry, MAX_ROWS, Row, Table};

/// Why bytes from a peer were dropped, or could not be queued for one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WireError {
    #[error("the packet ends early")]
    Truncated,
    #[error("{what} is over the limit of {limit}")]
    OverLimit { what: &'static str, limit: usize },
    #[error("the data is malformed: {0}")]
    Malformed(String),
}

fn within(what: &'static str, count: usize, limit: usize) -> Result<usize, WireError> {
    if count <= limit { Ok(count) } else { Err(WireError::OverLimit { what, limit }) }
}
