//! A product's tests: each way through its template, with combinations of the test values.

use hashbrown::HashSet;

use super::{Call, Template, Value};
use crate::design::interaction::{Fragment, Operand, Operator, Step};
use crate::features::Expr;
use crate::features::covering::Covering;
use crate::text::{listed, nearest};
use crate::{Error, Limit, Limits, Result};

/// How test values are combined.
#[derive(Clone, Copy, Debug, Default)]
pub struct Combination {
    /// How many arguments meet in all of their values. With `None`, all do.
    pub strength: Option<usize>,
    /// The seed of the choices that a strength leaves.
    pub seed: u64,
}

/// One test.
#[derive(Debug)]
pub(crate) struct Case<'a> {
    /// The guards in words under which the diagram goes this way.
    pub guards: Vec<&'a str>,
    /// The builder and then the calls, each with its arguments.
    pub calls: Vec<(&'a Call, Vec<&'a Value>)>,
}

/// One way through some steps.
#[derive(Clone, Default)]
pub(super) struct Way<'a> {
    pub events: Vec<usize>,
    guards: Vec<&'a str>,
    /// Whether a `break` has cut off what follows.
    broken: bool,
}

fn check_size(tests: usize, calls: usize) -> Result<()> {
    Limit::TemplateTests.check(tests).and(Limit::TemplateCalls.check(calls))
}

/// Each way of `first`, and then each of `second`.
fn joined<'a>(first: Vec<Way<'a>>, second: &[Way<'a>]) -> Result<Vec<Way<'a>>> {
    let (mut all, mut calls) = (Vec::new(), 0);
    for mut way in first {
        for (at, next) in second.iter().enumerate() {
            let is_last = way.broken || at + 1 == second.len();
            let mut whole = if is_last { std::mem::take(&mut way) } else { way.clone() };
            if !whole.broken {
                whole.events.extend(&next.events);
                whole.guards.extend(&next.guards);
                whole.broken = next.broken;
            }
            calls += whole.events.len();
            all.push(whole);
            check_size(all.len(), calls)?;
            if is_last {
                break;
            }
        }
    }
    Ok(all)
}

fn ways(steps: &[Step]) -> Result<Vec<Way<'_>>> {
    let (mut ended, mut going, mut calls) = (Vec::new(), vec![Way::default()], 0);
    for step in steps {
        going = match step {
            Step::Message(event) => joined(going, &[Way { events: vec![*event], ..Way::default() }])?,
            Step::Fragment(fragment) => joined(going, &through(fragment)?)?,
            Step::Reference(_) => going,
        };
        for way in going.drain(..going.iter().take_while(|way| way.broken).count()) {
            Limit::TemplateCalls.spend(&mut calls, way.events.len())?;
            ended.push(way);
        }
    }
    ended.append(&mut going);
    Ok(ended)
}

/// The ways through an operand, which are none if its guard cannot hold.
fn taken(operand: &Operand) -> Result<Vec<Way<'_>>> {
    let mut all = if operand.guard.possible == Expr::False { Vec::new() } else { ways(&operand.steps)? };
    for way in all.iter_mut() {
        way.guards.splice(..0, operand.guard.text.as_deref());
    }
    Ok(all)
}

/// A loop makes its fewest rounds, but at least one, and all of them alike. Parallel operands follow each other.
fn through(fragment: &Fragment) -> Result<Vec<Way<'_>>> {
    let mut all = Vec::new();
    match fragment.operator {
        Operator::Alt | Operator::Opt | Operator::Break => {
            for operand in &fragment.operands {
                all.extend(taken(operand)?);
                Limit::TemplateTests.check(all.len())?;
            }
            for way in all.iter_mut() {
                way.broken = fragment.operator == Operator::Break;
            }
            if fragment.skipped() != Expr::False {
                all.push(Way::default());
            }
        }
        Operator::Loop { max: Some(0), .. } | Operator::Neg => {}
        Operator::Loop { min, .. } => {
            let (rounds, mut calls) = (min.max(1) as usize, 0);
            all = taken(&fragment.operands[0])?;
            for way in &mut all {
                let rounds = if std::mem::take(&mut way.broken) { 1 } else { rounds };
                calls += way.events.len() * rounds;
                Limit::TemplateCalls.check(calls)?;
                way.events = way.events.repeat(rounds);
            }
        }
        Operator::Par | Operator::Group | Operator::Critical => {
            all.push(Way::default());
            for operand in &fragment.operands {
                let mut own = taken(operand)?;
                for way in own.iter_mut() {
                    way.broken = false;
                }
                if operand.guard.certain == Expr::False {
                    own.push(Way::default());
                }
                all = joined(all, &own)?;
            }
        }
    }
    // A guard under which nothing is called says nothing about the test.
    for way in all.iter_mut().filter(|way| way.events.is_empty() && !way.broken) {
        way.guards.clear();
    }
    let mut seen = HashSet::new();
    all.retain(|way| seen.insert((way.events.clone(), way.broken)));
    Ok(if all.is_empty() { vec![Way::default()] } else { all })
}

