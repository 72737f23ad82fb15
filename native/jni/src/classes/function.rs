//! `com.ibm.cuda.CudaFunction`

use cuda4j_driver::{Arguments, Error, Function};
use jni::objects::{JIntArray, JLongArray, JString};
use jni::sys::{jint, jlong};

use super::stream::with_stream;
use crate::enums;
use crate::handles::Handles;
use crate::launch::{attributes, new_layout, shape, with_arguments};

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

    fn readAttribute(_, function: jlong, attribute: jint) -> jint {
        Ok(FUNCTIONS.get(function)?.attribute(attribute as u32)?)
    }

    fn writeAttribute(_, function: jlong, attribute: jint, value: jint) {
        Ok(FUNCTIONS.get(function)?.change_attribute(attribute as u32, value)?)
    }

    fn symbol(env, function: jlong) -> JString<'local> {
        Ok(env.new_string(FUNCTIONS.get(function)?.symbol())?)
    }

    fn parameterLayout(env, function: jlong) -> JIntArray<'local> {
        new_layout(env, FUNCTIONS.get(function)?.parameters())
    }

    fn launch(
        env, device: jint, function: jlong, grid_x: jint, grid_y: jint, grid_z: jint, block_x: jint, block_y: jint,
        block_z: jint, shared_bytes: jint, stream: jlong, arguments: JLongArray<'local>,
    ) {
        let shape = shape([grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes);
        with_arguments(env, &arguments, &JIntArray::default(), |arguments| {
            with_stream(device, stream, |stream| FUNCTIONS.get(function)?.launch(shape, &[], stream, arguments))
        })
    }

    fn launchExtended(
        env, device: jint, function: jlong, grid_x: jint, grid_y: jint, grid_z: jint, block_x: jint, block_y: jint,
        block_z: jint, shared_bytes: jint, options: JLongArray<'local>, stream: jlong, words: JLongArray<'local>,
        starts: JIntArray<'local>,
    ) {
        let shape = shape([grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes);
        let attributes = attributes(env, &options)?;
        with_arguments(env, &words, &starts, |arguments| {
            with_stream(device, stream, |stream| FUNCTIONS.get(function)?.launch(shape, &attributes, stream, arguments))
        })
    }

    fn launchWords(
        (), device: jint, function: jlong, grid_x: jint, grid_y: jint, grid_z: jint, block_x: jint, block_y: jint,
        block_z: jint, shared_bytes: jint, stream: jlong, count: jint, word0: jlong, word1: jlong, word2: jlong,
        word3: jlong, word4: jlong, word5: jlong, word6: jlong, word7: jlong,
    ) {
        let shape = shape([grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes);
        let words = [word0, word1, word2, word3, word4, word5, word6, word7].map(jlong::cast_unsigned);
        let words = words.get(..count as usize).ok_or_else(|| Error::invalid(format_args!("{count} is not 0 to 8")))?;
        let arguments = Arguments::of_slots(words);
        Ok(with_stream(device, stream, |stream| FUNCTIONS.get(function)?.launch(shape, &[], stream, arguments))?)
    }

    fn setCacheConfig(_, _device: jint, function: jlong, config: jint) {
        Ok(FUNCTIONS.get(function)?.set_cache_config(enums::cache_config(config)?)?)
    }

    fn setSharedMemConfig(_, _device: jint, function: jlong, config: jint) {
        Ok(FUNCTIONS.get(function)?.set_shared_memory_config(enums::shared_memory_config(config)?)?)
    }
}
