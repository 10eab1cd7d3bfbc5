//! Checks of models whose states are far too many to explore.

use serde_json::json;

use crate::common::Folder;

/// The product `{U1, .., U30}` alone has 8^30 states. `fault` is a further line of the last unit.
fn units(fault: &str) -> String {
    let features = Vec::from_iter((1..=30).map(|unit| format!("U{unit}"))).join(", ");
    let mut text = format!("features Rare, {features}\n");
    for unit in 1..=30 {
        let extra = if unit == 30 { fault } else { "" };
        text += &format!(
            "component Unit{unit} [U{unit}] {{\n var n : 0..3 = 0\n initial off\n \
             off -> on : power?\n on -> off : power?\n \
             on -> on : count{unit}? when n < 3 do n = n + 1\n {extra}\n}}\n"
        );
    }
    text
}

const DEEP_FAULT: &str = "on -> on : alarm! [Rare] when n == 3";
const ONLY_POWER: &str = "initial s\ns -> s : power?\n";

fn folder(implementation: &str, specification: &str) -> Folder {
    Folder::with(&[("impl.fam", implementation), ("spec.fam", specification)])
}

#[test]
fn the_first_counterexample_is_found_behind_hidden_steps_and_can_be_drawn() {
    let folder = folder(&units(DEEP_FAULT), ONLY_POWER);
    let line = "check impl.fam spec.fam --relation weak-trace --only power,alarm --first";
    let answer = folder.run(&format!("{line} --json --svg run.svg")).expect(1).json();
    assert_eq!((&answer["complete"], &answer["limit"]["name"]), (&json!(false), &json!("first")));
    let found = &answer["counterexamples"][0];
    assert_eq!((&found["product"], &found["trace"]), (&json!(["Rare", "U30"]), &json!(["power?", "alarm!"])));
    let svg = folder.read("run.svg");
    assert!(svg.contains("label must run") && svg.contains("(hidden)"));
    let text = folder.run(line).expect(1).stdout;
    assert!(text.contains("in state Unit30.on, Unit30.n=3 (the rest as at the start):"), "{text}");
}

#[test]
fn a_limit_leaves_the_failure_that_was_found_and_never_a_holds() {
    let line = "check impl.fam spec.fam --relation weak-trace --only power --max-states 3000 --json";
    let faulty = folder(&units("on -> on : alarm! [Rare]"), ONLY_POWER);
    let answer = faulty.run(&line.replace("power", "power,alarm")).expect(1).json();
    assert_eq!((&answer["failing_when"], &answer["complete"]), (&json!("Rare & U30"), &json!(false)));
    assert_eq!(answer["counterexamples"][0]["trace"], json!(["power?", "alarm!"]));
    assert_eq!(folder(&units(""), ONLY_POWER).run(line).expect(3).json()["holds"], json!(null));
}

#[test]
fn only_the_states_that_the_question_concerns_are_explored_on_either_side() {
    let script = "initial a\na -> b : power?\nb -> c : count1?\nc -> d : power?\n";
    folder(script, &units("")).run("check impl.fam spec.fam --relation trace --where U1").expect(0);
    // What the implementation does after the other inputs is left open.
    folder(&units(""), script).run("check impl.fam spec.fam --relation io-failures --where U1").expect(0);
    let warnings = folder(&units(""), script).run("check impl.fam spec.fam --relation ioco").expect(0).stderr;
    assert!(warnings.contains("not input-enabled"), "{warnings}");
}

#[test]
fn a_livelock_is_found_without_closing_the_implementation_under_hidden_steps() {
    let hangs = "var n : 0..1000000000 = 0\ninitial idle\nidle -> idle : tau do n = n + 1\n\
                 idle -> busy : ask? when n == 5\nbusy -> busy : tau\n";
    let folder = folder(hangs, "initial idle\nidle -> busy : ask?\nbusy -> idle : reply!\n");
    let check =
        |more: &str| folder.run(&format!("check impl.fam spec.fam --first --json --max-states 2000{more}"));
    let silent = check("").expect(1).json();
    let found = &silent["counterexamples"][0];
    assert_eq!((&found["reason"], &found["livelock"]), (&json!("quiescence"), &json!(true)));
    assert_eq!((&found["trace"], &found["shortest"]), (&json!(["ask?"]), &json!(false)));
    let diverging = check(" --relation failures-divergences").expect(1).json();
    assert_eq!(diverging["counterexamples"][0]["reason"], "divergence");
}

#[test]
fn a_simulation_fails_by_a_trace_that_is_found_first() {
    let folder = folder(&units(DEEP_FAULT), ONLY_POWER);
    let line = "check impl.fam spec.fam --relation weak-simulation --only power,alarm --first --json";
    let answer = folder.run(line).expect(1).json();
    assert_eq!(answer["counterexamples"][0]["reason"], "trace");
}

#[test]
fn a_step_that_leaves_a_range_and_a_misspelt_action_are_errors_on_demand_too() {
    let overflowing = folder(&units("on -> on : power? do n = n + 4"), ONLY_POWER);
    let error = overflowing.run("check impl.fam spec.fam --where U30").expect(2).stderr;
    assert!(error.contains("outside its range"), "{error}");
    // The implementation never takes the specification to the faulty step.
    let unvisited = folder(ONLY_POWER, &units("on -> on : more? when n == 3 do n = n + 1"));
    let error = unvisited.run("check impl.fam spec.fam --relation trace --where U30").expect(2).stderr;
    assert!(error.contains("outside its range"), "{error}");
    let misspelt = folder(&units(""), "initial s\ns -> s : Power?\n");
    assert!(misspelt.run("check impl.fam spec.fam").expect(2).stderr.contains("letter case"));
}

#[test]
fn two_products_of_a_huge_model_are_compared() {
    let line = "compare models/relations/counts.fam only:Eager only:Late --max-states 1000 --json";
    let answer = crate::common::refam(&crate::common::words(line, &[])).expect(1).json();
    assert_eq!(answer["counterexamples"][0]["trace"], json!(["tick", "tick", "tick", "ring"]));
}
