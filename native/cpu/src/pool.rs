//! The accounts of memory pools. A pool sets aside a share of its device's memory, in the granules a GPU would.
//! It never hands an address out twice, so that a use after free is always caught.

use crate::context::Context;
use crate::driver::Driver;
use crate::error::{Error, Result};
use cuda4j_abi::*;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock, Weak};

const GRANULE: u64 = 32 << 20;

pub struct Pool {
    pub handle: OnceLock<usize>,
    pub context: &'static Context,
    most_bytes: u64,
    account: Mutex<Account>,
}

#[derive(Default)]
struct Account {
    release_threshold: u64,
    reserved: u64,
    reserved_high: u64,
    used: u64,
    used_high: u64,
    /// What is used, and what is freed at a point that its stream has yet to reach.
    held: u64,
    /// For each policy of reuse. They change nothing here.
    forbidden: [bool; 3],
}

pub fn is_reuse_policy(attribute: CUmemPool_attribute) -> bool {
    (CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES..=CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES)
        .contains(&attribute)
}

fn whole_granules(bytes: u64) -> u64 {
    bytes.div_ceil(GRANULE).saturating_mul(GRANULE)
}

impl Pool {
    /// A `most_bytes` of 0 sets no limit.
    pub fn new(context: &'static Context, most_bytes: u64) -> Self {
        let most_bytes = if most_bytes == 0 { u64::MAX } else { whole_granules(most_bytes) };
        Pool { handle: OnceLock::new(), context, most_bytes, account: Mutex::default() }
    }

    /// Counts an allocation, and grows the pool for it if need be.
    pub fn take(&self, driver: &Driver, bytes: u64) -> Result {
        let _allocating = self.context.allocating.lock();
        let needed = whole_granules(self.account.lock().used.saturating_add(bytes));
        if needed > self.most_bytes {
            let detail = format!("the pool may hold at most {} bytes", self.most_bytes);
            return Err(Error::new(CUDA_ERROR_OUT_OF_MEMORY, detail));
        }
        driver.make_room(self.context, || needed.saturating_sub(self.account.lock().reserved))?;
        let account = &mut *self.account.lock();
        account.used += bytes;
        account.held += bytes;
        account.reserved = account.reserved.max(needed);
        account.used_high = account.used_high.max(account.used);
        account.reserved_high = account.reserved_high.max(account.reserved);
        Ok(())
    }

    /// Counts a free that has been queued: later allocations may have its share.
    pub fn stop_using(&self, bytes: u64) {
        self.account.lock().used -= bytes;
    }

    /// Counts a free that has happened: its share may go back to the device.
    pub fn stop_holding(&self, bytes: u64) {
        self.account.lock().held -= bytes;
    }

    pub fn trim(&self, kept_bytes: u64) {
        let account = &mut *self.account.lock();
        account.reserved = account.reserved.min(whole_granules(kept_bytes.max(account.held)));
    }

    pub fn attribute(&self, attribute: CUmemPool_attribute) -> Result<u64> {
        let account = self.account.lock();
        match attribute {
            CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => Ok(account.release_threshold),
            CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT => Ok(account.reserved),
            CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => Ok(account.reserved_high),
            CU_MEMPOOL_ATTR_USED_MEM_CURRENT => Ok(account.used),
            CU_MEMPOOL_ATTR_USED_MEM_HIGH => Ok(account.used_high),
            policy if is_reuse_policy(policy) => Ok((!account.forbidden[policy as usize - 1]).into()),
            _ => Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, format!("the CPU device has no pool attribute {attribute}"))),
        }
    }

    pub fn set_attribute(&self, attribute: CUmemPool_attribute, value: u64) -> Result {
        let account = &mut *self.account.lock();
        match (attribute, value) {
            (CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, _) => account.release_threshold = value,
            (CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, 0) => account.reserved_high = account.reserved,
            (CU_MEMPOOL_ATTR_USED_MEM_HIGH, 0) => account.used_high = account.used,
            (policy, _) if is_reuse_policy(policy) => account.forbidden[policy as usize - 1] = value == 0,
            _ => return Err(Error::invalid_value(format!("pool attribute {attribute} cannot be set to {value}"))),
        }
        Ok(())
    }
}

/// A device's pools. One that is destroyed lasts until its last allocation is freed.
#[derive(Default)]
pub struct Pools {
    all: Mutex<Vec<Weak<Pool>>>,
    pub default: OnceLock<CUmemoryPool>,
    pub current: Mutex<Option<CUmemoryPool>>,
}

impl Pools {
    pub fn add(&self, pool: &Arc<Pool>) {
        let mut pools = self.all.lock();
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(pool));
    }

    pub fn reserved_bytes(&self) -> u64 {
        self.live().iter().map(|pool| pool.account.lock().reserved).sum()
    }

    /// What a synchronisation does: each pool gives back what it has beyond its threshold.
    pub fn release_surplus(&self) {
        for pool in self.live() {
            let threshold = pool.account.lock().release_threshold;
            pool.trim(threshold / GRANULE * GRANULE);
        }
    }

    pub fn release_unused(&self) {
        self.live().iter().for_each(|pool| pool.trim(0));
    }

    fn live(&self) -> Vec<Arc<Pool>> {
        self.all.lock().iter().filter_map(Weak::upgrade).collect()
    }
}
