//! Scenarios of random flowcharts, against a plain enumeration of their paths.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::Limits;
use refam::design::{Criterion, Requirements, Scenario};
use refam::features::{Expr, Scope};
use refam::formats::Reader;
use refam::model::{ActionId, StateGraph, StateId};

use crate::common::state_graph;
use crate::random::{FEATURES, constraint, guard, seeded};

#[derive(Clone, Debug)]
struct Exit {
    target: usize,
    when: Expr,
    probability: Option<f64>,
    cost: f64,
}

#[derive(Clone, Debug)]
struct Step {
    when: Expr,
    /// The cost of each value.
    values: Vec<f64>,
    exits: Vec<Exit>,
}

/// The node after the last step is the end. Each step has a way forward, so no loop is endless.
#[derive(Clone, Debug)]
struct Chart {
    constraint: Expr,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Default)]
struct Path {
    steps: Vec<String>,
    /// Each edge that it takes, as its two nodes.
    edges: Vec<(usize, usize)>,
    /// The valid products that take it, each as one bit for each feature.
    products: Vec<u32>,
    probability: f64,
    cost: f64,
}

fn holds(condition: &Expr, product: u32) -> bool {
    condition.evaluate(&|name| product >> FEATURES.iter().position(|own| *own == name).unwrap() & 1 == 1)
}

/// With `plain`, no step is optional or has values, so a path is known by its steps.
fn chart(plain: bool) -> impl Strategy<Value = Chart> {
    let cost = || prop::sample::select(&[0.0, 1.0, 1.0, 2.5, 9.0][..]);
    let probability = prop::sample::select(&[None, None, Some(0.1), Some(0.3), Some(0.7)][..]);
    let exits = prop::collection::vec((0..60_usize, guard(), probability, cost()), 1..4);
    let step = (prop::option::weighted(0.2, guard()), prop::option::weighted(0.2, [cost(), cost()]), exits);
    (constraint(), prop::collection::vec(step, 1..5)).prop_map(move |(constraint, drawn)| {
        let (end, mut steps) = (drawn.len(), Vec::new());
        for (at, (when, values, drawn)) in drawn.into_iter().enumerate() {
            let mut exits = Vec::<Exit>::new();
            for (pick, when, probability, cost) in drawn {
                let (target, when) = if exits.is_empty() {
                    (at + 1 + pick % (end - at).min(2), Expr::True)
                } else {
                    (pick % (end + 1), when)
                };
                if exits.iter().all(|exit| exit.target != target) {
                    exits.insert(pick % (exits.len() + 1), Exit { target, when, probability, cost });
                }
            }
            let values = values.filter(|_| !plain).map(Vec::from).unwrap_or_default();
            steps.push(Step { when: when.filter(|_| !plain).unwrap_or(Expr::True), values, exits });
        }
        Chart { constraint, steps }
    })
}

impl Chart {
    fn text(&self) -> String {
        let mut text = format!(
            "flowchart TD\n%% refam: features A, B, C, D\n%% refam: constraint {}\n",
            self.constraint
        );
        text += &format!("s([Start]) --> n0\nn{}([End])\n", self.steps.len());
        for (at, step) in self.steps.iter().enumerate() {
            let values: Vec<_> =
                step.values.iter().zip(0..).map(|(cost, n)| format!("; valid x={n} (cost={cost})")).collect();
            text += &format!("n{at}[\"s{at} {{when {}{}}}\"]\n", step.when, values.concat());
            for Exit { target, when, probability, cost } in &step.exits {
                let probability = probability.map(|p| format!("; p={p}")).unwrap_or_default();
                text += &format!("n{at} -->|\"{{when {when}; cost={cost}{probability}}}\"| n{target}\n");
            }
        }
        text
    }

    fn read(&self) -> Requirements {
        Reader::new().parse_requirements("chart.mmd", &self.text()).unwrap()
    }

    fn products(&self) -> Vec<u32> {
        (0..16).filter(|&product| holds(&self.constraint, product)).collect()
    }

    fn find_loops(&self, open: &mut Vec<usize>, seen: &mut BTreeSet<usize>, loops: &mut Vec<(usize, usize)>) {
        let at = open[open.len() - 1];
        for exit in self.steps.get(at).into_iter().flat_map(|step| &step.exits) {
            if open.contains(&exit.target) {
                loops.push((at, exit.target));
            } else if seen.insert(exit.target) {
                open.push(exit.target);
                self.find_loops(open, seen, loops);
                open.pop();
            }
        }
    }

