//! The numbers by which Java names a choice, most of which are not CUDA's.

use cuda4j_abi::*;
use cuda4j_driver::{Error, Result};
use jni::sys::jint;

/// The choice at place `code` in `choices`.
pub fn choose(what: &str, code: jint, choices: &[u32]) -> Result<u32> {
    let choice = usize::try_from(code).ok().and_then(|index| choices.get(index));
    choice.copied().ok_or_else(|| Error::invalid(format_args!("{code} is not {what}")))
}

pub fn limit(code: jint) -> Result<CUlimit> {
    let limits = [
        CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
        CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH,
        CU_LIMIT_MALLOC_HEAP_SIZE,
        CU_LIMIT_PRINTF_FIFO_SIZE,
        CU_LIMIT_STACK_SIZE,
    ];
    // Later limits have CUDA's own numbers.
    if code as u32 == CU_LIMIT_PERSISTING_L2_CACHE_SIZE { Ok(code as u32) } else { choose("a limit", code, &limits) }
}

pub fn cache_config(code: jint) -> Result<CUfunc_cache> {
    let configs =
        [CU_FUNC_CACHE_PREFER_EQUAL, CU_FUNC_CACHE_PREFER_L1, CU_FUNC_CACHE_PREFER_NONE, CU_FUNC_CACHE_PREFER_SHARED];
    choose("a cache configuration", code, &configs)
}

pub fn shared_memory_config(code: jint) -> Result<CUsharedconfig> {
    let configs = [
        CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE,
        CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE,
        CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE,
    ];
    choose("a shared memory configuration", code, &configs)
}

pub fn input_type(code: jint) -> Result<CUjitInputType> {
    let types =
        [CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_FATBINARY, CU_JIT_INPUT_LIBRARY, CU_JIT_INPUT_OBJECT, CU_JIT_INPUT_PTX];
    choose("an input type", code, &types)
}

/// `flags`, if it has no bit outside `known`.
pub fn flags(what: &str, flags: jint, known: u32) -> Result<u32> {
    match flags as u32 & !known {
        0 => Ok(flags as u32),
        _ => Err(Error::invalid(format_args!("{flags} is not a combination of {what} flags"))),
    }
}
