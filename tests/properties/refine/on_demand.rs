//! Searches that explore composed models as they go, against an interpreter and the definitions.

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::formats::Reader;
use refam::model::Model;
use refam::refine::{Check, Compare, Counterexample, Evidence, FamilyVerdict, Relation, Tuning};
use refam::{ErrorKind, Limit, Limits};

use super::check::expected;
use super::naive::{Lts, refute};
use super::replay::replay;
use super::runs::assert_is_run;
use super::{pair, tunings};
use crate::network::{LABELS, Network, network};
use crate::random::{limits, model, products, seeded};

/// The definitions are checked by brute force, which takes too long on more transitions than this.
const MOST_TRANSITIONS: usize = 40;

/// One product of `network`, as the interpreter runs it, and the names of its states.
fn lts(network: &Network, product: &Product) -> (Lts, Vec<String>) {
    let mut names = vec![network.initial()];
    let mut number = |name: &str| {
        names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        })
    };
    let mut steps = Vec::new();
    for transition in network.interpret(product).unwrap() {
        let (source, rest) = transition.split_once(" -> ").unwrap();
        let (target, label) = rest.rsplit_once(" : ").unwrap();
        steps.push((
            number(source),
            LABELS.into_iter().find(|known| *known == label).unwrap(),
            number(target),
        ));
    }
    (Lts(steps), names)
}

fn assert_is_run_of(found: &Counterexample, network: &Network) {
    let (lts, names) = lts(network, found.product.as_ref().unwrap());
    assert_is_run(found, &lts, |state| names[state].clone());
}

pub fn read(network: &Network) -> Model {
    Reader::new().parse("network.fam", &network.text()).unwrap()
}

/// Two networks that differ in one line at most, with both sides of each product.
#[derive(Debug)]
pub struct Case {
    pub networks: [Network; 2],
    products: Vec<(Product, [Lts; 2])>,
}

pub fn case() -> impl Strategy<Value = Case> {
    let parts = (network(false), any::<[prop::sample::Index; 2]>(), any::<bool>(), prop::bool::weighted(0.3));
    parts.prop_filter_map(
        "too large, or spelt differently",
        |(mut whole, [component, line], swapped, listens)| {
            let mut smaller = whole.without_line(component, line);
            if listens {
                (whole, smaller) = (whole.with_listeners(), smaller.with_listeners());
            }
            let networks = if swapped { [smaller, whole] } else { [whole, smaller] };
            let sides = |product: Product| {
                let sides = networks.each_ref().map(|network| lts(network, &product).0);
                sides.iter().all(|side| side.0.len() <= MOST_TRANSITIONS).then_some((product, sides))
            };
            let products = products(&networks[0].constraint).into_iter().map(sides).collect::<Option<_>>()?;
            let [own, other] = networks.each_ref().map(read);
            let check = Check::new(&own, &other).relation(Relation::Trace).counterexamples(0);
            let is_valid = check.run().is_ok() && check.tuning(on_demand()).run().is_ok();
            is_valid.then_some(Case { networks, products })
        },
    )
}

fn on_demand() -> Tuning {
    Tuning { on_demand: true, ..Tuning::default() }
}

/// Always on demand, or in turns with attempts at whole graphs.
fn tuning() -> impl Strategy<Value = Tuning> {
    let budgeted = (any::<bool>(), 0..40_usize).prop_map(|(on_demand, steps)| Tuning {
        on_demand,
        budget: Some(steps),
        ..Tuning::default()
    });
    prop_oneof![2 => Just(on_demand()), 1 => budgeted]
}

pub fn decorated_relations() -> Vec<Relation> {
    Relation::ALL.iter().copied().filter(|relation| !relation.name().contains("simulation")).collect()
}

impl Case {
    /// Whether an action may be an input in some steps and plain in others, by the listeners that take part.
    fn mixes_marks(&self) -> bool {
        let has = |label: &str| {
            self.products.iter().flat_map(|it| &it.1).flat_map(|side| &side.0).any(|it| it.1 == label)
        };
        LABELS.into_iter().any(|label| has(label) && has(&format!("{label}?")))
    }

    /// The length of a shortest counterexample.
    fn shortest([own, other]: &[Lts; 2], verdict: &FamilyVerdict) -> Option<usize> {
        let back = verdict.equivalence.then(|| refute(other, own, verdict.relation)).flatten();
        refute(own, other, verdict.relation).into_iter().chain(back).min()
    }

