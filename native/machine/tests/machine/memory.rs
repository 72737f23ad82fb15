use crate::*;
use std::ptr::NonNull;

pub const HEAP: &str = ".extern .func (.param .b64 p) malloc(.param .b64 size); .extern .func free(.param .b64 p);";

#[test]
fn every_pattern_of_addresses_moves_the_right_bytes_in_every_space() {
    type Pattern = (&'static str, fn(u32) -> u32);
    let patterns: [Pattern; 4] = [
        ("mov.u32 x, t;", |t| t),
        ("xor.b32 x, t, 16;", |t| t ^ 16),
        ("and.b32 x, t, 16;", |t| t & 16),
        ("mul.lo.u32 x, t, 7; rem.u32 x, x, 40;", |t| t * 7 % 40),
    ];
    for space in ["global", "shared"] {
        for (bits, (pick, expected)) in
            [8, 16, 32, 64].into_iter().flat_map(|bits| patterns.map(|pattern| (bits, pattern)))
        {
            let body = format!(
                "mad.wide.u32 d, t, {bits} / 8, cells; cvt.u64.u32 e, t; st.{space}.u{bits} [d], e; bar.sync 0;
                 {pick} cvta.{space}.u64 d, cells; mad.wide.u32 d, x, {bits} / 8, d; ld.u{bits} e, [d]; cvt.u32.u64 r, e;"
            );
            Bench::new(&format!(".{space} .align 8 .b8 cells[512];"), &body).expect(64, expected);
        }
    }
}

#[test]
fn each_lane_has_its_own_local_memory() {
    let body = ".local .align 8 .b8 bytes[8]; st.local.u64 [bytes], 0x0101010101010101;
        and.b32 x, t, 3; cvta.local.u64 d, bytes; mad.wide.u32 d, x, 1, d; st.u8 [d+4], t;
        alloca.u64 e, 16; ld.local.u32 x, [bytes+4]; st.local.u32 [e+12], x; ld.local.u32 r, [e+12];";
    Bench::new("", body).expect(32, |t| 0x0101_0101 & !(0xff << (t % 4 * 8)) | t << (t % 4 * 8));
}

#[test]
fn dynamic_shared_arrays_are_one_memory() {
    let declarations = ".extern .shared .align 4 .b8 first[]; .extern .shared .align 4 .b8 second[];";
    let bench = Bench::new(declarations, "st.shared.u32 [first+60], 9; ld.shared.u32 r, [second+60];");
    assert_eq!(bench.launch(1, |launch| launch.dynamic_shared_bytes = 64).unwrap(), [9]);
    let short = bench.launch(1, |launch| launch.dynamic_shared_bytes = 60);
    assert_fault(short, FaultKind::IllegalAddress, &["0 bytes past the end of the 60 bytes of dynamic shared memory"]);
}

#[test]
fn malloc_keeps_within_the_heap() {
    let bench =
        Bench::new(HEAP, "call (d), malloc, (1000); setp.ne.u64 p, d, 0; @p st.u32 [d+996], t; selp.u32 r, 1, 0, p;");
    assert_eq!(bench.launch(4, |launch| launch.heap_bytes = 3500).unwrap(), [1, 1, 1, 0]);
    let empty = Bench::new(HEAP, "call (d), malloc, (0); setp.ne.u64 p, d, 0; selp.u32 r, 1, 0, p;");
    assert_eq!(empty.launch(4, |launch| launch.heap_bytes = 32).unwrap(), [1, 1, 0, 0]);
}

#[test]
fn kernels_use_mapped_host_memory_until_it_is_unmapped() {
    let mut bench = Bench::new("", "mov.u32 r, t;");
    let mut host = [10u32; 4];
    // SAFETY: `host` is left alone until it has been unmapped.
    bench.buffer = unsafe { bench.memory.map_host(NonNull::from(&mut host).cast(), 16) }.unwrap();
    bench.run(4).unwrap();
    assert_fault(bench.run(5), FaultKind::IllegalAddress, &["thread (4, 0, 0)", "16-byte host allocation"]);
    bench.memory.free(bench.buffer).unwrap();
    assert_eq!(host, [10, 12, 14, 16]);
    assert_fault(bench.run(1), FaultKind::IllegalAddress, &["which was freed"]);
}

#[test]
fn another_devices_memory_needs_peer_access() {
    let mut bench = Bench::new("", "mov.u32 r, 3;");
    bench.buffer = bench.memory.allocate(1, 4).unwrap();
    assert_fault(bench.run(1), FaultKind::IllegalAddress, &["needs peer access from device 0 to device 1"]);
    assert!(bench.memory.set_peer_access(0, 1, true));
    bench.expect(1, |_| 3);
}

#[test]
fn the_hosts_copies_and_frees_are_checked() {
    let memory = Memory::new(false);
    let start = memory.allocate(0, 10).unwrap();
    memory.fill(start, &[1, 2], 5).unwrap();
    memory.copy(start + 1, start, 3).unwrap();
    let mut bytes = [0; 5];
    memory.read(start, &mut bytes).unwrap();
    assert_eq!((bytes, memory.used(0)), ([1, 1, 2, 1, 1], 10));
    assert!(
        memory.write(start + 6, &bytes).unwrap_err().to_string().contains("over the end of the 10-byte allocation")
    );
    assert!(memory.fill(start, &[0; 4], u64::MAX).is_err() && memory.free(start + 1).is_err());
    assert_eq!(memory.allocate(0, u64::MAX), Err(MemoryError::OutOfMemory(u64::MAX)));
    memory.free(start).unwrap();
    assert!(memory.free(start).unwrap_err().to_string().contains("which was freed"));
    assert_eq!(memory.used(0), 0);
}
