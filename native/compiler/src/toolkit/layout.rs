//! What NVIDIA's files are called on each system, and where installers put them.

use std::path::Path;

/// Where toolkits, conda and the wheels for CUDA 13 and 12 put NVRTC, seen from any folder a user might name.
pub const LIBRARY_FOLDERS: &[&str] = if cfg!(windows) {
    &[
        "bin/x64",
        "bin",
        "Library/bin/x64",
        "Library/bin",
        "nvidia/cu13/bin/x86_64",
        "cu13/bin/x86_64",
        "bin/x86_64",
        "nvidia/cuda_nvrtc/bin",
        "cuda_nvrtc/bin",
        "",
    ]
} else {
    &["lib64", "lib", "nvidia/cu13/lib", "cu13/lib", "nvidia/cuda_nvrtc/lib", "cuda_nvrtc/lib", "", "../cuda_nvrtc/lib"]
};

/// The folder of a wheel for CUDA 12 that holds its shared libraries.
pub const WHEEL_LIBRARIES: &str = if cfg!(windows) { "bin" } else { "lib" };

pub const DEVICE_RUNTIME: &str = if cfg!(windows) { "cudadevrt.lib" } else { "libcudadevrt.a" };

pub fn nvrtc(major: u32) -> String {
    if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") }
}

pub fn builtins_prefix(major: u32) -> String {
    if cfg!(windows) { format!("nvrtc-builtins64_{major}") } else { format!("libnvrtc-builtins.so.{major}.") }
}

pub fn jit_link(major: u32) -> String {
    if cfg!(windows) { format!("nvJitLink_{major}0_0.dll") } else { format!("libnvJitLink.so.{major}") }
}

/// The toolkit or wheel whose libraries are in `folder`.
pub fn root_of(folder: &Path) -> &Path {
    let levels = if folder.ends_with("bin/x64") || folder.ends_with("bin/x86_64") { 2 } else { 1 };
    folder.ancestors().nth(levels).unwrap_or(folder)
}
