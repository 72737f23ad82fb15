use super::*;
use crate::work::Work;

pub fn cuMemsetD8Async(target: CUdeviceptr, value: u8, count: usize, stream: CUstream) -> Result {
    fill(target, &[value], count, stream)
}

pub fn cuMemsetD16Async(target: CUdeviceptr, value: u16, count: usize, stream: CUstream) -> Result {
    fill(target, &value.to_le_bytes(), count, stream)
}

pub fn cuMemsetD32Async(target: CUdeviceptr, value: c_uint, count: usize, stream: CUstream) -> Result {
    fill(target, &value.to_le_bytes(), count, stream)
}

fn fill(target: CUdeviceptr, pattern: &[u8], count: usize, stream: CUstream) -> Result {
    let (driver, width, count) = (driver()?, pattern.len() as u64, count as u64);
    let stream = driver.stream(stream)?;
    if count == 0 {
        return Ok(());
    }
    if !target.is_multiple_of(width) {
        return Err(Error::invalid_value(format!("{target:#x} is not aligned for {width}-byte values")));
    }
    driver.memory.check(target, count.saturating_mul(width))?;
    stream.submit(Work::Fill { target, pattern: pattern.into(), count })
}
