//! A warp's local memory. The lanes' words are interleaved, as on a GPU, so one address in all lanes is one row.

use crate::rows::{LANES, Mask, Row, Word, blend, each_lane};

#[derive(Default)]
pub struct Local {
    pub rows: Vec<Row>,
}

/// The bits of its word that an access of up to 4 bytes covers, and the shift to them.
#[inline(always)]
fn field(address: u32, size: u32) -> (u32, u32) {
    let shift = address % 4 * 8;
    (u32::MAX >> (32 - size.clamp(1, 4) * 8) << shift, shift)
}

impl Local {
    #[inline]
    pub fn read(&self, lane: usize, address: u32, size: u32) -> u64 {
        let (word, (bits, shift)) = (address as usize / 4, field(address, size));
        let high = if size > 4 { self.rows[word + 1].0[lane] } else { 0 };
        u64::from(high) << 32 | u64::from((self.rows[word].0[lane] & bits) >> shift)
    }

    #[inline]
    pub fn write(&mut self, lane: usize, address: u32, size: u32, value: u64) {
        let (word, (bits, shift)) = (address as usize / 4, field(address, size));
        let low = &mut self.rows[word].0[lane];
        *low = *low & !bits | (value as u32) << shift & bits;
        if size > 4 {
            self.rows[word + 1].0[lane] = (value >> 32) as u32;
        }
    }

    /// Reads one address in every lane.
    #[inline(always)]
    pub fn read_row<T: Word>(&self, address: u32) -> [T::Register; LANES] {
        let (word, (bits, shift)) = (address as usize / 4, field(address, size_of::<T>() as u32));
        let low = &self.rows[word].0;
        if size_of::<T>() == 8 {
            let high = &self.rows[word + 1].0;
            return each_lane(|lane| Word::truncate(u64::from(high[lane]) << 32 | u64::from(low[lane])));
        }
        each_lane(|lane| Word::truncate(((low[lane] & bits) >> shift).into()))
    }

    #[inline(always)]
    pub fn write_row<T: Word>(&mut self, address: u32, mask: Mask, values: [T::Register; LANES]) {
        let (word, (bits, shift)) = (address as usize / 4, field(address, size_of::<T>() as u32));
        let low = &mut self.rows[word].0;
        *low = blend(mask, each_lane(|lane| low[lane] & !bits | (values[lane].into() as u32) << shift & bits), *low);
        if size_of::<T>() == 8 {
            let high = &mut self.rows[word + 1].0;
            *high = blend(mask, each_lane(|lane| (values[lane].into() >> 32) as u32), *high);
        }
    }
}
