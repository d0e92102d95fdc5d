//! A client's inputs on their way to the server.

use super::packet::{EPOCH_BITS, TICK_BITS, VISIT_BITS};
use super::record::{Cell, Column, Record, column};
use super::{Packet, expand_tick};
use crate::limits::{HELD_INPUT_SECONDS, MAX_INPUTS_PER_PACKET};
use glam::DVec3;
use surefoot_sim::Tick;
use surefoot_sim::mover::{Buttons, Input, Rules};
use surefoot_wire::{BitReader, Coding, Projection, Section, Trend, WireError, read_row, write_row};

/// What the server runs in place of an input that is missing, `ticks` after the `last` that it had.
pub fn stand_in(last: &Input, ticks: i64, rules: &Rules) -> Input {
    if ticks as f64 * rules.tick_seconds <= HELD_INPUT_SECONDS { *last } else { last.released() }
}

const ANGLE: Coding = Coding::Smooth { width: 16, usual: 4 };

/// The first input of a packet could be anything, the second is near it, and the rest follow the two before them.
pub(super) fn trend(index: usize) -> Trend {
    [Trend { ahead: 64, behind: 0 }, Trend { ahead: 8, behind: 0 }, Trend { ahead: 1, behind: 1 }][index.min(2)]
}

macro_rules! axis {
    ($index:literal) => {
        Column {
            name: concat!("axis", $index),
            coding: Coding::Delta { width: 32, usual: 7 },
            get: |it| it.axes[$index].to_cell(),
            set: |it, cell| it.axes[$index] = cell as i32,
        }
    };
}

impl Record<14> for Input {
    const LIVELY: usize = 2;
    const COLUMNS: [Column<Self>; 14] = [
        column!("yaw": i16, ANGLE => yaw.0),
        column!("pitch": i16, ANGLE => pitch.0),
        Column {
            name: "moveX",
            coding: i8::CODING,
            get: |it| it.movement[0].to_cell(),
            set: |it, cell| it.movement[0] = cell as i8,
        },
        Column {
            name: "moveY",
            coding: i8::CODING,
            get: |it| it.movement[1].to_cell(),
            set: |it, cell| it.movement[1] = cell as i8,
        },
        Column {
            name: "buttons",
            coding: Coding::Delta { width: 32, usual: 3 },
            get: |it| it.buttons.bits().into(),
            set: |it, cell| it.buttons = Buttons::from_bits_retain(cell as u32),
        },
        column!("viewLag": u16, Coding::Delta { width: 16, usual: 3 } => view_lag),
        axis!(0),
        axis!(1),
        axis!(2),
        axis!(3),
        axis!(4),
        axis!(5),
        axis!(6),
        axis!(7),
    ];
}

/// How a client or a recording writes inputs, and how its fields map onto ours.
pub struct InputFormat {
    pub section: Section,
    defaults: Vec<u64>,
    projection: Projection,
}

impl InputFormat {
    /// `section` must have been validated.
    pub fn new(section: Section) -> Self {
        let projection = Projection::new(std::slice::from_ref(&section), &Input::section(&section.name));
        Self { defaults: section.defaults(), section, projection }
    }

    pub fn input(&self, row: &[u64]) -> Input {
        Input::from_row(self.projection.apply(row))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputPacket {
    pub visit: u8,
    pub epoch: u8,
    /// The tick of the first input.
    pub newest: Tick,
    /// The newest snapshot that the client has.
    pub acknowledged: Option<Tick>,
    /// Of the state that the client predicts after the newest input.
    pub state_hash: u16,
    /// That state's position, if the server forgives.
    pub claim: Option<DVec3>,
    /// Newest first, one tick apart. Older ones repeat in case a packet was lost. A spectator sends none.
    pub inputs: Vec<Input>,
}

impl InputPacket {
    pub fn encode(&self, section: &Section) -> Vec<u8> {
        let mut writer = Packet::begin(Packet::INPUT, 32);
        writer.bits(VISIT_BITS, self.visit.into());
        writer.bits(EPOCH_BITS, self.epoch.into());
        writer.bits(TICK_BITS, self.newest.0);
        writer.flag(self.acknowledged.is_some());
        if let Some(acknowledged) = self.acknowledged {
            writer.small_signed(3, self.newest - acknowledged);
        }
        writer.bits(16, self.state_hash.into());
        writer.flag(self.claim.is_some());
        self.claim.iter().flat_map(DVec3::to_array).for_each(|axis| writer.bits(64, axis.to_bits()));
        writer.small(2, self.inputs.len() as u64);
        let [mut old, mut older] = [Input::default().to_row(); 2];
        for (index, row) in self.inputs.iter().map(Input::to_row).enumerate() {
            write_row(&row, &old, (&older, trend(index)), section, &mut writer);
            (old, older) = (row, old);
        }
        writer.finish()
    }

    pub fn read(reader: &mut BitReader, reference: Tick, format: &InputFormat) -> Result<Self, WireError> {
        let (visit, epoch) = (reader.bits(VISIT_BITS)? as u8, reader.bits(EPOCH_BITS)? as u8);
        let newest = expand_tick(reader.bits(TICK_BITS)? as u16, reference);
        let acknowledged =
            if reader.flag()? { Some(newest + -i64::from(reader.small_signed(3)? as i32)) } else { None };
        let (state_hash, has_claim) = (reader.bits(16)? as u16, reader.flag()?);
        let mut axis = || reader.bits(64).map(f64::from_bits);
        let claim = if has_claim { Some(DVec3::new(axis()?, axis()?, axis()?)) } else { None };
        let count = reader.small(2)?;
        if count > MAX_INPUTS_PER_PACKET as u64 {
            return Err(WireError::OverLimit { what: "the number of inputs", limit: MAX_INPUTS_PER_PACKET });
        }
        let (width, mut inputs) = (format.defaults.len(), Vec::with_capacity(count as usize));
        let mut cells = format.defaults.repeat(3);
        let (row, past) = cells.split_at_mut(width);
        let (old, older) = past.split_at_mut(width);
        for index in 0..count as usize {
            older.copy_from_slice(old);
            old.copy_from_slice(row);
            read_row(row, (older, trend(index)), &format.section, reader)?;
            inputs.push(format.input(row));
        }
        Ok(Self { visit, epoch, newest, acknowledged, state_hash, claim, inputs })
    }
}
