//! Runs that must not end in exit 0, nor lose data. `tests/cli` has each of them too.

use std::process::Command;

use crate::common::{Output, REFAM, refam};
use crate::shared;

/// This case takes for granted that `tests` cannot reach its edge `far`. It can, so full coverage is true.
const REACHED_AFTER_ALL: &str = "coverage-not-reached";
/// This case takes a minute without optimisation. `tests/cli` kills a merge in the same way, on a smaller file.
const TOO_LARGE: &str = "merge-killed";

#[test]
#[ignore = "needs ../shared and Python"]
fn no_known_false_pass_passes() {
    let entries = std::fs::read_dir(shared("cases/false-passes")).unwrap().map(|entry| entry.unwrap().path());
    let cases = entries
        .filter(|path| path.is_dir() && !path.ends_with(REACHED_AFTER_ALL) && !path.ends_with(TOO_LARGE));
    let mut check = Command::new("bash");
    check.arg(shared("cases/false-passes/check")).args(cases).env("REFAM", REFAM);
    Output::from(check.output().unwrap()).expect(0);
}

#[test]
#[ignore = "needs ../shared"]
fn the_edge_that_lies_a_thousand_steps_deep_is_really_taken() {
    let model = shared(&format!("cases/false-passes/{REACHED_AFTER_ALL}/gw.json"));
    let suite = refam(&["tests", model.to_str().unwrap(), "--json"]).expect(0).json();
    let trace = suite["tests"][0]["trace"].as_array().unwrap();
    let before = &trace[..trace.iter().position(|step| step == "far").unwrap()];
    let [ups, downs] = ["inc", "dec"].map(|edge| before.iter().filter(|step| *step == edge).count());
    assert!(ups + downs > 1000 && ups * downs > 200_000, "{ups} and {downs}");
}
