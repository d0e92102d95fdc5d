//! Bit fields, and a variable-length code for small numbers.

use crate::WireError;

#[inline]
fn low_bits(count: u32, value: u64) -> u64 {
    value & !u64::MAX.unbounded_shl(count)
}

/// Packs numbers into bytes, lowest bit first.
pub struct BitWriter {
    bytes: Vec<u8>,
    /// The bits past the last whole 64.
    pending: u64,
    position: u32,
}

impl BitWriter {
    /// Writes after whatever `bytes` holds.
    pub fn after(bytes: Vec<u8>) -> Self {
        Self { bytes, pending: 0, position: 0 }
    }

    /// Writes the low `count` bits of `value`; `count` is at most 64.
    #[inline]
    pub fn bits(&mut self, count: u32, value: u64) {
        let (value, held) = (low_bits(count, value), self.position % 64);
        self.pending |= value << held;
        self.position += count;
        if held + count >= 64 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes());
            self.pending = value.unbounded_shr(64 - held);
        }
    }

    #[inline]
    pub fn flag(&mut self, value: bool) {
        self.bits(1, value.into());
    }

    /// An exponential-Golomb code: values below 2^`order` take `order` + 1 bits, and each doubling two more.
    #[inline]
    pub fn small(&mut self, order: u32, value: u64) {
        let extra = value.bit_width().saturating_sub(order);
        // Past `order`, the length implies the top bit.
        let length = order + extra.saturating_sub(1);
        if extra + length < 63 {
            return self.bits(extra + 1 + length, value << (extra + 1) | ((1 << extra) - 1));
        }
        self.bits(extra, u64::MAX);
        self.flag(false);
        self.bits(length, value);
    }

    #[inline]
    pub fn small_signed(&mut self, order: u32, value: i64) {
        self.small(order, ((value << 1) ^ (value >> 63)) as u64);
    }

    /// Writes the first `count` bits of `bytes`, which must extend to a whole number of 8-byte words.
    #[inline]
    pub fn copy(&mut self, bytes: &[u8], count: u32) {
        for (done, word) in (0..count).step_by(64).zip(bytes.as_chunks().0) {
            self.bits((count - done).min(64), u64::from_le_bytes(*word));
        }
    }

    /// Not counting the bytes that it began after.
    pub fn written_bits(&self) -> u32 {
        self.position
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..(self.position % 64).div_ceil(8) as usize]);
        self.bytes
    }
}

/// Reads what [`BitWriter`] wrote.
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: u32,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// How many bits it has read so far.
    pub fn read_bits(&self) -> u32 {
        self.position
    }

    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, WireError> {
        let (start, end) = (self.position, self.position + count);
        let bytes = self.bytes.get(start as usize / 8..end.div_ceil(8) as usize).ok_or(WireError::Truncated)?;
        self.position = end;
        let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte));
        Ok(low_bits(count, (word >> (start % 8)) as u64))
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool, WireError> {
        let byte = self.bytes.get(self.position as usize / 8).ok_or(WireError::Truncated)?;
        let is_set = byte >> (self.position % 8) & 1 == 1;
        self.position += 1;
        Ok(is_set)
    }

    #[inline]
    pub fn small(&mut self, order: u32) -> Result<u64, WireError> {
        let mut length = order;
        while self.flag()? {
            length = crate::within("a number's length in bits", length as usize + 1, 64)? as u32;
        }
        if length == order { self.bits(order) } else { Ok(1 << (length - 1) | self.bits(length - 1)?) }
    }

    #[inline]
    pub fn small_signed(&mut self, order: u32) -> Result<i64, WireError> {
        self.small(order).map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::assert_matches;

    #[test]
    fn every_length_round_trips_at_every_order() {
        let values: Vec<u64> = (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u64::MAX]).collect();
        for order in [0, 1, 5, 32] {
            let mut writer = BitWriter::after(Vec::new());
            for &value in &values {
                writer.small(order, value);
                writer.small_signed(order, value as i64);
            }
            let bytes = writer.finish();
            let mut reader = BitReader::new(&bytes);
            for &value in &values {
                assert_eq!((reader.small(order), reader.small_signed(order)), (Ok(value), Ok(value as i64)));
            }
        }
    }

    #[test]
    fn fields_of_any_width_lie_lowest_bit_first_and_read_back() {
        let random = &mut fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let fields: Vec<_> = (0..random.usize(..12)).map(|_| (random.u32(..=64), random.u64(..))).collect();
            let bits = fields.iter().flat_map(|&(count, value)| (0..count).map(move |bit| (value >> bit & 1) as u8));
            let byte = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | bit);
            let expected: Vec<_> = Vec::from_iter(bits).chunks(8).map(byte).collect();
            let mut writer = BitWriter::after(vec![7]);
            fields.iter().for_each(|&(count, value)| writer.bits(count, value));
            assert_eq!(writer.finish(), [&[7], &expected[..]].concat());
            let mut reader = BitReader::new(&expected);
            for (count, value) in fields {
                assert_eq!(reader.bits(count), Ok((u128::from(value) % (1 << count)) as u64));
            }
            let spare = 8 * expected.len() as u32 - reader.read_bits();
            assert_eq!((reader.bits(spare + 1), reader.bits(spare)), (Err(WireError::Truncated), Ok(0)));
            assert_eq!(reader.flag(), Err(WireError::Truncated));
        }
    }

    #[test]
    fn an_endless_length_is_refused() {
        assert_matches!(BitReader::new(&[0xff; 32]).small(0), Err(WireError::OverLimit { .. }));
    }
}
