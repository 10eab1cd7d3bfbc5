//! What a suite covers, held against what can be covered.

use hashbrown::HashMap;

use super::items::{Extent, ItemId};
use super::survey::Survey;
use super::{Gap, Obstacle, ProductCoverage};
use crate::Result;
use crate::features::{Product, Set, Space};
use crate::suite::Suite;
use crate::suite::conditions::Conditions;
use crate::suite::script::Script;

pub(in crate::suite) struct Covered<'m> {
    pub survey: Survey<'m>,
    /// By item: the products in the scope in which a test covers it.
    pub products: Vec<Set>,
}

/// The products by which the gaps of a plan are judged.
pub(in crate::suite) struct PlanScope {
    /// Those that are built.
    pub planned: Set,
    /// Those whose items the plan must cover.
    pub relevant: Set,
    /// Whether an item must be covered in each planned product that can reach it.
    pub each: bool,
}

impl<'m> Covered<'m> {
    pub fn new(survey: Survey<'m>, space: &mut Space, suite: &Suite) -> Result<Self> {
        let mut covered = Self { products: vec![Set::FALSE; survey.coverable.len()], survey };
        covered.add(space, suite, space.scope())?;
        Ok(covered)
    }

    /// Makes sure that all is known of what `suite` covers in `products`. See [`Extent::Region`].
    pub fn complete_for(&mut self, space: &mut Space, suite: &Suite, products: Set) -> Result<()> {
        match self.survey.items.extent {
            Extent::Region { exact_in } if !space.is_subset(products, exact_in)? => {
                self.survey.items.extent = Extent::Region { exact_in: products };
                self.add(space, suite, products)
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, space: &mut Space, suite: &Suite, products: Set) -> Result<()> {
        let Survey { family, items, possible, .. } = &mut self.survey;
        for test in suite.tests().iter().filter(|test| test.external.is_none()) {
            let (script, products) =
                (Script::compile(test, &mut family.explorer), test.allowed_among(space, products)?);
            for hit in items.hits(family, space, &script, products)? {
                items.add_products(space, &mut self.products[hit.item.index()], hit.products)?;
            }
        }
        if !items.is_whole() {
            for (possible, &covered) in possible.iter_mut().zip(&self.products) {
                *possible = space.or(*possible, covered)?;
            }
        }
        Ok(())
    }

    /// The items that count. That one was not reached is no excuse.
    fn counted(&self) -> impl Iterator<Item = ItemId> {
        let Survey { items, possible, .. } = &self.survey;
        items.ids().filter(|&item| items.counts(item) && possible[item.index()] != Set::FALSE)
    }

    /// The number of items that count, with one for all that are not known.
    pub fn total(&self) -> usize {
        self.counted().count() + usize::from(self.survey.unknown_items().is_some())
    }

    /// The items that are not covered in `each` product that can reach them, or else in none.
    pub fn missing(&self, space: &mut Space, each: bool) -> Result<Vec<Gap>> {
        let (mut missing, mut conditions) = (Vec::new(), Conditions::among(space.scope()));
        for item in self.counted() {
            let (possible, covered) = (self.survey.possible[item.index()], self.products[item.index()]);
            let is_missing = if each { space.meet(possible, !covered)? } else { space.is_empty(covered)? };
            if is_missing {
                let lacking = space.minus(possible, covered)?;
                let reason =
                    self.survey.is_not_reached(space, item, lacking, each)?.then_some(Obstacle::NotReached);
                missing.push(Gap {
                    when: Some(conditions.of(space, lacking)?),
                    ..self.survey.gap(item, reason)
                });
            }
        }
        missing.extend(self.survey.unknown_items());
        Ok(missing)
    }

    /// What the planned products leave uncovered, though a relevant product can reach it, or a test covers
    /// it in another product.
    pub fn left_out(&self, space: &mut Space, scope: &PlanScope) -> Result<Vec<Gap>> {
        let &PlanScope { planned, relevant, each } = scope;
        let mut gaps = Vec::new();
        for item in self.counted() {
            let (possible, covered) = (self.survey.possible[item.index()], self.products[item.index()]);
            let is_covered_somewhere = !space.is_empty(covered)?;
            let (is_gap, lacking) = if space.meet(covered, planned)? {
                let lacking = space.minus(planned, covered)?;
                (each && space.meet(possible, lacking)?, lacking)
            } else {
                (is_covered_somewhere || space.meet(possible, relevant)?, relevant)
            };
            if !is_gap {
                continue;
            }
            gaps.push(if is_covered_somewhere && !space.meet(possible, planned)? {
                Gap { product: space.pick(covered)?, ..self.survey.gap(item, Some(Obstacle::OutOfScope)) }
            } else {
                let is_not_reached = self.survey.is_not_reached(space, item, lacking, false)?;
                self.survey.gap(item, is_not_reached.then_some(Obstacle::NotReached))
            });
        }
        gaps.extend(self.survey.unknown_items());
        Ok(gaps)
    }

    pub fn by_product(&self, space: &Space, products: &[Product]) -> Result<Vec<ProductCoverage>> {
        // Many items have the same two sets.
        let mut counts = HashMap::<_, usize>::new();
        for item in self.counted() {
            *counts.entry((self.survey.possible[item.index()], self.products[item.index()])).or_default() +=
                1;
        }
        let coverage = |product: &Product| {
            let (mut covered, mut total) = (0, usize::from(self.survey.unknown_items().is_some()));
            for (&(possible, covering), count) in &counts {
                total += count * usize::from(space.contains(possible, product)?);
                covered += count * usize::from(space.contains(covering, product)?);
            }
            let name = product.name().map(String::from);
            Ok(ProductCoverage { name, product: product.clone(), covered, total })
        };
        products.iter().map(coverage).collect()
    }
}
