use crate::*;
use std::sync::atomic::AtomicBool;

pub const FIBONACCI: &str = ".func (.param .b32 value) fib(.param .b32 n) {
    .reg .b32 a, b; .reg .pred small;
    ld.param.u32 a, [n]; setp.lt.u32 small, a, 2; @small bra done;
    { .param .b32 in; .param .b32 got;
      sub.u32 b, a, 1; st.param.u32 [in], b; call (got), fib, (in); ld.param.u32 b, [got];
      sub.u32 a, a, 2; st.param.u32 [in], a; call (got), fib, (in); ld.param.u32 a, [got]; }
    add.u32 a, a, b;
    done: st.param.u32 [value], a; ret; }";

#[test]
fn divergent_lanes_meet_again_wherever_the_code_is_laid_out() {
    let body = "mov.u32 x, t; bra loop;
        join: activemask.b32 r; bra end;
        odd: add.u32 y, x, 1; bra next;
        loop: setp.eq.u32 p, x, 0; @p bra join; and.b32 y, x, 1; setp.eq.u32 q, y, 1; @q bra odd;
        next: sub.u32 x, x, 1; bra loop;
        end:";
    Bench::new("", body).expect(40, |t| if t < 32 { u32::MAX } else { 0xff });
}

#[test]
fn lanes_of_one_warp_take_turns_at_a_spin_lock() {
    let body = "spin: atom.cas.b32 x, [out+4000], 0, 1; setp.ne.u32 p, x, 0; @p bra spin;
        ld.volatile.u32 y, [out]; add.u32 y, y, 1; st.volatile.u32 [out], y; membar.gl; atom.exch.b32 x, [out+4000], 0;
        exit;";
    assert_eq!(Bench::new("", body).launch(40, |launch| launch.grid = [3, 1, 1]).unwrap()[0], 120);
}

#[test]
fn shuffles_votes_and_matches_see_the_other_lanes() {
    Bench::new("", "shfl.sync.bfly.b32 r, t, 5, 31, -1;").expect(64, |t| t ^ 5);
    Bench::new("", "shfl.sync.up.b32 r|p, t, 3, 0x1800, -1; @!p add.u32 r, r, 100;")
        .expect(32, |t| if t % 8 < 3 { t + 100 } else { t - 3 });
    let before_volta = program("", "shfl.down.b32 r, t, 2, 31;").replace("sm_90", "sm_60");
    Bench::on(Memory::new(false), &[&before_volta]).expect(32, |t| if t < 30 { t + 2 } else { t });
    Bench::new("", "shfl.sync.idx.b32 r, t, 9, 0x181f, -1;").expect(32, |t| t / 8 * 8 + 1);
    Bench::new("", "setp.lt.u32 p, t, 4; vote.sync.ballot.b32 r, !p, -1;").expect(8, |_| 0xf0);
    Bench::new("", "shr.u32 x, t, 2; match.any.sync.b32 r, x, -1;").expect(32, |t| 15 << (t / 4 * 4));
    Bench::new("", "and.b32 x, t, 16; shl.b32 x, 0xffff, x; redux.sync.add.u32 r, t, x;")
        .expect(32, |t| if t < 16 { 120 } else { 376 });
}

#[test]
fn lanes_at_different_instructions_still_exchange_values() {
    let body = "setp.lt.u32 p, t, 16; @p bra low;
        add.u32 x, t, 100; shfl.sync.bfly.b32 r, x, 16, 31, -1; bra end;
        low: shfl.sync.bfly.b32 r, t, 16, 31, -1;
        end:";
    Bench::new("", body).expect(32, |t| if t < 16 { t + 116 } else { t - 16 });
}

#[test]
fn a_barrier_waits_for_all_threads_that_have_not_exited() {
    let body = "setp.ge.u32 p, t, 70; @p exit;
        mov.u32 x, tile; mad.lo.u32 y, t, 4, x; st.shared.u32 [y], t;
        setp.lt.u32 p, t, 33; bar.red.popc.u32 z, 0, p;
        mad.lo.s32 y, t, -4, x; ld.shared.u32 r, [y+276]; add.u32 r, r, z;";
    Bench::new(".shared .u32 tile[70];", body).expect(128, |t| if t < 70 { 102 - t } else { 0 });
}

