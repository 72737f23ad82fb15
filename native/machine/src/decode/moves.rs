//! Moves between registers, and between the address spaces.

use super::Decoder;
use super::emit::extend;
use super::resolve::Value;
use crate::AllocationKind;
use crate::error::{Checked, invalid};
use crate::program::window;
use crate::rows::{Word, lanes};
use cuda4j_ptx::Space;
use cuda4j_ptx::Type::{self, *};

/// The state space that a modifier names. A cluster is one block, so its shared memory is the block's.
pub fn space_named(name: &str) -> Option<Space> {
    if name == "shared::cluster" {
        Some(Space::Shared)
    } else {
        Space::named(name).filter(|&space| space != Space::Reg)
    }
}

impl Decoder<'_> {
    pub(super) fn move_value(&mut self) -> Checked {
        let (ty, count) = self.vector_type()?;
        let [to, from] = self.operands()?;
        match (to, from) {
            _ if count > 1 => {
                // Through scratch rows, as the two vectors may share registers.
                let mut moves = Vec::new();
                for (to, from) in self.elements(to, count)?.iter().zip(self.elements(from, count)?) {
                    let (source, kept) = (self.source(from, ty)?, self.scratch(ty));
                    self.copy_row(kept, source);
                    moves.push((self.target(to, ty)?, kept));
                }
                moves.into_iter().for_each(|(target, kept)| self.copy_row(target, kept));
            }
            (Value::Vector(parts), _) => {
                let (part_type, whole) = (part_type(ty, parts.len())?, self.source(from, ty)?);
                let kept = self.scratch(ty);
                self.copy_row(kept, whole);
                for (index, part) in parts.iter().enumerate().filter(|(_, part)| !matches!(part, Value::Sink)) {
                    let (target, shift) = (self.target(part, part_type)?, index as u32 * part_type.bits());
                    with_unsigned!(
                        T = ty,
                        self.map1(target, kept, move |whole: T| u32::truncate((whole >> shift) as _))
                    );
                }
            }
            (_, Value::Vector(parts)) => {
                let (part_type, target) = (part_type(ty, parts.len())?, self.target(to, ty)?);
                let (bits, mut whole) = (part_type.bits(), self.constant(0, ty));
                let kept = extend(u64::MAX, bits, false) as u32;
                for (index, part) in parts.iter().enumerate().rev() {
                    let (part, joined) =
                        (self.source(part, part_type)?, if index == 0 { target } else { self.scratch(ty) });
                    with_unsigned!(
                        T = ty,
                        self.map2(joined, [whole, part], move |whole: T, part: u32| {
                            whole.unbounded_shl(bits) | T::from(part & kept)
                        })
                    );
                    whole = joined;
                }
            }
            (_, Value::Special(special)) => {
                let target = self.target(to, ty)?;
                self.read_special(target, *special);
            }
            _ => {
                let (target, [source]) = self.rows(ty, [ty])?;
                self.copy_row(target, source);
            }
        }
        Ok(())
    }

    /// Takes a type and any vector width. A `.b128` counts as two `.b64`s.
    pub(super) fn vector_type(&mut self) -> Checked<(Type, usize)> {
        let count = self.modifiers.any_of(&["v2", "v4", "v8"]).map_or(1, |width| width[1..].parse().unwrap_or(1));
        match self.modifiers.type_where(|ty| ty != B128 || count == 1)? {
            B128 => Ok((B64, 2)),
            ty => Ok((ty, count)),
        }
    }

    /// Where a state space starts among generic addresses, if its addresses are not generic already.
    fn window(&self, space: Space) -> Option<u64> {
        match space {
            Space::Shared => Some(window::SHARED),
            Space::Local => Some(window::LOCAL),
            Space::Param if !self.is_kernel => Some(window::LOCAL),
            _ => None,
        }
    }

    pub(super) fn convert_address(&mut self) -> Checked {
        let to_space = self.modifiers.flag("to");
        let space = self.modifiers.take(space_named).ok_or_else(|| self.unsupported())?;
        self.modifiers.type_in(&[U64])?;
        let (target, [source]) = self.rows(U64, [U64])?;
        match self.window(space) {
            None => self.copy_row(target, source),
            Some(_) if to_space => self.extend(target, source, U32),
            Some(start) => self.map1(target, source, move |address: u64| start | address & 0xffff_ffff),
        }
        Ok(())
    }

    pub(super) fn test_address(&mut self) -> Checked {
        let space = self.modifiers.take(space_named).ok_or_else(|| self.unsupported())?;
        let (target, [source]) = self.rows(Pred, [U64])?;
        match space {
            Space::Const => self.op(move |context, mask| {
                for lane in lanes(mask) {
                    let found = context.grid.module.memory.holding(context.rows.lane(source, lane), 1);
                    let constant = found.is_some_and(|found| matches!(found.info.kind, AllocationKind::Constant(_)));
                    context.rows.set_lane(target, lane, constant.into());
                }
                Ok(())
            }),
            _ => {
                let (windows, inside) = match space {
                    Space::Shared => ([window::SHARED; 2], true),
                    Space::Local => ([window::LOCAL; 2], true),
                    Space::Param => ([window::ARGUMENTS; 2], true),
                    _ => ([window::SHARED, window::LOCAL], false),
                };
                self.per_lane(target, [source], move |[address]| {
                    (windows.contains(&window::of(address)) == inside).into()
                });
            }
        }
        Ok(())
    }
}

/// The type of each of `count` equal parts of a `ty`.
fn part_type(ty: Type, count: usize) -> Checked<Type> {
    match (ty.bits(), count) {
        (16, 2) | (32, 4) => Ok(B8),
        (32, 2) | (64, 4) => Ok(B16),
        (64, 2) | (32, 1) => Ok(B32),
        (16, 1) => Ok(B16),
        _ => invalid(format!("a .{ty} cannot be split into {count} parts")),
    }
}
