//! Evaluating terms that read features, for all products at once.
//!
//! The value of such a term is a list of *cases*: each value that it can have in the state at hand, with the
//! products in which it has that value. Cases with one value are merged at every operator, so a sum of `n`
//! features has `n + 1` cases and not 2^n. A case that no product in the scope has is dropped.

use hashbrown::HashMap;

use super::{Network, Rule, Term, Update};
use crate::features::{Set, Space};
use crate::{Error, Limit, Result, tuning};

/// Different values, with sets of products that do not overlap.
pub(super) type Cases<T> = Vec<(T, Set)>;

pub(crate) struct CaseSplitter<'a> {
    pub space: Space<'a>,
    /// The products in which an evaluation has gone wrong, until the caller takes them. They are in no case.
    pub failures: Vec<(Error, Set)>,
    /// By a rule, and then the values of the slots that it reads: its offers, unless it goes wrong.
    known_offers: HashMap<Vec<i64>, Cases<Vec<i64>>>,
    key: Vec<i64>,
    /// Whether a set has a product in the scope. In a large feature model, that is a question for the solver.
    is_in_scope: HashMap<Set, bool>,
}

impl<'a> CaseSplitter<'a> {
    pub fn new(space: Space<'a>) -> Self {
        Self {
            space,
            failures: Vec::new(),
            known_offers: HashMap::new(),
            key: Vec::new(),
            is_in_scope: HashMap::new(),
        }
    }

    /// The products of both sets, unless none of them is in the scope.
    pub fn both(&mut self, first: Set, second: Set) -> Result<Option<Set>> {
        let both = self.space.and(first, second)?;
        let is_in_scope = match self.is_in_scope.get(&both) {
            Some(&known) => known,
            None => {
                let meets = self.space.meet(both, self.space.scope())?;
                *self.is_in_scope.entry(both).or_insert(meets)
            }
        };
        Ok(is_in_scope.then_some(both))
    }

    /// The arguments with which `rule` is enabled, if it has the number `at` and `reads` these slots for that.
    /// Far fewer values of those occur than states, so they are remembered.
    pub(super) fn offers(
        &mut self,
        at: usize,
        rule: &Rule,
        reads: &[usize],
        slots: &[i64],
    ) -> Result<&Cases<Vec<i64>>> {
        self.key.clear();
        self.key.extend([at as i64].into_iter().chain(reads.iter().map(|&slot| slots[slot])));
        if !self.known_offers.contains_key(&self.key) {
            if self.known_offers.len() > tuning::REMEMBERED_OFFERS {
                self.known_offers.clear();
            }
            let offers = self.new_offers(rule, slots)?;
            // Failures are found anew each time, so their offers go under a key that no rule has.
            if !self.failures.is_empty() {
                self.key.clear();
            }
            self.known_offers.insert(self.key.clone(), offers);
        }
        Ok(&self.known_offers[&self.key])
    }

    fn new_offers(&mut self, rule: &Rule, slots: &[i64]) -> Result<Cases<Vec<i64>>> {
        match self.values(&rule.condition, slots, Set::TRUE)?.into_iter().find(|&(holds, _)| holds != 0) {
            Some((_, products)) => self.tuples(rule.arguments.iter().map(|(term, _)| term), slots, products),
            None => Ok(Vec::new()),
        }
    }

    /// The products of the scope in which `condition` holds, and does not go wrong. Others may be among them.
    #[inline]
    pub fn satisfying(&mut self, condition: &Term, slots: &[i64]) -> Result<Set> {
        if let Some(value) = condition.evaluate_up_to_features(slots) {
            return Ok(if value.is_ok_and(|value| value != 0) { Set::TRUE } else { Set::FALSE });
        }
        let cases = self.values(condition, slots, Set::TRUE)?;
        self.failures.clear();
        Ok(cases.into_iter().find(|&(holds, _)| holds != 0).map_or(Set::FALSE, |(_, products)| products))
    }

