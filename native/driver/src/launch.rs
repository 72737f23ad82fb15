//! Launching a kernel, and explaining a refusal.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Release};

use cuda4j_abi::*;

use crate::launch_config::volume;
use crate::{Arguments, Error, Function, LaunchAttribute, LaunchShape, Result, Stream};

/// Every device with clusters runs one of this many blocks. A kernel must opt in to more.
const PORTABLE_CLUSTER_BLOCKS: u64 = 8;

impl Function {
    /// Queues the kernel.
    #[inline]
    pub fn launch(
        &self,
        shape: LaunchShape,
        attributes: &[LaunchAttribute],
        stream: &Stream,
        arguments: Arguments,
    ) -> Result<()> {
        let launched = self.with_argument_pointers(arguments, |pointers| {
            if stream.device != self.device() {
                let cause = format_args!("the kernel is on {} and the stream on {}", self.device(), stream.device);
                return Err(Error::refused(CUDA_ERROR_INVALID_HANDLE, cause));
            }
            self.allow_shape(shape)?;
            if attributes.is_empty() {
                let LaunchShape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes } = shape;
                // SAFETY: the pointers cover every parameter, and the function and the stream are alive.
                return self.device().enter(|driver| unsafe {
                    driver.cuLaunchKernel(
                        self.raw,
                        gx,
                        gy,
                        gz,
                        bx,
                        by,
                        bz,
                        shared_bytes,
                        stream.raw,
                        pointers,
                        null_mut(),
                    )
                });
            }
            self.allow_cluster(shape, attributes)?;
            if let Some(partition) = &stream.partition {
                partition.allow_launch(self, shape, attributes)?;
            }
            shape.with_config(attributes, stream.raw, |config| {
                // SAFETY: as above, and no attribute holds a pointer that the driver follows.
                self.device().enter(|driver| unsafe { driver.cuLaunchKernelEx(config, self.raw, pointers, null_mut()) })
            })
        });
        launched.map_err(|error| self.explain(error.during(format_args!("launch {}", self.name)), shape, attributes))
    }

    /// Opts the kernel in to all the shared memory that the device has, if `shape` needs that.
    #[inline]
    pub(crate) fn allow_shape(&self, shape: LaunchShape) -> Result<()> {
        if shape.shared_bytes <= self.dynamic_shared_allowance.load(Acquire) {
            return Ok(());
        }
        let bytes = shape.shared_bytes;
        if bytes <= self.allow_dynamic_shared(bytes)? {
            return Ok(());
        }
        let fixed = self.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        let most = self.device().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        Err(Error::invalid(format_args!(
            "it needs {bytes} bytes of dynamic and {fixed} of static shared memory, and a block can have {most}"
        )))
    }

    /// Raises the kernel's allowance as far as it goes if it is under `bytes`, and gives it.
    #[cold]
    pub(crate) fn allow_dynamic_shared(&self, bytes: u32) -> Result<u32> {
        let mut allowance = self.attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
        if i64::from(bytes) > i64::from(allowance) {
            let fixed = self.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
            allowance = self.device().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? - fixed;
            self.set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowance)?;
        }
        self.dynamic_shared_allowance.fetch_max(allowance as u32, Release);
        Ok(allowance as u32)
    }

    /// Refuses a cluster that cannot work, and opts the kernel in to one that only some devices run.
    pub(crate) fn allow_cluster(&self, shape: LaunchShape, attributes: &[LaunchAttribute]) -> Result<()> {
        let Some(cluster) = LaunchAttribute::cluster_in(attributes) else { return Ok(()) };
        for ((axis, blocks), size) in "xyz".chars().zip(shape.grid).zip(cluster) {
            if size == 0 || !blocks.is_multiple_of(size) {
                let (blocks, size) = (blocks as i32, size as i32);
                return Err(Error::invalid(format_args!(
                    "the grid's {axis} dimension is {blocks}, which is no multiple of the cluster's, {size}"
                )));
            }
        }
        if volume(cluster) > 1 {
            self.require_clusters()?;
        }
        if volume(cluster) > PORTABLE_CLUSTER_BLOCKS {
            self.set_attribute(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)?;
        }
        Ok(())
    }

    pub(crate) fn require_clusters(&self) -> Result<()> {
        if self.device().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH)? != 0 {
            return Ok(());
        }
        let cause = format_args!("{} does not support clusters, which need a GPU of sm_90 or later", self.device());
        Err(Error::refused(CUDA_ERROR_NOT_SUPPORTED, cause))
    }

    /// Adds the numbers behind the driver's refusal of a shape.
    #[cold]
    pub(crate) fn explain(&self, error: Error, shape: LaunchShape, attributes: &[LaunchAttribute]) -> Error {
        let note = match error.driver_status() {
            Some(CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) => match self.limit_exceeded(shape) {
                Ok(None) => self.window_too_large(attributes),
                found => found,
            },
            Some(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE) => self.too_many_to_cooperate(shape).map(Some),
            Some(CUDA_ERROR_INVALID_CLUSTER_SIZE) => self.unfit_cluster(shape, attributes).map(Some),
            _ => Ok(None),
        };
        error.with_note(note.ok().flatten().unwrap_or_default())
    }

    fn window_too_large(&self, attributes: &[LaunchAttribute]) -> Result<Option<String>> {
        let most = self.device().attribute(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE)?;
        Ok(attributes.iter().find_map(|attribute| match *attribute {
            LaunchAttribute::PersistingAccess { bytes, .. } if bytes > most as u64 => {
                Some(format!("The persisting buffer has {bytes} bytes, and the device allows {most}."))
            }
            _ => None,
        }))
    }

    fn too_many_to_cooperate(&self, shape: LaunchShape) -> Result<String> {
        let multiprocessors = self.device().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let (blocks, most) = (volume(shape.grid), self.ask_blocks_per_multiprocessor(shape)? * multiprocessors);
        Ok(format!("The grid has {blocks} blocks, and the device holds {most} of them at once."))
    }

    fn unfit_cluster(&self, shape: LaunchShape, attributes: &[LaunchAttribute]) -> Result<String> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + axis));
        let (required, grid) = ([x?, y?, z?], shape.grid);
        Ok(match LaunchAttribute::cluster_in(attributes) {
            Some(given) if required[0] > 0 => {
                format!("The cluster is {given:?}, and the kernel requires {required:?}.")
            }
            None if required[0] > 0 => format!("The grid is {grid:?}, and the kernel's clusters are {required:?}."),
            Some(given) => {
                let (blocks, most) = (volume(given), self.ask_largest_cluster(shape)?);
                format!("The cluster has {blocks} blocks, and this kernel's can have {most}.")
            }
            None => "The kernel must be launched with a cluster size.".to_owned(),
        })
    }

    pub(crate) fn limit_exceeded(&self, shape: LaunchShape) -> Result<Option<String>> {
        let device = self.device();
        let extents = [
            ("grid", shape.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
            ("block", shape.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
        ];
        for (name, sizes, first_attribute) in extents {
            for ((axis, size), attribute) in "xyz".chars().zip(sizes).zip(first_attribute..) {
                let (size, most) = (size as i32, device.attribute(attribute)?);
                if !(1..=most).contains(&size) {
                    return Ok(Some(format!("The {name}'s {axis} dimension is {size}, and must be from 1 to {most}.")));
                }
            }
        }
        let threads = shape.threads();
        let most = device.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        if threads > most {
            return Ok(Some(format!("The block has {threads} threads, and the device allows {most}.")));
        }
        let most = self.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        if threads > most {
            let each = self.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS)?;
            let registers = device.attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?;
            return Ok(Some(format!(
                "The block has {threads} threads, and this kernel allows {most}, by its launch bounds or its registers \
                 ({each} a thread, of {registers} a block)."
            )));
        }
        Ok(None)
    }
}
