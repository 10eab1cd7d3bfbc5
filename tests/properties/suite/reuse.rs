//! Reuse between two products, and plans.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::Index;
use refam::features::{Expr, FeatureModel, Product, Scope};
use refam::model::{Model, ModelBuilder};
use refam::suite::{Cause, Cover, Ending, Method, Planner, Reuser, Step, Suite, Test};

use super::naive::{Lts, Verdict};
use super::{Family, composed, dice, family, graph, suite, versions};
use crate::random::{FEATURES, constraint, expr, limits, seeded};

fn ids(suite: &Suite, wanted: impl Fn(&Test) -> bool) -> Vec<Arc<str>> {
    suite.tests().iter().filter(|test| wanted(test)).map(|test| test.id.clone()).collect()
}

fn agree(products: [&Product; 2], features: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    features.into_iter().all(|name| products[0].has(name.as_ref()) == products[1].has(name.as_ref()))
}

fn sensitive() -> impl Strategy<Value = Vec<&'static str>> {
    prop_oneof![Just(vec![]), Just(vec![]), Just(vec!["D"])]
}

/// The model with some transitions dropped, relabelled, redirected or given the `other` guard.
fn mutant(model: &Model, seed: u64, other: &Expr) -> Model {
    let (model, mut random) = (graph(model), fastrand::Rng::with_seed(seed));
    let mut builder = ModelBuilder::new("mutant", &model.describe(model.initial()));
    builder.features(model.features().clone());
    for step in model.transitions() {
        let (mut action, mut target, mut guard) = (model.action(step.action), step.target, model.guard(step));
        match random.u8(..16) {
            0 => continue,
            1 => action = random.choice(model.actions()).unwrap(),
            2 => target = random.choice(model.states()).unwrap(),
            3 => guard = other,
            _ => {}
        }
        builder.transition(
            &model.describe(step.source),
            action.label(),
            &model.describe(target),
            guard.clone(),
        );
    }
    builder.build().unwrap()
}

/// The possible verdicts in both readings of when outputs come.
fn verdicts(model: &Model, product: &Product, system: &Lts, test: &Test) -> [BTreeSet<Verdict>; 2] {
    [false, true].map(|early| Lts::new(model, product).verdicts(system, test, early))
}