    /// The slots after `update`, from each of the cases `before` it.
    pub(super) fn after(
        &mut self,
        network: &Network,
        update: &Update,
        before: Cases<Vec<i64>>,
    ) -> Result<Cases<Vec<i64>>> {
        let mut after = Vec::new();
        for (slots, products) in before {
            for (operands, products) in self.tuples(update.terms(), &slots, products)? {
                let mut slots = slots.clone();
                let outcome = network.apply(update, [operands[0], operands[1]], &mut slots);
                self.add(outcome.map(|_| slots), products, &mut after)?;
            }
        }
        self.merged(after)
    }

    /// The values that `terms` can have together.
    fn tuples<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t Term>,
        slots: &[i64],
        products: Set,
    ) -> Result<Cases<Vec<i64>>> {
        let mut tuples = vec![(Vec::new(), products)];
        for term in terms {
            let mut longer = Vec::new();
            for (tuple, products) in tuples {
                for (value, products) in self.values(term, slots, products)? {
                    self.add(Ok([&tuple[..], &[value]].concat()), products, &mut longer)?;
                }
            }
            tuples = longer;
        }
        Ok(tuples)
    }

    /// The values of `term` in `products`.
    fn values(&mut self, term: &Term, slots: &[i64], products: Set) -> Result<Cases<i64>> {
        let mut cases = Vec::new();
        // In most states, most of a term does not get as far as a feature.
        if let Some(outcome) = term.evaluate_up_to_features(slots) {
            return self.add(outcome, products, &mut cases).map(|()| cases);
        }
        match term {
            Term::Value(_) | Term::Variable(_) => {}
            Term::Guard(guard) => {
                let holding = self.space.function(guard)?;
                cases.extend(self.both(products, holding)?.map(|products| (1, products)));
                cases.extend(self.both(products, !holding)?.map(|products| (0, products)));
            }
            Term::Choice(parts) => {
                for (test, products) in self.values(&parts[0], slots, products)? {
                    cases.extend(self.values(&parts[if test != 0 { 1 } else { 2 }], slots, products)?);
                }
            }
            Term::Element(place) => {
                for (offset, products) in self.values(&place.offset, slots, products)? {
                    cases.push((slots[place.among.start + offset as usize], products));
                }
            }
            Term::Binary(operator, operands) => {
                cases =
                    self.combined(operands, |left, right| operator.apply(left, right), slots, products)?;
            }
            Term::Index(index) => {
                cases =
                    self.combined(&index.operands, |at, length| index.check(at, length), slots, products)?;
            }
        }
        self.merged(cases)
    }

    fn combined(
        &mut self,
        [left, right]: &[Term; 2],
        combine: impl Fn(i64, i64) -> Result<i64>,
        slots: &[i64],
        products: Set,
    ) -> Result<Cases<i64>> {
        let (lefts, rights) = (self.values(left, slots, products)?, self.values(right, slots, products)?);
        Limit::FeatureCases.check(lefts.len().saturating_mul(rights.len()))?;
        let mut cases = Vec::new();
        for (left, with_left) in lefts {
            for &(right, with_right) in &rights {
                if let Some(products) = self.both(with_left, with_right)? {
                    self.add(combine(left, right), products, &mut cases)?;
                }
            }
        }
        Ok(cases)
    }

    fn add<T>(&mut self, outcome: Result<T>, products: Set, cases: &mut Cases<T>) -> Result<()> {
        match outcome {
            Ok(value) => cases.push((value, products)),
            Err(error) => self.failures.push((error, products)),
        }
        Limit::FeatureCases.check(cases.len() + self.failures.len())
    }

    /// One case for each value, in the order of the values.
    fn merged<T: Ord>(&mut self, mut cases: Cases<T>) -> Result<Cases<T>> {
        if cases.len() < 2 {
            return Ok(cases);
        }
        cases.sort_by(|first, second| first.0.cmp(&second.0));
        let mut merged = Cases::<T>::new();
        for (value, products) in cases {
            match merged.last_mut() {
                Some((last, known)) if *last == value => *known = self.space.or(*known, products)?,
                _ => merged.push((value, products)),
            }
        }
        Ok(merged)
    }
}
