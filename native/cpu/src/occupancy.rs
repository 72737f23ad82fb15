//! How many blocks count as resident. Each core is a multiprocessor with a GPU's limits on threads and shared memory,
//! so a cooperative launch that is sized by asking works on both.

use crate::attributes::{MAX_RESIDENT_BLOCKS, MAX_SHARED_BYTES, MAX_THREADS, multiprocessors};
use crate::error::{Error, Result};
use crate::function::{Function, Shape};
use cuda4j_abi::*;

const WARP_THREADS: u32 = 32;

impl Function {
    pub fn blocks_per_multiprocessor(&self, threads: u32, dynamic_shared_bytes: usize) -> u32 {
        if threads > self.max_threads() || dynamic_shared_bytes > self.max_dynamic_shared_bytes() as usize {
            return 0;
        }
        let shared_bytes = self.kernel.info().shared_bytes + dynamic_shared_bytes as u32;
        let by_threads = MAX_THREADS / threads.next_multiple_of(WARP_THREADS);
        MAX_RESIDENT_BLOCKS.min(by_threads).min(MAX_SHARED_BYTES / shared_bytes.max(1))
    }

    /// The blocks that fill the device and their size: the largest that keeps the most threads resident, or zeros.
    pub fn best_fill(&self, most_threads: u32, shared_bytes_of: impl Fn(u32) -> usize) -> (u32, u32) {
        let most_threads = most_threads.min(self.max_threads());
        let fills = (1..=most_threads.div_ceil(WARP_THREADS)).map(|warps| {
            let threads = most_threads.min(warps * WARP_THREADS);
            (self.blocks_per_multiprocessor(threads, shared_bytes_of(threads)) * multiprocessors(), threads)
        });
        fills.filter(|&(blocks, _)| blocks > 0).max_by_key(|(blocks, threads)| blocks * threads).unwrap_or_default()
    }

    pub fn available_shared_bytes(&self, blocks: u32) -> u32 {
        (MAX_SHARED_BYTES / blocks).saturating_sub(self.kernel.info().shared_bytes).min(self.max_dynamic_shared_bytes())
    }

    /// Refuses a valid shape whose blocks cannot all be resident.
    pub fn check_cooperative(&self, shape: Shape) -> Result {
        let each = self.blocks_per_multiprocessor(shape.block.iter().product(), shape.dynamic_shared_bytes as usize);
        if shape.grid.map(u64::from).iter().product::<u64>() > u64::from(each * multiprocessors()) {
            return Err(Error::new(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, ""));
        }
        Ok(())
    }
}
