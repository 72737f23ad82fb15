//! What only the CPU device promises, or what cannot be asked of NVIDIA's driver without crashing it.

mod support;

use cuda4j_abi::*;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;
use support::*;

fn driver() -> &'static Driver {
    let driver = Driver::open(cpu_library());
    driver.enter();
    driver
}

#[test]
fn stale_and_made_up_handles_are_errors() {
    let d = driver();
    let stream = made(|stream| d.cuStreamCreateWithPriority(stream, 0, 0));
    let module = d.load(format!("{HEADER}.entry k() {{ ret; }}"), &mut Options::new(&[])).unwrap();
    let kernel = made(|kernel| d.cuModuleGetFunction(kernel, module, c"k".as_ptr()));
    assert_eq!(d.cuEventQuery(CUevent(stream.0)), CUDA_ERROR_INVALID_HANDLE);
    assert_eq!([d.cuStreamDestroy_v2(stream), d.cuModuleUnload(module)], [CUDA_SUCCESS; 2]);

    for handle in [stream.0, module.0, kernel.0, 3, usize::MAX] {
        let statuses = [
            d.cuStreamSynchronize(CUstream(handle)),
            d.cuEventRecord(CUevent(handle), DEFAULT_STREAM),
            d.cuModuleUnload(CUmodule(handle)),
            d.cuLinkDestroy(CUlinkState(handle)),
            d.launch(CUfunction(handle), [1, 1, 0], 0),
        ];
        assert_eq!(statuses, [CUDA_ERROR_INVALID_HANDLE; 5]);
        assert_eq!(d.detail(), format!("{handle:#x} is not a live function"));
        assert_eq!(d.cuCtxSetCurrent(CUcontext(handle)), CUDA_ERROR_INVALID_CONTEXT);
    }
}

#[test]
fn freeing_and_unloading_wait_for_queued_work() {
    let d = driver();
    let stream = made(|stream| d.cuStreamCreateWithPriority(stream, CU_STREAM_NON_BLOCKING, 0));
    let device = made(|address| d.cuMemAlloc_v2(address, 4));
    let pinned = made(|address| d.cuMemHostAlloc(address, 4, 0));
    let module = d.load(HEADER, &mut Options::new(&[])).unwrap();
    let releases: [&dyn Fn() -> CUresult; 3] =
        [&|| d.cuMemFree_v2(device), &|| d.cuMemFreeHost(pinned), &|| d.cuModuleUnload(module)];
    for release in releases {
        d.call_back(stream, |_| thread::sleep(Duration::from_millis(30)));
        assert_eq!([release(), d.cuStreamQuery(stream)], [CUDA_SUCCESS; 2]);
    }
}

#[test]
fn a_stream_keeps_its_order_among_many_threads_and_past_a_full_queue() {
    const EACH: usize = 1500;
    let d = driver();
    let device = made(|address| d.cuMemAlloc_v2(address, 16));
    thread::scope(|scope| {
        for index in 0..4 {
            scope.spawn(move || {
                let (done, cell) = (Arc::new(AtomicUsize::new(0)), device + 4 * index);
                d.enter();
                for step in 0..EACH {
                    let done = done.clone();
                    d.cuMemsetD32Async(cell, step as u32, 1, CUstream(0));
                    d.call_back(DEFAULT_STREAM, move |_| _ = done.compare_exchange(step, step + 1, SeqCst, SeqCst));
                }
                assert_eq!((d.read(cell), done.load(SeqCst)), (EACH as u32 - 1, EACH));
            });
        }
    });
}

/// A fat binary entry: `kind` is 1 for PTX and 2 for a cubin.
fn entry(kind: u8, architecture: u32, flags: u64, payload: &[u8], unpacked_bytes: usize) -> Vec<u8> {
    let mut header = [0; 64];
    (header[0], header[4]) = (kind, 64);
    header[8..16].copy_from_slice(&(payload.len() as u64).to_le_bytes());
    header[16..20].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    header[28..32].copy_from_slice(&architecture.to_le_bytes());
    header[40..48].copy_from_slice(&flags.to_le_bytes());
    header[56..].copy_from_slice(&(unpacked_bytes as u64).to_le_bytes());
    [&header, payload].concat()
}

fn fat_binary(entries: &[&[u8]]) -> Vec<u8> {
    let body = entries.concat();
    [b"\x50\xed\x55\xba\x01\x00\x10\x00", &(body.len() as u64).to_le_bytes()[..], &body].concat()
}

