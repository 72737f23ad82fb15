//! Handles are numbers that are never reused, so a stale or made-up one is an error and not a wild pointer.

use crate::error::{Error, Result};
use cuda4j_abi::CUDA_ERROR_INVALID_HANDLE;
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Shared by all tables, so that a handle of one kind is never valid as another.
/// It starts above the small numbers that name the default streams.
static NEXT: AtomicUsize = AtomicUsize::new(0x1000);

pub fn new_handle() -> usize {
    NEXT.fetch_add(16, Ordering::Relaxed)
}

/// The live objects of one kind.
pub struct Handles<T> {
    kind: &'static str,
    objects: RwLock<BTreeMap<usize, Arc<T>>>,
}

impl<T> Handles<T> {
    pub const fn new(kind: &'static str) -> Self {
        Handles { kind, objects: RwLock::new(BTreeMap::new()) }
    }

    pub fn insert(&self, object: T) -> usize {
        let handle = new_handle();
        self.objects.write().insert(handle, Arc::new(object));
        handle
    }

    pub fn get(&self, handle: usize) -> Result<Arc<T>> {
        self.objects.read().get(&handle).cloned().ok_or_else(|| self.unknown(handle))
    }

    pub fn remove(&self, handle: usize) -> Result<Arc<T>> {
        self.objects.write().remove(&handle).ok_or_else(|| self.unknown(handle))
    }

    /// The handle of an object that is `wanted`.
    pub fn find(&self, wanted: impl Fn(&T) -> bool) -> Option<usize> {
        self.objects.read().iter().find(|(_, object)| wanted(object)).map(|(&handle, _)| handle)
    }

    fn unknown(&self, handle: usize) -> Error {
        Error::new(CUDA_ERROR_INVALID_HANDLE, format!("{handle:#x} is not a live {}", self.kind))
    }
}
