//! Options for the driver's just-in-time compiler and linker, and what they report back.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuda4j_abi::*;
use parking_lot::Mutex;

/// The error log that exceptions quote is kept at this size at least, whether or not the user asked for one.
const OWN_ERROR_LOG_BYTES: usize = 16 << 10;
/// No log is this long, so a larger request need not be allocated.
const LONGEST_LOG_BYTES: usize = 64 << 20;

/// What the latest load or link reported.
#[derive(Clone, Default)]
pub struct JitReport {
    pub info_log: String,
    pub error_log: String,
    pub threads_per_block: u32,
    pub milliseconds: f32,
}

/// A set of options, with the report of its latest use.
#[derive(Default)]
pub struct JitOptions {
    values: BTreeMap<CUjit_option, u32>,
    report: Mutex<JitReport>,
}

impl JitOptions {
    /// Takes the options whose values are numbers, from `CU_JIT_MAX_REGISTERS` to `CU_JIT_CACHE_MODE`. A log is asked
    /// for by its size alone.
    ///
    /// # Panics
    /// On any other option, whose value the driver might follow as a pointer.
    pub fn new(values: BTreeMap<CUjit_option, u32>) -> Self {
        let is_number = |option| {
            option <= CU_JIT_CACHE_MODE && ![CU_JIT_INFO_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER].contains(&option)
        };
        assert!(values.keys().copied().all(is_number), "a JIT option's value is not a number");
        let threads_per_block = values.get(&CU_JIT_THREADS_PER_BLOCK).copied().unwrap_or(0);
        Self { values, report: Mutex::new(JitReport { threads_per_block, ..JitReport::default() }) }
    }

    pub fn report(&self) -> JitReport {
        self.report.lock().clone()
    }

    fn log_bytes(&self, size_option: CUjit_option) -> usize {
        self.values.get(&size_option).map_or(0, |&bytes| LONGEST_LOG_BYTES.min(bytes as usize))
    }
}

/// Options as the driver takes them. It writes its results into the value slots and the logs, and a linker goes on
/// doing so for its whole life, so all of these are on the heap and never resized.
pub(crate) struct JitSlots {
    options: Arc<JitOptions>,
    keys: Vec<CUjit_option>,
    values: Vec<usize>,
    info_log: Vec<u8>,
    error_log: Vec<u8>,
}

impl JitSlots {
    pub fn new(options: Arc<JitOptions>) -> Self {
        let mut slots: BTreeMap<_, _> = options.values.iter().map(|(&key, &value)| (key, value as usize)).collect();
        let mut log = |buffer_option, size_option, least: usize| {
            let bytes = options.log_bytes(size_option).max(least);
            let mut log = vec![0u8; bytes + 1];
            slots.remove(&size_option);
            if bytes > 0 {
                slots.extend([(buffer_option, log.as_mut_ptr() as usize), (size_option, bytes)]);
            }
            log
        };
        let info_log = log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 0);
        let error_log = log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, OWN_ERROR_LOG_BYTES);
        let (keys, values) = slots.into_iter().unzip();
        Self { options, keys, values, info_log, error_log }
    }

    /// The count, keys and values to pass to the driver.
    pub fn arguments(&mut self) -> (c_uint, *mut CUjit_option, *mut *mut c_void) {
        (self.keys.len() as c_uint, self.keys.as_mut_ptr(), self.values.as_mut_ptr().cast())
    }

    /// The whole error log, however little of it the user asked for.
    pub fn error_log(&self) -> String {
        text(&self.error_log)
    }

    /// Copies what the driver has written to the options' report.
    pub fn publish(&self) {
        // Results are 32 bits wide, in the low half of their own slots.
        let result =
            |option| self.keys.iter().position(|&key| key == option).map_or(0, |slot| self.values[slot] as u32);
        // A log's size counts its terminator.
        let asked_for = |log: &[u8], size_option| text(&log[..self.options.log_bytes(size_option).saturating_sub(1)]);
        *self.options.report.lock() = JitReport {
            info_log: asked_for(&self.info_log, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES),
            error_log: asked_for(&self.error_log, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES),
            threads_per_block: result(CU_JIT_THREADS_PER_BLOCK),
            milliseconds: f32::from_bits(result(CU_JIT_WALL_TIME)),
        };
    }
}

fn text(log: &[u8]) -> String {
    String::from_utf8_lossy(log.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
