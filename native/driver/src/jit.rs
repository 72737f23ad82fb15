//! Options for the driver's just-in-time compiler and linker, and what they report back.

use std::collections::BTreeMap;

use cuda4j_abi::*;
use parking_lot::Mutex;

/// Logs are kept at this size at least where we need them, whether or not the user asked for one.
const OWN_LOG_BYTES: usize = 64 << 10;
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

    pub(crate) fn target(&self) -> Option<u32> {
        self.values.get(&CU_JIT_TARGET).copied()
    }

    fn log_bytes(&self, size_option: CUjit_option) -> usize {
        self.values.get(&size_option).map_or(0, |&bytes| LONGEST_LOG_BYTES.min(bytes as usize))
    }

    /// Keeps as much of `report` as these options asked for.
    pub(crate) fn publish(&self, mut report: JitReport) {
        for (log, size_option) in [
            (&mut report.info_log, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES),
            (&mut report.error_log, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES),
        ] {
            // A log's size counts its terminator.
            let room = self.log_bytes(size_option).saturating_sub(1).min(log.len());
            log.truncate((0..=room).rfind(|&end| log.is_char_boundary(end)).unwrap_or(0));
        }
        if !self.values.contains_key(&CU_JIT_WALL_TIME) {
            report.milliseconds = 0.0;
        }
        *self.report.lock() = report;
    }
}

/// The calls that take options. Each refuses some that the others accept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JitUse {
    Module,
    Link,
    LinkInput,
}

impl JitUse {
    fn takes(self, option: CUjit_option) -> bool {
        match option {
            // The linker always compiles PTX when it has no exact match.
            CU_JIT_FALLBACK_STRATEGY => self == JitUse::Module,
            // An input reports through its link, and has its link's target.
            CU_JIT_WALL_TIME..=CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES | CU_JIT_TARGET_FROM_CUCONTEXT | CU_JIT_TARGET => {
                self != JitUse::LinkInput
            }
            _ => true,
        }
    }
}

/// Options as the driver takes them. It writes its results into the value slots and the logs, and a linker goes on
/// doing so for its whole life, so all of these are on the heap and never resized.
pub(crate) struct JitSlots {
    keys: Vec<CUjit_option>,
    values: Vec<usize>,
    info_log: Vec<u8>,
    error_log: Vec<u8>,
}

impl JitSlots {
    pub fn new(options: &JitOptions, purpose: JitUse) -> Self {
        let mut slots: BTreeMap<_, _> = options.values.iter().map(|(&key, &value)| (key, value as usize)).collect();
        let mut log = |buffer_option, size_option, needed_by_us: bool| {
            let asked = slots.remove(&size_option).is_some();
            if !purpose.takes(size_option) || !(asked || needed_by_us) {
                return Vec::new();
            }
            let bytes = options.log_bytes(size_option).max(OWN_LOG_BYTES);
            let mut log = vec![0u8; bytes + 1];
            slots.extend([(buffer_option, log.as_mut_ptr() as usize), (size_option, bytes)]);
            log
        };
        let info_log = log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, purpose == JitUse::Link);
        let error_log = log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, true);
        let (keys, values) = slots.into_iter().filter(|&(option, _)| purpose.takes(option)).unzip();
        Self { keys, values, info_log, error_log }
    }

    /// The count, keys and values to pass to the driver.
    pub fn arguments(&mut self) -> (c_uint, *mut CUjit_option, *mut *mut c_void) {
        (self.keys.len() as c_uint, self.keys.as_mut_ptr(), self.values.as_mut_ptr().cast())
    }

    /// All that the driver has written.
    pub fn report(&self) -> JitReport {
        // Results are 32 bits wide, in the low half of their own slots.
        let result =
            |option| self.keys.iter().position(|&key| key == option).map_or(0, |slot| self.values[slot] as u32);
        JitReport {
            info_log: text(&self.info_log),
            error_log: text(&self.error_log),
            threads_per_block: result(CU_JIT_THREADS_PER_BLOCK),
            milliseconds: f32::from_bits(result(CU_JIT_WALL_TIME)),
        }
    }
}

fn text(log: &[u8]) -> String {
    String::from_utf8_lossy(log.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
