use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::refine::{Compare, Comparison, Evidence, Relation, Semantics};

use super::naive::{Label, Lts, Set, Sight, decorations, is_weak};
use super::replay::sights;
use super::runs::assert_is_run;
use super::{alphabet, naive, tunings};
use crate::random::{Edge, constraint, edges, limits, model, products, seeded};

pub const RELATIONS: &[Relation] =
    &[Relation::Trace, Relation::CompletedTrace, Relation::Failures, Relation::Ready];
pub const SEMANTICS: &[Semantics] = &[Semantics::Must, Semantics::Fm, Semantics::May];

/// A configuration as a choice among systems. Each has the transitions that traces follow, and
/// those that cannot be refused.
pub struct Reading(Vec<[Lts; 2]>);

type Whereabouts = Vec<Set<usize>>;

impl Reading {
    pub fn new(edges: &[Edge], products: &[Product], semantics: Semantics) -> Self {
        let kept = |keeps: &dyn Fn(&Expr) -> bool| {
            Lts(edges.iter().filter(|edge| keeps(&edge.3)).map(|edge| (edge.0, edge.1, edge.2)).collect())
        };
        let may = kept(&|guard| products.iter().any(|product| product.satisfies(guard)));
        let must = kept(&|guard| products.iter().all(|product| product.satisfies(guard)));
        Self(match semantics {
            Semantics::May => vec![[may, must]],
            Semantics::Must => vec![[must, may]],
            _ => products.iter().map(|product| [(); 2].map(|()| Lts::of(edges, product))).collect(),
        })
    }

    fn start(&self, weak: bool) -> Whereabouts {
        self.0.iter().map(|[moves, _]| moves.start(weak)).collect()
    }

    fn observe(&self, states: &Whereabouts, sight: &Sight, weak: bool) -> Whereabouts {
        let observe = |([moves, offers], states): (&[Lts; 2], &Set<usize>)| match sight {
            Sight::Step(_) => moves.observe(states, sight, weak),
            Sight::Ready(ready) if !weak => states
                .iter()
                .copied()
                .filter(|&s| offers.menu(s).is_subset(ready) && ready.is_subset(&moves.menu(s)))
                .collect(),
            _ => offers.observe(states, sight, weak),
        };
        self.0.iter().zip(states).map(observe).collect()
    }

    fn shows(&self, sights: &[Sight], weak: bool) -> bool {
        exists(&sights.iter().fold(self.start(weak), |states, sight| self.observe(&states, sight, weak)))
    }

    /// The length of a shortest observation that `other` lacks.
    pub fn refute(&self, other: &Self, relation: Relation) -> Option<usize> {
        let weak = is_weak(relation);
        let labels = self.0.iter().chain(&other.0).flatten().flat_map(|lts| &lts.0).map(|edge| edge.1);
        let labels: Set<Label> = labels.filter(|&label| !weak || label != "tau").collect();
        let endings = decorations(relation, &labels);
        let (mut level, mut seen, mut length) = (vec![(self.start(weak), other.start(weak))], Set::new(), 0);
        while !level.is_empty() {
            let observe = |(mine, yours): &(_, _), sight: &Sight| {
                (self.observe(mine, sight, weak), other.observe(yours, sight, weak))
            };
            let parts = |(mine, yours): &(_, _)| exists(mine) && !exists(yours);
            if level
                .iter()
                .any(|pair| parts(pair) || endings.iter().any(|sight| parts(&observe(pair, sight))))
            {
                return Some(length);
            }
            let next = level
                .iter()
                .flat_map(|pair| labels.iter().map(move |label| observe(pair, &Sight::Step(label))));
            (level, length) =
                (next.filter(|pair| exists(&pair.0) && seen.insert(pair.clone())).collect(), length + 1);
        }
        None
    }
}

fn exists(states: &Whereabouts) -> bool {
    states.iter().any(|states| !states.is_empty())
}

