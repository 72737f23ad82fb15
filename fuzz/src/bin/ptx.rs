//! PTX, as the compiler lists it and as the CPU device decodes it.
#![no_main]

use cuda4j_machine::Unit;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let _ = cuda4j_compiler::image::read(text);
    let _ = Unit::parse("fuzzed", text, 90).and_then(|unit| unit.check());
});
