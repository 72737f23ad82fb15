//! Floating-point arithmetic, with a GPU's NaNs.
//!
//! Singles and doubles that round to nearest use the host's instructions. The rest goes through `softfloat`.

use super::Decoder;
use super::emit::{Captured, packed};
use crate::error::Checked;
use crate::rows::{Scalar, Slot};
use crate::softfloat::{Format, Number, Rounding};
use cuda4j_ptx::Type::{self, *};

pub const FLOATS: [Type; 6] = [F32, F64, F16, F16x2, Bf16, Bf16x2];
pub const QUIET: u64 = 1 << 51;

pub trait Float: Scalar {
    /// Replaces a NaN result by the one that a GPU makes from these operands.
    fn settle<const N: usize>(self, operands: [Self; N]) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn settle<const N: usize>(self, _: [Self; N]) -> Self {
        if self.is_nan() { f32::from_bits(0x7fff_ffff) } else { self }
    }
}

impl Float for f64 {
    /// A NaN operand is passed on, made quiet. Of several, the last counts.
    #[inline(always)]
    fn settle<const N: usize>(self, operands: [Self; N]) -> Self {
        let mut nan = 0xfff8 << 48;
        for operand in operands {
            nan = if operand.is_nan() { operand.to_bits() | QUIET } else { nan };
        }
        if self.is_nan() { f64::from_bits(nan) } else { self }
    }
}

/// Like [`Float::settle`], for the bits of any format.
pub fn settle<const N: usize>(format: Format, result: u64, operands: [u64; N]) -> u64 {
    match format {
        Format::DOUBLE => f64::from_bits(result).settle(operands.map(f64::from_bits)).to_bits(),
        _ if format.is_nan(result) => format.nan(),
        _ => result,
    }
}

/// The lesser or greater of two floats' bits, with -0 below +0. A NaN loses to a number.
pub fn extreme(format: Format, greatest: bool, a: u64, b: u64) -> u64 {
    let rank = |bits: u64| if bits & format.sign() == 0 { bits as i64 } else { !(bits ^ format.sign()) as i64 };
    let keeps_a = format.is_nan(b) || !format.is_nan(a) && (rank(a) > rank(b)) == greatest;
    settle(format, if keeps_a { a } else { b }, [a, b])
}

/// A type, and what an instruction does to its operands and result.
#[derive(Clone, Copy)]
pub struct Style {
    pub ty: Type,
    pub format: Format,
    pub flushes: bool,
    saturates: bool,
    rectifies: bool,
}

impl Style {
    pub fn count(self) -> u32 {
        self.ty.bits() / self.format.bits()
    }

    pub fn flush(self, bits: u64) -> u64 {
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    fn finish(self, bits: u64) -> u64 {
        let bits = if self.rectifies { self.format.rectify(bits) } else { bits };
        self.flush(if self.saturates { self.format.saturate(bits) } else { bits })
    }
}

/// The rounded sum, and exactly what it leaves out.
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    (sum, (a - (sum - (sum - a))) + (b - (sum - a)))
}

/// `a * b + c` for singles, rounded towards zero or an infinity.
#[inline(always)]
fn directed_fma(a: f32, b: f32, c: f32, rounding: Rounding) -> f32 {
    // The product is exact in a double.
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let (sum, lost) = two_sum(product, addend);
    let nearest = (if rounding == Rounding::Down { -(-product - addend) } else { sum }) as f32;
    let error = if nearest.is_infinite() { sum - f64::from(nearest) } else { sum - f64::from(nearest) + lost };
    let negative = nearest.is_sign_negative();
    let (too_large, too_small) = if negative { (error > 0.0, error < 0.0) } else { (error < 0.0, error > 0.0) };
    let grows = (rounding == Rounding::Down) & negative | (rounding == Rounding::Up) & !negative;
    f32::from_bits(nearest.to_bits().wrapping_add((grows & too_small).into()).wrapping_sub((!grows & too_large).into()))
}

