//! Which arguments an action can have, as far as the text of a network tells. A name that the user gives
//! is held against that, so a slip in an argument is noticed without exploring.

use super::{Domain, Network, Place, Role, Rule, Term};
use crate::distinct::once_each;
use crate::model::property::Pattern;
use crate::model::{Action, ActionKind};
use crate::tuning;

/// The action of a rule, with the values that each of its arguments may take.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    channel: String,
    kind: ActionKind,
    arguments: Vec<Domain>,
}

impl Network {
    pub(super) fn signature(&self, rule: &Rule) -> Signature {
        let values = |(term, domain): &(Term, Domain)| match (term, domain) {
            (_, Domain::Bool) => Domain::Bool,
            (&Term::Variable(variable), _) => self.variables[variable].domain.clone(),
            // The last of an array or a queue has the type of all its items.
            (Term::Element(place), Domain::Range(..)) if !self.holds_lengths(place) => {
                self.variables[place.among.end - 1].domain.clone()
            }
            (&Term::Value(value), Domain::Range(..)) => Domain::Range(value, value),
            (&Term::Value(value), Domain::Symbols(_)) => Domain::Symbols([value].into()),
            (_, Domain::Range(..)) => Domain::INTEGERS,
            (_, Domain::Symbols(all)) => Domain::Symbols(once_each(all.iter().copied()).collect()),
        };
        let arguments = rule.arguments.iter().map(values).collect();
        Signature { channel: self.channels[rule.channel].clone(), kind: rule.kind, arguments }
    }

    /// Whether `place` may be the length of a queue, as it may in an array of queues.
    fn holds_lengths(&self, place: &Place) -> bool {
        self.variables[place.among.clone()].iter().any(|variable| variable.role == Role::Length)
    }
}

impl Signature {
    pub fn admits(&self, action: &Action, symbols: &[String]) -> bool {
        let after_channel = action.name().strip_prefix(&self.channel);
        let Some(list) = after_channel.and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')')) else {
            return false;
        };
        let is_value = |(text, domain)| is_value_of(domain, text, symbols);
        action.kind() == self.kind
            && list.split(',').count() == self.arguments.len()
            && list.split(',').map(str::trim).zip(&self.arguments).all(is_value)
    }

    pub fn may_match(&self, pattern: &Pattern, symbols: &[String]) -> bool {
        let fits = |(text, domain): (&Option<String>, _)| {
            text.as_ref().is_none_or(|text| is_value_of(domain, text, symbols))
        };
        match &pattern.arguments {
            Some(wanted) => {
                pattern.has_head(&self.channel, self.kind)
                    && wanted.len() == self.arguments.len()
                    && wanted.iter().zip(&self.arguments).all(fits)
            }
            None => ["", self.kind.mark()]
                .iter()
                .any(|mark| self.admits(&Action::new(&[pattern.head.label(), mark].concat()), symbols)),
        }
    }

    /// The same with another name.
    pub fn called(self, name: &str) -> Self {
        Self { channel: name.into(), ..self }
    }

    /// Some of the lists of arguments that it admits: all if they are few. One number stands for a long range.
    pub fn example_values(&self) -> Vec<Vec<i64>> {
        let mut lists = vec![Vec::new()];
        for domain in &self.arguments {
            let (low, high) = domain.bounds();
            let values = domain.values(tuning::EXAMPLES_OF_AN_ACTION).unwrap_or(vec![0.clamp(low, high)]);
            let longer =
                lists.iter().flat_map(|list| values.iter().map(move |&value| [&list[..], &[value]].concat()));
            lists = longer.take(tuning::EXAMPLES_OF_AN_ACTION).collect();
        }
        lists
    }

    /// The actions with those arguments.
    pub fn examples(&self, symbols: &[String]) -> Vec<Action> {
        let action = |values: Vec<i64>| {
            let shown = self.arguments.iter().zip(values).map(|(domain, value)| domain.show(value, symbols));
            let list = Vec::from_iter(shown).join(",");
            let list = if self.arguments.is_empty() { list } else { format!("({list})") };
            Action::new(&[&self.channel, &list, self.kind.mark()].concat())
        };
        self.example_values().into_iter().map(action).collect()
    }
}

fn is_value_of(domain: &Domain, text: &str, symbols: &[String]) -> bool {
    match domain {
        Domain::Bool => text == "true" || text == "false",
        Domain::Range(..) => {
            text.parse().is_ok_and(|value: i64| domain.contains(value) && value.to_string() == text)
        }
        Domain::Symbols(all) => all.iter().any(|&value| symbols[value as usize] == text),
    }
}
