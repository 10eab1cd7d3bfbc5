//! What is exported reads back with the same meaning, and no text makes a reader panic.

use std::collections::HashSet;

use proptest::prelude::*;
use refam::features::{Expr, FeatureModel};
use refam::formats::{Export, Reader};
use refam::model::{Action, Model, ModelBuilder};

use crate::common::state_graph;
use crate::random::{FEATURES, constraint, guard, seeded};

/// Names made of whatever means something in some format.
fn awkward() -> impl Strategy<Value = String> + Clone {
    const PIECES: &[&str] = &[
        "a",
        "i",
        "1",
        "é",
        " ",
        "\t",
        "\n",
        "\r",
        "\"",
        "\\",
        "\\n",
        "#",
        "->",
        "-",
        ":",
        ",",
        ";",
        "|",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "<",
        "&",
        "&amp;",
        "?",
        "!",
        "tau",
        "initial",
        "xor",
        "True",
        "when",
        "FeatureModel",
        "__start0",
        "QUIESCENCE",
        "/",
        "@[",
        ":0.5",
        "\\T",
        "&#47;",
        "epsilon",
        ",1)",
        "(1,",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 0..4).prop_map(|pieces| pieces.concat())
}

fn renamed(expr: &Expr, names: &[String]) -> Expr {
    let inner = |expr| renamed(expr, names);
    match expr {
        Expr::Feature(name) => {
            Expr::feature(&*names[FEATURES.iter().position(|own| *own == &**name).unwrap()])
        }
        Expr::Not(operand) => !inner(operand),
        Expr::And(operands) => Expr::all(operands.iter().map(inner)),
        Expr::Or(operands) => Expr::any(operands.iter().map(inner)),
        Expr::Implies(left, right) => inner(left).implies(inner(right)),
        Expr::Iff(left, right) => inner(left).iff(inner(right)),
        constant => constant.clone(),
    }
}

fn family() -> impl Strategy<Value = Model> {
    let features = prop_oneof![
        Just(FEATURES.map(String::from).to_vec()),
        prop::collection::btree_set(awkward(), 4).prop_map(Vec::from_iter),
    ];
    let edges = prop::collection::vec((0..3_usize, awkward(), 0..3_usize, guard()), 0..6);
    (features, constraint(), prop::collection::vec(awkward(), 3), edges).prop_map(
        |(names, constraint, states, edges)| {
            let mut builder = ModelBuilder::new("awkward", &states[0]);
            builder.features(
                FeatureModel::new(names.iter().map(|name| &**name), [renamed(&constraint, &names)]).unwrap(),
            );
            for (source, action, target, guard) in edges {
                builder.transition(&states[source], &action, &states[target], renamed(&guard, &names));
            }
            builder.build().unwrap()
        },
    )
}

/// For each selection of `names`: whether it is a product, and the transitions that it enables.
fn meaning(model: &Model, names: &[&str]) -> Vec<Option<Vec<(String, Action, String)>>> {
    let graph = state_graph(model);
    let selections = (0..1 << names.len()).map(|bits| (0..names.len()).filter(move |at| bits >> at & 1 == 1));
    let enabled = |product: refam::features::Product| {
        let mut steps =
            Vec::from_iter(graph.transitions().filter(|&step| product.satisfies(graph.guard(step))));
        steps.sort_by_key(|step| graph.describe(step.source));
        let name = |state| graph.describe(state).into_owned();
        steps
            .iter()
            .map(|step| (name(step.source), graph.action(step.action).clone(), name(step.target)))
            .collect()
    };
    selections.map(|chosen| model.features().product(chosen.map(|at| names[at])).ok().map(enabled)).collect()
}

/// For each selection of `names`: whether it is a product, and its runs of up to three steps.
fn traces(model: &Model, names: &[&str]) -> Vec<Option<HashSet<Vec<Action>>>> {
    let graph = state_graph(model);
    let selections = (0..1 << names.len()).map(|bits| (0..names.len()).filter(move |at| bits >> at & 1 == 1));
    let runs = |product: refam::features::Product| {
        let (mut found, mut stack) = (HashSet::new(), vec![(graph.initial(), Vec::new())]);
        while let Some((state, trace)) = stack.pop() {
            let steps =
                graph.outgoing(state).filter(|&step| trace.len() < 3 && product.satisfies(graph.guard(step)));
            stack.extend(
                steps.map(|step| (step.target, [&trace[..], &[graph.action(step.action).clone()]].concat())),
            );
            found.insert(trace);
        }
        found
    };
    selections.map(|chosen| model.features().product(chosen.map(|at| names[at])).ok().map(runs)).collect()
}

const INPUTS: [&str; 3] = ["coin", "ACK+PSH(V,V,1)", "open(a/b)"];

