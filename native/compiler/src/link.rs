//! One link: the cache first, then nvJitLink.

use crate::cache::Key;
use crate::dependencies::Dependencies;
use crate::output::capability;
use crate::toolkit::identity;
use crate::{Cache, Error, Format, LinkInput, Output, Result, Toolkit, image, names, supplements};
use serde::Serialize;
use std::collections::HashMap;

#[derive(Debug, Serialize)]
pub struct Link {
    pub inputs: Vec<LinkInput>,
    /// A cubin, or PTX if every input is LTO-IR.
    pub format: Format,
    /// Without its prefix, such as `90a`.
    pub architecture: String,
    pub flags: Vec<String>,
    pub device_runtime: bool,
}

impl Link {
    pub fn run(&self, toolkit: &Toolkit, cache: Option<&Cache>) -> Result<Output> {
        let runtime = self.device_runtime.then(|| toolkit.device_runtime_library()).transpose()?;
        let key = Key::of(&("link", identity(&toolkit.linker_library()?), runtime.as_deref().map(identity), self));
        let entry = cache.zip(key);
        if let Some(output) = entry.as_ref().and_then(|(cache, key)| cache.get(key)) {
            return Ok(output);
        }

        let mut flags = vec![format!("-arch=sm_{}", self.architecture)];
        if self.inputs.iter().any(|input| image::format(&input.code) == Format::LtoIr) {
            flags.push("-lto".into());
        }
        if self.format == Format::Ptx {
            flags.push("-ptx".into());
        }
        flags.extend(self.flags.iter().cloned());
        let linked = self
            .check_inputs()
            .and_then(|()| toolkit.jit_link()?.link(&self.inputs, runtime.as_deref(), &flags, self.format));
        let (code, log) = linked.map_err(|error| self.explain(error))?;
        let (format, architecture) = (self.format, self.architecture.clone());
        let output = Output { format, architecture, code, log, lowered_names: Vec::new(), cached: false };
        if let Some((cache, key)) = entry {
            cache.put(&key, &Dependencies::default(), &output);
        }
        Ok(output)
    }

    /// Catches what nvJitLink handles badly. It prints a duplicate to the standard error stream and then succeeds, and
    /// a cubin for another architecture jams it.
    fn check_inputs(&self) -> Result<()> {
        let target = capability(&self.architecture);
        let mut owners = HashMap::new();
        for LinkInput { name, code } in &self.inputs {
            let contents = image::read(code).unwrap_or_default();
            let built = contents.architecture.as_deref().map_or(target, capability);
            if image::format(code) == Format::Cubin && (built / 10 != target / 10 || built > target) {
                return Err(Error::Rejected(format!("error: {name} is a cubin for sm_{built}, not for sm_{target}")));
            }
            for symbol in contents.definitions {
                if let Some(first) = owners.insert(symbol.clone(), name) {
                    return Err(Error::Rejected(format!("error: '{symbol}' is defined in both {first} and {name}")));
                }
            }
        }
        Ok(())
    }

    fn explain(&self, error: Error) -> Error {
        let Error::Rejected(log) = error else { return error };
        let mut log = names::demangle_log(&log);
        if !self.device_runtime && ["'cuda", "'__cuda"].iter().any(|sign| log.contains(sign)) {
            log = format!("{log}\nnote: {}", supplements::DEVICE_RUNTIME_ADVICE);
        }
        Error::Rejected(log)
    }
}
