//! `else`: a rule that applies where none of its *rivals* does.
//!
//! Those are the rules of other transitions that have its source and its action, and are no `else` that comes
//! after it. The arguments of an input are part of its action. Those of an output are not, since the system
//! chooses them.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::{Network, Operator, Rule, Term};
use crate::features::Expr;
use crate::model::{Action, OriginId};
use crate::{Error, Limit, Result};

impl Network {
    /// Gives each `else` among the rules from `first` on its rivals, and the condition that none applies.
    /// `operands` counts the size of all such conditions.
    pub fn settle_elses(&mut self, first: usize, operands: &mut usize) -> Result<()> {
        let elses = Vec::from_iter((first..self.rules.len()).filter(|&at| self.rules[at].rivals.is_some()));
        if elses.is_empty() {
            return Ok(());
        }
        // Rules with different constants for their arguments are no rivals, and there may be very many.
        let names = Vec::from_iter(self.channels.iter().map(|name| Action::new(name)));
        let action_of = |rule: &Rule| {
            // In a label that is just text, the arguments are part of the channel's name.
            let name = &names[rule.channel];
            (rule.source, rule.listens(), if rule.listens() { name.identity() } else { name.gate() })
        };
        let fixed_arguments = |rule: &Rule| rule.constant_arguments().filter(|_| rule.listens());
        let mut by_action = HashMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (at, rule) in self.rules.iter().enumerate().skip(first) {
            by_action.entry(action_of(rule)).or_default().entry(fixed_arguments(rule)).or_default().push(at);
        }
        for at in elses {
            let (rules, rule) = (&self.rules, &self.rules[at]);
            let by_arguments = &by_action[&action_of(rule)];
            let mut rivals: Vec<usize> = match fixed_arguments(rule) {
                None => by_arguments.values().flatten().copied().collect(),
                own => [own, None].iter().filter_map(|it| by_arguments.get(it)).flatten().copied().collect(),
            };
            rivals.retain(|&rival| {
                rules[rival].origin != rule.origin && (rules[rival].rivals.is_none() || rival < at)
            });
            // The `when` of an `else` may rely on the others not applying, so it is evaluated after them.
            rivals.sort_unstable_by_key(|&rival| (rules[rival].rivals.is_some(), rival));
            rivals.iter().try_for_each(|&rival| self.check_some_is_left(&rules[rival], rule))?;
            let none_applies = self.none_applies(rivals.iter().map(|&rival| &rules[rival]), rule);
            Limit::Expansion.spend(operands, rivals.len() + none_applies.subterms().count())?;
            let rule = &mut self.rules[at];
            rule.conjuncts.insert(0, none_applies);
            rule.rivals = Some(rivals);
            rule.join_conjuncts();
        }
        Ok(())
    }

    /// The transitions with an `else` that has no rival for any argument, among the rules from `first` on.
    pub fn elses_without_rivals(&self, first: usize) -> Vec<OriginId> {
        let elses = self.rules[first..].iter().filter_map(|rule| Some((rule.origin?, rule.rivals.as_ref()?)));
        let elses = Vec::from_iter(elses);
        let by_origin = elses.chunk_by(|first, next| first.0 == next.0);
        by_origin.filter(|own| own.iter().all(|(_, rivals)| rivals.is_empty())).map(|own| own[0].0).collect()
    }

    /// What the `else` of `rule` stands for: none of its `rivals` applies, by product and by data.
    ///
    /// Where a rival is an `else` itself, that part of its condition is left out. It is only false where
    /// another rival applies.
    pub(super) fn none_applies<'r>(&self, rivals: impl IntoIterator<Item = &'r Rule>, rule: &Rule) -> Term {
        let applies = |rival: &Rule| {
            let own = rival.conjuncts.iter().skip(usize::from(rival.rivals.is_some())).cloned();
            let arguments = rival.arguments.iter().zip(&rule.arguments).filter(|_| rule.listens());
            let are_equal =
                arguments.map(|(own, other)| Term::binary(Operator::Equal, own.0.clone(), other.0.clone()));
            let parts = [Term::guard(self.guard_of(rival).clone())].into_iter().chain(own).chain(are_equal);
            Term::joined(parts.collect(), Term::and).unwrap_or(Term::TRUE)
        };
        let any = Term::joined(rivals.into_iter().map(applies).collect(), Term::or);
        any.unwrap_or(Term::FALSE).negated().folded()
    }

    pub(super) fn guard_of(&self, rule: &Rule) -> &Expr {
        rule.origin.map_or(&Expr::True, |origin| &self.written[origin.index()].1.guard)
    }

    /// Fails if `rival` is a bare `else` for the action of `rule`. The author cannot have meant that.
    fn check_some_is_left(&self, rival: &Rule, rule: &Rule) -> Result<()> {
        let is_bare =
            rival.rivals.is_some() && rival.conjuncts.len() == 1 && *self.guard_of(rival) == Expr::True;
        let has_other_arguments =
            rival.arguments.iter().zip(&rule.arguments).any(|(own, other)| own.0 != other.0);
        let places = [rival, rule].map(|it| it.origin.map(|origin| &self.written[origin.index()].0));
        match places {
            [Some(first), Some(second)] if is_bare && !(rule.listens() && has_other_arguments) => {
                Err(Error::input(format!(
                    "this `else` can never apply, since the one at {first} takes all that is left"
                ))
                .with_help("give the first a guard or a `when`, or remove one")
                .at(second.clone()))
            }
            _ => Ok(()),
        }
    }
}