    /// Every path in diagram order, or `None` if they are too many for a quick test.
    fn paths(&self, repeats: usize) -> Option<Vec<Path>> {
        let (mut loops, mut paths) = (Vec::new(), Vec::new());
        self.find_loops(&mut vec![0], &mut BTreeSet::new(), &mut loops);
        let allows = |path: &Path| {
            loops.iter().all(|edge| path.edges.iter().filter(|own| *own == edge).count() <= repeats)
        };
        self.walk(
            0,
            Path { products: self.products(), probability: 1.0, ..Path::default() },
            &allows,
            &mut paths,
        );
        (paths.len() <= 300).then_some(paths)
    }

    fn walk(&self, at: usize, path: Path, allows: &dyn Fn(&Path) -> bool, paths: &mut Vec<Path>) {
        if path.products.is_empty() || !allows(&path) || paths.len() > 300 {
            return;
        }
        let Some(step) = self.steps.get(at) else { return paths.push(path) };
        let share = 1.0 / step.values.len().max(1) as f64;
        let costs = if step.values.is_empty() { vec![0.0] } else { step.values.clone() };
        let given: f64 = step.exits.iter().filter_map(|exit| exit.probability).sum();
        let open = step.exits.iter().filter(|exit| exit.probability.is_none()).count() as f64;
        let left = if given > 0.999 { 0.0 } else { (1.0 - given) / open };
        for visit in costs.into_iter().map(Some).chain([None]) {
            for exit in &step.exits {
                let mut next = path.clone();
                next.products.retain(|&product| {
                    holds(&step.when, product) == visit.is_some() && holds(&exit.when, product)
                });
                next.steps.extend(visit.map(|_| format!("s{at}")));
                next.edges.push((at, exit.target));
                next.probability *= exit.probability.unwrap_or(left) * visit.map_or(1.0, |_| share);
                next.cost += exit.cost + visit.unwrap_or(0.0);
                self.walk(exit.target, next, allows, paths);
            }
        }
    }

    #[track_caller]
    fn assert_same(&self, cases: &[Scenario], paths: &[Path]) {
        assert_eq!(cases.len(), paths.len());
        for (case, path) in cases.iter().zip(paths) {
            assert_eq!(Vec::from_iter(case.steps()), path.steps);
            assert_eq!(
                Vec::from_iter(self.products().into_iter().filter(|&p| holds(case.when(), p))),
                path.products
            );
            assert!((case.risk() - path.risk()).abs() <= 1e-9 * path.risk(), "{case:?} is not {path:?}");
        }
    }

    /// The traces of `product` from the step `at` with up to `length` steps.
    fn traces(&self, at: usize, product: u32, length: usize) -> BTreeSet<Vec<String>> {
        let mut traces = BTreeSet::from([Vec::new()]);
        for exit in self.steps.get(at).filter(|_| length > 0).into_iter().flat_map(|step| &step.exits) {
            let rests = holds(&exit.when, product).then(|| self.traces(exit.target, product, length - 1));
            traces.extend(rests.into_iter().flatten().map(|rest| [vec![format!("s{at}")], rest].concat()));
        }
        traces
    }
}

impl Path {
    fn risk(&self) -> f64 {
        self.probability * self.cost
    }

    /// Each pair of visits to steps with several exits, with the exit that each takes.
    fn pairs(&self, chart: &Chart) -> Vec<[(usize, usize, usize); 2]> {
        let visit = |at: usize| self.edges[..at].iter().filter(|edge| edge.0 == self.edges[at].0).count();
        let mut visits: Vec<_> =
            self.edges.iter().enumerate().map(|(at, edge)| (edge.0, visit(at), edge.1)).collect();
        visits.retain(|visit| chart.steps[visit.0].exits.len() > 1);
        visits.iter().flat_map(|&first| visits.iter().map(move |&second| [first, second])).collect()
    }

    fn contains(&self, other: &Self) -> bool {
        let mut rest = self.edges.iter();
        self.edges.len() > other.edges.len()
            && other.edges.iter().all(|edge| rest.any(|own| own == edge))
            && other.products.iter().all(|product| self.products.contains(product))
    }
}

