//! A device's primary context: its configuration, its unfinished work and its sticky fault.

use crate::callback::CallbackThread;
use crate::error::{Error, Result};
use crate::graph::capture::Captures;
use crate::handles::new_handle;
use crate::pool::Pools;
use crate::stream::{Blocking, Pending, Stream};
use cuda4j_abi::*;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

const MAX_STACK_BYTES: usize = 512 << 10;

pub struct Context {
    pub handle: CUcontext,
    pub device: u32,
    pub config: Mutex<Config>,
    pub pending: Mutex<Pending>,
    /// Held from checking that an allocation fits until it is made.
    pub allocating: Mutex<()>,
    /// What the physical allocations of virtual memory take.
    pub physical_bytes: AtomicU64,
    pub pools: Pools,
    pub captures: Captures,
    pub callbacks: CallbackThread,
    /// Set by the first fault, to end the kernels that other streams are running.
    pub stop: AtomicBool,
    legacy_stream: OnceLock<Arc<Stream>>,
    fault: OnceLock<Error>,
}

#[derive(Clone, Copy)]
pub struct Config {
    pub stack_bytes: usize,
    pub heap_bytes: usize,
    pub cache: CUfunc_cache,
    printf_bytes: usize,
    pending_launches: usize,
}

impl Context {
    pub fn new(device: u32) -> Self {
        let config = Config {
            stack_bytes: 1024,
            heap_bytes: 8 << 20,
            cache: CU_FUNC_CACHE_PREFER_NONE,
            printf_bytes: 8_650_752,
            pending_launches: 2048,
        };
        Context {
            handle: CUcontext(new_handle()),
            device,
            config: Mutex::new(config),
            pending: Mutex::default(),
            allocating: Mutex::default(),
            physical_bytes: AtomicU64::new(0),
            pools: Pools::default(),
            captures: Captures::default(),
            callbacks: CallbackThread::default(),
            stop: AtomicBool::new(false),
            legacy_stream: OnceLock::new(),
            fault: OnceLock::new(),
        }
    }

    pub fn legacy_stream(&'static self) -> Arc<Stream> {
        self.legacy_stream.get_or_init(|| Arc::new(Stream::new(self, Blocking::Legacy, 0))).clone()
    }

    /// Gives the first fault, for ever after there has been one.
    pub fn check(&self) -> Result {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    pub fn fail(&self, fault: Error) {
        let _ = self.fault.set(fault);
        self.stop.store(true, Ordering::Release);
    }

    /// Waits for the work queued so far in every stream, destroyed ones too.
    pub fn wait_until_idle(&self) {
        let marks = self.pending.lock().marks(|_| true);
        marks.iter().for_each(|mark| mark.wait());
    }

    /// Refuses to mix `what`, which belongs to `owner`, with this context.
    pub fn check_owns(&self, what: &str, owner: &Context) -> Result {
        if self.device == owner.device {
            return Ok(());
        }
        let detail = format!("the {what} belongs to device {}, not to device {}", owner.device, self.device);
        Err(Error::new(CUDA_ERROR_INVALID_HANDLE, detail))
    }
}

impl Config {
    pub fn limit(mut self, limit: CUlimit) -> Result<usize> {
        self.slot(limit).copied()
    }

    pub fn set_limit(&mut self, limit: CUlimit, value: usize) -> Result {
        if limit == CU_LIMIT_STACK_SIZE && value > MAX_STACK_BYTES {
            return Err(Error::invalid_value(format!("a stack of {value} bytes is over the most, {MAX_STACK_BYTES}")));
        }
        *self.slot(limit)? = match limit {
            CU_LIMIT_STACK_SIZE => value.next_multiple_of(16),
            CU_LIMIT_PRINTF_FIFO_SIZE => value.clamp(512 << 10, 2 << 30),
            CU_LIMIT_MALLOC_HEAP_SIZE => value.max(4 << 20),
            _ => value.max(32),
        };
        Ok(())
    }

    fn slot(&mut self, limit: CUlimit) -> Result<&mut usize> {
        match limit {
            CU_LIMIT_STACK_SIZE => Ok(&mut self.stack_bytes),
            CU_LIMIT_PRINTF_FIFO_SIZE => Ok(&mut self.printf_bytes),
            CU_LIMIT_MALLOC_HEAP_SIZE => Ok(&mut self.heap_bytes),
            CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT => Ok(&mut self.pending_launches),
            CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH..=CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED => {
                Err(Error::new(CUDA_ERROR_UNSUPPORTED_LIMIT, format!("the CPU device has no limit {limit}")))
            }
            _ => Err(Error::invalid_value(format!("unknown limit {limit}"))),
        }
    }
}
