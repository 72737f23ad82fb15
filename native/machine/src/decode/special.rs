//! Special registers, such as `%tid` and `%clock`.

use super::Decoder;
use super::resolve::{Storage, Value};
use crate::link::Symbol;
use crate::program::SharedVariable;
use crate::rows::{Slot, each_lane};
use crate::run::Context;
use crate::simd::vectorized;
use cuda4j_ptx::{Literal, Type};
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

#[derive(Clone, Copy)]
pub enum Special {
    ThreadId(usize),
    BlockId(usize),
    BlockSize(usize),
    GridSize(usize),
    OfLane(fn(u32) -> u32),
    OfWarp(fn(&Context) -> u64),
}

/// The device's clock runs at 1 GHz.
fn clock() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

fn time_of_day() -> u64 {
    static START: LazyLock<u64> =
        LazyLock::new(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64 - clock());
    *START + clock()
}

impl Special {
    /// The operand that a special register's name stands for. Every cluster is one block.
    pub fn named(name: &str) -> Option<Value> {
        let constant = |value| Some(Value::Literal(Literal::Unsigned(value)));
        let reserved = |offset| {
            let start = Value::Variable(Storage::Static(Symbol::Shared(SharedVariable::RESERVED)));
            Some(Value::Sum(Box::new(start), offset))
        };
        let name = name.strip_prefix('%')?;
        let (base, axis) = name.split_once('.').unwrap_or((name, ""));
        let along = |make: fn(usize) -> Self| match ["x", "y", "z", "w", ""].iter().position(|&name| name == axis)? {
            3 => constant(0),
            4 => Some(Value::Vector((0..3).map(make).map(Value::Special).chain(constant(0)).collect())),
            axis => Some(Value::Special(make(axis))),
        };
        let numbered = |prefix: &str| name.strip_prefix(prefix).is_some_and(|number| number.parse::<u8>().is_ok());
        Some(Value::Special(match base {
            "tid" => return along(Self::ThreadId),
            "ctaid" | "clusterid" => return along(Self::BlockId),
            "ntid" => return along(Self::BlockSize),
            "nctaid" | "nclusterid" => return along(Self::GridSize),
            "cluster_ctaid" | "cluster_ctarank" | "is_explicit_cluster" | "smid" => return constant(0),
            "cluster_nctaid" | "cluster_nctarank" | "nsmid" | "gridid" => return constant(1),
            "nwarpid" => return constant(32),
            "reserved_smem_offset_begin" | "reserved_smem_offset_0" => return reserved(0),
            "reserved_smem_offset_1" => return reserved(256),
            "reserved_smem_offset_end" | "reserved_smem_offset_cap" => return reserved(1024),
            "laneid" => Self::OfLane(|lane| lane),
            "lanemask_eq" => Self::OfLane(|lane| 1 << lane),
            "lanemask_lt" => Self::OfLane(|lane| !(u32::MAX << lane)),
            "lanemask_le" => Self::OfLane(|lane| u32::MAX >> (31 - lane)),
            "lanemask_ge" => Self::OfLane(|lane| u32::MAX << lane),
            "lanemask_gt" => Self::OfLane(|lane| u32::MAX << lane << 1),
            "warpid" => Self::OfWarp(|context| context.warp as u64),
            "clock" | "clock64" => Self::OfWarp(|_| clock()),
            "clock_hi" => Self::OfWarp(|_| clock() >> 32),
            "globaltimer" | "globaltimer_lo" => Self::OfWarp(|_| time_of_day()),
            "globaltimer_hi" => Self::OfWarp(|_| time_of_day() >> 32),
            "dynamic_smem_size" => Self::OfWarp(|context| context.grid.launch.dynamic_shared_bytes.into()),
            "total_smem_size" | "aggr_smem_size" => Self::OfWarp(|context| {
                u64::from(context.grid.entry.info.shared_bytes) + u64::from(context.grid.launch.dynamic_shared_bytes)
            }),
            // Cooperative groups look for the grid's barrier here.
            "envreg1" => Self::OfWarp(|context| context.grid.workspace >> 32),
            "envreg2" => Self::OfWarp(|context| context.grid.workspace & 0xffff_ffff),
            _ if numbered("envreg") || numbered("pm") => return constant(0),
            _ => return None,
        }))
    }
}

impl Decoder<'_> {
    pub(super) fn read_special(&mut self, target: Slot, special: Special) {
        match special {
            Special::BlockId(axis) => self.uniform(target, move |context| context.block[axis].into()),
            Special::BlockSize(axis) => self.uniform(target, move |context| context.grid.launch.block[axis].into()),
            Special::GridSize(axis) => self.uniform(target, move |context| context.grid.launch.grid[axis].into()),
            Special::OfWarp(value) => self.uniform(target, value),
            _ if target.is_wide() => {
                let narrow = self.scratch(Type::U32);
                self.read_special(narrow, special);
                self.copy_row(target, narrow);
            }
            Special::ThreadId(axis) => {
                self.read_row(target, move |context| context.grid.thread_ids[context.warp][axis].0)
            }
            Special::OfLane(value) => {
                let row = each_lane(|lane| value(lane as u32));
                self.read_row(target, move |_| row);
            }
        }
    }

    fn read_row(&mut self, target: Slot, row: impl Fn(&Context) -> [u32; 32] + Send + Sync + 'static) {
        self.ops.push(vectorized(
            #[inline(always)]
            move |context, mask| {
                context.rows.set(target, mask, row(context));
                Ok(())
            },
        ));
    }
}
