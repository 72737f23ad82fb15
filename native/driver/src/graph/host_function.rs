//! Code of ours that a graph runs at each launch.

use std::mem::ManuallyDrop;

use cuda4j_abi::*;

use crate::{Result, Stream, callback};

type Function = Box<dyn Fn() + Send + Sync>;

/// A host function in a graph. Dropping it waits for the device, where a launch may still be about to run it.
pub struct HostFunction {
    device: &'static crate::Device,
    function: ManuallyDrop<Box<Function>>,
}

impl HostFunction {
    /// Adds `function` to the graph that `stream` is being captured into.
    ///
    /// # Safety
    /// The result outlives every launch of that graph, and of its copies.
    pub unsafe fn capture(stream: &Stream, function: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let function: Box<Function> = Box::new(Box::new(function));
        let address = std::ptr::from_ref::<Function>(&function).cast_mut().cast();
        // SAFETY: the stream is alive, and the caller's promise keeps the function where it is.
        stream.device.enter(|driver| unsafe { driver.cuLaunchHostFunc(stream.raw, Some(run), address) })?;
        Ok(Self { device: stream.device, function: ManuallyDrop::new(function) })
    }
}

unsafe extern "C" fn run(function: *mut c_void) {
    // SAFETY: `capture` passed a `Function`, which is still alive.
    callback::run_inside(unsafe { &*function.cast::<Function>() });
}

impl Drop for HostFunction {
    fn drop(&mut self) {
        // SAFETY: this is the last use of the field.
        let (device, function) = (self.device, unsafe { ManuallyDrop::take(&mut self.function) });
        callback::outside(move || match device.synchronize() {
            // Launches may be pending, and a leak is better than a call into freed memory.
            Err(error) if !error.is_fatal() => std::mem::forget(function),
            _ => drop(function),
        });
    }
}