pub fn family() -> impl Strategy<Value = Vec<Edge>> {
    let sparse = alphabet().prop_flat_map(|actions| edges(3, &actions[actions.len().saturating_sub(3)..], 9));
    // Here configurations seldom differ in their traces, so what they refuse and offer decides.
    let dense = (edges(4, &["a", "b", "tau"], 10), 1..4_usize).prop_map(|(mut edges, sink)| {
        edges.extend(
            ["a", "b"].into_iter().flat_map(|action| [0, sink].map(|from| (from, action, sink, Expr::True))),
        );
        edges
    });
    prop_oneof![sparse, dense]
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_semantics_agrees_with_its_definition(edges in family(), constraint in constraint(), sides in [constraint(), constraint()], limits in limits()) {
        let members = sides.each_ref().map(|side| products(&(side.clone() & constraint.clone())));
        prop_assume!(members.iter().all(|members| !members.is_empty()));
        let model = model(&edges, &constraint);
        let strong = SEMANTICS.iter().flat_map(|&semantics| RELATIONS.iter().map(move |&relation| (semantics, relation)));
        let weak = [Relation::WeakTrace, Relation::WeakFailures, Relation::WeakReady].map(|relation| (Semantics::Fm, relation));
        for (semantics, relation) in strong.chain(weak) {
            let [left, right] = members.each_ref().map(|members| Reading::new(&edges, members, semantics));
            let expected = left.refute(&right, relation);
            for tuning in [tunings()[0], tunings()[3]] {
                let compare = Compare::new(&model, sides[0].clone(), sides[1].clone()).limits(&limits).relation(relation).semantics(semantics);
                let comparison = compare.tuning(tuning).run()?;
                prop_assert_eq!(comparison.holds, expected.is_none(), "{} under {}", relation, semantics);
                for found in &comparison.counterexamples {
                    // Under fm it is a shortest one for the product that it names.
                    let named = found.product.clone().filter(|_| semantics == Semantics::Fm);
                    prop_assert!(named.iter().all(|product| members[0].contains(product)));
                    let alone = named.map(|product| Reading::new(&edges, &[product], semantics));
                    let (own, sights) = (alone.as_ref().unwrap_or(&left), sights(found));
                    prop_assert!(own.shows(&sights, is_weak(relation)) && !right.shows(&sights, is_weak(relation)), "{}", found);
                    prop_assert_eq!(Some(found.trace.len()), own.refute(&right, relation));
                    prop_assert!(found.product.is_some() || semantics == Semantics::May);
                    prop_assert_eq!(found.run.iter().flat_map(|run| &run.steps).filter(|step| !is_weak(relation) || !step.is_hidden()).count(), found.trace.len());
                    if let (Semantics::Fm, Some(product)) = (semantics, &found.product) {
                        assert_is_run(found, &Lts::of(&edges, product), |state| format!("s{state}"));
                    }
                    if let (Semantics::Fm, None, Evidence::Refusal(refused)) = (semantics, &found.counterpart, &found.evidence) {
                        for spared in refused {
                            let mut less = found.clone();
                            less.evidence = Evidence::Refusal(refused.iter().filter(|&it| it != spared).cloned().collect());
                            prop_assert!(right.shows(&super::replay::sights(&less), is_weak(relation)), "{}", found);
                        }
                    }
                }
            }
        }
    }

    #[test]
    fn the_hierarchy_of_two_configurations_agrees_with_each_relation_alone(
        edges in family(), sides in [0..16_usize, 0..16], open in constraint(), is_open: bool, semantics in prop::sample::select(SEMANTICS),
    ) {
        let (model, [left, right]) = (model(&edges, &Expr::True), sides.map(|at| products(&Expr::True)[at].condition()));
        let compare = Compare::new(&model, left, if is_open { open } else { right }).semantics(semantics);
        let hierarchy = compare.hierarchy()?;
        let alone = Relation::ALL[..9].iter().filter_map(|&relation| compare.clone().relation(relation).run().ok());
        let row = |it: &Comparison| format!("{:17} {}\n", it.relation, if it.holds { "holds" } else { "fails" });
        prop_assert!(hierarchy.to_string().starts_with(&String::from_iter(hierarchy.verdicts.iter().map(row))));
        let answer = |comparison: &Comparison| (comparison.relation, comparison.holds);
        prop_assert_eq!(Vec::from_iter(hierarchy.verdicts.iter().map(answer)), Vec::from_iter(alone.map(|it| answer(&it))));
    }

    #[test]
    fn must_is_within_each_product_which_is_within_fm_which_is_within_may(edges in family(), wide in constraint(), relation in prop::sample::select(RELATIONS)) {
        let members = products(&wide);
        let [must, fm, may] = [0, 1, 2].map(|at| Reading::new(&edges, &members, SEMANTICS[at]));
        prop_assert_eq!(fm.refute(&may, relation), None);
        for product in members.chunks(1) {
            let alone = Reading::new(&edges, product, Semantics::Fm);
            prop_assert_eq!((must.refute(&alone, relation), alone.refute(&fm, relation)), (None, None));
        }
    }

    #[test]
    fn narrowing_shrinks_may_and_fm_and_grows_must(edges in family(), wide in constraint(), more in constraint(), relation in prop::sample::select(RELATIONS)) {
        let (model, narrow) = (model(&edges, &Expr::True), wide.clone() & more);
        prop_assume!(!products(&narrow).is_empty());
        for &semantics in SEMANTICS {
            let (left, right) = if semantics == Semantics::Must { (&wide, &narrow) } else { (&narrow, &wide) };
            prop_assert!(Compare::new(&model, left.clone(), right.clone()).relation(relation).semantics(semantics).run()?.holds);
        }
    }

    #[test]
    fn between_two_products_the_semantics_coincide(
        edges in family(), sides in [0..16_usize, 0..16], relation in prop::sample::select(Relation::ALL),
    ) {
        let (model, [left, right]) = (model(&edges, &Expr::True), sides.map(|at| products(&Expr::True).remove(at)));
        let holds = naive::refute(&Lts::of(&edges, &left), &Lts::of(&edges, &right), relation).is_none();
        for &semantics in SEMANTICS {
            prop_assert_eq!(Compare::new(&model, left.condition(), right.condition()).relation(relation).semantics(semantics).run()?.holds, holds);
        }
    }
}
