//! Stand-ins for the C library's headers, which code written for nvcc includes and NVRTC lacks. Each declares only what
//! a kernel can use.

use crate::SourceFile;

const FOLDER: &str = "cuda4j-standard/";

/// The stand-in for a name such as `math.h` or `cmath`.
pub fn header(name: &str) -> Option<SourceFile> {
    let stem = name.strip_suffix(".h").or_else(|| name.strip_prefix('c'))?;
    let text = match stem {
        "assert" => include_str!("assert.h"),
        "cuda" if name == "cuda.h" => include_str!("cuda.h"),
        "float" => include_str!("float.h"),
        "limits" => include_str!("limits.h"),
        "math" => include_str!("math.h"),
        "stddef" => include_str!("stddef.h"),
        "stdint" => include_str!("stdint.h"),
        "stdio" => include_str!("stdio.h"),
        "stdlib" => include_str!("stdlib.h"),
        "string" => include_str!("string.h"),
        _ => return None,
    };
    Some(SourceFile { name: format!("{FOLDER}{stem}.h"), text: text.into() })
}

pub fn is_stand_in(file: &SourceFile) -> bool {
    file.name.starts_with(FOLDER)
}
