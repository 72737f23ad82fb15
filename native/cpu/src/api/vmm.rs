use super::*;
use crate::context::Context;
use crate::paging::{GRANULE, PHYSICAL, Physical, SPACE, check_granules, host_failure};
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::Arc;

type Handle = CUmemGenericAllocationHandle;

fn context_at(location: CUmemLocation) -> Result<&'static Context> {
    if location.r#type != CU_MEM_LOCATION_TYPE_DEVICE {
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, "the CPU device has virtual memory only on devices"));
    }
    driver()?.primary_context(location.id)
}

/// The context that the properties name, and the kinds of handle that they ask for.
unsafe fn check_properties(properties: *const CUmemAllocationProp) -> Result<(&'static Context, u32)> {
    // SAFETY: the caller passes the properties.
    let properties = unsafe { read("the allocation's properties", properties) }?;
    if properties.r#type != CU_MEM_ALLOCATION_TYPE_PINNED {
        return Err(Error::invalid_value(format!("unknown allocation type {}", properties.r#type)));
    }
    if properties.allocFlags != [0; 8] {
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, "the CPU device has no compression, RDMA or tile pools"));
    }
    check_flags(properties.requestedHandleTypes, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)?;
    Ok((context_at(properties.location)?, properties.requestedHandleTypes))
}

pub unsafe fn cuMemGetAllocationGranularity(
    bytes: Out<usize>,
    properties: *const CUmemAllocationProp,
    which: CUmemAllocationGranularity_flags,
) -> Result {
    check_enum("granularity", which, 1)?;
    // SAFETY: the caller passes the properties.
    unsafe { check_properties(properties) }?;
    bytes.set(GRANULE)
}

pub unsafe fn cuMemCreate(memory: Out<Handle>, bytes: usize, properties: *const CUmemAllocationProp, _: u64) -> Result {
    // SAFETY: the caller passes the properties.
    let (context, handle_types) = unsafe { check_properties(properties) }?;
    check_granules("the size", bytes)?;
    let _allocating = context.allocating.lock();
    driver()?.make_room(context, || bytes as u64)?;
    memory.set_with(|| Ok(PHYSICAL.insert(Arc::new(Physical::new(context, bytes, handle_types)?)) as Handle))
}

pub fn cuMemRelease(memory: Handle) -> Result {
    driver()?;
    PHYSICAL.remove(memory as usize).map(drop)
}

/// Unlike a GPU, this gives a handle of its own for each reference.
pub fn cuMemRetainAllocationHandle(memory: Out<Handle>, address: *mut c_void) -> Result {
    driver()?;
    memory.set_with(|| Ok(PHYSICAL.insert(SPACE.lock().mapping_at(address.addr() as u64)?.physical.clone()) as Handle))
}

pub fn cuMemGetAllocationPropertiesFromHandle(properties: Out<CUmemAllocationProp>, memory: Handle) -> Result {
    driver()?;
    let physical = PHYSICAL.get(memory as usize)?;
    properties.set(CUmemAllocationProp {
        r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: physical.handle_types,
        location: CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id: physical.context.device as c_int },
        ..Default::default()
    })
}

pub unsafe fn cuMemExportToShareableHandle(shared: *mut c_void, memory: Handle, kind: u32, _: u64) -> Result {
    driver()?;
    check_not_null("the pointer for the result", shared)?;
    let physical = PHYSICAL.get(memory as usize)?;
    if kind != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || physical.handle_types != kind {
        return Err(Error::invalid_value(format!("the memory was not made for handles of type {kind}")));
    }
    // SAFETY: for a descriptor, the caller passes room for an integer.
    unsafe { shared.cast::<c_int>().write_unaligned(physical.file.try_clone().map_err(host_failure)?.into_raw_fd()) };
    Ok(())
}

pub unsafe fn cuMemImportFromShareableHandle(memory: Out<Handle>, shared: *mut c_void, kind: u32) -> Result {
    let (context, number) = (healthy_context()?, shared.addr() as c_int);
    if kind != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || number < 0 {
        return Err(Error::invalid_value("the handle is not a file descriptor"));
    }
    // SAFETY: the caller keeps the descriptor open during the call.
    let file = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned().map_err(host_failure)?;
    memory.set_with(|| Ok(PHYSICAL.insert(Arc::new(Physical::import(context, file)?)) as Handle))
}

pub fn cuMemAddressReserve(address: Out<CUdeviceptr>, bytes: usize, alignment: usize, _: u64, _: u64) -> Result {
    let (driver, alignment) = (driver()?, alignment.max(GRANULE));
    check_granules("the size", bytes)?;
    if !alignment.is_power_of_two() || alignment > 1 << 40 {
        return Err(Error::invalid_value(format!("{alignment} is not an alignment")));
    }
    address.set_with(|| SPACE.lock().reserve(driver, bytes, alignment))
}

pub fn cuMemAddressFree(address: CUdeviceptr, bytes: usize) -> Result {
    driver()?;
    SPACE.lock().free(address, bytes)
}

pub fn cuMemMap(address: CUdeviceptr, bytes: usize, offset: usize, memory: Handle, _: u64) -> Result {
    let driver = driver()?;
    check_granules("the address", address as usize)?;
    check_granules("the size", bytes)?;
    if offset != 0 {
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, "a mapping starts at the start of its physical memory"));
    }
    SPACE.lock().map(driver, address, bytes, Arc::clone(&*PHYSICAL.get(memory as usize)?))
}

pub fn cuMemUnmap(address: CUdeviceptr, bytes: usize) -> Result {
    SPACE.lock().unmap(driver()?, address, bytes)
}

pub unsafe fn cuMemSetAccess(
    address: CUdeviceptr,
    bytes: usize,
    rights: *const CUmemAccessDesc,
    count: usize,
) -> Result {
    for index in 0..count {
        // SAFETY: the caller passes `count` descriptions.
        let CUmemAccessDesc { location, flags } = unsafe { read("the rights", rights.wrapping_add(index)) }?;
        check_flags(flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)?;
        SPACE.lock().set_access(driver()?, address, bytes, context_at(location)?.device, flags)?;
    }
    Ok(())
}

pub unsafe fn cuMemGetAccess(flags: Out<c_ulonglong>, location: *const CUmemLocation, address: CUdeviceptr) -> Result {
    // SAFETY: the caller passes the location.
    let device = context_at(unsafe { read("the location", location) }?)?.device;
    let space = SPACE.lock();
    let mapping = space.mapping_at(address)?;
    flags.set(mapping.readers >> device & 1 | (mapping.writers >> device & 1) << 1)
}
