//! Weighted trees, shares and subcases against the definitions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use proptest::prelude::*;
use refam::Limits;
use refam::design::budget::{Budget, Request, Strategy as Goal};
use refam::formats::Reader;
use serde_json::{Value, json};

use crate::random::seeded;

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

/// Use cases under one actor, with arcs that may form cycles.
#[derive(Clone, Debug)]
struct Graph {
    weights: Vec<u32>,
    /// For each use case, how many Boolean parameters its diagram's message has, if it has a diagram.
    diagrams: Vec<Option<usize>>,
    /// Each use case is a child of the actor or of an earlier one, and of those of `more`.
    parents: Vec<Option<usize>>,
    more: Vec<(usize, usize)>,
}

fn graph() -> impl Strategy<Value = Graph> {
    (1..8_usize).prop_flat_map(|size| {
        let each = prop::collection::vec((1..=9_u32, prop::option::of(0..4_usize), 0..100_usize), size);
        (each, prop::collection::vec((0..size, 0..size), 0..8)).prop_map(|(each, more)| Graph {
            weights: each.iter().map(|own| own.0).collect(),
            diagrams: each.iter().map(|own| own.1).collect(),
            parents: each.iter().enumerate().map(|(at, own)| (own.2 % (at + 1)).checked_sub(1)).collect(),
            more,
        })
    })
}

#[derive(Clone)]
struct Tree {
    use_case: usize,
    children: Vec<Tree>,
}

impl Graph {
    fn arcs(&self) -> impl Iterator<Item = (Option<usize>, usize)> {
        let more = self.more.iter().map(|&(parent, child)| (Some(parent), child));
        self.parents.iter().copied().zip(0..).chain(more)
    }

    fn plan(&self, goal: Goal, stage: Option<usize>) -> Budget {
        let mut text = "@startuml\nactor User\n".to_owned();
        for (at, weight) in self.weights.iter().enumerate() {
            writeln!(text, "usecase U{at}\nnote right : WGH {weight}").unwrap();
        }
        for (parent, child) in self.arcs() {
            writeln!(text, "{} --> U{child}", parent.map_or("User".into(), |at| format!("U{at}"))).unwrap();
        }
        text += "@enduml\n";
        for (at, count) in self.diagrams.iter().enumerate().filter_map(|(at, count)| Some((at, (*count)?))) {
            let parameters: Vec<_> = (0..count).map(|at| format!("p{at} : bool")).collect();
            writeln!(
                text,
                "@startuml D{at}\n' refam: use case U{at}\nA -> B : f({})\n@enduml",
                parameters.join(", ")
            )
            .unwrap();
        }
        let mut request = Request::new(goal);
        request.stage = stage;
        Reader::new()
            .parse_design("random.puml", &text)
            .unwrap()
            .budget(&request, &Limits::default())
            .unwrap()
    }

    /// Slide 51, with real copies. `done` holds the black vertices' trees, and `path` the grey vertices.
    fn children(
        &self,
        parent: Option<usize>,
        path: &mut Vec<usize>,
        done: &mut BTreeMap<usize, Tree>,
    ) -> Vec<Tree> {
        let (mut trees, mut seen) = (Vec::new(), BTreeSet::new());
        for (_, child) in self.arcs().filter(|arc| arc.0 == parent && seen.insert(arc.1)) {
            if !done.contains_key(&child) && !path.contains(&child) {
                path.push(child);
                let tree = Tree { use_case: child, children: self.children(Some(child), path, done) };
                path.pop();
                done.insert(child, tree);
            }
            trees.extend(done.get(&child).cloned());
        }
        trees
    }

