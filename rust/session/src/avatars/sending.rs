//! Answering requests for blocks.

use super::pacer::MOST_RATE;
use super::pull::{BLOCK_BYTES, MAX_BLOCKS_PER_REQUEST, STAMP_SECONDS};
use super::{Block, Digest, Job, Request};
use crate::allowance::Allowance;
use crate::protocol::Packet;
use crate::{PlayerId, Session};
use std::collections::BTreeMap;
use surefoot_wire::{WireError, message};

/// Blocks a second and at once, for one peer and for all together.
const PEER_RATE: (f64, f64) = (1.1 * MOST_RATE, 2.0 * MAX_BLOCKS_PER_REQUEST as f64);
const TOTAL_RATE: (f64, f64) = (2.0 * PEER_RATE.0, 2.0 * PEER_RATE.1);
/// Reads that a slow disk may have waiting.
const MAX_READS: usize = 512;

#[derive(Default)]
pub(super) struct Sending {
    pub peers: BTreeMap<PlayerId, Allowance>,
    total: Allowance,
    reads: usize,
    /// They leave after the frame's other packets.
    ready: Vec<(PlayerId, Block)>,
}

impl Sending {
    /// An empty read gives one empty block, which tells the other side that the file is short.
    pub fn queue(&mut self, to: PlayerId, digest: Digest, first: u32, bytes: &[u8]) {
        let pieces = bytes.chunks(BLOCK_BYTES as usize).chain(bytes.is_empty().then_some(bytes));
        self.ready.extend(pieces.zip(0..).map(|(bytes, step)| {
            (to, Block { tag: digest.tag(), index: first + step, stamp: 0, bytes: bytes.into() })
        }));
        self.reads = self.reads.saturating_sub(1);
    }
}

impl Session {
    /// A server gives its players what is worn. A client gives the server only what it has offered.
    pub(crate) fn handle_request(&mut self, from: PlayerId, bytes: &[u8]) -> Result<(), WireError> {
        let Request { tag, runs } = message::decode::<_, { 4 << 10 }>(bytes)?;
        let (now, shelf, present) = (self.common().now, self.shelf(), &self.avatars().present);
        let is_peer = if self.client().is_some() {
            from == PlayerId::HOST
        } else {
            from != PlayerId::HOST && self.player_name(from).is_some()
        };
        let on_offer: Vec<_> =
            if self.client().is_some() { vec![&present.own.offered] } else { present.worn.values().collect() };
        let member = on_offer.iter().flat_map(|it| it.members()).find(|member| member.digest.tag() == tag).cloned();
        let Some(member) = member.filter(|_| is_peer) else { return Ok(()) };
        let avatars = self.avatars_mut();
        for (first, count) in runs {
            let (sending, offset, blocks) =
                (&mut avatars.present.sending, u64::from(first) * BLOCK_BYTES, f64::from(count.max(1)));
            if offset < member.length
                && sending.reads < MAX_READS
                && sending.peers.entry(from).or_default().take(blocks, now, PEER_RATE)
                && sending.total.take(blocks, now, TOTAL_RATE)
            {
                let length = (u64::from(count) * BLOCK_BYTES).min(member.length - offset);
                sending.reads += 1;
                avatars.present.own.note_sent(&member.digest, offset + length, now);
                avatars.jobs.push_back(Job::Read {
                    shelf,
                    digest: member.digest,
                    first,
                    offset,
                    length: length as usize,
                    to: from,
                });
            }
        }
        Ok(())
    }

    pub(super) fn send_blocks(&mut self) {
        let common = self.common_mut();
        let stamp = (common.now / STAMP_SECONDS) as u64 as u32;
        for (to, block) in std::mem::take(&mut common.avatars.present.sending.ready) {
            common.send(to, &Packet::Block(&message::encode(&Block { stamp, ..block })));
        }
    }
}
