//! Formulas in which a prefix operator reaches further than its author may think.
//!
//! `never a & never b` is `never (a & never b)`, which holds wherever `a` never does.

use super::lexer::on_one_line;
use super::tree::{Expression, Modal, Operand, Prefix};
use crate::Warning;
use crate::formats::syntax::expression::{Infix, Kind};

/// Adds a warning for each such operator in `formula`.
pub(super) fn warn_of_long_reach(formula: &Expression, warnings: &mut Vec<Warning>) {
    if let Some((outer, operand)) = prefixed(formula)
        && let Some((infix, last)) = last_operand(operand)
        && let Some((inner, _)) = prefixed(last).filter(|_| !last.span.starts_with('('))
        && !is_harmless(outer, infix, inner)
    {
        let word = formula.span.trim_start_matches(|c: char| !c.is_alphabetic());
        let word = word.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        warnings.push(Warning::new(format!(
            "`{word}` reaches as far right as it can, so this is read as `{word} ({})`; \
             write those parentheses, or put the part that starts with `{word}` in its own",
            on_one_line(operand.span)
        )));
    }
    let parts: &[Expression] = match &formula.kind {
        Kind::Not(operand) => std::slice::from_ref(operand),
        Kind::Binary(_, operands) => &operands[..],
        Kind::Choice(parts) => &parts[..],
        Kind::Atom(Operand::Quantified(quantified)) => std::slice::from_ref(&quantified.body),
        _ => prefixed(formula).map_or(&[], |(_, operand)| std::slice::from_ref(operand)),
    };
    parts.iter().for_each(|part| warn_of_long_reach(part, warnings));
}

/// The operator and its operand, if `formula` starts with a prefix operator.
pub(super) fn prefixed<'e, 'a>(formula: &'e Expression<'a>) -> Option<(Prefix, &'e Expression<'a>)> {
    let Kind::Atom(Operand::Modal(modal)) = &formula.kind else { return None };
    if let Modal::Prefixed(prefix, operand) = &**modal { Some((*prefix, operand)) } else { None }
}

/// If `formula` has connectives outside all parentheses: the loosest of them, and the operand after the last.
fn last_operand<'e, 'a>(formula: &'e Expression<'a>) -> Option<(Infix, &'e Expression<'a>)> {
    let Kind::Binary(infix @ (Infix::And | Infix::Or | Infix::Implies | Infix::Iff), sides) = &formula.kind
    else {
        return None;
    };
    let is_bare = formula.span.as_ptr() == sides[0].span.as_ptr();
    is_bare.then(|| (*infix, last_operand(&sides[1]).map_or(&sides[1], |(_, last)| last)))
}

/// Whether both readings mean the same, or this one is the usual way to ask for a response.
fn is_harmless(outer: Prefix, infix: Infix, inner: Prefix) -> bool {
    matches!(
        (outer, infix, inner),
        (Prefix::Always, Infix::And, Prefix::Always | Prefix::Never)
            | (Prefix::Eventually, Infix::Or, Prefix::Eventually)
            | (Prefix::Always, Infix::Implies, Prefix::Eventually | Prefix::Next | Prefix::Possibly)
    )
}
