//! Compares a native method's Rust signature with the one that `javac -h` wrote. The JVM binds by name alone, so a
//! difference would otherwise show only as a corrupt argument.

use std::fs;
use std::path::Path;

fn c_type(rust: &str) -> String {
    match rust.split('<').next().unwrap_or_default().trim() {
        "" => "void".into(),
        "JByteBuffer" => "jobject".into(),
        name => name.to_lowercase().replace("array", "Array"),
    }
}

pub fn assert_declared(class: &str, name: &str, parameters: &[&str], result: &str) {
    let parameters: String = parameters.iter().map(|parameter| format!(", {}", c_type(parameter))).collect();
    let expected = format!(
        "JNIEXPORT {} JNICALL Java_com_ibm_cuda_{class}_{name} (JNIEnv *, jclass{parameters});",
        c_type(result)
    );

    let headers = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../headers")).unwrap();
    let text: String = headers.map(|header| fs::read_to_string(header.unwrap().path()).unwrap()).collect();
    let declared = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(declared.contains(&expected), "headers/ has no {expected}");
}
