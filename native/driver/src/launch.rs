//! Launching a kernel, and explaining a refusal.

use std::cell::RefCell;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Release};

use cuda4j_abi::*;
use smallvec::SmallVec;

use crate::{Error, Function, Parameter, Result, Stream};

/// CUDA's bound on a kernel's parameters, all together.
const MOST_PARAMETER_BYTES: usize = 32 << 10;

/// How many threads a launch has, and how much dynamic shared memory.
#[derive(Clone, Copy)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Function {
    /// Queues the kernel. Each argument is the low bytes of one slot, and surplus slots are ignored.
    pub fn launch(&self, shape: LaunchShape, stream: &Stream, slots: &[u64]) -> Result<()> {
        let launched = match self.parameters() {
            Some(parameters) => check_arguments(parameters, slots).and_then(|()| {
                let mut pointers: SmallVec<[_; 64]> =
                    slots[..parameters.len()].iter().map(std::ptr::from_ref).collect();
                // SAFETY: there is a slot for each parameter, and no parameter is wider than its slot.
                unsafe { self.queue(shape, stream, &mut pointers) }
            }),
            None => self.launch_unchecked_signature(shape, stream, slots),
        };
        launched.map_err(|error| self.explain(error, shape))
    }

    /// Without the signature, the slots are followed by as many zeros as any kernel could make the driver read.
    fn launch_unchecked_signature(&self, shape: LaunchShape, stream: &Stream, slots: &[u64]) -> Result<()> {
        const WORDS: usize = MOST_PARAMETER_BYTES / 8;
        thread_local! {
            static PADDED: RefCell<(Vec<u64>, Vec<*const u64>)> = {
                let words = vec![0; 2 * WORDS];
                let pointers = (0..MOST_PARAMETER_BYTES).map(|index| words.as_ptr().wrapping_add(index.min(WORDS))).collect();
                RefCell::new((words, pointers))
            };
        }
        let slots = &slots[..slots.len().min(WORDS)];
        PADDED.with_borrow_mut(|(words, pointers)| {
            words[..slots.len()].copy_from_slice(slots);
            // SAFETY: there is a pointer for every possible parameter, with the widest possible one readable behind it.
            let launched = unsafe { self.queue(shape, stream, pointers) };
            words[..slots.len()].fill(0);
            launched
        })
    }

    /// # Safety
    /// `arguments` has a pointer for each of the kernel's parameters, to at least as many bytes as that parameter has.
    unsafe fn queue(&self, shape: LaunchShape, stream: &Stream, arguments: &mut [*const u64]) -> Result<()> {
        if stream.device != self.device() {
            let cause = format_args!("the kernel is on {} and the stream on {}", self.device(), stream.device);
            return Err(Error::refused(CUDA_ERROR_INVALID_HANDLE, cause));
        }
        if shape.shared_bytes > self.dynamic_shared_allowance.load(Acquire) {
            self.allow_dynamic_shared(shape.shared_bytes)?;
        }
        let LaunchShape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes } = shape;
        let arguments = arguments.as_mut_ptr().cast();
        // SAFETY: the caller's promise, and the function and the stream are alive.
        self.device().enter(|driver| unsafe {
            driver.cuLaunchKernel(self.raw, gx, gy, gz, bx, by, bz, shared_bytes, stream.raw, arguments, null_mut())
        })
    }

    /// Opts the kernel in to all the shared memory that the device has, if `bytes` needs that.
    #[cold]
    fn allow_dynamic_shared(&self, bytes: u32) -> Result<()> {
        let mut allowance = self.attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
        if i64::from(bytes) > i64::from(allowance) {
            let fixed = self.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
            let most = self.device().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
            allowance = most - fixed;
            if i64::from(bytes) > i64::from(allowance) {
                return Err(Error::invalid(format_args!(
                    "it needs {bytes} bytes of dynamic and {fixed} of static shared memory, and a block can have {most}"
                )));
            }
            self.set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowance)?;
        }
        self.dynamic_shared_allowance.fetch_max(allowance as u32, Release);
        Ok(())
    }

    #[cold]
    fn explain(&self, error: Error, shape: LaunchShape) -> Error {
        let error = error.during(format_args!("launch {}", self.name));
        match error.driver_status() {
            Some(CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) => {
                error.with_note(self.limit_exceeded(shape).ok().flatten().unwrap_or_default())
            }
            _ => error,
        }
    }

    fn limit_exceeded(&self, shape: LaunchShape) -> Result<Option<String>> {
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
        let threads = shape.block.iter().product::<u32>() as i32;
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

fn check_arguments(parameters: &[Parameter], slots: &[u64]) -> Result<()> {
    if slots.len() < parameters.len() {
        let (needed, given) = (parameters.len(), slots.len());
        return Err(Error::invalid(format_args!(
            "it has {needed} parameters and was given {given} arguments, so parameter {given} has no value"
        )));
    }
    match parameters.iter().position(|parameter| parameter.bytes > size_of::<u64>()) {
        Some(index) => Err(Error::invalid(format_args!(
            "parameter {index} has {} bytes, and an argument has at most 8",
            parameters[index].bytes
        ))),
        None => Ok(()),
    }
}
