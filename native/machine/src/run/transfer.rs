//! Loads and stores by a whole warp.
//!
//! When all lanes fall inside one allocation or variable, one check serves them all, and neighbouring addresses
//! become vector moves. Anything else, faults included, goes lane by lane through `access`.

use super::{Access, Area, Context, Purpose};
use crate::program::{Op, Outcome};
use crate::rows::{ALL_LANES, LANES, Mask, Slot, Word, blend, each_lane, first_lane, lanes};
use crate::simd::vectorized;
use std::hint::black_box;

/// Blocks 16 threads wide are common, so each half of a warp is looked at by itself.
const HALF: usize = LANES / 2;
pub const MAX_ELEMENTS: usize = 8;

/// An address in each lane: a row plus a displacement, wrapping at the row's width.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Slot,
    pub offset: u64,
}

impl Address {
    #[inline]
    pub fn in_lane(self, context: &Context, lane: usize) -> u64 {
        let address = context.rows.lane(self.base, lane).wrapping_add(self.offset);
        if self.base.is_wide() { address } else { address & 0xffff_ffff }
    }
}

/// Where the lanes' accesses are, once all have been found aligned and in bounds.
enum Plan<A> {
    /// Each half of a full warp goes through neighbouring elements, from this pointer.
    Runs([*mut u8; 2]),
    /// Each half of a full warp has one address.
    Points([*mut u8; 2]),
    /// Offsets from a pointer. Idle lanes repeat an active lane's.
    Scattered(*mut u8, [A; LANES]),
    /// One address in every lane's local memory.
    Local(u32),
}

/// Reads a row again. Were the compiler to reuse an earlier read, it would split the vectors into their lanes.
#[inline(always)]
fn fresh<A: Word>(context: &Context, slot: Slot) -> [A; LANES] {
    black_box(&context.rows).get(slot)
}

/// Whether the addresses go up by `step` within each half of the warp, from `starts`.
#[inline(always)]
fn is_strided<A: Word>(row: [A; LANES], starts: [A; 2], step: usize) -> bool {
    let mut differences = A::default();
    for lane in 0..HALF {
        let start = |half: usize| A::truncate(row[half * HALF + lane].into().wrapping_sub((lane * step) as u64));
        differences = differences | start(0) ^ starts[0] | start(1) ^ starts[1];
    }
    differences == A::default()
}

#[inline(always)]
fn plan<A: Word, T: Word>(context: &mut Context, mask: Mask, access: Access, address: Address) -> Option<Plan<A>> {
    let base = |lane| A::truncate(context.rows.lane(address.base, lane));
    let starts @ [leader, _] = [base(first_lane(mask)), base(HALF)];
    let (area, first) = access.resolve(A::truncate(leader.into().wrapping_add(address.offset)).into());
    let size = u64::from(access.size);
    let (start, extent, pointer) = match area {
        Area::Local => {
            let uniform = is_strided(blend(mask, fresh(context, address.base), [leader; LANES]), [leader; 2], 0);
            let good = uniform && first & (size - 1) == 0 && first + size <= context.frame.end.into();
            return good.then_some(Plan::Local(first as u32));
        }
        Area::Shared if context.shared.is_watched() => return None,
        Area::Shared => {
            let (start, span) = context.grid.shared.variable(first as u32)?;
            (start.into(), span.size, context.shared.bytes.start().wrapping_add(span.start as usize))
        }
        _ if access.synchronizing && context.shared.is_watched() => return None,
        _ => {
            let allocation = context.cache.find(context.grid, access, first).filter(|found| found.written.is_none())?;
            (allocation.info.base, allocation.info.size, allocation.bytes.start())
        }
    };
    // The last offset at which an access fits. Only memory mapped from the host can start misaligned.
    let last = extent.checked_sub(size).filter(|_| start & (size - 1) == 0)?;
    let origin = leader.into().wrapping_sub(first - start);
    let offset = |base: A| A::truncate(base.into().wrapping_sub(origin));
    if mask == ALL_LANES {
        let (low, high) = (offset(starts[0]).into(), offset(starts[1]).into());
        let pointers = [pointer.wrapping_add(low as usize), pointer.wrapping_add(high as usize)];
        let fits = |span: u64| (low | high) & (size - 1) == 0 && low.max(high).saturating_add(span) <= last;
        let step = size_of::<T>();
        if size == step as u64 && is_strided(fresh(context, address.base), starts, step) {
            return fits((HALF as u64 - 1) * size).then_some(Plan::Runs(pointers));
        } else if access.purpose == Purpose::Load && is_strided(fresh(context, address.base), starts, 0) {
            return fits(0).then_some(Plan::Points(pointers));
        }
    }
    let bases = blend(mask, fresh(context, address.base), [leader; LANES]);
    let offsets = each_lane(|lane| offset(bases[lane]));
    let (mut highest, mut any) = (A::default(), A::default());
    for &offset in black_box(&offsets) {
        (highest, any) = (highest.max(offset), any | offset);
    }
    (highest.into() <= last && any.into() & (size - 1) == 0).then_some(Plan::Scattered(pointer, offsets))
}

