//! Links PTX and executes it on the CPU, checking every access.
//!
//! A [`Memory`] is the address space that all devices share. [`Unit::parse`] reads one PTX text, [`Module::load`]
//! links units and decodes them, and [`Kernel::launch`] runs a grid to its end on the calling thread and helpers.
#![allow(dead_code)]

mod error;
mod launch;
mod memory;
mod module;

pub use error::{Fault, FaultKind, LoadError, LoadErrorKind};
pub use launch::Launch;
pub use memory::{AllocationInfo, AllocationKind, Memory, MemoryError};
pub use module::{Global, Kernel, KernelInfo, Module, NEWEST_PTX_VERSION, Parameter, Unit};
