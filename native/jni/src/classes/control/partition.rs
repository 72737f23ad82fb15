//! `com.ibm.cuda.control.CudaPartition`

use cuda4j_driver::Device;
use cuda4j_driver::control::Partition;
use jni::objects::JLongArray;
use jni::sys::{jboolean, jint, jlong};

use crate::classes::event::EVENTS;
use crate::classes::stream::{STREAMS, with_stream};
use crate::handles::Handles;
use crate::numbers::new_longs;

static PARTITIONS: Handles<Partition> = Handles::new("partition");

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
