//! Video instructions: arithmetic on selected bytes and halves of registers, one at a time or side by side.

use super::Decoder;
use super::compare::Relation;
use super::emit::{extend, number, saturate};
use super::resolve::Value;
use crate::error::Checked;
use crate::rows::Slot;
use cuda4j_ptx::Type::*;

#[derive(Clone, Copy)]
enum Operation {
    Arithmetic(fn(i128, i128) -> i128),
    Compare(Relation),
}

/// The fields that a selector such as `.b3210` or `.h1` names, lowest first.
#[derive(Clone)]
struct Selector {
    bits: u32,
    fields: Vec<u32>,
}

impl Selector {
    fn parse(text: &str) -> Option<Self> {
        let (bits, digits) =
            text.strip_prefix('b').map(|digits| (8, digits)).or(text.strip_prefix('h').map(|digits| (16, digits)))?;
        let fields: Option<Vec<_>> = digits.chars().rev().map(|digit| digit.to_digit(64 / bits)).collect();
        fields.filter(|fields| (1..=4).contains(&fields.len())).map(|fields| Self { bits, fields })
    }

    fn read(&self, value: u64, index: usize, signed: bool) -> i128 {
        (extend(value >> (self.fields[index] * self.bits), self.bits, signed) as i64).into()
    }
}

impl Decoder<'_> {
    /// `name` is without its `v`.
    pub(super) fn video(&mut self, name: &str) -> Checked {
        let base = name.trim_end_matches(['2', '4']);
        let count = match &name[base.len()..] {
            "" => 1,
            "2" => 2,
            "4" => 4,
            _ => return Err(self.unsupported()),
        };
        let operation = self.video_operation(base, count)?;
        let mut signed = || self.modifiers.type_in(&[U32, S32]).map(|ty| ty == S32);
        let (signed_result, signed_a, signed_b) = (base != "set" && signed()?, signed()?, signed()?);
        let saturates = self.modifiers.flag("sat");
        let accumulate = self.modifiers.any_of(if count == 1 { &["add", "min", "max"] } else { &["add"] });
        let accumulate: Option<fn(i128, i128) -> i128> = accumulate.map(|name| match name {
            "add" => |a, b| a + b,
            "min" => i128::min,
            _ => i128::max,
        });
        let rest = match self.extra_operand(3) {
            Some(rest) => self.source(rest, B32)?,
            None => self.constant(0, B32),
        };
        let [result, a, b] = self.operands()?;
        let fields = |first: u32| Selector { bits: 32 / count, fields: (first..first + count).collect() };
        let (target, written) = self.selected(result, fields(0), true)?;
        let (a, from_a) = self.selected(a, fields(0), false)?;
        let (b, from_b) = self.selected(b, fields(if count == 1 { 0 } else { count }), false)?;
        let fits = |selector: &Selector| {
            selector.fields.len() == count as usize && (count == 1 || selector.bits == 32 / count)
        };
        let writes_inside =
            written.fields.iter().all(|&field| field < 32 / written.bits && (count == 1 || field < count));
        // Merging one result into part of a register does on a GPU what the manual does not say.
        let merges = count == 1 && written.bits < 32;
        if !fits(&from_a) || !fits(&from_b) || !writes_inside || merges {
            return Err(self.unsupported());
        }
        // Against the manual, a GPU adds whole words in 32 bits. It then extends the sum's sign, whatever its type.
        let wraps = base == "add" && written.bits == 32 && !(saturates && signed_result);
        let widen = move |sum: i128| number(extend(sum as u64, 32, true), if signed_result { S64 } else { U64 });
        self.per_lane(target, [a, b, rest], move |[a, b, rest]| {
            // Side by side, both selectors pick from the fields of both operands.
            let (a, b) = if count == 1 { (a, b) } else { (b << 32 | a, b << 32 | a) };
            written.fields.iter().fold(rest, |result, &field| {
                let index = if count == 1 { 0 } else { field as usize };
                let (a, b) = (from_a.read(a, index, signed_a), from_b.read(b, index, signed_b));
                let value = match operation {
                    Operation::Arithmetic(function) => function(a, b),
                    Operation::Compare(relation) => relation.holds(a, b).into(),
                };
                let value = match (wraps, saturates) {
                    (true, _) => widen(value),
                    (_, true) => saturate(value, written.bits, signed_result),
                    _ => value,
                };
                let place = |value: u64| extend(value, written.bits, false) << (field * written.bits);
                match accumulate {
                    Some(function) => function(value, (extend(result, 32, signed_result) as i64).into()) as u64,
                    None => result & !place(u64::MAX) | place(value as u64),
                }
            })
        });
        Ok(())
    }

    fn video_operation(&mut self, name: &str, count: u32) -> Checked<Operation> {
        Ok(Operation::Arithmetic(match name {
            "set" => {
                return self.modifiers.take(Relation::named).map(Operation::Compare).ok_or_else(|| self.unsupported());
            }
            "add" => |a, b| a + b,
            "sub" => |a, b| a - b,
            "absdiff" => |a, b| (a - b).abs(),
            "min" => i128::min,
            "max" => i128::max,
            "avrg" if count > 1 => |a, b| (a + b + i128::from(a + b >= 0)) >> 1,
            "shl" | "shr" if count == 1 => match (name, self.modifiers.one_of(&["clamp", "wrap"])?) {
                ("shl", "clamp") => |a, b| a << b.clamp(0, 32),
                ("shl", _) => |a, b| a << (b & 31),
                (_, "clamp") => |a, b| a >> b.clamp(0, 32),
                _ => |a, b| a >> (b & 31),
            },
            _ => return Err(self.unsupported()),
        }))
    }

    fn selected(&mut self, value: &Value, whole: Selector, is_result: bool) -> Checked<(Slot, Selector)> {
        let (value, selector) = match value {
            Value::Part(register, text) => {
                (&Value::Register(*register), Selector::parse(text).ok_or_else(|| self.unsupported())?)
            }
            _ => (value, whole),
        };
        Ok((if is_result { self.target(value, B32)? } else { self.source(value, B32)? }, selector))
    }
}
