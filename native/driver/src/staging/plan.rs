//! The tuning of staged copies: every constant, with its reason.

use super::crew::{self, Mover};
use super::ring::RingSize;
use super::store::Store;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Up to this size the driver sends an upload inside its command queue, which beats any staging.
pub(super) const SMALL_COPY_BYTES: usize = 16 * KIB;
/// Without a ring, a step stays within a core's cache between our copy and the driver's.
pub(super) const UNPINNED_STEP_BYTES: usize = MIB;
/// A step costs about ten microseconds of driver calls, and this much takes as long on the bus.
const SHORTEST_STEP_BYTES: usize = 512 * KIB;
/// A ring has an event for each slot, and more slots than this hide no more waiting.
pub(super) const MOST_SLOTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Upload,
    Download,
}

/// The ring that a copy would like, if any.
pub(super) fn ring_size(bytes: usize, direction: Direction) -> Option<RingSize> {
    match bytes {
        0 => None,
        ..=SMALL_COPY_BYTES if direction == Direction::Upload => None,
        _ if bytes <= 4 * MIB => Some(RingSize::Small),
        _ if bytes <= 32 * MIB => Some(RingSize::Medium),
        _ => Some(RingSize::Large),
    }
}

/// How one copy uses its ring.
pub(super) struct Plan {
    pub step: usize,
    pub slots: usize,
    pub mover: Mover,
}

impl Plan {
    pub fn new(bytes: usize, direction: Direction, ring: RingSize) -> Self {
        // In a larger ring than it wanted a copy would take more than its share of the bus.
        let ring = ring_size(bytes, direction).map_or(ring, |wanted| wanted.min(ring));
        let longest_step = match ring {
            RingSize::Small => SHORTEST_STEP_BYTES,
            RingSize::Medium => 2 * MIB,
            // The array is held still for a step, and a longer one gains nothing.
            RingSize::Large => 4 * MIB,
        };
        // Eight steps overlap most of a copy with the bus.
        let step = (bytes / 8).next_power_of_two().clamp(SHORTEST_STEP_BYTES, longest_step);
        // A smaller copy is over before a sleeping helper arrives.
        let threads = if bytes < SHORTEST_STEP_BYTES { 1 } else { crew::size().min(step / (64 * KIB)) };
        let streaming_from = match direction {
            // The bus reads memory faster than it reads lines out of the cores' caches.
            Direction::Upload => 128 * KIB,
            // Until the target is too large to stay in the cache, its reader would rather find it there.
            Direction::Download => 32 * MIB,
        };
        let store = if bytes >= streaming_from { Store::Streaming } else { Store::Cached };
        // A step ends with its slowest thread's last piece, so many threads want small pieces, while a few are quicker
        // with long ones. An upload's pieces are longer because it reads the array, which is cold.
        let pieces_each = if direction == Direction::Upload { 16 } else { 32 };
        // The C library's copy needs a longer piece to reach its speed, and so does a step that is over in microseconds.
        let shortest_piece = if store == Store::Streaming && ring > RingSize::Small { 8 * KIB } else { 16 * KIB };
        let piece = (1 << (step / threads / pieces_each).ilog2()).max(shortest_piece);
        Self { step, slots: (ring as usize / step).min(MOST_SLOTS), mover: Mover::new(threads, piece, store) }
    }
}
