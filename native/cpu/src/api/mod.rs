//! The driver's functions, under their C names and in the groups of `cuda.h`, which documents them.
//!
//! A function here is `unsafe` when it follows a pointer of the caller's; it asks what `cuda.h` asks of that pointer.

mod context;
mod copy;
mod device;
mod event;
mod kernel;
mod linker;
mod memory;
mod module;
mod setup;
mod stream;

pub use self::{
    context::*, copy::*, device::*, event::*, kernel::*, linker::*, memory::*, module::*, setup::*, stream::*,
};

use crate::driver::{driver, healthy_context};
use crate::error::{Error, Result, check_enum, check_flags};
use crate::exports::{Out, Text};
use cuda4j_abi::*;

fn check_not_null<T>(what: &str, pointer: *const T) -> Result {
    if pointer.is_null() { Err(Error::invalid_value(format!("{what} is null"))) } else { Ok(()) }
}
