//! Compiles an operation once for each vector instruction set, and picks the best that this CPU has.

use crate::program::{Op, Outcome};
use crate::rows::{LANES, Mask};
use crate::run::Context;

/// Boxes `body`, which must be marked `#[inline(always)]` so that it is compiled into each version.
pub fn vectorized(body: impl Fn(&mut Context, Mask) -> Outcome + Send + Sync + 'static) -> Op {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! return_if_present {
            ($($feature:tt),*) => {{
                $(#[target_feature(enable = $feature)])*
                fn boxed(body: impl Fn(&mut Context, Mask) -> Outcome + Send + Sync + 'static) -> Op {
                    // A closure inherits the features of the function that it is written in.
                    Box::new(move |context, mask| body(context, mask))
                }
                if $(is_x86_feature_detected!($feature))&&* {
                    // SAFETY: the CPU has the features.
                    return unsafe { boxed(body) };
                }
            }};
        }
        return_if_present!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl", "bmi1", "lzcnt", "popcnt");
        return_if_present!("avx2", "fma", "bmi1", "lzcnt", "popcnt");
    }
    Box::new(body)
}

/// Gathers the lowest bit of each lane.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn low_bits(row: [u32; LANES]) -> Mask {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 CPU has SSE2, and any bits are a valid vector.
    unsafe {
        let [a, b, c, d, e, f, g, h] = std::mem::transmute::<[u32; LANES], [__m128i; 8]>(row);
        let signs = |low, high| _mm_packs_epi32(_mm_slli_epi32::<31>(low), _mm_slli_epi32::<31>(high));
        let half = |low, high| _mm_movemask_epi8(_mm_packs_epi16(low, high)) as Mask;
        half(signs(a, b), signs(c, d)) | half(signs(e, f), signs(g, h)) << 16
    }
}

/// Gathers the lowest bit of each lane.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub fn low_bits(row: [u32; LANES]) -> Mask {
    row.into_iter().enumerate().fold(0, |mask, (lane, bits)| mask | (bits & 1) << lane)
}
