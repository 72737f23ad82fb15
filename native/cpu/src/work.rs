//! What a stream can be asked to do. Work is plain data that owns what it needs, so it can be kept and run again.

use crate::callback::Callback;
use crate::context::Context;
use crate::driver::driver;
use crate::error::Result;
use crate::function::KernelLaunch;
use cuda4j_abi::*;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

#[derive(Clone)]
pub enum Work {
    /// Only holds a place in the order.
    Nothing,
    Kernel(KernelLaunch),
    /// Between memory that the device knows: its own, or pinned.
    Copy {
        target: CUdeviceptr,
        source: CUdeviceptr,
        bytes: u64,
    },
    /// From ordinary host memory, which was read when the work was queued.
    Write {
        target: CUdeviceptr,
        bytes: Vec<u8>,
    },
    Fill {
        target: CUdeviceptr,
        pattern: Vec<u8>,
        count: u64,
    },
    Timestamp(Arc<OnceLock<Instant>>),
    Callback(Callback),
}

impl Work {
    /// Does the work. After a fault only callbacks still run, and are told of it.
    pub fn run(&self, context: &Context) -> Result {
        let health = context.check();
        let driver = driver()?;
        match self {
            Work::Callback(callback) => {
                context.callbacks.call(*callback, health.map_or_else(|fault| fault.status, |()| CUDA_SUCCESS))?;
            }
            _ if health.is_err() => {}
            Work::Nothing => {}
            Work::Kernel(launch) => launch.run(context, &driver.settings)?,
            Work::Copy { target, source, bytes } => driver.memory.copy(*target, *source, *bytes)?,
            Work::Write { target, bytes } => driver.memory.write(*target, bytes)?,
            Work::Fill { target, pattern, count } => driver.memory.fill(*target, pattern, *count)?,
            Work::Timestamp(time) => _ = time.set(Instant::now()),
        }
        Ok(())
    }
}