    /// Shares `weight` among the diagram of `parent` and its `children`, which are cut after `levels`.
    fn spread(
        &self,
        parent: Option<usize>,
        children: &[Tree],
        weight: f64,
        levels: usize,
        leaves: &mut BTreeMap<String, f64>,
    ) {
        let children = if levels == 0 { &[] } else { children };
        let diagram = parent.filter(|&at| self.diagrams[at].is_some());
        let sum = f64::from(
            children.iter().map(|tree| self.weights[tree.use_case]).sum::<u32>() + diagram.map_or(0, |_| 5),
        );
        match (diagram, parent) {
            (Some(at), _) => *leaves.entry(format!("D{at}")).or_default() += weight * 5.0 / sum,
            (None, Some(at)) if children.is_empty() => *leaves.entry(format!("U{at}")).or_default() += weight,
            _ => {}
        }
        for tree in children {
            let part = weight * f64::from(self.weights[tree.use_case]) / sum;
            self.spread(Some(tree.use_case), &tree.children, part, levels - 1, leaves);
        }
    }
}

/// Steps within one activation. Each message and each guard is numbered as it is written.
#[derive(Clone, Debug)]
enum Step {
    Send,
    Guarded,
    Opt(Vec<Step>),
    Break(Vec<Step>),
    Alt(Vec<Step>, Vec<Step>),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![Just(Step::Send), Just(Step::Guarded)].prop_recursive(2, 5, 2, |inner| {
        let list = prop::collection::vec(inner, 1..3);
        prop_oneof![
            list.clone().prop_map(Step::Opt),
            list.clone().prop_map(Step::Break),
            (list.clone(), list).prop_map(|(first, second)| Step::Alt(first, second)),
        ]
    });
    prop::collection::vec(step, 1..4)
}

