//! A copy of one, two or three dimensions between any two kinds of memory.

use crate::driver::driver;
use crate::error::{Error, Result};
use cuda4j_machine::{AllocationKind, FIRST_DEVICE_ADDRESS, Memory};
use std::{fmt, ptr, slice};

/// The kind of memory at one end of a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Device(u32),
    Managed,
    Pinned,
    /// Host memory that the device does not know.
    Pageable,
}

/// Where one end's first row is, and the bytes from each row and each layer to the next.
#[derive(Clone, Copy)]
pub struct Rows {
    pub address: u64,
    pub row_pitch: u64,
    pub layer_pitch: u64,
}

/// The bytes in a row, the rows in a layer, and the layers. None is 0.
pub type Extent = [u64; 3];

#[derive(Clone, Copy)]
pub struct End {
    pub rows: Rows,
    pub location: Location,
}

#[derive(Clone)]
pub struct Transfer {
    target: End,
    source: End,
    extent: Extent,
}

impl Rows {
    pub fn single(address: u64) -> Self {
        Rows { address, row_pitch: 0, layer_pitch: 0 }
    }

    /// The bytes from the first row's start to a row's start. What overflows fits no allocation.
    pub fn offset(&self, row: u64, layer: u64) -> u64 {
        row.saturating_mul(self.row_pitch).saturating_add(layer.saturating_mul(self.layer_pitch))
    }

    fn span(&self, [width, height, depth]: Extent) -> u64 {
        self.offset(height - 1, depth - 1).saturating_add(width)
    }
}

impl End {
    /// An end in memory that the device knows.
    pub fn known(rows: Rows, extent: Extent) -> Result<Self> {
        let allocation = driver()?.memory.check(rows.address, rows.span(extent))?;
        let on_host = if allocation.kind == AllocationKind::Managed { Location::Managed } else { Location::Pinned };
        Ok(End { rows, location: allocation.device.map_or(on_host, Location::Device) })
    }

    /// An end in any memory.
    ///
    /// # Safety
    /// Host memory that the device does not know must be valid whenever a transfer with this end runs.
    pub unsafe fn anywhere(rows: Rows, extent: Extent) -> Result<Self> {
        let could_be_host = rows.address != 0 && rows.address.saturating_add(rows.span(extent)) <= FIRST_DEVICE_ADDRESS;
        if could_be_host && driver()?.memory.find(rows.address).is_none() {
            return Ok(End { rows, location: Location::Pageable });
        }
        End::known(rows, extent)
    }

    /// An end in the host's memory.
    ///
    /// # Safety
    /// As for [`End::anywhere`].
    pub unsafe fn on_host(rows: Rows, extent: Extent) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        let end = unsafe { End::anywhere(rows, extent) }?;
        if let Location::Device(device) = end.location {
            return Err(Error::invalid_value(format!("the host address {:#x} is on device {device}", rows.address)));
        }
        Ok(end)
    }
}

impl Transfer {
    /// Both ends must have been made for `extent`.
    pub fn new(target: End, source: End, extent: Extent) -> Self {
        Transfer { target, source, extent }
    }

    /// The target's and the source's.
    pub fn locations(&self) -> [Location; 2] {
        [self.target.location, self.source.location]
    }

    pub fn check_writable_by(&self, device: u32) -> Result {
        Ok(driver()?.memory.check_writable(device, self.target.rows.address, self.target.rows.span(self.extent))?)
    }

    /// The source's bytes as they are now, with their target, if this is one small row from pageable memory.
    pub fn staged(&self, most_bytes: u64) -> Option<(u64, Vec<u8>)> {
        let [width, 1, 1] = self.extent else { return None };
        let uploads = matches!(self.locations(), [Location::Device(_), Location::Pageable]);
        (uploads && width <= most_bytes).then(|| {
            // SAFETY: promised to `End::anywhere`.
            let bytes = unsafe { slice::from_raw_parts(host(self.source.rows.address), width as usize) };
            (self.target.rows.address, bytes.to_vec())
        })
    }

    pub fn run(&self, memory: &Memory) -> Result {
        let [width, height, depth] = self.extent;
        let pageable = self.locations().map(|location| location == Location::Pageable);
        for (layer, row) in (0..depth).flat_map(|layer| (0..height).map(move |row| (layer, row))) {
            let [to, from] = [self.target.rows, self.source.rows].map(|rows| rows.address + rows.offset(row, layer));
            // SAFETY: pageable ends were promised to `End::anywhere`.
            unsafe {
                match pageable {
                    [false, false] => memory.copy(to, from, width)?,
                    [false, true] => memory.write(to, slice::from_raw_parts(host(from), width as usize))?,
                    [true, false] => memory.read(from, slice::from_raw_parts_mut(host(to), width as usize))?,
                    [true, true] => ptr::copy(host(from), host(to), width as usize),
                }
            }
        }
        Ok(())
    }
}

fn host(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [width, height, depth] = self.extent;
        write!(
            f,
            "{width} x {height} x {depth} bytes from {:#x} to {:#x}",
            self.source.rows.address, self.target.rows.address
        )
    }
}
