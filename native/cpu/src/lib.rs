//! A CUDA driver that runs PTX on the CPU. Nothing links to it: it is loaded like `libcuda`.
//!
//! `exports` is the C boundary, and `api` checks each call's arguments as the real driver does. A call that uses the
//! device becomes a piece of `work`, which a `stream` runs in its turn on the machine of `cuda4j-machine`.

#![allow(non_snake_case)]

mod api;
mod array;
mod attributes;
mod callback;
mod context;
mod driver;
mod error;
mod event;
mod exports;
mod fatbin;
mod function;
mod graph;
mod handles;
mod image;
mod jit;
mod library;
mod linker;
mod module;
mod occupancy;
mod ordered;
#[cfg(target_os = "linux")]
mod paging;
mod pool;
mod queue;
mod settings;
mod stream;
mod texels;
mod texture_limits;
mod transfer;
mod units;
mod work;
