//! What a launch asks for.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// One run of a kernel. The caller checks the shape against the device's limits.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub grid: [u32; 3],
    /// At most 1024 threads in all.
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Laid out as [`crate::KernelInfo::parameters`] says.
    pub arguments: &'a [u8],
    /// Lets every block be resident at once, and gives `grid.sync()` its workspace.
    pub cooperative: bool,
    /// Each thread's stack for recursive calls. Frames that do not recur are always given room.
    pub stack_bytes: u64,
    /// The most that kernels on this device may hold from `malloc`.
    pub heap_bytes: u64,
    /// Whether a race on shared memory is a fault.
    pub check_races: bool,
    pub time_limit: Option<Duration>,
    /// Once this is set, the launch soon returns, leaving its work undone.
    pub stop: Option<&'a AtomicBool>,
    /// Receives the text of each `printf`, from any thread.
    pub print: &'a (dyn Fn(&[u8]) + Sync),
}

impl<'a> Launch<'a> {
    /// A plain launch with a GPU's default limits, whose `printf` output is dropped.
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: &'a [u8]) -> Self {
        Self {
            grid,
            block,
            dynamic_shared_bytes: 0,
            arguments,
            cooperative: false,
            stack_bytes: 1024,
            heap_bytes: 8 << 20,
            check_races: false,
            time_limit: None,
            stop: None,
            print: &|_| {},
        }
    }
}
