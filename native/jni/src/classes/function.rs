//! `com.ibm.cuda.CudaFunction`

use cuda4j_driver::{Arguments, Error, Function, LaunchShape};
use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jint, jlong};
use smallvec::{SmallVec, smallvec};

use super::stream::with_stream;
use crate::enums;
use crate::handles::Handles;

pub static FUNCTIONS: Handles<Function> = Handles::new("function");

natives! { CudaFunction, Driver;
    fn getAttribute(_, _device: jint, function: jlong, attribute: jint) -> jint {
        if !(0..=6).contains(&attribute) {
            return Err(Error::invalid(format_args!("{attribute} is not one of CudaFunction's attributes")).into());
        }
        Ok(FUNCTIONS.get(function)?.attribute(attribute as u32)?)
    }

    fn nativeHandle(_, function: jlong) -> jlong {
        Ok(FUNCTIONS.get(function)?.raw().0 as jlong)
    }

    fn parameterSizes(env, function: jlong) -> JIntArray<'local> {
        let function = FUNCTIONS.get(function)?;
        let Some(parameters) = function.parameters() else { return Ok(JIntArray::default()) };
        let sizes: Vec<_> = parameters.iter().map(|parameter| parameter.bytes as jint).collect();
        let array = JIntArray::new(env, sizes.len())?;
        array.set_region(env, 0, &sizes)?;
        Ok(array)
    }

    fn launch(
        env, device: jint, function: jlong, grid_x: jint, grid_y: jint, grid_z: jint, block_x: jint, block_y: jint,
        block_z: jint, shared_bytes: jint, stream: jlong, arguments: JLongArray<'local>,
    ) {
        let shape = LaunchShape {
            grid: [grid_x, grid_y, grid_z].map(jint::cast_unsigned),
            block: [block_x, block_y, block_z].map(jint::cast_unsigned),
            shared_bytes: shared_bytes.cast_unsigned(),
        };
        let mut slots: SmallVec<[jlong; 64]> = smallvec![0; arguments.len(env)?];
        arguments.get_region(env, 0, &mut slots)?;
        Ok(with_stream(device, stream, |stream| FUNCTIONS.get(function)?.launch(shape, &[], stream, Arguments::of_slots(bytemuck::cast_slice(&slots))))?)
    }

    fn setCacheConfig(_, _device: jint, function: jlong, config: jint) {
        Ok(FUNCTIONS.get(function)?.set_cache_config(enums::cache_config(config)?)?)
    }

    fn setSharedMemConfig(_, _device: jint, function: jlong, config: jint) {
        Ok(FUNCTIONS.get(function)?.set_shared_memory_config(enums::shared_memory_config(config)?)?)
    }
}
