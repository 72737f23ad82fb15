//! Loading PTX takes memory in proportion to the text, whatever its shape. With `--nocapture` the times show too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cuda4j_machine::Unit;

/// Several dozen ordinary kernels.
const USUAL_BYTES: usize = 200_000;
const MOST_MEMORY_FOR_A_BYTE: usize = 300;

/// A name, and the text before, of and after a part that repeats. `#` is the part's number, and `~` the next one's.
const SHAPES: [(&str, &str, &str, &str); 8] = [
    ("kernels", "", ".entry k#(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; st.global.u64 [a], a; ret; }", ""),
    ("instructions", ".entry k() { .reg .b32 %r<9>;", "add.s32 %r1, %r2, #;", "ret; }"),
    ("branches", ".entry k() { .reg .pred p; .reg .b32 r;", "L#: setp.eq.u32 p, r, 1; @p bra L~;", "L#: ret; }"),
    ("loops", ".entry k() { .reg .pred p; .reg .b32 r;", "L#: setp.eq.u32 p, r, 1; @p bra L0;", "ret; }"),
    ("calls", "", ".func f~(); .func f#() { call f~; ret; }", ".func f#() { ret; } .entry k() { call f0; ret; }"),
    ("variables", "", ".global .u32 v# = 1;", ""),
    ("registers", "", ".entry k#() { .reg .b32 %r<500000>; mov.b32 %r499999, 0; }", ""),
    ("the densest text", ".entry k() {", "ret;", "}"),
];

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The peak of memory, and the time.
fn load((_, before, part, after): (&str, &str, &str, &str), bytes: usize) -> (usize, Duration) {
    let numbered = |text: &str, number: usize| {
        text.replace('#', &number.to_string()).replace('~', &(number + 1).to_string()) + "\n"
    };
    let (mut text, mut parts) = (format!(".version 7.0\n.target sm_75\n.address_size 64\n{before}"), 0);
    while text.len() < bytes {
        text += &numbered(part, parts);
        parts += 1;
    }
    text += &numbered(after, parts);

    let (held, started) = (LIVE.load(Relaxed), Instant::now());
    PEAK.store(held, Relaxed);
    Unit::parse("scale", text.as_bytes(), 75).and_then(|unit| unit.check()).unwrap();
    (PEAK.load(Relaxed) - held, started.elapsed())
}

#[test]
fn ten_times_the_text_takes_about_ten_times_the_memory() {
    let costs = SHAPES.map(|shape| (shape.0, [USUAL_BYTES, 10 * USUAL_BYTES].map(|bytes| load(shape, bytes))));
    for (name, [(memory, time), (more_memory, more_time)]) in costs {
        println!("{name}: {memory} bytes in {time:.0?}, then {more_memory} bytes in {more_time:.0?}");
    }
    for (name, [(memory, _), (more_memory, _)]) in costs {
        // A list that doubles may have just done so.
        assert!(more_memory < 20 * memory && more_memory < MOST_MEMORY_FOR_A_BYTE * 10 * USUAL_BYTES, "{name}");
    }
}
