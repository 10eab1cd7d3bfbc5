//! Default suites for public models.

use std::collections::HashMap;

use refam::features::Scope;
use refam::formats::Reader;
use refam::model::{ActionId, StateGraph};
use refam::suite::{Cover, Criteria, Deriver, Refusals, Suite};

use crate::common::{Folder, state_graph};
use crate::models::family;
use crate::{corpus, table};

/// The families with more faults take too long in a debug build. The benchmark has them all.
const MOST_STATES_TIMES_TRANSITIONS: usize = 130_000;

/// A Mealy machine as a table: by a state and an input, the output and the next state.
type Machine = HashMap<(usize, ActionId), (ActionId, usize)>;

fn machine(graph: &StateGraph) -> Machine {
    let inputs = graph.transitions().filter(|step| graph.action(step.action).label().ends_with('?'));
    let edges = inputs.map(|input| (input, graph.outgoing(input.target).next().unwrap()));
    edges
        .map(|(input, output)| ((input.source.index(), input.action), (output.action, output.target.index())))
        .collect()
}

/// Runs the tests on the machine with each wrong target. A wrong output shows wherever its edge is taken.
fn assert_kills_every_wrong_target_and_output(graph: &StateGraph, suite: &Suite, states: usize) {
    let machine = machine(graph);
    let mut uses = HashMap::<_, Vec<_>>::new();
    let inputs = |test: &refam::suite::Test| {
        let labels = test.trace.iter().map(|step| step.label()).filter(|label| label.ends_with('?'));
        Vec::from_iter(labels.map(|label| graph.find_action(label).unwrap()))
    };
    let tests = Vec::from_iter(suite.tests().iter().map(inputs));
    for test in &tests {
        let (mut state, mut taken) = (graph.initial().index(), Vec::new());
        for (at, &input) in test.iter().enumerate() {
            if !taken.contains(&(state, input)) {
                taken.push((state, input));
                uses.entry((state, input)).or_default().push(&test[at + 1..]);
            }
            state = machine[&(state, input)].1;
        }
    }
    for (edge, &(output, target)) in &machine {
        for wrong in (0..states).filter(|&wrong| wrong != target) {
            let fails = |rest: &&[ActionId]| {
                let (mut right, mut faulty) = (target, wrong);
                rest.iter().any(|&input| {
                    let expected = machine[&(right, input)];
                    let actual =
                        if (faulty, input) == *edge { (output, wrong) } else { machine[&(faulty, input)] };
                    (right, faulty) = (expected.1, actual.1);
                    expected.0 != actual.0
                })
            };
            assert!(uses[edge].iter().any(fails), "{}: {edge:?} may lead to {wrong}", graph.name());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn default_suites_kill_every_fault_of_learned_machines_with_a_fraction_of_the_steps_of_wp() {
    let mut logarithms = Vec::new();
    for row in table("mealy/expected.tsv") {
        let model = Reader::new().model(corpus(&row["file"])).unwrap();
        let deriver = Deriver::new(Criteria::new(Cover::Faults, Refusals::Optional));
        let suite = deriver.derive(&model, &Scope::all(), &Default::default()).unwrap().suite;
        assert_kills_every_wrong_target_and_output(
            &state_graph(&model),
            &suite,
            row["states"].parse().unwrap(),
        );
        let inputs =
            suite.tests().iter().flat_map(|test| &test.trace).filter(|step| step.label().ends_with('?'));
        if let Ok(wp_steps) = row["wp_steps"].parse::<f64>() {
            logarithms.push(((inputs.count() + suite.tests().len()) as f64 / wp_steps).ln());
        }
    }
    let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    assert!(mean <= 0.38, "{mean}");
}

#[test]
#[ignore = "needs ../shared"]
fn the_default_suite_of_a_family_leaves_no_fault_alive_or_undecided() {
    for row in table("families/expected.tsv") {
        let number = |key: &str| row[key].parse::<usize>().unwrap();
        if number("states") * number("transitions") > MOST_STATES_TIMES_TRANSITIONS {
            continue;
        }
        let (folder, family) = (Folder::with(&[]), family(&row));
        let family = Vec::from_iter(family.iter().map(String::as_str));
        folder.refam(&[&["tests", "-o", "s.json"], &family[..]].concat()).expect(0);
        folder.refam(&[&["mutate"], &family[..], &["s.json", "--fail-under", "100"]].concat()).expect(0);
    }
}
