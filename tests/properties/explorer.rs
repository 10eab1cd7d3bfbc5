//! Components that move along where they are absent, against the explorer of each single product.

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::formats::Reader;
use refam::model::Explorer;
use refam::{Limits, Result};

use crate::random::{products, seeded};

const PRESENCES: [&str; 4] = ["A", "B", "!A | C", "true"];
const ACTIONS: [&str; 8] = ["a?", "a?", "b", "b?", "c?", "c!", "d(x: 0..1)?", "tau"];
const GUARDS: [&str; 4] = ["", "", "[C]", "[!B]"];
/// Some can take `own` out of its range, and some use a variable that all components share.
const DATA: [&str; 8] = [
    "",
    "",
    "",
    "when own == 0",
    "do own = 1 - own",
    "do own = own + shared",
    "when shared == 0",
    "do shared = 1 - shared",
];

/// Three random components, and enough more for absent ones to move along.
fn network() -> impl Strategy<Value = String> {
    let pick = |options: &'static [&'static str]| prop::sample::select(options);
    let line = (0..2, 0..2, pick(&ACTIONS), pick(&GUARDS), pick(&DATA));
    prop::collection::vec((pick(&PRESENCES), prop::collection::vec(line, 1..5)), 3).prop_map(|components| {
        let mut text = "features A, B, C, D \n var shared : 0..1 = 0 \n".to_owned();
        for (at, (presence, lines)) in components.into_iter().enumerate() {
            writeln!(text, "component P{at} [{presence}] {{ \n var own : 0..1 = 0 \n initial s0").unwrap();
            for (source, target, action, guard, data) in lines {
                writeln!(text, "s{source} -> s{target} : {action} {guard} {data}").unwrap();
            }
            text += "}\n";
        }
        text + "component Idle(i) [D] { \n initial s \n s -> s : a? \n } \n instance Idle(1..9)"
    })
}

/// The steps that `product` can take, between states without the components in `absent`.
fn steps(mut explorer: Explorer, product: &Product, absent: &[String]) -> Result<BTreeSet<[String; 3]>> {
    let mut steps = BTreeSet::new();
    let (mut stack, mut seen) = (vec![explorer.graph().initial()], BTreeSet::new());
    while let Some(state) = stack.pop() {
        if !seen.insert(state) {
            continue;
        }
        let outgoing = Vec::from_iter(explorer.outgoing(state)?);
        for step in outgoing {
            let graph = explorer.graph();
            if product.satisfies(graph.guard(step)) {
                let [source, target] = [step.source, step.target].map(|state| {
                    let name = graph.describe(state);
                    let parts = name.split(", ").filter(|part| !absent.iter().any(|it| part.starts_with(it)));
                    Vec::from_iter(parts).join(", ")
                });
                steps.insert([source, graph.action(step.action).to_string(), target]);
                stack.push(step.target);
            }
        }
    }
    Ok(steps)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn moving_along_changes_no_product(text in network()) {
        let (model, limits) = (Reader::new().parse("random.fam", &text).unwrap(), Limits::default());
        for product in products(&Expr::True) {
            let is_absent = |at: &usize| {
                let (_, rest) = text.split_once(&format!("P{at} [")).unwrap();
                !product.satisfies(&rest.split_once(']').unwrap().0.parse().unwrap())
            };
            let absent = Vec::from_iter((0..3).filter(is_absent).map(|at| format!("P{at}.")));
            let alone = steps(Explorer::of_product(&model, &product, &limits).unwrap(), &product, &absent);
            let among_all = steps(Explorer::new(&model, &Scope::all(), &limits).unwrap(), &product, &absent);
            prop_assert_eq!(among_all.ok(), alone.ok(), "{}\n{}", product, text);
        }
    }
}

#[test]
fn an_action_that_fifty_optional_components_share_has_one_successor() {
    let features = Vec::from_iter((1..=50).map(|at| format!("E{at}"))).join(", ");
    let units =
        (1..=50).map(|at| format!("component U{at} [E{at}] {{ \n initial off \n off -> on : start? \n }}\n"));
    let text = format!("features {features} \n {}", String::from_iter(units));
    let model = Reader::new().parse("units.fam", &text).unwrap();
    let mut explorer = Explorer::new(&model, &Scope::all(), &Limits::default()).unwrap();
    assert_eq!(explorer.outgoing(explorer.graph().initial()).unwrap().len(), 1);
}