impl Decoder<'_> {
    /// Takes the next type, which must be a float, and `.ftz`.
    pub(super) fn style(&mut self) -> Checked<Style> {
        let ty = self.modifiers.type_in(&FLOATS)?;
        let format = Format::of(ty).ok_or_else(|| self.unsupported())?;
        Ok(Style { ty, format, flushes: self.modifiers.flag("ftz"), saturates: false, rectifies: false })
    }

    /// A row with a single's subnormals turned to zero.
    pub(super) fn flushed(&mut self, source: Slot) -> Slot {
        let flushed = self.scratch(F32);
        self.flush(flushed, source);
        flushed
    }

    pub(super) fn flush(&mut self, target: Slot, source: Slot) {
        self.map1(target, source, |bits: u32| if bits & 0x7f80_0000 == 0 { bits & 1 << 31 } else { bits });
    }

    pub(super) fn saturate_single(&mut self, target: Slot, source: Slot) {
        self.map1(target, source, |a: f32| if a > 0.0 { if a < 1.0 { a } else { 1.0 } } else { 0.0 });
    }

    /// Emits an instruction through `emit`, with the steps that its style adds.
    fn in_vectors<const N: usize>(&mut self, style: Style, emit: impl FnOnce(&mut Self, Slot, [Slot; N])) -> Checked {
        if style.rectifies || style.ty == F64 && (style.flushes || style.saturates) {
            return Err(self.unsupported());
        }
        let (target, sources) = self.rows(style.ty, [style.ty; N])?;
        let sources = sources.map(|source| if style.flushes { self.flushed(source) } else { source });
        emit(self, target, sources);
        if style.flushes {
            self.flush(target, target);
        }
        if style.saturates {
            self.saturate_single(target, target);
        }
        Ok(())
    }

    /// Emits an instruction on any float type, as a function of the bits of each element.
    fn in_bits<const N: usize>(&mut self, style: Style, function: impl Fn([u64; N]) -> u64 + Captured) -> Checked {
        let (target, sources) = self.rows(style.ty, [style.ty; N])?;
        self.per_lane(target, sources, move |operands| {
            packed(operands, style.count(), style.format.bits(), |bits| {
                style.finish(function(bits.map(|bits| style.flush(bits))))
            })
        });
        Ok(())
    }

    fn exactly<const N: usize>(
        &mut self,
        style: Style,
        rounding: Rounding,
        function: fn([Number; N], Rounding) -> Number,
    ) -> Checked {
        let format = style.format;
        self.in_bits(style, move |bits: [u64; N]| {
            settle(format, format.encode(function(bits.map(|bits| format.decode(bits)), rounding), rounding), bits)
        })
    }

    pub(super) fn float_arithmetic(&mut self, name: &str) -> Checked {
        let (saturates, rectifies) = (self.modifiers.flag("sat"), self.modifiers.flag("relu"));
        let style = Style { saturates, rectifies, ..self.style()? };
        let rounding = self.modifiers.rounding("").unwrap_or(Rounding::Nearest);
        let estimate =
            matches!(name, "div" | "rcp" | "sqrt").then(|| self.modifiers.any_of(&["approx", "full"])).flatten();
        match (name, style.ty, rounding) {
            ("rcp", F64, _) if estimate.is_some() => self.estimate_double(style, f64::recip),
            ("div", F32, _) if estimate == Some("approx") => self.in_vectors(style, |decoder, target, sources| {
                // The reciprocal of a huge divisor is subnormal, and a GPU flushes it.
                decoder.map2(target, sources, |a: f32, b: f32| {
                    (if b.abs() > f32::MIN_POSITIVE.recip() { a * 0f32.copysign(b) } else { a / b }).settle([])
                })
            }),
            (_, F32 | F64, Rounding::Nearest) => self.nearest_arithmetic(name, style),
            ("add" | "sub" | "mul" | "fma" | "mad", F32, _) => {
                self.as_fma(name, style, rounding, |decoder, target, sources| {
                    decoder.map3(
                        target,
                        sources,
                        #[inline(always)]
                        move |a, b, c| directed_fma(a, b, c, rounding).settle([]),
                    )
                })
            }
            ("add" | "sub" | "mul" | "fma", _, Rounding::Nearest) if !style.flushes && !saturates && !rectifies => self
                .as_fma(name, style, rounding, |decoder, target, sources| decoder.half_fma(style.ty, target, sources)),
            ("add", ..) => self.exactly(style, rounding, |[a, b], rounding| a.add(b, rounding)),
            ("sub", ..) => self.exactly(style, rounding, |[a, b], rounding| a.add(-b, rounding)),
            ("mul", ..) => self.exactly(style, rounding, |[a, b], _| a * b),
            ("div", ..) => self.exactly(style, rounding, |[a, b], _| a / b),
            ("rcp", ..) => self.exactly(style, rounding, |[a], _| Number::from(1) / a),
            ("sqrt", ..) => self.exactly(style, rounding, |[a], _| a.sqrt()),
            _ => self.exactly(style, rounding, |[a, b, c], rounding| (a * b).add(c, rounding)),
        }
    }

    /// Emits an addition, subtraction or multiplication as the fused multiply-add with the same result.
    fn as_fma(
        &mut self,
        name: &str,
        style: Style,
        rounding: Rounding,
        emit: impl FnOnce(&mut Self, Slot, [Slot; 3]),
    ) -> Checked {
        if matches!(name, "fma" | "mad") {
            return self.in_vectors(style, emit);
        }
        let (one, sign) = (style.format.one(), style.format.sign());
        let neutral = match name {
            "add" => one,
            "sub" => one | sign,
            _ if rounding == Rounding::Down => 0,
            _ => sign,
        };
        let neutral = self.constant(packed([], style.count(), style.format.bits(), |[]| neutral), style.ty);
        self.in_vectors(style, |decoder, target, [a, b]| {
            emit(decoder, target, if name == "mul" { [a, b, neutral] } else { [b, neutral, a] })
        })
    }

    fn nearest_arithmetic(&mut self, name: &str, style: Style) -> Checked {
        macro_rules! emit {
            ($map:ident, $sources:tt, |$($operand:ident),*| $value:expr) => {
                with_type!(T = style.ty, { F32 => f32, _ => f64 }, self.in_vectors(style, |decoder, target, $sources| {
                    decoder.$map(target, emit!($sources), |$($operand: T),*| $value.settle([$($operand),*]))
                }))
            };
            ([$only:ident]) => { $only };
            ($all:ident) => { $all };
        }
        match name {
            "add" => emit!(map2, sources, |a, b| a + b),
            "sub" => emit!(map2, sources, |a, b| a - b),
            "mul" => emit!(map2, sources, |a, b| a * b),
            "div" => emit!(map2, sources, |a, b| a / b),
            "rcp" => emit!(map1, [source], |a| a.recip()),
            "sqrt" => emit!(map1, [source], |a| a.sqrt()),
            _ => emit!(map3, sources, |a, b, c| a.mul_add(b, c)),
        }
    }

    pub(super) fn float_sign(&mut self, name: &str) -> Checked {
        let style = self.style()?;
        let (format, absolute) = (style.format, name == "abs");
        match (name, style.ty) {
            ("copysign", F32 | F64) => with_type!(T = style.ty, { F32 => f32, _ => f64 },
                self.in_vectors(style, |decoder, target, sources| decoder.map2(target, sources, |sign: T, a: T| a.copysign(sign)))),
            ("copysign", _) => Err(self.unsupported()),
            (_, F32 | F64) => {
                with_type!(T = style.ty, { F32 => f32, _ => f64 }, self.in_vectors(style, |decoder, target, [source]| {
                    decoder.map1(target, source, move |a: T| (if absolute { a.abs() } else { -a }).settle([a]))
                }))
            }
            _ => self.in_bits(style, move |[a]| {
                settle(format, if absolute { a & !format.sign() } else { a ^ format.sign() }, [])
            }),
        }
    }

    pub(super) fn float_extreme(&mut self, greatest: bool) -> Checked {
        let style = self.style()?;
        let (format, keeps_nan) = (style.format, self.modifiers.flag("NaN"));
        let of_magnitudes = self.modifiers.flag("xorsign") && self.modifiers.one_of(&["abs"]).map(|_| true)?;
        if keeps_nan || of_magnitudes || !matches!(style.ty, F32 | F64) {
            let signs = if of_magnitudes { format.sign() } else { 0 };
            return self.in_bits(style, move |[a, b]| match keeps_nan && (format.is_nan(a) || format.is_nan(b)) {
                true => format.nan(),
                false => settle(format, extreme(format, greatest, a & !signs, b & !signs) | (a ^ b) & signs, [a, b]),
            });
        }
        with_type!(T = style.ty, { F32 => f32, _ => f64 }, self.in_vectors(style, |decoder, target, sources| {
            decoder.map2(target, sources, move |a: T, b: T| {
                let below = (a < b) | (a == b) & a.is_sign_negative();
                (if b.is_nan() | !a.is_nan() & (below != greatest) { a } else { b }).settle([a, b])
            })
        }))
    }

    /// The functions that a GPU only estimates. We give the nearest value, which is within every stated error.
    pub(super) fn float_function(&mut self, name: &str) -> Checked {
        let style = self.style()?;
        self.modifiers.flag("approx");
        let function = match name {
            "rsqrt" => |a: f64| a.sqrt().recip(),
            "sin" => libm::sin,
            "cos" => libm::cos,
            "lg2" => libm::log2,
            "ex2" => libm::exp2,
            _ => libm::tanh,
        };
        let format = style.format;
        match style.ty {
            F64 if name != "rsqrt" => Err(self.unsupported()),
            F64 if style.flushes => self.estimate_double(style, function),
            F32 if name == "rsqrt" => self.in_vectors(style, |decoder, target, [source]| {
                decoder.map1(target, source, |a: f32| (f64::from(a).sqrt().recip() as f32).settle([]))
            }),
            F32 => self.in_vectors(style, |decoder, target, sources| {
                let single = move |bits: u64| (function(f32::from_bits(bits as u32).into()) as f32).settle([]);
                decoder.per_lane(target, sources, move |[bits]| single(bits).to_bits().into())
            }),
            _ => self.in_bits(style, move |[a]| {
                settle(format, format.encode(function(format.decode(a).to_f64()).into(), Rounding::Nearest), [a])
            }),
        }
    }

    /// The first guesses of the maths library, which read and write only the high word of a double.
    fn estimate_double(&mut self, style: Style, function: fn(f64) -> f64) -> Checked {
        const HIGH: u64 = 0xffff_ffff << 32;
        self.in_bits(style, move |[a]| match function(f64::from_bits(a & HIGH)) {
            value if value.is_nan() => 0x7fff_ffff << 32,
            value => value.to_bits() & HIGH,
        })
    }

    pub(super) fn test_float(&mut self) -> Checked {
        use std::num::FpCategory::*;
        let test = self.modifiers.one_of(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
        let passes: &[_] = match test {
            "finite" => &[Zero, Subnormal, Normal],
            "infinite" => &[Infinite],
            "number" => &[Zero, Subnormal, Normal, Infinite],
            "notanumber" => &[Nan],
            "normal" => &[Zero, Normal],
            _ => &[Subnormal],
        };
        let ty = self.modifiers.type_in(&[F32, F64])?;
        let (target, sources) = self.rows(Pred, [ty])?;
        self.per_lane(target, sources, move |[a]| {
            let category = if ty == F32 { f32::from_bits(a as u32).classify() } else { f64::from_bits(a).classify() };
            passes.contains(&category).into()
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_directed_fma_agrees_with_the_exact_one() {
        let mut random = fastrand::Rng::with_seed(2);
        let edges = [0, 1, 0x0080_0000, 0x3f80_0000, 0x3f80_0001, 0x3f7f_ffff, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000];
        let mut value =
            || [edges[random.usize(..edges.len())], random.u32(..)][random.usize(..2)] ^ random.u32(..2) << 31;
        for _ in 0..100_000 {
            let bits = [value(), value(), value()];
            let ([a, b, c], [x, y, z]) =
                (bits.map(f32::from_bits), bits.map(|bits| Format::SINGLE.decode(bits.into())));
            for rounding in [Rounding::Zero, Rounding::Down, Rounding::Up] {
                let exact = Format::SINGLE.encode((x * y).add(z, rounding), rounding) as u32;
                assert_eq!(directed_fma(a, b, c, rounding).settle([]).to_bits(), exact, "{bits:x?} {rounding:?}");
            }
        }
    }
}
