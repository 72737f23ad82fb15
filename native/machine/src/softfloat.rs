//! IEEE 754 arithmetic in any format and rounding mode, for what the host has no instruction for.

use cuda4j_ptx::Type;
use std::ops::{Div, Mul, Neg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    /// To nearest, with ties away from zero.
    Away,
    Zero,
    Down,
    Up,
}

impl Rounding {
    /// Whether an inexact value of this sign always gains magnitude.
    fn grows(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }

    /// `significand / 2^shift`, rounded to a whole number.
    fn shift(self, negative: bool, significand: u128, shift: u32) -> u128 {
        let kept = significand.unbounded_shr(shift);
        let lost = significand - kept.unbounded_shl(shift);
        let half = if shift > 128 { u128::MAX } else { 1 << shift.saturating_sub(1) };
        let up = match self {
            Self::Nearest => lost > half || lost == half && kept & 1 == 1,
            Self::Away => lost >= half,
            _ => lost != 0 && self.grows(negative),
        };
        kept + u128::from(up)
    }
}

/// A result before rounding. Where it is inexact, the lowest of many spare bits is set.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Nan,
    Infinite { negative: bool },
    Finite { negative: bool, significand: u128, exponent: i32 },
}
use Number::{Finite, Infinite, Nan};

impl From<i128> for Number {
    fn from(value: i128) -> Self {
        Finite { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Format::DOUBLE.decode(value.to_bits())
    }
}

/// Shifts a significand left until `top` is its highest bit.
fn normalize(significand: u128, exponent: i32, top: u32) -> (u128, i32) {
    let shift = top - significand.ilog2();
    (significand << shift, exponent - shift as i32)
}

impl Number {
    fn is_negative(self) -> bool {
        matches!(self, Infinite { negative: true } | Finite { negative: true, .. })
    }

    pub fn add(self, other: Self, rounding: Rounding) -> Self {
        let opposed = self.is_negative() != other.is_negative();
        let cancelled = Finite { negative: rounding == Rounding::Down, significand: 0, exponent: 0 };
        match (self, other) {
            (Nan, _) | (_, Nan) => Nan,
            (Infinite { .. }, Infinite { .. }) if opposed => Nan,
            (Finite { significand: 0, .. }, Finite { significand: 0, .. }) if opposed => cancelled,
            (Infinite { .. }, _) | (_, Finite { significand: 0, .. }) => self,
            (_, Infinite { .. }) | (Finite { significand: 0, .. }, _) => other,
            (Finite { significand: a, exponent: x, .. }, Finite { significand: b, exponent: y, .. }) => {
                let ((a, x), (b, y)) = (normalize(a, x, 125), normalize(b, y, 125));
                let (large, small, larger) = if (x, a) >= (y, b) { (a, b, self) } else { (b, a, other) };
                let aligned = small.unbounded_shr(x.abs_diff(y));
                let aligned = aligned | u128::from(aligned.unbounded_shl(x.abs_diff(y)) != small);
                match if opposed { large - aligned } else { large + aligned } {
                    0 => cancelled,
                    significand => Finite { negative: larger.is_negative(), significand, exponent: x.max(y) },
                }
            }
        }
    }

    pub fn sqrt(self) -> Self {
        match self {
            Finite { significand: 0, .. } | Infinite { negative: false } => self,
            Finite { negative: false, significand, exponent } => {
                let (square, exponent) = normalize(significand, exponent, 125);
                let square = square << (exponent & 1);
                let root = square.isqrt();
                let significand = root | u128::from(root * root != square);
                Finite { negative: false, significand, exponent: exponent >> 1 }
            }
            _ => Nan,
        }
    }

    /// Rounds to a whole number, keeping the sign of a zero.
    pub fn round(self, rounding: Rounding) -> Self {
        match self {
            Finite { negative, significand, exponent: exponent @ ..0 } => {
                let significand = rounding.shift(negative, significand, exponent.unsigned_abs());
                Finite { negative, significand, exponent: 0 }
            }
            _ => self,
        }
    }

    /// The nearest double, which is exact for a decoded value.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(Format::DOUBLE.encode(self, Rounding::Nearest))
    }
}

impl Neg for Number {
    type Output = Self;
    fn neg(self) -> Self {
        self * Self::from(-1)
    }
}

impl Mul for Number {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Finite { significand: a, exponent: x, .. }, Finite { significand: b, exponent: y, .. }) => {
                Finite { negative, significand: a * b, exponent: x + y }
            }
            (Nan | Finite { significand: 0, .. }, _) | (_, Nan | Finite { significand: 0, .. }) => Nan,
            _ => Infinite { negative },
        }
    }
}

impl Div for Number {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) | (Infinite { .. }, Infinite { .. }) => Nan,
            (Finite { significand: 0, .. }, Finite { significand: 0, .. }) => Nan,
            (Infinite { .. }, _) | (_, Finite { significand: 0, .. }) => Infinite { negative },
            (_, Infinite { .. }) | (Finite { significand: 0, .. }, _) => {
                Finite { negative, significand: 0, exponent: 0 }
            }
            (Finite { significand: a, exponent: x, .. }, Finite { significand: b, exponent: y, .. }) => {
                let (a, x) = normalize(a, x, 125);
                Finite { negative, significand: (a / b) | u128::from(a % b != 0), exponent: x - y }
            }
        }
    }
}

/// A binary floating-point encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The bits of the largest finite value.
    largest: u64,
}

impl Format {
    pub const DOUBLE: Self = Self::ieee(11, 52);
    pub const SINGLE: Self = Self::ieee(8, 23);
    pub const HALF: Self = Self::ieee(5, 10);
    pub const BFLOAT: Self = Self::ieee(8, 7);

