//! What depends on the operating system: the dynamic loader, file ownership and thread stacks.

use crate::{Error, Result};
use libloading::Library;
use serde::{Deserialize, Serialize};
use std::ffi::{CStr, CString, OsStr, c_char, c_void};
use std::fs::{DirBuilder, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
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

/// The file behind library `name`, if the process has loaded it. `symbol` is any of its exports.
pub fn loaded_path(name: &str, symbol: &str) -> Option<PathBuf> {
    path_of(name, symbol, libc::RTLD_LAZY | libc::RTLD_NOLOAD)
}

/// The file that the system's loader finds for library `name`. `symbol` is any of its exports.
pub fn system_path(name: &str, symbol: &str) -> Option<PathBuf> {
    path_of(name, symbol, libc::RTLD_LAZY)
}

fn path_of(name: &str, symbol: &str, flags: i32) -> Option<PathBuf> {
    // SAFETY: as in `load`.
    let library = unsafe { libloading::os::unix::Library::open(Some(name), flags) }.ok()?;
    let library = std::mem::ManuallyDrop::new(library);
    // SAFETY: the symbol is used only as an address.
    let address = *unsafe { library.get::<*const c_void>(symbol.as_bytes()) }.ok()?;
    file_holding(address)
}

fn file_holding(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: `Dl_info` is plain data, and on success its file name is a C string that lives as long as the library.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut info) != 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

/// Keeps the library that holds `address` mapped, even if the class loader that brought it is collected.
pub fn keep_loaded(address: *const c_void) {
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD;
    // SAFETY: the library is loaded already, so nothing runs.
    std::mem::forget(
        file_holding(address).map(|path| unsafe { libloading::os::unix::Library::open(Some(path), flags) }),
    );
}

/// Runs `work` on a thread with a large stack. Compilers recurse deeply, and on a Java thread's megabyte an overflow
/// in native code would end the process.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    const STACK_BYTES: usize = 512 << 20;
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .name("cuda4j-compiler".into())
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .map_err(|error| Error::Toolkit(format!("cannot start the compiler's thread: {error}")))?
            .join()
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

pub fn user_id() -> u32 {
    // SAFETY: geteuid has no preconditions.
    unsafe { libc::geteuid() }
}

/// Whether this user owns the file and nobody else may use it.
pub fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == user_id() && metadata.mode() & 0o077 == 0
}

pub fn create_private_folder(path: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// File metadata that changes whenever the contents do. Unlike the modification time, programs cannot set it back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self { inode: metadata.ino(), size: metadata.size(), changed: (metadata.ctime(), metadata.ctime_nsec()) }
    }

    /// File clocks are coarse, so a file written just now could be written again under the same stamp.
    pub fn is_settled(&self) -> bool {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(self.changed.0.max(0).unsigned_abs());
        changed.elapsed().is_ok_and(|age| age > Duration::from_secs(3))
    }
}
