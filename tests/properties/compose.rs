//! Composition against an interpreter that knows one product at a time.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::Limits;
use refam::features::Scope;
use refam::formats::{Export, Reader};
use refam::model::Explorer;
use refam::model::Model;
use refam::suite::{Deriver, Ending, Reuser, Test};

use crate::common::state_graph;
use crate::network::{Network, network, network_with_everything};
use crate::random::{limits, products, seeded};

fn shown(model: &Model) -> BTreeSet<String> {
    let graph = state_graph(model);
    graph.transitions().map(|transition| graph.show(transition)).collect()
}

/// The whole family, seen in each product, has the steps that the interpreter finds; or both go wrong.
fn assert_is_interpreted(model: &Model, network: &Network, limits: &Limits) {
    let (text, products) = (network.text(), products(&network.constraint));
    let expected: Option<Vec<_>> = products.iter().map(|product| network.interpret(product)).collect();
    let (graph, expected) = match (model.state_graph(&Scope::all(), limits), expected) {
        (Ok(graph), Some(expected)) => (graph, expected),
        (Err(error), None) => return assert!(error.message().contains("\n  trace:"), "{error}"),
        (found, _) => panic!("{:?}\n{text}", found.err()),
    };
    for (product, expected) in products.iter().zip(expected) {
        let (mut stack, mut seen) = (vec![graph.initial()], BTreeSet::from([graph.initial()]));
        let mut found = BTreeSet::new();
        while let Some(state) = stack.pop() {
            for step in graph.outgoing(state).filter(|&step| product.satisfies(graph.guard(step))) {
                let [source, target] = [state, step.target].map(|it| graph.describe(it));
                found.insert(format!("{source} -> {target} : {}", graph.action(step.action)));
                stack.extend(seen.insert(step.target).then_some(step.target));
            }
        }
        assert_eq!(found, expected, "{product}\n{text}");
    }
}

/// Those of one product's interpreted `transitions` that can bear on the verdict of `test`.
fn met<'a>(transitions: &'a BTreeSet<String>, initial: &'a str, test: &Test) -> BTreeSet<[&'a str; 3]> {
    let parts = |text: &'a String| {
        let (source, rest) = text.split_once(" -> ").unwrap();
        let (target, label) = rest.rsplit_once(" : ").unwrap();
        [source, label, target]
    };
    let all: Vec<_> = transitions.iter().map(parts).collect();
    let is_spontaneous = |label: &str| label == "tau" || label.ends_with('!');
    let (mut states, mut met) = (BTreeSet::from([initial]), BTreeSet::new());
    for next in test.trace.iter().map(|step| Some(step.label())).chain([None]) {
        while all
            .iter()
            .any(|[from, label, to]| *label == "tau" && states.contains(from) && states.insert(to))
        {}
        let leaving = || all.iter().filter(|step| states.contains(step[0]));
        met.extend(leaving().filter(|[_, label, _]| match next {
            Some(next) => *label == next || is_spontaneous(label),
            None if test.ending != Ending::Open => true,
            None => {
                is_spontaneous(label) && test.trace.last().is_some_and(|last| last.label().ends_with('?'))
            }
        }));
        let is_quiet = |state: &&str| !leaving().any(|step| step[0] == *state && is_spontaneous(step[1]));
        states = match next {
            Some("quiescence") => states.iter().copied().filter(is_quiet).collect(),
            _ => leaving().filter(|step| Some(step[1]) == next).map(|step| step[2]).collect(),
        };
    }
    met
}

/// A script on a loop of one vertex, with `x` and `y` as the twin keeps them.
type Edge = (&'static str, fn(i64, i64) -> bool, &'static str, fn(i64, i64) -> (i64, i64));

