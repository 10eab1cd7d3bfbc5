//! `mutate`, the default suite, and the score beside other answers.

use serde_json::{Value, json};

use super::{VENDING, column, tests};
use crate::common::Folder;

/// A store whose `commit` has an effect that only a later `read` shows.
const STORE: &str = "features Wal
var draft : 0..1 = 0
var stored : 0..1 = 0
initial idle
idle -> idle : write(value: 0..1)? do draft = value
idle -> idle : commit? [Wal] do stored = draft
idle -> busy : read?
busy -> idle : value(stored)!
";

const SWITCH: &str = "features Lamp, Extra\ninitial off\noff -> on : press\non -> off : release\n";

fn mutate(folder: &Folder, line: &str) -> Value {
    folder.run(&format!("mutate {line} --json")).expect(0).json()
}

fn numbers(score: &Value) -> [u64; 4] {
    ["killed", "survived", "equivalent", "undecided"].map(|key| score[key].as_u64().unwrap())
}

#[test]
fn a_tour_leaves_a_dropped_update_and_the_test_that_is_offered_kills_it() {
    let folder = Folder::with(&[("m.fam", STORE)]);
    let mut suite = tests(&folder, &["m.fam", "--cover", "transitions", "-o", "s.json"]);
    let found = mutate(&folder, "m.fam s.json");
    assert_eq!(numbers(&found), numbers(&suite["summary"]["faults"]));
    let is_lost_commit = |group: &&Value| group["line"] == 6 && group["kind"] == "value";
    let group = found["survivors"].as_array().unwrap().iter().find(is_lost_commit).unwrap();
    assert_eq!([&group["file"], &group["when"]], ["m.fam", "Wal"]);
    let text = folder.run("mutate m.fam s.json").expect(0).stdout;
    assert!(text.contains("m.fam:6: `stored = draft` could be dropped unnoticed"), "{text}");

    suite["tests"].as_array_mut().unwrap().push(group["test"].clone());
    folder.write("s.json", &suite.to_string());
    assert!(
        !folder.run("mutate m.fam s.json").expect(0).stdout.contains("`stored = draft` could be dropped")
    );
}

#[test]
fn the_default_suite_leaves_no_survivor_and_stays_as_it_is() {
    let folder = Folder::with(&[("store.fam", STORE), ("vending.fam", VENDING)]);
    for (at, line) in ["store.fam", "vending.fam", "vending.fam --each-product"].into_iter().enumerate() {
        let summary = &folder.run(&format!("tests {line} -o {at}.json --json")).expect(0).json()["summary"];
        let found = mutate(&folder, &format!("{line} {at}.json --fail-under 100"));
        assert_eq!((numbers(&found), &found["survivors"]), (numbers(&summary["faults"]), &json!([])));
        assert!(folder.run(&format!("tests {line} -o {at}.json")).stdout.contains("keeps the same tests"));
    }
}

#[test]
fn regenerating_a_tour_adds_what_kills_its_survivors() {
    let folder = Folder::with(&[("m.fam", STORE)]);
    tests(&folder, &["m.fam", "--cover", "transitions", "-o", "s.json"]);
    folder.run("mutate m.fam s.json --fail-under 100").expect(1);
    tests(&folder, &["m.fam", "-o", "s.json"]);
    folder.run("mutate m.fam s.json --fail-under 100").expect(0);
}

#[test]
fn a_plan_scores_only_by_its_runs_even_among_products_that_behave_alike() {
    let folder = Folder::with(&[("m.fam", SWITCH), ("p.csv", "name,Lamp,Extra\nsmall,1,0\nbig,1,1\n")]);
    tests(&folder, &["m.fam", "-o", "s.json"]);
    let plan = folder.run("plan m.fam s.json --products p.csv -o all.json --json").expect(0).json();
    assert_eq!(
        (numbers(&plan["faults"]), numbers(&mutate(&folder, "m.fam s.json --plan all.json"))),
        ([4, 0, 0, 0], [4, 0, 0, 0])
    );

    let text =
        folder.run("plan m.fam s.json --products p.csv --reuse footprint -o few.json").expect(0).stdout;
    assert!(text.contains("Killed: 0 of 4 faults"), "{text}");
    let found = mutate(&folder, "m.fam s.json --plan few.json");
    assert_eq!(column(&found["survivors"], "products"), vec![json!(["big"]); 4]);

    folder.write("m.fam", &SWITCH.replace("on -> off", "on -> on"));
    folder.run("mutate m.fam s.json --plan few.json").expect(2);
}

#[test]
fn an_input_that_the_model_leaves_open_shows_a_fault_only_if_it_is_ignored() {
    let model = "features Beep\ninitial idle\nidle -> due : press? [Beep]\ndue -> idle : beep!";
    let folder = Folder::with(&[("m.fam", model)]);
    assert!(!tests(&folder, &["m.fam", "-o", "s.json"])["tests"].to_string().contains("refuses"));
    assert_eq!(mutate(&folder, "m.fam s.json")["equivalent"], 1);
    let found = mutate(&folder, "m.fam s.json --ignored-inputs");
    assert_eq!(column(&found["survivors"], "kind"), ["guard"]);
    assert_eq!(found["survivors"][0]["test"]["refuses"], json!(["press?"]));
    tests(&folder, &["m.fam", "--ignored-inputs", "-o", "s.json"]);
    assert_eq!(numbers(&mutate(&folder, "m.fam s.json --ignored-inputs")), [5, 0, 0, 0]);
}

