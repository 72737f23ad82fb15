//! Parsed units, loaded modules and their kernels.
#![allow(unused_variables)]

use crate::{Fault, Launch, LoadError, LoadErrorKind, Memory};
use std::sync::Arc;

/// The newest PTX ISA version that loads, as major and minor.
pub const NEWEST_PTX_VERSION: (u32, u32) = (9, 0);

/// One PTX text, parsed and found fit for a device. Cheap to clone.
#[derive(Clone)]
pub struct Unit {}

impl Unit {
    /// Parses `text` for a device of the given `capability` (75 for 7.5). Errors cite `name`.
    pub fn parse(name: &str, text: &[u8], capability: u32) -> Result<Self, LoadError> {
        let reason = "PTX cannot be parsed yet".into();
        Err(LoadError { kind: LoadErrorKind::Unsupported, unit: name.into(), line: 1, reason })
    }
}

/// A `.global` or `.const` variable of a module.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

/// Where a kernel's parameter lies in [`Launch::arguments`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub offset: u32,
    pub size: u32,
}

/// What a kernel takes and needs.
#[derive(Clone, Debug)]
pub struct KernelInfo {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub parameter_bytes: u32,
    /// Static shared memory, that of the functions it calls included.
    pub shared_bytes: u32,
    /// The module's `.const` variables.
    pub constant_bytes: u32,
    pub local_bytes: u32,
    /// An estimate, from 1 to 64, so that any block size fits.
    pub registers: u32,
    /// From `.maxntid`.
    pub max_threads: Option<u32>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// The `.target`: 75 for `sm_75`.
    pub target: u32,
}

/// Linked and decoded PTX. Cheap to clone; its variables are freed with the last clone and kernel.
#[derive(Clone)]
pub struct Module {}

impl Module {
    /// Links `units`, allocates and initialises their variables on `device`, and decodes every function.
    pub fn load(memory: &Arc<Memory>, device: u32, units: &[Unit]) -> Result<Self, LoadError> {
        Ok(Self {})
    }

    pub fn kernels(&self) -> Vec<Kernel> {
        Vec::new()
    }

    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        None
    }

    pub fn globals(&self) -> &[Global] {
        &[]
    }

    /// The names of the `.texref` variables.
    pub fn textures(&self) -> &[String] {
        &[]
    }

    /// The names of the `.surfref` variables.
    pub fn surfaces(&self) -> &[String] {
        &[]
    }
}

/// An entry point. Cheap to clone, and keeps its module alive.
#[derive(Clone)]
pub struct Kernel(Arc<KernelInfo>);

impl Kernel {
    pub fn info(&self) -> &KernelInfo {
        &self.0
    }

    /// Runs the grid on the module's device, and returns when it has ended. Launches may run side by side.
    pub fn launch(&self, launch: &Launch) -> Result<(), Fault> {
        Ok(())
    }
}
