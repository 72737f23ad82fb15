//! Gives registers their rows.
//!
//! PTX names a new register for nearly every value. Most are written and used up between two labels; these share
//! rows, which keeps a block's registers in the CPU's cache.

use super::resolve::{Body, Register, Value};
use crate::rows::{Layout, Slot};
use std::collections::HashMap;

/// The instructions whose first operand is a register that they read.
const READ_FIRST: [&str; 6] = ["bar", "barrier", "brx", "call", "nanosleep", "stackrestore"];

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Unseen,
    /// Written before it is read, in the run of code that starts at `run`, and last used at `last`.
    Short {
        run: usize,
        last: usize,
    },
    Long,
}

pub struct Registers {
    pub layout: Layout,
    lives: Vec<Life>,
    slots: Vec<Option<Slot>>,
    constants: HashMap<(u64, bool), Slot>,
    /// Narrow, then wide.
    free: [Vec<Slot>; 2],
    /// The slots that are free once this instruction is done.
    ending: Vec<Slot>,
    position: usize,
}

fn visit(value: &Value, each: &mut impl FnMut(Register)) {
    match value {
        Value::Register(register) | Value::Part(register, _) | Value::Not(register) => each(*register),
        Value::Sum(inner, _) | Value::Address(inner, _) => visit(inner, each),
        Value::Vector(items) | Value::List(items) | Value::Image(items) => {
            items.iter().for_each(|item| visit(item, each))
        }
        Value::Pair(pair) => pair.iter().for_each(|item| visit(item, each)),
        _ => {}
    }
}

impl Registers {
    /// `entered` says which instructions a branch can go to.
    pub fn new(body: &Body, entered: &[bool]) -> Self {
        let mut lives = vec![Life::Unseen; body.registers];
        for value in body.parameters.iter().chain(&body.results) {
            visit(value, &mut |register| lives[register.number] = Life::Long);
        }
        let mut run = 0;
        for (position, instruction) in body.instructions.iter().enumerate() {
            run = if entered[position] { position } else { run };
            let name = instruction.syntax.opcode.split('.').next().unwrap_or_default();
            let overwrites = instruction.guard.is_none() && !READ_FIRST.contains(&name);
            // Backwards, so that an instruction's reads are seen before its write.
            for (index, value) in
                instruction.operands.iter().enumerate().rev().chain(instruction.guard.iter().enumerate())
            {
                let writes = overwrites && index == 0 && !matches!(value, Value::Address(..) | Value::Sum(..));
                visit(value, &mut |register| {
                    let life = &mut lives[register.number];
                    *life = match *life {
                        Life::Unseen if writes => Life::Short { run, last: position },
                        Life::Short { run: own, .. } if own == run => Life::Short { run, last: position },
                        _ => Life::Long,
                    }
                });
            }
        }
        Self {
            layout: Layout::default(),
            slots: vec![None; lives.len()],
            lives,
            constants: HashMap::new(),
            free: Default::default(),
            ending: Vec::new(),
            position: 0,
        }
    }

    pub fn slot(&mut self, register: Register) -> Slot {
        let (wide, life) = (register.ty.bits() > 32, self.lives[register.number]);
        let slot = match self.slots[register.number] {
            Some(slot) => slot,
            None if life == Life::Long => self.layout.register(wide),
            None => self.recycled(wide),
        };
        self.slots[register.number] = Some(slot);
        if matches!(life, Life::Short { last, .. } if last == self.position) {
            // The instruction may name it again, but it must be freed only once.
            self.lives[register.number] = Life::Long;
            self.ending.push(slot);
        }
        slot
    }

    /// A slot for use within the current instruction.
    pub fn scratch(&mut self, wide: bool) -> Slot {
        let slot = self.recycled(wide);
        self.ending.push(slot);
        slot
    }

    pub fn constant(&mut self, bits: u64, wide: bool) -> Slot {
        let bits = if wide { bits } else { bits & 0xffff_ffff };
        *self.constants.entry((bits, wide)).or_insert_with(|| self.layout.constant(bits, wide))
    }

    pub fn next_instruction(&mut self) {
        self.position += 1;
        for slot in self.ending.drain(..) {
            self.free[usize::from(slot.is_wide())].push(slot);
        }
    }

    fn recycled(&mut self, wide: bool) -> Slot {
        self.free[usize::from(wide)].pop().unwrap_or_else(|| self.layout.register(wide))
    }
}
