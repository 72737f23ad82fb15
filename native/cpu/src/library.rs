//! A library is one module on each device, all loaded at once.

use crate::driver::Driver;
use crate::error::Result;
use crate::jit::JitOptions;
use crate::module::{Module, Symbols};

pub struct Library {
    /// The handle of its module on each device.
    pub modules: Vec<usize>,
    pub kernels: Symbols,
}

/// The handle of a kernel's function on each device.
pub struct LibraryKernel(pub Vec<usize>);

impl Library {
    pub fn load(driver: &'static Driver, image: &[u8], options: &mut JitOptions) -> Result<Self> {
        let mut modules: Vec<Module> = Vec::new();
        for context in &driver.contexts {
            modules.push(Module::load_beside(modules.first(), driver, context, image, options)?);
        }
        let kernels = modules[0].functions.map(|name| {
            let functions = modules.iter().map(|module| module.functions.get(name)).collect::<Result<_>>()?;
            Ok(driver.kernels.insert(LibraryKernel(functions)))
        })?;
        Ok(Library { modules: modules.into_iter().map(|module| driver.modules.insert(module)).collect(), kernels })
    }
}
