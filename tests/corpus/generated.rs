//! The models that are written for any size, against those that a generator spells out.

use std::process::Command;

use crate::common::{Folder, Output};

/// What `composed.py` writes, with `call(0)?` for its `call0?`, and the same for `press`.
fn generated(shape: &str, size: usize) -> String {
    let mut command = Command::new("python3");
    command.arg(crate::shared("workloads/composed.py")).args([shape, &size.to_string()]);
    let mut text = Output::from(command.output().unwrap()).expect(0).stdout;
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
