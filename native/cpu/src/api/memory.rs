use super::*;
use crate::context::Context;
use cuda4j_machine::AllocationKind;
use std::ptr;

pub fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> Result {
    let driver = driver()?;
    free.set_if_wanted(driver.free_bytes(healthy_context()?) as usize);
    total.set_if_wanted(driver.settings.memory_bytes as usize);
    Ok(())
}

pub fn cuMemAlloc_v2(address: Out<CUdeviceptr>, bytes: usize) -> Result {
    let (driver, context) = (driver()?, healthy_context()?);
    if bytes == 0 {
        return Err(Error::invalid_value("cannot allocate 0 bytes"));
    }
    let _allocating = context.allocating.lock();
    if bytes as u64 > driver.free_bytes(context) {
        let total = driver.settings.memory_bytes >> 20;
        let detail = format!("the CPU device has {total} MiB in all, which the setting cuda4j.cpu.memory changes");
        return Err(Error::new(CUDA_ERROR_OUT_OF_MEMORY, detail));
    }
    address.set_with(|| Ok(driver.memory.allocate(context.device, bytes as u64)?))
}

pub fn cuMemFree_v2(address: CUdeviceptr) -> Result {
    free(address, AllocationKind::Device)
}

pub fn cuMemHostAlloc(address: Out<*mut c_void>, bytes: usize, flags: c_uint) -> Result {
    healthy_context()?;
    check_flags(flags, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED)?;
    address.set_with(|| match bytes {
        0 => Ok(ptr::null_mut()),
        _ => Ok(ptr::with_exposed_provenance_mut(driver()?.memory.allocate_host(bytes as u64)? as usize)),
    })
}

pub fn cuMemFreeHost(address: *mut c_void) -> Result {
    free(address.addr() as u64, AllocationKind::Host)
}

fn free(address: CUdeviceptr, kind: AllocationKind) -> Result {
    let driver = driver()?;
    if address == 0 {
        return driver.current().map_or(Ok(()), Context::check);
    }
    let current = driver.require_current()?;
    let allocation = driver.memory.check(address, 1)?;
    if allocation.kind != kind || allocation.base != address {
        return Err(Error::invalid_value(format!("this function cannot free {address:#x}, in {allocation}")));
    }
    // Any device may have a copy or a kernel queued that uses it.
    driver.contexts.iter().for_each(Context::wait_until_idle);
    driver.memory.free(address)?;
    current.check()
}

pub unsafe fn cuPointerGetAttribute(
    value: *mut c_void,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    let allocation = driver()?.memory.check(address, 1)?;
    check_not_null("the pointer for the result", value)?;
    if attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE {
        let detail = format!("the CPU device does not report pointer attribute {attribute}");
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, detail));
    }
    let kind = if allocation.device.is_some() { CU_MEMORYTYPE_DEVICE } else { CU_MEMORYTYPE_HOST };
    // SAFETY: for this attribute the caller passes room for a `CUmemorytype`.
    unsafe { value.cast::<CUmemorytype>().write_unaligned(kind) };
    Ok(())
}
