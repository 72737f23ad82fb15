//! The one wrapper around every native method. Errors and panics leave it as Java exceptions.

use std::any::Any;

use jni::{Env, EnvUnowned, Outcome};

use crate::error_codes::Numbering;
use crate::exception;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a native method failed.
#[derive(Debug)]
pub enum Failure {
    Cuda(cuda4j_driver::Error),
    Compiler(cuda4j_compiler::Error),
    Jni(jni::errors::Error),
    Panic(String),
}

impl From<cuda4j_driver::Error> for Failure {
    fn from(error: cuda4j_driver::Error) -> Self {
        Self::Cuda(error)
    }
}

impl From<cuda4j_compiler::Error> for Failure {
    fn from(error: cuda4j_compiler::Error) -> Self {
        Self::Compiler(error)
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Self::Jni(error)
    }
}

/// Defines static native methods of one class. The class is named as in a JNI symbol, after `com_ibm_cuda_`, and is
/// followed by the [`Numbering`] of its error codes. Each body gives a [`Result`].
macro_rules! natives {
    ($class:ident, $numbering:ident; $(fn $name:ident($env:pat $(, $argument:ident: $type:ty)* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        #[allow(non_snake_case)]
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[unsafe(export_name = concat!("Java_com_ibm_cuda_", stringify!($class), "_", stringify!($name)))]
            #[allow(clippy::too_many_arguments)]
            extern "system" fn entry<'local>(
                env: jni::EnvUnowned<'local>,
                _class: jni::objects::JClass<'local>,
                $($argument: $type),*
            ) $(-> $result)? {
                $crate::boundary::run(env, $crate::error_codes::Numbering::$numbering, |$env| $body)
            }

            #[test]
            fn matches_its_java_declaration() {
                let (class, name) = (stringify!($class), stringify!($name));
                $crate::signatures::assert_declared(class, name, &[$(stringify!($type)),*], stringify!($($result)?));
            }
        }
    )*};
}

#[inline]
pub fn run<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    numbering: Numbering,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    if cuda4j_driver::trace::is_on() {
        crate::tracing::introduce_thread(&mut env);
    }
    let failure = match env.with_env(body).into_outcome() {
        Outcome::Ok(value) => return value,
        Outcome::Err(failure) => failure,
        Outcome::Panic(payload) => Failure::Panic(panic_message(payload.as_ref())),
    };
    // Throwing gives an error whether it worked or not, and nothing more can be done in either case.
    let _ = env.with_env(|env| exception::throw(env, failure, numbering));
    T::default()
}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    text.unwrap_or("no message").to_owned()
}
