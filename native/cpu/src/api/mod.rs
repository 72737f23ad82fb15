//! The driver's functions, under their C names and in the groups of `cuda.h`, which documents them.
//!
//! A function here is `unsafe` when it follows a pointer of the caller's; it asks what `cuda.h` asks of that pointer.

mod array;
mod capture;
mod context;
mod copy;
mod device;
mod event;
mod fill;
mod graph;
mod identity;
mod kernel;
mod library;
mod linker;
mod memory;
mod module;
mod occupancy;
mod pool;
mod setup;
mod stream;
mod texture;
#[cfg(target_os = "linux")]
mod vmm;

pub use identity::*;
#[cfg(target_os = "linux")]
pub use vmm::*;

pub use self::{array::*, texture::*};
pub use self::{
    capture::*, context::*, copy::*, device::*, event::*, fill::*, graph::*, kernel::*, library::*, linker::*,
    memory::*, module::*, occupancy::*, pool::*, setup::*, stream::*,
};

use crate::driver::{driver, healthy_context};
use crate::error::{Error, Result, check_enum, check_flags};
use crate::exports::{Out, Text};
use cuda4j_abi::*;

/// Copies a value that the caller passes by address.
unsafe fn read<T>(what: &str, pointer: *const T) -> Result<T> {
    check_not_null(what, pointer)?;
    // SAFETY: the caller passes a value there.
    Ok(unsafe { pointer.read_unaligned() })
}

fn check_not_null<T>(what: &str, pointer: *const T) -> Result {
    if pointer.is_null() { Err(Error::invalid_value(format!("{what} is null"))) } else { Ok(()) }
}
