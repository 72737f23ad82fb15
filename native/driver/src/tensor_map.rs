//! Tensor maps: the descriptions by which a kernel has the bulk copy engine move tiles.

use std::ptr::without_provenance_mut;

use cuda4j_abi::*;

use crate::{Device, Error, Result};

/// A tensor in device memory. The lists start with the innermost dimension, and have room for the highest rank.
pub struct Tensor {
    pub address: CUdeviceptr,
    pub element: CUtensorMapDataType,
    pub rank: u32,
    pub extents: [u64; 5],
    /// In bytes, from the second dimension on.
    pub strides: [u64; 4],
    pub steps: [u32; 5],
    pub interleave: CUtensorMapInterleave,
    pub swizzle: CUtensorMapSwizzle,
    pub promotion: CUtensorMapL2promotion,
    pub fill: CUtensorMapFloatOOBfill,
}

/// Plain data, aligned as the driver requires.
#[derive(Default)]
#[repr(C, align(128))]
pub struct TensorMap(pub CUtensorMap);

impl Tensor {
    pub fn tiled(&self, device: &Device, tile: [u32; 5]) -> Result<TensorMap> {
        // SAFETY: the map is aligned, every list is as long as the rank needs, and the address is not followed.
        self.encode(device, |driver, map| unsafe {
            driver.cuTensorMapEncodeTiled(
                map,
                self.element,
                self.rank,
                without_provenance_mut(self.address as usize),
                self.extents.as_ptr(),
                self.strides.as_ptr(),
                tile.as_ptr(),
                self.steps.as_ptr(),
                self.interleave,
                self.swizzle,
                self.promotion,
                self.fill,
            )
        })
    }

    pub fn im2col(&self, device: &Device, corners: [[i32; 3]; 2], channels: u32, pixels: u32) -> Result<TensorMap> {
        // SAFETY: the map is aligned, every list is as long as the rank needs, and the address is not followed.
        self.encode(device, |driver, map| unsafe {
            driver.cuTensorMapEncodeIm2col(
                map,
                self.element,
                self.rank,
                without_provenance_mut(self.address as usize),
                self.extents.as_ptr(),
                self.strides.as_ptr(),
                corners[0].as_ptr(),
                corners[1].as_ptr(),
                channels,
                pixels,
                self.steps.as_ptr(),
                self.interleave,
                self.swizzle,
                self.promotion,
                self.fill,
            )
        })
    }

    fn encode(
        &self,
        device: &Device,
        encode: impl FnOnce(&crate::sys::Table, *mut CUtensorMap) -> Result<()>,
    ) -> Result<TensorMap> {
        device.require(CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED)?;
        if !(1..=self.extents.len()).contains(&(self.rank as usize)) {
            return Err(Error::invalid(format_args!("a tensor cannot have {} dimensions", self.rank)));
        }
        let mut map = TensorMap::default();
        device.enter(|driver| encode(driver, &raw mut map.0)).map_err(|error| error.during("make a tensor map"))?;
        Ok(map)
    }
}

impl TensorMap {
    /// Points the map at another tensor of the same layout.
    pub fn retarget(&mut self, device: &Device, address: CUdeviceptr) -> Result<()> {
        let address = without_provenance_mut(address as usize);
        // SAFETY: the map is aligned, and the address is not followed.
        let moved = device.enter(|driver| unsafe { driver.cuTensorMapReplaceAddress(&raw mut self.0, address) });
        moved.map_err(|error| error.during("give a tensor map another buffer"))
    }
}
