//! The states and the variables of other instances, as in `Alarm.armed` and `Door(1).uses`.
//!
//! An instance may read one that comes after it. So all instances are lowered once to learn their states
//! and their variables, and once more if any of them has read another.

use super::shape::Reference;
use super::variables::is_member;
use super::{Checkpoint, Meaning, Scope, open};
use crate::formats::fam::mistakes::unknown;
use crate::formats::fam::tree::{Expression, Name, Operand};
use crate::formats::syntax::expression::{Infix, Kind};
use crate::formats::syntax::typing::{ANY_TYPE, Environment, Typed};
use crate::model::compose::{Component, Declaration, Domain, Operator, Term, Variable};
use crate::{Error, Result};

/// The slot that stands for a member in a term, until the directory is filled.
pub(super) const UNRESOLVED: usize = usize::MAX - 2;

/// What the first lowering has found.
#[derive(Default)]
pub(super) struct Directory {
    is_wanted: bool,
    /// Empty until then.
    components: Vec<Component>,
    variables: Vec<Variable>,
    declarations: Vec<(Declaration, Reference)>,
}

impl<'a> Scope<'a> {
    /// Whether the instances must be lowered again. If so, learns the `components` and their variables, and
    /// goes back to `before` them.
    pub fn resolve_members(&mut self, components: &[Component], before: Checkpoint) -> bool {
        if self.directory.is_wanted {
            self.set_directory(components);
            self.rewind(before);
        }
        self.directory.is_wanted
    }

    /// Learns the `components` of a finished network, whose variables the scope has.
    pub(super) fn set_directory(&mut self, components: &[Component]) {
        let (variables, declarations) = (self.variables.clone(), self.declarations.clone());
        self.directory =
            Directory { is_wanted: true, components: components.into(), variables, declarations };
    }

    /// The variable in a slot, even if it belongs to an instance that comes later.
    pub(super) fn variable_at(&self, slot: usize) -> Option<&Variable> {
        self.variables.get(slot).or(self.directory.variables.get(slot))
    }

    pub(super) fn member(
        &mut self,
        instance: &Name,
        arguments: &[Expression],
        member: &Name,
    ) -> Result<Meaning<'a>> {
        let (mut owner, own) = (self.spelling(instance)?, self.spelling(member)?);
        let values = arguments.iter().map(|argument| self.constant(argument)).collect::<Result<Vec<_>>>()?;
        if self.directory.components.is_empty() && self.observed.is_none() {
            self.directory.is_wanted = true;
            self.renamings.renamed(&format!("{owner}.{own}"));
            return Ok(Meaning::Value(Typed { term: Term::Variable(UNRESOLVED), domain: ANY_TYPE }));
        }
        match values.iter().map(|value| self.show(value)).collect::<Option<Vec<_>>>() {
            Some(shown) if shown.is_empty() => {}
            Some(shown) => owner = format!("{owner}({})", shown.join(",")),
            None => return Ok(Meaning::Value(open(ANY_TYPE))),
        }
        let full = format!("{owner}.{own}");
        let Some(at) = self.directory.components.iter().position(|component| component.name == owner) else {
            let feature =
                self.feature_called(&full).or_else(|| self.observed_value(&full)).map(Meaning::Value);
            if feature.is_none()
                && let Some(error) = self.unknown_observed_member(&owner, &own)
            {
                return Err(error);
            }
            let instances = self.directory.components.iter().map(|component| component.name.as_str());
            return feature.ok_or_else(|| unknown("instance", &owner, instances).about(instance.span));
        };
        if let Some(term) = self.observed.as_ref().and_then(|it| it.model.network()?.in_state_with(at, &own))
        {
            return Ok(Meaning::Value(Typed::boolean(term)));
        }
        let Directory { components, variables, declarations, .. } = &self.directory;
        let state = components[at].states.iter().position(|state| *state == own);
        match (state, declarations.iter().find(|(declaration, _)| declaration.name == full)) {
            (Some(state), None) => {
                Ok(Meaning::Value(Typed::boolean(components[at].is_in(variables.len() + at, state))))
            }
            (None, Some((_, reference))) => Ok(Meaning::Variable(reference.clone())),
            (Some(_), Some(_)) => {
                Err(Error::input(format!("`{owner}` has both a state and a variable `{own}`"))
                    .with_help("rename one of them"))
            }
            (None, None) => {
                let owned =
                    declarations.iter().filter_map(|(it, _)| it.name.strip_prefix(&owner)?.strip_prefix('.'));
                let known = components[at].states.iter().map(String::as_str).chain(owned);
                let message = format!("unknown state or variable `{own}` of `{owner}`");
                let mut error = unknown("state", &own, known).with_message(message).about(member.span);
                if components[at].states.iter().any(|state| state.contains(", ")) {
                    error = error.with_help("a file with data was explored to become this instance; `import` it to read its parts");
                }
                Err(error)
            }
        }
    }
}

impl Scope<'_> {
    /// `Lamp.mode == eco`, where only that component declares the value. `None` for any other expression.
    pub(super) fn comparison_with_local_value(&mut self, expression: &Expression) -> Result<Option<Typed>> {
        let Kind::Binary(Infix::Other(operator @ (Operator::Equal | Operator::NotEqual)), operands) =
            &expression.kind
        else {
            return Ok(None);
        };
        for (variable, value) in [(&operands[0], &operands[1]), (&operands[1], &operands[0])] {
            let Kind::Atom(Operand::Name(name) | Operand::Quoted(name)) = &value.kind else { continue };
            let (name, is_quoted) =
                (self.spelling(name)?, matches!(value.kind, Kind::Atom(Operand::Quoted(_))));
            let is_number = !is_quoted && name.starts_with(|c: char| c.is_ascii_digit());
            if is_number || !is_quoted && self.declared_meaning(&name).is_some() {
                continue;
            }
            // GraphWalker's texts have their quotes.
            let symbol = self.symbols.get(&name).or(self.symbols.get(&format!("\"{name}\"")));
            let may_be_unresolved = self.directory.components.is_empty() && self.observed.is_none();
            let is_readable = reads_member(variable) || self.observed.is_some();
            if !is_readable
                || symbol.is_none() && !may_be_unresolved
                || !matches!(variable.kind, Kind::Atom(_))
            {
                continue;
            }
            let Ok(Typed { term, domain }) = self.value(variable) else { continue };
            match (symbol, &domain) {
                (_, &ANY_TYPE) if self.feature_called(&name).is_none() => {
                    return Ok(Some(Typed::boolean(term)));
                }
                (Some(symbol), Domain::Symbols(_)) => {
                    self.check_comparable(&domain, &Domain::Symbols([symbol].into()))?;
                    return Ok(Some(Typed::boolean(Term::binary(*operator, term, Term::Value(symbol)))));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Whether `expression` is a variable of a named instance, a part of one, or the head of such a queue.
fn reads_member(expression: &Expression) -> bool {
    match &expression.kind {
        Kind::Atom(Operand::Call(function, arguments)) => {
            function.text == "head" && arguments.iter().all(is_member)
        }
        _ => is_member(expression),
    }
}
