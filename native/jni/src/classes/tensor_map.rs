//! `com.ibm.cuda.tensor.NativeTensorMaps`

use cuda4j_abi::*;
use cuda4j_driver::{Device, Tensor, TensorMap};
use jni::Env;
use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jint, jlong};

use crate::boundary::Result;
use crate::numbers::{first_longs, first_words};

/// `sizes` has five extents and four strides, and `settings` five steps and then the other fields in order.
fn tensor(env: &Env, address: jlong, sizes: &JLongArray, settings: &JIntArray) -> Result<Tensor> {
    let [extents @ .., a, b, c, d] = first_longs::<9>(env, sizes)?.map(|size| size as u64);
    let [steps @ .., element, rank, interleave, swizzle, promotion, fill] = first_words::<11>(env, settings)?;
    let (address, strides) = (address as u64, [a, b, c, d]);
    Ok(Tensor { address, element, rank, extents, strides, steps, interleave, swizzle, promotion, fill })
}

fn store(env: &Env, map: &TensorMap, target: &JLongArray) -> Result<()> {
    Ok(target.set_region(env, 0, &map.0.opaque.map(|word| word as jlong))?)
}

natives! { tensor_NativeTensorMaps, Runtime;
    fn tiled(
        env, device: jint, address: jlong, sizes: JLongArray<'local>, settings: JIntArray<'local>,
        tile: JIntArray<'local>, map: JLongArray<'local>,
    ) {
        store(env, &tensor(env, address, &sizes, &settings)?.tiled(Device::get(device)?, first_words(env, &tile)?)?, &map)
    }

    fn im2col(
        env, device: jint, address: jlong, sizes: JLongArray<'local>, settings: JIntArray<'local>,
        lower: JIntArray<'local>, upper: JIntArray<'local>, channels: jint, pixels: jint, map: JLongArray<'local>,
    ) {
        let corners = [first_words(env, &lower)?, first_words(env, &upper)?].map(|corner| corner.map(|offset| offset as i32));
        let tensor = tensor(env, address, &sizes, &settings)?;
        store(env, &tensor.im2col(Device::get(device)?, corners, channels as u32, pixels as u32)?, &map)
    }

    fn retarget(env, device: jint, address: jlong, map: JLongArray<'local>) {
        let mut moved = TensorMap(CUtensorMap { opaque: first_longs(env, &map)?.map(|word| word as u64) });
        moved.retarget(Device::get(device)?, address as u64)?;
        store(env, &moved, &map)
    }
}
