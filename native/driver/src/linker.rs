//! The driver's linker.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Instant;

use cuda4j_abi::*;
use parking_lot::Mutex;

use crate::image::Image;
use crate::jit::{JitSlots, JitUse};
use crate::sys::answer;
use crate::{Device, Error, JitOptions, JitReport, Result};

/// A link in progress. The driver's state is not safe to share, so calls take turns.
pub struct Linker {
    device: &'static Device,
    raw: CUlinkState,
    options: Arc<JitOptions>,
    /// Taken only by `drop`.
    state: Mutex<Option<State>>,
}

/// Everything that the driver may hold a pointer into.
struct State {
    slots: JitSlots,
    input_slots: Vec<JitSlots>,
    linked: Option<Vec<u8>>,
}

impl Linker {
    /// `options` receives the linker's report after every step, whatever the outcome.
    pub fn new(device: &'static Device, options: Arc<JitOptions>) -> Result<Self> {
        let mut slots = JitSlots::new(&options, JitUse::Link);
        let (count, keys, values) = slots.arguments();
        // SAFETY: one handle is written, and the slots are kept until the linker is destroyed.
        let raw = (device.enter(|driver| answer(|raw| unsafe { driver.cuLinkCreate_v2(count, keys, values, raw) })))
            .map_err(|error| error.during("create a linker").with_note(slots.report().error_log))?;
        Ok(Self {
            device,
            raw,
            options,
            state: Mutex::new(Some(State { slots, input_slots: Vec::new(), linked: None })),
        })
    }

    /// Adds an input. `options` serves this input alone, and receives its report.
    pub fn add(&self, kind: CUjitInputType, data: &[u8], name: &CStr, options: Option<Arc<JitOptions>>) -> Result<()> {
        let added = self.step(|state| {
            if state.linked.is_some() {
                return Err(Error::invalid("the link is already complete"));
            }
            let options = options.unwrap_or_default();
            self.check_target(&options)?;
            let mut image = Image::new(data)?;
            let mut slots = JitSlots::new(&options, JitUse::LinkInput);
            let (count, keys, values) = slots.arguments();
            let (before, started) = (state.slots.report(), Instant::now());
            // SAFETY: the linker is alive and locked, the driver copies the image, and the slots are kept below.
            let added = self.device.enter(|driver| unsafe {
                driver.cuLinkAddData_v2(
                    self.raw,
                    kind,
                    image.as_mut_ptr(),
                    image.bytes,
                    name.as_ptr(),
                    count,
                    keys,
                    values,
                )
            });
            // The driver keeps no logs or time for an input, so its share of the link's is worked out here.
            let after = state.slots.report();
            let added_to = |log: &str, earlier: &str| log.strip_prefix(earlier).unwrap_or(log).trim_start().to_owned();
            options.publish(JitReport {
                info_log: added_to(&after.info_log, &before.info_log),
                error_log: added_to(&after.error_log, &before.error_log),
                threads_per_block: slots.report().threads_per_block,
                milliseconds: started.elapsed().as_secs_f32() * 1e3,
            });
            state.input_slots.push(slots);
            added
        });
        added.map_err(|error| error.during(format_args!("add \"{}\" to a link", name.to_string_lossy())))
    }

    fn check_target(&self, input: &JitOptions) -> Result<()> {
        let Some(wanted) = input.target() else { return Ok(()) };
        let target =
            self.options.target().map_or_else(|| self.device.compute_capability().map(i32::cast_unsigned), Ok)?;
        if wanted != target {
            return Err(Error::invalid(format_args!("its target is {wanted}, but the whole link has one, {target}")));
        }
        Ok(())
    }

    /// Finishes the link, and returns an image that [`crate::Module::load`] takes.
    pub fn complete(&self) -> Result<Vec<u8>> {
        let linked = self.step(|state| {
            if state.linked.is_none() {
                let (mut image, mut bytes) = (null_mut(), 0);
                // SAFETY: the linker is alive and locked, and an address and a size are written.
                self.device
                    .enter(|driver| unsafe { driver.cuLinkComplete(self.raw, &raw mut image, &raw mut bytes) })?;
                // SAFETY: the linker owns these bytes until it is destroyed.
                state.linked = (bytes > 0).then(|| unsafe { std::slice::from_raw_parts(image.cast(), bytes) }.to_vec());
            }
            Ok(state.linked.clone().unwrap_or_default())
        });
        linked.map_err(|error| error.during("complete a link"))
    }

    fn step<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut state = self.state.lock();
        let state = state.as_mut().expect("a linker has its state until it is dropped");
        let outcome = work(state);
        self.options.publish(state.slots.report());
        outcome.map_err(|error| self.device.note_what_it_runs(error.with_note(state.slots.report().error_log)))
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        let (raw, state) = (self.raw, self.state.get_mut().take());
        self.device.release(move |driver| {
            let _kept_until_destroyed = state;
            // SAFETY: this was the only owner.
            unsafe { driver.cuLinkDestroy(raw) }
        });
    }
}
