//! Shell commands that the manual and the starter project give, run as written.

use std::path::Path;
use std::process::Command;

use crate::common::Folder;

/// Runs the first `sh` block of `page`, and gives what it prints.
fn run_block(page: &str, folder: &Folder, status: i32) -> String {
    let script = page.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_refam")).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let output = Command::new("bash")
        .args(["-ec", script])
        .env("PATH", path)
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs GNU parallel"]
fn shards_under_gnu_parallel_give_the_answer_of_one_run() {
    let folder = Folder::with(&[
        ("impl.fam", include_str!("../../models/vending-faulty.fam")),
        ("spec.fam", include_str!("../../models/vending.fam")),
    ]);
    let merged = run_block(include_str!("../../docs/scaling.md"), &folder, 1);
    assert_eq!(merged, folder.refam(&["check", "impl.fam", "spec.fam"]).stdout);
}

#[test]
#[ignore = "needs Python"]
fn the_starter_project_passes_its_own_check_and_run() {
    let folder = Folder::with(&[]);
    folder.refam(&["init"]).expect(0);
    let printed = run_block(&folder.read("README.md"), &folder, 0);
    assert!(printed.contains("holds for all 6 products") && printed.contains("passed"), "{printed}");
}
