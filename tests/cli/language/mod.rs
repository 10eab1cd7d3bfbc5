//! The parts of `.fam` for real systems. The property tests compare their meaning with an interpreter.

mod data;
mod foreign;
mod lines;
mod tools;

use refam::model::Model;

use crate::common::state_graph;
use crate::formats::read;

/// The transitions that the product with `features` can reach.
fn steps_in(model: &Model, features: &[&str]) -> Vec<String> {
    let product = model.features().product(features).unwrap();
    crate::formats::shown(&model.project(&product, &Default::default()).unwrap())
}

/// The actions of those transitions, in a model that has just `text`.
fn actions_in(text: &str, features: &[&str]) -> Vec<String> {
    let steps = steps_in(&read("m.fam", text), features);
    steps.iter().map(|step| step.rsplit_once(" : ").unwrap().1.to_owned()).collect()
}

#[test]
fn every_example_of_the_manual_is_a_model_that_never_goes_wrong() {
    let manual = include_str!("../../../docs/fam.md");
    let examples =
        Vec::from_iter(manual.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap()));
    assert_eq!(examples.len(), 5);
    for example in examples {
        let model = read("m.fam", example);
        assert!(model.warnings().is_empty() && state_graph(&model).transitions().len() > 2, "{example}");
    }
}

#[test]
fn the_lift_and_the_window_are_short_and_take_any_size() {
    let sizes = [("lift", "FLOORS", ["2", "3"]), ("window", "N", ["1", "5"])];
    for (name, constant, values) in sizes {
        let path = format!("models/{name}.fam");
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.lines().count() < 60 && text.lines().all(|line| line.len() <= 100), "{name}");
        let [small, large] = values.map(|value| {
            let model = refam::formats::Reader::new().constant(constant, value).model(&path).unwrap();
            let explorer =
                refam::model::Explorer::new(&model, &Default::default(), &Default::default()).unwrap();
            explorer.graph().describe(explorer.graph().initial()).len()
        });
        assert!(small < large, "{name}");
    }
}
