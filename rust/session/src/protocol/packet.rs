use crate::Cause;
use surefoot_sim::Tick;
use surefoot_wire::{BitReader, BitWriter, Trend, WireError};

const KIND_BITS: u32 = 3;
/// A packet has only the low bits of its tick. The reader knows roughly what time it is.
pub const TICK_BITS: u32 = 16;
/// Counts a client's visits to places, so that a late packet from the last place is known for one.
pub const VISIT_BITS: u32 = 3;

/// Whether a packet's `low_bits` are those of this `visit`.
pub fn is_of_visit(low_bits: u8, visit: u8) -> bool {
    low_bits == visit % (1 << VISIT_BITS)
}

/// Counts the jumps of a client's clock.
pub const EPOCH_BITS: u32 = 2;
pub const STATE_PART_BYTES: usize = 1100;

/// The tick nearest to `reference` that has these low bits.
pub fn expand_tick(low_bits: u16, reference: Tick) -> Tick {
    reference + i64::from(low_bits.wrapping_sub(reference.0 as u16) as i16)
}

pub enum Packet<'a> {
    /// From a client. A new `nonce` starts its conversation with the server afresh.
    Ping {
        nonce: u32,
        serial: u8,
    },
    Pong {
        nonce: u32,
        serial: u8,
        tick: Tick,
    },
    /// A piece of the message stream. `conversation` is the low byte of the client's nonce.
    Chunk {
        conversation: u8,
        bytes: &'a [u8],
    },
    ChunkAcknowledgement {
        conversation: u8,
        total_bytes: u64,
    },
    /// A piece of the game's share of the owner's state, for the snapshot whose tick has these low bits.
    StatePart {
        tick: u16,
        index: u8,
        bytes: &'a [u8],
    },
    /// For some blocks of an avatar's file, and one such block. Each holds a message.
    Request(&'a [u8]),
    Block(&'a [u8]),
    /// The reader is past the kind; the rest needs what the two peers have agreed.
    Input(BitReader<'a>),
    Snapshot(BitReader<'a>),
}

impl<'a> Packet<'a> {
    const PING: u64 = 0;
    const PONG: u64 = 1;
    const CHUNK: u64 = 2;
    const CHUNK_ACKNOWLEDGEMENT: u64 = 3;
    pub(super) const INPUT: u64 = 4;
    const SNAPSHOT: u64 = 5;
    const STATE_PART: u64 = 6;
    /// The bit after this kind is set for a block.
    const FILE: u64 = 7;

    pub(super) fn begin(kind: u64, capacity: usize) -> BitWriter {
        let mut writer = BitWriter::after(Vec::with_capacity(capacity));
        writer.bits(KIND_BITS, kind);
        writer
    }

    pub fn is_reliable(&self) -> bool {
        matches!(self, Packet::Chunk { .. } | Packet::ChunkAcknowledgement { .. })
    }

    /// Inputs and snapshots have encoders of their own, and give no bytes here.
    pub fn encode(&self) -> Vec<u8> {
        let fields = |kind, fields: &[(u32, u64)]| {
            let mut writer = Self::begin(kind, 16);
            fields.iter().for_each(|&(bits, value)| writer.bits(bits, value));
            writer.finish()
        };
        match *self {
            Packet::Ping { nonce, serial } => fields(Self::PING, &[(32, nonce.into()), (8, serial.into())]),
            Packet::Pong { nonce, serial, tick } => {
                fields(Self::PONG, &[(32, nonce.into()), (8, serial.into()), (45, tick.0)])
            }
            Packet::Chunk { conversation, bytes } => [&[Self::CHUNK as u8, conversation], bytes].concat(),
            Packet::ChunkAcknowledgement { conversation, total_bytes } => {
                fields(Self::CHUNK_ACKNOWLEDGEMENT, &[(8, conversation.into()), (45, total_bytes)])
            }
            Packet::StatePart { tick, index, bytes } => {
                [&[Self::STATE_PART as u8, index], &tick.to_le_bytes(), bytes].concat()
            }
            Packet::Request(bytes) => [&[Self::FILE as u8], bytes].concat(),
            Packet::Block(bytes) => [&[Self::FILE as u8 | 1 << KIND_BITS], bytes].concat(),
            Packet::Input(_) | Packet::Snapshot(_) => Vec::new(),
        }
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, WireError> {
        let mut reader = BitReader::new(bytes);
        Ok(match reader.bits(KIND_BITS)? {
            Self::PING => Packet::Ping { nonce: reader.bits(32)? as u32, serial: reader.bits(8)? as u8 },
            Self::PONG => Packet::Pong {
                nonce: reader.bits(32)? as u32,
                serial: reader.bits(8)? as u8,
                tick: Tick(reader.bits(45)?),
            },
            Self::CHUNK => match bytes {
                [_, conversation, bytes @ ..] => Packet::Chunk { conversation: *conversation, bytes },
                _ => return Err(WireError::Truncated),
            },
            Self::CHUNK_ACKNOWLEDGEMENT => {
                Packet::ChunkAcknowledgement { conversation: reader.bits(8)? as u8, total_bytes: reader.bits(45)? }
            }
            Self::STATE_PART => match *bytes {
                [_, index, low, high, ref bytes @ ..] => {
                    Packet::StatePart { tick: u16::from_le_bytes([low, high]), index, bytes }
                }
                _ => return Err(WireError::Truncated),
            },
            Self::INPUT => Packet::Input(reader),
            Self::SNAPSHOT => Packet::Snapshot(reader),
            _ if reader.flag()? => Packet::Block(&bytes[1..]),
            _ => Packet::Request(&bytes[1..]),
        })
    }
}

/// What comes before a snapshot's sections.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SnapshotHeader {
    pub visit: u8,
    pub tick: Tick,
    /// Ticks since the last snapshot to this client, from which it works out the loss.
    pub spacing: u16,
    /// The snapshot that this is a delta against. Without one, it is against the welcome.
    pub baseline: Option<Tick>,
    /// An earlier one that the client has too, which shows where things were heading.
    pub older: Option<Tick>,
    /// Why the owner's state is in it.
    pub dispute: Option<Cause>,
    /// How many [`Packet::StatePart`]s complete that state.
    pub state_parts: u8,
    /// The newest input that the server has, and the epoch of the client's clock that it came in.
    pub newest_input: Option<(Tick, u8)>,
}

impl SnapshotHeader {
    pub fn trend(&self) -> Trend {
        let span = |from: Option<Tick>, to: Option<Tick>| from.zip(to).map_or(0, |(from, to)| (to - from) as u16);
        Trend { ahead: span(self.baseline, Some(self.tick)), behind: span(self.older, self.baseline) }
    }

    pub fn write(&self) -> BitWriter {
        const USUAL_BYTES: usize = 512;
        let mut writer = Packet::begin(Packet::SNAPSHOT, USUAL_BYTES);
        writer.bits(VISIT_BITS, self.visit.into());
        writer.bits(TICK_BITS, self.tick.0);
        writer.small(0, u64::from(self.spacing.max(1)) - 1);
        writer.small(2, self.trend().ahead.into());
        writer.small(1, self.trend().behind.into());
        writer.small(0, self.dispute.map_or(0, |cause| cause as u64 + 1));
        self.dispute.inspect(|_| writer.small(0, self.state_parts.into()));
        writer.flag(self.newest_input.is_some());
        if let Some((tick, epoch)) = self.newest_input {
            writer.small_signed(2, tick - self.tick);
            writer.bits(EPOCH_BITS, epoch.into());
        }
        writer
    }

    pub fn read(reader: &mut BitReader, reference: Tick) -> Result<Self, WireError> {
        let visit = reader.bits(VISIT_BITS)? as u8;
        let tick = expand_tick(reader.bits(TICK_BITS)? as u16, reference);
        let spacing = (reader.small(0)? as u16).saturating_add(1);
        let before = |tick: Option<Tick>, age: u64| tick.filter(|_| age > 0).map(|tick| tick + -i64::from(age as u16));
        let baseline = before(Some(tick), reader.small(2)?);
        let older = before(baseline, reader.small(1)?);
        let cause = |number: u64| Cause::ALL.get(number as usize).copied().unwrap_or(Cause::Unexplained);
        let dispute = reader.small(0)?.checked_sub(1).map(cause);
        let state_parts = if dispute.is_some() { reader.small(0)? as u8 } else { 0 };
        let newest_input = match reader.flag()? {
            true => Some((tick + i64::from(reader.small_signed(2)? as i32), reader.bits(EPOCH_BITS)? as u8)),
            false => None,
        };
        Ok(Self { visit, tick, spacing, baseline, older, dispute, state_parts, newest_input })
    }
}
