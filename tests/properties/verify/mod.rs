//! Verifying against a twin that takes one product at a time.

mod formula;
mod naive;

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::features::{Expr, FeatureModel, Product};
use refam::formats::Reader;
use refam::model::{Model, ModelBuilder};
use refam::verify::{PropertyVerdict, Verifier};
use refam::{Engine, Limits};

use crate::network::interpreter::{Move, Snapshot};
use crate::network::{Network, network};
use crate::random::{Edge, FEATURES, constraint, edges, guard, limits, products, seeded};
use formula::{Atom, FALSE, FLAT_ATOMS, Formula, NETWORK_ATOMS, Position, fairness, property};
use naive::{Twin, Verdict};

/// Properties and `fair` lines, each with its guard.
#[derive(Clone, Debug)]
struct Lines {
    properties: Vec<(Expr, Formula)>,
    fairness: Vec<(Expr, Option<Formula>)>,
}

fn lines(atoms: &'static [Atom]) -> impl Strategy<Value = Lines> {
    let guard = || prop_oneof![Just(Expr::True), guard()];
    (
        prop::collection::vec((guard(), property(atoms)), 1..4),
        prop::collection::vec((guard(), fairness(atoms)), 0..3),
    )
        .prop_map(|(properties, fairness)| Lines { properties, fairness })
}

/// A model with properties, and the states of each of its products.
struct Case {
    model: Model,
    lines: Lines,
    products: Vec<(Product, Vec<Snapshot>)>,
}

impl Case {
    fn new(mut model: Model, mut lines: Lines, products: Vec<(Product, Vec<Snapshot>)>) -> Self {
        // An atom is refused only if it names what the model lacks, so that it never holds.
        let known = |atom: Atom| {
            if model.clone().with_property(atom.text).is_ok() {
                return atom;
            }
            for (product, state) in
                products.iter().flat_map(|(it, states)| states.iter().map(move |own| (it, own)))
            {
                let mut steps = state.steps.iter().map(Some).chain([None]);
                assert!(
                    atom.text.contains('|')
                        || !steps.any(|step| (atom.run)(Position { product, state, step })),
                    "{atom:?}"
                );
            }
            FALSE
        };
        let conditions = lines.fairness.iter_mut().filter_map(|line| line.1.as_mut());
        lines
            .properties
            .iter_mut()
            .map(|line| &mut line.1)
            .chain(conditions)
            .for_each(|it| it.replace_atoms(&known));
        for (guard, formula) in &lines.properties {
            model = model.with_property(&format!("[{guard}] {formula:?}")).unwrap();
        }
        for (guard, condition) in &lines.fairness {
            let condition = condition.as_ref().map_or("components".into(), |it| format!("{it:?}"));
            model = model.with_fairness(&format!("[{guard}] {condition}")).unwrap();
        }
        Self { model, lines, products }
    }

