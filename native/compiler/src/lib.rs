//! Run-time compilation of CUDA C++: finding NVRTC and nvJitLink, compiling, linking, caching, and reading the
//! resulting images. Nothing here needs a GPU or a driver.

mod cache;
mod compile;
mod dependencies;
mod directives;
mod error;
pub mod image;
mod jitlink;
mod link;
pub mod names;
mod nvrtc;
mod os;
mod standard;
mod supplements;
mod toolkit;
mod unit;

pub use cache::Cache;
pub use compile::{Compilation, Format, Output, Target};
pub use error::{Error, Result};
pub use link::{Link, LinkInput};
pub use toolkit::Toolkit;
pub use unit::{SourceFile, Unit};
