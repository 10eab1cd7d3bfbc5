//! The meaning of types and of constants.

use super::{Meaning, OPEN, Scope, is_open, open};
use crate::formats::fam::tree::{Expression, Name, Values, ValuesKind};
use crate::formats::syntax::typing::{ANY_TYPE, Environment, Typed};
use crate::model::compose::{Domain, Term};
use crate::{Error, Limit, Result};

const TYPE_HELP: &str = "a type is `bool`, a range such as `0..3`, or `{red, green}`";

/// What [`Values`] turn out to be.
enum Set {
    Type(Domain),
    Single(Typed),
}

/// Each value of `domain`, as a constant. A range with an open bound has just one, which is open.
pub(in crate::formats::fam) fn members(domain: &Domain) -> Result<Vec<Typed>> {
    if [ANY_TYPE, Domain::INTEGERS].contains(domain) {
        return Ok(vec![open(domain.clone())]);
    }
    let values = domain.values(Limit::Choices.most()).ok_or_else(|| Limit::Choices.reached())?;
    Ok(values.into_iter().map(|value| Typed { term: Term::Value(value), domain: domain.clone() }).collect())
}

impl Scope<'_> {
    pub fn domain(&mut self, values: &Values) -> Result<Domain> {
        let wrong = |message: &str| Err(Error::input(message).with_help(TYPE_HELP).about(values.span));
        if values.span.eq_ignore_ascii_case("int") && !self.meanings.contains_key(values.span) {
            return wrong("integers need bounds");
        }
        match self.set(values)? {
            Set::Type(domain) => Ok(domain),
            Set::Single(_) => wrong(&format!("expected a type, found `{}`", values.span)),
        }
    }

    /// For each argument of an instance that `written` stands for, the values that it can have.
    pub fn choices(&mut self, written: &Values) -> Result<Vec<Vec<Typed>>> {
        let ValuesKind::Name(name) = &written.kind else { return Ok(vec![self.values(written)?]) };
        let choices = self.spellings(name)?.into_iter().map(|spelling| self.set_named(&spelling)?.values());
        choices.collect::<Result<_>>().map_err(|error| error.about(name.span))
    }

    /// The values that a hole or an argument stands for.
    pub(super) fn values(&mut self, written: &Values) -> Result<Vec<Typed>> {
        self.set(written)?.values()
    }

    fn set(&mut self, values: &Values) -> Result<Set> {
        let set = match &values.kind {
            ValuesKind::Bool => Ok(Set::Type(Domain::Bool)),
            ValuesKind::Enumeration(names) => self.enumeration(names).map(Set::Type),
            ValuesKind::Range(bounds) => self.range(bounds).map(Set::Type),
            ValuesKind::Name(name) => self.spelling(name).and_then(|name| self.set_named(&name)),
            ValuesKind::Value(value) => self.constant(value).map(Set::Single),
        };
        set.map_err(|error| error.about(values.span))
    }

    fn set_named(&mut self, name: &str) -> Result<Set> {
        match self.meaning(name)? {
            Meaning::Type(shape) if shape.is_scalar() => Ok(Set::Type(shape.domain)),
            Meaning::Type(_) => {
                Err(Error::input(format!("`{name}` is an array or a queue, which only a variable can be"))
                    .with_help(TYPE_HELP))
            }
            Meaning::Open => Ok(Set::Type(ANY_TYPE)),
            meaning => {
                let value = self.value_of(meaning, name)?;
                self.evaluated(value).map(Set::Single)
            }
        }
    }

    fn enumeration(&mut self, names: &[Name]) -> Result<Domain> {
        let (mut values, mut is_known) = (Vec::new(), true);
        for name in names {
            for spelling in self.spellings(name)? {
                is_known &= !is_open(name, &spelling);
                values.push(self.symbol(spelling).map_err(|error| error.about(name.span))?);
            }
        }
        values.dedup();
        Ok(if is_known { Domain::Symbols(values.into()) } else { ANY_TYPE })
    }

    fn range(&mut self, [low, high]: &[Expression; 2]) -> Result<Domain> {
        let mut bound =
            |bound| self.constant(bound)?.require(&Domain::INTEGERS).map_err(|error| error.about(bound.span));
        match (bound(low)?, bound(high)?) {
            (Term::Value(low), Term::Value(high)) if low > high => {
                Err(Error::input(format!("the range {low}..{high} is empty"))
                    .with_help("write the smaller bound first"))
            }
            (Term::Value(low), Term::Value(high)) => Ok(Domain::Range(low, high)),
            _ => Ok(Domain::INTEGERS),
        }
    }

    pub(super) fn constant(&mut self, expression: &Expression) -> Result<Typed> {
        let value = self.value(expression)?;
        self.evaluated(value).map_err(|error| error.about(expression.span))
    }

    fn evaluated(&self, Typed { term, domain }: Typed) -> Result<Typed> {
        let variables = term.variables();
        if let Some(&slot) = variables.iter().find(|&&slot| slot != OPEN) {
            let found = match self.variables.get(slot) {
                Some(variable) => format!("the variable `{}`", variable.name),
                None => "the state of a component".into(),
            };
            return Err(Error::input(format!("expected a constant, found {found}"))
                .with_help("use numbers, and names from `const` lines"));
        }
        if let Some(feature) = term.guards().next() {
            return Err(Error::input(format!("expected a constant, found the feature `{feature}`"))
                .with_help(
                    "sizes and first values are the same in all products; for a bound that differs, \
                    write `def limit = Large ? 4 : 2`, and use that after `when`",
                ));
        }
        Ok(if variables.is_empty() {
            Typed { term: Term::Value(term.evaluate(&[])?), domain }
        } else {
            open(domain)
        })
    }
}

impl Set {
    fn values(self) -> Result<Vec<Typed>> {
        match self {
            Self::Type(domain) => members(&domain),
            Self::Single(value) => Ok(vec![value]),
        }
    }
}
