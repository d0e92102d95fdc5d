//! What the server has of a map, and getting it to follow the disk.

use surefoot_session::maps::MapDone;
use surefoot_sim::map::{Change, Entries};

#[derive(Default)]
pub(super) struct Follower {
    /// The server's, as of the jobs that have been done.
    pub entries: Entries,
    /// They are known to be the newest version's.
    pub is_in_step: bool,
    /// Something has changed since the server was last asked.
    is_due: bool,
    pub is_reverting: bool,
    /// It has yet to answer, and whether that is about a revert. Two sets of changes could each add the same entry.
    asked: Option<bool>,
}

impl Follower {
    pub fn of(entries: Entries) -> Self {
        Self { entries, ..Self::default() }
    }

    /// The newest version may now differ from the server's.
    pub fn fall_behind(&mut self) {
        (self.is_in_step, self.is_due) = (false, true);
    }

    pub fn ask(&mut self, newest: &Entries) -> Option<MapDone> {
        if self.asked.is_some() || !std::mem::take(&mut self.is_due) {
            return None;
        }
        let (changes, is_revert) = (self.entries.changes_to(newest), std::mem::take(&mut self.is_reverting));
        self.is_in_step = changes.is_empty();
        self.asked = (is_revert || !changes.is_empty()).then_some(is_revert);
        self.asked.map(|is_revert| MapDone::Changed { changes, is_revert })
    }

    /// What it has refused is sent again only once something else has changed.
    pub fn answer(&mut self, made: Option<&[Change]>) {
        let was_revert = self.asked.take() == Some(true);
        match made {
            Some(changes) => self.is_due |= self.entries.apply(changes),
            None => self.is_reverting |= was_revert,
        }
    }
}
