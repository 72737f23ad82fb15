//! Stream-ordered allocations, whose addresses are known before, and after, there is memory behind them.

use super::{Allocation, AllocationInfo, AllocationKind, Memory, MemoryError};

impl Memory {
    /// Sets addresses aside. [`Memory::check`] accepts them, but an access faults until they are committed.
    pub fn reserve(&self, device: u32, size: u64) -> u64 {
        let mut table = self.table_mut();
        let base = table.next_addresses(size);
        table.reserved.insert(base, AllocationInfo { base, size, device: Some(device), kind: AllocationKind::Ordered });
        base
    }

    /// Puts fresh memory behind what [`Memory::reserve`] returned.
    pub fn commit(&self, address: u64) -> Result<(), MemoryError> {
        let info = self.reservation(address, 1);
        let info = info.ok_or_else(|| MemoryError::BadAddress(format!("{address:#x} is not reserved")))?;
        let (bytes, written) = self.backing(&info.kind, info.size)?;
        self.decommit(info.base);
        self.table_mut().insert(Allocation { info, bytes, written });
        Ok(())
    }

    /// Takes away the memory behind a reservation, if it has any.
    pub fn decommit(&self, address: u64) {
        if self.holding(address, 1).is_some() {
            let _ = self.remove(address, |kind| *kind == AllocationKind::Ordered);
        }
    }

    /// Ends a reservation for good.
    pub fn release(&self, address: u64) {
        self.decommit(address);
        self.table_mut().reserved.remove(&address);
    }

    pub(super) fn reservation(&self, address: u64, size: u64) -> Option<AllocationInfo> {
        let table = self.table();
        let (_, info) = table.reserved.range(..=address).next_back()?;
        info.holds(address, size).then(|| info.clone())
    }
}
