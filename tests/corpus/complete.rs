//! Complete suites for Mealy machines that were learned from real systems.

use refam::features::Scope;
use refam::formats::Reader;
use refam::suite::{Cover, Criteria, Deriver, Refusals};

use crate::{corpus, table};

/// A larger suite takes too long in a debug build. The benchmark has them all.
const MOST_STEPS_OF_WP: f64 = 50_000.0;

#[test]
#[ignore = "needs ../shared"]
fn complete_suites_are_shorter_than_those_of_the_wp_method() {
    for (extra_states, column) in [(0, "wp_steps"), (1, "wp_steps_one_extra_state")] {
        let deriver = Deriver::new(Criteria::new(Cover::Complete, Refusals::All)).extra_states(extra_states);
        let mut ratios = Vec::new();
        for row in table("mealy/expected.tsv") {
            let Some(wp_steps) = row[column].parse::<f64>().ok().filter(|&steps| steps <= MOST_STEPS_OF_WP)
            else {
                continue;
            };
            let model = Reader::new().model(corpus(&row["file"])).unwrap();
            let derived = deriver.derive(&model, &Scope::all(), &Default::default()).unwrap();
            let states = row["states"].parse().unwrap();
            assert_eq!(derived.guarantee.unwrap().states, Some(states..=states), "{}", row["file"]);
            let tests = derived.suite.tests();
            let inputs = tests.iter().flat_map(|test| &test.trace).filter(|step| step.label().ends_with('?'));
            let ratio = (inputs.count() + tests.len()) as f64 / wp_steps;
            assert!(ratio <= 1.0, "{} takes {ratio} times the steps of Wp", row["file"]);
            ratios.push(ratio);
        }
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        assert!(mean <= 0.7, "{ratios:?}");
    }
}
