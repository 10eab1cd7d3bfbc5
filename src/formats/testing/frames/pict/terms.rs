//! What PICT's comparisons mean. They see a value's first name only, without a negative prefix.

use std::cmp::Ordering;

use super::Reader;
use super::number::number;
use crate::design::frames::{Parameters, Value};
use crate::features::Expr;
use crate::features::comparison::Comparison;
use crate::{Error, Limit, Location, Result};

#[derive(Clone, Debug)]
pub(super) enum Constant {
    Number(f64),
    /// In upper case, unless case matters.
    Text(String),
}

impl PartialOrd for Constant {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            // Otherwise no constraint could name the value `NaN`.
            (Self::Number(own), Self::Number(other)) if own.is_nan() && other.is_nan() => {
                Some(Ordering::Equal)
            }
            (Self::Number(own), Self::Number(other)) => own.partial_cmp(other),
            (Self::Text(own), Self::Text(other)) => own.partial_cmp(other),
            _ => None,
        }
    }
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl Constant {
    pub fn number(text: &str) -> Option<Self> {
        number(text).map(Self::Number)
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Compare(Comparison),
    Like,
}

impl Relation {
    fn holds(self, left: &Constant, right: &Constant) -> bool {
        match self {
            Self::Compare(comparison) => comparison.holds(left, right),
            Self::Like => {
                matches!((left, right), (Constant::Text(text), Constant::Text(pattern)) if is_like(text, pattern))
            }
        }
    }
}

/// In `pattern`, `*` is any characters and `?` is any one.
fn is_like(text: &str, pattern: &str) -> bool {
    let text: Vec<_> = text.chars().collect();
    // For each length, whether the pattern so far matches that much of the text.
    let mut matched: Vec<_> = (0..=text.len()).map(|length| length == 0).collect();
    for sign in pattern.chars() {
        if sign == '*' {
            (1..=text.len()).for_each(|length| matched[length] |= matched[length - 1]);
        } else {
            (0..text.len())
                .rev()
                .for_each(|at| matched[at + 1] = matched[at] && (sign == '?' || sign == text[at]));
            matched[0] = false;
        }
    }
    matched[text.len()]
}

/// Holds where `parameter` has one of the values that `chosen` marks.
fn among(parameter: usize, chosen: &[bool]) -> Expr {
    let marked = |mark| {
        Expr::any(
            (0..chosen.len()).filter(|&at| chosen[at] == mark).map(|at| Parameters::is((parameter, at))),
        )
    };
    if 2 * chosen.iter().filter(|&&mark| mark).count() <= chosen.len() {
        marked(true)
    } else {
        !marked(false)
    }
}

impl Reader<'_> {
    /// For each value, its names as constants. They are numbers if every first name is one.
    fn constants(&self, parameter: usize) -> Vec<Vec<Constant>> {
        fn bare(value: &Value, at: usize) -> &str {
            let name = &*value.names[at];
            name.strip_prefix(|_| value.is_negative).unwrap_or(name)
        }
        let values = &self.model.parameters[parameter].values;
        let is_numeric = values.iter().all(|value| Constant::number(bare(value, 0)).is_some());
        let constant = |name| {
            if is_numeric { Constant::number(name) } else { Some(Constant::Text(self.options.key(name))) }
        };
        values
            .iter()
            .map(|value| (0..value.names.len()).filter_map(|at| constant(bare(value, at))).collect())
            .collect()
    }

    fn mismatch(&self, parameter: usize, is_numeric: bool, other: &str) -> Error {
        let (kind, help) = match is_numeric {
            true => ("numbers", "compare it with a number, which has no quotes"),
            false => {
                ("text", "compare it with text in double quotes; it is numeric only if all its values are")
            }
        };
        let name = &self.model.parameters[parameter].name;
        Error::input(format!("the values of [{name}] are {kind}, and cannot be compared with {other}"))
            .with_help(help)
    }

    fn warn_of_aliases(&mut self, parameter: usize, value: usize, here: &Location) {
        let parameter = &self.model.parameters[parameter];
        let names = parameter.values[value].names.join(&self.options.alias_separator.to_string());
        let message = format!(
            "the constraint only sees the first name of `{names}` in [{}], so a frame with another may break it; make them separate values",
            parameter.name
        );
        self.warn(message, here);
    }

    /// Holds where `parameter` is in `relation` to one of `others`, each with its spelling.
    pub(super) fn compare(
        &mut self,
        parameter: usize,
        relation: Relation,
        others: &[(Constant, String)],
        here: &Location,
    ) -> Result<Expr> {
        let values = self.constants(parameter);
        let is_numeric = values[0][0].is_number();
        // Comparing is far cheaper than storing. A pattern is compared with each start of a text.
        let length = |constant: &Constant| match constant {
            Constant::Text(text) if relation == Relation::Like => text.len(),
            _ => 1,
        };
        let lengths = [
            values.iter().flatten().map(length).sum::<usize>(),
            others.iter().map(|own| length(&own.0)).sum(),
        ];
        Limit::ModelSize.spend(&mut self.size, values.len() + lengths[0].saturating_mul(lengths[1]) / 100)?;
        if let Some((_, other)) = others
            .iter()
            .find(|(other, _)| other.is_number() != is_numeric || is_numeric && relation == Relation::Like)
        {
            return Err(self.mismatch(
                parameter,
                is_numeric,
                if relation == Relation::Like { "a pattern" } else { other },
            ));
        }
        let holds = |name: &Constant| others.iter().any(|(other, _)| relation.holds(name, other));
        if matches!(relation, Relation::Compare(Comparison::Equal | Comparison::Unequal)) {
            for (other, written) in
                others.iter().filter(|(other, _)| values.iter().all(|names| names[0] != *other))
            {
                let cause = match values.iter().flatten().any(|name| name == other) {
                    true => "a constraint only sees the first name of a value",
                    false => "it has no such value",
                };
                self.warn(
                    format!("[{}] is never {written}: {cause}", self.model.parameters[parameter].name),
                    here,
                );
            }
        } else if let Some(value) =
            values.iter().position(|names| names.iter().any(|name| holds(name) != holds(&names[0])))
        {
            self.warn_of_aliases(parameter, value, here);
        }
        Ok(among(parameter, &values.iter().map(|names| holds(&names[0])).collect::<Vec<_>>()))
    }

    /// Holds where the parameter `left` is in `relation` to the parameter `right`.
    pub(super) fn relate(
        &mut self,
        left: usize,
        relation: Relation,
        right: usize,
        here: &Location,
    ) -> Result<Expr> {
        const MAX_PAIRS: usize = 1_000_000;
        let (lefts, rights) = (self.constants(left), self.constants(right));
        if lefts[0][0].is_number() != rights[0][0].is_number() {
            return Err(self.mismatch(
                left,
                lefts[0][0].is_number(),
                &format!("[{}]", self.model.parameters[right].name),
            ));
        }
        if lefts.len() * rights.len() > MAX_PAIRS {
            return Err(Error::input("the two parameters have more than a million pairs of values")
                .with_help("keep one value of each kind"));
        }
        Limit::ModelSize.spend(&mut self.size, lefts.len() * rights.len())?;
        let (mut cases, mut misleading) = (Vec::new(), None);
        for (at, own) in lefts.iter().enumerate() {
            let chosen: Vec<_> = rights.iter().map(|other| relation.holds(&own[0], &other[0])).collect();
            let differs = |&other: &usize| {
                own.iter()
                    .any(|own| rights[other].iter().any(|name| relation.holds(own, name) != chosen[other]))
            };
            let culprit = |other| if own.len() > 1 { (left, at) } else { (right, other) };
            misleading = misleading.or_else(|| (0..rights.len()).find(differs).map(culprit));
            cases.push(Parameters::is((left, at)).implies(among(right, &chosen)));
        }
        if let Some((parameter, value)) = misleading {
            self.warn_of_aliases(parameter, value, here);
        }
        Ok(Expr::all(cases))
    }

    /// Holds where `parameter`, or with `None` any parameter but a result, has a negative value.
    pub(super) fn negative(&mut self, parameter: Option<usize>) -> Result<Expr> {
        let mut settings = Vec::new();
        let inputs = (0..self.model.parameters.len()).filter(|&at| !self.model.parameters[at].is_result);
        for at in parameter.map_or_else(|| inputs.collect(), |at| vec![at]) {
            let values = &self.model.parameters[at].values;
            Limit::ModelSize.spend(&mut self.size, values.len())?;
            settings.extend(
                (0..values.len()).filter(|&value| values[value].is_negative).map(|value| (at, value)),
            );
        }
        Ok(Expr::any(settings.into_iter().map(Parameters::is)))
    }
}
