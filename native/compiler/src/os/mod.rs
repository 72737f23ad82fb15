//! What depends on the operating system: the dynamic loader, file ownership and thread stacks.

#[cfg(unix)]
mod early;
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
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Loads a compiler's library for good, and lets `bind` make the first calls. Such a library keeps threads and exit
/// handlers, so unloading one is not safe.
pub fn load<T: Send>(path: &Path, bind: impl FnOnce(&'static Library) -> Result<T> + Send) -> Result<T> {
    // SAFETY: the file is a library of the CUDA toolkit, whose initialisers have no preconditions.
    with_large_stack(|| match unsafe { open_shielded(path) } {
        Ok(library) => bind(Box::leak(Box::new(library))),
        Err(error) => Err(Error::Toolkit(format!("cannot load {}: {error}", path.display()))),
    })
}

/// As [`system_path`], for a compiler's library.
pub fn system_compiler_path(name: &str, symbol: &str) -> Option<PathBuf> {
    loaded_path(name, symbol).or_else(|| {
        load(Path::new(name), |_| Ok(())).ok()?;
        loaded_path(name, symbol)
    })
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
