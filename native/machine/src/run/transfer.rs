//! Loads and stores by a whole warp.
//!
//! When all lanes fall inside one allocation or variable, one check serves them all, and neighbouring addresses
//! become vector moves. Anything else, faults included, goes lane by lane through `access`.

use super::{Access, Area, Context, Purpose};
use crate::program::{Op, Outcome};
use crate::rows::{ALL_LANES, LANES, Mask, Slot, Word, blend, each_lane, first_lane, lanes};
use crate::simd::vectorized;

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

/// Where the lanes' accesses are, once all have been found good.
enum Plan<A> {
    /// Offsets from a pointer. Idle lanes repeat an active lane's.
    Host(*mut u8, [A; LANES]),
    /// One address in every lane's local memory.
    Local(u32),
}

#[inline(always)]
fn plan<A: Word>(context: &mut Context, mask: Mask, access: Access, address: Address) -> Option<Plan<A>> {
    let mut bases = context.rows.get::<A>(address.base);
    let leader = A::truncate(context.rows.lane(address.base, first_lane(mask)));
    if mask != ALL_LANES {
        bases = blend(mask, bases, [leader; LANES]);
    }
    let (area, first) = access.resolve(A::truncate(leader.into().wrapping_add(address.offset)).into());
    let size = u64::from(access.size);
    let (start, extent, pointer) = match area {
        Area::Local => {
            let uniform = bases.iter().fold(true, |same, &base| same & (base == leader));
            let good = uniform && first & (size - 1) == 0 && first + size <= context.frame.end.into();
            return good.then_some(Plan::Local(first as u32));
        }
        Area::Shared if context.shared.is_watched() => return None,
        Area::Shared => {
            let (start, span) = context.grid.shared.variable(first as u32)?;
            (start.into(), span.size, context.shared.bytes.start().wrapping_add(span.start as usize))
        }
        _ if context.shared.is_watched() && access.synchronizing => return None,
        _ => {
            let allocation = context.cache.find(context.grid, access, first).filter(|found| found.written.is_none())?;
            (allocation.info.base, allocation.info.size, allocation.bytes.start())
        }
    };
    let origin = leader.into().wrapping_sub(first - start);
    let offsets = each_lane(|lane| A::truncate(bases[lane].into().wrapping_sub(origin)));
    let (mut highest, mut any) = (A::default(), A::default());
    for offset in offsets {
        (highest, any) = (highest.max(offset), any | offset);
    }
    let good = highest.into() <= extent.checked_sub(size)? && (any.into() | start) & (size - 1) == 0;
    good.then_some(Plan::Host(pointer, offsets))
}

/// Whether the offsets go up by `step` within each half of the warp.
#[inline(always)]
fn is_strided<A: Word>(offsets: &[A; LANES], step: usize) -> bool {
    let mut differences = A::default();
    for (lane, &offset) in offsets.iter().enumerate() {
        let expected = offsets[lane / HALF * HALF].into().wrapping_add((lane % HALF * step) as u64);
        differences = differences | A::truncate(offset.into() ^ expected);
    }
    differences == A::default()
}

/// # Safety
/// Each offset from `pointer` must be that of a readable, aligned `T`.
#[inline(always)]
unsafe fn gather<A: Word, T: Word>(pointer: *mut u8, offsets: &[A; LANES]) -> [T; LANES] {
    let at = |lane: usize| pointer.wrapping_add(offsets[lane].into() as usize).cast::<T>();
    // SAFETY: only the elements that the caller vouches for are read.
    unsafe {
        if is_strided(offsets, size_of::<T>()) {
            let halves = [at(0), at(HALF)].map(|start| start.cast::<[T; HALF]>().read());
            halves.as_ptr().cast::<[T; LANES]>().read()
        } else if is_strided(offsets, 0) {
            let halves = [at(0).read(), at(HALF).read()];
            each_lane(|lane| halves[lane / HALF])
        } else {
            each_lane(|lane| at(lane).read())
        }
    }
}

/// # Safety
/// Each offset from `pointer` must be that of a writable, aligned `T`.
#[inline(always)]
unsafe fn scatter<A: Word, T: Word>(pointer: *mut u8, offsets: &[A; LANES], mask: Mask, values: [T; LANES]) {
    let at = |lane: usize| pointer.wrapping_add(offsets[lane].into() as usize).cast::<T>();
    // SAFETY: only the elements that the caller vouches for are written.
    unsafe {
        if mask == ALL_LANES && is_strided(offsets, size_of::<T>()) {
            at(0).copy_from_nonoverlapping(values.as_ptr(), HALF);
            at(HALF).copy_from_nonoverlapping(values[HALF..].as_ptr(), HALF);
        } else {
            lanes(mask).for_each(|lane| at(lane).write(values[lane]));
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
    let size = size_of::<T>();
    assert_eq!(size * slots.len(), access.size as usize);
    if access.purpose == Purpose::Load {
        return vectorized(
            #[inline(always)]
            move |context, mask| {
                let Some(plan) = plan::<A>(context, mask, access, address) else {
                    return lane_by_lane(context, mask, access, address, &slots);
                };
                for (index, &slot) in slots.iter().enumerate() {
                    let values = match &plan {
                        Plan::Host(pointer, offsets) => {
                            // SAFETY: the plan covers `access.size` bytes at each offset, and this element is in them.
                            let values = unsafe { gather::<A, T>(pointer.add(index * size), offsets) };
                            each_lane(|lane| T::Register::truncate(values[lane].into()))
                        }
                        Plan::Local(address) => context.local.read_row::<T>(address + (index * size) as u32),
                    };
                    context.rows.set(slot, mask, values);
                }
                Ok(())
            },
        );
    }
    vectorized(
        #[inline(always)]
        move |context, mask| {
            let Some(plan) = plan::<A>(context, mask, access, address) else {
                return lane_by_lane(context, mask, access, address, &slots);
            };
            for (index, &slot) in slots.iter().enumerate() {
                let values = context.rows.get::<T::Register>(slot);
                match &plan {
                    Plan::Host(pointer, offsets) => {
                        let values = each_lane(|lane| T::truncate(values[lane].into()));
                        // SAFETY: as for a load, and the plan has refused constants.
                        unsafe { scatter(pointer.add(index * size), offsets, mask, values) }
                    }
                    Plan::Local(address) => context.local.write_row::<T>(address + (index * size) as u32, mask, values),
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
