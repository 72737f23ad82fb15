//! Control over how a device and its streams run their work, as opposed to the work itself.

mod budget;
mod context;
mod core_dumps;
mod partition;
mod stream;
mod user_object;

pub use budget::BudgetWatch;
pub use core_dumps::CoreDumps;
pub use partition::Partition;
pub use stream::{MemoryOperation, PersistingWindow};