const EDGES: [Edge; 8] = [
    ("", |_, _| true, "x++", |x, y| (x + 1, y)),
    ("x < 3", |x, _| x < 3, "x += 2", |x, y| (x + 2, y)),
    ("2 == x", |x, _| x == 2, "y = y + 1", |x, y| (x, y + 1)),
    ("x > 1 && !y", |x, y| x > 1 && y == 0, "x = 0", |_, y| (0, y)),
    ("y > 0", |_, y| y > 0, "y--; x = 7", |_, y| (7, y - 1)),
    ("y !== 1", |_, y| y != 1, "y = x", |x, _| (x, x)),
    ("x % 2", |x, _| x % 2 != 0, "", |x, y| (x, y)),
    ("", |_, _| true, "++y", |x, y| (x, y + 1)),
];

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_construct_means_what_it_does_in_each_product(network in network_with_everything(false), limits in limits()) {
        assert_is_interpreted(&Reader::new().parse("random.fam", &network.text()).unwrap(), &network, &limits);
    }

    #[test]
    fn an_explorer_for_one_product_finds_the_steps_of_that_product(network in network_with_everything(true)) {
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        for product in products(&network.constraint) {
            let found = model.project(&product, &Default::default()).map(|own| shown(&own));
            prop_assert_eq!(found.ok(), network.interpret(&product), "{}\n{}", product, network.text());
        }
    }

    #[test]
    fn a_component_from_another_file_is_like_one_that_is_written_out(network in network(false), limits in limits()) {
        let (network, folder) = (network.with_flat_last(), tempfile::tempdir().unwrap());
        for (name, text) in ["main.fam", "last.fam"].into_iter().zip(network.texts_with_last_apart()) {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        assert_is_interpreted(&Reader::new().model(folder.path().join("main.fam")).unwrap(), &network, &limits);
    }

    #[test]
    fn composition_commutes_with_choosing_a_product(network in network(true), limits in limits()) {
        assert_is_interpreted(&Reader::new().parse("random.fam", &network.text()).unwrap(), &network, &limits);
    }

    #[test]
    fn only_states_that_some_valid_product_reaches_are_explored(network in network(false), limits in limits()) {
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        let graph = model.state_graph(&Scope::all(), &limits).unwrap();
        let mut reached = BTreeSet::new();
        for product in products(&network.constraint) {
            let own = model.project(&product, &Default::default()).unwrap();
            let own_graph = state_graph(&own);
            reached.extend(own_graph.states().map(|state| own_graph.describe(state).into_owned()));
        }
        let states = graph.states().map(|state| graph.describe(state).into_owned());
        prop_assert_eq!(BTreeSet::from_iter(states.filter(|state| state != "(unreachable)")), reached);
    }

    #[test]
    fn a_written_transition_is_dead_if_no_product_takes_it(network in network(false)) {
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        let graph = state_graph(&model);
        let mut lines = BTreeSet::new();
        for product in products(&network.constraint) {
            let (mut stack, mut seen) = (vec![graph.initial()], BTreeSet::from([graph.initial()]));
            while let Some(state) = stack.pop() {
                for step in graph.outgoing(state).filter(|&step| product.satisfies(graph.guard(step))) {
                    lines.extend(graph.locations(step.id));
                    stack.extend(seen.insert(step.target).then_some(step.target));
                }
            }
        }
        let dead = model.inspect(&Scope::all(), &Limits::default()).unwrap().dead;
        prop_assert!(dead.iter().all(|finding| !lines.contains(&finding.location)));
        prop_assert_eq!(dead.len() + lines.len(), network.text().matches("->").count());
    }

    #[test]
    fn the_deadlocks_of_components_are_those_of_each_product(network in network(false), limits in limits()) {
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        let flat = Reader::new().parse("flat.fam", Export::new(&model, "fam", &Default::default()).unwrap().text()).unwrap();
        for model in [model, flat] {
            let found = model.inspect(&Scope::all(), &limits).unwrap();
            let (mut states, mut deadlocking) = (BTreeSet::new(), 0_usize);
            for product in products(&network.constraint) {
                let reached = network.reached(&product);
                let expected = BTreeSet::from_iter(reached.keys().filter(|&state| reached[state]));
                let own = found.deadlocks.iter().filter(|deadlock| product.satisfies(&deadlock.when));
                prop_assert_eq!(&BTreeSet::from_iter(own.map(|deadlock| &deadlock.state)), &expected, "{}", network.text());
                deadlocking += usize::from(!expected.is_empty());
                states.extend(reached.into_keys());
            }
            prop_assert_eq!(found.deadlocking_count, Some(deadlocking.into()));
            prop_assert_eq!(found.reachable_states, Some(states.len().into()));
        }
    }

    #[test]
    fn a_result_is_reused_only_where_the_components_behave_alike(
        network in network(false),
        from: prop::sample::Index,
    ) {
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        let graph = state_graph(&model);
        let suite = Deriver::default().derive(&model, &Scope::all(), &Limits::default()).unwrap().suite;
        let (products, initial) = (products(&network.constraint), graph.describe(graph.initial()));
        let from = from.get(&products);
        let before = network.interpret(from).unwrap();
        for to in &products {
            let results = Reuser::new(&model, &suite).between(from, to).unwrap().results;
            let after = network.interpret(to).unwrap();
            for test in suite.tests().iter().filter(|test| results.contains(&test.id)) {
                prop_assert_eq!(met(&before, &initial, test), met(&after, &initial, test), "{}", network.text());
            }
        }
    }

    #[test]
    fn a_composed_family_reads_back_from_the_flat_form(network in network(false)) {
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        let flat = Reader::new().parse("flat.fam", Export::new(&model, "fam", &Default::default()).unwrap().text()).unwrap();
        prop_assert_eq!(shown(&flat), shown(&model));
    }

    #[test]
    fn bounding_a_counter_changes_no_run(
        edges in prop::sample::subsequence(&EDGES[..], 1..5),
        choices in prop::collection::vec(any::<prop::sample::Index>(), 10),
    ) {
        let edge = |(at, edge): (usize, &Edge)| serde_json::json!({
            "name": at.to_string(), "sourceVertexId": "v", "targetVertexId": "v", "guard": edge.0, "actions": [edge.2],
        });
        let text = serde_json::json!({"models": [{
            "actions": ["var x = 0, y = 0;"],
            "vertices": [{"id": "v"}],
            "edges": Vec::from_iter(edges.iter().enumerate().map(edge)),
        }]});
        let model = Reader::new().parse("random.json", &text.to_string()).unwrap();
        let mut explorer = Explorer::new(&model, &Scope::all(), &Limits::default()).unwrap();
        let (mut state, (mut x, mut y)) = (explorer.graph().initial(), (0, 0));
        for choice in choices {
            let enabled: Vec<_> = (0..edges.len()).filter(|&at| edges[at].1(x, y)).collect();
            let steps: Vec<_> = explorer.outgoing(state).unwrap().collect();
            let names = steps.iter().map(|step| explorer.graph().action(step.action).label().parse::<usize>().unwrap());
            prop_assert_eq!(&Vec::from_iter(names), &enabled);
            let Some(at) = (!enabled.is_empty()).then(|| choice.index(enabled.len())) else { break };
            (state, (x, y)) = (steps[at].target, edges[enabled[at]].3(x, y));
        }
    }
}
