//! Releasing what the driver would take away from under queued work.

use cuda4j_abi::*;

use crate::sys::Table;
use crate::{Device, Result, System, callback};

impl Device {
    /// As [`Self::release`], after the work queued so far on every device.
    pub(crate) fn release_when_idle(&'static self, free: impl FnOnce(&Table) -> Result<()> + Send + 'static) {
        callback::outside(move || {
            if wait_for_every_device() {
                return self.release(free);
            }
            let after_the_capture = move || {
                while !wait_for_every_device() {}
                self.release(free);
            };
            if let Err(error) = std::thread::Builder::new().name("cuda4j-release".into()).spawn(after_the_capture) {
                log::warn!("what was closed during a capture will not be released: {error}");
            }
        });
    }
}

/// False if a capture is in the way, which another thread waits a while for. A device that fails otherwise runs nothing.
fn wait_for_every_device() -> bool {
    let devices = System::get().map_or(&[][..], System::devices);
    let mut failures = devices.iter().filter(|device| device.is_started()).filter_map(|one| one.synchronize().err());
    !failures.any(|error| error.status() == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED && error.driver_status().is_none())
}