impl Template {
    /// Fails if an argument has no test value. The message says `whose` values are meant.
    pub(crate) fn check_values(&self, whose: &str) -> Result<()> {
        if self.calls.is_empty() {
            return Ok(());
        }
        let calls = self.builder_and_calls();
        let arguments = calls.flat_map(|call| call.arguments.iter().map(move |argument| (call, argument)));
        let mut seen = HashSet::new();
        let mut missing = arguments.filter(|(call, argument)| {
            argument.values.is_empty() && seen.insert((&call.operation, &argument.name))
        });
        let Some((call, argument)) = missing.next() else { return Ok(()) };
        let others =
            listed(missing.map(|(call, argument)| format!("`{}({})`", call.operation, argument.name)), 8);
        let others = if others.is_empty() { others } else { format!(", nor for {others}") };
        let wanted = format!("{}({})", call.operation, argument.name);
        let near = nearest(&wanted, self.valued.iter().map(String::as_str).filter(|known| *known != wanted));
        let near = near.filter(|near| strsim::osa_distance(near, &wanted) <= 2);
        let hint = near.map(|near| format!("; there are values for `{near}`")).unwrap_or_default();
        Err(Error::input(format!("there is no test value for `{wanted}`{whose}{others}"))
            .with_help(format!("add a comment `refam: values {wanted}: 1, \"two\"`{hint}"))
            .at(call.location.clone()))
    }

    /// The distinct ways through a product's template that make a call.
    pub(super) fn ways(&self) -> Result<Vec<Way<'_>>> {
        let (mut all, mut seen) = (ways(&self.flow)?, HashSet::new());
        all.retain(|way| !way.events.is_empty() && seen.insert(way.events.clone()));
        Ok(all)
    }

    fn call(&self, event: usize) -> &Call {
        &self.calls[self.calls.partition_point(|call| call.event < event)]
    }

    /// The tests of a product's template. A call in a loop has the same values in each round.
    pub(crate) fn cases(&self, combination: Combination, limits: &Limits) -> Result<Vec<Case<'_>>> {
        self.check_values("")?;
        let (mut cases, mut size, mut parts) = (Vec::new(), 0, 0);
        let mut arrays = hashbrown::HashMap::new();
        for way in self.ways()? {
            limits.check()?;
            let mut events = way.events.clone();
            events.sort_unstable();
            events.dedup();
            let distinct: Vec<_> =
                [&self.builder].into_iter().chain(events.iter().map(|&event| self.call(event))).collect();
            let arguments = distinct.iter().flat_map(|call| &call.arguments);
            let sizes: Vec<_> =
                arguments.map(|argument| argument.values.len()).filter(|&size| size > 1).collect();
            if !arrays.contains_key(&sizes) {
                arrays.insert(sizes.clone(), rows(&sizes, combination, limits)?);
            }
            size += arrays[&sizes].len() * way.events.len();
            check_size(cases.len() + arrays[&sizes].len(), size)?;
            let calls = way.events.iter().map(|&event| self.call(event)).chain([&self.builder]);
            let each: usize = calls.map(|call| call.arguments.len() + call.conditions.len()).sum();
            Limit::TemplateParts.spend(&mut parts, arrays[&sizes].len() * each)?;
            for row in &arrays[&sizes] {
                let mut choices = row.iter().copied();
                let mut choose = |size| if size > 1 { choices.next().unwrap_or(0) } else { 0 };
                let values: Vec<Vec<_>> = distinct
                    .iter()
                    .map(|call| {
                        call.arguments.iter().map(|own| &own.values[choose(own.values.len())].item).collect()
                    })
                    .collect();
                let positions =
                    way.events.iter().map(|event| 1 + events.partition_point(|other| other < event));
                let calls = [0].into_iter().chain(positions).map(|at| (distinct[at], values[at].clone()));
                cases.push(Case { guards: way.guards.clone(), calls: calls.collect() });
            }
        }
        Ok(cases)
    }
}

/// Choices among so many values for each argument.
fn rows(sizes: &[usize], combination: Combination, limits: &Limits) -> Result<Vec<Vec<usize>>> {
    if let Some(strength) = combination.strength.filter(|&strength| strength < sizes.len()) {
        let mut covering = Covering::new(sizes.iter().copied());
        covering.seed = combination.seed;
        return covering.rows(strength, limits);
    }
    let count = sizes.iter().fold(1, |count: usize, size| count.saturating_mul(*size));
    Limit::TemplateTests.check(count)?;
    let row = |number: usize| {
        let mut weight = count;
        let digit = |size: &usize| {
            weight /= size;
            number / weight % size
        };
        sizes.iter().map(digit).collect()
    };
    Ok((0..count).map(row).collect())
}
