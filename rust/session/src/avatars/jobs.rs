use super::{Closure, Digest, Member};
use crate::PlayerId;

/// One of the two folders of avatar files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shelf {
    /// A server's files.
    Store,
    /// What this player has picked or downloaded.
    Cache,
}

/// Names one import or fetch, and the file that it is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub u64);

/// Work on a disk, for the game to run off the tick.
#[derive(Debug)]
pub enum Job {
    /// List its files, and remove what a process that died has left.
    Open(Shelf),
    /// Copy the model at a path, with the files that it needs, into the cache. Together they may have `limit` bytes.
    Import {
        ticket: Ticket,
        path: String,
        limit: u64,
    },
    Read {
        shelf: Shelf,
        digest: Digest,
        first: u32,
        offset: u64,
        length: usize,
        to: PlayerId,
    },
    /// Each piece at its offset. This and the next three end with a [`Done::Step`].
    Write {
        shelf: Shelf,
        ticket: Ticket,
        pieces: Vec<(u64, Vec<u8>)>,
    },
    /// Keep what was written, if it is this member.
    Finish {
        shelf: Shelf,
        ticket: Ticket,
        member: Member,
    },
    /// From the cache to the store.
    Copy {
        ticket: Ticket,
        member: Member,
    },
    /// See that the files are whole, and make a model that is safe to draw.
    Check {
        shelf: Shelf,
        ticket: Ticket,
        closure: Closure,
    },
    /// Drop what was written.
    Abandon(Ticket),
    Remove(Shelf, Vec<Digest>),
}

/// What came of a [`Job`].
#[derive(Debug)]
pub enum Done {
    /// Each file with its length, the longest unused first.
    Opened(Shelf, Vec<(Digest, u64)>),
    Imported(Ticket, Result<Closure, String>),
    /// It is short if the file is.
    Read {
        to: PlayerId,
        digest: Digest,
        first: u32,
        bytes: Vec<u8>,
    },
    Kept(Shelf, Member),
    /// A file was damaged or gone, and is no longer there.
    Lost(Shelf, Digest),
    Step(Ticket, Result<(), String>),
}
