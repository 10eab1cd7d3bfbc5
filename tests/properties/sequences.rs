//! Sequence diagrams: their models against the definition of a trace, and their templates against
//! those of each product's own diagram.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::formats::{Framework, Reader, TemplateWriter};
use refam::model::Model;

use crate::common::state_graph;
use crate::random::{constraint, expr, guard, products, seeded};

/// Traces are compared up to this length.
const LENGTH: usize = 4;

#[derive(Clone, Debug)]
enum Step {
    /// Its operation, the lifelines at its ends, and the products that have it.
    Message(&'static str, [&'static str; 2], Expr),
    /// A guard of `None` is in words.
    Fragment(&'static str, Vec<(Option<Expr>, Vec<Step>)>),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use prop::sample::select;
    let ends = select(&[["U", "S"], ["U", "S"], ["V", "S"], ["S", "U"], ["U", "V"], ["S", "S"]][..]);
    let message = (select(&["a", "b", "c"][..]), ends, guard())
        .prop_map(|(name, ends, when)| Step::Message(name, ends, when));
    let step = message.prop_recursive(3, 10, 3, |inner| {
        let operators = ["alt", "opt", "loop", "loop 1,2", "break", "par", "par", "critical", "group"];
        let operand = (prop::option::weighted(0.6, expr()), prop::collection::vec(inner, 0..3));
        (select(operators.to_vec()), prop::collection::vec(operand, 2)).prop_map(
            |(operator, mut operands)| {
                operands.truncate(if ["alt", "par"].contains(&operator) { 2 } else { 1 });
                if ["par", "critical", "group"].contains(&operator) {
                    operands.iter_mut().for_each(|(guard, _)| *guard = Some(Expr::True));
                }
                Step::Fragment(operator, operands)
            },
        )
    });
    prop::collection::vec(step, 1..4)
}

/// The line's diagram, or with a product that product's own, line for line.
fn draw(steps: &[Step], product: Option<&Product>, optional: &Expr) -> String {
    let draw_step = |step: &Step| match (step, product) {
        (Step::Message(name, [from, to], when), None) => {
            format!("{from} -> {to} : {name}(x) <<optional {when}>> <<expect Ready>>\n")
        }
        (Step::Message(name, [from, to], when), Some(product)) => {
            let is_there =
                product.satisfies(when) && (product.satisfies(optional) || ![*from, *to].contains(&"V"));
            if is_there { format!("{from} -> {to} : {name}(x) <<expect Ready>>\n") } else { "\n".into() }
        }
        (Step::Fragment(operator, operands), _) => {
            let operands = operands.iter().zip([*operator, "else"]).map(|((guard, steps), word)| {
                let guard = guard.as_ref().map_or("so it seems".into(), |guard| {
                    product.map_or(guard.to_string(), |product| product.satisfies(guard).to_string())
                });
                format!("{word} [{guard}]\n{}", draw(steps, product, optional))
            });
            operands.collect::<String>() + "end\n"
        }
    };
    steps.iter().map(draw_step).collect()
}

fn features(constraint: &Expr) -> String {
    let names: BTreeSet<_> =
        products(&Expr::True).iter().flat_map(|product| product.features().map(String::from)).collect();
    format!("' refam: features {}\n' refam: constraint {constraint}", Vec::from_iter(names).join(", "))
}

/// A run: blocks of actions that nothing comes between, and whether a `break` ended it. One that
/// is longer than [`LENGTH`] is cut there.
type Run = (Vec<Vec<String>>, bool);

fn cut((mut blocks, broken): Run) -> Run {
    let mut room = LENGTH;
    blocks.retain_mut(|block| {
        block.truncate(room);
        room -= block.len();
        !block.is_empty()
    });
    (blocks, broken)
}

fn then(first: &BTreeSet<Run>, second: &BTreeSet<Run>) -> BTreeSet<Run> {
    let join = |a: &Run, b: &Run| if a.1 { a.clone() } else { cut(([&a.0[..], &b.0].concat(), b.1)) };
    first.iter().flat_map(|a| second.iter().map(move |b| join(a, b))).collect()
}

fn shuffles(left: &[Vec<String>], right: &[Vec<String>]) -> Vec<Vec<Vec<String>>> {
    if left.is_empty() || right.is_empty() {
        return vec![[left, right].concat()];
    }
    let starting = |first: &[Vec<String>], other| {
        Vec::from_iter(shuffles(&first[1..], other).into_iter().map(|rest| [&first[..1], &rest].concat()))
    };
    [starting(left, right), starting(right, left)].concat()
}

