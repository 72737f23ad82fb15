//! The dotted parts of an opcode, which a decoder takes one by one.

use crate::LoadErrorKind;
use crate::error::{Checked, Refusal};
use crate::softfloat::Rounding;
use cuda4j_ptx::Type;

pub struct Modifiers<'a> {
    opcode: &'a str,
    left: Vec<&'a str>,
}

impl<'a> Modifiers<'a> {
    pub fn new(opcode: &'a str) -> Self {
        Self { opcode, left: opcode.split('.').skip(1).collect() }
    }

    pub fn name(&self) -> &'a str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn opcode(&self) -> &'a str {
        self.opcode
    }

    pub fn has_float_type(&self) -> bool {
        self.left.iter().filter_map(|name| Type::named(name)).any(Type::is_float)
    }

    /// Takes the first modifier that `read` makes something of.
    pub fn take<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self.left.iter().enumerate().find_map(|(index, name)| Some((index, read(name)?)))?;
        self.left.remove(index);
        Some(value)
    }

    pub fn flag(&mut self, wanted: &str) -> bool {
        self.any_of(&[wanted]).is_some()
    }

    pub fn any_of(&mut self, wanted: &[&str]) -> Option<&'a str> {
        self.take(|name| wanted.contains(&name).then_some(name))
    }

    pub fn one_of(&mut self, wanted: &[&str]) -> Checked<&'a str> {
        self.any_of(wanted).ok_or_else(|| self.unsupported())
    }

    /// Takes the next type, which must be one that `allowed` accepts.
    pub fn type_where(&mut self, allowed: impl Fn(Type) -> bool) -> Checked<Type> {
        self.take(Type::named).filter(|&ty| allowed(ty) && !ty.is_opaque()).ok_or_else(|| self.unsupported())
    }

    pub fn type_in(&mut self, allowed: &[Type]) -> Checked<Type> {
        self.type_where(|ty| allowed.contains(&ty))
    }

    /// Takes an integer or untyped type of 16 to 64 bits.
    pub fn integer_type(&mut self) -> Checked<Type> {
        use Type::*;
        self.type_in(&[B16, B32, B64, U16, U32, U64, S16, S32, S64])
    }

    /// Takes a rounding mode: `.rn` and the like, or with the `suffix` "i", `.rni` and the like.
    pub fn rounding(&mut self, suffix: &str) -> Option<Rounding> {
        self.take(|name| match name.strip_suffix(suffix)? {
            "rn" => Some(Rounding::Nearest),
            "rna" => Some(Rounding::Away),
            "rz" => Some(Rounding::Zero),
            "rm" => Some(Rounding::Down),
            "rp" => Some(Rounding::Up),
            _ => None,
        })
    }

    /// Takes a scope. Every scope acts as the widest.
    pub fn scope(&mut self) {
        self.any_of(&["cta", "cluster", "gpu", "gl", "sys"]);
    }

    /// Takes hints about caching, and says whether one of them comes with an operand.
    pub fn cache_hints(&mut self) -> bool {
        let has_operand = self.flag("L2::cache_hint");
        self.left.retain(|name| !name.starts_with("L1::") && !name.starts_with("L2::"));
        has_operand
    }

    pub fn take_all(&mut self) {
        self.left.clear();
    }

    pub fn finish(&self) -> Checked {
        if self.left.is_empty() { Ok(()) } else { Err(self.unsupported()) }
    }

    pub fn unsupported(&self) -> Refusal {
        let reason =
            format!("the CPU device does not support the instruction '{:.200}', or it is not valid PTX", self.opcode);
        Refusal::new(LoadErrorKind::Unsupported, reason)
    }
}
