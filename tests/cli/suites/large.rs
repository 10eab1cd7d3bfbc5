//! Suites of models that are too large to explore whole.

use serde_json::json;

use crate::common::Folder;

/// Sixteen optional units with a counter each, on one signal: some 10^12 states.
fn units(second_fault: &str) -> String {
    let mut text = format!("features Diag{}\n", String::from_iter((1..=16).map(|at| format!(", E{at}"))));
    for at in 1..=16 {
        let guard = if at == 1 { second_fault } else { "" };
        text += &format!(
            "component Unit{at} [E{at}] {{
               var faults : 0..2 = 0
               initial off
               off -> on : power?
               on -> off : power?
               on -> on : fault{at}? when faults == 0 do faults = 1
               on -> warning : fault{at}? {guard} when faults == 1 do faults = 2
               warning -> on : warn{at}!
               on -> on : reset{at}? [Diag] do faults = 0
             }}\n"
        );
    }
    text
}

const TWO_TESTS: &str = r#"{"tests": [
  {"id": "first", "trace": ["power?", "fault1?", "fault1?", "warn1!"]},
  {"id": "second", "trace": ["power?", "fault2?"]}]}"#;

#[test]
fn a_derived_suite_covers_every_transition_and_leaves_a_plan_no_gap() {
    let folder = Folder::with(&[("m.fam", &units(""))]);
    let summary = &folder.run("tests m.fam --cover transitions -o s.json --json").expect(0).json()["summary"];
    assert_eq!(summary["covered"], 96);
    assert!(summary["steps"].as_u64().unwrap() < 100, "{summary}");
    folder.run("coverage m.fam s.json --fail-under 100").expect(0);
    folder.run("plan m.fam s.json --reuse footprint").expect(0);
    assert!(
        folder
            .run("tests m.fam --cover transitions -o s.json")
            .expect(0)
            .stdout
            .contains("keeps the same tests")
    );
}

#[test]
fn impact_compares_along_the_tests_and_bounds_the_changed_products() {
    let folder =
        Folder::with(&[("old.fam", &units("")), ("new.fam", &units("[Diag]")), ("s.json", TWO_TESTS)]);
    let impact = folder.run("impact old.fam new.fam s.json --json").expect(0).json();
    assert_eq!(
        [&impact["changed_when"], &impact["changed_is_upper_bound"]],
        [&json!("!Diag & E1"), &json!(true)]
    );
    assert_eq!([&impact["tests"][0]["obsolete"], &impact["tests"][1]["unaffected"]], ["!Diag & E1", "E2"]);
    let same = folder.run("impact old.fam old.fam s.json").expect(0).stdout;
    assert!(same.contains("changed: none"), "{same}");
}

#[test]
fn a_search_follows_a_counter_to_a_distant_value() {
    let model = "var n : 0..1000000 = 0
        var m : 0..1000000 = 0
        initial s
        s -> s : other when m < 1000000 do m = m + 1
        s -> t : go
        t -> s : back when n < 1000000 do n = n + 1
        s -> u : far when n == 100
        s -> u : never when n + m < 0
        lost -> s : orphan";
    let summary =
        &Folder::with(&[("m.fam", model)]).run("tests m.fam --json --max-states 9000").json()["summary"];
    let reasons = Vec::from_iter(summary["uncoverable"].as_array().unwrap().iter().map(|gap| &gap["reason"]));
    assert_eq!(json!([summary["covered"], reasons]), json!([4, ["infeasible", "not-reached"]]));
}

#[test]
fn a_limit_on_the_way_of_a_test_gives_no_reuse_no_coverage_and_no_impact() {
    let model = "features A
        var n : 0..1000000 = 0
        initial s
        s -> t : go?
        t -> t : tau when n < 1000000 do n = n + 1
        t -> s : late! [A] when n == 5000";
    let folder =
        Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["go?"]}]}"#)]);
    for command in [
        "reuse m.fam s.json A !A",
        "plan m.fam s.json --reuse footprint",
        "coverage m.fam s.json",
        "impact m.fam m.fam s.json",
        "check m.fam m.fam --suite s.json",
    ] {
        let answer = folder.run(&format!("{command} --json --max-states 1000")).expect(3).json();
        assert_eq!(answer["limit"]["name"], "max-states", "{command}");
    }
}

/// A counter beside switches that make the model large. `a` and `b` are never set at once.
const DEEP: &str = "component Switches {
      var on : bool[14] = false
      initial s
      s -> s : flip(k: 0..13) do on[k] = !on[k]
    }
    component Counter {
      var n : 0..12 = 0
      var a : bool = true
      var b : bool = false
      initial s
      s -> s : tick? when n < 12 do n = n + 1
      s -> s : swap? do a = !a, b = !b
      s -> s : alarm! when n == 12 do n = 0
      s -> s : never! when a & b
    }";

#[test]
fn diagrams_rule_out_a_transition_and_decide_every_fault() {
    let folder = Folder::with(&[("m.fam", DEEP)]);
    let found = folder.run("tests m.fam -o s.json --json").expect(0).json();
    let (summary, faults) = (&found["summary"], &found["summary"]["faults"]);
    assert_eq!(json!([summary["covered"], summary["uncoverable"][0]["reason"]]), json!([4, "infeasible"]));
    assert!(faults["undecided"] == 0 && faults["equivalent"].as_u64() > Some(0), "{faults}");
    let judged = folder.run("mutate m.fam s.json --fail-under 100 --json").expect(0).json();
    assert_eq!([&judged["killed"], &judged["equivalent"]], [&faults["killed"], &faults["equivalent"]]);
}
