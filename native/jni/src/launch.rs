//! Launches as Java describes them.

use cuda4j_abi::*;
use cuda4j_driver::{Arguments, Error, LaunchAttribute, LaunchShape, Parameter};
use jni::Env;
use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jint, jlong};
use smallvec::{SmallVec, smallvec};

use crate::boundary::Result;

pub fn shape(grid: [jint; 3], block: [jint; 3], shared_bytes: jint) -> LaunchShape {
    LaunchShape {
        grid: grid.map(jint::cast_unsigned),
        block: block.map(jint::cast_unsigned),
        shared_bytes: shared_bytes.cast_unsigned(),
    }
}

#[inline]
fn longs(env: &Env, array: &JLongArray) -> Result<SmallVec<[jlong; 64]>> {
    let mut longs = smallvec![0; array.len(env)?];
    array.get_region(env, 0, &mut longs)?;
    Ok(longs)
}

pub fn unsigned_ints(env: &Env, array: &JIntArray) -> Result<SmallVec<[u32; 32]>> {
    let mut ints = smallvec![0; array.len(env)?];
    array.get_region(env, 0, bytemuck::cast_slice_mut(&mut ints))?;
    Ok(ints)
}

/// Runs `work` on a copy of the arguments. `starts` may be null.
#[inline]
pub fn with_arguments<T>(
    env: &Env,
    words: &JLongArray,
    starts: &JIntArray,
    work: impl FnOnce(Arguments) -> cuda4j_driver::Result<T>,
) -> Result<T> {
    let words = longs(env, words)?;
    let starts = if starts.is_null() { None } else { Some(unsigned_ints(env, starts)?) };
    Ok(work(Arguments { words: bytemuck::cast_slice(&words), starts: starts.as_deref() })?)
}

/// Each attribute is four numbers: the driver's name for it, and up to three values. The array may be null.
#[inline]
pub fn attributes(env: &Env, array: &JLongArray) -> Result<SmallVec<[LaunchAttribute; 8]>> {
    if array.is_null() {
        return Ok(SmallVec::new());
    }
    longs(env, array)?.as_chunks().0.iter().map(attribute).collect()
}

fn attribute(&[id, first, second, third]: &[jlong; 4]) -> Result<LaunchAttribute> {
    let (number, extent) = (first as u32, [first, second, third].map(|size| size as u32));
    Ok(match id as u32 {
        CU_LAUNCH_ATTRIBUTE_COOPERATIVE => LaunchAttribute::Cooperative,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => LaunchAttribute::Cluster(extent),
        CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION => LaunchAttribute::PreferredCluster(extent),
        CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE => LaunchAttribute::ClusterScheduling(number),
        CU_LAUNCH_ATTRIBUTE_PRIORITY => LaunchAttribute::Priority(first as i32),
        CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION => LaunchAttribute::ProgrammaticDependency,
        CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN => LaunchAttribute::MemorySyncDomain(number),
        CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => LaunchAttribute::SharedCarveoutPercent(number),
        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW => LaunchAttribute::PersistingAccess {
            address: first as u64,
            bytes: second as u64,
            hit_ratio: f32::from_bits(third as u32),
        },
        _ => return Err(Error::invalid(format_args!("{id} is not a launch attribute")).into()),
    })
}

pub fn new_ints<'local>(env: &mut Env<'local>, values: &[jint]) -> Result<JIntArray<'local>> {
    let array = JIntArray::new(env, values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array)
}

/// Each parameter's offset and size in turn, or null if they are unknown.
pub fn new_layout<'local>(env: &mut Env<'local>, parameters: Option<&[Parameter]>) -> Result<JIntArray<'local>> {
    let Some(parameters) = parameters else { return Ok(JIntArray::default()) };
    let numbers: Vec<_> = parameters.iter().flat_map(|each| [each.offset as jint, each.bytes as jint]).collect();
    new_ints(env, &numbers)
}
