//! The CUDA driver as safe Rust. [`sys`] holds the one table of driver functions; every other module owns one kind
//! of resource, which keeps alive what it depends on and is released when dropped. Nothing here knows JNI.

mod arguments;
mod callback;
mod device;
mod error;
mod event;
mod function;
pub mod graph;
mod idle;
mod image;
mod jit;
mod launch;
mod launch_config;
mod library;
mod linker;
mod memory;
mod module;
mod occupancy;
mod pinned;
mod pool;
mod queries;
pub mod settings;
pub mod sharing;
pub mod staging;
mod stream;
mod sys;
mod system;
mod transfer;
pub mod vmm;

pub use arguments::Arguments;
pub use device::Device;
pub use error::{Error, Result};
pub use event::Event;
pub use function::{Function, Parameter};
pub use jit::{JitOptions, JitReport};
pub use launch_config::{LaunchAttribute, LaunchShape};
pub use library::Library;
pub use linker::Linker;
pub use memory::{DeviceMemory, FillValue};
pub use module::Module;
pub use pinned::{PinnedMemory, RegisteredMemory};
pub use pool::{Pool, PooledMemory};
pub use queries::PointerInfo;
pub use stream::Stream;
pub use system::System;
pub use transfer::Pitched;
