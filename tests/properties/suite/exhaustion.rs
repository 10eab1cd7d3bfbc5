//! Wherever in the work a limit is reached, no wrong answer comes of it.

use proptest::prelude::*;
use refam::features::Scope;
use refam::formats::{Export, Reader};
use refam::refine::{Check, Compare, Order, Relation, Tuning};
use refam::suite::{Criteria, Deriver, Planner, Reuser, Suite};
use refam::{ErrorKind, Limits, Result};

use super::change::two_families;
use super::{dice, suite};
use crate::network::network;
use crate::random::{constraint, limits, seeded};

/// Allows ever more nodes. Until the usual answer comes, the limit must be named.
#[track_caller]
fn assert_all_or_nothing<T: std::fmt::Debug>(limits: &Limits, ask: impl Fn(&Limits) -> Result<T>) {
    let whole = format!("{:?}", ask(limits));
    for nodes in std::iter::successors(Some(1), |nodes| Some(nodes + 1 + nodes / 8)) {
        match ask(&limits.clone().max_nodes(nodes)) {
            Err(error) if error.kind() == ErrorKind::Limit("bdd-nodes") => {}
            answer => return assert_eq!(format!("{answer:?}"), whole, "with {nodes} nodes"),
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_question_about_conformance_gets_its_answer_or_names_the_limit(
        [own, other] in two_families(), sides in [constraint(), constraint()], limits in limits(),
        relation in prop::sample::select(Relation::ALL), bitsets: bool,
    ) {
        let tuning = Tuning { bitsets: Some(bitsets), ..Tuning::default() };
        let check = Check::new(&own.model, &other.model).relation(relation).tuning(tuning);
        let compare = Compare::new(&own.model, sides[0].clone(), sides[1].clone());
        assert_all_or_nothing(&limits, |limits| check.clone().limits(limits).run());
        assert_all_or_nothing(&limits, |limits| check.clone().limits(limits).shard("2/3".parse()?).run());
        assert_all_or_nothing(&limits, |limits| check.clone().limits(limits).hierarchy());
        assert_all_or_nothing(&limits, |limits| compare.clone().limits(limits).run());
        assert_all_or_nothing(&limits, |limits| Order::new(&own.model).relation(relation).tuning(tuning).limits(limits).run());
        assert_all_or_nothing(&limits, |limits| own.model.inspect(&Scope::all(), limits));
    }

    #[test]
    fn a_question_about_tests_gets_its_answer_or_names_the_limit(
        [old, new] in two_families(), dice in dice(), limits in limits(), each: bool,
    ) {
        let (suite, all, criteria) = (suite(&old, &dice), Scope::all(), Criteria::default().each_product(each));
        assert_all_or_nothing(&limits, |limits| Deriver::new(criteria.clone()).derive(&old.model, &all, limits));
        assert_all_or_nothing(&limits, |limits| suite.coverage(&old.model, &all, &criteria, limits));
        assert_all_or_nothing(&limits, |limits| Planner::new(&old.model, &suite).by_footprint().limits(limits).plan(&all));
        assert_all_or_nothing(&limits, |limits| suite.impact(&old.model, &new.model, &all, limits));
        assert_all_or_nothing(&limits, |limits| suite.check(&Check::new(&old.model, &new.model).limits(limits)));
    }

    #[test]
    fn components_are_composed_whole_or_the_limit_is_named(network in network(true), limits in limits()) {
        assert_all_or_nothing(&limits, |limits| {
            let model = Reader::new().limits(limits).parse("random.fam", &network.text())?;
            Ok(Export::new(&model, "fam")?.text().to_owned())
        });
    }
}

#[test]
fn a_model_that_was_explored_in_part_gives_no_verdict_and_no_reuse() {
    let counting = r#"{"models": [{"actions": ["var x = 0, y = 0;"], "vertices": [{"id": "v"}], "edges": [
        {"name": "up", "sourceVertexId": "v", "targetVertexId": "v", "actions": ["x++;"]},
        {"name": "down", "sourceVertexId": "v", "targetVertexId": "v", "guard": "x > y", "actions": ["y++;"]}]}]}"#;
    let reader = Reader::new().partial(true).limits(&Limits::default().max_states(50));
    let part = reader.parse("part.json", counting).unwrap();
    let whole = reader.parse("whole.fam", "initial v \n v -> v : up \n v -> v : down").unwrap();
    let (suite, product) = (Suite::default(), whole.features().product([""; 0]).unwrap());
    for [first, second] in [[&part, &whole], [&whole, &part]] {
        let errors = [
            Check::new(first, second).relation(Relation::Trace).run().err(),
            Reuser::new(first, &suite).implementation(second).between(&product, &product).err(),
            Planner::new(first, &suite).by_implementation(second).plan(&Scope::all()).err(),
        ];
        assert_eq!(errors.map(|error| error.map(|it| it.kind())), [Some(ErrorKind::Limit("max-states")); 3]);
    }
}
