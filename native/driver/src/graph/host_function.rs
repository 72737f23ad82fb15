//! Code of ours that a graph runs at each launch.

use cuda4j_abi::*;

use crate::callback::{Key, Registry};
use crate::{Device, Result, Stream};

static FUNCTIONS: Registry<()> = Registry::new();

/// A host function in a graph. Dropping it waits for every device, where a launch may still be about to run it.
pub struct HostFunction {
    device: &'static Device,
    key: Option<Key<()>>,
}

impl HostFunction {
    /// Adds `function` to the graph that `stream` is being captured into.
    pub fn capture(stream: &Stream, function: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let key = FUNCTIONS.add(move |()| function());
        // SAFETY: the stream is alive, and `run` never follows its data.
        stream.device.enter(|driver| unsafe { driver.cuLaunchHostFunc(stream.raw, Some(run), key.user_data()) })?;
        Ok(Self { device: stream.device, key: Some(key) })
    }
}

extern "C" fn run(key: *mut c_void) {
    FUNCTIONS.run(key, ());
}

impl Drop for HostFunction {
    fn drop(&mut self) {
        let key = self.key.take();
        self.device.release_when_idle(move |_| {
            drop(key);
            Ok(())
        });
    }
}
