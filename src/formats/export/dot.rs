//! Writing DOT that Graphviz draws and FTS4VMC analyses.

use hashbrown::HashSet;

use super::constraints::formulas;
use super::{Export, Spellings};
use crate::features::Expr;
use crate::formats::models::dot::FTS4VMC;
use crate::model::StateGraph;
use crate::refine::Ordering;
use crate::text::{listed, quote};
use crate::{Location, Result, Warning};

/// FTS4VMC needs `name`, and a guard on every edge. `FM` also tells refam's reader that a slash in a
/// label is part of an action.
pub(super) fn write(graph: &StateGraph, out: &mut Export) -> Result<()> {
    let spellings = Spellings::new(
        graph,
        |state| Ok(quote(&graph.describe(state))),
        |label| Ok(action(label)),
        |guard| Ok(in_label(&words(guard))),
    )?;
    out.line(&["digraph model {"]);
    out.line(&["  FM=", &quote(&words(&feature_model(graph)?)), ";"]);
    out.line(&["  name=", &quote(graph.name()), ";"]);
    out.line(&["  rankdir=LR;"]);
    out.line(&["  ", &spellings.states[graph.initial().index()], " [initial=True, style=bold];"]);
    for (state, when) in graph.final_states() {
        let condition =
            if when == Expr::True { String::new() } else { format!(", final={}", quote(&words(&when))) };
        out.line(&["  ", &spellings.states[state.index()], " [shape=doublecircle", &condition, "];"]);
    }
    for transition in graph.transitions() {
        let [source, action, target, guard] = spellings.of(graph, transition)?;
        out.line(&["  ", source, " -> ", target, " [label=\"", action, " | ", guard, "\"];"]);
    }
    out.line(&["}"]);
    out.keeps_final_states = true;
    out.warnings.extend(names_beyond_fts4vmc(graph));
    Ok(())
}

/// Graphviz and refam take any name, so these are no reason to write nothing.
fn names_beyond_fts4vmc(graph: &StateGraph) -> Option<Warning> {
    let is_legal =
        |name: &str| FTS4VMC.is_bare(name) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let illegal = Vec::from_iter(graph.features().names().filter(|name| !is_legal(name)).map(quote));
    if illegal.is_empty() {
        return None;
    }
    let note = format!(
        "FTS4VMC will not load this: it has only A-Z, a-z, 0-9 and _ in the names of features, unlike {}",
        listed(illegal, 6)
    );
    Some(Warning::new(note).at(Location::whole(graph.name())))
}

impl Ordering {
    /// The Hasse diagram in DOT, with each class below those that it refines.
    pub fn dot(&self) -> String {
        let mut text = String::from("digraph order {\n  rankdir=BT;\n  node [shape=box];\n");
        for (at, class) in self.classes.iter().enumerate() {
            text += &format!("  {at} [label=\"{}\"];\n", in_label(&self.label(class)));
        }
        for (below, above) in &self.edges {
            text += &format!("  {below} -> {above};\n");
        }
        text + "}\n"
    }
}

/// One formula. A feature that no constraint names is declared by `f or not f`.
fn feature_model(graph: &StateGraph) -> Result<Expr> {
    let constraints = Expr::all(formulas(graph.features(), "DOT")?);
    let named: HashSet<_> = constraints.features().cloned().collect();
    let free = graph.features().names().filter(|name| !named.contains(*name)).map(Expr::feature);
    let declarations = Expr::all(free.map(|feature| feature.clone() | !feature));
    Ok(constraints & declarations)
}

/// In quotes if the reader would take part of it for padding. A bar would start the guard, so it is an entity.
fn action(label: &str) -> String {
    let is_plain = !label.is_empty() && label.trim() == label && !label.starts_with('"');
    in_label(&if is_plain { label.into() } else { quote(label) }).replace('|', "&#124;")
}

/// Graphviz reads escapes and entities in a label.
fn in_label(text: &str) -> String {
    let quoted = quote(&text.replace('&', "&amp;"));
    quoted[1..quoted.len() - 1].into()
}

fn words(expr: &Expr) -> String {
    let operand = |operand: &Expr| match operand {
        Expr::True | Expr::False | Expr::Feature(_) | Expr::Not(_) => words(operand),
        _ => format!("({})", words(operand)),
    };
    match expr {
        Expr::Feature(name) if FTS4VMC.is_bare(name) => name.to_string(),
        Expr::Feature(name) => quote(name),
        // FTS4VMC allows one `not` before an operand.
        Expr::Not(inner) if matches!(**inner, Expr::Not(_)) => format!("not ({})", words(inner)),
        Expr::Not(inner) => format!("not {}", operand(inner)),
        Expr::And(all) if !all.is_empty() => all.iter().map(operand).collect::<Vec<_>>().join(" and "),
        Expr::Or(any) if !any.is_empty() => any.iter().map(operand).collect::<Vec<_>>().join(" or "),
        Expr::Implies(left, right) => format!("{} => {}", operand(left), operand(right)),
        Expr::Iff(left, right) => format!("{} <=> {}", operand(left), operand(right)),
        Expr::True | Expr::And(_) => "True".into(),
        Expr::False | Expr::Or(_) => "False".into(),
    }
}
