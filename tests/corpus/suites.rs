//! Suites and plans for public families.

use serde_json::json;

use crate::common::Folder;
use crate::models::family;
use crate::table;

#[test]
#[ignore = "needs ../shared"]
fn every_family_gets_a_suite_for_all_its_live_transitions_and_a_plan_without_gaps() {
    for row in table("families/expected.tsv") {
        let (folder, family) = (Folder::with(&[]), family(&row));
        let run = |command: &str, more: &[&str]| {
            let arguments = [command, "--json"].into_iter().chain(family.iter().map(String::as_str));
            folder.refam(&Vec::from_iter(arguments.chain(more.iter().copied()))).expect(0).json()
        };
        let number = |key: &str| row[key].parse::<usize>().unwrap();
        let live = json!(number("transitions") - number("dead"));
        assert_eq!(
            run("tests", &["--cover", "transitions", "-o", "suite.json"])["summary"]["covered"],
            live,
            "{}",
            row["file"]
        );
        let coverage = run("coverage", &["suite.json"]);
        assert_eq!((&coverage["covered"], &coverage["total"]), (&live, &live), "{}", row["file"]);
        let plan = run("plan", &["suite.json", "--reuse", "footprint"]);
        assert_eq!((&plan["unrunnable"], &plan["uncovered"]), (&json!([]), &json!([])), "{}", row["file"]);
    }
}
