//! `run`, `simulate` and `emit` on models with livelocks, and on those whose states cannot all be listed.

use serde_json::json;

use crate::common::Folder;
use crate::run::counts;

const COUNTER: &str = "var n : 0..1000000000000 = 0\ninitial s\ns -> s : tick do n = n + 1\n";

fn walk(folder: &Folder, options: &str, system: &str) -> crate::common::Output {
    folder.run(&format!("run m.fam --json {options} -- refam simulate {system}"))
}

#[test]
fn a_walk_outlasts_the_limit_on_states_without_a_reset() {
    let faulty = COUNTER.replace("tick do", "tick when n < 700 do");
    let folder = Folder::with(&[("m.fam", COUNTER), ("faulty.fam", &faulty)]);
    let options = "--random 1000 --max-states 100 --max-replays 3";
    assert_eq!(walk(&folder, options, "m.fam --max-states 100").expect(0).json()["random"]["steps"], 1000);
    let found = walk(&folder, options, "faulty.fam --max-states 100").expect(1).json();
    assert_eq!(found["random"]["test"]["trace"], json!(vec!["tick"; 701]));
}

#[test]
fn a_step_out_of_range_is_bad_input_only_once_a_run_gets_there() {
    let folder = Folder::with(&[("m.fam", &COUNTER.replace("1000000000000", "300"))]);
    walk(&folder, "--random 300", "m.fam").expect(0);
    for limit in ["", "--max-states 100"] {
        let error =
            folder.run(&format!("run m.fam --random 400 {limit} -- refam simulate m.fam")).expect(2).stderr;
        assert!(error.contains("`n` would become 301") && error.contains("tick"), "{error}");
    }
    let narrow = COUNTER.replace("1000000000000", "0");
    let folder = Folder::with(&[("m.fam", COUNTER), ("narrow.fam", &narrow)]);
    let output = folder.run("run m.fam --random 5 -- refam simulate narrow.fam").expect(3);
    assert!(output.stdout.contains("`n` would become 1"), "{output:?}");
}

#[test]
fn a_limit_is_no_verdict_and_hides_no_failure() {
    let model = format!("{COUNTER}s -> spin : start\nspin -> spin : tau do n = n + 1\n");
    let suite = r#"{"tests": [{"id": "t", "trace": ["tick"]}]}"#;
    let lazy = "initial s\ns -> s : start";
    let eager = "initial s\ns -> s : start\ns -> s : tick";
    let folder =
        Folder::with(&[("m.fam", &model), ("s.json", suite), ("lazy.fam", lazy), ("eager.fam", eager)]);
    let options = "s.json --random 50 --max-states 100";
    assert_eq!(walk(&folder, options, "eager.fam").expect(3).json()["limit"]["name"], "max-states");
    assert_eq!(counts(&walk(&folder, options, "lazy.fam").expect(1))[0], 0);
}

#[test]
fn a_walk_steers_to_the_end_of_a_lock_in_which_no_state_comes_twice() {
    let steps = (0..30)
        .map(|at| format!("s{at} -> s{} : up do n = n + 1\ns{at} -> s0 : down do n = n + 1\n", at + 1));
    let model = format!("var n : 0..1000000000000 = 0\ninitial s0\n{}", String::from_iter(steps));
    let found = walk(&Folder::with(&[("m.fam", &model)]), "--random 2500", "m.fam").expect(0).json();
    assert_eq!([&found["random"]["covered"], &found["random"]["total"]], [60, 60]);
}

#[test]
fn a_walk_offers_the_actions_of_a_component_that_the_product_lacks() {
    let model = "features Lamp\ncomponent Door {\ninitial s\ns -> s : knock\n}\n\
        component Light [Lamp] {\ninitial s\ns -> s : dim(level: 1..2)\n}";
    let folder = Folder::with(&[("m.fam", model), ("faulty.fam", &model.replace(" [Lamp]", ""))]);
    let found = walk(&folder, "--random 5 --product only:", "faulty.fam").expect(1).json();
    let source = found["results"][0]["source"][0].as_str().unwrap();
    assert!(source.starts_with("m.fam:8: ") && source.ends_with("(not in this product)"), "{source}");
}

#[test]
fn a_family_of_many_components_is_run_stored_and_emitted() {
    let features = Vec::from_iter((0..40).map(|at| format!("E{at}"))).join(",");
    let component = |at| {
        format!("component C{at} [E{at}] {{\ninitial a\na -> b : go\nb -> a : go\nb -> a : back{at}\n}}\n")
    };
    let model = format!("features {features}\n{}", String::from_iter((0..40).map(component)));
    let suite = r#"{"tests": [{"id": "t", "trace": ["go", "back7", "go"], "refuses": ["back3"]}]}"#;
    let folder = Folder::with(&[("m.fam", &model), ("s.json", suite)]);
    let options =
        format!("s.json --random 200 --product only:{features} --results r --build v --max-states 5000");
    assert_eq!(counts(&walk(&folder, &options, "m.fam").expect(0)), [2, 0, 0, 0, 0, 0]);
    let code = folder.run("emit m.fam s.json --to pytest --max-states 5000").expect(0).stdout;
    assert!(code.contains(r#"run.applies(run.has("E7"), "E7")"#), "{code}");
}

#[test]
fn a_correct_system_passes_against_a_model_that_polls() {
    let polling = "initial idle\nidle -> idle : tau\nidle -> paid : coin?\nidle -> idle : wipe\n\
        paid -> paid : stir\npaid -> idle : tea!";
    let suite = r#"{"tests": [{"id": "t", "trace": ["quiescence", "coin?", "tea!", "quiescence"]}]}"#;
    let resting = polling.replace("idle -> idle : tau\n", "");
    let folder = Folder::with(&[("m.fam", polling), ("resting.fam", &resting), ("s.json", suite)]);
    for system in ["m.fam", "resting.fam"] {
        assert_eq!(counts(&walk(&folder, "s.json --random 300", system).expect(0)), [2, 0, 0, 0, 0, 0]);
    }
}

#[test]
fn without_outputs_a_livelock_refuses_unless_it_is_a_hang() {
    let polling = "initial s\ns -> s : tau\ns -> t : on\nt -> t : tau\nt -> s : off";
    let (ending, hanging) = ("initial s\ns -> t : on", "initial s\ns -> t : on\nt -> t : tau");
    let folder = Folder::with(&[("m.fam", polling), ("ending.fam", ending), ("hanging.fam", hanging)]);
    walk(&folder, "--random 100", "m.fam").expect(0);
    let output = folder.run("run ending.fam --random 100 -- refam simulate hanging.fam").expect(3);
    assert!(output.stdout.contains("only takes `tau` steps from `t`"), "{output:?}");
}

#[test]
fn an_adapter_is_asked_in_the_spelling_of_the_model() {
    let model = "var n : 0..1 = 0\ninitial s\ns -> t : go\nt -> t : set(n, 2)";
    let suite = r#"{"tests": [{"id": "t", "trace": ["go", "set( 0 ,2 )"]}]}"#;
    let folder = Folder::with(&[("m.fam", model), ("s.json", suite)]);
    let log = folder.run("run m.fam s.json -v -- refam simulate m.fam").expect(0).stderr;
    assert!(log.contains(r#""action":"set(0"#), "{log}");
}