proptest! {
    #![proptest_config(seeded(90))]

    #[test]
    fn reuse_equals_its_definition(family in family(), dice in dice(), picks: [Index; 2], sensitive in sensitive()) {
        let (suite, products) = (suite(&family, &dice), picks.map(|pick| pick.get(&family.products)));
        let [from, to] = products.map(|product| Lts::new(&family.model, product));
        let reuser = Reuser::new(&family.model, &suite).sensitive(sensitive.clone());
        let exact = reuser.between(products[0], products[1]).unwrap();
        let is_case = |test: &Test| from.applies(test) && to.applies(test);
        let is_result = |test: &Test| test.reuse && agree(products, from.footprint(test, family.network.as_ref())) && agree(products, &sensitive);
        prop_assert_eq!(&exact.cases, &ids(&suite, is_case));
        prop_assert_eq!(ids(&suite, |test| test.applies(&family.model, products[0], &Default::default()).unwrap()), ids(&suite, |test| from.applies(test)));
        prop_assert_eq!(&exact.results, &ids(&suite, |test| is_case(test) && is_result(test)));
        prop_assert_eq!(exact.results.len() + exact.blocked.len(), suite.tests().len());
        for blocked in &exact.blocked {
            let has_culprit = blocked.features.iter().any(|name| !agree(products, [name]));
            prop_assert!(has_culprit || matches!(blocked.cause, Cause::Forbidden | Cause::NotInEither), "{:?}", blocked);
        }

        let must = reuser.method(Method::Must).between(products[0], products[1]).unwrap();
        prop_assert!(must.cases.iter().all(|id| exact.cases.contains(id)));
        prop_assert!(must.results.iter().all(|id| exact.results.contains(id) && must.cases.contains(id)));
        prop_assert!(products[0] != products[1] || must.cases == exact.cases);
        let agreed = Vec::from_iter(FEATURES.into_iter().filter(|name| agree(products, [name])));
        for (_, between) in family.each().filter(|(product, _)| agree([product, products[0]], &agreed)) {
            prop_assert!(suite.tests().iter().all(|test| !must.cases.contains(&test.id) || between.shows(test)));
        }
    }

    #[test]
    fn a_footprint_has_the_guards_of_written_transitions_whatever_their_when(family in composed(), dice in dice(), pick: Index) {
        let product = pick.get(&family.products);
        let lts = Lts::new(&family.model, product);
        for test in suite(&family, &dice).tests() {
            let found = BTreeSet::from_iter(test.footprint(&family.model, product, &Default::default()).unwrap().into_iter().map(String::from));
            prop_assert_eq!(found, lts.footprint(test, family.network.as_ref()), "{}", test);
        }
    }

    #[test]
    fn under_the_hypothesis_a_reused_test_has_the_same_verdicts(
        family in family(), dice in dice(), pick: Index, seed: u64, other in expr(), rest: [bool; 4],
    ) {
        let (suite, model, from) = (suite(&family, &dice), &family.model, pick.get(&family.products));
        let (mutant, free) = (mutant(model, seed, &other), FeatureModel::new(FEATURES, []).unwrap());
        for to in &family.products {
            let results = Reuser::new(model, &suite).between(from, to).unwrap().results;
            for test in suite.tests().iter().filter(|test| results.contains(&test.id)) {
                // A system that sees the features of the footprint, and fixed values for the others.
                let run = |product: &Product| {
                    let footprint = test.footprint(model, product, &Default::default()).unwrap();
                    let seen = FEATURES.into_iter().zip(rest).filter(|&(name, fixed)| {
                        if footprint.contains(&name) { product.has(name) } else { fixed }
                    });
                    let system = Lts::new(&mutant, &free.product(seen.map(|(name, _)| name)).unwrap());
                    verdicts(model, product, &system, test)
                };
                prop_assert_eq!(run(from), run(to), "{} to {}", test, to);
            }
        }
    }

    #[test]
    fn reuse_by_an_implementation_is_by_equal_verdicts(family in family(), dice in dice(), pick: Index, seed: u64, other in expr()) {
        let (suite, model, from) = (suite(&family, &dice), &family.model, pick.get(&family.products));
        let mutant = mutant(model, seed, &other);
        for to in family.products.iter().step_by(3) {
            let reuse = Reuser::new(model, &suite).implementation(&mutant).between(from, to).unwrap();
            let run = |product: &Product, test: &Test| verdicts(model, product, &Lts::new(&mutant, product), test);
            let is_result = |test: &Test| reuse.cases.contains(&test.id) && test.reuse && run(from, test) == run(to, test);
            prop_assert_eq!(&reuse.results, &ids(&suite, is_result), "{:?} {:?}", reuse.blocked, suite);
        }
    }

    #[test]
    fn a_plan_accounts_for_every_applicable_test_and_skips_all_that_it_may(
        versions in versions(), constraint in constraint(), dice in dice(), grounds in 0..3, sensitive in sensitive(), stride in 1..4_usize,
        limits in limits(),
    ) {
        let [family, own] = versions.map(|edges| Family::new(&edges, &constraint));
        let (suite, model) = (suite(&family, &dice), &family.model);
        let listed = Vec::from_iter(family.products.iter().step_by(stride).cloned());
        let (planner, reuser) = (Planner::new(model, &suite).limits(&limits), Reuser::new(model, &suite).sensitive(sensitive.clone()));
        let (planner, reuser) = match grounds {
            0 => (planner, reuser),
            1 => (planner.by_footprint(), reuser),
            _ => (planner.by_implementation(&own.model), reuser.implementation(&own.model)),
        };
        let plan = planner.sensitive(sensitive).plan(&Scope::listed(listed.clone())).unwrap();
        for (at, (product, planned)) in listed.iter().zip(&plan.products).enumerate() {
            let lts = Lts::new(model, product);
            let mut accounted = Vec::from_iter(planned.run.iter().chain(planned.reuse.iter().map(|skip| &skip.test)).cloned());
            accounted.sort();
            prop_assert_eq!(accounted, ids(&suite, |test| lts.applies(test)));
            let carried = Vec::from_iter(listed[..at].iter().map(|earlier| reuser.between(earlier, product).unwrap()));
            for skip in &planned.reuse {
                let from = plan.products[..at].iter().position(|earlier| earlier.name == skip.from).unwrap();
                let test = suite.tests().iter().find(|test| test.id == skip.test).unwrap();
                prop_assert!(grounds == 1 || lts.verdicts(&Lts::new(&own.model, product), test, false).contains(&Verdict::Pass));
                prop_assert!(grounds > 0 && plan.products[from].run.contains(&skip.test) && carried[from].results.contains(&skip.test));
                prop_assert_eq!(&skip.differs, &carried[from].differs);
            }
            for test in suite.tests().iter().filter(|test| grounds > 0 && planned.run.contains(&test.id)) {
                let can_pass = grounds == 1 || lts.verdicts(&Lts::new(&own.model, product), test, false).contains(&Verdict::Pass);
                prop_assert!(!can_pass || carried.iter().all(|reuse| !reuse.results.contains(&test.id)));
            }
        }
        let systems = Vec::from_iter(listed.iter().map(|product| Lts::new(model, product)));
        prop_assert_eq!(&plan.unrunnable, &ids(&suite, |test| !systems.iter().any(|lts| lts.applies(test))));
        let covered = |lts: &Lts| Vec::from_iter(suite.tests().iter().flat_map(|test| lts.covered(Cover::Transitions, test)));
        let wanted = systems.iter().flat_map(|lts| lts.coverable(Cover::Transitions));
        let wanted = BTreeSet::from_iter(wanted.chain(family.each().flat_map(|(_, lts)| covered(&lts))));
        prop_assert_eq!(plan.uncovered.len(), (&wanted - &systems.iter().flat_map(covered).collect()).len());
        prop_assert_eq!(plan.has_gaps(), plan.unrunnable.len() + plan.uncovered.len() > 0);
    }

    #[test]
    fn chosen_products_run_every_test_and_none_is_spare(family in family(), dice in dice(), limits in limits()) {
        let (suite, model) = (suite(&family, &dice), &family.model);
        let plan = Planner::new(model, &suite).limits(&limits).plan(&Scope::all()).unwrap();
        let everywhere = Planner::new(model, &suite).limits(&limits).plan(&Scope::listed(family.products.clone())).unwrap();
        prop_assert_eq!((&plan.unrunnable, &plan.uncovered), (&everywhere.unrunnable, &everywhere.uncovered));
        let chosen = plan.products.iter().map(|planned| model.features().product(planned.product.iter()).unwrap());
        let chosen = Vec::from_iter(chosen);
        for at in (0..chosen.len()).filter(|_| chosen.len() > 1) {
            let fewer = Planner::new(model, &suite).limits(&limits).plan(&Scope::listed([&chosen[..at], &chosen[at + 1..]].concat())).unwrap();
            prop_assert_ne!((&fewer.unrunnable, &fewer.uncovered), (&plan.unrunnable, &plan.uncovered));
        }
    }
}

#[test]
fn a_test_with_an_unknown_action_is_an_error_and_never_just_inapplicable() {
    let family = Family::new(&[(0, "a", 0, Expr::True)], &Expr::True);
    let (suite, product) =
        (Suite::new([Test::new([Step::new("b")], Ending::Open)]).unwrap(), &family.products[0]);
    let errors = [
        Reuser::new(&family.model, &suite).between(product, product).unwrap_err(),
        Planner::new(&family.model, &suite).plan(&Scope::all()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.message().contains("`b`")), "{errors:?}");
}

#[test]
fn a_silent_step_that_spoils_a_quiescence_is_named_as_the_cause() {
    let family = Family::new(&[(0, "a", 0, Expr::True), (0, "tau", 1, !Expr::feature("A"))], &Expr::True);
    let suite = Suite::new([Test::new([Step::Quiescence, Step::new("a")], Ending::Open)]).unwrap();
    let reuse = Reuser::new(&family.model, &suite).between(&family.products[0], &family.products[1]).unwrap();
    assert_eq!(reuse.blocked[0].reason, "it does not apply to FROM, because of A");
}
