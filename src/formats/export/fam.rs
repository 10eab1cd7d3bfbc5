//! Writing the core of `.fam`.

use super::constraints::formulas;
use super::{Export, Spellings};
use crate::features::Expr;
use crate::formats::fam::{spell_action, spell_requirement, spell_state};
use crate::model::StateGraph;
use crate::model::property::{Formula, Specification, StepTest};
use crate::model::requirements::Marks;
use crate::{Location, Result, Warning};

pub(super) fn write(graph: &StateGraph, out: &mut Export) -> Result<()> {
    feature_lines(graph, ".fam")?.iter().for_each(|line| out.line(&[line]));
    let spellings = Spellings::new(
        graph,
        |state| Ok(spell_state(&graph.describe(state))),
        |label| Ok(spell_action(label)),
        |guard| Ok(bracketed(guard)),
    )?;
    out.line(&["initial ", &spellings.states[graph.initial().index()]]);
    final_lines(graph, &spellings.states).for_each(|line| out.line(&[&line]));
    out.keeps_final_states = true;
    out.line(&[]);
    let marks = Marks::of(graph.model());
    for transition in graph.transitions() {
        let [source, action, target, guard] = spellings.of(graph, transition)?;
        let ids =
            marks.ids_of(graph, transition).into_iter().map(|id| format!(" @{}", spell_requirement(id)));
        out.line(&[source, " -> ", target, " : ", action, guard, &String::from_iter(ids)]);
    }
    write_properties(graph, out);
    Ok(())
}

/// Writes the properties and the `fair` lines that mean the same in the flat model.
fn write_properties(graph: &StateGraph, out: &mut Export) {
    let Specification { properties, fairness, .. } = &graph.model().specification;
    let keeps_actions = |formula: &Formula| {
        formula
            .step_tests()
            .all(|test| matches!(test, StepTest::Action(pattern) if graph.shows_all_of(pattern)))
    };
    let fair_lines: Option<Vec<_>> = fairness
        .iter()
        .map(|it| it.flat_line.as_ref().filter(|_| it.conditions.iter().all(keeps_actions)))
        .collect();
    let mut lines = Vec::new();
    for property in properties {
        let keeps_meaning =
            keeps_actions(&property.formula) && (fair_lines.is_some() || !property.needs_fair_runs());
        if let Some(line) = property.flat_line.as_ref().filter(|_| keeps_meaning) {
            lines.push(line);
            out.kept_properties.push(property.name.clone());
        }
    }
    if fair_lines.is_none() {
        let note = "the export has no place for the `fair` lines";
        out.warnings.push(Warning::new(note).at(Location::whole(graph.name())));
    }
    lines.extend(fair_lines.into_iter().flatten());
    if !lines.is_empty() {
        out.line(&[]);
    }
    lines.into_iter().for_each(|line| out.line(&[line]));
}

/// The `features` and `constraint` lines, for a file in `format`.
pub(super) fn feature_lines(graph: &StateGraph, format: &str) -> Result<Vec<String>> {
    let names: Vec<_> = graph.features().names().map(|name| Expr::feature(name).to_string()).collect();
    let features = names.chunks(8).map(|names| format!("features {}", names.join(", ")));
    let constraints =
        formulas(graph.features(), format)?.into_iter().map(|each| format!("constraint {each}"));
    Ok(features.chain(constraints).collect())
}

/// The `final` lines, with the states spelt as in `names`. A state that nothing enters is left out.
pub(super) fn final_lines(graph: &StateGraph, names: &[String]) -> impl Iterator<Item = String> {
    let mut is_entered = vec![false; names.len()];
    for state in graph.transitions().map(|transition| transition.target).chain([graph.initial()]) {
        is_entered[state.index()] = true;
    }
    let finals = graph.final_states().filter(move |(state, _)| is_entered[state.index()]);
    finals.map(|(state, when)| format!("final {}{}", names[state.index()], bracketed(&when)))
}

fn bracketed(guard: &Expr) -> String {
    if *guard == Expr::True { String::new() } else { format!(" [{guard}]") }
}
