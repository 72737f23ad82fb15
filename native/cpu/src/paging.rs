//! Virtual memory. Physical memory is a file in the host's memory, so that it can be mapped twice and shared with other
//! processes. A reservation is backed by a range of the host's addresses, where those files are mapped.

use crate::context::Context;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::handles::Handles;
use cuda4j_abi::*;
use cuda4j_machine::{AllocationInfo, AllocationKind};
use parking_lot::Mutex;
use rustix::fs::{self, MemfdFlags, SealFlags};
use rustix::mm::{self, MapFlags, ProtFlags};
use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// As on today's GPUs.
pub const GRANULE: usize = 2 << 20;
const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);
const UNBACKED: MapFlags = MapFlags::PRIVATE.union(MapFlags::NORESERVE);

pub static PHYSICAL: Handles<Arc<Physical>> = Handles::new("physical allocation");
pub static SPACE: Mutex<Space> = Mutex::new(Space { reservations: BTreeMap::new(), mappings: BTreeMap::new() });

pub fn host_failure(error: impl std::fmt::Display) -> Error {
    Error::new(CUDA_ERROR_OUT_OF_MEMORY, format!("the host refused: {error}"))
}

pub fn check_granules(what: &str, bytes: usize) -> Result {
    if bytes == 0 || !bytes.is_multiple_of(GRANULE) {
        return Err(Error::invalid_value(format!("{what} is {bytes:#x}, not a positive multiple of {GRANULE:#x}")));
    }
    Ok(())
}

pub struct Physical {
    pub file: OwnedFd,
    pub handle_types: CUmemAllocationHandleType,
    pub context: &'static Context,
    bytes: usize,
    /// What this takes of the device's memory, which is nothing if it was imported.
    counted: u64,
}

impl Physical {
    pub fn new(context: &'static Context, bytes: usize, handle_types: CUmemAllocationHandleType) -> Result<Self> {
        let file = fs::memfd_create("cuda4j", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING).map_err(host_failure)?;
        fs::ftruncate(&file, bytes as u64).map_err(host_failure)?;
        // A file that shrank would crash whoever had mapped it.
        fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL).map_err(host_failure)?;
        context.physical_bytes.fetch_add(bytes as u64, Relaxed);
        Ok(Physical { file, handle_types, context, bytes, counted: bytes as u64 })
    }

    pub fn import(context: &'static Context, file: OwnedFd) -> Result<Self> {
        if !fs::fcntl_get_seals(&file).is_ok_and(|seals| seals.contains(SealFlags::SHRINK)) {
            return Err(Error::invalid_value("the descriptor is not of the CPU device's physical memory"));
        }
        let bytes = fs::fstat(&file).map_err(host_failure)?.st_size as usize;
        Ok(Physical { file, handle_types: CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, context, bytes, counted: 0 })
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        self.context.physical_bytes.fetch_sub(self.counted, Relaxed);
    }
}

/// The host's addresses behind a reservation. Whatever was ever mapped in them stays safe to touch while this lives.
struct Reservation {
    base: u64,
    bytes: usize,
    host: usize,
}

impl Reservation {
    fn host_at(&self, address: u64) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.host + (address - self.base) as usize)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the range is ours, and every allocation in it held this.
        let _ = unsafe { mm::munmap(self.host_at(self.base), self.bytes) };
    }
}

pub struct Mapping {
    pub physical: Arc<Physical>,
    /// A bit for each device.
    pub readers: u64,
    pub writers: u64,
    bytes: usize,
    reservation: Arc<Reservation>,
}

impl Mapping {
    fn publish(&self, driver: &Driver, base: u64) {
        let kind = AllocationKind::Paged { readers: self.readers, writers: self.writers };
        let info = AllocationInfo { base, size: self.bytes as u64, device: Some(self.physical.context.device), kind };
        let start = NonNull::new(self.reservation.host_at(base).cast()).expect("a mapping is not at null");
        // SAFETY: the reservation keeps these bytes usable, and mirrors its addresses.
        unsafe { driver.memory.map_pages(info, start, self.reservation.clone()) };
    }
}

pub struct Space {
    reservations: BTreeMap<u64, Arc<Reservation>>,
    mappings: BTreeMap<u64, Mapping>,
}

