//! Asking whether a device has a feature, and refusing by its name in `com.ibm.cuda.DeviceFeature`.

use cuda4j_abi::*;

use crate::control::BudgetWatch;
use crate::sys::unless;
use crate::{Device, Error, Result};

impl Device {
    /// The lowest bit of `attribute`, or `None` if the driver is too old to know it.
    fn lowest_bit(&self, attribute: CUdevice_attribute) -> Result<Option<bool>> {
        Ok(unless(CUDA_ERROR_INVALID_VALUE, self.attribute(attribute))?.map(|value| value & 1 != 0))
    }

    pub fn has(&self, attribute: CUdevice_attribute) -> Result<bool> {
        Ok(self.lowest_bit(attribute)? == Some(true))
    }

    /// No attribute tells this, so it is tried.
    pub fn has_budget(&'static self) -> Result<bool> {
        Ok(unless(CUDA_ERROR_NOT_SUPPORTED, BudgetWatch::new(self, |_| {}))?.is_some())
    }

    /// A driver that is too old to know the attribute is left to answer the call itself.
    pub(crate) fn require(&self, attribute: CUdevice_attribute) -> Result<()> {
        if self.lowest_bit(attribute)? != Some(false) {
            return Ok(());
        }
        let cause = format!("this needs DeviceFeature.{}, which {self} ({}) lacks", feature(attribute), self.name()?);
        Err(Error::refused(CUDA_ERROR_NOT_SUPPORTED, cause))
    }
}

fn feature(attribute: CUdevice_attribute) -> &'static str {
    match attribute {
        CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES => "SHAREABLE_POOLS",
        CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS => "RDMA_FLUSH",
        _ => (ENUMERATIONS.iter().flat_map(|(_, constants)| *constants))
            .filter(|(_, value)| *value == attribute)
            .find_map(|(name, _)| name.strip_prefix("CU_DEVICE_ATTRIBUTE_"))
            .unwrap_or_default(),
    }
}