#[test]
fn a_fat_binary_gives_its_best_ptx_however_it_is_packed() {
    let d = driver();
    let ptx = format!("{HEADER}.entry best() {{ ret; }}").into_bytes();
    let (cubin, older, newer) = (entry(2, 75, 0, b"\x7fELF", 0), entry(1, 60, 0, b"no", 0), entry(1, 90, 0, b"no", 0));
    let zstd = compress_to_vec(&ptx[..], CompressionLevel::Fastest);
    for (flags, payload) in [(0, ptx.clone()), (0x2000, lz4_flex::block::compress(&ptx)), (0x8000, zstd)] {
        let image = fat_binary(&[&cubin, &older, &entry(1, 75, flags, &payload, ptx.len()), &newer]);
        let module = d.load(&image, &mut Options::new(&[])).unwrap();
        made(|kernel| d.cuModuleGetFunction(kernel, module, c"best".as_ptr()));

        let linker = made(|linker| d.cuLinkCreate_v2(0, null_mut(), null_mut(), linker));
        for at in 4..image.len() {
            let mut damaged = image.clone();
            damaged[at] ^= 0xff;
            let add = |bytes: &[u8]| {
                let (data, name) = (bytes.as_ptr().cast_mut().cast(), std::ptr::null());
                d.cuLinkAddData_v2(linker, CU_JIT_INPUT_FATBINARY, data, bytes.len(), name, 0, null_mut(), null_mut())
            };
            assert_eq!(add(&image[..at]), CUDA_ERROR_INVALID_IMAGE);
            assert_ne!(add(&damaged), CUDA_ERROR_UNKNOWN, "{}", d.detail());
        }
    }
    assert_eq!(d.load_status(fat_binary(&[&cubin, &newer]), &[]), CUDA_ERROR_NO_BINARY_FOR_GPU);
    assert!(d.detail().ends_with("holds a binary for sm_75, PTX for sm_90"), "{}", d.detail());
}

#[test]
fn an_input_may_use_every_kind_of_extern_before_it_is_defined() {
    let d = driver();
    let user = ".extern .global .u32 cell; .extern .global .b8 open[]; .extern .const .u32 five; .extern .func f();
        .global .u64 pointers[2] = {f, cell};
        .visible .entry k(.param .u64 p) {
          .reg .u32 v, w; .reg .u64 a;
          call f; ld.global.u32 v, [cell]; ld.const.u32 w, [five]; add.u32 v, v, w;
          ld.global.u8 w, [open+1]; add.u32 v, v, w; ld.param.u64 a, [p]; st.global.u32 [a], v;
        }";
    let provider = ".visible .global .u32 cell; .visible .global .b8 open[2] = {0, 30}; .visible .const .u32 five = 5;
        .visible .func f() { st.global.u32 [cell], 100; }";
    let linker = made(|linker| d.cuLinkCreate_v2(0, null_mut(), null_mut(), linker));
    for input in [user, provider] {
        assert_eq!(d.add(linker, CU_JIT_INPUT_PTX, &format!("{HEADER}{input}")), CUDA_SUCCESS, "{}", d.detail());
    }
    let image = made(|image| d.cuLinkComplete(linker, image, null_mut()));
    let module = made(|module| d.cuModuleLoadDataEx(module, image, 0, null_mut(), null_mut()));
    let result = made(|address| d.cuMemAlloc_v2(address, 4));
    d.launch(made(|kernel| d.cuModuleGetFunction(kernel, module, c"k".as_ptr())), [1, 1, 0], result);
    assert_eq!(d.read(result), 135);
}

#[test]
fn ptx_that_could_take_too_much_memory_is_refused() {
    let d = driver();
    // Each of the branches has its own copy of the table.
    let kernel = |name: &str, branches: usize| {
        let (table, uses) = (["l"; 10_000].join(","), "brx.idx i, t;".repeat(branches));
        format!("{HEADER}.entry {name}() {{ .reg .b32 i; l: t: .branchtargets {table};\n{uses} }}")
    };
    assert_eq!(d.load_status(kernel("k", 100), &[]), CUDA_SUCCESS);
    assert_eq!(d.load_status(kernel("k", 2000), &[]), CUDA_ERROR_INVALID_PTX);
    assert_eq!(
        d.detail(),
        "PTX, line 5: the PTX is too large: it could take more than the limit of 4096 MiB of memory"
    );

    let linker = made(|linker| d.cuLinkCreate_v2(0, null_mut(), null_mut(), linker));
    assert_eq!(d.add(linker, CU_JIT_INPUT_PTX, &kernel("k", 2000)), CUDA_ERROR_INVALID_PTX);
    assert_eq!(d.add(linker, CU_JIT_INPUT_PTX, &kernel("k", 1)), CUDA_SUCCESS);
    made(|image| d.cuLinkComplete(linker, image, null_mut()));

    let packed = fat_binary(&[&entry(1, 75, 0x2000, b"small", 257 << 20)]);
    assert_eq!(d.load_status(packed, &[]), CUDA_ERROR_INVALID_IMAGE);
    assert!(d.detail().ends_with("and the limit is 268435456"), "{}", d.detail());
}

#[test]
fn a_modules_variables_must_fit_the_device() {
    let d = driver();
    let variable = |gibibytes: u32| format!("{HEADER}.global .b8 big[{gibibytes} << 30];");
    assert_eq!(d.load_status(variable(9), &[]), CUDA_ERROR_OUT_OF_MEMORY);
    assert!(d.detail().contains("cuda4j.cpu.memory"), "{}", d.detail());

    let linker = made(|linker| d.cuLinkCreate_v2(0, null_mut(), null_mut(), linker));
    assert_eq!(d.add(linker, CU_JIT_INPUT_PTX, &variable(9)), CUDA_ERROR_OUT_OF_MEMORY);
}

#[test]
fn a_fill_of_empty_rows_ends_however_many_there_are() {
    let d = driver();
    assert_eq!(d.cuMemsetD2D8Async(0, 0, 1, 0, usize::MAX, DEFAULT_STREAM), CUDA_SUCCESS);
}
