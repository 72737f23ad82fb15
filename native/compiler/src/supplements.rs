//! Headers and advice that bridge the gaps between NVRTC and the CUDA C++ that people write for nvcc.

use crate::directives::{self, Include};
use crate::{SourceFile, Toolkit};
use std::path::PathBuf;

/// NVRTC declares the device runtime's overloads that take a kernel, but does not define them.
pub fn device_runtime_overloads() -> SourceFile {
    SourceFile { name: "cuda4j_device_runtime.h".into(), text: include_bytes!("device_runtime.h").into() }
}

/// NVRTC declares the function that steers a graph's conditional nodes only with the device runtime, though the driver
/// itself supplies it. This declares it for `sources` that name it.
pub fn graph_conditionals<'a>(mut sources: impl Iterator<Item = &'a SourceFile>) -> Option<SourceFile> {
    const NAME: &str = "cudaGraphSetConditional";
    sources.any(|source| String::from_utf8_lossy(&source.text).contains(NAME)).then(|| SourceFile {
        name: "cuda4j_graph_conditionals.h".into(),
        text: format!("extern \"C\" __device__ void {NAME}(unsigned long long, unsigned);\n").into(),
    })
}

pub const DEVICE_RUNTIME_ADVICE: &str = "to launch kernels or call the CUDA runtime from a kernel, link the device \
    runtime: CompileOptions.withDeviceRuntime(true), or --device-runtime on the command line";

pub const CUB_UMBRELLA: &str = "cub/cub.cuh";

/// CUB's umbrella header pulls in host code, which NVRTC rejects. This one has the parts of it that a kernel can use.
pub fn cub_umbrella(folders: &[PathBuf]) -> Option<SourceFile> {
    const DEVICE_SIDE: [&str; 6] =
        ["cub/config", "cub/block/", "cub/warp/", "cub/thread/", "cub/util_ptx", "cub/util_type"];
    let original = folders.iter().find_map(|folder| std::fs::read(folder.join(CUB_UMBRELLA)).ok())?;
    let mut text = String::new();
    for include in directives::includes(&original) {
        if let Include::Named { name, .. } = include
            && DEVICE_SIDE.iter().any(|prefix| name.starts_with(prefix))
        {
            text += &format!("#include <{name}>\n");
        }
    }
    Some(SourceFile { name: CUB_UMBRELLA.into(), text: text.into() })
}

/// Adds to a failed compilation's log what to do about the failures whose remedy is not in the source.
pub fn with_advice(log: String, toolkit: &Toolkit, has_device_runtime: bool) -> String {
    let missing_file = log.split("open source file \"").nth(1).and_then(|rest| rest.split('"').next());
    let needs_device_runtime = ["device-side kernel launch", "kernel launch from __device__", "identifier \"cuda"];
    let advice = match missing_file {
        Some(name) => missing_file_advice(name, toolkit),
        None if log.contains("host functions are not allowed") => Some(
            "only device code can be compiled: mark helpers __device__, and put main and other host code under \
             #ifndef __CUDACC_RTC__"
                .into(),
        ),
        None if !has_device_runtime && needs_device_runtime.iter().any(|sign| log.contains(sign)) => {
            Some(DEVICE_RUNTIME_ADVICE.into())
        }
        None if log.contains("Unresolved extern") => {
            Some("define it, or compile relocatable code and link the unit that does".into())
        }
        None => None,
    };
    match advice {
        Some(advice) => format!("{log}\nnote: {advice}"),
        None => log,
    }
}

fn missing_file_advice(name: &str, toolkit: &Toolkit) -> Option<String> {
    const CUDA_PREFIXES: [&str; 8] =
        ["cuda_", "cuda/", "cub/", "thrust/", "cooperative_groups", "mma.h", "crt/", "nv/"];
    let folders = toolkit.include_folders();
    let exists = |name: &str| folders.iter().any(|folder| folder.join(name).is_file());
    if name.starts_with("curand") {
        return Some(format!(
            "{name} is cuRAND's: install the wheel nvidia-curand (nvidia-curand-cu12 for NVRTC 12), and give its \
             include folder as an include path"
        ));
    }
    if CUDA_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        let library = toolkit.library().display();
        return Some(format!("{name} is not among the headers beside {library}: {}", toolkit.header_advice()));
    }
    let standard = name.strip_suffix(".h").map_or(format!("cuda/std/{name}"), |stem| format!("cuda/std/c{stem}"));
    exists(&standard).then(|| format!("kernels have no host library, but <{standard}> has this in namespace cuda::std"))
}