impl Space {
    pub fn reserve(&mut self, driver: &Driver, bytes: usize, alignment: usize) -> Result<u64> {
        // SAFETY: the host chooses addresses that nothing uses.
        let host = unsafe { mm::mmap_anonymous(ptr::null_mut(), bytes, ProtFlags::empty(), UNBACKED) };
        let host = host.map_err(host_failure)?.expose_provenance();
        let base = driver.memory.set_aside((bytes + alignment) as u64).next_multiple_of(alignment as u64);
        self.reservations.insert(base, Arc::new(Reservation { base, bytes, host }));
        Ok(base)
    }

    pub fn free(&mut self, address: u64, bytes: usize) -> Result {
        if self.reservations.get(&address).is_none_or(|found| found.bytes != bytes) || self.overlaps(address, bytes) {
            return Err(Error::invalid_value(format!("{bytes} bytes at {address:#x} are not an empty reservation")));
        }
        self.reservations.remove(&address);
        Ok(())
    }

    fn overlaps(&self, address: u64, bytes: usize) -> bool {
        let last = self.mappings.range(..address + bytes as u64).next_back();
        last.is_some_and(|(base, mapping)| base + mapping.bytes as u64 > address)
    }

    pub fn map(&mut self, driver: &Driver, address: u64, bytes: usize, physical: Arc<Physical>) -> Result {
        let refuse = |problem| Err(Error::invalid_value(format!("{bytes} bytes at {address:#x} {problem}")));
        let holds = |found: &&Arc<Reservation>| address.saturating_add(bytes as u64) <= found.base + found.bytes as u64;
        let Some(reservation) = self.reservations.range(..=address).next_back().map(|found| found.1).filter(holds)
        else {
            return refuse("are not reserved");
        };
        if self.overlaps(address, bytes) {
            return refuse("overlap a mapping");
        }
        if bytes > physical.bytes {
            return refuse("are more than the physical memory has");
        }
        let flags = MapFlags::SHARED | MapFlags::FIXED;
        // SAFETY: the addresses are inside the reservation's own, and the file cannot shrink.
        unsafe { mm::mmap(reservation.host_at(address), bytes, READ_WRITE, flags, &physical.file, 0) }
            .map_err(host_failure)?;
        let mapping = Mapping { physical, readers: 0, writers: 0, bytes, reservation: reservation.clone() };
        mapping.publish(driver, address);
        self.mappings.insert(address, mapping);
        Ok(())
    }

    /// The starts of the whole mappings that make a range up.
    fn run(&self, address: u64, bytes: usize) -> Result<Vec<u64>> {
        let (mut starts, mut next, end) = (Vec::new(), address, address.saturating_add(bytes as u64));
        while let Some(mapping) = self.mappings.get(&next).filter(|_| next < end) {
            starts.push(next);
            next += mapping.bytes as u64;
        }
        if next != end || bytes == 0 {
            return Err(Error::invalid_value(format!("{bytes} bytes at {address:#x} are not whole mappings")));
        }
        Ok(starts)
    }

    pub fn unmap(&mut self, driver: &Driver, address: u64, bytes: usize) -> Result {
        for start in self.run(address, bytes)? {
            let Mapping { reservation, bytes, .. } = self.mappings.remove(&start).expect("it was just found");
            driver.memory.unmap_pages(start);
            // SAFETY: the addresses are the reservation's. They stay usable, for a kernel that has yet to notice.
            unsafe { mm::mmap_anonymous(reservation.host_at(start), bytes, READ_WRITE, UNBACKED | MapFlags::FIXED) }
                .map_err(host_failure)?;
        }
        Ok(())
    }

    pub fn set_access(&mut self, driver: &Driver, address: u64, bytes: usize, device: u32, flags: u32) -> Result {
        let with = |bits: u64, allowed: bool| bits & !(1 << device) | u64::from(allowed) << device;
        for start in self.run(address, bytes)? {
            let mapping = self.mappings.get_mut(&start).expect("it was just found");
            mapping.readers = with(mapping.readers, flags != CU_MEM_ACCESS_FLAGS_PROT_NONE);
            mapping.writers = with(mapping.writers, flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
            mapping.publish(driver, start);
        }
        Ok(())
    }

    pub fn mapping_at(&self, address: u64) -> Result<&Mapping> {
        let found =
            self.mappings.range(..=address).next_back().filter(|(base, found)| address - *base < found.bytes as u64);
        found.map(|found| found.1).ok_or_else(|| Error::invalid_value(format!("nothing is mapped at {address:#x}")))
    }
}
