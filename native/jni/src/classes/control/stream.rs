//! `com.ibm.cuda.control.StreamControl`

use cuda4j_driver::Stream;
use cuda4j_driver::control::{MemoryOperation, PersistingWindow};
use jni::objects::JLongArray;
use jni::sys::{jfloat, jint, jlong};

use crate::classes::stream::with_stream;
use crate::numbers::{longs, new_longs};

natives! { control_StreamControl, Runtime;
    fn id(_, device: jint, stream: jlong) -> jlong {
        Ok(with_stream(device, stream, Stream::id)? as jlong)
    }

    fn captureId(_, device: jint, stream: jlong) -> jlong {
        Ok(with_stream(device, stream, Stream::capture_id)?.map_or(-1, |id| id as jlong))
    }

    fn number(_, device: jint, stream: jlong, attribute: jint) -> jint {
        Ok(with_stream(device, stream, |stream| stream.number(attribute as u32))? as jint)
    }

    fn setNumber(_, device: jint, stream: jlong, attribute: jint, number: jint) {
        Ok(with_stream(device, stream, |stream| stream.set_number(attribute as u32, number as u32))?)
    }

    fn window(env, device: jint, stream: jlong) -> JLongArray<'local> {
        let window = with_stream(device, stream, Stream::persisting_window)?;
        new_longs(env, &[window.address, window.bytes, window.hit_ratio.to_bits().into()])
    }

    fn setWindow(_, device: jint, stream: jlong, address: jlong, bytes: jlong, hit_ratio: jfloat) {
        let window = PersistingWindow { address: address as u64, bytes: bytes as u64, hit_ratio };
        Ok(with_stream(device, stream, |stream| stream.set_persisting_window(window))?)
    }

    fn copyAttributes(_, device: jint, stream: jlong, source_device: jint, source: jlong) {
        let copy = |stream: &Stream| with_stream(source_device, source, |source| stream.copy_attributes_from(source));
        Ok(with_stream(device, stream, copy)?)
    }

    fn queueBatch(env, device: jint, stream: jlong, batch: JLongArray<'local>) {
        let words: Vec<u64> = longs(env, &batch)?;
        let operation = |&[kind, address, value, flags]: &[u64; 4]| {
            MemoryOperation { kind: kind as u32, address, value, flags: flags as u32 }
        };
        let operations: Vec<_> = words.as_chunks().0.iter().map(operation).collect();
        Ok(with_stream(device, stream, |stream| stream.queue_memory_operations(&operations))?)
    }
}
