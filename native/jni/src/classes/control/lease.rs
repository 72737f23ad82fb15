//! `com.ibm.cuda.control.ResourceLease`

use jni::objects::JObject;
use jni::sys::{jboolean, jint, jlong};

use crate::classes::stream::with_stream;
use crate::runnable;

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