/// What the lifeline `S` sees of `steps` in `product`.
fn runs(steps: &[Step], product: &Product) -> BTreeSet<Run> {
    let nothing = BTreeSet::from([(Vec::new(), false)]);
    let flagged =
        |runs: BTreeSet<Run>, broken| BTreeSet::from_iter(runs.into_iter().map(|run| (run.0, broken)));
    steps.iter().fold(nothing.clone(), |before, step| {
        let next = match step {
            Step::Message(name, ends, when)
                if product.satisfies(when) && (ends[0] == "S") != (ends[1] == "S") =>
            {
                [(vec![vec![format!("{name}(x){}", if ends[0] == "S" { '!' } else { '?' })]], false)].into()
            }
            Step::Message(..) => nothing.clone(),
            Step::Fragment(operator, operands) => {
                let is_open =
                    |guard: &Option<Expr>| guard.as_ref().is_none_or(|guard| product.satisfies(guard));
                let open = operands.iter().filter(|(guard, _)| is_open(guard));
                let bodies: Vec<_> = open.map(|(_, steps)| runs(steps, product)).collect();
                let mut all = match (*operator, &bodies[..]) {
                    (_, []) => nothing.clone(),
                    ("loop", [body]) => flagged(
                        (0..=LENGTH).fold(nothing.clone(), |rounds, _| &rounds | &then(&rounds, body)),
                        false,
                    ),
                    ("loop 1,2", [body]) => flagged(body | &then(body, body), false),
                    ("critical", [body]) => {
                        body.iter().map(|run| cut((vec![run.0.concat()], false))).collect()
                    }
                    ("par", [left, right]) => {
                        let pairs = left.iter().flat_map(|a| right.iter().flat_map(|b| shuffles(&a.0, &b.0)));
                        pairs.map(|blocks| cut((blocks, false))).collect()
                    }
                    _ => flagged(bodies.into_iter().flatten().collect(), *operator == "break"),
                };
                let may_skip = ["opt", "break"].contains(operator) && operands[0].0.is_none();
                all.extend(nothing.iter().filter(|_| may_skip).cloned());
                all
            }
        };
        then(&before, &next)
    })
}

fn traces(model: &Model, product: &Product) -> BTreeSet<Vec<String>> {
    let graph = state_graph(model);
    let mut level = BTreeSet::from([(Vec::new(), graph.initial())]);
    let mut all = BTreeSet::from([Vec::new()]);
    for _ in 0..LENGTH {
        let moves = level.iter().flat_map(|(trace, state)| {
            let enabled = graph.outgoing(*state).filter(|&step| product.satisfies(graph.guard(step)));
            enabled.map(|step| {
                ([&trace[..], &[graph.action(step.action).label().to_owned()]].concat(), step.target)
            })
        });
        level = moves.collect();
        all.extend(level.iter().map(|(trace, _)| trace.clone()));
    }
    all
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_product_of_a_scenario_has_the_traces_that_its_fragments_define(steps in steps()) {
        let text = format!("@startuml\n{}\nparticipant S\n{}@enduml", features(&Expr::True), draw(&steps, None, &Expr::True));
        let model = Reader::new().lifeline("S").parse("random.puml", &text).unwrap();
        let by_diagram = products(&Expr::True).into_iter().map(|product| (draw(&steps, Some(&product), &Expr::True), product));
        for product in BTreeMap::from_iter(by_diagram).values() {
            let whole = runs(&steps, product).into_iter().map(|run| run.0.concat());
            let expected = whole.flat_map(|trace| (0..=trace.len()).map(move |length| trace[..length].to_vec()));
            prop_assert_eq!(traces(&model, product), expected.collect(), "{}\n{}", product, text);
        }
        // Wherever a scenario can go no further, it is at its end.
        prop_assert_eq!(model.inspect(&Scope::all(), &Default::default()).unwrap().deadlocks.len(), 0, "{}", text);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_template_of_a_product_is_the_template_of_its_own_diagram(
        steps in steps(),
        [optional, checked, valued] in [guard(), guard(), guard()],
        constraint in constraint(),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let read = |product: Option<&Product>| {
            let guarded = |head: &str, when: &Expr, item: &str| match product {
                None => format!("' refam: {head} if {when}: {item}"),
                Some(product) if product.satisfies(when) => format!("' refam: {head}: {item}"),
                Some(_) => String::new(),
            };
            let text = [
                "@startuml".into(),
                features(&constraint),
                "' refam: state Ready: ok\n' refam: values a(x): 1\n' refam: values b(x): 2\n' refam: values c(x): 3".into(),
                guarded("state Ready", &checked, "fine"),
                guarded("values a(x)", &valued, "4"),
                format!("participant S\nparticipant V {}", product.map_or(format!("<<optional {optional}>>"), |_| String::new())),
                draw(&steps, product, &optional) + "@enduml",
            ];
            let path = folder.path().join("random.puml");
            std::fs::write(&path, text.join("\n")).unwrap();
            Reader::new().template(path, "S", None).unwrap()
        };
        let line = read(None);
        for product in products(&constraint).iter().step_by(3) {
            let (derived, own) = (line.for_product(product), read(Some(product)));
            // The product's diagram keeps the frames that it cannot enter, with the guard `false`.
            let mut expected = serde_json::json!(own);
            expected["calls"].as_array_mut().unwrap().retain(|call| call["when"] != "false");
            prop_assert_eq!(serde_json::json!(derived), expected);

            let tests = |template| {
                let scope = Scope::listed([product.clone().named("it")]);
                TemplateWriter::new(Framework::Pytest).write(template, &scope, &Default::default()).ok()
            };
            prop_assert_eq!(tests(&line), tests(&own));
        }
    }
}
