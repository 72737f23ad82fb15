//! `com.ibm.cuda.ArenaHold`
//!
//! The JDK holds an arena open for its own native calls, and has no public way for a library to do so. These are the
//! methods that it uses, which JNI can reach. A JDK without them gives an exception, never an unguarded copy.

use jni::objects::{JMethodID, JObject};
use jni::signature::{Primitive, ReturnType};
use jni::sys::jboolean;
use jni::{Env, jni_sig, jni_str};
use once_cell::sync::OnceCell;

use crate::boundary::Result;

/// Finding them by name would take a fifth of a small copy's time.
struct Methods {
    session: JMethodID,
    acquire: JMethodID,
    release: JMethodID,
}

fn find_methods(env: &mut Env) -> Result<Methods> {
    let buffer = env.find_class(jni_str!("java/nio/Buffer"))?;
    let session = env.find_class(jni_str!("jdk/internal/foreign/MemorySessionImpl"))?;
    let gives_session = jni_sig!("()Ljdk/internal/foreign/MemorySessionImpl;");
    Ok(Methods {
        session: env.get_method_id(&buffer, jni_str!("session"), gives_session)?,
        acquire: env.get_method_id(&session, jni_str!("acquire0"), jni_sig!("()V"))?,
        release: env.get_method_id(&session, jni_str!("release0"), jni_sig!("()V"))?,
    })
}

/// False if the buffer belongs to no arena.
fn on_session(env: &mut Env, buffer: &JObject, choose: fn(&Methods) -> JMethodID) -> Result<bool> {
    static METHODS: OnceCell<Methods> = OnceCell::new();
    let methods = METHODS.get_or_try_init(|| find_methods(env))?;
    if buffer.is_null() {
        return Err(jni::errors::Error::NullPtr("buffer").into());
    }
    // SAFETY: the object is a `Buffer`, whose class is never unloaded, and the method takes nothing and gives a session.
    let session = unsafe { env.call_method_unchecked(buffer, methods.session, ReturnType::Object, &[]) }?.l()?;
    if !session.is_null() {
        // SAFETY: likewise for the session, whose methods take and give nothing.
        unsafe { env.call_method_unchecked(&session, choose(methods), ReturnType::Primitive(Primitive::Void), &[]) }?;
    }
    Ok(!session.is_null())
}

natives! { ArenaHold, Runtime;
    fn acquire(env, buffer: JObject<'local>) -> jboolean {
        on_session(env, &buffer, |methods| methods.acquire)
    }

    fn release(env, buffer: JObject<'local>) {
        on_session(env, &buffer, |methods| methods.release).map(drop)
    }
}