    const fn ieee(exponent_bits: u32, fraction_bits: u32) -> Self {
        Self { exponent_bits, fraction_bits, largest: (((1 << exponent_bits) - 1) << fraction_bits) - 1 }
    }

    /// The format of a float type, or of each half of a packed one. A `.tf32` is held in the high bits of 32.
    pub fn of(ty: Type) -> Option<Self> {
        Some(match ty {
            Type::F64 => Self::DOUBLE,
            Type::F32 => Self::SINGLE,
            Type::F16 | Type::F16x2 => Self::HALF,
            Type::Bf16 | Type::Bf16x2 => Self::BFLOAT,
            Type::Tf32 => Self::ieee(8, 10),
            Type::E5m2x2 => Self::ieee(5, 2),
            Type::E4m3x2 => Self { largest: 0x7e, ..Self::ieee(4, 3) },
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The NaN that a GPU makes.
    pub fn nan(self) -> u64 {
        if self == Self::DOUBLE { 0xfff8 << 48 } else { self.sign() - 1 }
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// A quiet NaN with the sign of `nan`, which is in the format `from`, and as much of its payload as fits.
    pub fn nan_like(self, nan: u64, from: Self) -> u64 {
        let payload = nan << (64 - from.fraction_bits) >> (64 - self.fraction_bits);
        let sign = if nan & from.sign() == 0 { 0 } else { self.sign() };
        sign | (self.largest + 1) | self.least_normal() >> 1 | payload
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > (self.largest + 1).min(self.sign() - 2)
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// Turns a subnormal into a zero of the same sign.
    pub fn flush(self, bits: u64) -> u64 {
        if (bits & (self.sign() - 1)) >> self.fraction_bits == 0 { bits & self.sign() } else { bits }
    }

    /// Clamps to the range from 0 to 1, with 0 for a NaN.
    pub fn saturate(self, bits: u64) -> u64 {
        if self.is_nan(bits) || bits & self.sign() != 0 { 0 } else { bits.min(self.one()) }
    }

    /// Turns anything negative into 0.
    pub fn rectify(self, bits: u64) -> u64 {
        if !self.is_nan(bits) && bits & self.sign() != 0 { 0 } else { bits }
    }

    pub fn decode(self, bits: u64) -> Number {
        let (negative, magnitude) = (bits & self.sign() != 0, bits & (self.sign() - 1));
        if magnitude > self.largest {
            return if self.is_nan(bits) { Nan } else { Infinite { negative } };
        }
        let scale = (magnitude >> self.fraction_bits).max(1);
        let significand = (magnitude - ((scale - 1) << self.fraction_bits)).into();
        Finite { negative, significand, exponent: scale as i32 - self.bias() - self.fraction_bits as i32 }
    }

    pub fn encode(self, number: Number, rounding: Rounding) -> u64 {
        let negative = number.is_negative();
        let to_infinity = matches!(rounding, Rounding::Nearest | Rounding::Away) || rounding.grows(negative);
        self.encode_within(number, rounding, self.largest + u64::from(to_infinity || matches!(number, Infinite { .. })))
    }

    /// Like `encode`, but gives the largest finite value in place of an infinity.
    pub fn encode_finite(self, number: Number, rounding: Rounding) -> u64 {
        self.encode_within(number, rounding, self.largest)
    }

    fn encode_within(self, number: Number, rounding: Rounding, limit: u64) -> u64 {
        let magnitude = match number {
            Nan => return self.nan(),
            Infinite { .. } => limit,
            Finite { significand: 0, .. } => 0,
            Finite { negative, significand, exponent } => {
                let scale = (exponent + significand.ilog2() as i32 + self.bias()).max(1);
                let rounded = match scale - self.bias() - self.fraction_bits as i32 - exponent {
                    shift @ 1.. => rounding.shift(negative, significand, shift as u32),
                    shift => significand << -shift,
                };
                // The hidden bit, and any carry from rounding, add to the exponent.
                (((scale as u128 - 1) << self.fraction_bits) + rounded).min(limit.into()) as u64
            }
        };
        magnitude | if number.is_negative() { self.sign() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_host_when_rounding_to_nearest_and_brackets_it_otherwise() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [0.0, 1.0, 3.0, f64::MAX, f64::MIN_POSITIVE, 5e-324, f64::INFINITY, f64::NAN, 1.0 + f64::EPSILON];
        let mut value = || {
            let sign = if random.bool() { 1.0 } else { -1.0 };
            sign * [edges[random.usize(..edges.len())], f64::from_bits(random.u64(..)), random.f64()][random.usize(..3)]
        };
        for _ in 0..50_000 {
            let (a, b, c) = (value(), value(), value());
            let [x, y, z] = [a, b, c].map(Number::from);
            let near = Rounding::Nearest;
            for (exact, host) in [
                (x.add(y, near), a + b),
                (x * y, a * b),
                ((x * y).add(z, near), a.mul_add(b, c)),
                (x / y, a / b),
                (x.sqrt(), a.sqrt()),
                (x.round(near), a.round_ties_even()),
                (x.round(Rounding::Down), a.floor()),
                (Format::SINGLE.decode(Format::SINGLE.encode(x, near)), (a as f32).into()),
            ] {
                if host.is_nan() {
                    assert!(matches!(exact, Nan), "{a} {b} {c}");
                    continue;
                }
                assert_eq!(exact.to_f64().to_bits(), host.to_bits(), "{a:e} {b:e} {c:e}");
                let [down, up] =
                    [Rounding::Down, Rounding::Up].map(|r| f64::from_bits(Format::DOUBLE.encode(exact, r)));
                assert!((down == host || up == host) && (up == down || up == down.next_up()), "{a:e} {b:e} {c:e}");
            }
        }
    }
}
