//! Terms, evaluated in all states and products at once.
//!
//! The value of a term is a list of *cases*: each value that it can have, with the states in which it has that
//! value. That is simple, and quick for the small ranges that models have.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::diagrams::States;
use super::encoding::{Encoding, SlotLevels, Time};
use crate::Result;
use crate::model::commands::Slot;
use crate::model::compose::{Operator, Term, UNSET};

/// Ascending values, with sets of states that are not empty and do not overlap.
pub(super) type Cases = Arc<[(i64, States)]>;

/// The slots whose values differ from those before the step.
pub(super) type Changes = HashMap<usize, Cases>;

/// The slots of one model, as sets of states.
pub(super) struct Slots {
    pub encoding: Arc<Encoding>,
    pub levels: SlotLevels,
    /// By slot, and then by time.
    cases: Vec<[Cases; 3]>,
}

impl Slots {
    pub fn new(encoding: Arc<Encoding>, levels: SlotLevels, slots: &[Slot]) -> Result<Self> {
        let cases_at = |slot: usize, time| -> Result<Cases> {
            // The codes of one more bit are made from those of the bits below it.
            let mut codes = vec![encoding.diagrams.constant(true)];
            for level in levels.of(slot, time).rev() {
                let bit = encoding.diagrams.variable(level)?;
                let longer =
                    codes.iter().map(|code| code.minus(&bit)).chain(codes.iter().map(|code| code.and(&bit)));
                codes = longer.take(slots[slot].values.len()).collect::<Result<_>>()?;
            }
            Ok(slots[slot].values.iter().copied().zip(codes).collect())
        };
        let of_slot = |slot| {
            Ok([cases_at(slot, Time::Before)?, cases_at(slot, Time::After)?, cases_at(slot, Time::Later)?])
        };
        let cases = (0..slots.len()).map(of_slot).collect::<Result<_>>()?;
        Ok(Self { encoding, levels, cases })
    }

    pub fn len(&self) -> usize {
        self.cases.len()
    }

    pub fn cases(&self, slot: usize, time: Time) -> &Cases {
        &self.cases[slot][time as usize]
    }

    /// Where `slot` has `value`. `None` if it cannot.
    pub fn having(&self, slot: usize, time: Time, value: i64) -> Option<&States> {
        with_value(self.cases(slot, time), value)
    }

    /// The cube of the variables of `slots`.
    pub fn variables(&self, slots: impl IntoIterator<Item = usize>, time: Time) -> Result<States> {
        let levels = slots.into_iter().flat_map(|slot| self.levels.of(slot, time));
        self.encoding.diagrams.cube(levels.map(|level| (level, true)))
    }

    /// Where each of `slots` has the same value at both `times`.
    pub fn unchanged(&self, slots: impl IntoIterator<Item = usize>, times: [Time; 2]) -> Result<States> {
        let diagrams = &self.encoding.diagrams;
        let pairs = slots
            .into_iter()
            .flat_map(|slot| self.levels.of(slot, times[0]).zip(self.levels.of(slot, times[1])));
        let bits = pairs.map(|(first, second)| diagrams.variable(first)?.iff(&diagrams.variable(second)?));
        diagrams.all(bits.collect::<Result<Vec<_>>>()?)
    }
}

fn with_value(cases: &Cases, value: i64) -> Option<&States> {
    cases.binary_search_by_key(&value, |case| case.0).ok().map(|at| &cases[at].1)
}

/// A term's cases, and the states in which it goes wrong. Those are in no case.
pub(super) struct Value {
    pub cases: Cases,
    pub wrong: States,
}

/// Evaluates terms after some `changes`.
pub(super) struct Evaluator<'a> {
    pub slots: &'a Slots,
    pub changes: &'a Changes,
}

/// Collects the cases of a value. One value may come many times.
#[derive(Default)]
struct Collector {
    cases: BTreeMap<i64, Vec<States>>,
    wrong: Vec<States>,
}

impl Collector {
    fn add(&mut self, value: Option<i64>, states: States) {
        match value {
            _ if states.is_empty() => {}
            Some(value) => self.cases.entry(value).or_default().push(states),
            None => self.wrong.push(states),
        }
    }

    /// Adds what `value` is in `states`.
    fn add_within(&mut self, value: &Value, states: &States) -> Result<()> {
        for (number, own) in value.cases.iter() {
            self.add(Some(*number), own.and(states)?);
        }
        self.add(None, value.wrong.and(states)?);
        Ok(())
    }

    fn finish(self, encoding: &Encoding) -> Result<Value> {
        let cases = self.cases.into_iter().map(|(value, sets)| Ok((value, encoding.diagrams.any(sets)?)));
        Ok(Value { cases: cases.collect::<Result<_>>()?, wrong: encoding.diagrams.any(self.wrong)? })
    }
}

