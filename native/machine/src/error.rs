//! Why a module does not load, and why a kernel stops.

/// The cause of a [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadErrorKind {
    /// The text is not valid PTX, or is past a limit.
    Syntax,
    /// The `.version` is newer than [`crate::NEWEST_PTX_VERSION`].
    VersionTooNew,
    /// The `.target` needs a higher compute capability.
    TargetTooNew,
    /// The PTX uses 32-bit addresses.
    AddressSize,
    /// Something `.extern` is used, and no unit defines it.
    Unresolved,
    /// Two units define the same visible name.
    Duplicate,
    /// The PTX may be valid, but uses something this machine lacks.
    Unsupported,
    /// The module's variables do not fit in memory.
    OutOfMemory,
}

/// PTX that cannot be loaded.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{unit}, line {line}: {reason}")]
pub struct LoadError {
    pub kind: LoadErrorKind,
    /// The name given to [`crate::Unit::parse`].
    pub unit: String,
    /// Counted from 1.
    pub line: u32,
    pub reason: String,
}

/// The cause of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An access out of bounds, after a free, to a constant, or to another device's memory; or a bad `free`.
    IllegalAddress,
    Misaligned,
    /// An atomic operation on a state space that has none.
    InvalidAddressSpace,
    /// An indirect call or branch to something that is not a fitting target.
    InvalidProgramCounter,
    /// An operand that the instruction does not allow, such as barrier 16.
    IllegalInstruction,
    StackOverflow,
    /// A barrier or warp operation that can never complete.
    Deadlock,
    Assert,
    Trap,
    Timeout,
    Race,
    Uninitialized,
    /// The host has no memory left for the blocks in flight.
    OutOfMemory,
}

/// What stopped a kernel. The message names the kernel, block, thread and line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
}
