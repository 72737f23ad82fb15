//! Code of ours that a graph runs at each launch.

use std::collections::BTreeMap;
use std::ptr::without_provenance_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cuda4j_abi::*;
use parking_lot::Mutex;

use crate::{Device, Result, Stream, callback};

/// The driver gets a key and not an address, so a launch that outlives its function finds nothing.
static FUNCTIONS: Mutex<BTreeMap<usize, Arc<dyn Fn() + Send + Sync>>> = Mutex::new(BTreeMap::new());
static NEXT_KEY: AtomicUsize = AtomicUsize::new(1);

/// A host function in a graph. Dropping it waits for every device, where a launch may still be about to run it.
pub struct HostFunction {
    device: &'static Device,
    key: Option<Key>,
}

/// Keeps a function in [`FUNCTIONS`].
struct Key(usize);

impl HostFunction {
    /// Adds `function` to the graph that `stream` is being captured into.
    pub fn capture(stream: &Stream, function: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let key = Key(NEXT_KEY.fetch_add(1, Relaxed));
        FUNCTIONS.lock().insert(key.0, Arc::new(function));
        let data = without_provenance_mut(key.0);
        // SAFETY: the stream is alive, and `run` never follows its data.
        stream.device.enter(|driver| unsafe { driver.cuLaunchHostFunc(stream.raw, Some(run), data) })?;
        Ok(Self { device: stream.device, key: Some(key) })
    }
}

extern "C" fn run(key: *mut c_void) {
    let function = FUNCTIONS.lock().get(&key.addr()).cloned();
    callback::run_inside(|| function.into_iter().for_each(|function| function()));
}

impl Drop for Key {
    fn drop(&mut self) {
        let _dropped_after_the_lock = FUNCTIONS.lock().remove(&self.0);
    }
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
