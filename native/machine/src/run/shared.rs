//! A block's shared memory.

use super::races::Races;
use super::{Grid, out_of_memory};
use crate::Fault;
use crate::memory::{Bytes, Written, position};
use crate::module::{Entry, Linked};
use crate::program::SharedVariable;

/// Where a variable lies in a block's bytes.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u64,
    pub size: u64,
}

/// Maps shared addresses to a block's bytes. Variables that the kernel does not use have no room.
pub struct SharedLayout {
    spans: Vec<Option<Span>>,
    size: u64,
}

impl SharedLayout {
    pub(super) fn new(module: &Linked, entry: &Entry, dynamic_bytes: u32) -> Self {
        let mut layout = Self { spans: vec![None; entry.shared.last().map_or(0, |last| last + 1)], size: 0 };
        for &number in &entry.shared {
            let size = if number == SharedVariable::DYNAMIC { dynamic_bytes } else { module.shared[number].size };
            layout.spans[number] = Some(Span { start: layout.size, size: size.into() });
            layout.size += u64::from(size).next_multiple_of(64);
        }
        layout
    }

    /// The address and span of the variable whose range holds `address`.
    #[inline(always)]
    pub(super) fn variable(&self, address: u32) -> Option<(u32, Span)> {
        let number = address >> SharedVariable::SHIFT;
        Some((number << SharedVariable::SHIFT, (*self.spans.get(number as usize)?)?))
    }

    /// The offset in a block's bytes of an access that lies inside one variable.
    #[inline]
    pub(super) fn offset(&self, address: u32, size: u32) -> Option<u64> {
        let (base, span) = self.variable(address)?;
        let offset = u64::from(address - base);
        (offset + u64::from(size) <= span.size).then_some(span.start + offset)
    }

    /// Says where an access lies, in terms of the nearest variable.
    pub(super) fn describe(&self, module: &Linked, address: u32, size: u32) -> String {
        let below = self.variable(address).filter(|(base, span)| u64::from(address - base) < span.size + (1 << 16));
        let above = self.variable(address.wrapping_add(1 << (SharedVariable::SHIFT - 1)));
        let Some((base, span)) = below.or(above).or(self.variable(address)) else {
            return "in no shared variable".into();
        };
        let position = position(i64::from(address) - i64::from(base), size.into(), span.size);
        match (base >> SharedVariable::SHIFT) as usize {
            SharedVariable::DYNAMIC => format!("{position} the {} bytes of dynamic shared memory", span.size),
            number => format!("{position} the {}-byte shared variable {}", span.size, module.shared[number].name),
        }
    }
}

pub(super) struct Shared {
    pub bytes: Bytes,
    pub written: Option<Written>,
    pub races: Option<Box<Races>>,
}

impl Shared {
    pub fn new(grid: &Grid) -> Result<Self, Fault> {
        let size = grid.shared.size;
        let exhausted = || out_of_memory(format!("the host cannot spare {size} bytes of shared memory"));
        let bytes = Bytes::zeroed(size as usize, 64).filter(|_| size <= 1 << 20).ok_or_else(exhausted)?;
        let written = grid.module.memory.checks_uninitialized().then(|| Written::new(size).ok_or_else(exhausted));
        let races = grid.launch.check_races.then(|| Box::new(Races::new(size as usize, grid.thread_ids.len())));
        Ok(Self { bytes, written: written.transpose()?, races })
    }

    /// Readies the memory for another block. As on a GPU, it keeps what the last one left.
    pub fn restart(&mut self, grid: &Grid) {
        if let Some(written) = &self.written {
            written.set(0, grid.shared.size, false);
            // NVIDIA's headers use the reserved memory as they find it.
            if let Some(&Some(span)) = grid.shared.spans.get(SharedVariable::RESERVED) {
                written.set(span.start, span.size, true);
            }
        }
        if let Some(races) = &mut self.races {
            races.synchronize_warps(u32::MAX, u32::MAX);
        }
    }

    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.written.is_some() || self.races.is_some()
    }
}
