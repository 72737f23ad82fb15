//! `com.ibm.cuda.CudaEvent`

use cuda4j_abi::{CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING, CU_EVENT_INTERPROCESS};
use cuda4j_driver::{Device, Event};
use jni::sys::{jfloat, jint, jlong};

use super::stream::with_stream;
use crate::enums;
use crate::error_codes::query_code;
use crate::handles::Handles;

pub static EVENTS: Handles<Event> = Handles::new("event");

natives! { CudaEvent, Runtime;
    fn create(_, device: jint, flags: jint) -> jlong {
        let flags = enums::flags("event", flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS)?;
        Ok(EVENTS.add(Event::new(Device::get(device)?, flags)?))
    }

    fn destroy(_, _device: jint, event: jlong) {
        Ok(EVENTS.close(event)?)
    }

    fn elapsedTimeSince(_, later: jlong, earlier: jlong) -> jfloat {
        Ok(EVENTS.get(later)?.milliseconds_since(&*EVENTS.get(earlier)?)?)
    }

    fn nativeHandle(_, event: jlong) -> jlong {
        Ok(EVENTS.get(event)?.raw().0 as jlong)
    }

    fn query(_, event: jlong) -> jint {
        Ok(query_code(EVENTS.get(event).and_then(|event| event.query())))
    }

    fn record(_, device: jint, stream: jlong, event: jlong) {
        Ok(with_stream(device, stream, |stream| EVENTS.get(event)?.record(stream))?)
    }

    fn synchronize(_, event: jlong) {
        Ok(EVENTS.get(event)?.synchronize()?)
    }
}
