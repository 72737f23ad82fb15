//! A device's default and current pools, and the devices and processes that may use a pool.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuda4j_abi::*;
use parking_lot::Mutex;

use super::Pool;
use crate::sharing::Descriptor;
use crate::sys::answer;
use crate::{Device, Result};

/// The pool that was last made current on each device, which is kept so that the driver's answer is never stale.
static CURRENT: Mutex<BTreeMap<i32, Arc<Pool>>> = Mutex::new(BTreeMap::new());

impl Pool {
    /// A pool whose allocations other processes can import.
    pub fn shareable(device: &'static Device) -> Result<Arc<Self>> {
        device.require(CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES)?;
        Self::with_handles(device, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    }

    /// Another process's pool, from which nothing can be allocated here.
    pub(crate) fn import(device: &'static Device, descriptor: &Descriptor) -> Result<Self> {
        let (shared, kind) = (descriptor.number() as usize as *mut c_void, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
        // SAFETY: the descriptor is open, and one handle is written.
        let raw = device
            .enter(|driver| answer(|raw| unsafe { driver.cuMemPoolImportFromShareableHandle(raw, shared, kind, 0) }));
        Ok(Self { device, raw: raw?, owned: true })
    }

    /// Maps an allocation of an imported pool.
    pub(crate) fn import_allocation(&self, mut token: CUmemPoolPtrExportData) -> Result<CUdeviceptr> {
        self.device.enter(|driver| {
            // SAFETY: the pool is alive, the token is read, and one address is written.
            answer(|address| unsafe { driver.cuMemPoolImportPointer(address, self.raw, &raw mut token) })
        })
    }

    pub fn default_of(device: &'static Device) -> Result<Arc<Self>> {
        // SAFETY: writes one handle, of a pool that cannot be destroyed.
        let raw = device.enter(|driver| answer(|raw| unsafe { driver.cuDeviceGetDefaultMemPool(raw, device.raw) }))?;
        Ok(Arc::new(Self { device, raw, owned: false }))
    }

    pub fn current_of(device: &'static Device) -> Result<Arc<Self>> {
        device.context()?;
        let current = CURRENT.lock();
        // SAFETY: writes one handle.
        let raw = device.enter(|driver| answer(|raw| unsafe { driver.cuDeviceGetMemPool(raw, device.raw) }))?;
        let ours = current.get(&device.ordinal()).filter(|pool| pool.raw == raw);
        Ok(ours.cloned().unwrap_or_else(|| Arc::new(Self { device, raw, owned: false })))
    }

    pub fn make_current(self: &Arc<Self>) -> Result<()> {
        let mut current = CURRENT.lock();
        // SAFETY: the pool is alive.
        self.device.enter(|driver| unsafe { driver.cuDeviceSetMemPool(self.device.raw, self.raw) })?;
        let _dropped_after_the_lock = current.insert(self.device.ordinal(), self.clone());
        drop(current);
        Ok(())
    }

    pub fn access(&self, user: &Device) -> Result<CUmemAccess_flags> {
        let mut location = user.location();
        // SAFETY: the pool is alive, the location is read, and one integer is written.
        self.device
            .enter(|driver| answer(|flags| unsafe { driver.cuMemPoolGetAccess(flags, self.raw, &raw mut location) }))
    }

    pub fn set_access(&self, user: &'static Device, flags: CUmemAccess_flags) -> Result<()> {
        let set = user.before_access_change(self.device, flags).and_then(|rights| {
            // SAFETY: the pool is alive, and one description is read.
            self.device.enter(|driver| unsafe { driver.cuMemPoolSetAccess(self.raw, &rights, 1) })
        });
        set.map_err(|error| error.during(format_args!("set the access of {user} to a pool of {}", self.device)))
    }
}
