//! What depends on the operating system: the dynamic loader, file ownership and thread stacks.

#[cfg(unix)]
mod handlers;
#[cfg(unix)]
mod imports;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::*;

use crate::{Error, Result};
use libloading::Library;
use serde::{Deserialize, Serialize};
use std::ffi::{CString, c_char};
use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Loads one of NVIDIA's libraries for good: they keep threads and exit handlers, so unloading one is not safe.
pub fn load(path: &Path) -> Result<&'static Library> {
    // SAFETY: the file is a library of the CUDA toolkit, whose initialisers have no preconditions.
    match unsafe { Library::new(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(Error::Toolkit(format!("cannot load {}: {error}", path.display()))),
    }
}

/// Looks up a function.
///
/// # Safety
/// `F` must be the function's type.
pub unsafe fn function<F: Copy>(library: &'static Library, name: &str) -> Result<F> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    unsafe { library.get::<F>(name.as_bytes()) }
        .map(|symbol| *symbol)
        .map_err(|error| Error::Toolkit(format!("the CUDA toolkit's library is not usable: {error}")))
}

/// Runs `work` on a thread with a large stack. Compilers recurse deeply, and on a Java thread's megabyte an overflow
/// in native code would end the process.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    const STACK_BYTES: usize = 512 << 20;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("cuda4j-compiler".into()).stack_size(STACK_BYTES);
        apart_from_exit(|| thread.spawn_scoped(scope, work).map(|running| running.join()))
            .map_err(|error| Error::Toolkit(format!("cannot start the compiler's thread: {error}")))?
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// An array of C strings, as `const char *const *`.
pub struct CStrings {
    pointers: Vec<*const c_char>,
    _strings: Vec<CString>,
}

impl CStrings {
    pub fn new(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Self> {
        let strings = items.into_iter().map(c_string).collect::<Result<Vec<_>>>()?;
        Ok(Self { pointers: strings.iter().map(|string| string.as_ptr()).collect(), _strings: strings })
    }

    pub fn pointers(&self) -> &[*const c_char] {
        &self.pointers
    }
}

pub fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(text.as_ref()).map_err(|_| Error::Rejected("error: a name or option contains a NUL character".into()))
}

/// The text of a log that C code wrote.
pub fn log_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "").trim_end().to_owned()
}

/// File metadata that changes whenever the contents do. On Unix, programs cannot set it back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let (inode, changed) = inode_and_change_time(metadata);
        Self { inode, size: metadata.len(), changed }
    }

    /// File clocks are coarse, so a file written just now could be written again under the same stamp.
    pub fn is_settled(&self) -> bool {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(self.changed.0.max(0).unsigned_abs());
        changed.elapsed().is_ok_and(|age| age > Duration::from_secs(3))
    }
}
