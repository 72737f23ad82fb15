//! The driver's linker.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Arc;

use cuda4j_abi::*;
use parking_lot::Mutex;

use crate::image::Image;
use crate::jit::JitSlots;
use crate::sys::answer;
use crate::{Device, Error, JitOptions, Result};

/// A link in progress. The driver's state is not safe to share, so calls take turns.
pub struct Linker {
    device: &'static Device,
    raw: CUlinkState,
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
        let mut slots = JitSlots::new(options);
        let (count, keys, values) = slots.arguments();
        // SAFETY: one handle is written, and the slots are kept until the linker is destroyed.
        let raw = (device.enter(|driver| answer(|raw| unsafe { driver.cuLinkCreate_v2(count, keys, values, raw) })))
            .map_err(|error| error.during("create a linker").with_note(slots.error_log()))?;
        Ok(Self { device, raw, state: Mutex::new(Some(State { slots, input_slots: Vec::new(), linked: None })) })
    }

    /// Adds an input. `options` serves this input alone, and receives its report.
    pub fn add(&self, kind: CUjitInputType, data: &[u8], name: &CStr, options: Option<Arc<JitOptions>>) -> Result<()> {
        let added = self.step(|state| {
            if state.linked.is_some() {
                return Err(Error::invalid("the link is already complete"));
            }
            let mut image = Image::new(data)?;
            let mut slots = options.map(JitSlots::new);
            let (count, keys, values) = slots.as_mut().map_or((0, null_mut(), null_mut()), JitSlots::arguments);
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
            let log = slots.iter().inspect(|slots| slots.publish()).map(JitSlots::error_log).collect::<String>();
            state.input_slots.extend(slots);
            added.map_err(|error| error.with_note(log))
        });
        added.map_err(|error| error.during(format_args!("add \"{}\" to a link", name.to_string_lossy())))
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
        state.slots.publish();
        outcome.map_err(|error| self.device.note_what_it_runs(error.with_note(state.slots.error_log())))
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
