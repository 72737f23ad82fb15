use super::*;
use crate::jit::JitOptions;
use crate::linker::Linker;
use parking_lot::Mutex;
use std::slice;

pub unsafe fn cuLinkCreate_v2(
    option_count: c_uint,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
    linker: Out<CUlinkState>,
) -> Result {
    let context = healthy_context()?;
    // SAFETY: the caller passes `option_count` options, and keeps them until it destroys the linker.
    let options = unsafe { JitOptions::read(option_count, options, values) }?;
    options.check_for_linker()?;
    linker.set_with(|| Ok(CUlinkState(driver()?.linkers.insert(Mutex::new(Linker::new(context, options))))))
}

#[expect(clippy::too_many_arguments)]
pub unsafe fn cuLinkAddData_v2(
    linker: CUlinkState,
    kind: CUjitInputType,
    data: *mut c_void,
    bytes: usize,
    name: Text,
    option_count: c_uint,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    let driver = driver()?;
    let linker = driver.linkers.get(linker.0)?;
    check_enum("input type", kind, CU_JIT_INPUT_LIBRARY)?;
    check_not_null("the input", data)?;
    // SAFETY: the caller passes `bytes` bytes and `option_count` options, which last until we return.
    let (image, options) =
        unsafe { (slice::from_raw_parts(data.cast(), bytes), JitOptions::read(option_count, options, values)?) };
    options.check_for_input()?;
    linker.lock().add(driver, kind, name.optional().as_deref().unwrap_or("PTX"), image, options.verbose)
}

pub fn cuLinkComplete(linker: CUlinkState, image: Out<*mut c_void>, bytes: Out<usize>) -> Result {
    let driver = driver()?;
    let linker = driver.linkers.get(linker.0)?;
    let mut linker = linker.lock();
    let output = linker.complete(driver)?;
    bytes.set_if_wanted(output.len());
    image.set(output.as_mut_ptr().cast())
}

pub fn cuLinkDestroy(linker: CUlinkState) -> Result {
    driver()?.linkers.remove(linker.0).map(drop)
}
