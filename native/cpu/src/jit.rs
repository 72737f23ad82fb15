//! JIT options. Each has a pointer-sized slot in the caller's array, and results are written back into the slots.

use crate::attributes::MAX_THREADS;
use crate::error::{Error, Result, check_enum};
use crate::settings::CAPABILITIES;
use cuda4j_abi::*;
use std::ptr;
use std::time::Duration;

/// One of the caller's option values. Numbers live in its low half.
#[derive(Clone, Copy)]
struct Slot(*mut *mut c_void);

impl Slot {
    fn pointer(self) -> *mut c_void {
        // SAFETY: `JitOptions::read` was promised that the slots outlive the options.
        unsafe { self.0.read() }
    }

    fn number(self) -> u32 {
        self.pointer().addr() as u32
    }

    fn set(self, number: u32) {
        // SAFETY: as above.
        unsafe { self.0.cast::<u32>().write(number) }
    }
}

#[derive(Default)]
struct Log {
    buffer: Option<*mut u8>,
    size: Option<Slot>,
    /// The size slot's first value. Later it holds the bytes used.
    capacity: usize,
    text: String,
}

impl Log {
    fn append(&mut self, text: &str) {
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(text);
        let (Some(buffer), Some(size), Some(room)) = (self.buffer, self.size, self.capacity.checked_sub(1)) else {
            return;
        };
        let used = self.text.len().min(room);
        // SAFETY: `JitOptions::read` was promised a buffer of `capacity` bytes, and `used` is less.
        unsafe {
            ptr::copy_nonoverlapping(self.text.as_ptr(), buffer, used);
            buffer.add(used).write(0);
        }
        // Only a log that was cut short counts its NUL.
        size.set(self.text.len().min(self.capacity) as u32);
    }

    fn set_buffer(&mut self, slot: Slot) {
        self.buffer = Some(slot.pointer().cast::<u8>()).filter(|buffer| !buffer.is_null());
    }

    fn set_size(&mut self, slot: Slot) {
        (self.size, self.capacity) = (Some(slot), slot.number() as usize);
    }
}

#[derive(Default)]
pub struct JitOptions {
    info: Log,
    errors: Log,
    wall_time: Option<Slot>,
    threads_per_block: Option<Slot>,
    target: Option<u32>,
    has_fallback: bool,
    /// Without it, the information log stays empty.
    pub verbose: bool,
    elapsed: Duration,
}

// SAFETY: the slots and buffers are the driver's to use, from any thread, for as long as the options last.
unsafe impl Send for JitOptions {}

impl JitOptions {
    /// # Safety
    /// Both arrays must have `count` elements. `values`, and the log buffers it names, must outlive the result.
    pub unsafe fn read(count: c_uint, names: *const CUjit_option, values: *mut *mut c_void) -> Result<Self> {
        if count > 0 && (names.is_null() || values.is_null()) {
            return Err(Error::invalid_value("the JIT options are null"));
        }
        let mut options = JitOptions::default();
        for index in 0..count as usize {
            // SAFETY: the caller promises `count` elements.
            let (name, slot) = unsafe { (names.add(index).read(), Slot(values.add(index))) };
            options.take(name, slot)?;
        }
        if options.target.is_some() && options.threads_per_block.is_some() {
            return Err(Error::invalid_value("a JIT target cannot be combined with threads per block"));
        }
        Ok(options)
    }

    fn take(&mut self, name: CUjit_option, slot: Slot) -> Result {
        match name {
            CU_JIT_INFO_LOG_BUFFER => self.info.set_buffer(slot),
            CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES => self.info.set_size(slot),
            CU_JIT_ERROR_LOG_BUFFER => self.errors.set_buffer(slot),
            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES => self.errors.set_size(slot),
            CU_JIT_WALL_TIME => self.wall_time = Some(slot),
            CU_JIT_THREADS_PER_BLOCK => self.threads_per_block = Some(slot),
            CU_JIT_TARGET => self.target = Some(known_target(slot.number())?),
            CU_JIT_FALLBACK_STRATEGY => self.has_fallback = true,
            CU_JIT_LOG_VERBOSE => self.verbose = slot.number() != 0,
            CU_JIT_CACHE_MODE => check_enum("cache mode", slot.number(), CU_JIT_CACHE_OPTION_CA)?,
            // The others tune machine code, and there is none.
            _ => check_enum("JIT option", name, CU_JIT_NUM_OPTIONS - 1)?,
        }
        Ok(())
    }

    pub fn check_for_linker(&self) -> Result {
        if self.has_fallback { Err(Error::invalid_value("a linker takes no fallback strategy")) } else { Ok(()) }
    }

    pub fn check_for_input(&self) -> Result {
        let logs = [&self.info, &self.errors].iter().any(|log| log.buffer.is_some() || log.size.is_some());
        if logs || self.wall_time.is_some() || self.target.is_some() {
            return Err(Error::invalid_value("logs, wall time and the target belong to the linker, not to one input"));
        }
        Ok(())
    }

    /// Has `compile` work for the target, which for a module must then turn out to be the device's own.
    pub fn for_target<T>(&self, capability: u32, compile: impl FnOnce(u32) -> Result<T>) -> Result<T> {
        let target = self.target.unwrap_or(capability);
        let refuse = |status| {
            Err(Error::new(status, format!("the JIT target is sm_{target}, but the device is sm_{capability}")))
        };
        if target < 50 {
            return refuse(CUDA_ERROR_INVALID_IMAGE);
        }
        let compiled = compile(target)?;
        if target == capability { Ok(compiled) } else { refuse(CUDA_ERROR_INVALID_SOURCE) }
    }

    /// Adds one step's time, information and error, if any, to the results.
    pub fn report(&mut self, elapsed: Duration, info: &str, error: Option<&Error>) {
        self.elapsed += elapsed;
        self.info.append(info);
        self.errors.append(&error.map(|error| format!("error   : {}", error.detail)).unwrap_or_default());
        if let Some(slot) = self.wall_time {
            slot.set((self.elapsed.as_secs_f32() * 1000.0).to_bits());
        }
        if let Some(slot) = self.threads_per_block {
            slot.set(slot.number().min(MAX_THREADS).next_multiple_of(32));
        }
    }
}

/// The upper half marks a target for one architecture or family alone, such as `sm_90a`.
fn known_target(target: u32) -> Result<u32> {
    const OLDER: [u32; 12] = [30, 32, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72];
    let known = OLDER.into_iter().chain(CAPABILITIES).find(|known| *known == target & 0xffff);
    known.ok_or_else(|| Error::invalid_value(format!("unknown JIT target {target}")))
}
