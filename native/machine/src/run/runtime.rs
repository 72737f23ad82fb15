//! The functions that a driver supplies to kernels.

use super::{Access, Area, Context, Purpose, printf};
use crate::program::{Op, Outcome, Signature, trap};
use crate::rows::lanes;
use crate::{AllocationKind, FaultKind};

/// Longer strings are cut short.
const MAX_STRING_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Builtin {
    Printf,
    AssertFail,
    Malloc,
    Free,
    SetConditional,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "vprintf" => Self::Printf,
            "__assertfail" => Self::AssertFail,
            "malloc" | "__cuda_syscall_aligned_malloc" => Self::Malloc,
            "free" => Self::Free,
            "cudaGraphSetConditional" => Self::SetConditional,
            _ => return None,
        })
    }

    /// The op for a call on PTX line `line`.
    pub fn call(self, signature: Signature, line: u32) -> Op {
        Box::new(move |context, mask| {
            for lane in lanes(mask) {
                let argument = |index| signature.arguments.get(index).map_or(0, |&at| context.argument(at, lane));
                let arguments = [0, 1, 2, 3].map(argument);
                let result = self.run(&mut Reader { context, lane, line }, arguments)?;
                if let Some(&place) = signature.results.first() {
                    context.set_result(place, lane, result);
                }
                context.spend(200);
            }
            Ok(())
        })
    }

    fn run(self, reader: &mut Reader, [first, second, third, fourth]: [u64; 4]) -> Outcome<u64> {
        let (grid, lane) = (reader.context.grid, reader.lane);
        let memory = &grid.module.memory;
        match self {
            Self::Printf if first == 0 => Ok(u64::MAX),
            Self::Printf => {
                let (text, arguments) = printf::format(reader, first, second)?;
                (grid.launch.print)(&text);
                Ok(arguments)
            }
            Self::AssertFail => {
                let mut text =
                    |address| reader.string(address, u64::MAX).map(|text| String::from_utf8_lossy(&text).into_owned());
                let (condition, file, function) = (text(first)?, text(second)?, text(fourth)?);
                let reason = format!("assertion `{condition}` failed at {file}:{}, in {function}", third as u32);
                trap(FaultKind::Assert, lane, reason)
            }
            Self::Malloc if first > grid.launch.heap_bytes => Ok(0),
            Self::Malloc => Ok(memory
                .allocate_as(AllocationKind::Heap, grid.module.device, first, grid.launch.heap_bytes)
                .unwrap_or(0)),
            // A driver makes the handle the address of the condition's four bytes.
            Self::SetConditional => match memory.find(first).filter(|found| found.base == first && found.size == 4) {
                Some(_) if memory.write(first, &(second as u32).to_le_bytes()).is_ok() => Ok(0),
                _ => trap(FaultKind::IllegalAddress, lane, format!("{first:#x} is not a graph's conditional handle")),
            },
            Self::Free if first == 0 => Ok(0),
            Self::Free => match memory.remove(first, |kind| *kind == AllocationKind::Heap) {
                Ok(_) => {
                    reader.context.cache.refresh(grid);
                    Ok(0)
                }
                Err(error) => trap(FaultKind::IllegalAddress, lane, error.to_string()),
            },
        }
    }
}

/// Reads generic addresses for one lane, with the checks of any load.
pub(super) struct Reader<'a, 'b> {
    context: &'a mut Context<'b>,
    lane: usize,
    line: u32,
}

impl Reader<'_, '_> {
    pub fn read(&mut self, address: u64, size: u32) -> Outcome<u64> {
        let access =
            Access { area: Area::Generic, purpose: Purpose::Load, size, synchronizing: false, line: self.line };
        let mut value = [0];
        self.context.load(access, self.lane, address, &mut value)?;
        self.context.spend(1);
        Ok(value[0])
    }

    /// A C string of at most `limit` bytes, without its terminator.
    pub fn string(&mut self, address: u64, limit: u64) -> Outcome<Vec<u8>> {
        if address == 0 {
            return Ok(b"(null)".into());
        }
        let bytes = (0..limit.min(MAX_STRING_BYTES)).map(|index| Ok(self.read(address.wrapping_add(index), 1)? as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }
}
