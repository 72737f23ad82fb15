//! Asynchronous copies, which here finish at once, and the barriers in shared memory that track them.

use super::Decoder;
use super::moves::space_named;
use super::resolve::Value;
use crate::FaultKind;
use crate::error::Checked;
use crate::program::{Outcome, trap};
use crate::rows::lanes;
use crate::run::transfer::Address;
use crate::run::{Access, Context, Purpose};
use cuda4j_ptx::Space;
use cuda4j_ptx::Type::*;

/// An `mbarrier`, as its 64 bits hold it.
#[derive(Clone, Copy, Default)]
struct Counter {
    phase: u64,
    expected: u64,
    pending: u64,
    /// Bytes still to be copied, modulo the field's size.
    bytes: u64,
}

const FIELD: u64 = (1 << 21) - 1;

impl Counter {
    fn unpack(bits: u64) -> Self {
        Self { phase: bits >> 63, expected: bits >> 42 & FIELD, pending: bits >> 21 & FIELD, bytes: bits & FIELD }
    }

    fn pack(self) -> u64 {
        self.phase << 63 | (self.expected & FIELD) << 42 | (self.pending & FIELD) << 21 | self.bytes & FIELD
    }

    /// Counts arrivals, and bytes to be copied (or, if negative, bytes that have been).
    fn advance(mut self, arrivals: u64, bytes: u64) -> Self {
        self.pending = self.pending.wrapping_sub(arrivals) & FIELD;
        self.bytes = self.bytes.wrapping_add(bytes) & FIELD;
        if self.pending == 0 && self.bytes == 0 {
            Self { phase: self.phase ^ 1, pending: self.expected, ..self }
        } else {
            self
        }
    }
}

/// Where a lane finds an `mbarrier`.
#[derive(Clone, Copy)]
struct CounterAt(Access, Address);

impl CounterAt {
    /// Returns the old bits.
    fn update(self, context: &mut Context, lane: usize, change: impl Fn(Counter) -> Counter) -> Outcome<u64> {
        let address = self.1.in_lane(context, lane);
        Ok(context.update(self.0, lane, address, |bits| change(Counter::unpack(bits)).pack())?.0)
    }
}

