//! `com.ibm.cuda.CudaJitOptions`

use std::collections::BTreeMap;
use std::sync::Arc;

use cuda4j_abi::*;
use cuda4j_driver::{Error, JitOptions, JitReport, Result};
use jni::objects::{JIntArray, JString};
use jni::sys::{jfloat, jint, jlong};

use crate::enums::choose;
use crate::handles::Handles;
use crate::numbers::ints;

/// A bad fallback or cache mode is reported by the load or link, not by `create`, so the error waits here.
static OPTIONS: Handles<Result<Arc<JitOptions>>> = Handles::new("set of JIT options");

/// The options that a load or link was given. Handle 0 is none.
pub fn for_use(handle: jlong) -> Result<Option<Arc<JitOptions>>> {
    OPTIONS.get_optional(handle)?.map(|options| Result::clone(&options)).transpose()
}

fn report(handle: jlong) -> Result<JitReport> {
    Ok(OPTIONS.get(handle)?.as_deref().map(JitOptions::report).unwrap_or_default())
}

/// What to tell the driver for Java's `value` of an option. `None` leaves the option out.
fn driver_value(option: CUjit_option, value: jint) -> Result<Option<u32>> {
    let given = (value != 0).then_some(value as u32);
    let counted_from_one = |what, choices| given.map(|_| choose(what, value.wrapping_sub(1), choices)).transpose();
    match option {
        CU_JIT_THREADS_PER_BLOCK if value == 0 => Err(Error::invalid("the threads per block cannot be 0")),
        CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES | CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES if value < 0 => {
            Err(Error::refused(CUDA_ERROR_OUT_OF_MEMORY, format_args!("cannot allocate a log of {value} bytes")))
        }
        CU_JIT_MAX_REGISTERS
        | CU_JIT_THREADS_PER_BLOCK
        | CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES
        | CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
        | CU_JIT_TARGET => Ok(given),
        CU_JIT_WALL_TIME | CU_JIT_TARGET_FROM_CUCONTEXT => Ok(given.map(|_| 0)),
        CU_JIT_OPTIMIZATION_LEVEL => choose("an optimization level from 0 to 4", value, &[0, 1, 2, 3, 4]).map(Some),
        CU_JIT_GENERATE_DEBUG_INFO | CU_JIT_LOG_VERBOSE | CU_JIT_GENERATE_LINE_INFO => Ok(Some((value != 0).into())),
        CU_JIT_FALLBACK_STRATEGY => counted_from_one("a fallback strategy", &[CU_PREFER_BINARY, CU_PREFER_PTX]),
        CU_JIT_CACHE_MODE => counted_from_one(
            "a cache mode",
            &[CU_JIT_CACHE_OPTION_NONE, CU_JIT_CACHE_OPTION_CG, CU_JIT_CACHE_OPTION_CA],
        ),
        _ => Err(Error::invalid(format_args!("{} is not a JIT option", option as jint))),
    }
}

fn parse(pairs: &[jint]) -> Result<Result<Arc<JitOptions>>> {
    let latest: BTreeMap<_, _> = pairs.chunks_exact(2).map(|pair| (pair[0] as CUjit_option, pair[1])).collect();
    let (mut values, mut deferred) = (BTreeMap::new(), Ok(()));
    for (option, value) in latest {
        match driver_value(option, value) {
            Ok(value) => values.extend(value.map(|value| (option, value))),
            Err(error) if matches!(option, CU_JIT_FALLBACK_STRATEGY | CU_JIT_CACHE_MODE) => deferred = Err(error),
            Err(error) => return Err(error),
        }
    }
    Ok(deferred.map(|()| Arc::new(JitOptions::new(values))))
}

natives! { CudaJitOptions, Driver;
    fn create(env, pairs: JIntArray<'local>) -> jlong {
        Ok(OPTIONS.add(parse(&ints(env, &pairs)?)?))
    }

    fn destroy(_, options: jlong) {
        let _ = OPTIONS.close(options);
        Ok(())
    }

    fn getErrorLogBuffer(env, options: jlong) -> JString<'local> {
        Ok(env.new_string(report(options)?.error_log)?)
    }

    fn getInfoLogBuffer(env, options: jlong) -> JString<'local> {
        Ok(env.new_string(report(options)?.info_log)?)
    }

    fn getThreadsPerBlock(_, options: jlong) -> jint {
        Ok(report(options)?.threads_per_block as jint)
    }

    fn getWallTime(_, options: jlong) -> jfloat {
        Ok(report(options)?.milliseconds)
    }
}