#[test]
fn named_barriers_pair_producers_with_consumers() {
    let body = "setp.lt.u32 p, t, 32; @p bra consume; setp.ge.u32 p, t, 64; @p bra end;
        st.shared.u32 [box], 42; bar.arrive 3, 64; bra end;
        consume: bar.sync 3, 64; ld.shared.u32 r, [box];
        end: bar.sync 0;";
    Bench::new(".shared .u32 box;", body).expect(96, |t| if t < 32 { 42 } else { 0 });
}

#[test]
fn an_asynchronous_copy_completes_its_memory_barrier() {
    let declarations =
        ".shared .align 16 .u32 tile[4]; .shared .u64 gate; .global .align 16 .u32 from[4] = {5, 6, 7, 8};";
    let body = "setp.eq.u32 p, t, 40; @p mbarrier.init.shared.b64 [gate], 64; bar.sync 0;
        @p cp.async.cg.shared.global [tile], [from], 16, 12; @p cp.async.mbarrier.arrive.shared.b64 [gate];
        mbarrier.arrive.shared.b64 d, [gate];
        wait: mbarrier.test_wait.shared.b64 q, [gate], d; @!q bra wait;
        ld.shared.v2.u32 {x, y}, [tile+8]; add.u32 r, x, y;";
    assert_eq!(Bench::new(declarations, body).launch(64, |launch| launch.check_races = true).unwrap(), [7; 64]);
}

#[test]
fn recursion_keeps_each_lanes_own_stack() {
    let numbers = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34];
    Bench::new(FIBONACCI, "rem.u32 x, t, 10; call (r), fib, (x);").expect(40, |t| numbers[t as usize % 10]);
}

#[test]
fn lanes_follow_their_own_function_pointers_and_branch_tables() {
    let declarations = ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; }
        .func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; }
        .global .u64 table[2] = {twice, square};";
    let body = "and.b32 x, t, 1; mad.wide.u32 d, x, 8, table; ld.u64 d, [d];
        shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (r), d, (t), shape;
        cases: .branchtargets even, odd; brx.idx x, cases;
        even: add.u32 r, r, 1000; odd:";
    Bench::new(declarations, body).expect(32, |t| if t % 2 == 0 { 2 * t + 1000 } else { t * t });
}

#[test]
fn every_block_of_a_grid_runs_once() {
    let body = "mad.lo.u32 x, %ctaid.z, %nctaid.y, %ctaid.y; mad.lo.u32 r, x, %nctaid.x, b;";
    assert_eq!(Bench::new("", body).launch(2, |launch| launch.grid = [30, 20, 5]).unwrap(), [2999 * 1500; 2]);
}

#[test]
fn blocks_that_wait_for_each_other_are_all_let_in() {
    let meet = "red.add.u32 [d], 1; wait: ld.acquire.gpu.u32 r, [d]; setp.lt.u32 p, r, %nctaid.x; @p bra wait;";
    let cooperative = Bench::new("", &format!("mov.b64 d, {{%envreg2, %envreg1}}; {meet}"));
    assert_eq!(
        cooperative.launch(1, |launch| (launch.grid, launch.cooperative) = ([300, 1, 1], true)).unwrap(),
        [90_000]
    );
    let ordinary = Bench::new("", &format!("add.u64 d, out, 4000; {meet}"));
    assert_eq!(ordinary.launch(1, |launch| launch.grid = [6, 1, 1]).unwrap(), [36]);
}

#[test]
fn a_launch_can_be_stopped_from_outside() {
    static STOP: AtomicBool = AtomicBool::new(true);
    assert!(Bench::new("", "forever: bra forever;").launch(1, |launch| launch.stop = Some(&STOP)).is_ok());
}