fn model_traces(graph: &StateGraph, state: StateId, product: u32, length: usize) -> BTreeSet<Vec<String>> {
    let mut traces = BTreeSet::from([Vec::new()]);
    for step in graph.outgoing(state).filter(|&step| length > 0 && holds(graph.guard(step), product)) {
        assert_ne!(step.action, ActionId::TAU);
        let label = graph.action(step.action).label();
        let rests = model_traces(graph, step.target, product, length - 1);
        traces.extend(rests.into_iter().map(|rest| [vec![label.to_owned()], rest].concat()));
    }
    traces
}

fn criterion(change: impl FnOnce(&mut Criterion)) -> Criterion {
    let mut criterion = Criterion::default();
    change(&mut criterion);
    criterion
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn scenarios_are_the_paths_that_some_product_takes(chart in chart(false), loops in 0..3_usize) {
        let Some(paths) = chart.paths(loops) else { return Ok(()) };
        let requirements = chart.read();
        let scenarios = requirements.scenarios(&criterion(|own| own.loops = loops), &Scope::all(), &Limits::default()).unwrap();
        chart.assert_same(scenarios.cases(), &paths);
        prop_assert_eq!(scenarios.path_count(), Some(&paths.len().into()));
        prop_assert!((scenarios.total_risk().unwrap() - paths.iter().map(Path::risk).sum::<f64>()).abs() < 1e-7);
        let model = Reader::new().parse("chart.mmd", &chart.text()).unwrap();
        let suite = scenarios.suite().unwrap().bind(&model, &Limits::default()).unwrap();
        prop_assert!(suite.warnings().is_empty(), "{:?}", suite.warnings());
    }

    #[test]
    fn the_top_paths_are_the_first_of_all_sorted_by_risk(chart in chart(false), top in 1..12_usize) {
        let Some(mut paths) = chart.paths(1) else { return Ok(()) };
        paths.sort_by(|a, b| {
            let is_tie = (a.risk() - b.risk()).abs() <= 1e-13 * a.risk();
            if is_tie { std::cmp::Ordering::Equal } else { b.risk().total_cmp(&a.risk()) }
        });
        paths.truncate(top);
        let requirements = chart.read();
        let scenarios = requirements.scenarios(&criterion(|own| own.top = Some(top)), &Scope::all(), &Limits::default());
        chart.assert_same(scenarios.unwrap().cases(), &paths);
    }

    #[test]
    fn a_pairwise_set_has_every_pair_of_choices_that_some_path_has(chart in chart(true)) {
        let Some(paths) = chart.paths(1) else { return Ok(()) };
        let requirements = chart.read();
        let scenarios = requirements.scenarios(&criterion(|own| own.strength = Some(2)), &Scope::all(), &Limits::default()).unwrap();
        let known = |case: &Scenario| paths.iter().find(|path| case.steps().eq(&path.steps)).expect("it is a path");
        let covered: BTreeSet<_> = scenarios.cases().iter().flat_map(|case| known(case).pairs(&chart)).collect();
        prop_assert_eq!(covered, paths.iter().flat_map(|path| path.pairs(&chart)).collect::<BTreeSet<_>>());
    }

    #[test]
    fn a_scenario_is_flagged_just_when_another_contains_it(chart in chart(true)) {
        let Some(paths) = chart.paths(1) else { return Ok(()) };
        let requirements = chart.read();
        let scenarios = requirements.scenarios(&Criterion::default(), &Scope::all(), &Limits::default()).unwrap();
        for (case, path) in scenarios.cases().iter().zip(&paths) {
            prop_assert_eq!(case.contained_in().is_some(), paths.iter().any(|other| other.contains(path)));
            prop_assert!(case.contained_in().is_none_or(|other| paths[other].contains(path)));
        }
    }

    #[test]
    fn the_model_of_a_chart_has_its_traces_in_each_product(chart in chart(true)) {
        let model = Reader::new().parse("chart.mmd", &chart.text()).unwrap();
        let graph = state_graph(&model);
        for product in chart.products() {
            prop_assert_eq!(model_traces(&graph, graph.initial(), product, 4), chart.traces(0, product, 4));
        }
    }
}
