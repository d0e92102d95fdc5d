//! Getting one file, block by block, in packets that may be lost. The receiver asks, so the sender keeps no state.

use super::Member;
use super::pacer::Pacer;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub(super) const BLOCK_BYTES: u64 = 1150;
pub(super) const MAX_BLOCKS_PER_REQUEST: usize = 128;
/// A block's time is in these, and wraps.
pub(super) const STAMP_SECONDS: f64 = 1.0e-4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub tag: u64,
    /// Each run's first block and its length.
    pub runs: Vec<(u32, u8)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Block {
    pub tag: u64,
    pub index: u32,
    /// When it was sent, by the sender's clock.
    pub stamp: u32,
    pub bytes: Vec<u8>,
}

pub(super) struct Pull {
    pub member: Member,
    /// The first block that has never been asked for.
    next: u32,
    /// When each was asked for, and whether that was not the first time.
    awaited: BTreeMap<u32, (f64, bool)>,
    overdue: BTreeSet<u32>,
    /// Yet to be written, with their offsets.
    pub pieces: Vec<(u64, Vec<u8>)>,
    pub received: u64,
    /// When the latest block came, in real seconds.
    pub heard_at: f64,
}

impl Pull {
    pub fn new(member: Member, now: f64) -> Self {
        Self {
            member,
            next: 0,
            awaited: BTreeMap::new(),
            overdue: BTreeSet::new(),
            pieces: Vec::new(),
            received: 0,
            heard_at: now,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.received == self.member.length
    }

    /// Asks for up to `count` blocks, the overdue ones first.
    pub fn request(&mut self, count: usize, now: f64, pacer: &mut Pacer) -> Option<Request> {
        let patience = pacer.patience();
        for (index, _) in self.awaited.extract_if(.., |_, (asked, _)| now - *asked > patience) {
            self.overdue.insert(index);
            pacer.note_loss();
        }
        let (mut runs, total) = (Vec::<(u32, u8)>::new(), self.member.length.div_ceil(BLOCK_BYTES));
        for _ in 0..count.min(MAX_BLOCKS_PER_REQUEST).min(pacer.window().saturating_sub(self.awaited.len())) {
            let again = self.overdue.pop_first();
            let Some(index) = again.or((u64::from(self.next) < total).then_some(self.next)) else { break };
            self.next += u32::from(again.is_none());
            self.awaited.insert(index, (now, again.is_some()));
            match runs.last_mut().filter(|(first, length)| first + u32::from(*length) == index) {
                Some((_, length)) => *length += 1,
                None => runs.push((index, 1)),
            }
        }
        (!runs.is_empty()).then(|| Request { tag: self.member.digest.tag(), runs })
    }

    /// A block that was not asked for is passed over.
    pub fn receive(
        &mut self,
        Block { tag, index, stamp, bytes }: Block,
        now: f64,
        pacer: &mut Pacer,
    ) -> Result<(), String> {
        if tag != self.member.digest.tag() {
            return Ok(());
        }
        match self.awaited.remove(&index) {
            Some((asked, false)) => pacer.round_trip += 0.05 * (now - asked - pacer.round_trip),
            Some(_) => {}
            // It was given up on too soon.
            None if self.overdue.remove(&index) => pacer.round_trip = (pacer.round_trip * 1.02).min(2.0),
            None => return Ok(()),
        }
        let offset = u64::from(index) * BLOCK_BYTES;
        if bytes.len() as u64 != (self.member.length - offset).min(BLOCK_BYTES) {
            return Err(format!("its file {:?} is not as long as was declared", self.member.name));
        }
        pacer.note_arrival(f64::from(((now / STAMP_SECONDS) as u64 as u32).wrapping_sub(stamp) as i32) * STAMP_SECONDS);
        (self.received, self.heard_at) = (self.received + bytes.len() as u64, now);
        self.pieces.push((offset, bytes));
        Ok(())
    }
}
