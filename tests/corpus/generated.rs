//! Generated families: their known answers, and the models that are written for any size against them.

use std::process::Command;

use crate::common::{Folder, Output, refam};

/// What `composed.py` writes for these `arguments`.
fn workload(arguments: &str) -> String {
    let mut command = Command::new("python3");
    command.arg(crate::shared("workloads/composed.py")).args(arguments.split(' '));
    Output::from(command.output().unwrap()).expect(0).stdout
}

/// A [`workload`], with `call(0)?` for its `call0?`, and the same for `press`.
fn generated(shape: &str, size: usize) -> String {
    let mut text = workload(&format!("{shape} {size}"));
    for floor in 0..size {
        for button in ["call", "press"] {
            text = text.replace(&format!("{button}{floor}?"), &format!("{button}({floor})?"));
        }
    }
    text
}

#[test]
#[ignore = "needs ../shared and Python"]
fn the_lift_and_the_window_are_bisimilar_to_the_generated_ones() {
    // An unoptimised build takes minutes for a window of 2.
    let window = if cfg!(debug_assertions) { 1 } else { 2 };
    for (shape, constant, size) in [("lift", "FLOORS", 2), ("lift", "FLOORS", 4), ("window", "N", window)] {
        let own = std::fs::read_to_string(format!("models/{shape}.fam")).unwrap();
        let folder = Folder::with(&[("own.fam", &own), ("generated.fam", &generated(shape, size))]);
        folder
            .run(&format!("check own.fam generated.fam --relation bisimulation --const {constant}={size}"))
            .expect(0);
    }
}

#[test]
#[ignore = "needs ../shared and Python"]
fn each_workload_has_its_size_its_deadlocks_and_its_failing_products() {
    let table = std::fs::read_to_string(crate::shared("workloads/composed.tsv")).unwrap();
    for row in table.lines().skip(1) {
        let [name, states, deadlocking, only, failing, _] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        // An unoptimised build takes minutes for it. The benchmarks check its answers.
        if cfg!(debug_assertions) && name == "window 3" {
            continue;
        }
        let specification = workload(&format!("{} spec", name.trim_end_matches(" bug")));
        let folder = Folder::with(&[("impl.fam", &workload(name)), ("spec.fam", &specification)]);
        if states != "-" {
            let found = folder.run("inspect impl.fam --json").expect(0).json();
            assert_eq!(
                [&found["reachable_count"], &found["deadlocking_count"]],
                [states, deadlocking],
                "{name}"
            );
        }
        let checked =
            folder.run(&format!("check impl.fam spec.fam --relation weak-trace --only {only} --json"));
        let verdict = checked.expect(i32::from(failing != "false")).json();
        assert!(verdict["failing_when"] == failing && verdict["complete"] != false, "{name}: {verdict}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_body_comfort_system_has_its_size_and_refines_itself() {
    let model = crate::shared("corpus/composed/bcs.fam");
    let model = model.to_str().unwrap();
    let found = refam(&["inspect", model, "--json"]).expect(0).json();
    assert_eq!(
        [&found["reachable_count"], &found["product_count"], &found["deadlocking_count"]],
        ["716636160000", "11616", "0"]
    );
    refam(&["check", model, model]).expect(0);
}
