//! What network cards and other hardware need to reach device memory directly.

use cuda4j_abi::*;

use super::Descriptor;
use crate::{Device, Result};

impl Device {
    pub fn export_dma_buf(&self, address: CUdeviceptr, bytes: usize) -> Result<Descriptor> {
        self.require(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED)?;
        let kind = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
        // SAFETY: on success the driver writes a new descriptor.
        let exported = self.enter(|driver| unsafe {
            Descriptor::from_driver(|number| driver.cuMemGetHandleForAddressRange(number, address, bytes, kind, 0))
        });
        exported.map_err(|error| {
            let error = error.during(format_args!("export {bytes} bytes at {address:#x} as a dma-buf"));
            error.with_note("The address and the size must be multiples of the host's page size.")
        })
    }

    pub fn set_synchronous_copies(&self, address: CUdeviceptr, synchronous: bool) -> Result<()> {
        let (value, attribute) = (c_uint::from(synchronous), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
        // SAFETY: this attribute is one integer.
        self.enter(|driver| unsafe { driver.cuPointerSetAttribute((&raw const value).cast(), attribute, address) })
    }

    pub fn flush_remote_writes(&self, for_all_devices: bool) -> Result<()> {
        self.require(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS)?;
        let scope = match for_all_devices {
            true => CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_ALL_DEVICES,
            false => CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER,
        };
        let target = CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX;
        // SAFETY: takes only numbers.
        self.enter(|driver| unsafe { driver.cuFlushGPUDirectRDMAWrites(target, scope) })
    }
}
