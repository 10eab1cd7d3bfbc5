//! The states and the variables of other instances, as in `Alarm.armed` and `Door(1).uses`.
//!
//! An instance may read one that comes after it. So all instances are lowered once to learn their states
//! and their variables, and once more if any of them has read another.

use super::shape::Reference;
use super::{Checkpoint, Meaning, Scope, open};
use crate::formats::fam::mistakes::unknown;
use crate::formats::fam::tree::{Expression, Name};
use crate::formats::syntax::typing::{ANY_TYPE, Typed};
use crate::model::compose::{Component, Declaration, Operator, Term, Variable};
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
            let (variables, declarations) = (self.variables.clone(), self.declarations.clone());
            self.directory =
                Directory { is_wanted: true, components: components.into(), variables, declarations };
            self.rewind(before);
        }
        self.directory.is_wanted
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
        if self.directory.components.is_empty() {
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
            let feature = self.feature_called(&full).map(Meaning::Value);
            let instances = self.directory.components.iter().map(|component| component.name.as_str());
            return feature.ok_or_else(|| unknown("instance", &owner, instances).about(instance.span));
        };
        let Directory { components, variables, declarations, .. } = &self.directory;
        let state = components[at].states.iter().position(|state| *state == own);
        match (state, declarations.iter().find(|(declaration, _)| declaration.name == full)) {
            (Some(state), None) => Ok(Meaning::Value(is_in(&components[at], variables.len() + at, state))),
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

/// The condition that `component`, whose local state is in `slot`, is in a written `state`.
fn is_in(component: &Component, slot: usize, state: usize) -> Typed {
    let locals = (0..component.local_state_count()).filter(|&local| component.written_state(local) == state);
    let is = |local| Term::binary(Operator::Equal, Term::Variable(slot), Term::Value(local as i64));
    Typed::boolean(Term::joined(locals.map(is).collect(), Term::or).unwrap_or(Term::FALSE))
}
