//! Releasing what the driver would take away from under queued work.

use std::panic::catch_unwind;
use std::time::Duration;

use cuda4j_abi::*;

use crate::sys::Table;
use crate::{Device, Result, System, callback};

/// Captures are brief, and so may be the gaps between them.
const RETRY_AFTER: Duration = Duration::from_millis(1);

impl Device {
    /// As [`Self::release`], after the work queued so far on every device. If that cannot be waited for now, as during
    /// a capture, the release is left to a background thread.
    pub(crate) fn release_when_idle(&'static self, free: impl FnOnce(&Table) -> Result<()> + Send + 'static) {
        callback::outside(move || {
            if wait_for_every_device() {
                return self.release(free);
            }
            callback::in_background(move || {
                while !wait_for_every_device() {
                    std::thread::sleep(RETRY_AFTER);
                }
                self.release(free);
            });
        });
    }
}

/// Whether the work is over. A device that has faulted, or whose driver is ending, runs nothing more.
fn wait_for_every_device() -> bool {
    let is_idle = |device: &'static Device| match device.synchronize() {
        Err(error) => error.is_fatal() || error.status() == CUDA_ERROR_DEINITIALIZED,
        Ok(()) => true,
    };
    let devices = || System::get().map_or(&[][..], System::devices).iter();
    catch_unwind(|| devices().filter(|device| device.is_started()).all(is_idle)).unwrap_or(false)
}
