//! The two ways one thread copies memory.

/// How a copy writes its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Store {
    /// Through the cache, so that the data is near at hand afterwards.
    Cached,
    /// Past the cache, which spares reading each line before overwriting it.
    Streaming,
}

impl Store {
    /// # Safety
    /// As for [`std::ptr::copy_nonoverlapping`].
    pub unsafe fn copy(self, source: *const u8, target: *mut u8, bytes: usize) {
        #[cfg(target_arch = "x86_64")]
        if self == Store::Streaming && is_x86_feature_detected!("avx") {
            // SAFETY: the caller's promise, and the processor has AVX.
            return unsafe { stream_with_avx(source, target, bytes) };
        }
        // SAFETY: the caller's promise.
        unsafe { source.copy_to_nonoverlapping(target, bytes) }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn stream_with_avx(source: *const u8, target: *mut u8, bytes: usize) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};
    const LINE: usize = 64;
    /// A core waits on memory less when it reads several places at once, since its prefetcher stops at each page's end.
    const LANES: usize = 4;
    const PREFETCH_BYTES: usize = 8 * LINE;

    let start = target.align_offset(LINE).min(bytes);
    let lane_bytes = (bytes - start) / (LANES * LINE) * LINE;
    let end = start + LANES * lane_bytes;
    // SAFETY: every access is within the caller's ranges, the streamed ones are aligned, and the fence orders them
    // before whatever tells another thread or the bus that the copy is done. A prefetch may name any address.
    unsafe {
        source.copy_to_nonoverlapping(target, start);
        for first in (start..start + lane_bytes).step_by(LINE) {
            for line in (0..LANES).map(|lane| first + lane * lane_bytes) {
                _mm_prefetch::<_MM_HINT_T1>(source.wrapping_add(line + PREFETCH_BYTES).cast());
                let (low, high) =
                    (_mm256_loadu_si256(source.add(line).cast()), _mm256_loadu_si256(source.add(line + 32).cast()));
                _mm256_stream_si256(target.add(line).cast(), low);
                _mm256_stream_si256(target.add(line + 32).cast(), high);
            }
        }
        source.add(end).copy_to_nonoverlapping(target.add(end), bytes - end);
        _mm_sfence();
    }
}
