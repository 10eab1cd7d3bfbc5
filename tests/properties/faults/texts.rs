//! Mealy machines and state diagrams, whose faulty models are made by editing their text and reading it again.

use std::collections::BTreeSet;

use prop::sample::select;
use proptest::prelude::*;
use refam::features::{Expr, FeatureModel, Product, Scope};
use refam::formats::Reader;
use refam::model::{FaultKind, Model};

use super::judge::Lts;
use super::{Fault, Twin};
use crate::random::{FEATURES, products, seeded};

#[derive(Clone, Debug)]
struct Arrow {
    source: &'static str,
    target: &'static str,
    input: &'static str,
    output: &'static str,
    guard: &'static str,
}

/// A format: what stands around the arrows, and how one is written.
struct Format {
    file: &'static str,
    head: &'static str,
    tail: &'static str,
    states: &'static [&'static str],
    line: fn(&Arrow) -> String,
}

const MEALY: Format = Format {
    file: "random.dot",
    head: "digraph {\n__start0 -> p\np; q; r\n",
    tail: "}\n",
    states: &["p", "q", "r"],
    line: |it| {
        format!(
            "{} -> {} [label=\"{}{} / {}\"]",
            it.source,
            it.target,
            it.input,
            it.guard.replace('[', "@["),
            it.output
        )
    },
};

/// An arrow from `inner` takes precedence over one from `outer`.
const CHART: Format = Format {
    file: "random.puml",
    head: "@startuml\n[*] --> p\nstate outer {\nstate inner\nstate other\n}\n",
    tail: "@enduml\n",
    states: &["p", "outer", "inner", "other"],
    line: |it| format!("{} --> {} : {}? {} / {}!", it.source, it.target, it.input, it.guard, it.output),
};

impl Format {
    fn arrows(&self) -> impl Strategy<Value = Vec<Arrow>> + use<> {
        let label = (select(&["i", "j"][..]), select(&["x", "y"][..]), select(&["", "", "[A]", "[B]"][..]));
        let arrow = (select(self.states), select(self.states), label).prop_map(
            |(source, target, (input, output, guard))| Arrow { source, target, input, output, guard },
        );
        prop::collection::vec(arrow, 2..7)
    }

    fn read(&self, arrows: &[Arrow]) -> Model {
        let lines = String::from_iter(arrows.iter().map(|arrow| (self.line)(arrow) + "\n"));
        let reader = Reader::new().features(FeatureModel::new(FEATURES, [constraint()]).unwrap());
        reader.parse(self.file, &[self.head, &lines, self.tail].concat()).unwrap()
    }

    fn twin(&self, arrows: &[Arrow]) -> Twin {
        let products = products(&constraint());
        let in_each = |arrows: &[Arrow]| {
            let model = self.read(arrows);
            Vec::from_iter(products.iter().map(|product| lts(&model, product)))
        };
        let (outputs, mut faults) =
            (BTreeSet::from_iter(arrows.iter().map(|arrow| arrow.output)), Vec::new());
        for (at, arrow) in arrows.iter().enumerate() {
            let mut changes = vec![(FaultKind::Missing, None)];
            for &output in outputs.iter().filter(|&&output| output != arrow.output) {
                changes.push((FaultKind::Output, Some(Arrow { output, ..*arrow })));
            }
            for &target in self.states.iter().filter(|&&target| target != arrow.target) {
                changes.push((FaultKind::Target, Some(Arrow { target, ..*arrow })));
            }
            if !arrow.guard.is_empty() {
                changes.push((FaultKind::Guard, Some(Arrow { guard: "", ..*arrow })));
            }
            for (kind, changed) in changes {
                let mut faulty = arrows.to_vec();
                faulty.splice(at..=at, changed);
                faults.push(Fault {
                    line: self.head.lines().count() + at + 1,
                    kind,
                    models: in_each(&faulty),
                });
            }
        }
        Twin { model: self.read(arrows), has_outputs: true, right: in_each(arrows), faults, products }
    }
}

fn constraint() -> Expr {
    "C & D".parse().unwrap()
}

fn lts(model: &Model, product: &Product) -> Lts {
    let graph = model.state_graph(&Scope::all(), &Default::default()).unwrap();
    assert_eq!(graph.initial().index(), 0);
    let steps = graph.transitions().filter(|&step| product.satisfies(graph.guard(step)));
    Lts(steps
        .map(|step| (step.source.index(), graph.action(step.action).clone(), step.target.index()))
        .collect())
}

fn assert_agrees(twin: &Twin, seed: u64, each: bool) {
    twin.assert_mutate_agrees(&twin.random_suite(seed), each, &Default::default());
    twin.assert_default_suite_kills_all(&Scope::all(), twin.products.len(), each, &Default::default());
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn an_edge_of_a_mealy_machine_is_one_transition(arrows in MEALY.arrows(), seed: u64, each: bool) {
        assert_agrees(&MEALY.twin(&arrows), seed, each);
    }

    #[test]
    fn a_fault_of_a_state_diagram_is_an_edit_of_its_text(arrows in CHART.arrows(), seed: u64, each: bool) {
        assert_agrees(&CHART.twin(&arrows), seed, each);
    }
}
