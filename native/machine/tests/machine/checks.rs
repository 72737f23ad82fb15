use crate::*;
use FaultKind::*;

const TILE: &str = ".shared .u32 tile[64]; .shared .u32 neighbour[64];";
const OWN_CELL: &str = "mov.u32 z, tile; mad.lo.u32 x, t, 4, z;";

#[test]
fn a_stray_store_names_its_thread_its_lines_and_the_allocation() {
    let body = "setp.eq.u32 p, b, 2;\n.loc 1 17 3\n@p st.global.u32 [mine+3960], t;";
    let bench = Bench::new(".file 1 \"scale.cu\"", body);
    let fault = bench.launch(64, |launch| launch.grid = [3, 1, 1]).unwrap_err();
    let expected = format!(
        "kernel k, block (2, 0, 0), thread (34, 0, 0), PTX line 3 (scale.cu:17): the 4-byte store to address {:#x} is \
         illegal: it is out of bounds, 0 bytes past the end of the 4096-byte allocation at {:#x}",
        bench.buffer + 4096,
        bench.buffer
    );
    assert_eq!((fault.kind, fault.message), (IllegalAddress, expected));
}

#[test]
fn bad_accesses_are_caught_in_every_space() {
    let declarations = format!("{TILE} {} .const .u32 fixed;", memory::HEAP);
    for (body, kind, phrase) in [
        ("ld.u32 r, [mine-4];", IllegalAddress, "4 bytes before the start of the 4096-byte allocation"),
        ("ld.u32 r, [mine+3972];", IllegalAddress, "thread (31, 0, 0)"),
        ("ld.u32 r, [0];", IllegalAddress, "a null pointer"),
        ("ld.u32 r, [-4];", IllegalAddress, "in no allocation"),
        ("ld.u32 r, [mine+2];", Misaligned, "at offset 2 of"),
        ("ld.v2.u32 {x, y}, [mine];", Misaligned, "thread (1, 0, 0)"),
        (
            "st.shared.u32 [x+132], t; st.shared.u32 [neighbour], t;",
            IllegalAddress,
            "past the end of the 256-byte shared variable tile",
        ),
        ("st.shared.u32 [x-4], t;", IllegalAddress, "before the start of the 256-byte shared variable tile"),
        (
            ".local .u32 a[2]; st.local.u32 [a+8], t;",
            IllegalAddress,
            "past the end of the thread's 8 bytes of local memory",
        ),
        (".local .u32 a; atom.add.u32 r, [a], 1;", InvalidAddressSpace, "atomic operation on local address"),
        ("st.u32 [fixed], t;", IllegalAddress, "constant fixed"),
        ("ld.param.u32 r, [buffer+8];", IllegalAddress, "parameter list"),
        ("call (d), malloc, (8); st.u32 [d], t; call free, (d); ld.u32 r, [d];", IllegalAddress, "which was freed"),
        ("call free, (out);", IllegalAddress, "cannot free"),
        ("shape: .callprototype _ (); call out, shape;", InvalidProgramCounter, "not a device function"),
        ("l: cases: .branchtargets l; brx.idx t, cases;", InvalidProgramCounter, "branch index 1"),
        ("bar.sync 16;", IllegalInstruction, "below 16"),
        ("alloca.u64 d, -1;", StackOverflow, "1024 bytes"),
        ("trap;", Trap, "executed 'trap'"),
    ] {
        assert_fault(Bench::new(&declarations, &format!("{OWN_CELL} {body}")).run(32), kind, &[phrase]);
    }
}

#[test]
fn a_failed_assertion_gives_its_text() {
    let declarations = ".global .b8 text[] = {111, 107, 0};
        .extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);";
    let bench =
        Bench::new(declarations, "mov.u64 d, text; setp.eq.u32 p, t, 3; @p call __assertfail, (d, d, 12, d, 1);");
    assert_fault(bench.run(8), Assert, &["thread (3, 0, 0)", "assertion `ok` failed at ok:12"]);
}

#[test]
fn barriers_that_can_never_complete_are_reported() {
    let split = Bench::new("", "setp.lt.u32 p, t, 32;\n@p bar.sync 0;\n@!p bar.sync 1;");
    assert_fault(split.run(96), Deadlock, &["32 at barrier 0 on PTX line 2, 64 at barrier 1 on PTX line 3"]);
    let missing = Bench::new("", "setp.lt.u32 p, t, 8; @p bar.warp.sync -1; bar.sync 0;");
    assert_fault(missing.run(32), Deadlock, &["8 at a warp operation"]);
}

#[test]
fn endless_recursion_overflows_the_kernels_stack_and_not_the_hosts() {
    let bench = Bench::new(".func dive() { call dive; }", "call dive;");
    assert_fault(
        bench.launch(32, |launch| launch.stack_bytes = 64 << 10),
        StackOverflow,
        &["65536 bytes", "called from"],
    );
}

#[test]
fn the_time_limit_stops_loops_barriers_and_recursion() {
    for body in ["l: bra l;", "l: bar.sync 0; bra l;", "l: ld.volatile.u32 r, [out]; bra l;", "call (r), fib, (60);"] {
        let outcome = Bench::new(threads::FIBONACCI, body)
            .launch(32, |launch| launch.time_limit = Some(Duration::from_millis(20)));
        assert_fault(outcome, Timeout, &["time limit of 0.02 s"]);
    }
}

#[test]
fn shared_accesses_race_unless_something_orders_them() {
    let exchange = |partner: u32, between: &str| {
        let body =
            format!("{OWN_CELL}\nst.shared.u32 [x], t;\n{between} xor.b32 x, x, {partner} * 4; ld.shared.u32 r, [x];");
        Bench::new(TILE, &body).launch(64, |launch| (launch.check_races, launch.grid) = (true, [3, 1, 1]))
    };
    assert_fault(
        exchange(1, ""),
        Race,
        &["PTX line 3", "the store by thread (1, 0, 0) at PTX line 2", "variable tile"],
    );
    assert_fault(exchange(32, "bar.warp.sync -1;"), Race, &["the load by thread (0, 0, 0)"]);
    assert!(exchange(1, "bar.warp.sync -1;").is_ok() && exchange(32, "bar.sync 0;").is_ok() && exchange(0, "").is_ok());
    for harmless in ["atom.shared.add.u32 r, [tile], 1;", "st.shared.u32 [tile], 1;"] {
        assert!(Bench::new(TILE, harmless).launch(64, |launch| launch.check_races = true).is_ok());
    }
}

#[test]
fn uninitialised_reads_are_caught_when_asked() {
    let checked = |body: &str| Bench::on(Memory::new(true), &[&program(TILE, &format!("{OWN_CELL} {body}"))]);
    let shared = checked("st.shared.u32 [x], t; bar.sync 0; ld.shared.u32 r, [x+4];");
    assert_fault(
        shared.run(32),
        Uninitialized,
        &["thread (31, 0, 0)", "offset 128 of the 256-byte shared variable tile"],
    );
    let mut global = checked("");
    let (partial, copy) = (global.memory.allocate(0, 400).unwrap(), global.memory.allocate(0, 400).unwrap());
    global.memory.write(partial, &[0; 283]).unwrap();
    global.memory.copy(copy, partial, 400).unwrap();
    global.buffer = copy;
    assert!(global.run(70).is_ok());
    assert_fault(global.run(71), Uninitialized, &["thread (70, 0, 0)"]);
}
