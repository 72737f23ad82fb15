//! C++ text, in which we look for includes, and C++ symbols.
#![no_main]

#[path = "../../../native/compiler/src/directives.rs"]
mod directives;

use directives::Include;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for include in directives::includes(text) {
        if let Include::Named { span, quoted, .. } = include {
            assert_eq!(text[span].first(), Some(if quoted { &b'"' } else { &b'<' }));
        }
    }
    let _ = cuda4j_compiler::names::signature(&String::from_utf8_lossy(text));
});
