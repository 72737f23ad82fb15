//! Nothing is bound that nothing calls.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

fn add_words(folder: &Path, words: &mut HashSet<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            add_words(&path, words);
            continue;
        }
        let source = fs::read_to_string(path).unwrap();
        let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        let names = code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        words.extend(names.map(str::to_owned));
    }
}

#[test]
fn the_code_names_every_function_of_the_table() {
    let mut words = HashSet::new();
    add_words(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut words);
    let unused: Vec<_> =
        cuda4j_abi::FUNCTIONS.iter().map(|entry| entry.0).filter(|name| !words.contains(*name)).collect();
    assert!(unused.is_empty(), "nothing calls {unused:?}");
}
