//! `tests`, `coverage`, `--suite`, and the suite's file.

mod complete;
mod faults;
mod figures;
mod large;

use refam::formats::{read_suite, write_suite};
use serde_json::{Value, json};

use crate::common::{Folder, refam};

pub const VENDING: &str = include_str!("../../../models/vending.fam");
pub const FIXTURE: &str = include_str!("../../fixtures/suite-1.json");

fn tests(folder: &Folder, arguments: &[&str]) -> Value {
    folder.refam(&[&["tests", "--json"], arguments].concat()).expect(0).json()
}

fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn a_suite_of_format_1_reads_and_is_written_back_unchanged() {
    let folder = Folder::with(&[("old.json", FIXTURE)]);
    write_suite(folder.path().join("new.json"), &read_suite(folder.path().join("old.json")).unwrap())
        .unwrap();
    assert_eq!(folder.read("new.json"), FIXTURE);
}

#[test]
fn the_tutorials_suite_is_the_one_that_it_derives() {
    let derived = refam(&[
        "tests",
        "models/vending.fam",
        "--cover=transitions",
        "--products=models/tutorial/shipped.csv",
        "--json",
    ]);
    let saved: Value = serde_json::from_str(include_str!("../../../models/tutorial/suite.json")).unwrap();
    assert_eq!(derived.expect(0).json()["tests"], saved["tests"]);
}

#[test]
fn a_mistake_in_a_suite_is_refused_with_its_line_and_a_way_out() {
    for (right, wrong, expected) in [
        (
            "\"coin\", \"soda\"",
            "\"coin\", \"sodda\"",
            "s.json:4: test `soda` names the unknown action `sodda`\n  help: did you mean `soda`?",
        ),
        ("\"no-cancel\"", "\"soda\"", "s.json:6: the id `soda` is used twice"),
        ("\"refuses\"", "\"refuse\"", "s.json:6: unknown key `refuse`\n  help: did you mean `refuses`?"),
        ("\"format\": 1", "\"format\": 2, \"more\": 1", "has format 2"),
        ("\"only_when\": \"Card\"", "\"only_when\": \"Cart\"", "did you mean `Card`?"),
        ("[\"start\"],", "[\"start\"]", "s.json:7: this is not valid JSON"),
    ] {
        let folder = Folder::with(&[("m.fam", VENDING), ("s.json", &FIXTURE.replace(right, wrong))]);
        for command in
            [&["coverage", "m.fam"][..], &["plan", "m.fam"], &["check", "m.fam", "m.fam", "--suite"]]
        {
            let error = folder.refam(&[command, &["s.json"]].concat()).expect(2).stderr;
            assert!(error.contains(expected), "{error}");
        }
    }
}

#[test]
fn a_suite_saved_on_windows_means_the_same() {
    let saved = format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n"));
    let plan = |suite| {
        let folder = Folder::with(&[("m.fam", VENDING), ("s.json", suite)]);
        folder.run("plan m.fam s.json --json --allow-gaps").expect(0).stdout
    };
    assert_eq!(plan(&saved), plan(FIXTURE));
}

#[test]
fn a_condition_that_has_narrowed_gets_a_warning() {
    let folder =
        Folder::with(&[("m.fam", &VENDING.replace("soda [Soda]", "soda [Soda & Tea]")), ("s.json", FIXTURE)]);
    for command in ["coverage", "plan"] {
        let warning = folder.refam(&[command, "m.fam", "s.json", "--deny", "warnings"]).expect(2).stderr;
        assert!(
            warning.contains("test `soda` has narrowed from `Soda & Coin` to `Soda & Tea & Coin`"),
            "{warning}"
        );
    }
}

#[test]
fn an_absent_output_is_observed_and_an_absent_input_is_untestable_unless_ignored() {
    let model = "features Beep, Undo\ninitial s\ns -> t : go?\nt -> s : beep! [Beep]\nt -> s : undo? [Undo]";
    let folder = Folder::with(&[("m.fam", model)]);
    let summary = &tests(&folder, &["m.fam"])["summary"];
    assert_eq!(summary["refusals"], 1);
    assert_eq!(column(&summary["uncoverable"], "item"), ["no undo? in t"]);
    assert_eq!(column(&summary["uncoverable"], "reason"), ["input"]);
    let suite = tests(&folder, &["m.fam", "--ignored-inputs"]);
    assert_eq!(suite["summary"]["uncoverable"], json!([]));
    assert!(column(&suite["tests"], "refuses").contains(&json!(["undo?"])));
    assert!(suite["tests"].to_string().contains("[\"go?\",\"quiescence\""));
}

