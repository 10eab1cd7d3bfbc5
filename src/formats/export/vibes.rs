//! Writing VIBeS XML.

use super::{Export, Spellings, cannot_hold};
use crate::Result;
use crate::features::Expr;
use crate::formats::models::vibes::{VIBES, is_internal};
use crate::formats::syntax::xml::escaped;
use crate::model::StateGraph;
use crate::text::quote;

const FORMAT: &str = "VIBeS XML";

pub(super) fn write(graph: &StateGraph, out: &mut Export) -> Result<()> {
    let spellings = Spellings::new(graph, |state| escaped(&graph.describe(state)), action, guard)?;
    out.line(&[r#"<?xml version="1.0" encoding="UTF-8"?>"#]);
    out.line(&["<fts>\n  <start>", &spellings.states[graph.initial().index()], "</start>\n  <states>"]);
    for state in graph.states() {
        out.line(&["    <state id=\"", &spellings.states[state.index()], "\">"]);
        for transition in graph.outgoing(state) {
            let [_, action, target, guard] = spellings.of(graph, transition)?;
            out.line(&["      <transition target=\"", target, "\"", action, guard, "/>"]);
        }
        out.line(&["    </state>"]);
    }
    out.line(&["  </states>\n</fts>"]);
    out.leaves_out_features(graph, FORMAT);
    Ok(())
}

fn action(label: &str) -> Result<String> {
    match label {
        "tau" => Ok(String::new()),
        "" => Err(cannot_hold(FORMAT, "a visible action with no name")),
        _ if is_internal(label) => Err(cannot_hold(FORMAT, &format!("a visible action `{label}`"))),
        _ => Ok(format!(" action=\"{}\"", escaped(label)?)),
    }
}

fn guard(guard: &Expr) -> Result<String> {
    if *guard == Expr::True {
        return Ok(String::new());
    }
    Ok(format!(" fexpression=\"{}\"", escaped(&expression(&guard.basic())?)?))
}

/// `&&` and `||` are equally tight here, so each operand that has one gets parentheses.
fn expression(expr: &Expr) -> Result<String> {
    let operand = |operand: &Expr| match operand {
        Expr::And(_) | Expr::Or(_) => expression(operand).map(|text| format!("({text})")),
        _ => expression(operand),
    };
    let joined =
        |operands: &[Expr], sign| Ok(operands.iter().map(operand).collect::<Result<Vec<_>>>()?.join(sign));
    match expr {
        Expr::True | Expr::False => Ok(expr.to_string()),
        Expr::Feature(name) if VIBES.is_bare(name) => Ok(name.to_string()),
        Expr::Feature(name) => Err(cannot_hold(FORMAT, &format!("the feature name {}", quote(name)))),
        Expr::Not(inner) => Ok(format!("!{}", operand(inner)?)),
        Expr::And(operands) => joined(operands, " && "),
        Expr::Or(operands) => joined(operands, " || "),
        Expr::Implies(..) | Expr::Iff(..) => Err(cannot_hold(FORMAT, "so many nested `<=>`")),
    }
}