    /// Panics unless the verdict names only failing products, and all of them if it claims to, and its
    /// counterexamples are real, and as short as they claim to be.
    pub fn assert_agrees(&self, verdict: &FamilyVerdict) {
        for (product, sides) in &self.products {
            let shortest = Self::shortest(sides, verdict);
            let is_named = product.satisfies(&verdict.failing_when);
            assert!(
                is_named == shortest.is_some() || !is_named && verdict.cut_short.is_some(),
                "{product} in {verdict}"
            );
            for found in
                verdict.counterexamples.iter().filter(|found| found.product.as_ref() == Some(product))
            {
                let [own, other] = if found.reversed { [1, 0] } else { [0, 1] }.map(|side| &sides[side]);
                let length = replay(found, own, other);
                assert_is_run_of(found, &self.networks[usize::from(found.reversed)]);
                assert!(is_named && (Some(length) == shortest || !found.is_shortest), "{found}");
            }
        }
        assert_eq!(verdict.holds, verdict.failing_when == Expr::False);
        assert!(!verdict.holds || verdict.cut_short.is_none());
    }
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn exploring_on_demand_finds_exactly_the_failing_products(
        case in case(), tuning in tuning(), equivalence in prop::bool::weighted(0.2), limits in limits(),
    ) {
        let [own, other] = case.networks.each_ref().map(read);
        for relation in decorated_relations() {
            let check = Check::new(&own, &other).relation(relation).equivalence(equivalence).limits(&limits);
            let verdict = check.tuning(tuning).run()?;
            case.assert_agrees(&verdict);
            prop_assert!(verdict.cut_short.is_none());
            prop_assert_eq!(verdict.counterexamples.is_empty(), verdict.holds);
            prop_assert!(verdict.counterexamples.iter().all(|found| found.is_shortest));
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_first_failure_and_a_limit_each_leave_a_part_of_the_failing_products(
        case in case(), relation in prop::sample::select(decorated_relations()), tuning in tuning(),
        equivalence: bool, limits in limits(), states in 1..12_usize,
    ) {
        let [own, other] = case.networks.each_ref().map(read);
        let check = Check::new(&own, &other).relation(relation).equivalence(equivalence).tuning(tuning);
        let first = check.clone().limits(&limits).first(true).run()?;
        case.assert_agrees(&first);
        prop_assert_eq!(first.counterexamples.is_empty(), first.holds);
        match check.limits(&Limits::default().max_states(states)).run() {
            Ok(verdict) => case.assert_agrees(&verdict),
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Limit(Limit::MaxStates)),
        }
    }

    #[test]
    fn two_products_are_compared_on_demand_as_they_are_by_definition(
        case in case(), relation in prop::sample::select(decorated_relations()), tuning in tuning(),
        chosen: [prop::sample::Index; 2],
    ) {
        let model = read(&case.networks[0]);
        let [(left, [own, _]), (right, [other, _])] = chosen.map(|index| index.get(&case.products));
        let compare = Compare::new(&model, left.condition(), right.condition());
        let comparison = compare.relation(relation).tuning(tuning).run()?;
        let length = comparison.counterexamples.first().map(|found| replay(found, own, other));
        prop_assert_eq!(length, refute(own, other, relation));
        comparison.counterexamples.iter().for_each(|found| assert_is_run_of(found, &case.networks[0]));
    }

    #[test]
    fn a_whole_graph_gives_a_run_and_a_reason_for_the_step_that_is_missing(case in case(), equivalence: bool) {
        let models = case.networks.each_ref().map(read);
        for relation in [Relation::WeakTrace, Relation::FailuresDivergences, Relation::IoFailures] {
            let check = Check::new(&models[0], &models[1]).relation(relation).equivalence(equivalence);
            for found in check.counterexamples(4).run()?.counterexamples {
                assert_is_run_of(&found, &case.networks[usize::from(found.reversed)]);
                let (shows, missed) = match &found.evidence {
                    Evidence::Trace => (false, found.trace.last()),
                    Evidence::Refusal(refused) => (true, refused.first()),
                    _ => continue,
                };
                // Whatever some product of that side can do has a line, and so there is a reason to give.
                let graph = models[usize::from(shows == found.reversed)].state_graph(&Scope::all(), &Limits::default())?;
                let has_line = graph.transitions().any(|step| Some(graph.action(step.action)) == missed);
                let has_reason = found.sources.iter().any(|source| source.shows == shows && source.why.is_some());
                let has_other_mark = missed.is_some_and(|action| !action.label().ends_with('!'));
                prop_assert!(has_reason || !has_line || has_other_mark && case.mixes_marks(), "{}", found);
            }
        }
    }

    #[test]
    fn every_search_of_a_flat_model_can_stop_at_the_first_failure(
        edges in pair(), relation in prop::sample::select(Relation::ALL), equivalence: bool, limits in limits(),
    ) {
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), products(&Expr::True));
        let fails = Vec::from_iter(products.iter().map(|p| expected(&edges, [p; 2], relation, equivalence).is_some()));
        for tuning in tunings() {
            let check = Check::new(&own, &other).relation(relation).equivalence(equivalence).limits(&limits);
            let verdict = check.tuning(tuning).first(true).run()?;
            let named = Vec::from_iter(products.iter().map(|product| product.satisfies(&verdict.failing_when)));
            prop_assert!(named.iter().zip(&fails).all(|(is_named, fails)| !is_named || *fails));
            prop_assert_eq!(verdict.holds, !fails.contains(&true));
            prop_assert_eq!(verdict.cut_short.is_some(), named.contains(&true) && named.contains(&false));
            prop_assert_eq!(verdict.counterexamples.is_empty(), verdict.holds);
        }
    }
}
