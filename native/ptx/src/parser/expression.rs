//! Constant expressions, which are evaluated as they are read.

use super::{Parser, Result};
use crate::Literal::{self, Double, Signed, Single, Unsigned};
use crate::Type;
use crate::lexer::{self, Token};

fn precedence(mark: &str) -> Option<u8> {
    Some(match mark {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn integer(&mut self) -> Result<i64> {
        let value = self.expression()?;
        self.whole(value)
    }

    pub(super) fn expression(&mut self) -> Result<Literal> {
        let value = self.operations(1)?;
        if !self.eat("?")? {
            return Ok(value);
        }
        let yes = self.nested(Self::expression)?;
        self.mark(":")?;
        let no = self.nested(Self::expression)?;
        Ok(if self.whole(value)? != 0 { yes } else { no })
    }

    fn operations(&mut self, weakest: u8) -> Result<Literal> {
        let mut left = self.term()?;
        while let Token::Mark(mark) = self.token
            && let Some(strength) = precedence(mark).filter(|&strength| strength >= weakest)
        {
            self.advance()?;
            let right = self.nested(|parser| parser.operations(strength + 1))?;
            left = apply(mark, left, right).ok_or_else(|| self.error(format!("'{mark}' has no value here")))?;
        }
        Ok(left)
    }

    pub(super) fn term(&mut self) -> Result<Literal> {
        if let Token::Mark(mark @ ("-" | "+" | "!" | "~")) = self.token {
            self.advance()?;
            return Ok(match (mark, self.nested(Self::term)?) {
                ("+", value) => value,
                ("-", Signed(value)) => Signed(value.wrapping_neg()),
                ("-", Unsigned(value)) => Unsigned(value.wrapping_neg()),
                ("-", Single(bits)) => Single(bits ^ 1 << 31),
                ("-", Double(value)) => Double(-value),
                ("!", value) => Signed((self.whole(value)? == 0).into()),
                (_, value) => Unsigned(!self.whole(value)? as u64),
            });
        }
        if self.eat("(")? {
            if let Token::Dotted(cast @ ("s64" | "u64")) = self.token {
                self.advance()?;
                self.mark(")")?;
                let value = self.nested(Self::term).and_then(|value| self.whole(value))?;
                return Ok(if cast == "s64" { Signed(value) } else { Unsigned(value as u64) });
            }
            let value = self.nested(Self::expression)?;
            self.mark(")")?;
            return Ok(value);
        }
        self.take("a number", |token| match token {
            Token::Number(text) => lexer::number(text),
            Token::Word("WARP_SZ") => Some(Signed(32)),
            Token::Dotted(digits) => format!(".{digits}").parse().ok().map(Double),
            _ => None,
        })
    }

    fn whole(&self, value: Literal) -> Result<i64> {
        value.bits(Type::S64).map(|bits| bits as i64).ok_or_else(|| self.error("expected a whole number"))
    }
}

fn compare<T: PartialOrd>(mark: &str, a: T, b: T) -> Option<Literal> {
    let holds = match mark {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    };
    Some(Signed(holds.into()))
}

fn apply(mark: &str, left: Literal, right: Literal) -> Option<Literal> {
    let (Some(a), Some(b)) = (left.bits(Type::U64), right.bits(Type::U64)) else {
        let (a, b) = (f64::from_bits(left.bits(Type::F64)?), f64::from_bits(right.bits(Type::F64)?));
        return Some(Double(match mark {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a / b,
            _ => return compare(mark, a, b),
        }));
    };
    let signed = matches!(left, Signed(_)) && (matches!(right, Signed(_)) || mark == "<<" || mark == ">>");
    let widen = |value: u64| if signed { i128::from(value as i64) } else { i128::from(value) };
    let (x, y) = (widen(a), widen(b));
    let value = match mark {
        "+" => x + y,
        "-" => x - y,
        "*" => x.wrapping_mul(y),
        "/" => x.checked_div(y)?,
        "%" => a.checked_rem(b)?.into(),
        "<<" => x << b.min(64),
        ">>" => x >> b.min(64),
        "&" => x & y,
        "|" => x | y,
        "^" => x ^ y,
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        _ => return compare(mark, x, y),
    };
    Some(if signed { Signed(value as i64) } else { Unsigned(value as u64) })
}