    fn twin<'t>(
        &'t self,
        property: &'t Formula,
        (product, states): &'t (Product, Vec<Snapshot>),
    ) -> Twin<'t> {
        let binding = self.lines.fairness.iter().filter(|line| product.satisfies(&line.0));
        Twin::new(states, product, property, binding.map(|line| line.1.as_ref()).collect())
    }

    /// By property and by product.
    fn expected(&self) -> Vec<Vec<Verdict>> {
        let of_property = |(guard, formula): &(Expr, Formula)| {
            let verdict = |own: &(Product, _)| {
                if own.0.satisfies(guard) { self.twin(formula, own).verdict() } else { Verdict::default() }
            };
            self.products.iter().map(verdict).collect()
        };
        self.lines.properties.iter().map(of_property).collect()
    }

    /// Under any limits, a product is said to fail only if it does. A complete answer is exact.
    fn assert_agrees(&self, expected: &[Vec<Verdict>], limits: &Limits) -> bool {
        let verification = match Verifier::new(&self.model).limits(limits).counterexamples(2).run() {
            Err(error) if matches!(error.kind(), refam::ErrorKind::Limit(_)) => return false,
            outcome => outcome.unwrap(),
        };
        for ((found, expected), (guard, formula)) in
            verification.properties.iter().zip(expected).zip(&self.lines.properties)
        {
            for ((product, _), expected) in self.products.iter().zip(expected) {
                let [fails, is_vacuous, is_undecided] =
                    [&found.failing_when, &found.vacuous_when, &found.undecided_when]
                        .map(|it| product.satisfies(it));
                match found.cut_short {
                    None => assert_eq!(
                        &Verdict { fails, is_vacuous, is_undecided },
                        expected,
                        "{formula:?} in {product}"
                    ),
                    Some(_) => assert!(
                        found.holds != Some(true) && (expected.fails || !fails),
                        "{formula:?} in {product}"
                    ),
                }
            }
            if found.cut_short.is_none() {
                let required = self.products.iter().zip(expected).filter(|(own, _)| own.0.satisfies(guard));
                let required = Vec::from_iter(required.map(|(_, verdict)| verdict));
                let failing = required.iter().filter(|verdict| verdict.fails).count();
                let is_open =
                    required.iter().any(|it| it.is_undecided) || required.iter().all(|it| it.is_vacuous);
                assert_eq!(found.holds, (failing > 0 || !is_open).then_some(failing == 0), "{formula:?}");
                assert_eq!(
                    (&found.failing_count, found.counterexamples.is_empty()),
                    (&Some(failing.into()), failing == 0)
                );
            }
            self.assert_counterexamples_are_short(found, formula);
        }
        verification.properties.iter().all(|found| found.cut_short.is_none())
    }

    fn assert_counterexamples_are_short(&self, found: &PropertyVerdict, formula: &Formula) {
        for violation in &found.counterexamples {
            assert!(violation.product.satisfies(&found.failing_when));
            let own =
                self.products.iter().find(|own| own.0.features().eq(violation.product.features())).unwrap();
            let Some(breaking) = self.twin(formula, own).breaking_states().filter(|_| violation.is_shortest)
            else {
                continue;
            };
            let (mut layer, mut distance) = (BTreeSet::from([0]), 0);
            while layer.is_disjoint(&breaking) {
                layer = layer.iter().flat_map(|&state| &own.1[state].steps).map(|step| step.target).collect();
                distance += 1;
            }
            let last_step = usize::from(format!("{formula:?}").contains("on("));
            assert!((distance..=distance + last_step).contains(&violation.run.steps.len()), "{violation}");
        }
    }

    fn assert_is_verified(&self, limits: &Limits, most_states: usize) {
        let expected = self.expected();
        let [search, diagrams] =
            [Engine::Search, Engine::Diagrams].map(|engine| limits.clone().engine(engine));
        // Without small models, diagrams find each loop by themselves.
        let diagrams = if most_states.is_multiple_of(4) { diagrams } else { diagrams.on_demand() };
        assert!(self.assert_agrees(&expected, &search) && self.assert_agrees(&expected, &diagrams));
        self.assert_agrees(&expected, &search.max_states(most_states));
    }
}

/// State 1 is final, and `b` is hidden.
fn flat_case(edges: &[Edge], constraint: &Expr, lines: Lines) -> Case {
    let mut builder = ModelBuilder::new("random", "s0");
    builder.features(FeatureModel::new(FEATURES, [constraint.clone()]).unwrap()).final_state("s1");
    for (source, action, target, guard) in edges {
        builder.transition(&format!("s{source}"), action, &format!("s{target}"), guard.clone());
    }
    let with_states = |product: Product| {
        let own = Vec::from_iter(edges.iter().filter(|edge| product.satisfies(&edge.3)));
        let mut reached = vec![0];
        while let Some(edge) = own.iter().find(|edge| reached.contains(&edge.0) && !reached.contains(&edge.2))
        {
            reached.push(edge.2);
        }
        let step = |edge: &&Edge| {
            let target = reached.iter().position(|&state| state == edge.2).unwrap();
            Move { name: edge.1.trim_end_matches('!'), value: 0, movers: vec![0], target }
        };
        let snapshot = |&state: &usize| {
            let steps = own.iter().filter(|edge| edge.0 == state).map(step).collect();
            Snapshot { places: vec![state], data: Default::default(), is_final: state == 1, steps }
        };
        (product, reached.iter().map(snapshot).collect())
    };
    Case::new(
        builder.build().unwrap().hide(["b"]),
        lines,
        products(constraint).into_iter().map(with_states).collect(),
    )
}

