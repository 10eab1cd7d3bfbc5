//! The initial state and the final ones. Their lines may come before the transitions that name the states.

use super::lexer::Line;
use super::mistakes::{Mistakes, unknown};
use super::scope::Scope;
use super::tree::Final;
use crate::features::Expr;
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};

pub(super) const INITIAL_HELP: &str = "add a line such as `initial idle`";

/// What the `initial` and `final` lines of one component have said so far.
#[derive(Default)]
pub(super) struct StateLines<'a> {
    pub initial: Option<(String, Location)>,
    finals: Vec<FinalState<'a>>,
}

struct FinalState<'a> {
    name: String,
    when: Expr,
    span: &'a str,
    line: Line<'a>,
}

impl<'a> StateLines<'a> {
    pub fn set_initial(&mut self, line: &Line, state: String) -> Result<()> {
        if let Some((_, first)) = &self.initial {
            return Err(Error::input(format!("a second initial state; the first is named at {first}"))
                .with_help("keep one, and let `tau` transitions lead from it to the others"));
        }
        self.initial = Some((state, line.here.clone()));
        Ok(())
    }

    /// `when` is what the statement's guard means.
    pub fn add_final(
        &mut self,
        line: &Line<'a>,
        statement: &Final<'a>,
        when: &Expr,
        scope: &mut Scope,
    ) -> Result<()> {
        for state in &statement.states {
            let each = |name| FinalState { name, when: when.clone(), span: state.span, line: line.clone() };
            self.finals.extend(scope.spellings(state)?.into_iter().map(each));
        }
        Ok(())
    }

    pub fn has_finals(&self) -> bool {
        !self.finals.is_empty()
    }

    /// The position of each final state in `states`, with the products in which it is final.
    /// A name that is not there is a slip, since a state with no transition needs no declaration.
    pub fn finals_among(
        &self,
        states: &[impl AsRef<str>],
        mistakes: &mut Mistakes,
    ) -> Result<Vec<(usize, Expr)>> {
        let names = || states.iter().map(AsRef::as_ref);
        let positions: hashbrown::HashMap<_, _> = names().zip(0..).collect();
        let mut finals = Vec::new();
        for FinalState { name, when, span, line } in &self.finals {
            match positions.get(name.as_str()) {
                Some(&position) => finals.push((position, when.clone())),
                None if mistakes.lacks_lines => {}
                None => mistakes.note(line, unknown("state", name, names()).about(span))?,
            }
        }
        Ok(finals)
    }
}

/// A misspelt initial state makes a model that does nothing, and so has no wrong trace and asks for
/// no output. `is_entered` says whether some transition leads to it.
pub(super) fn stuck_at_start<'a>(
    initial: &str,
    is_entered: bool,
    states: impl Iterator<Item = &'a str>,
) -> Warning {
    let message = format!("no transition leaves the initial state `{initial}`");
    let Some(near) = nearest(initial, states.filter(|state| *state != initial)) else {
        return Warning::new(message);
    };
    let warning = Warning::new(format!("{message}; did you mean `{near}`?"));
    // Names such as `s0` and `s1`, or `a` and `b`, are close without being slips for each other.
    let [own, other] = [initial, near].map(|name| name.replace(|c: char| c.is_ascii_digit(), ""));
    if is_entered || own == other || own.chars().count() < 3 {
        return warning;
    }
    warning.barring_verdict("correct the name, or remove the transitions that it cannot reach")
}
