//! `com.ibm.cuda.ArenaHold`
//!
//! The JDK holds an arena open for its own native calls, and has no public way for a library to do so. These are the
//! methods that it uses, which JNI can reach. A JDK without them gives an exception, never an unguarded copy.

use jni::objects::JObject;
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use crate::boundary::Result;

fn on_session(env: &mut Env, buffer: &JObject, method: &JNIStr) -> Result<()> {
    let signature = jni_sig!("()Ljdk/internal/foreign/MemorySessionImpl;");
    let session = env.call_method(buffer, jni_str!("session"), signature, &[])?.l()?;
    if !session.is_null() {
        env.call_method(&session, method, jni_sig!("()V"), &[])?;
    }
    Ok(())
}

natives! { ArenaHold, Runtime;
    fn acquire(env, buffer: JObject<'local>) {
        on_session(env, &buffer, jni_str!("acquire0"))
    }

    fn release(env, buffer: JObject<'local>) {
        on_session(env, &buffer, jni_str!("release0"))
    }
}
