//! Each folder of `src/` uses only those above it, and so does each folder of `src/formats/`.
//! Only `src/cli/` knows the command line, and it knows no JSON key.

use std::path::{Path, PathBuf};

const LAYERS: [&str; 11] = [
    "features", "model", "symbolic", "refine", "verify", "suite", "design", "run", "formats", "report", "cli",
];
const FORMATS: [&str; 9] =
    ["syntax", "features", "fam", "models", "uml", "testing", "logs", "export", "reader"];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The lines of the file, without those that are comments.
fn code_lines(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).map(String::from).collect()
}

/// The first name of each path that starts with `prefix` in the file's code, also within braces.
fn names_after(prefix: &str, path: &Path) -> Vec<String> {
    let code = code_lines(path).concat();
    let first_name =
        |path: &str| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from);
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(first_name).filter(|name| !name.is_empty()).collect()
}

#[test]
fn no_layer_uses_one_below_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in rust_files(&source) {
        let relative = path.strip_prefix(&source).unwrap();
        let layer = LAYERS.iter().position(|layer| relative.starts_with(layer));
        let is_below_all = path.parent() == Some(&source)
            || ["error", "limits", "tuning"].iter().any(|it| relative.starts_with(it));
        assert!(layer.is_some() || is_below_all, "{relative:?} is in no layer");
        for name in names_after("crate::", &path) {
            assert!(LAYERS.iter().position(|layer| *layer == name) <= layer, "{relative:?} uses {name}");
        }
    }
}

#[test]
fn the_folders_of_formats_form_no_circle() {
    let formats = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/formats");
    for path in rust_files(&formats).into_iter().filter(|path| *path != formats.join("mod.rs")) {
        let relative = path.strip_prefix(&formats).unwrap();
        let own = FORMATS.iter().position(|folder| relative.starts_with(folder));
        assert!(own.is_some(), "{relative:?} is in no folder");
        let depth = relative.components().count() - usize::from(path.ends_with("mod.rs"));
        let upwards = "super::".repeat(depth);
        // A name that is no folder is one that `formats` exports, and could come from any of them.
        for name in ["crate::formats::", &upwards].into_iter().flat_map(|prefix| names_after(prefix, &path)) {
            let used = FORMATS.iter().position(|folder| *folder == name);
            assert!(used.is_some() && used <= own, "{relative:?} uses {name}");
        }
    }
}

/// Whether `line` has a word such as `--where`. The arrows of diagrams, such as `--o` and `-->`, are none.
fn names_a_flag(line: &str) -> bool {
    let starts_with_a_word = |text: &str| text.bytes().take_while(u8::is_ascii_lowercase).count() >= 2;
    line.split([' ', '"', '`', '(']).filter_map(|word| word.strip_prefix("--")).any(starts_with_a_word)
}

#[test]
fn the_library_knows_neither_clap_nor_flags() {
    /// These know the command lines of other tools.
    const FOREIGN: [&str; 2] = ["formats/models/foreign.rs", "formats/features/build/cargo.rs"];
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in rust_files(&source).into_iter().filter(|path| !path.starts_with(source.join("cli"))) {
        for line in code_lines(&path) {
            assert!(!line.contains("clap::"), "{path:?} uses clap: {line}");
            assert!(
                !names_a_flag(&line) || FOREIGN.iter().any(|file| path.ends_with(file)),
                "{path:?} should name a `Setting`: {line}"
            );
        }
    }
}

#[test]
fn the_command_line_holds_no_schema() {
    for path in rust_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli")) {
        for line in code_lines(&path) {
            let derives = line.contains("#[derive(") && line.contains("Serialize");
            assert!(!line.contains("json!") && !derives, "{path:?} should get this from the library: {line}");
        }
    }
}
