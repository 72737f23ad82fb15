//! Logic, shifts and bit fields.

use super::Decoder;
use super::emit::extend;
use crate::error::Checked;
use crate::rows::Slot;
use cuda4j_ptx::Type::*;

/// `count` ones, in the low bits.
fn ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

impl Decoder<'_> {
    pub(super) fn logic(&mut self, name: &str) -> Checked {
        let ty = if self.modifiers.flag("pred") { Pred } else { self.modifiers.integer_type()? };
        if name == "cnot" {
            let (target, sources) = self.rows(ty, [ty])?;
            self.per_lane(target, sources, move |[a]| (extend(a, ty.bits(), false) == 0).into());
            return Ok(());
        }
        let (target, sources) = if name == "not" {
            let (target, [source]) = self.rows(ty, [ty])?;
            (target, [source, self.constant(ones(ty.bits().into()), ty)])
        } else {
            self.rows(ty, [ty; 2])?
        };
        self.combine_bits(name, target, sources);
        Ok(())
    }

    /// Emits `and`, `or` or else `xor`.
    pub(super) fn combine_bits(&mut self, name: &str, target: Slot, sources: [Slot; 2]) {
        with_type!(T = target.is_wide(), { false => u32, true => u64 }, match name {
            "and" => self.map2(target, sources, |a: T, b: T| a & b),
            "or" => self.map2(target, sources, |a: T, b: T| a | b),
            _ => self.map2(target, sources, |a: T, b: T| a ^ b),
        });
    }

    pub(super) fn truth_table(&mut self) -> Checked {
        self.modifiers.type_in(&[B32])?;
        let [result, a, b, c, table] = self.operands()?;
        let table = self.literal(table)?;
        let rows: [u32; 8] = std::array::from_fn(|row| ((table >> row) as u32 & 1).wrapping_neg());
        let (target, sources) =
            (self.target(result, B32)?, [self.source(a, B32)?, self.source(b, B32)?, self.source(c, B32)?]);
        self.map3(target, sources, move |a: u32, b: u32, c: u32| {
            let choose = |by: u32, clear: u32, set: u32| clear & !by | set & by;
            let by_b =
                |row: usize| choose(b, choose(c, rows[row], rows[row + 1]), choose(c, rows[row + 2], rows[row + 3]));
            choose(a, by_b(0), by_b(4))
        });
        Ok(())
    }

    pub(super) fn shift(&mut self, left: bool) -> Checked {
        let ty = self.modifiers.integer_type()?;
        let (target, [value, count]) = self.rows(ty, [ty, U32])?;
        if left {
            with_unsigned!(T = ty, self.map2(target, [value, count], T::unbounded_shl));
        } else {
            let value = self.clean(value, ty);
            with_integer!(T = ty, self.map2(target, [value, count], T::unbounded_shr));
        }
        Ok(())
    }

    pub(super) fn funnel_shift(&mut self) -> Checked {
        self.modifiers.type_in(&[B32])?;
        let left = self.modifiers.one_of(&["l", "r"])? == "l";
        let kept = if self.modifiers.one_of(&["wrap", "clamp"])? == "wrap" { 31 } else { u32::MAX };
        let (target, sources) = self.rows(B32, [B32; 3])?;
        self.map3(target, sources, move |low: u32, high: u32, count: u32| {
            let count = (count & kept).min(32);
            let right = if left { 32 - count } else { count };
            low.unbounded_shr(right) | high.unbounded_shl(32 - right)
        });
        Ok(())
    }

    pub(super) fn scan_bits(&mut self, name: &str) -> Checked {
        let ty = self.modifiers.type_in(&[B32, B64, U32, U64, S32, S64])?;
        let (target, [source]) = self.rows(if name == "brev" { ty } else { U32 }, [ty])?;
        match name {
            "popc" => with_unsigned!(T = ty, self.map1(target, source, T::count_ones)),
            "clz" => with_unsigned!(T = ty, self.map1(target, source, T::leading_zeros)),
            "brev" => with_unsigned!(T = ty, self.map1(target, source, T::reverse_bits)),
            _ => {
                let as_shift = self.modifiers.flag("shiftamt");
                self.per_lane(target, [source], move |[a]| {
                    let a = extend(a, ty.bits(), ty.is_signed());
                    let highest = if ty.is_signed() && (a as i64) < 0 { !a } else { a }.checked_ilog2();
                    highest.map_or(u32::MAX, |bit| if as_shift { ty.bits() - 1 - bit } else { bit }).into()
                });
            }
        }
        Ok(())
    }

    pub(super) fn bit_field(&mut self, name: &str) -> Checked {
        let ty = self.modifiers.type_in(&[B32, B64, U32, U64, S32, S64])?;
        let (bits, signed) = (ty.bits(), ty.is_signed());
        match name {
            "bfe" => {
                let (target, sources) = self.rows(ty, [ty, U32, U32])?;
                with_integer!(
                    T = ty,
                    self.map3(target, sources, |value: T, start: u32, length: u32| {
                        let unused = T::BITS.saturating_sub(length & 0xff);
                        value.unbounded_shr(start & 0xff).unbounded_shl(unused).unbounded_shr(unused)
                    })
                );
            }
            "bfi" => {
                let (target, [field, rest, start, length]) = self.rows(ty, [ty, ty, U32, U32])?;
                let [moved, mask] = [self.scratch(ty), self.scratch(ty)];
                with_unsigned!(T = ty, {
                    self.map2(moved, [field, start], |field: T, start: u32| field.unbounded_shl(start & 0xff));
                    self.map2(mask, [start, length], |start: u32, length: u32| {
                        (!T::MAX.unbounded_shl(length & 0xff)).unbounded_shl(start & 0xff)
                    });
                    self.map3(target, [moved, rest, mask], |moved: T, rest: T, mask: T| moved & mask | rest & !mask);
                });
            }
            _ if bits != 32 => return Err(self.unsupported()),
            "fns" => {
                let (target, sources) = self.rows(ty, [ty; 3])?;
                self.per_lane(target, sources, |[mask, base, offset]| {
                    nth_set_bit(mask as u32, base as u32, offset as i32).into()
                });
            }
            _ => {
                let wraps = self.modifiers.one_of(&["wrap", "clamp"])? == "wrap";
                let count = move |value: u64| if wraps { value & 31 } else { value.min(32) };
                let (target, sources) = self.rows(ty, [ty; 2])?;
                if name == "bmsk" {
                    self.per_lane(target, sources, move |[start, length]| ones(count(length)) << count(start));
                } else {
                    self.per_lane(target, sources, move |[value, length]| match count(length) {
                        0 => 0,
                        length => extend(value, length as u32, signed),
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) fn permute(&mut self) -> Checked {
        self.modifiers.type_in(&[B32])?;
        let (target, [low, high, mut selector]) = self.rows(B32, [B32; 3])?;
        if let Some(mode) = self.modifiers.any_of(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]) {
            let selectors: [u64; 4] = match mode {
                "f4e" => [0x3210, 0x4321, 0x5432, 0x6543],
                "b4e" => [0x5670, 0x6701, 0x7012, 0x0123],
                "rc8" => [0x0000, 0x1111, 0x2222, 0x3333],
                "ecl" => [0x3210, 0x3211, 0x3222, 0x3333],
                "ecr" => [0x0000, 0x1110, 0x2210, 0x3210],
                _ => [0x1010, 0x3232, 0x1010, 0x3232],
            };
            let given = std::mem::replace(&mut selector, self.scratch(B32));
            self.per_lane(selector, [given], move |[given]| selectors[given as usize % 4]);
        }
        self.map3(
            target,
            [low, high, selector],
            #[inline(always)]
            |low: u32, high: u32, selector: u32| {
                let mut result = 0;
                for index in 0..4 {
                    let pick = selector >> (index * 4);
                    let byte = (if pick & 4 == 0 { low } else { high }) >> (pick % 4 * 8) & 0xff;
                    result |= (if pick & 8 == 0 { byte } else { (byte >> 7) * 0xff }) << (index * 8);
                }
                result
            },
        );
        Ok(())
    }
}

/// Counting set bits from `base`, up or down as `offset` is positive or negative, the position of the last counted.
fn nth_set_bit(mask: u32, base: u32, offset: i32) -> u32 {
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let mut set = (0..32).filter(|bit| mask >> bit & 1 == 1);
    match offset {
        0 => set.find(|&bit| bit == base),
        1.. => set.filter(|&bit| bit >= base).nth(skipped),
        _ => set.rev().filter(|&bit| bit <= base).nth(skipped),
    }
    .unwrap_or(u32::MAX)
}
