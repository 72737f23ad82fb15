//! Words a fault: which thread, where in the program, and why.

use super::warp::{State, Stop, Warp};
use super::{Grid, coordinates};
use crate::Fault;
use crate::program::{Function, Site};
use crate::rows::LANES;
use cuda4j_ptx::SourceLine;
use std::collections::BTreeMap;

const MAX_CALLERS_SHOWN: usize = 8;

fn triple([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

fn describe_site(grid: &Grid, function: &Function, site: Site) -> String {
    let unit = &grid.module.sources[function.unit];
    let mut text = format!("PTX line {}", site.line);
    if grid.module.sources.len() > 1 {
        text += &format!(" of {}", unit.name);
    }
    if !function.is_kernel {
        text += &format!(" in {}", function.name);
    }
    if let Some(origin) = site.origin {
        let source = |at: SourceLine| format!("{}:{}", unit.files.get(&at.file).map_or("?", String::as_str), at.line);
        let inlined = origin.inlined_at.map(|at| format!(", inlined at {}", source(at)));
        text += &format!(" ({}{})", source(origin.at), inlined.unwrap_or_default());
    }
    text
}

pub fn report(grid: &Grid, block: [u32; 3], warp_index: usize, warp: &Warp, stop: Stop) -> Fault {
    let place = |frame: usize, block: u32, op: usize| {
        let function = &grid.module.functions[warp.frames[frame].function];
        let sites = &function.blocks[block as usize].sites;
        describe_site(grid, function, sites[op.min(sites.len() - 1)])
    };
    let thread = coordinates((warp_index * LANES + stop.trap.lane) as u64, grid.launch.block);
    let mut message = format!(
        "kernel {}, block {}, thread {}, {}: {}",
        grid.entry.info.name,
        triple(block),
        triple(thread),
        place(stop.group.frame, stop.group.block, stop.op),
        stop.trap.reason
    );
    let callers = std::iter::successors(warp.frames[stop.group.frame].caller, |&(frame, _)| warp.frames[frame].caller);
    for (frame, block) in callers.take(MAX_CALLERS_SHOWN) {
        message += &format!("\n  called from {}", place(frame, block, usize::MAX));
    }
    Fault { kind: stop.trap.kind, message }
}

/// Lists where the threads of a stuck block wait.
pub fn describe_deadlock<'a>(grid: &Grid, warps: impl Iterator<Item = &'a Warp>) -> String {
    let mut places = BTreeMap::<_, u32>::new();
    for warp in warps {
        for &group in &warp.groups {
            let block = warp.basic_block(grid, group);
            let site = block.sites[block.ops.len()];
            let what = match group.state {
                State::AtBarrier(id) => format!("barrier {id}"),
                _ => "a warp operation".into(),
            };
            let place = describe_site(grid, &grid.module.functions[warp.frames[group.frame].function], site);
            *places.entry((site.line, format!("at {what} on {place}"))).or_default() += group.mask.count_ones();
        }
    }
    let exited = grid.threads_per_block - places.values().sum::<u32>();
    let waits: String = places.iter().map(|((_, place), threads)| format!("{threads} {place}, ")).collect();
    format!("a barrier can never complete: the block's threads are {waits}and {exited} exited")
}
