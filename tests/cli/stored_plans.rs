//! Stored plans of models whose states are not listed in their files.

use refam::formats::{Reader, read_plan, read_suite};
use refam::suite::{Plan, Planner};

const FOLDER: &str = "tests/fixtures/stored";

/// Each model, with a change that makes it another.
const MODELS: [(&str, &str, &str); 3] = [
    ("player.puml", "Playing --> Idle", "Playing --> Tuned"),
    ("cases.txt", "Resume at step 1", "Resume at step 2"),
    ("lamp.fam", "level < 2", "level < 1"),
];

fn assert_is_just_for(plan: &Plan, (name, old, new): (&str, &str, &str)) {
    let suite = read_suite(format!("{FOLDER}/suite.json")).unwrap();
    let text = std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap();
    let check = |text: &str| plan.check_inputs(&Reader::new().parse(name, text).unwrap(), &suite);
    check(&format!("\n\n{text}")).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert!(check(&text.replace(old, new)).unwrap_err().message().contains("model has changed"), "{name}");
}

#[test]
fn a_plan_of_format_1_still_knows_its_model() {
    let [player, cases, lamp] = MODELS;
    for (plan, model) in [("player", player), ("player-reuse", player), ("cases", cases), ("lamp", lamp)] {
        assert_is_just_for(&read_plan(format!("{FOLDER}/{plan}-plan-1.json")).unwrap(), model);
    }
}

/// If a digest here changes, stored plans would look stale.
#[test]
fn a_new_plan_knows_its_model_by_a_digest_that_does_not_change() {
    let suite = read_suite(format!("{FOLDER}/suite.json")).unwrap();
    let digests = MODELS.map(|case| {
        let model = Reader::new().model(format!("{FOLDER}/{}", case.0)).unwrap();
        let plan = Planner::new(&model, &suite).plan(&Default::default()).unwrap();
        assert_is_just_for(&plan, case);
        plan.inputs.model[..12].to_owned()
    });
    assert_eq!(digests, ["7b24c0ce5b6b", "ce51ccd934c7", "d5f8c1bdb333"]);
}