#[test]
fn regenerating_keeps_what_the_user_added_until_it_is_pruned() {
    let smaller = VENDING.replace("paid -> cancelled : cancel [Cancel]\ncancelled -> idle : refund\n", "");
    let folder = Folder::with(&[("old.fam", VENDING), ("new.fam", &smaller), ("s.json", FIXTURE)]);
    tests(&folder, &["old.fam", "-o", "s.json"]);
    let first = folder.read("s.json");
    assert!(
        folder.refam(&["tests", "old.fam", "-o", "s.json"]).expect(0).stdout.contains("keeps the same tests")
    );
    assert_eq!(folder.read("s.json"), first);

    let changed = tests(&folder, &["new.fam", "-o", "s.json"]);
    assert_eq!(column(&changed["tests"], "id")[..5], ["soda", "refund", "no-cancel", "free", "declined"]);
    assert_eq!(changed["tests"][0]["tags"], json!(["smoke"]));
    assert!(changed["warnings"][0].as_str().unwrap().contains("test `refund` is obsolete"));
    let pruned = tests(&folder, &["new.fam", "-o", "s.json", "--prune"]);
    assert!(pruned["summary"]["dropped"].as_array().unwrap().contains(&json!("refund")));
    let coverage = [
        "coverage",
        "new.fam",
        "s.json",
        "--refusals",
        "optional",
        "--fail-under",
        "100",
        "--deny",
        "warnings",
    ];
    folder.refam(&coverage).expect(0);
}

#[test]
fn a_file_that_is_no_suite_is_not_overwritten() {
    let folder = Folder::with(&[("m.fam", VENDING)]);
    folder.refam(&["tests", "m.fam", "-o", "m.fam"]).expect(2);
    assert_eq!(folder.read("m.fam"), VENDING);
}

#[test]
fn coverage_says_where_an_item_is_missing_and_can_fail_a_build() {
    let folder = Folder::with(&[("m.fam", VENDING), ("s.json", FIXTURE)]);
    let found =
        folder.refam(&["coverage", "m.fam", "s.json", "--json", "--fail-under", "60"]).expect(1).json();
    assert_eq!((&found["covered"], &found["total"]), (&json!(5), &json!(9)));
    assert_eq!(column(&found["missing"], "when"), ["Free", "Tea", "Tea", "true"]);
}

#[test]
fn a_check_up_to_a_suite_sees_only_its_tests() {
    let suite =
        r#"{"format": 1, "tests": [{"id": "t", "trace": ["card", "cancel"], "refuses": ["refund"]}]}"#;
    let faulty = include_str!("../../../models/vending-faulty.fam");
    let folder =
        Folder::with(&[("i.fam", faulty), ("m.fam", VENDING), ("s.json", FIXTURE), ("t.json", suite)]);
    folder.refam(&["check", "i.fam", "m.fam", "--suite", "s.json"]).expect(0);
    let found = folder.refam(&["check", "i.fam", "m.fam", "--suite", "t.json", "--json"]).expect(1).json();
    assert_eq!((&found["relation"], &found["failing_count"]), (&json!("suite"), &json!("3")));
    let counterexample = &found["counterexamples"][0];
    assert_eq!((&counterexample["test"], &counterexample["refuses"]), (&json!("t"), &json!(["refund"])));

    folder
        .refam(&["compare", "m.fam", "only:Soda,Tea,Coin", "only:Soda,Coin", "--suite", "s.json"])
        .expect(0);
    let found =
        folder.refam(&["compare", "m.fam", "Soda", "!Soda", "--suite", "s.json", "--json"]).expect(1).json();
    assert_eq!(found["counterexamples"][0]["trace"], json!(["coin", "soda"]));
}
