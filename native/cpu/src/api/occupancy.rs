use super::kernel::loaded;
use super::*;

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<c_int>,
    function: CUfunction,
    threads: c_int,
    shared_bytes: usize,
) -> Result {
    let threads = positive("the block size", threads)?;
    blocks.set(loaded(function)?.blocks_per_multiprocessor(threads, shared_bytes) as c_int)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSize(
    blocks: Out<c_int>,
    threads: Out<c_int>,
    function: CUfunction,
    shared_bytes_of: CUoccupancyB2DSize,
    shared_bytes: usize,
    most_threads: c_int,
) -> Result {
    let most_threads = if most_threads == 0 { u32::MAX } else { positive("the block size limit", most_threads)? };
    // SAFETY: the caller passes a function that takes any block size.
    let shared_bytes = |threads| shared_bytes_of.map_or(shared_bytes, |of| unsafe { of(threads as c_int) });
    let best = loaded(function)?.best_fill(most_threads, shared_bytes);
    blocks.set(best.0 as c_int)?;
    threads.set(best.1 as c_int)
}

pub fn cuOccupancyAvailableDynamicSMemPerBlock(
    shared_bytes: Out<usize>,
    function: CUfunction,
    blocks: c_int,
    threads: c_int,
) -> Result {
    positive("the block size", threads)?;
    shared_bytes.set(loaded(function)?.available_shared_bytes(positive("the block count", blocks)?) as usize)
}

fn positive(what: &str, value: c_int) -> Result<u32> {
    if value > 0 { Ok(value as u32) } else { Err(Error::invalid_value(format!("{what} is {value}"))) }
}
