//! `libcuda4j29`: the native methods of `com.ibm.cuda`. [`classes`] has one file for each Java class; the other
//! modules are the conversions that those share.

#[macro_use]
mod boundary;

mod array;
mod classes;
mod direct;
mod enums;
mod error_codes;
mod exception;
mod handles;
mod launch;
mod numbers;
mod on_load;
mod runnable;
#[cfg(test)]
mod signatures;
mod text;
mod tracing;