/// Writes `steps`, and returns the messages of each run through them.
fn runs(steps: &[Step], text: &mut String) -> Vec<Vec<String>> {
    let (mut going, mut ended) = (vec![Vec::new()], Vec::new());
    let joined = |heads: &[Vec<String>], tails: &[Vec<String>]| -> Vec<_> {
        heads.iter().flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat())).collect()
    };
    for step in steps {
        let id = text.len();
        let mut block = |opening: &str, steps, closing| {
            writeln!(text, "{opening}").unwrap();
            let inside = runs(steps, text);
            writeln!(text, "{closing}").unwrap();
            inside
        };
        let tails = match step {
            Step::Send | Step::Guarded => {
                let guard = if matches!(step, Step::Guarded) { format!("[g{id}] ") } else { String::new() };
                writeln!(text, "B -> C : {guard}m{id}").unwrap();
                [vec![format!("m{id}")]].into_iter().chain((!guard.is_empty()).then(Vec::new)).collect()
            }
            Step::Opt(inner) => [block(&format!("opt g{id}"), inner, "end"), vec![Vec::new()]].concat(),
            Step::Alt(first, second) => {
                [block(&format!("alt g{id}"), first, ""), block("else", second, "end")].concat()
            }
            Step::Break(inner) => {
                ended.extend(joined(&going, &block(&format!("break g{id}"), inner, "end")));
                continue;
            }
        };
        going = joined(&going, &tails);
    }
    [going, ended].concat()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn final_weights_are_those_of_trees_with_real_copies(graph in graph(), stage in prop::option::of(1..4_usize)) {
        let mut expected = BTreeMap::new();
        let trees = graph.children(None, &mut Vec::new(), &mut BTreeMap::new());
        graph.spread(None, &trees, 1.0, stage.unwrap_or(usize::MAX), &mut expected);
        let budget = graph.plan(Goal::Count(0), stage);
        prop_assert_eq!(budget.leaves.len(), expected.len());
        let document = json!(budget);
        for (at, leaf) in budget.leaves.iter().enumerate() {
            prop_assert!((leaf.weight - expected[leaf.name()]).abs() < 1e-12);
            let copies = list(&document["nodes"]).filter(|node| node["leaf"] == at);
            prop_assert!((copies.map(|node| node["final_weight"].as_f64().unwrap()).sum::<f64>() - leaf.weight).abs() < 1e-12);
        }
    }

    #[test]
    fn sibling_weights_add_up_to_one(graph in graph(), stage in prop::option::of(1..4_usize)) {
        let budget = graph.plan(Goal::Count(0), stage);
        let mut sums = BTreeMap::<_, f64>::new();
        for node in list(&json!(budget)["nodes"]).filter(|node| node["weight"] != 0.0) {
            *sums.entry(node["parent"].as_u64()).or_default() += node["weight"].as_f64().unwrap();
        }
        prop_assert!(!sums.is_empty() && sums.values().all(|sum| (sum - 1.0).abs() < 1e-12), "{sums:?}");
    }

    #[test]
    fn shares_add_up_to_the_budget_and_are_filled_with_distinct_procedures(graph in graph(), count in 0..60_usize) {
        let budget = graph.plan(Goal::Count(count), None);
        prop_assert_eq!(budget.leaves.iter().map(|leaf| leaf.share).sum::<usize>(), count);
        let has_room = budget.leaves.iter().any(|leaf| leaf.capacity.is_none_or(|capacity| leaf.share < capacity));
        for leaf in &budget.leaves {
            let document = json!(leaf);
            let procedures = list(&document["cases"]).flat_map(|case| list(&case["procedures"]));
            let distinct = BTreeSet::from_iter(procedures.map(|procedure| procedure["choices"].to_string())).len();
            prop_assert_eq!(distinct, leaf.share.min(leaf.capacity.unwrap_or(0)));
            prop_assert!(!has_room || leaf.capacity.is_none_or(|capacity| leaf.share <= capacity));
        }
    }

    #[test]
    fn the_largest_remainders_get_the_tests_that_are_left(mut graph in graph(), count in 0..500_usize) {
        graph.diagrams.fill(None);
        let budget = graph.plan(Goal::Count(count), None);
        let excess: Vec<_> = budget.leaves.iter().map(|leaf| leaf.share as f64 - leaf.weight * count as f64).collect();
        // Moving a test from one leaf to another never brings the two closer to their quotas.
        prop_assert!(excess.iter().all(|one| excess.iter().all(|other| one - other <= 1.0 + 1e-7)), "{excess:?}");
    }

    #[test]
    fn a_coverage_takes_the_heaviest_leaves_and_the_fewest_tests(mut graph in graph(), percent in 1..=100_u8) {
        graph.diagrams.fill(None);
        let budget = graph.plan(Goal::Coverage(percent.into()), None);
        let (taken, left): (Vec<_>, Vec<_>) = budget.leaves.iter().partition(|leaf| leaf.share > 0);
        let lightest = taken.iter().map(|leaf| leaf.weight).fold(1.0, f64::min);
        let part = f64::from(percent) / 100.0;
        prop_assert!(budget.coverage > part - 1e-9 && budget.coverage - lightest < part);
        prop_assert!(left.iter().all(|leaf| leaf.weight < lightest + 1e-7));
        let serves_all = |count: usize| {
            let mut owed: Vec<_> = taken.iter().map(|leaf| (leaf.weight / budget.coverage * count as f64, 0)).collect();
            for _ in 0..count {
                let most = |own: &&mut (f64, i32)| (((own.0 - f64::from(own.1)) * 1e7).round() as i64, (own.0 * 1e7).round() as i64);
                owed.iter_mut().max_by_key(most).unwrap().1 += 1;
            }
            owed.iter().all(|own| own.1 > 0)
        };
        prop_assume!(budget.tests < 300);
        prop_assert_eq!((1..).find(|&count| serves_all(count)), Some(budget.tests));
    }

    #[test]
    fn subcases_are_the_distinct_runs_of_a_message_sequence(steps in steps()) {
        let mut text = "@startuml\nparticipant A\nA -> B ++ : start\n".to_owned();
        let expected = runs(&steps, &mut text);
        prop_assume!(expected.len() <= 256);
        let design = Reader::new().parse_design("random.puml", &(text + "@enduml")).unwrap();
        let budget = design.budget(&Request::new(Goal::Count(0)), &Limits::default()).unwrap();
        let labels = |case: &Value| list(&case["messages"]).skip(1).map(|sent| sent["message"].as_str().unwrap().into()).collect();
        let mut found: Vec<Vec<String>> = list(&json!(budget.leaves[0])["cases"]).map(labels).collect();
        found.sort();
        prop_assert_eq!(found, Vec::from_iter(BTreeSet::from_iter(expected)));
    }
}
