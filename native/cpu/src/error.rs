//! A failed call's status, and the explanation that `cuda4jLastErrorDetail` hands out.

use cuda4j_abi::*;
use std::cell::RefCell;
use std::ffi::CString;
use std::panic::{self, AssertUnwindSafe};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub status: CUresult,
    pub detail: String,
}

thread_local! {
    static LAST_DETAIL: RefCell<Option<CString>> = const { RefCell::new(None) };
}

impl Error {
    pub fn new(status: CUresult, detail: impl Into<String>) -> Self {
        Error { status, detail: detail.into() }
    }

    pub fn invalid_value(detail: impl Into<String>) -> Self {
        Error::new(CUDA_ERROR_INVALID_VALUE, detail)
    }

    /// Makes this the calling thread's last error, and gives its status.
    pub fn report(self) -> CUresult {
        let text = (!self.detail.is_empty()).then(|| c_string(&self.detail));
        // A thread that is ending may have lost its variables; then nobody is left to ask.
        let _ = LAST_DETAIL.try_with(|last| last.replace(text));
        self.status
    }
}

/// The explanation of the calling thread's last error, valid until its next one; or null.
pub fn last_detail() -> *const c_char {
    LAST_DETAIL.try_with(|last| last.borrow().as_ref().map(|text| text.as_ptr())).ok().flatten().unwrap_or_default()
}

/// Runs `body`, turning a panic into an error.
pub fn catch_panic(body: impl FnOnce() -> Result) -> Result {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(CUDA_ERROR_UNKNOWN, format!("a bug in the CPU device: {}", text.unwrap_or("it panicked"))))
    })
}

/// `text` for C, which cannot hold a NUL.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

pub fn unsupported(what: &str) -> Error {
    Error::new(CUDA_ERROR_NOT_SUPPORTED, format!("the CPU device does not support {what}"))
}

/// Refuses `flags` with any bit outside `allowed`.
pub fn check_flags(flags: c_uint, allowed: c_uint) -> Result {
    match flags & !allowed {
        0 => Ok(()),
        unknown => Err(Error::invalid_value(format!("unknown flags {unknown:#x}"))),
    }
}

/// Refuses a `value` that is not in the enumeration `what`, whose members run from 0 to `last`.
pub fn check_enum(what: &str, value: u32, last: u32) -> Result {
    if value > last { Err(Error::invalid_value(format!("unknown {what} {value}"))) } else { Ok(()) }
}
