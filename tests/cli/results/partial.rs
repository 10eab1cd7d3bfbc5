//! `plan --since`, and all that follows such a plan.

use serde_json::{Value, json};

use super::gate::{door, gitlab_jobs, run_job, run_plan};
use crate::common::{Folder, Output};
use crate::run::counts;

const SINCE: &str = "plan m.fam s.json --products p.csv --since old.fam";
const TEA: &str = "l -> l : tea [T]\n";

/// The door with a partial plan. Earlier it had no tea, so only `B` is affected.
fn changed() -> Folder {
    let folder = door();
    folder.write("old.fam", &folder.read("m.fam").replace(TEA, ""));
    folder.run(&format!("{SINCE} -o plan.json")).expect(0);
    folder
}

fn plan(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("plan.json")).unwrap()
}

fn gate(folder: &Folder, options: &str) -> Output {
    folder.run(&format!("results show r --plan plan.json --build b {options}"))
}

#[test]
fn just_the_necessary_runs_are_made_and_the_gate_takes_them_only_as_partial() {
    let folder = changed();
    let plan = plan(&folder);
    assert_eq!([&plan["products"][0]["run"], &plan["products"][1]["run"]], [&json!([]), &json!(["tea"])]);
    assert_eq!(plan["since"]["no_build"]["names"], json!(["A"]));
    assert_eq!(folder.run(&format!("{SINCE} --to products")).expect(0).stdout.lines().count(), 2);

    let unneeded = folder.run("run m.fam s.json --plan plan.json --product A --results r --build b -- false");
    assert!(unneeded.expect(0).stdout.contains("no run necessary on A"));
    gate(&folder, "--partial").expect(3);
    run_plan(&folder, "m.fam").expect(0);
    assert!(gate(&folder, "").expect(2).stderr.contains("--partial"));
    let passed = gate(&folder, "--partial").expect(0).stdout;
    assert!(passed.contains("The plan is partial") && !passed.contains("may go ahead"), "{passed}");
    let passed = gate(&folder, "--partial --json");
    assert_eq!((counts(&passed), &passed.json()["partial"]), ([1, 0, 0, 0, 0, 0], &json!(true)));

    let report = "report m.fam --plan plan.json --results r -o page.html";
    folder.run(report).expect(2);
    folder.run(&format!("{report} --partial")).expect(0);
    let page = folder.read("page.html");
    assert!(page.contains("Partial pass") && !page.contains("May be released"));

    folder.run("plan m.fam s.json --products p.csv -o plan.json").expect(0);
    gate(&folder, "--partial").expect(3);
    gate(&folder, "--since old.fam").expect(2);
}

#[test]
fn a_plan_cannot_be_edited_to_hide_that_it_is_partial() {
    let folder = changed();
    run_plan(&folder, "m.fam").expect(0);
    let mut plan = plan(&folder);
    let refused = |plan: &Value| {
        folder.write("plan.json", &plan.to_string());
        assert!(gate(&folder, "--model m.fam --suite s.json").expect(2).stderr.contains("was edited"));
    };
    plan.as_object_mut().unwrap().remove("since");
    refused(&plan);
    (plan["format"], plan["seal"]) = (json!(1), Value::Null);
    refused(&plan);
    plan["inputs"]["since"] = Value::Null;
    refused(&plan);
}

#[test]
fn the_old_version_is_one_of_the_inputs() {
    let folder = changed();
    run_plan(&folder, "m.fam").expect(0);
    std::fs::rename(folder.path().join("old.fam"), folder.path().join("moved.fam")).unwrap();
    assert!(gate(&folder, "--partial").expect(2).stderr.contains("give it with --since"));
    gate(&folder, "--partial --since moved.fam").expect(0);
    folder.write("old.fam", &format!("{}constraint T\n", folder.read("moved.fam")));
    assert!(gate(&folder, "--partial").expect(2).stderr.contains("old.fam has changed"));
    run_plan(&folder, "m.fam").expect(2);
}

#[test]
fn an_added_product_inherits_nothing() {
    let folder = door();
    folder.write("old.fam", &folder.read("m.fam"));
    folder.write("old.dimacs", "c 1 T\np cnf 1 1\n1 0\n");
    folder.run(&format!("{SINCE} --old-features old.dimacs -o plan.json")).expect(0);
    assert_eq!(plan(&folder)["products"][0]["run"], json!(["open", "no-tea"]));
    assert_eq!(plan(&folder)["since"]["no_build"]["names"], json!(["B"]));
    run_plan(&folder, "m.fam").expect(0);
    folder.write("old.dimacs", "c 1 T\np cnf 1 1\n-1 0\n");
    gate(&folder, "--partial").expect(2);
}

