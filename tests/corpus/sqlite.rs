//! The SQLite example: the real one passes, the seeded faults do not, and the manual's table is true.

use std::process::Command;

use crate::common::{Output, REFAM};

const MANUAL: &str = include_str!("../../docs/sqlite.md");

fn in_example(program: &str, arguments: &[&str]) -> Output {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sqlite");
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env("PYTHONDONTWRITEBYTECODE", "1");
    command.output().unwrap().into()
}

/// The figures that `measure.py` prints for a kind of suite. It fails unless the real SQLite passes.
fn measure(kind: &str) -> Vec<String> {
    let output = in_example("python3", &["measure.py", "--refam", REFAM, "--kind", kind]).expect(0);
    figures(&output.stdout, kind)
}

/// The last three cells of a kind's row: the steps, and the faults caught without and with an extra state.
fn figures(table: &str, kind: &str) -> Vec<String> {
    let row = table.lines().find(|line| line.starts_with(&format!("| {kind} |"))).unwrap();
    let cells: Vec<_> = row.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect();
    cells[cells.len() - 3..].to_vec()
}

fn assert_default_suite_meets_its_target(kind: &str) {
    let measured = measure(kind);
    let steps: usize = measured[0].replace(',', "").parse().unwrap();
    assert!(steps <= 10_000, "{steps} steps");
    let (caught, seeded) = measured[1].split_once(" of ").unwrap();
    assert_eq!(caught, seeded, "faults that need no extra state");
    assert_eq!(measured, figures(MANUAL, "faults"));
}

#[test]
#[ignore = "needs Python"]
fn the_stored_suite_catches_every_fault_that_needs_no_extra_state() {
    assert_default_suite_meets_its_target("stored");
}

#[test]
#[ignore = "needs Python"]
fn walks_catch_what_the_manual_says() {
    assert_eq!(measure("random"), figures(MANUAL, "random"));
}

/// `measure.py` only replays to the faults, so this checks one against `refam run` itself.
#[test]
#[ignore = "needs Python"]
fn a_seeded_fault_fails_a_run() {
    let line = "run sqlite.fam suite.json --products products.csv --product plain \
                -- python3 faults.py --fault CommitLosesData";
    let output = in_example(REFAM, &line.split_whitespace().collect::<Vec<_>>()).expect(1);
    assert!(output.stdout.contains("which the model does not allow"), "{output:?}");
}

/// A debug build takes minutes to derive these suites, so this needs `--profile quick` or `--release`.
#[test]
#[ignore = "needs Python"]
#[cfg(not(debug_assertions))]
fn fresh_suites_catch_what_the_manual_says() {
    assert_default_suite_meets_its_target("faults");
    for kind in ["transitions", "faults-in-some"] {
        assert_eq!(measure(kind), figures(MANUAL, kind), "{kind}");
    }
}
