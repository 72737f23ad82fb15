//! Points a loaded library's import of a function elsewhere, on glibc.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::Elf64_Sym;
use object::elf::{DT_JMPREL, DT_NULL, DT_PLTRELSZ, DT_STRTAB, DT_SYMTAB};

/// The start of glibc's `struct link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic: *const [usize; 2],
}

/// `Elf64_Rela`
#[repr(C)]
struct Relocation {
    offset: usize,
    info: u64,
    addend: i64,
}

/// Makes the library that holds `function` call `stub` in place of `name`, if it imports that.
///
/// # Safety
/// `function` and `stub` lie in libraries that stay loaded, and `stub` has the type of `name`.
pub unsafe fn redirect(function: *const c_void, name: &CStr, stub: *const c_void) {
    const RTLD_DL_LINKMAP: c_int = 2;
    let mut map: *const LinkMap = std::ptr::null();
    // SAFETY: `Dl_info` is plain data, and with this flag the loader writes a pointer to the library's link map.
    let slot = unsafe {
        let mut info = std::mem::zeroed();
        let found = libc::dladdr1(function, &mut info, (&raw mut map).cast(), RTLD_DL_LINKMAP) != 0;
        if found { import_slot(&*map, name) } else { None }
    };
    let Some(slot) = slot else { return };
    // SAFETY: the slot is an aligned word of the library's data, which holds the address that `name` is called at.
    unsafe {
        let page_bytes = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page = slot.map_addr(|address| address & !(page_bytes - 1));
        if libc::mprotect(page.cast(), page_bytes, libc::PROT_READ | libc::PROT_WRITE) == 0 {
            AtomicUsize::from_ptr(slot).store(stub as usize, Ordering::Relaxed);
        }
    }
}

/// # Safety
/// `map` must be the loader's record of a loaded library.
unsafe fn import_slot(map: &LinkMap, name: &CStr) -> Option<*mut usize> {
    // SAFETY: the dynamic section ends with DT_NULL, and the loader has made its tables' addresses absolute.
    unsafe {
        let entry = |tag: u32| {
            let entries = (0..).map(|index| *map.dynamic.add(index));
            entries
                .take_while(|[kind, _]| *kind != DT_NULL as usize)
                .find(|[kind, _]| *kind == tag as usize)
                .map(|it| it[1])
        };
        let table = |tag| entry(tag).filter(|address| *address > map.base);
        let (symbols, strings) = (table(DT_SYMTAB)? as *const Elf64_Sym, table(DT_STRTAB)? as *const c_char);
        let count = entry(DT_PLTRELSZ)? / size_of::<Relocation>();
        let relocations = std::slice::from_raw_parts(table(DT_JMPREL)? as *const Relocation, count);
        let name_of =
            |it: &Relocation| CStr::from_ptr(strings.add((*symbols.add((it.info >> 32) as usize)).st_name as usize));
        relocations.iter().find(|it| name_of(it) == name).map(|it| (map.base + it.offset) as *mut usize)
    }
}