impl Evaluator<'_> {
    /// Where `term` holds, and where it goes wrong.
    pub fn truth(&self, term: &Term) -> Result<[States; 2]> {
        let Value { cases, wrong } = self.value(term)?;
        let holding = cases.iter().filter(|case| case.0 != 0).map(|case| case.1.clone());
        Ok([self.slots.encoding.diagrams.any(holding)?, wrong])
    }

    pub fn value(&self, term: &Term) -> Result<Value> {
        let encoding = &*self.slots.encoding;
        let mut collector = Collector::default();
        match term {
            Term::Value(value) => collector.add(Some(*value), encoding.diagrams.constant(true)),
            Term::Variable(slot) => return Ok(self.read(*slot)),
            Term::Guard(guard) => {
                let holding = encoding.of_guard(guard)?;
                collector.add(Some(0), holding.complement());
                collector.add(Some(1), holding);
            }
            Term::Choice(parts) => {
                let test = self.value(&parts[0])?;
                for (number, states) in test.cases.iter() {
                    collector.add_within(&self.value(&parts[if *number != 0 { 1 } else { 2 }])?, states)?;
                }
                collector.add(None, test.wrong);
            }
            Term::Element(place) => {
                let offset = self.value(&place.offset)?;
                for (number, states) in offset.cases.iter() {
                    collector.add_within(&self.read(place.among.start + *number as usize), states)?;
                }
                collector.add(None, offset.wrong);
            }
            Term::Binary(operator, operands) => {
                let [left, right] = self.operands(operands, &mut collector)?;
                if operator.compares() {
                    self.compare(*operator, &left, &right, &mut collector)?;
                } else {
                    combine(&left, &right, |left, right| operator.apply(left, right).ok(), &mut collector)?;
                }
            }
            Term::Index(index) => {
                let [at, length] = self.operands(&index.operands, &mut collector)?;
                combine(&at, &length, |at, length| (0..length).contains(&at).then_some(at), &mut collector)?;
            }
        }
        collector.finish(encoding)
    }

    fn read(&self, slot: usize) -> Value {
        let cases = self.changes.get(&slot).unwrap_or_else(|| self.slots.cases(slot, Time::Before));
        match &cases[..] {
            [(UNSET, unset), others @ ..] => Value { cases: others.into(), wrong: unset.clone() },
            _ => Value { cases: cases.clone(), wrong: self.slots.encoding.diagrams.constant(false) },
        }
    }

    /// The cases of two `terms`. Where they go wrong is added to `collector`.
    fn operands(&self, terms: &[Term; 2], collector: &mut Collector) -> Result<[Cases; 2]> {
        Ok([self.value(&terms[0])?, self.value(&terms[1])?].map(|value| {
            collector.add(None, value.wrong);
            value.cases
        }))
    }

    /// As [`combine`], but with a few operations for each case, and not one for each pair of cases.
    fn compare(
        &self,
        operator: Operator,
        left: &Cases,
        right: &Cases,
        collector: &mut Collector,
    ) -> Result<()> {
        let diagrams = &self.slots.encoding.diagrams;
        let outcome = |left, right| operator.apply(left, right).ok();
        if let [(constant, states)] = &right[..]
            && matches!(operator, Operator::Equal | Operator::NotEqual)
        {
            // Outside its cases the left side goes wrong, which the caller knows, or has a code that is not in use.
            let equal =
                with_value(left, *constant).map_or(Ok(diagrams.constant(false)), |own| own.and(states))?;
            collector
                .add(outcome(0, 1), states.minus(&equal)?.minus(&diagrams.any(collector.wrong.clone())?)?);
            collector.add(outcome(0, 0), equal);
            return Ok(());
        }
        // The union of the first cases of the right side, for each number of them.
        let mut first_cases = vec![diagrams.constant(false)];
        for (_, states) in right.iter() {
            first_cases.push(first_cases[first_cases.len() - 1].or(states)?);
        }
        for (number, states) in left.iter() {
            let smaller = &first_cases[right.partition_point(|case| case.0 < *number)];
            let at_most = &first_cases[right.partition_point(|case| case.0 <= *number)];
            collector.add(outcome(1, 0), states.and(smaller)?);
            collector.add(outcome(0, 0), states.and(&at_most.minus(smaller)?)?);
            collector.add(outcome(0, 1), states.and(&first_cases[right.len()].minus(at_most)?)?);
        }
        Ok(())
    }
}

/// Adds the `outcome` of each pair of cases, which is `None` if it goes wrong.
fn combine(
    left: &Cases,
    right: &Cases,
    outcome: impl Fn(i64, i64) -> Option<i64>,
    collector: &mut Collector,
) -> Result<()> {
    for (left, with_left) in left.iter() {
        for (right, with_right) in right.iter() {
            collector.add(outcome(*left, *right), with_left.and(with_right)?);
        }
    }
    Ok(())
}
