//! Device memory, and the work on it that stays on devices. The driver checks every device address against its
//! allocations, so a bad one is an error and not a crash.

use std::sync::atomic::Ordering::Relaxed;

use cuda4j_abi::*;

use crate::sys::answer;
use crate::{Device, Error, Result};

/// An allocation on a device. Dropping it waits for queued work, which may be using it.
pub struct DeviceMemory {
    device: &'static Device,
    address: CUdeviceptr,
    bytes: usize,
}

/// What a fill repeats.
#[derive(Clone, Copy)]
pub enum FillValue {
    Byte(u8),
    Short(u16),
    Word(u32),
}

impl DeviceMemory {
    pub fn new(device: &'static Device, bytes: usize) -> Result<Self> {
        let address = if isize::try_from(bytes).is_ok() {
            // SAFETY: writes one address.
            device.enter(|driver| answer(|address| unsafe { driver.cuMemAlloc_v2(address, bytes) }))
        } else {
            Err(Error::refused(CUDA_ERROR_OUT_OF_MEMORY, "the size is negative"))
        };
        let address = address.map_err(|error| device.explain_failed_allocation(error, bytes))?;
        device.live_bytes.fetch_add(bytes, Relaxed);
        Ok(Self { device, address, bytes })
    }

    pub fn address(&self) -> CUdeviceptr {
        self.address
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        let address = self.address;
        self.device.live_bytes.fetch_sub(self.bytes, Relaxed);
        // SAFETY: this was the only owner.
        self.device.release(move |driver| unsafe { driver.cuMemFree_v2(address) });
    }
}

impl Device {
    fn explain_failed_allocation(&self, error: Error, bytes: usize) -> Error {
        let error = error.during(format_args!("allocate {} bytes on {self}", bytes as isize));
        match (error.status(), self.memory()) {
            (CUDA_ERROR_OUT_OF_MEMORY, Ok((free, total))) => error.with_note(format_args!(
                "{free} of {total} bytes are free, and {} are live in buffers that have not been closed.",
                self.live_bytes.load(Relaxed)
            )),
            _ => error,
        }
    }

    /// Queues, on the default stream, a fill of `count` elements.
    pub fn fill(&self, target: CUdeviceptr, value: FillValue, count: usize) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        // SAFETY: takes only numbers.
        let filled = self.enter(|driver| unsafe {
            match value {
                FillValue::Byte(value) => driver.cuMemsetD8_v2(target, value, count),
                FillValue::Short(value) => driver.cuMemsetD16_v2(target, value, count),
                FillValue::Word(value) => driver.cuMemsetD32_v2(target, value, count),
            }
        });
        filled.map_err(|error| error.during(format_args!("fill {count} elements at {target:#x}")))
    }

    /// Queues, on the default stream, a copy to this device from the same or another one.
    pub fn copy_from(&self, target: CUdeviceptr, owner: &Device, source: CUdeviceptr, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: takes only numbers, and contexts that live as long as the process.
        let copied = self.enter(|driver| unsafe {
            if self == owner {
                driver.cuMemcpyDtoD_v2(target, source, bytes)
            } else {
                driver.cuMemcpyPeer(target, self.context()?, source, owner.context()?, bytes)
            }
        });
        copied.map_err(|error| error.during(format_args!("copy {bytes} bytes from {owner} to {self}")))
    }
}
