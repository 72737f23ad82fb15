//! Points a loaded library's import of a function elsewhere, on glibc.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::Elf64_Sym;
use object::elf::{DT_JMPREL, DT_NULL, DT_PLTRELSZ, DT_STRTAB, DT_SYMTAB};

/// The start of glibc's `struct link_map`, which is the loader's record of a library.
#[repr(C)]
pub struct LinkMap {
    base: usize,
    pub name: *const c_char,
    dynamic: *const [usize; 2],
    pub next: *const LinkMap,
    pub previous: *const LinkMap,
}

/// `Elf64_Rela`
#[repr(C)]
struct Relocation {
    offset: usize,
    info: u64,
    addend: i64,
}

impl LinkMap {
    /// # Safety
    /// The library that holds `address` stays loaded.
    pub unsafe fn holding(address: *const c_void) -> Option<&'static Self> {
        const RTLD_DL_LINKMAP: c_int = 2;
        let mut map: *const Self = std::ptr::null();
        // SAFETY: `Dl_info` is plain data, and with this flag the loader writes a pointer to the record, if it has one.
        unsafe {
            libc::dladdr1(address, &mut std::mem::zeroed(), (&raw mut map).cast(), RTLD_DL_LINKMAP);
            map.as_ref()
        }
    }

    /// # Safety
    /// `handle` came from `dlopen`, and stays open.
    pub unsafe fn of(handle: *mut c_void) -> Option<&'static Self> {
        let mut map: *const Self = std::ptr::null();
        // SAFETY: with this request the loader writes a pointer to the record.
        unsafe {
            libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast());
            map.as_ref()
        }
    }

    /// Makes the library call `stub` in place of `name`, if it imports that.
    ///
    /// # Safety
    /// `stub` lies in a library that stays loaded, and has the type of `name`.
    pub unsafe fn redirect(&self, name: &CStr, stub: *const c_void) {
        let Some(slot) = self.import_slot(name) else { return };
        // SAFETY: the slot is an aligned word of the library's data, which holds the address that `name` is called at.
        unsafe {
            let page_bytes = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let page = slot.map_addr(|address| address & !(page_bytes - 1));
            if libc::mprotect(page.cast(), page_bytes, libc::PROT_READ | libc::PROT_WRITE) == 0 {
                AtomicUsize::from_ptr(slot).store(stub as usize, Ordering::Relaxed);
            }
        }
    }

    fn import_slot(&self, name: &CStr) -> Option<*mut usize> {
        // SAFETY: the dynamic section ends with DT_NULL, and the loader has made its tables' addresses absolute.
        unsafe {
            let entry = |tag: u32| {
                let entries = (0..).map(|index| *self.dynamic.add(index));
                entries
                    .take_while(|[kind, _]| *kind != DT_NULL as usize)
                    .find(|[kind, _]| *kind == tag as usize)
                    .map(|it| it[1])
            };
            let table = |tag| entry(tag).filter(|address| *address > self.base);
            let (symbols, strings) = (table(DT_SYMTAB)? as *const Elf64_Sym, table(DT_STRTAB)? as *const c_char);
            let count = entry(DT_PLTRELSZ)? / size_of::<Relocation>();
            let relocations = std::slice::from_raw_parts(table(DT_JMPREL)? as *const Relocation, count);
            let name_of = |it: &Relocation| {
                CStr::from_ptr(strings.add((*symbols.add((it.info >> 32) as usize)).st_name as usize))
            };
            relocations.iter().find(|it| name_of(it) == name).map(|it| (self.base + it.offset) as *mut usize)
        }
    }
}
