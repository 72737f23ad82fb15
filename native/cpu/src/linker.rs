//! Links several PTX inputs into one image that loads as a module.

use crate::context::Context;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::image::{self, Source};
use crate::jit::JitOptions;
use crate::module;
use cuda4j_abi::*;
use cuda4j_machine::{LoadError, LoadErrorKind, Module, Unit};
use std::time::Instant;

pub struct Linker {
    context: &'static Context,
    /// Their logs and wall time add up over all steps.
    options: JitOptions,
    sources: Vec<Source>,
    units: Vec<Unit>,
    output: Option<Vec<u8>>,
}

impl Linker {
    pub fn new(context: &'static Context, options: JitOptions) -> Self {
        Linker { context, options, sources: Vec::new(), units: Vec::new(), output: None }
    }

    /// Adds an input. One that is bad in itself leaves the linker as it was; one that repeats a name dooms the link.
    pub fn add(&mut self, driver: &Driver, kind: CUjitInputType, name: &str, image: &[u8], verbose: bool) -> Result {
        let start = Instant::now();
        let added = self.take(kind, name, image, driver.settings.capability);
        let info = added.as_ref().map(|names| format!("info    : {name} defines {}", names.join(", ")));
        let info = info.ok().filter(|_| verbose || self.options.verbose).unwrap_or_default();
        self.options.report(start.elapsed(), &info, added.as_ref().err());
        added.map(drop)
    }

    /// Gives the names of the input's functions.
    fn take(&mut self, kind: CUjitInputType, name: &str, image: &[u8], capability: u32) -> Result<Vec<String>> {
        let sources = image::linker_sources(kind, name, image, capability)?;
        let units = sources.iter().map(|source| source.parse(capability)).collect::<Result<Vec<_>>>()?;
        units.iter().try_for_each(Unit::check)?;
        let names = units.iter().flat_map(Unit::function_names).map(String::from).collect();
        self.units.extend(units);
        self.sources.extend(sources);
        Unit::check_distinct(&self.units).map_err(link_error)?;
        Ok(names)
    }

    /// The linked image, which stays where it is until the linker is destroyed.
    pub fn complete(&mut self, driver: &Driver) -> Result<&mut [u8]> {
        if self.output.is_none() {
            // Loading is what finds unresolved names.
            let start = Instant::now();
            let linked = Module::load(&driver.memory, self.context.device, &self.units).map_err(link_error);
            let info = linked.as_ref().ok().filter(|_| self.options.verbose).map(module::describe).unwrap_or_default();
            self.options.report(start.elapsed(), &info, linked.as_ref().err());
            linked?;
        }
        Ok(self.output.get_or_insert_with(|| image::join_linked(&self.sources)))
    }
}

/// The real driver has no status for names that do not match up.
fn link_error(error: LoadError) -> Error {
    match error.kind {
        LoadErrorKind::Unresolved | LoadErrorKind::Duplicate => Error::new(CUDA_ERROR_UNKNOWN, error.to_string()),
        _ => error.into(),
    }
}
