//! Wherever in the work a limit is reached, no wrong answer comes of it.

use proptest::prelude::*;
use refam::design::Criterion;
use refam::design::budget::{self, Request};
use refam::features::{Expr, Product, Scope};
use refam::formats::{Export, Reader};
use refam::refine::{Check, Compare, FamilyVerdict, Order, Relation, Tuning};
use refam::suite::{Criteria, Deriver, Planner};
use refam::{ErrorKind, Limits, Projection, Result};

use super::change::two_families;
use super::{dice, suite};
use crate::network::network;
use crate::random::{constraint, projection, seeded};

/// Allows ever more nodes. Until the usual answer comes, the limit must be named.
#[track_caller]
fn assert_all_or_nothing<T: std::fmt::Debug>(projection: Projection, ask: impl Fn(&Limits) -> Result<T>) {
    let limits = |projection| Limits::default().projection(projection);
    // If the whole feature model does not fit, it is projected, and other products may be the examples.
    let usual =
        [projection, projection.max(Projection::Resolution)].map(|it| format!("{:?}", ask(&limits(it))));
    for nodes in std::iter::successors(Some(1), |nodes| Some(nodes + 1 + nodes / 32)) {
        match ask(&limits(projection).max_nodes(nodes)) {
            Err(error) if error.kind() == ErrorKind::Limit(refam::Limit::BddNodes) => {}
            answer => return assert!(usual.contains(&format!("{answer:?}")), "{nodes} nodes: {answer:?}"),
        }
    }
}

/// Allows ever more nodes. Until the usual verdicts come, the limit must be named, or they must be right as
/// far as they go: a failure stands even if no nodes are left for its count or its counterexample.
#[track_caller]
fn assert_right_until_whole(
    projection: Projection,
    products: &[Product],
    ask: impl Fn(&Limits) -> Result<Vec<FamilyVerdict>>,
) {
    let limits = Limits::default().projection(projection);
    let usual = ask(&limits);
    for nodes in std::iter::successors(Some(1), |nodes| Some(nodes + 1 + nodes / 32)) {
        assert!(nodes < 100_000, "the usual answer never comes: {usual:?}");
        let verdicts = match ask(&limits.clone().max_nodes(nodes)) {
            Err(error) if error.kind() == ErrorKind::Limit(refam::Limit::BddNodes) => continue,
            answer if format!("{answer:?}") == format!("{usual:?}") => return,
            answer => answer.unwrap(),
        };
        for verdict in verdicts {
            let whole = usual.as_ref().unwrap().iter().find(|it| it.relation == verdict.relation).unwrap();
            assert_eq!(verdict.holds, whole.holds, "{nodes} nodes: {verdict:?}");
            assert!(verdict.product_count.is_none() || verdict.product_count == whole.product_count);
            for product in products {
                let [is_named, fails] = [&verdict, whole].map(|it| product.satisfies(&it.failing_when));
                assert!(
                    is_named == fails || fails && verdict.cut_short.is_some(),
                    "{nodes} nodes: {verdict:?}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_question_about_conformance_gets_its_answer_or_names_the_limit(
        [own, other] in two_families(), sides in [constraint(), constraint()], projection in projection(),
        relation in prop::sample::select(Relation::ALL), bitsets: bool,
    ) {
        let tuning = Tuning { bitsets: Some(bitsets), ..Tuning::default() };
        let check = Check::new(&own.model, &other.model).relation(relation).tuning(tuning);
        let compare = Compare::new(&own.model, sides[0].clone(), sides[1].clone());
        for check in [check.clone(), check.clone().shard("2/3".parse()?)] {
            assert_right_until_whole(projection, &own.products, |limits| Ok(vec![check.clone().limits(limits).run()?]));
        }
        assert_right_until_whole(projection, &own.products, |limits| Ok(check.clone().limits(limits).hierarchy()?.verdicts));
        assert_all_or_nothing(projection, |limits| compare.clone().limits(limits).run());
        assert_all_or_nothing(projection, |limits| Order::new(&own.model).relation(relation).tuning(tuning).limits(limits).run());
        assert_all_or_nothing(projection, |limits| own.model.inspect(&Scope::all(), limits));
    }

    #[test]
    fn a_question_about_tests_gets_its_answer_or_names_the_limit(
        [old, new] in two_families(), dice in dice(), projection in projection(), each: bool,
    ) {
        let (suite, all, criteria) = (suite(&old, &dice), Scope::all(), Criteria::default().each_product(each));
        assert_all_or_nothing(projection, |limits| Deriver::new(criteria).derive(&old.model, &all, limits));
        assert_all_or_nothing(projection, |limits| suite.coverage(&old.model, &all, &criteria, limits));
        assert_all_or_nothing(projection, |limits| Planner::new(&old.model, &suite).by_footprint().limits(limits).plan(&all));
        assert_all_or_nothing(projection, |limits| suite.impact(&old.model, &new.model, &all, limits));
        assert_right_until_whole(projection, &old.products, |limits| {
            Ok(vec![suite.check(&Check::new(&old.model, &new.model).limits(limits))?])
        });
    }

    #[test]
    fn components_are_composed_whole_or_the_limit_is_named(network in network(true), projection in projection()) {
        assert_all_or_nothing(projection, |limits| {
            let model = Reader::new().limits(limits).parse("random.fam", &network.text())?;
            Ok(Export::new(&model, "fam", &Default::default())?.text().to_owned())
        });
    }
}

#[test]
fn running_out_of_nodes_does_not_pass_for_a_trace_that_no_product_has() {
    let text =
        "features A, B, C \n initial s \n t -> t : tau \n t -> t : a \n s -> t : b [A & B] \n s -> t : i?";
    let model = Reader::new().parse("void.fam", text).unwrap();
    let compare = Compare::new(&model, Expr::True, Expr::feature("C"));
    assert_all_or_nothing(Projection::Solver, |limits| compare.clone().limits(limits).run());
}

#[test]
fn test_design_gives_its_answer_or_names_the_limit() {
    let requirements = Reader::new().requirements("models/shop").unwrap();
    assert_all_or_nothing(Projection::Whole, |limits| {
        let scenarios = requirements.scenarios(&Criterion::default(), &Scope::all(), limits)?;
        Ok(Vec::from_iter(scenarios.cases().iter().map(|case| format!("{} {}", case.id(), case.when()))))
    });
    let design = Reader::new().design(["models/game-server"]).unwrap();
    assert_all_or_nothing(Projection::Whole, |limits| {
        Ok(design.budget(&Request::new(budget::Strategy::Count(20)), limits)?.to_string())
    });
}