/// For each of three states and each of the [`INPUTS`]: the output and the next state.
fn mealy_table() -> impl Strategy<Value = Vec<Vec<(&'static str, usize)>>> {
    let output = prop::sample::select(&["0", "TIMEOUT", "B|A", "A|B", "Alert (late) & Closed"][..]);
    prop::collection::vec(prop::collection::vec((output, 0..3_usize), INPUTS.len()), 3)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_family_reads_back_or_is_refused_by_name(model in family()) {
        let names = Vec::from_iter(model.features().names());
        for format in ["fam", "dot", "vibes"] {
            let export = match Export::new(&model, format, &Default::default()) {
                Err(error) if format == "vibes" && error.message().contains("cannot hold") => continue,
                export => export.unwrap(),
            };
            let reader = if format == "vibes" { Reader::new().features(model.features().clone()) } else { Reader::new() };
            let copy = reader.parse("copy", export.text()).unwrap_or_else(|error| panic!("{error}\n{}", export.text()));
            let (graph, copy_graph) = (state_graph(&model), state_graph(&copy));
            prop_assert_eq!(copy.features().names().len(), names.len());
            prop_assert_eq!(copy_graph.describe(copy_graph.initial()), graph.describe(graph.initial()));
            prop_assert_eq!(meaning(&copy, &names), meaning(&model, &names), "{}", export.text());
        }
    }

    #[test]
    fn a_mealy_machine_answers_as_its_table_says(table in mealy_table(), word in prop::collection::vec(0..INPUTS.len(), 0..8)) {
        let labels: [fn(&str, &str) -> String; 4] = [
            |input, output| format!("\"{input}/{output}\""),
            |input, output| format!("\"{input} / {output}\""),
            |input, output| format!("<{input}<br />{output}>"),
            |input, output| format!("<<table><tr><td>{input}</td><td>/</td><td>{output}</td></tr></table>>"),
        ];
        for label in labels {
            let mut text = "digraph { __start0 -> 0\n".to_owned();
            for (source, row) in table.iter().enumerate() {
                for (input, (output, target)) in INPUTS.iter().zip(row) {
                    text += &format!("{source} -> {target} [label={}]\n", label(input, output));
                }
            }
            let model = Reader::new().parse("m.dot", &(text + "}")).unwrap();
            let graph = state_graph(&model);
            let (mut row, mut state) = (0, graph.initial());
            for &input in &word {
                let (output, target) = table[row][input];
                let given = Action::new(&format!("{}?", INPUTS[input]));
                let step = graph.outgoing(state).find(|step| *graph.action(step.action) == given).unwrap();
                let replies = Vec::from_iter(graph.outgoing(step.target));
                prop_assert_eq!(replies.len(), 1);
                prop_assert_eq!(graph.action(replies[0].action), &Action::new(&format!("{output}!")));
                prop_assert!(graph.origins(step.id).eq(graph.origins(replies[0].id)));
                (row, state) = (target, replies[0].target);
            }
        }
    }

    #[test]
    fn a_family_reads_back_from_a_state_diagram_or_is_refused_by_name(model in family()) {
        let names = Vec::from_iter(model.features().names());
        for format in ["plantuml", "mermaid"] {
            let export = match Export::new(&model, format, &Default::default()) {
                Err(error) if error.message().contains("cannot hold an action with no name") => continue,
                export => export.unwrap(),
            };
            let copy = Reader::new().parse("copy", export.text()).unwrap_or_else(|error| panic!("{error}\n{}", export.text()));
            prop_assert!(copy.warnings().is_empty() && copy.text_guards().is_empty(), "{}", export.text());
            prop_assert_eq!(traces(&copy, &names), traces(&model, &names), "{}", export.text());
        }
    }

    #[test]
    fn a_product_reads_back_from_aut_or_is_refused_by_name(model in family()) {
        let Ok(product) = model.features().product([""; 0]) else { return Ok(()) };
        let steps = |model: &Model| {
            let graph = state_graph(model);
            let enabled = graph.transitions().filter(|&step| product.satisfies(graph.guard(step)));
            Vec::from_iter(enabled.map(|step| (step.source, graph.action(step.action).clone(), step.target)))
        };
        match Export::new(&model.project(&product, &Default::default()).unwrap(), "aut", &Default::default()) {
            Ok(export) => prop_assert_eq!(steps(&Reader::new().parse("copy", export.text()).unwrap()), steps(&model)),
            Err(error) => prop_assert!(error.message().contains("cannot hold")),
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(model in family(), at: prop::sample::Index, noise in awkward(), cut: bool) {
        for export in ["fam", "dot", "vibes"].into_iter().filter_map(|format| Export::new(&model, format, &Default::default()).ok()) {
            let letters = Vec::from_iter(export.text().chars());
            let (head, tail) = letters.split_at(at.index(letters.len()));
            let text = String::from_iter(head) + &noise + &String::from_iter(if cut { &[] } else { tail });
            if let Err(error) = Reader::new().parse("damaged", &text) {
                prop_assert!(error.location().and_then(|place| place.line()).is_some(), "{error}");
            }
        }
    }
}
