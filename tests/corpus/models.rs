//! Reading, inspecting and exporting public behaviour models.

use refam::formats::Reader;
use refam::model::ActionKind;
use serde_json::{Value, json};

use crate::common::{Folder, REFAM, refam, state_graph};
use crate::{corpus, shared, table};

const COUNTS: [&str; 5] = ["states", "transitions", "must", "optional", "prohibited"];
const FAULTS: [&str; 3] = ["dead", "false_optional", "hidden_deadlocks"];

/// The arguments that name a row's model and its feature model.
pub fn family(row: &std::collections::BTreeMap<String, String>) -> Vec<String> {
    let features = Some(&row["feature_model"]).filter(|path| *path != "-");
    let features = features.map(|path| format!("--features={}", corpus(path)));
    std::iter::once(corpus(&row["file"])).chain(features).collect()
}

fn assert_matches(found: &Value, row: &std::collections::BTreeMap<String, String>, keys: &[&str]) {
    for &key in keys {
        let number = found[key].as_array().map_or(found[key].clone(), |list| json!(list.len()));
        assert_eq!(number.to_string(), row[key], "{key} of {}", row["file"]);
    }
    assert_eq!(found["product_count"], row["products"], "{}", row["file"]);
}

#[test]
#[ignore = "needs ../shared"]
fn inspect_agrees_with_every_row_of_the_table() {
    for row in table("families/expected.tsv") {
        let family = family(&row);
        let arguments = ["inspect", "--json"].into_iter().chain(family.iter().map(String::as_str));
        let found = refam(&Vec::from_iter(arguments)).expect(0).json();
        assert_matches(&found, &row, &[&COUNTS[..], &FAULTS].concat());
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_family_reads_back_from_every_format_with_the_same_faults() {
    let folder = Folder::with(&[]);
    for row in table("families/expected.tsv") {
        let family = family(&row);
        for format in ["dimacs", "fam", "dot", "vibes"] {
            let arguments = ["export", "--to", format, "-o", format].into_iter();
            folder.refam(&Vec::from_iter(arguments.chain(family.iter().map(String::as_str)))).expect(0);
        }
        for copy in [&["fam"][..], &["dot"], &["vibes", "--features", "dimacs"]] {
            let found = folder.refam(&[&["inspect", "--json"], copy].concat()).expect(0).json();
            assert_matches(&found, &row, &[&COUNTS[1..], &FAULTS].concat());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn usage_models_and_learned_automata_are_read() {
    for (path, transitions) in [
        ("families/vibes-aerouc5/aerouc5.usagemodel", 46),
        ("families/vibes-sodavendingmachine/svm.usagemodel", 11),
        ("ioco/01_ioco_S.dot", 11),
    ] {
        assert_eq!(
            state_graph(&Reader::new().model(corpus(path)).unwrap()).transitions().len(),
            transitions,
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn mealy_machines_have_the_states_and_inputs_of_the_table_and_pass_their_own_tests() {
    for row in table("mealy/expected.tsv") {
        let (path, folder) = (corpus(&row["file"]), Folder::with(&[]));
        let model = Reader::new().model(&path).unwrap();
        let graph = state_graph(&model);
        let inputs = graph.actions().iter().filter(|action| action.kind() == ActionKind::Input).count();
        assert_eq!(inputs.to_string(), row["inputs"], "{path}");
        let found = refam(&["inspect", "--json", "--deny", "warnings", &path]).expect(0).json();
        assert_eq!(found["states"].to_string(), row["states"], "{path}");
        assert_eq!(found["transitions"], row["states"].parse::<usize>().unwrap() * inputs, "{path}");

        folder.refam(&["export", &path, "--to", "dot", "-o", "copy.dot"]).expect(0);
        folder.refam(&["check", "copy.dot", &path, "--relation", "bisimulation"]).expect(0);
        let derived = folder.refam(&["tests", &path, "-o", "suite.json", "--json"]).expect(0).json();
        assert_eq!(derived["summary"]["covered"], found["transitions"], "{path}");
        folder.refam(&["run", &path, "suite.json", "--", REFAM, "simulate", &path]).expect(0);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn operators_have_each_formats_own_precedence() {
    let vibes = Reader::new().model(shared("cases/feature-models/21-vibes-precedence.fts")).unwrap();
    let vibes_graph = state_graph(&vibes);
    assert_eq!(vibes_graph.guard(vibes_graph.transitions().next().unwrap()).to_string(), "(A | B) & C");
    assert!(vibes.warnings().iter().any(|warning| warning.message().contains("parentheses")));
    let xor = shared("cases/feature-models/22-xor3.dot");
    let found = refam(&["inspect", "--json", xor.to_str().unwrap()]).expect(0).json();
    assert_eq!(FAULTS.map(|key| found[key].as_array().unwrap().len()), [0, 0, 1]);
}

#[test]
#[ignore = "needs ../shared"]
fn a_damaged_dialect_of_aut_is_refused_with_its_line() {
    for (dialect, cause) in [
        ("initial-out-of-range", "out of range"),
        ("missing-open-paren", "expected a transition"),
        ("probabilistic-initial", "probabilistic"),
        ("probabilistic-target", "probabilistic"),
        ("state-out-of-range", "out of range"),
        ("too-few-edges", "the header declares"),
        ("too-many-edges", "the header declares"),
        ("zero-states", "0 states"),
    ] {
        let error =
            Reader::new().model(shared(&format!("cases/aut/dialect-{dialect}.impl.aut"))).unwrap_err();
        assert!(error.message().contains(cause) && error.location().unwrap().line().is_some(), "{error}");
    }
}

/// The suite of a file, and the length of all its traces.
fn suite(path: &str) -> (Value, usize) {
    let suite = refam(&["tests", path, "--json"]).expect(0).json();
    let traces = suite["tests"].as_array().unwrap().iter().map(|test| test["trace"].as_array().unwrap());
    let steps = traces.map(Vec::len).sum();
    (suite, steps)
}

#[test]
#[ignore = "needs ../shared"]
fn graphwalker_models_are_covered_in_no_more_steps_than_its_best_run() {
    for row in table("graphwalker/expected.tsv") {
        let (path, value) = (corpus(&row["file"]), &row["value"]);
        let written = |key| refam(&["inspect", "--json", &path]).expect(0).json()[key].to_string();
        match &*row["measure"] {
            "models" => assert_eq!(suite(&path).0["summary"]["covered"].to_string(), written("transitions")),
            "edges" => assert_eq!(written("transitions"), *value, "{path}"),
            "vertices" => assert_eq!(written("states"), *value, "{path}"),
            _ => {
                let runs = value.split(',').map(|run| run.trim_start_matches('>').parse::<usize>().unwrap());
                assert!(suite(&path).1 <= runs.min().unwrap() / 2, "{path}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_faults_reported_against_graphwalker_do_not_occur() {
    let case = |name: &str| suite(shared(&format!("cases/test-design/{name}.json")).to_str().unwrap());
    let (found, _) = case("01_dead_guard");
    assert_eq!(found["tests"][0]["trace"], json!(["e_Refresh"]));
    for (at, edge) in ["e_OpenAdmin", "e_Back"].into_iter().enumerate() {
        let gap = &found["summary"]["uncoverable"][at];
        assert!(gap["item"].as_str().unwrap().ends_with(edge) && gap["reason"] == "infeasible", "{gap}");
    }
    let (found, steps) = case("03_not_eulerian");
    assert_eq!((&found["summary"]["covered"], steps), (&json!(4), 5));
}
