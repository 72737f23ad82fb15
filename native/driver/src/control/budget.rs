//! The driver's notice that the process has more device memory than the system allots it.

use std::collections::BTreeMap;
use std::ptr::without_provenance_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cuda4j_abi::*;
use parking_lot::Mutex;

use crate::sys::answer;
use crate::{Device, Result, callback};

type Listener = Arc<dyn Fn(u64) + Send + Sync>;

/// The driver gets a key and not an address, so a notice that races with a drop finds nothing.
static LISTENERS: Mutex<BTreeMap<usize, Listener>> = Mutex::new(BTreeMap::new());
static NEXT_KEY: AtomicUsize = AtomicUsize::new(1);

/// Passes on the excess, in bytes, until it is dropped.
pub struct BudgetWatch {
    device: &'static Device,
    raw: CUasyncCallbackHandle,
    key: usize,
}

impl BudgetWatch {
    pub fn new(device: &'static Device, listener: impl Fn(u64) + Send + Sync + 'static) -> Result<Self> {
        let key = NEXT_KEY.fetch_add(1, Relaxed);
        // A notice may come before the driver has answered.
        LISTENERS.lock().insert(key, Arc::new(listener));
        let raw = device.enter(|driver| {
            // SAFETY: `notify` never follows its data, and one handle is written.
            answer(|raw| unsafe {
                driver.cuDeviceRegisterAsyncNotification(device.raw, Some(notify), without_provenance_mut(key), raw)
            })
        });
        let raw = raw.map_err(|error| {
            let _listener = LISTENERS.lock().remove(&key);
            error.during(format_args!("watch the memory budget of {device}"))
        })?;
        Ok(Self { device, raw, key })
    }
}

unsafe extern "C" fn notify(notice: *mut CUasyncNotificationInfo, key: *mut c_void, _: CUasyncCallbackHandle) {
    // SAFETY: the driver lends a notice for the call.
    let notice = unsafe { *notice };
    let listener = LISTENERS.lock().get(&key.addr()).cloned();
    if let Some(listener) = listener.filter(|_| notice.r#type == CU_ASYNC_NOTIFICATION_TYPE_OVER_BUDGET) {
        callback::run_inside(|| listener(notice.info__overBudget__bytesOverBudget));
    }
}

impl Drop for BudgetWatch {
    fn drop(&mut self) {
        let (device, raw) = (self.device.raw, self.raw);
        let _listener = LISTENERS.lock().remove(&self.key);
        // SAFETY: this was the only owner.
        self.device.release(move |driver| unsafe { driver.cuDeviceUnregisterAsyncNotification(device, raw) });
    }
}
