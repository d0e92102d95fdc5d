//! Who wears what, and getting its files to every peer.
//!
//! A wearer's machine offers a [`Closure`]. The server pulls the files that it lacks, checks the whole, and only then tells
//! everyone, who pull from it in turn. All that touches a disk is a [`Job`] for the game to run off the tick.

mod closure;
mod depot;
mod fetching;
mod gait;
mod jobs;
mod pacer;
mod pull;
mod sending;
mod wearing;

pub use closure::{Avatar, Closure, Digest, Member};
pub use gait::Gait;
pub use jobs::{Done, Job, Shelf, Ticket};
pub(crate) use pull::{Block, Request};

use crate::{PlayerId, Session};
use std::collections::{BTreeMap, VecDeque};

#[derive(Default)]
pub(crate) struct Avatars {
    /// The names of the game's own. Until it has given them, avatars are off.
    shipped: Option<Vec<String>>,
    /// By [`Shelf`].
    depots: [depot::Depot; 2],
    jobs: VecDeque<Job>,
    tickets: u64,
    pub present: Present,
}

/// What lasts only while a session keeps its role.
#[derive(Default)]
pub(crate) struct Present {
    /// As the server has published it.
    pub worn: BTreeMap<PlayerId, Avatar>,
    /// On a server: what players have asked for since the last frame.
    pub wishes: BTreeMap<PlayerId, Avatar>,
    own: wearing::Own,
    /// By wearer.
    fetches: BTreeMap<PlayerId, fetching::Fetch>,
    /// On a client: whether each closure can be drawn.
    verdicts: BTreeMap<Digest, bool>,
    /// On a server: what each player has uploaded of late, by their key.
    uploads: BTreeMap<String, crate::allowance::Allowance>,
    sending: sending::Sending,
    /// In real seconds.
    swept_at: f64,
}

impl Avatars {
    fn ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }

    pub fn is_uploading(&self, now: f64) -> bool {
        self.present.own.progress(now).is_some()
    }

    /// For a change of role.
    pub fn reset(&mut self) {
        let old = std::mem::take(&mut self.present);
        self.jobs.extend(old.fetches.values().map(|fetch| Job::Abandon(fetch.ticket)));
    }
}

impl Session {
    /// Turns avatars on. `shipped` names those that every peer has.
    pub fn enable_avatars(&mut self, shipped: Vec<String>) {
        self.avatars_mut().shipped = Some(shipped);
    }

    pub(crate) fn shipped_avatars(&self) -> Option<&[String]> {
        self.avatars().shipped.as_deref()
    }

    /// Where this peer keeps what players wear.
    pub fn shelf(&self) -> Shelf {
        if self.server().is_some() { Shelf::Store } else { Shelf::Cache }
    }

    /// What to draw a player as. It is `None` while their files are on the way.
    pub fn avatar_of(&self, player: PlayerId) -> Option<&Avatar> {
        let present = &self.avatars().present;
        match present.worn.get(&player) {
            Some(worn @ Avatar::Custom(closure)) if self.client().is_some() => {
                present.verdicts.get(&closure.barcode()).map(|is_good| if *is_good { worn } else { &Avatar::Default })
            }
            worn => Some(worn.unwrap_or(&Avatar::Default)),
        }
    }

    /// Each player whose files this peer is sending or getting, and how far that is from 0 to 1.
    pub fn avatar_progress(&self) -> Vec<(PlayerId, f64)> {
        let present = &self.avatars().present;
        let upload = self.local_player().zip(present.own.progress(self.common().now));
        present.fetches.iter().map(|(&player, fetch)| (player, fetch.progress())).chain(upload).collect()
    }

    /// Run them in this order, and give each result to [`handle_done`](Self::handle_done).
    pub fn poll_job(&mut self) -> Option<Job> {
        self.avatars_mut().jobs.pop_front()
    }

    pub fn handle_done(&mut self, done: Done) {
        let now = self.common().now;
        match done {
            Done::Opened(shelf, files) => self.avatars_mut().depots[shelf as usize].stock(files, now),
            Done::Imported(ticket, result) => self.offer_imported(ticket, result),
            Done::Read { to, digest, first, bytes } => {
                self.avatars_mut().present.sending.queue(to, digest, first, &bytes)
            }
            Done::Kept(shelf, member) => self.avatars_mut().depots[shelf as usize].add(&member, now),
            Done::Lost(shelf, digest) => self.avatars_mut().depots[shelf as usize].lose(&digest),
            Done::Step(ticket, result) => self.continue_fetch(ticket, result),
        }
    }

    /// The end of a frame does this. Call it by itself while time stands still.
    pub fn advance_avatars(&mut self) {
        if self.avatars().shipped.is_some() && !self.is_playing_back() {
            self.follow_own_choice();
            self.follow_wishes();
            self.advance_fetches();
            self.send_blocks();
            self.sweep();
        }
    }

    fn avatars(&self) -> &Avatars {
        &self.common().avatars
    }

    fn avatars_mut(&mut self) -> &mut Avatars {
        &mut self.common_mut().avatars
    }
}
