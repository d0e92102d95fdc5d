//! Which files a shelf has, and which of them to let go.

use super::{Digest, Job, Member, Shelf};
use crate::Session;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Depot {
    was_asked: bool,
    is_open: bool,
    /// Each with its length, and when it was last referred to, in real seconds.
    files: BTreeMap<Digest, (u64, f64)>,
}

impl Depot {
    pub fn stock(&mut self, files: Vec<(Digest, u64)>, now: f64) {
        // All count as just used, in the order that they were.
        const APART_SECONDS: f64 = 1.0e-6;
        let listed = files.into_iter().rev().zip(0..);
        self.files
            .extend(listed.map(|((digest, length), age)| (digest, (length, now - f64::from(age) * APART_SECONDS))));
        self.is_open = true;
    }

    pub fn add(&mut self, member: &Member, now: f64) {
        self.files.insert(member.digest, (member.length, now));
    }

    pub fn lose(&mut self, digest: &Digest) {
        self.files.remove(digest);
    }

    pub fn has(&self, member: &Member) -> bool {
        self.files.get(&member.digest).is_some_and(|(length, _)| *length == member.length)
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|(length, _)| footprint(*length)).sum()
    }

    pub fn touch(&mut self, members: &[Member], now: f64) {
        members.iter().for_each(|member| _ = self.files.entry(member.digest).and_modify(|file| file.1 = now));
    }
}

/// What a file takes of a disk, so that tiny ones cannot be had for nothing.
pub(super) fn footprint(length: u64) -> u64 {
    length.max(4096)
}

impl Session {
    /// Has it opened if it is not yet. Nothing touches a disk until a player wants a file.
    pub(super) fn is_open(&mut self, shelf: Shelf) -> bool {
        let avatars = self.avatars_mut();
        let depot = &mut avatars.depots[shelf as usize];
        avatars.jobs.extend((!std::mem::replace(&mut depot.was_asked, true)).then_some(Job::Open(shelf)));
        depot.is_open
    }

    /// What is worn, in transfer, or this player's own.
    fn in_use(&self, shelf: Shelf) -> Vec<Member> {
        let present = &self.avatars().present;
        let fetched = present.fetches.values().flat_map(|fetch| fetch.closure.0.iter());
        let shared = present.worn.values().chain(present.wishes.values()).flat_map(|it| it.members()).chain(fetched);
        let own = present.own.offered.members().iter().filter(|_| shelf == Shelf::Cache);
        shared.filter(|_| shelf == self.shelf()).chain(own).cloned().collect()
    }

    /// Removes the longest unused files for as long as `is_due` says so of one's age and the bytes that the shelf has.
    /// Returns how many went, and their bytes.
    fn reclaim(&mut self, shelf: Shelf, is_due: impl Fn(f64, u64) -> bool) -> (usize, u64) {
        let (used, now) = (self.in_use(shelf), self.common().now);
        let avatars = self.avatars_mut();
        let depot = &mut avatars.depots[shelf as usize];
        depot.touch(&used, now);
        let used: BTreeSet<_> = used.iter().map(|member| member.digest).collect();
        let mut unused: Vec<_> = depot
            .files
            .iter()
            .filter(|(digest, _)| !used.contains(digest))
            .map(|(&digest, &file)| (digest, file))
            .collect();
        unused.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
        let (mut held, mut gone, mut bytes) = (depot.bytes(), Vec::new(), 0);
        for (digest, (length, used_at)) in unused {
            if is_due(now - used_at, held) {
                depot.lose(&digest);
                gone.push(digest);
                (held, bytes) = (held - footprint(length), bytes + length);
            }
        }
        let count = gone.len();
        avatars.jobs.extend((count > 0).then_some(Job::Remove(shelf, gone)));
        (count, bytes)
    }

    /// Returns whether the cache now has room for `bytes` more.
    pub(super) fn make_room_in_cache(&mut self, bytes: u64) -> bool {
        let limit = self.settings().avatars.cache_bytes as u64;
        self.reclaim(Shelf::Cache, |_, held| held + bytes > limit);
        self.avatars().depots[Shelf::Cache as usize].bytes() + bytes <= limit
    }

    pub(super) fn sweep(&mut self) {
        let (prefs, now) = (self.settings().avatars.clone(), self.common().now);
        if self.server().is_none()
            || now - self.avatars().present.swept_at < prefs.sweep_interval
            || !self.is_open(Shelf::Store)
        {
            return;
        }
        self.avatars_mut().present.swept_at = now;
        self.avatars_mut().present.uploads.retain(|_, allowance| allowance.is_recent(now, 3600.0));
        if let (count @ 1.., bytes) = self.reclaim(Shelf::Store, |age, _| age > prefs.unreferenced_ttl) {
            tracing::info!("the avatar sweep removed {bytes} bytes (files: {count})");
        }
    }
}
