//! `com.ibm.cuda.control`

use std::ffi::CString;

use cuda4j_driver::control::{BudgetWatch, CoreDumps, MemoryOperation, Partition, PersistingWindow};
use cuda4j_driver::{Device, Error, Stream, System};
use jni::objects::{JByteArray, JLongArray, JObject, JString};
use jni::sys::{jboolean, jfloat, jint, jlong};
use jni::{Env, jni_sig, jni_str};

use super::event::EVENTS;
use super::stream::{STREAMS, with_stream};
use crate::boundary::Result;
use crate::handles::Handles;
use crate::{runnable, text};

static PARTITIONS: Handles<Partition> = Handles::new("partition");
static WATCHES: Handles<BudgetWatch> = Handles::new("budget watch");

pub(super) fn new_longs<'local>(env: &mut Env<'local>, values: &[u64]) -> Result<JLongArray<'local>> {
    let array = JLongArray::new(env, values.len())?;
    array.set_region(env, 0, bytemuck::cast_slice(values))?;
    Ok(array)
}

/// No device stands for the settings that devices start with.
fn device_if(given: jboolean, device: jint) -> Result<Option<&'static Device>> {
    Ok(given.then(|| Device::get(device)).transpose()?)
}

natives! { control_CudaPartition, Runtime;
    fn divide(env, device: jint, whole: jlong, parts: jint, size: jint) -> JLongArray<'local> {
        let whole = PARTITIONS.get_optional(whole)?;
        let parts = Partition::split(Device::get(device)?, whole, parts as u32, size as u32)?;
        let describe = |part: Partition| [part.multiprocessors().into(), PARTITIONS.add(part) as u64];
        new_longs(env, &parts.into_iter().flat_map(describe).collect::<Vec<_>>())
    }

    fn destroy(_, _device: jint, partition: jlong) {
        Ok(PARTITIONS.close(partition)?)
    }

    fn context(_, partition: jlong) -> jlong {
        Ok(PARTITIONS.get(partition)?.context()?.0 as jlong)
    }

    fn createStream(_, partition: jlong, priority: jint) -> jlong {
        Ok(STREAMS.add(PARTITIONS.get(partition)?.new_stream(priority)?))
    }

    fn hasStream(_, partition: jlong, device: jint, stream: jlong) -> jboolean {
        Ok(with_stream(device, stream, |stream| PARTITIONS.get(partition)?.owns(stream))?)
    }

    fn recordEvent(_, partition: jlong, event: jlong) {
        Ok(PARTITIONS.get(partition)?.record(&*EVENTS.get(event)?)?)
    }

    fn waitForEvent(_, partition: jlong, event: jlong) {
        Ok(PARTITIONS.get(partition)?.wait_for(&*EVENTS.get(event)?)?)
    }
}

natives! { control_DeviceControl, Runtime;
    fn active(_, device: jint) -> jboolean {
        Ok(Device::get(device)?.context_state()?.1)
    }

    fn flags(_, device: jint) -> jint {
        Ok(Device::get(device)?.context_state()?.0 as jint)
    }

    fn changeFlags(_, device: jint, mask: jint, flags: jint) {
        Ok(Device::get(device)?.change_flags(mask as u32, flags as u32)?)
    }

    fn facts(env, device: jint) -> JLongArray<'local> {
        new_longs(env, &Device::get(device)?.context_facts()?)
    }

    fn lazy(_) -> jboolean {
        Ok(System::get()?.loads_lazily()?)
    }

    fn resetPersisting(_, device: jint) {
        Ok(Device::get(device)?.reset_persisting_cache()?)
    }

    fn profile(_, device: jint, on: jboolean) {
        Ok(Device::get(device)?.set_profiling(on)?)
    }

    fn graphMemory(env, device: jint) -> JLongArray<'local> {
        new_longs(env, &Device::get(device)?.graph_memory()?)
    }

    fn resetPeaks(_, device: jint) {
        Ok(Device::get(device)?.reset_graph_memory_peaks()?)
    }

    fn trim(_, device: jint) {
        Ok(Device::get(device)?.trim_graph_memory()?)
    }
}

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
        let mut words = vec![0u64; batch.len(env)?];
        batch.get_region(env, 0, bytemuck::cast_slice_mut(&mut words))?;
        let operation = |&[kind, address, value, flags]: &[u64; 4]| {
            MemoryOperation { kind: kind as u32, address, value, flags: flags as u32 }
        };
        let operations: Vec<_> = bytemuck::cast_slice(&words).iter().map(operation).collect();
        Ok(with_stream(device, stream, |stream| stream.queue_memory_operations(&operations))?)
    }
}

natives! { control_ResourceLease, Runtime;
    fn keepInCapture(env, device: jint, stream: jlong, release: JObject<'local>) -> jboolean {
        let release = runnable::to_closure(env, &release)?;
        Ok(with_stream(device, stream, |stream| stream.keep_in_capture(release))?)
    }

    fn afterWork(env, device: jint, stream: jlong, release: JObject<'local>) {
        let release = runnable::to_closure(env, &release)?;
        Ok(with_stream(device, stream, |stream| stream.after_work(release))?)
    }
}

natives! { control_BudgetWatch, Runtime;
    fn register(env, device: jint, listener: JObject<'local>) -> jlong {
        Ok(WATCHES.add(BudgetWatch::new(Device::get(device)?, runnable::to_consumer(env, &listener)?)?))
    }

    fn unregister(_, _device: jint, watch: jlong) {
        Ok(WATCHES.close(watch)?)
    }
}

natives! { control_NativeCoreDumps, Runtime;
    fn read(env, given: jboolean, device: jint, switches_out: JLongArray<'local>) -> JString<'local> {
        let settings = CoreDumps::of(device_if(given, device)?)?;
        switches_out.set_region(env, 0, &[settings.enabled.into(), settings.with_memory.into()])?;
        Ok(env.new_string(settings.file.to_string_lossy())?)
    }

    fn write(env, given: jboolean, device: jint, enabled: jboolean, file: JByteArray<'local>, with_memory: jboolean) {
        let file = CString::new(text::bytes(env, &file)?).map_err(|_| Error::invalid("a core dump's path has a NUL"))?;
        Ok(CoreDumps { enabled, file, with_memory }.apply(device_if(given, device)?)?)
    }
}

natives! { control_DriverFunctions, Runtime;
    fn lookUp(env, name: JString<'local>, version: jint) -> jlong {
        Ok(System::get()?.function_address(&text::c_name(env, &name)?, version)? as jlong)
    }

    fn current(_) -> jint {
        Ok(System::get()?.current_device()?.map_or(-1, Device::ordinal))
    }

    fn callInContext(env, device: jint, code: JObject<'local>) -> JObject<'local> {
        let call = || env.call_method(&code, jni_str!("call"), jni_sig!("()Ljava/lang/Object;"), &[]);
        Ok(Device::get(device)?.lend_context(call)??.l()?)
    }
}