#[test]
fn obsolete_tests_are_listed_and_stop_nothing_but_a_test_that_never_applied_does() {
    let folder = changed();
    let (old, suite) = (folder.read("old.fam"), folder.read("s.json"));
    folder.write(
        "old.fam",
        &format!("{}l -> l : ring [Bell]\n", old.replace("features T", "features T, Bell")),
    );
    let with = |test: &str| folder.write("s.json", &suite.replacen('[', &format!("[{test},"), 1));
    with(r#"{"id": "ring", "trace": ["ring"], "when": "Bell"}"#);
    let text = folder.run(&format!("{SINCE} -o plan.json --deny warnings")).expect(0).stdout;
    assert!(text.contains("ring  ring  everywhere") && text.contains("no-tea"), "{text}");
    run_plan(&folder, "m.fam").expect(0);
    gate(&folder, "--partial").expect(0);
    folder.run("report m.fam --plan plan.json -o page.html").expect(0);
    folder.run("emit m.fam s.json --plan plan.json --product B --to pytest").expect(0);

    with(r#"{"id": "ring", "trace": ["pin"]}"#);
    assert!(gate(&folder, "--partial").expect(2).stderr.contains("suite has changed"));
    with(r#"{"id": "wrong", "trace": ["open"]}"#);
    assert!(folder.run(SINCE).expect(2).stderr.contains("no valid product is left to run `wrong`"));
}

#[test]
fn a_change_that_no_test_meets_is_a_gap() {
    let folder = changed();
    folder.write("old.fam", &folder.read("m.fam"));
    folder.write("m.fam", &format!("{}u -> l : cancel\n", folder.read("old.fam")));
    assert!(folder.run(&format!("{SINCE} -o plan.json")).expect(1).stdout.contains("u -> l : cancel"));
    run_plan(&folder, "m.fam").expect(0);
    gate(&folder, "--partial").expect(3);
}

#[test]
fn a_change_that_covering_tests_miss_is_a_warning_and_gets_a_walk() {
    let folder = changed();
    let counter =
        |next| format!("features T\nvar n : 0..3 = 0\ninitial s\ns -> s : up [T] when n < 3 do n = {next}\n");
    folder.write("old.fam", &counter("n + 1"));
    folder.write("m.fam", &counter("n == 2 ? 0 : n + 1"));
    folder.write("s.json", r#"{"tests": [{"id": "up", "trace": ["up"]}]}"#);
    let warning = folder.run(SINCE).expect(0).stderr;
    assert!(warning.contains("no test meets the change of the model in B;"), "{warning}");
    let chosen = "plan m.fam s.json --since old.fam --json";
    assert_eq!(folder.run(chosen).expect(0).json()["since"]["untested"]["when"], "T");
    assert_eq!(folder.run(&format!("{chosen} --random 20")).json()["products"][0]["product"], json!(["T"]));

    folder.run(&format!("{SINCE} --random 20 -o plan.json --deny warnings")).expect(0);
    assert_eq!(plan(&folder)["since"]["no_build"]["names"], json!(["A"]));
    run_plan(&folder, "old.fam").expect(1);
    gate(&folder, "--partial").expect(1);
}

#[test]
fn shards_and_jobs_follow_a_partial_plan() {
    let folder = changed();
    for shard in 1..=2 {
        let line =
            format!("run m.fam s.json --plan plan.json --shard {shard}/2 --results r{shard} --build b");
        folder.run(&format!("{line} -- sh real m.fam")).expect(0);
    }
    folder.run("results merge r1 r2 -o r").expect(0);
    assert_eq!(counts(&gate(&folder, "--partial --json").expect(0)), [1, 0, 0, 0, 0, 0]);

    let [job, last] = &gitlab_jobs(&folder, "--since old.fam")[..] else { panic!("there must be two jobs") };
    run_job(&folder, job, "m.fam").expect(0);
    assert!(run_job(&folder, last, "").expect(0).stdout.contains("partial"));
}

#[test]
fn without_a_change_nothing_is_built_and_the_quick_check_passes() {
    let folder = door();
    folder.write("old.fam", &format!("# Earlier.\n{}", folder.read("m.fam")));
    let chosen = folder.run("plan m.fam s.json --since old.fam --json").expect(0).json();
    assert_eq!((&chosen["products"], &chosen["since"]["no_build"]["when"]), (&json!([]), &json!("true")));
    folder.run(&format!("{SINCE} -o plan.json")).expect(0);
    // What is asked for beyond the plan is done, or else gives no verdict.
    let run =
        |more: &str| folder.run(&format!("run m.fam s.json --plan plan.json {more} -- refam simulate m.fam"));
    assert_eq!(run("--random 20 --json").expect(0).json()["passed"], 2);
    run("--test tea").expect(3);
    let [last] = &gitlab_jobs(&folder, "--since old.fam")[..] else { panic!("there must be just the gate") };
    run_job(&folder, last, "").expect(0);
}