#[test]
fn a_graphwalker_tour_kills_each_wrong_target_by_its_check() {
    let edge = |id: &str, source: &str, target: &str| json!({"id": id, "name": "e", "sourceVertexId": source, "targetVertexId": target});
    let vertices = ["a", "b", "c"].map(|id| json!({"id": id, "name": id}));
    let edges = [edge("1", "a", "b"), edge("2", "b", "c"), edge("3", "c", "a")];
    let file =
        json!({"models": [{"name": "m", "startElementId": "a", "vertices": vertices, "edges": edges}]});
    let folder = Folder::with(&[("m.json", &file.to_string())]);
    for cover in [&[][..], &["--cover", "faults"]] {
        let summary = &tests(&folder, &[&["m.json"], cover].concat())["summary"];
        assert_eq!((&summary["steps"], numbers(&summary["faults"])), (&json!(4), [9, 0, 0, 0]));
    }
}

#[test]
fn activities_and_sequence_diagrams_have_faults_too() {
    let activity =
        "@startuml\nstart\n:order;\nfork\n:pay;\nfork again\n:pack;\nend fork\n:ship;\nstop\n@enduml";
    let sequence = "@startuml\nA -> B : ask\nalt yes\nB -> A : grant\nelse no\nB -> A : deny\nend\n@enduml";
    for diagram in [activity, sequence] {
        let folder = Folder::with(&[("m.puml", diagram), ("none.json", r#"{"tests": []}"#)]);
        let [killed, ..] = numbers(&tests(&folder, &["m.puml", "-o", "s.json"])["summary"]["faults"]);
        assert!(killed > 0);
        assert_eq!(mutate(&folder, "m.puml s.json")["killed"], killed);
        assert_eq!(mutate(&folder, "m.puml none.json")["survived"], killed);
    }
}

#[test]
fn faults_that_need_a_longer_test_survive_a_bound_on_the_length() {
    let folder = Folder::with(&[("m.fam", STORE)]);
    let suite = tests(&folder, &["m.fam", "--max-length", "3", "-o", "s.json"]);
    assert!(column(&suite["tests"], "trace").iter().all(|trace| trace.as_array().unwrap().len() <= 3));
    let [_, survived, _, undecided] = numbers(&suite["summary"]["faults"]);
    assert!(survived > 0 && undecided == 0, "{suite}");
}

#[test]
fn a_limit_leaves_faults_undecided_and_gives_no_verdict() {
    let model = "var n : 0..1000000 = 0\ninitial s\ns -> s : tick when n < 1000000 do n = n + 1\ns -> s : ring when n == 999999";
    let folder =
        Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["tick"]}]}"#)]);
    let found = folder.run("mutate m.fam s.json --max-states 500 --json").expect(3).json();
    let [killed, _, equivalent, undecided] = numbers(&found);
    assert!(killed == 1 && equivalent == 0 && undecided > 0 && found["limit"]["name"].is_string(), "{found}");
    folder.run("mutate m.fam s.json --max-states 500 --fail-under 50").expect(3);
    folder.run("mutate m.fam s.json --max-states 500 --fail-under 10").expect(0);
}

#[test]
fn survivors_that_were_found_before_a_limit_are_listed() {
    let model =
        "var n : 0..1000000 = 0\ninitial s\ns -> s : ping\ns -> s : tick when n < 1000000 do n = n + 1";
    let folder =
        Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["tick"]}]}"#)]);
    let found = folder.run("mutate m.fam s.json --max-states 5000 --json").json();
    assert!(found["limit"]["name"].is_string() && found["survived"] == 1, "{found}");
    assert_eq!(found["survivors"][0]["test"]["trace"][0], "ping");
}

#[test]
fn options_that_rule_out_killing_every_fault_give_a_tour_or_are_refused() {
    let folder = Folder::with(&[("m.fam", VENDING)]);
    for option in ["--refusals none", "--feature Tea"] {
        let tour = folder.run(&format!("tests m.fam {option} --cover transitions")).expect(0).stdout;
        assert_eq!(folder.run(&format!("tests m.fam {option}")).expect(0).stdout, tour);
        assert!(
            folder
                .run(&format!("tests m.fam {option} --cover faults"))
                .expect(2)
                .stderr
                .contains("cannot kill")
        );
    }
    tests(&folder, &["m.fam", "-o", "s.json"]);
    assert!(folder.run("coverage m.fam s.json --cover faults").expect(2).stderr.contains("refam mutate"));
}

#[test]
fn the_report_has_the_score_and_the_survivors() {
    let folder = Folder::with(&[("m.fam", STORE)]);
    tests(&folder, &["m.fam", "--cover", "transitions", "-o", "s.json"]);
    folder.run("report m.fam --suite s.json -o r.html").expect(0);
    let page = folder.read("r.html");
    assert!(page.contains("Killed: ") && page.contains("`stored = draft` could be dropped unnoticed"));
}

#[test]
fn the_products_that_a_plan_chooses_hide_no_fault_of_the_others() {
    let model = "features A\ninitial s\ns -> s : a [A]\ns -> s : b";
    let folder =
        Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["a", "b"]}]}"#)]);
    folder.run("plan m.fam s.json -o p.json").expect(0);
    assert_eq!(numbers(&mutate(&folder, "m.fam s.json --plan p.json")), [2, 1, 0, 0]);
    assert_eq!(numbers(&mutate(&folder, "m.fam s.json --plan p.json --each-product")), [1, 2, 0, 0]);
}