fn network_case(network: &Network, lines: Lines) -> Case {
    let model = Reader::new().parse("random.fam", &network.text()).unwrap();
    let states = products(&network.constraint)
        .into_iter()
        .map(|product| (product.clone(), network.snapshots(&product)));
    Case::new(model, lines, states.collect())
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_flat_family_has_the_verdicts_of_its_products(
        edges in edges(4, &["a!", "b", "tau"], 10),
        constraint in constraint(),
        lines in lines(&FLAT_ATOMS),
        limits in limits(),
    ) {
        flat_case(&edges, &constraint, lines).assert_is_verified(&limits, 2);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_network_has_the_verdicts_of_its_products(
        network in network(false),
        lines in lines(&NETWORK_ATOMS),
        limits in limits(),
        most_states in 1..12_usize,
    ) {
        network_case(&network, lines).assert_is_verified(&limits, most_states);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn running_out_of_nodes_gives_no_wrong_verdict(network in network(false), lines in lines(&NETWORK_ATOMS)) {
        let case = network_case(&network, lines);
        let expected = case.expected();
        for nodes in std::iter::successors(Some(1_usize), |nodes| Some(nodes + nodes / 2 + 1)) {
            let limits = Limits::default().max_state_nodes(nodes);
            prop_assert!(case.assert_agrees(&expected, &limits.clone().without_head_start()));
            if case.assert_agrees(&expected, &limits.engine(Engine::Diagrams)) {
                break;
            }
        }
    }
}

#[test]
fn a_state_that_only_invalid_products_reach_is_not_read() {
    let text = "features A \n constraint A \n var m : bool = false \n var n : bool = false \n initial s \n s -> t : go [!A] do n = true";
    let model = Reader::new().parse("m.fam", text).unwrap().with_property("never n").unwrap();
    let limits = Limits::default().projection(refam::Projection::Solver).engine(Engine::Search);
    assert_eq!(Verifier::new(&model).limits(&limits).run().unwrap().holds, Some(true));
}

/// Counters that each run down on their own take the fixpoint on diagrams many rounds, so that it is split by events.
#[test]
fn both_engines_agree_on_long_runs_that_end() {
    let text = "features Again, Stall \n component Counter(i) { \n var n : 0..5 = 0 \n initial s \n \
        s -> s : tick{i} when n < 5 do n = n + 1 \n s -> s : undo{i} [Again] when n == 5 & i == 2 do n = 3 \n \
        s -> s : idle{i} [Stall] when n == 2 & i == 1 \n s -> s : bell \n } \n instance Counter(1..3)";
    let model = Reader::new()
        .parse("counters.fam", text)
        .unwrap()
        .with_property("always eventually on(bell)")
        .unwrap();
    let cases = [
        ("true", "Again | Stall"),
        ("!on(idle1)", "Again"),
        ("!on(undo2) & !on(tick2)", "Stall"),
        ("Counter(3).n == 5 & !on(bell)", "Again | Stall"),
        ("components", "false"),
    ];
    let ways = [(Engine::Search, 0), (Engine::Diagrams, 0), (Engine::Diagrams, 4)];
    for ((fairness, failing), (engine, lines)) in
        cases.into_iter().flat_map(|case| ways.map(|way| (case, way)))
    {
        // More lines make more requirements, and these bind no run that has come to the end of its counters.
        let more = ["Counter(3).n > 1", "Counter(3).n > 2", "Counter(3).n > 3", "Counter(2).n > 2"];
        let model =
            more.iter().take(lines).fold(model.clone(), |model, line| model.with_fairness(line).unwrap());
        let model = model.with_fairness(fairness).unwrap();
        let found = Verifier::new(&model)
            .limits(&Limits::default().engine(engine).on_demand())
            .counterexamples(3)
            .run()
            .unwrap();
        assert_eq!(found.properties[0].failing_when.to_string(), failing, "{fairness} by {engine:?}");
    }
}