impl Decoder<'_> {
    fn counter(&mut self, address: &Value, space: Option<Space>) -> Checked<CounterAt> {
        let (area, address) = self.address(address, space)?;
        Ok(CounterAt(self.access(area, Purpose::Atomic, 8, true), address))
    }

    fn each_lane(&mut self, step: impl Fn(&mut Context, usize) -> Outcome + Send + Sync + 'static) {
        self.op(move |context, mask| lanes(mask).try_for_each(|lane| step(context, lane)));
    }

    pub(super) fn memory_barrier(&mut self) -> Checked {
        let space = self.modifiers.take(space_named);
        self.ordering();
        self.modifiers.type_in(&[B64])?;
        let arrival = self.modifiers.any_of(&["arrive", "arrive_drop"]);
        if let Some(arrival) = arrival {
            return self.arrive(space, arrival == "arrive_drop");
        }
        let all = ["init", "inval", "expect_tx", "complete_tx", "test_wait", "try_wait", "pending_count"];
        match self.modifiers.one_of(&all)? {
            "inval" => drop(self.operands::<1>()?),
            "pending_count" => {
                let (target, sources) = self.rows(U32, [B64])?;
                self.per_lane(target, sources, |[state]| Counter::unpack(state).pending);
            }
            "test_wait" | "try_wait" => self.test_phase(space)?,
            operation => {
                let [address, count] = self.operands()?;
                let (counter, count) = (self.counter(address, space)?, self.source(count, U32)?);
                let (initializes, sign) = (operation == "init", if operation == "expect_tx" { 1 } else { u64::MAX });
                self.release();
                self.each_lane(move |context, lane| {
                    let count = context.rows.lane(count, lane);
                    if initializes {
                        let state = Counter { expected: count, pending: count, ..Counter::default() }.pack();
                        let store = Access { purpose: Purpose::Store, ..counter.0 };
                        return context.store(store, lane, counter.1.in_lane(context, lane), &[state]);
                    }
                    counter.update(context, lane, |state| state.advance(0, count.wrapping_mul(sign))).map(drop)
                });
            }
        }
        Ok(())
    }

    fn arrive(&mut self, space: Option<Space>, drops: bool) -> Checked {
        let expects_bytes = self.modifiers.flag("expect_tx");
        self.modifiers.flag("noComplete");
        let count = match self.extra_operand(2) {
            Some(count) => self.source(count, U32)?,
            None => self.constant(1, U32),
        };
        let [state, address] = self.operands()?;
        let (target, counter) = (self.target(state, B64)?, self.counter(address, space)?);
        self.release();
        self.each_lane(move |context, lane| {
            let count = context.rows.lane(count, lane);
            let (arrivals, bytes) = if expects_bytes { (1, count) } else { (count, 0) };
            let dropped = if drops { arrivals } else { 0 };
            let old = counter.update(context, lane, |state| {
                Counter { expected: state.expected.wrapping_sub(dropped), ..state }.advance(arrivals, bytes)
            })?;
            context.rows.set_lane(target, lane, old);
            Ok(())
        });
        Ok(())
    }

    fn test_phase(&mut self, space: Option<Space>) -> Checked {
        let by_parity = self.modifiers.flag("parity");
        // A hint of how long to wait.
        self.extra_operand(3);
        let [result, address, phase] = self.operands()?;
        let (target, counter) = (self.target(result, Pred)?, self.counter(address, space)?);
        let phase = self.source(phase, if by_parity { U32 } else { B64 })?;
        self.each_lane(move |context, lane| {
            let awaited = context.rows.lane(phase, lane);
            let awaited = if by_parity { awaited & 1 } else { Counter::unpack(awaited).phase };
            let complete = Counter::unpack(counter.update(context, lane, |state| state)?).phase != awaited;
            if !complete {
                context.poll();
            }
            context.rows.set_lane(target, lane, complete.into());
            Ok(())
        });
        Ok(())
    }

    pub(super) fn copy(&mut self) -> Checked {
        self.modifiers.one_of(&["async"])?;
        let bulk = self.modifiers.flag("bulk");
        if self.modifiers.any_of(&["commit_group", "wait_group", "wait_all", "prefetch"]).is_some() {
            self.modifiers.take_all();
            return Ok(());
        }
        if self.modifiers.flag("mbarrier") {
            self.modifiers.one_of(&["arrive"])?;
            self.modifiers.type_in(&[B64])?;
            let (space, arrivals) = (self.modifiers.take(space_named), self.modifiers.flag("noinc").into());
            let [address] = self.operands()?;
            let counter = self.counter(address, space)?;
            self.release();
            self.each_lane(move |context, lane| {
                counter.update(context, lane, |state| state.advance(arrivals, 0)).map(drop)
            });
            return Ok(());
        }
        self.cache_hints();
        let spaces = [self.modifiers.take(space_named), self.modifiers.take(space_named)];
        let kinds: &[_] = if bulk { &["bulk_group", "mbarrier::complete_tx::bytes"] } else { &["ca", "cg"] };
        self.modifiers.one_of(kinds)?;
        self.modifiers.finish()?;
        let last = self.extra_operand(3);
        let [to, from, size] = self.operands()?;
        let ((to_area, to), (from_area, from)) = (self.address(to, spaces[0])?, self.address(from, spaces[1])?);
        let unit = if bulk { 16 } else { self.literal(size)? as u32 };
        if ![4, 8, 16].contains(&unit) {
            return Err(self.unsupported());
        }
        let size = self.source(size, U32)?;
        // The number of bytes that are read. The rest are zeros.
        let (mut read, mut counter) = (size, None);
        match last {
            Some(address) if bulk => counter = Some(self.counter(address, spaces[0])?),
            Some(ignore @ (Value::Register(register) | Value::Not(register))) if register.ty == Pred => {
                let ignore = self.source(ignore, Pred)?;
                read = self.scratch(U32);
                self.per_lane(read, [ignore], move |[ignore]| if ignore == 0 { unit.into() } else { 0 });
            }
            Some(count) => read = self.source(count, U32)?,
            None => {}
        }
        let (load, store) =
            (self.access(from_area, Purpose::Load, unit, false), self.access(to_area, Purpose::Store, unit, false));
        self.each_lane(move |context, lane| {
            let [size, read] = [size, read].map(|slot| context.rows.lane(slot, lane));
            let [to, from] = [to, from].map(|address| address.in_lane(context, lane));
            if size % u64::from(unit) != 0 {
                return trap(
                    FaultKind::IllegalInstruction,
                    lane,
                    format!("a bulk copy of {size} bytes is not a multiple of 16"),
                );
            }
            for done in (0..size).step_by(unit as usize) {
                let (bytes, from) = (&mut [0; 16][..unit as usize], from.wrapping_add(done));
                if done + u64::from(unit) <= read {
                    context.load(load, lane, from, bytes)?;
                } else {
                    for (index, byte) in bytes.chunks_mut(1).take(read.saturating_sub(done) as usize).enumerate() {
                        context.load(Access { size: 1, ..load }, lane, from.wrapping_add(index as u64), byte)?;
                    }
                }
                context.store(store, lane, to.wrapping_add(done), bytes)?;
                context.spend(unit);
            }
            let Some(counter) = counter else { return Ok(()) };
            context.release();
            counter.update(context, lane, |state| state.advance(0, size.wrapping_neg())).map(drop)
        });
        Ok(())
    }
}
