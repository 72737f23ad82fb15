//! Runs a function of ours after glibc has loaded a library, and before that library's constructors.
//!
//! `dlopen` has no such hook. But it loads all that a library needs before it initialises any of them, and then starts
//! with the last. So we open a library that needs two others: the real one, and one whose constructor is our function.
//! The two of ours hold no code, and exist only in memory.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{Elf64_Ehdr, Elf64_Phdr, Elf64_Sym};
use libloading::Library;
use object::elf::*;

use super::imports::LinkMap;

const MACHINE: u16 = if cfg!(target_arch = "aarch64") { EM_AARCH64 } else { EM_X86_64 };

/// Loads `library`, which stays at least until the result is dropped. Does nothing if the library cannot be loaded,
/// or the system has no `memfd_create` or no `/proc`.
///
/// # Safety
/// As for [`Library::new`].
pub unsafe fn load(library: &Path, before_constructors: extern "C" fn()) -> Option<impl Sized + use<>> {
    let (hook_file, hook) = in_memory(&image(&[], Some(before_constructors)))?;
    let (pair_file, pair) = in_memory(&image(&[library.as_os_str(), hook.as_os_str()], None))?;
    // SAFETY: the caller's promise.
    let loaded = unsafe { Library::new(pair) }.ok()?;
    // The loader knows libraries by their paths, so another thread must not get these before ours are unloaded.
    Some((loaded, hook_file, pair_file))
}

/// The library that [`load`] is loading. It is one of ours, which import nothing, if that was there already.
///
/// # Safety
/// Only for the function that `load` was given, during which the loader's list cannot change.
pub unsafe fn library_being_loaded() -> Option<&'static LinkMap> {
    // SAFETY: the caller's promise. Each record has a name, and null or another record on either side.
    unsafe {
        let later = std::iter::successors(LinkMap::holding(in_memory as *const _), |map| map.next.as_ref());
        let hook = later.filter(|map| CStr::from_ptr(map.name).to_bytes().starts_with(b"/proc/")).last()?;
        hook.previous.as_ref()
    }
}

/// A file, and its path for as long as it is open.
fn in_memory(bytes: &[u8]) -> Option<(File, PathBuf)> {
    // SAFETY: the name is a C string, and the descriptor is new. glibc has this function only from 2.27.
    let mut file = unsafe {
        let number = libc::syscall(libc::SYS_memfd_create, c"cuda4j".as_ptr(), libc::MFD_CLOEXEC);
        (number >= 0).then(|| File::from_raw_fd(number as i32))?
    };
    file.write_all(bytes).ok()?;
    // A debugger reads each library by its path, and would take `self` to mean itself.
    let path = Path::new("/proc/self/fd").canonicalize().ok()?.join(file.as_raw_fd().to_string());
    Some((file, path))
}

/// All of a library but its strings, which follow.
#[repr(C)]
struct Image {
    header: Elf64_Ehdr,
    segments: [Elf64_Phdr; 3],
    dynamic: [[usize; 2]; 8],
    null_symbol: Elf64_Sym,
    constructor: Option<extern "C" fn()>,
}

/// A library that needs at most two others.
fn image(needed: &[&OsStr], constructor: Option<extern "C" fn()>) -> Vec<u8> {
    use std::mem::offset_of;

    let (mut strings, mut dynamic) = (vec![0], Vec::new());
    for name in needed {
        dynamic.push((DT_NEEDED, strings.len()));
        strings.extend([name.as_bytes(), &[0]].concat());
    }
    dynamic.extend([
        (DT_STRTAB, size_of::<Image>()),
        (DT_STRSZ, strings.len()),
        (DT_SYMTAB, offset_of!(Image, null_symbol)),
        (DT_INIT_ARRAY, offset_of!(Image, constructor)),
        (DT_INIT_ARRAYSZ, constructor.map_or(0, |function| size_of_val(&function))),
    ]);
    let segment = |kind, start: usize, bytes: usize, alignment| Elf64_Phdr {
        p_type: kind,
        p_flags: PF_R | PF_W,
        p_offset: start as u64,
        p_vaddr: start as u64,
        p_paddr: start as u64,
        p_filesz: bytes as u64,
        p_memsz: bytes as u64,
        p_align: alignment,
    };

    // SAFETY: zero is a value of every field.
    let mut image: Image = unsafe { std::mem::zeroed() };
    let header = &mut image.header;
    header.e_ident[..7].copy_from_slice(&[&ELFMAG[..], &[ELFCLASS64, ELFDATA2LSB, EV_CURRENT]].concat());
    (header.e_type, header.e_machine, header.e_version) = (ET_DYN, MACHINE, EV_CURRENT.into());
    (header.e_phoff, header.e_ehsize) = (offset_of!(Image, segments) as u64, size_of::<Elf64_Ehdr>() as u16);
    (header.e_phnum, header.e_phentsize) = (image.segments.len() as u16, size_of::<Elf64_Phdr>() as u16);
    image.segments = [
        segment(PT_LOAD, 0, size_of::<Image>() + strings.len(), 64 << 10),
        segment(PT_DYNAMIC, offset_of!(Image, dynamic), size_of_val(&image.dynamic), 8),
        // Without this the loader would make every stack executable, which removes the JVM's guard pages.
        segment(PT_GNU_STACK, 0, 0, 16),
    ];
    for (index, (tag, value)) in dynamic.into_iter().enumerate() {
        image.dynamic[index] = [tag as usize, value];
    }
    image.constructor = constructor;
    // SAFETY: the struct has no padding.
    let bytes = unsafe { std::slice::from_raw_parts((&raw const image).cast::<u8>(), size_of::<Image>()) };
    [bytes, &strings].concat()
}
