use super::*;
use crate::context::Context;
use crate::pool::Pool;
use crate::work::Work;
use cuda4j_machine::AllocationKind;

pub unsafe fn cuMemPoolCreate(pool: Out<CUmemoryPool>, properties: *const CUmemPoolProps) -> Result {
    let pools = &driver()?.pools;
    // SAFETY: the caller passes the properties.
    let properties = unsafe { read("the pool's properties", properties) }?;
    let context = owner(&properties)?;
    pool.set_with(|| {
        let handle = pools.insert(Pool::new(context, properties.maxSize as u64));
        context.pools.add(&pools.get(handle)?);
        Ok(CUmemoryPool(handle))
    })
}

pub fn cuMemPoolDestroy(pool: CUmemoryPool) -> Result {
    driver()?.pools.remove(pool.0).map(drop)
}

pub fn cuMemPoolTrimTo(pool: CUmemoryPool, kept_bytes: usize) -> Result {
    driver()?.pools.get(pool.0)?.trim(kept_bytes as u64);
    Ok(())
}

pub unsafe fn cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void) -> Result {
    let found = driver()?.pools.get(pool.0)?.attribute(attribute)?;
    check_not_null("the pointer for the result", value)?;
    // SAFETY: for every attribute that a pool has here, the caller passes room for 64 bits.
    unsafe { value.cast::<u64>().write_unaligned(found) };
    Ok(())
}

pub unsafe fn cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void) -> Result {
    let pool = driver()?.pools.get(pool.0)?;
    pool.attribute(attribute)?;
    // SAFETY: the pool has the attribute, so the caller passes 64 bits.
    pool.set_attribute(attribute, unsafe { read("the pointer to the value", value.cast()) }?)
}

pub fn cuMemAllocFromPoolAsync(
    address: Out<CUdeviceptr>,
    bytes: usize,
    pool: CUmemoryPool,
    stream: CUstream,
) -> Result {
    let (driver, bytes) = (driver()?, bytes as u64);
    let (pool, stream) = (driver.pools.get(pool.0)?, driver.stream(stream)?);
    address.set_with(|| {
        if bytes == 0 {
            return Ok(0);
        }
        let captured = stream.membership()?.is_some();
        let allocation = match captured {
            true => driver.ordered.allocate_for_graph(driver, pool.context.device, bytes)?,
            false => driver.ordered.allocate_from(driver, pool, bytes)?,
        };
        let address = allocation.address;
        stream.submit(Work::Allocate(allocation)).map(|()| address)
    })
}

pub fn cuMemFreeAsync(address: CUdeviceptr, stream: CUstream) -> Result {
    let (driver, stream) = (driver()?, driver()?.stream(stream)?);
    if address == 0 {
        return Ok(());
    }
    if stream.membership()?.is_some() {
        return stream.submit(driver.ordered.free_node(address)?);
    }
    if let Some(allocation) = driver.ordered.free(address) {
        return stream.submit(Work::Free(allocation));
    }
    super::memory::check_can_free(address, &[AllocationKind::Device])?;
    stream.submit(Work::FreePlain(address))
}

/// The context of the device that a pool's or an allocation node's properties name.
pub(super) fn owner(properties: &CUmemPoolProps) -> Result<&'static Context> {
    if properties.allocType != CU_MEM_ALLOCATION_TYPE_PINNED {
        return Err(Error::invalid_value(format!("unknown allocation type {}", properties.allocType)));
    }
    if properties.location.r#type != CU_MEM_LOCATION_TYPE_DEVICE || properties.handleTypes != CU_MEM_HANDLE_TYPE_NONE {
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, "the CPU device pools only its own memory, for one process"));
    }
    driver()?.primary_context(properties.location.id)
}
