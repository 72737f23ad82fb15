//! The dynamic loader and file ownership on Linux.

use std::ffi::{CStr, OsStr, c_void};
use std::fs::{DirBuilder, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

pub use super::handlers::{apart_from_exit, open_shielded};

/// The file behind library `name`, if the process has loaded it. `symbol` is any of its exports.
pub fn loaded_path(name: &str, symbol: &str) -> Option<PathBuf> {
    path_of(name, symbol, libc::RTLD_LAZY | libc::RTLD_NOLOAD)
}

/// The file that the system's loader finds for library `name`. `symbol` is any of its exports.
pub fn system_path(name: &str, symbol: &str) -> Option<PathBuf> {
    path_of(name, symbol, libc::RTLD_LAZY)
}

fn path_of(name: &str, symbol: &str, flags: i32) -> Option<PathBuf> {
    // SAFETY: as in `os::load`.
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

pub fn inode_and_change_time(metadata: &Metadata) -> (u64, (i64, i64)) {
    (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
}
