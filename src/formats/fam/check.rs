//! Checking the names and types in a component, once, whether or not it has an instance.
//!
//! Its parameters have no declared types, so they are open here. What depends on them, such as
//! whether there is a feature `door{i}`, can only be judged when an instance is lowered.

use super::document::Component;
use super::effect::effects;
use super::instances::Instances;
use super::lexer::Line;
use super::scope::{Renamings, Scope, open};
use super::states::StateLines;
use super::tree::{Member, Name};
use crate::Result;
use crate::formats::syntax::typing::ANY_TYPE;

/// Notes the mistakes of `component` in the scope.
pub(super) fn check<'a>(
    component: &'a Component<'a>,
    instances: &[Instances],
    scope: &mut Scope<'a>,
) -> Result<()> {
    let own = instances.iter().filter(|instances| instances.component.name() == component.name());
    // The names that some instance renames need not be features as they are written.
    scope.renamings.pairs =
        own.flat_map(|it| &it.renamings).map(|renaming| (renaming.old.clone(), None)).collect();
    let checked = scope.nested(|scope| {
        let (lines, states) = Default::default();
        Checker { component, scope, lines, states, knows_all_states: true }.run()
    });
    scope.renamings = Renamings::default();
    checked
}

struct Checker<'a, 's> {
    component: &'a Component<'a>,
    scope: &'s mut Scope<'a>,
    lines: StateLines<'a>,
    states: Vec<String>,
    knows_all_states: bool,
}

impl<'a> Checker<'a, '_> {
    fn run(mut self) -> Result<()> {
        let Component { line, header, body, .. } = self.component;
        let bound =
            header.parameters.iter().try_for_each(|parameter| self.scope.bind(parameter, open(ANY_TYPE)));
        let checked = bound.and_then(|()| self.scope.guard(header.presence.as_ref()));
        self.scope.mistakes.checked(line, checked)?;
        for (line, member) in body {
            let checked = self.member(line, member);
            self.scope.mistakes.checked(line, checked)?;
        }
        // A `final` line with no state beside it gets a better message when it is lowered.
        if self.knows_all_states && !self.states.is_empty() {
            self.states.sort_unstable();
            self.states.dedup();
            self.lines.finals_among(&self.states, &mut self.scope.mistakes)?;
        }
        Ok(())
    }

    fn member(&mut self, line: &Line<'a>, member: &Member<'a>) -> Result<()> {
        match member {
            Member::Declaration(declaration) => {
                self.scope.declare(declaration, &format!("{}.", self.component.name()), &line.here)?;
                self.scope.check_function(declaration)
            }
            Member::Initial(state) => {
                self.states(&[state])?;
                self.lines.set_initial(line, state.text.to_string())
            }
            Member::Final(statement) => {
                self.knows_all_states &= statement.states.iter().all(|state| state.holes.is_empty());
                let when = self.scope.guard(statement.guard.as_ref())?;
                self.lines.add_final(line, statement, &when, self.scope)
            }
            Member::Transition(transition) => {
                self.states(&[&transition.source, &transition.target])?;
                for label in std::iter::once(&transition.step.label).chain(&transition.step.reply) {
                    self.scope.spelling(&label.name)?;
                }
                self.scope.guard(transition.step.guard.as_ref())?;
                effects(&transition.step, self.scope, |domain| Ok(vec![open(domain.clone())])).map(drop)
            }
        }
    }

    fn states(&mut self, states: &[&Name]) -> Result<()> {
        self.knows_all_states &= states.iter().all(|state| state.holes.is_empty());
        for state in states {
            self.states.push(self.scope.spelling(state)?);
        }
        Ok(())
    }
}
