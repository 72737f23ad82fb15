//! Links several PTX inputs into one image that loads as a module.

use crate::context::Context;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::image::{self, Source};
use crate::jit::JitOptions;
use crate::module;
use cuda4j_machine::{Module, Unit};
use std::time::Instant;

pub struct Linker {
    context: &'static Context,
    /// Those given at the start, which hear of every step.
    options: JitOptions,
    sources: Vec<Source>,
    units: Vec<Unit>,
    output: Option<Vec<u8>>,
}

impl Linker {
    pub fn new(context: &'static Context, options: JitOptions) -> Self {
        Linker { context, options, sources: Vec::new(), units: Vec::new(), output: None }
    }

    /// Adds an input. If it is refused, the linker is as it was.
    pub fn add(&mut self, driver: &Driver, name: &str, image: &[u8], mut options: JitOptions) -> Result {
        let (start, capability) = (Instant::now(), driver.settings.capability);
        let added = self.options.check_target(capability).and(options.check_target(capability)).and_then(|()| {
            let sources = image::sources(name, image, capability)?;
            self.units.extend(sources.iter().map(|source| source.parse(capability)).collect::<Result<Vec<_>>>()?);
            self.sources.extend(sources);
            Ok(())
        });
        let info = if added.is_ok() { format!("info    : added {name}") } else { String::new() };
        for options in [&mut self.options, &mut options] {
            options.report(start.elapsed(), &info, added.as_ref().err());
        }
        added
    }

    /// The linked image, which stays where it is until the linker is destroyed.
    pub fn complete(&mut self, driver: &Driver) -> Result<&mut [u8]> {
        if self.output.is_none() {
            // Loading is what finds unresolved and duplicate names.
            let start = Instant::now();
            let linked = Module::load(&driver.memory, self.context.device, &self.units).map_err(Error::from);
            let info = linked.as_ref().map(module::describe).unwrap_or_default();
            self.options.report(start.elapsed(), &info, linked.as_ref().err());
            linked?;
        }
        Ok(self.output.get_or_insert_with(|| image::join_linked(&self.sources)))
    }
}
