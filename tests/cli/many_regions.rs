//! State diagrams with far more states than a search can list.

#[path = "../common/regions.rs"]
mod generator;

use generator::regions;
use refam::BigUint;

use crate::common::Folder;

/// A parallel state in which the machine starts, with a region for each of `count` features.
fn parallel(count: usize, region: impl Fn(usize) -> String, rest: &str) -> String {
    let features = Vec::from_iter((0..count).map(|n| format!("F{n}"))).join(", ");
    let regions = Vec::from_iter((0..count).map(region)).join("\n--\n");
    format!(
        "@startuml\n' refam: features {features}\n[*] --> On\nstate On {{\n{regions}\n}}\n{rest}\n@enduml\n"
    )
}

fn count_of(value: &serde_json::Value) -> BigUint {
    value.to_string().trim_matches('"').parse().unwrap()
}

#[test]
fn forty_regions_are_inspected() {
    let folder = Folder::with(&[("spec.puml", &regions(40, false))]);
    let found = folder.run("inspect spec.puml --engine diagrams --json").expect(0).json();
    // After a tick, each region is idle, was done already, or has just ended. Of the last kind, one is the next to
    // give its output.
    let [three, forty] = [3_u8, 40].map(BigUint::from);
    assert_eq!(count_of(&found["reachable_count"]), three.pow(40) + forty * three.pow(39) + 1_u8);
}

#[test]
fn regions_with_a_million_states_are_checked_and_verified() {
    let folder = Folder::with(&[("spec.puml", &regions(12, false)), ("faulty.puml", &regions(12, true))]);
    let verdict = folder.run("check faulty.puml spec.puml --relation trace --json").expect(1).json();
    assert_eq!(verdict["failing_when"], "F6");

    let verified = folder.refam(&["verify", "spec.puml", "--property", "never (Done3 & Busy11)", "--json"]);
    assert_eq!(verified.expect(1).json()["properties"][0]["failing_when"], "F3 & F11");
}

#[test]
fn optional_regions_may_give_more_ways_to_start_than_can_be_listed() {
    let region =
        |n| format!("[*] --> Low{n} : [F{n}]\nLow{n} --> High{n} : up{n}\nHigh{n} --> Low{n} : down");
    let folder = Folder::with(&[("optional.puml", &parallel(20, region, ""))]);
    let found = folder.run("inspect optional.puml --json").expect(0).json();
    // Each region is absent, low or high. With all absent, the machine never leaves the start.
    assert_eq!(count_of(&found["reachable_count"]), BigUint::from(3_u8).pow(20));
    assert_eq!(found["deadlocks"].as_array().unwrap().len(), 1);
    assert_eq!(found["deadlocks"][0]["state"], "(start)");
}

#[test]
fn faults_are_decided_where_the_search_may_not_list_all_states() {
    let region =
        |n| format!("[*] --> Low{n}\nLow{n} --> High{n} : up{n} [F{n}]\nHigh{n} --> Low{n} : down{n} [F{n}]");
    let folder = Folder::with(&[("switches.puml", &parallel(12, region, ""))]);
    let suite = folder.run("tests switches.puml --engine diagrams --max-states 1000 --json").expect(0).json();
    // Only a product with the feature gets a region to be high, so the guard of each way down makes no difference.
    let faults = &suite["summary"]["faults"];
    assert_eq!([&faults["killed"], &faults["equivalent"], &faults["undecided"]], [84, 12, 0]);
}
