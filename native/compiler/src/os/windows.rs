//! The dynamic loader and file ownership on Windows.

use libloading::os::windows::Library;
use std::ffi::OsString;
use std::fs::Metadata;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleFileNameW(module: isize, name: *mut u16, capacity: u32) -> u32;
}

/// The file behind library `name`, if the process has loaded it.
pub fn loaded_path(name: &str, _symbol: &str) -> Option<PathBuf> {
    path_of(Library::open_already_loaded(name).ok()?)
}

/// The file that the system's loader finds for library `name`.
pub fn system_path(name: &str, _symbol: &str) -> Option<PathBuf> {
    // SAFETY: as in `os::load`.
    path_of(unsafe { Library::new(name) }.ok()?)
}

fn path_of(library: Library) -> Option<PathBuf> {
    const LONGEST_PATH: u32 = 32_768;
    let mut name = vec![0; LONGEST_PATH as usize];
    // SAFETY: the library stays loaded, and at most `LONGEST_PATH` characters are written.
    let length = unsafe { GetModuleFileNameW(library.into_raw(), name.as_mut_ptr(), LONGEST_PATH) };
    (length > 0).then(|| OsString::from_wide(&name[..length as usize]).into())
}

/// There is nothing to shield, since the JVM's handlers are not those of the C library here.
///
/// # Safety
/// As on Linux.
pub unsafe fn open_shielded(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller's promise.
    unsafe { libloading::Library::new(path) }
}

/// Windows ends the other threads before it runs a library's destructors.
pub fn apart_from_exit<T>(compile: impl FnOnce() -> T) -> T {
    compile()
}

/// The default cache is in the user's profile, which Windows itself keeps private.
pub fn user_id() -> u32 {
    0
}

pub fn is_private(_metadata: &Metadata) -> bool {
    true
}

pub fn create_private_folder(path: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(path)
}

/// The times of creation and of the last write are the nearest that Rust gives.
pub fn inode_and_change_time(metadata: &Metadata) -> (u64, (i64, i64)) {
    let written = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    (metadata.creation_time(), (written.as_secs() as i64, written.subsec_nanos().into()))
}
