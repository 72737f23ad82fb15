use super::*;
use crate::stream::Stream;
use crate::work::Work;
use std::slice;

const DEFAULT_STREAM: CUstream = CUstream(0);

/// An asynchronous copy from pageable memory up to this size is set aside. A larger one waits for its turn.
const STAGED_BYTES: usize = 64 << 10;

pub unsafe fn cuMemcpyHtoD_v2(target: CUdeviceptr, source: *const c_void, bytes: usize) -> Result {
    // SAFETY: the caller passes `bytes` readable bytes.
    unsafe { write_blocking(&*driver()?.stream(DEFAULT_STREAM)?, target, source, bytes) }
}

pub unsafe fn cuMemcpyDtoH_v2(target: *mut c_void, source: CUdeviceptr, bytes: usize) -> Result {
    // SAFETY: the caller passes `bytes` writable bytes.
    unsafe { read_blocking(&*driver()?.stream(DEFAULT_STREAM)?, target, source, bytes) }
}

pub fn cuMemcpyDtoD_v2(target: CUdeviceptr, source: CUdeviceptr, bytes: usize) -> Result {
    driver()?.stream(DEFAULT_STREAM)?.submit(copy(target, source, bytes)?);
    Ok(())
}

pub unsafe fn cuMemcpyHtoDAsync_v2(
    target: CUdeviceptr,
    source: *const c_void,
    bytes: usize,
    stream: CUstream,
) -> Result {
    let stream = driver()?.stream(stream)?;
    if bytes == 0 || is_pinned(source, bytes)? {
        stream.submit(copy(target, source.addr() as u64, bytes)?);
    } else if bytes <= STAGED_BYTES {
        driver()?.memory.check(target, bytes as u64)?;
        // SAFETY: the caller passes `bytes` readable bytes.
        stream.submit(Work::Write { target, bytes: unsafe { slice::from_raw_parts(source.cast(), bytes) }.to_vec() });
    } else {
        // SAFETY: as above.
        unsafe { write_blocking(&stream, target, source, bytes) }?;
    }
    Ok(())
}

pub unsafe fn cuMemcpyDtoHAsync_v2(target: *mut c_void, source: CUdeviceptr, bytes: usize, stream: CUstream) -> Result {
    let stream = driver()?.stream(stream)?;
    if bytes == 0 || is_pinned(target, bytes)? {
        stream.submit(copy(target.addr() as u64, source, bytes)?);
        return Ok(());
    }
    // SAFETY: the caller passes `bytes` writable bytes.
    unsafe { read_blocking(&stream, target, source, bytes) }
}

/// Takes its turn in the default streams of the current context and of both ends.
pub fn cuMemcpyPeer(
    target: CUdeviceptr,
    target_context: CUcontext,
    source: CUdeviceptr,
    source_context: CUcontext,
    bytes: usize,
) -> Result {
    let driver = driver()?;
    let stream = driver.stream(DEFAULT_STREAM)?;
    let ends = [driver.context(target_context)?, driver.context(source_context)?];
    ends.iter().try_for_each(|end| end.check())?;
    let work = copy(target, source, bytes)?;
    let copied = stream.submit_after(ends.map(|end| end.legacy_stream().submit(Work::Nothing)).into(), work);
    for end in ends {
        end.legacy_stream().submit_after(vec![copied.clone()], Work::Nothing);
    }
    Ok(())
}

pub fn cuMemsetD8_v2(target: CUdeviceptr, value: u8, count: usize) -> Result {
    fill(target, &[value], count)
}

pub fn cuMemsetD16_v2(target: CUdeviceptr, value: u16, count: usize) -> Result {
    fill(target, &value.to_le_bytes(), count)
}

pub fn cuMemsetD32_v2(target: CUdeviceptr, value: c_uint, count: usize) -> Result {
    fill(target, &value.to_le_bytes(), count)
}

fn fill(target: CUdeviceptr, pattern: &[u8], count: usize) -> Result {
    let (driver, width, count) = (driver()?, pattern.len() as u64, count as u64);
    let stream = driver.stream(DEFAULT_STREAM)?;
    if count == 0 {
        return Ok(());
    }
    if !target.is_multiple_of(width) {
        return Err(Error::invalid_value(format!("{target:#x} is not aligned for {width}-byte values")));
    }
    let on_host = driver.memory.check(target, count.saturating_mul(width))?.device.is_none();
    stream.submit(Work::Fill { target, pattern: pattern.into(), count });
    if on_host { stream.synchronize() } else { Ok(()) }
}

fn copy(target: CUdeviceptr, source: CUdeviceptr, bytes: usize) -> Result<Work> {
    if bytes == 0 {
        return Ok(Work::Nothing);
    }
    let (memory, bytes) = (&driver()?.memory, bytes as u64);
    memory.check(target, bytes)?;
    memory.check(source, bytes)?;
    Ok(Work::Copy { target, source, bytes })
}

/// Tells pinned from pageable memory, and refuses what is plainly neither.
fn is_pinned(host: *const c_void, bytes: usize) -> Result<bool> {
    check_not_null("the host address", host)?;
    let (memory, address) = (&driver()?.memory, host.addr() as u64);
    match memory.find(address) {
        None => Ok(false),
        Some(allocation) if allocation.device.is_some() => {
            Err(Error::invalid_value(format!("the host address {address:#x} is in {allocation} on a device")))
        }
        Some(_) => Ok(memory.check(address, bytes as u64).map(|_| true)?),
    }
}

/// Copies of no bytes need no valid addresses. For the others, `job` runs once both ranges have passed.
fn copy_blocking(
    stream: &Stream,
    device: CUdeviceptr,
    host: *const c_void,
    bytes: usize,
    job: impl FnOnce() -> Result,
) -> Result {
    if bytes == 0 {
        return Ok(());
    }
    is_pinned(host, bytes)?;
    driver()?.memory.check(device, bytes as u64)?;
    stream.run_blocking(job)
}

unsafe fn write_blocking(stream: &Stream, target: CUdeviceptr, source: *const c_void, bytes: usize) -> Result {
    copy_blocking(stream, target, source, bytes, || {
        // SAFETY: the caller passes `bytes` readable bytes.
        Ok(driver()?.memory.write(target, unsafe { slice::from_raw_parts(source.cast(), bytes) })?)
    })
}

unsafe fn read_blocking(stream: &Stream, target: *mut c_void, source: CUdeviceptr, bytes: usize) -> Result {
    copy_blocking(stream, source, target, bytes, || {
        // SAFETY: the caller passes `bytes` writable bytes.
        Ok(driver()?.memory.read(source, unsafe { slice::from_raw_parts_mut(target.cast(), bytes) })?)
    })
}