impl<A: Word> Plan<A> {
    /// Loads element `index` of each lane's access.
    ///
    /// # Safety
    /// The plan must be for elements of type `T`, and more than `index` of them.
    #[inline(always)]
    unsafe fn load<T: Word>(&self, context: &Context, mask: Mask, index: usize, slot: Slot) {
        let widen = |value: T| T::Register::truncate(value.into());
        // SAFETY: only elements that the plan checked are read.
        unsafe {
            match self {
                Self::Runs([low, high]) => {
                    let halves = [low.cast::<[T; HALF]>().read(), high.cast::<[T; HALF]>().read()];
                    context.rows.set(slot, ALL_LANES, each_lane(|lane| widen(halves[lane / HALF][lane % HALF])));
                }
                Self::Points([low, high]) => {
                    let halves = [low.cast::<T>().add(index).read(), high.cast::<T>().add(index).read()];
                    context.rows.set(slot, ALL_LANES, each_lane(|lane| widen(halves[lane / HALF])));
                }
                Self::Scattered(pointer, offsets) => {
                    let at = |lane: usize| pointer.add(offsets[lane].into() as usize).cast::<T>().add(index);
                    let values = each_lane(|lane| widen(at(lane).read()));
                    context.rows.set(slot, mask, *black_box(&values));
                }
                Self::Local(address) => {
                    context.rows.set(slot, mask, context.local.read_row::<T>(address + (index * size_of::<T>()) as u32))
                }
            }
        }
    }

    /// # Safety
    /// As for `load`, and the plan must be for a store.
    #[inline(always)]
    unsafe fn store<T: Word>(&self, context: &mut Context, mask: Mask, index: usize, slot: Slot) {
        // SAFETY: only elements that the plan checked are written.
        unsafe {
            match self {
                Self::Runs([low, high]) => {
                    let row = fresh::<T::Register>(context, slot);
                    let values = each_lane(|lane| T::truncate(row[lane].into()));
                    low.cast::<T>().copy_from_nonoverlapping(values.as_ptr(), HALF);
                    high.cast::<T>().copy_from_nonoverlapping(values[HALF..].as_ptr(), HALF);
                }
                Self::Points(_) => unreachable!("only loads are planned so"),
                Self::Scattered(pointer, offsets) => {
                    let rows = context.rows;
                    for lane in lanes(mask) {
                        let at = pointer.add(offsets[lane].into() as usize).cast::<T>().add(index);
                        at.write(T::truncate(rows.lane(slot, lane)));
                    }
                }
                Self::Local(address) => {
                    let values = fresh(context, slot);
                    context.local.write_row::<T>(address + (index * size_of::<T>()) as u32, mask, values)
                }
            }
        }
    }
}

#[inline(never)]
fn lane_by_lane(context: &mut Context, mask: Mask, access: Access, address: Address, slots: &[Slot]) -> Outcome {
    let values = &mut [0; MAX_ELEMENTS][..slots.len()];
    for lane in lanes(mask) {
        let address = address.in_lane(context, lane);
        if access.purpose == Purpose::Load {
            context.load(access, lane, address, values)?;
            slots.iter().zip(&*values).for_each(|(&slot, &value)| context.rows.set_lane(slot, lane, value));
        } else {
            slots.iter().zip(&mut *values).for_each(|(&slot, value)| *value = context.rows.lane(slot, lane));
            context.store(access, lane, address, values)?;
        }
    }
    Ok(())
}

fn transfer_as<A: Word, T: Word>(access: Access, address: Address, slots: Vec<Slot>) -> Op {
    assert_eq!(size_of::<T>() * slots.len(), access.size as usize);
    vectorized(
        #[inline(always)]
        move |context, mask| {
            let Some(plan) = plan::<A, T>(context, mask, access, address) else {
                return lane_by_lane(context, mask, access, address, &slots);
            };
            for (index, &slot) in slots.iter().enumerate() {
                // SAFETY: the plan is for this access, which has a `T` for each slot.
                unsafe {
                    match access.purpose {
                        Purpose::Load => plan.load::<T>(context, mask, index, slot),
                        _ => plan.store::<T>(context, mask, index, slot),
                    }
                }
            }
            Ok(())
        },
    )
}

/// Loads or stores one element of `access` for each of `slots`. A load extends with zeros.
pub fn transfer(access: Access, address: Address, slots: Vec<Slot>) -> Op {
    let make = match (address.base.is_wide(), access.size as usize / slots.len()) {
        (false, 1) => transfer_as::<u32, u8>,
        (false, 2) => transfer_as::<u32, u16>,
        (false, 4) => transfer_as::<u32, u32>,
        (false, _) => transfer_as::<u32, u64>,
        (true, 1) => transfer_as::<u64, u8>,
        (true, 2) => transfer_as::<u64, u16>,
        (true, 4) => transfer_as::<u64, u32>,
        (true, _) => transfer_as::<u64, u64>,
    };
    make(access, address, slots)
}

/// Loads `size` bytes, which lie inside the kernel's parameters, into every lane.
pub fn load_argument(destination: Slot, offset: usize, size: usize) -> Op {
    vectorized(
        #[inline(always)]
        move |context, mask| {
            let bits = match context.grid.launch.arguments[offset..offset + size] {
                [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
                [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
                ref bytes => bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
            };
            context.rows.fill(destination, mask, bits);
            Ok(())
        },
    )
}
