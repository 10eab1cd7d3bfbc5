//! Each folder of `src/` uses only those above it, and so does each folder of `src/formats/`.

use std::path::{Path, PathBuf};

const LAYERS: [&str; 9] =
    ["features", "model", "refine", "suite", "design", "run", "formats", "report", "cli"];
const FORMATS: [&str; 8] = ["syntax", "features", "fam", "models", "uml", "testing", "export", "reader"];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The first name of each path that starts with `prefix` in the file's code, also within braces.
fn names_after(prefix: &str, path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let code = String::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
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
        let is_below_all =
            path.parent() == Some(&source) || ["error", "limits"].iter().any(|it| relative.starts_with(it));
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
