//! What each component is ready to do in one state, before it meets the others.

use std::ops::Range;

use super::Rule;
use super::composition::Composition;
use super::joint::{Joiner, Joint, Part};
use crate::Result;
use crate::features::Set;
use crate::model::description::Steps;

/// A rule whose condition holds, and the place of its arguments' values.
pub(super) struct Offer {
    pub rule: usize,
    arguments: Range<usize>,
    /// Where that is so, if the rule reads features.
    pub products: Set,
}

/// What the components offer in the current state.
#[derive(Default)]
pub(super) struct Offers {
    pub list: Vec<Offer>,
    /// Where each component's offers start, and where the last one's end.
    starts: Vec<usize>,
    arguments: Vec<i64>,
}

impl Offers {
    pub fn clear(&mut self) {
        self.list.clear();
        self.starts.clear();
        self.starts.push(0);
        self.arguments.clear();
    }

    /// Says that the offers since the last call are those of the next component.
    pub fn end_component(&mut self) {
        self.starts.push(self.list.len());
    }

    /// Does that until the offers to come are those of `component`.
    pub fn end_components_before(&mut self, component: usize) {
        self.starts.resize(component + 1, self.list.len());
    }

    /// Adds the offers of `rule`, if its condition holds.
    #[inline]
    pub fn add(
        &mut self,
        rule: usize,
        composition: &Composition,
        joiner: &mut Joiner,
        steps: &mut Steps,
    ) -> Result<()> {
        let first = self.arguments.len();
        match evaluate(composition.rule(rule), joiner.slots(), &mut self.arguments) {
            Some(Ok(true)) => {
                self.list.push(Offer { rule, arguments: first..self.arguments.len(), products: Set::TRUE })
            }
            Some(Ok(false)) => {}
            Some(Err(error)) => joiner.add_error(Joint::alone(&[Part::Takes(rule)]), rule, error, steps)?,
            None => self.add_cases(rule, composition, joiner, steps)?,
        }
        Ok(())
    }

    /// Adds an offer for each list of arguments that `rule` has in some products.
    fn add_cases(
        &mut self,
        rule: usize,
        composition: &Composition,
        joiner: &mut Joiner,
        steps: &mut Steps,
    ) -> Result<()> {
        let (splitter, slots) = joiner.splitter_and_slots()?;
        for &(ref arguments, products) in
            splitter.offers(rule, composition.rule(rule), composition.reading(rule), slots)?
        {
            let first = self.arguments.len();
            self.arguments.extend(arguments);
            self.list.push(Offer { rule, arguments: first..self.arguments.len(), products });
        }
        joiner.add_failures(Joint::alone(&[Part::Takes(rule)]), rule, steps)
    }

    pub fn arguments(&self, offer: &Offer) -> &[i64] {
        &self.arguments[offer.arguments.clone()]
    }

    /// The offers by which `component` can listen to what `first` starts.
    pub fn matching(
        &self,
        composition: &Composition,
        component: usize,
        first: &Offer,
    ) -> impl Iterator<Item = &Offer> {
        let own = self.list[self.starts[component]..self.starts[component + 1]].iter();
        own.filter(move |offer| {
            let rule = composition.rule(offer.rule);
            rule.channel == composition.rule(first.rule).channel
                && rule.listens()
                // `==` would call `memcmp`, which is very slow for empty slices on some processors.
                && self.arguments(offer).iter().eq(self.arguments(first))
        })
    }
}

/// Whether the condition of `rule` holds. If so, adds the values of its arguments to `arguments`. `None` if
/// that depends on the product.
#[inline]
fn evaluate(rule: &Rule, slots: &[i64], arguments: &mut Vec<i64>) -> Option<Result<bool>> {
    let holds = rule.condition.evaluate_up_to_features(slots)?.map(|value| value != 0);
    if matches!(holds, Ok(true)) {
        for (argument, _) in &rule.arguments {
            match argument.evaluate_up_to_features(slots)? {
                Ok(value) => arguments.push(value),
                Err(error) => return Some(Err(error)),
            }
        }
    }
    Some(holds)
}
