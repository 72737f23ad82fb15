//! The process's one driver and its devices.

use std::sync::LazyLock;

use cuda4j_abi::*;

use crate::sys::{self, Started, Table};
use crate::{Device, Error, Result, trace};

/// A working driver. It is set up on first use, never retried, and never torn down.
pub struct System {
    started: &'static Started,
    devices: Vec<Device>,
}

static SYSTEM: LazyLock<Result<System, String>> = LazyLock::new(|| {
    let started: &'static Started = Box::leak(Box::new(sys::start()?));
    trace::driver_started(&started.table);
    let devices = (0..started.device_count).map(|ordinal| Device::open(&started.table, ordinal));
    Ok(System { started, devices: devices.collect::<Result<_>>().map_err(|error| error.to_string())? })
});

impl System {
    #[inline]
    pub fn get() -> Result<&'static System> {
        let unusable = |reason| Error::refused(CUDA_ERROR_NO_DEVICE, format!("no CUDA device is available: {reason}"));
        SYSTEM.as_ref().map_err(unusable)
    }

    /// Why there is no device, if there is none.
    pub fn unavailable_reason() -> Option<&'static str> {
        SYSTEM.as_ref().err().map(String::as_str)
    }

    pub(crate) fn driver(&self) -> &Table {
        &self.started.table
    }

    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// The newest CUDA version that the driver supports, as 1000 × major + 10 × minor.
    pub fn version(&self) -> i32 {
        self.started.version
    }

    /// The driver's sentence for `status`.
    pub fn describe(&self, status: CUresult) -> Option<String> {
        self.started.table.describe(status)
    }
}
