//! Coverage. A test covers an item in a product if it applies there, and some run along its trace
//! has the item.

mod answer;
mod criteria;
mod gap;
pub(super) mod hits;
pub(super) mod items;

pub use criteria::{Cover, Criteria, Refusals};
pub use gap::{Gap, Obstacle};

use hashbrown::HashMap;

use super::Suite;
use super::script::Script;
use super::symbolic::{Spellings, Walker, allowed};
use crate::features::{Product, Scope, Set, Space};
use crate::model::Model;
use crate::{Limits, Result};
use items::{Item, ItemId, Items};

/// What a suite covers, and misses.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// How many items are covered.
    pub covered: usize,
    /// How many items some test could cover, or might if more of the model were explored.
    pub total: usize,
    /// The rest of those.
    pub missing: Vec<Gap>,
    /// The items that no test can cover, which the total leaves out.
    pub uncoverable: Vec<Gap>,
    /// The same count for each product, if they are listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub products: Vec<ProductCoverage>,
    #[serde(skip)]
    criteria: Criteria,
    /// See [`Criteria::extent`].
    #[serde(skip)]
    extent: &'static str,
}

/// What a suite covers in one product.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ProductCoverage {
    /// The product's name in its list.
    pub name: Option<String>,
    /// The product.
    pub product: Product,
    /// How many items are covered in it.
    pub covered: usize,
    /// How many items it can reach.
    pub total: usize,
}

/// For each item that counts: where it can be covered, and where it is.
pub(super) struct Ledger {
    pub items: Items,
    coverable: Vec<Set>,
    /// Where an item that was not reached might be covered, if more of the model were explored.
    unreached: Vec<Set>,
    pub covered: Vec<Set>,
    /// The products that have states or pairs which were not explored, and so are no items.
    unexplored: Set,
}

impl Ledger {
    /// What `suite` covers when it runs on `products`.
    pub fn new(
        walker: &Walker,
        space: &mut Space,
        suite: &Suite,
        criteria: &Criteria,
        products: Set,
    ) -> Result<Self> {
        let items = Items::new(walker, space, criteria)?;
        let coverable = items.coverable(walker, space, |state, _| items.reached[state.index()])?;
        let mut covered = vec![Set::FALSE; coverable.len()];
        for test in suite.tests().iter().filter(|test| test.external.is_none()) {
            let products = allowed(space, test, products)?;
            for hit in items.hits(walker, space, &Script::new(test, walker.model), products)? {
                covered[hit.item.index()] = space.or(covered[hit.item.index()], hit.products)?;
            }
        }
        let unreached = items.unreached(walker, space, &coverable)?;
        let unexplored = match criteria.cover {
            Cover::Transitions => Set::FALSE,
            _ => gap::at_frontier(walker.model, space, &items.reached)?,
        };
        Ok(Self { items, coverable, unreached, covered, unexplored })
    }

    /// The products in which an item counts. That it was not reached is no excuse.
    fn wanted(&self, item: ItemId) -> Set {
        if self.is_unreached(item) { self.unreached[item.index()] } else { self.coverable[item.index()] }
    }

    fn is_unreached(&self, item: ItemId) -> bool {
        self.unreached[item.index()] != Set::FALSE
    }

    /// One gap for all that was not explored, if that matters to some of `products`.
    fn unexplored(&self, space: &mut Space, products: Set) -> Result<Option<Gap>> {
        let kind = if self.items.cover == Cover::States { "state" } else { "transition-pair" };
        Ok(space.meet(self.unexplored, products)?.then(|| Gap::unexplored(kind)))
    }

    fn counted(&self) -> impl Iterator<Item = ItemId> {
        self.items.ids().filter(|&item| self.items.counts(item) && self.wanted(item) != Set::FALSE)
    }

    /// The items that are not covered in `each` product that can reach them, or else in none.
    pub fn missing(&self, model: &Model, space: &mut Space, each: bool) -> Result<Vec<Gap>> {
        let (mut missing, mut spellings) = (Vec::new(), Spellings::among(space.scope()));
        for item in self.counted() {
            let (coverable, covered) = (self.wanted(item), self.covered[item.index()]);
            if if each { space.meet(coverable, !covered)? } else { space.is_empty(covered)? } {
                let lacking = space.minus(coverable, covered)?;
                let reason = self.is_unreached(item).then_some(Obstacle::NotReached);
                missing.push(self.items.gap(model, item, Some(spellings.of(space, lacking)?), reason));
            }
        }
        missing.extend(self.unexplored(space, space.scope())?);
        Ok(missing)
    }

    /// What is not covered in some or in `each` of the `planned` products, though one of the
    /// `relevant` ones can reach it, or a test covers it in another product.
    pub fn left_out(
        &self,
        model: &Model,
        space: &mut Space,
        [planned, relevant]: [Set; 2],
        each: bool,
    ) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        for item in self.counted() {
            let (coverable, covered) = (self.wanted(item), self.covered[item.index()]);
            let lacking = space.minus(coverable, covered)?;
            let is_gap = match space.meet(covered, planned)? {
                true => each && space.meet(lacking, planned)?,
                false => space.meet(coverable, relevant)? || !space.is_empty(covered)?,
            };
            if !is_gap {
                continue;
            }
            let mut gap = self.items.gap(model, item, None, None);
            if self.is_unreached(item) {
                gap.reason = Some(Obstacle::NotReached);
            } else if !space.meet(coverable, planned)? && !space.is_empty(covered)? {
                gap.reason = Some(Obstacle::OutOfScope);
                gap.product = space.pick(covered)?;
            }
            gaps.push(gap);
        }
        gaps.extend(self.unexplored(space, relevant)?);
        Ok(gaps)
    }

    pub fn by_product(&self, space: &Space, products: &[Product]) -> Result<Vec<ProductCoverage>> {
        let mut alike = HashMap::<_, usize>::new();
        for item in self.counted() {
            *alike.entry((self.wanted(item), self.covered[item.index()])).or_default() += 1;
        }
        let count = |product: &Product| {
            let (mut covered, mut total) = (0, usize::from(space.contains(self.unexplored, product)?));
            for (sets, items) in &alike {
                total += items * usize::from(space.contains(sets.0, product)?);
                covered += items * usize::from(space.contains(sets.1, product)?);
            }
            Ok(ProductCoverage {
                name: product.name().map(String::from),
                product: product.clone(),
                covered,
                total,
            })
        };
        products.iter().map(count).collect()
    }
}

impl Items {
    /// Derivation for pairs covers single transitions too, but they are not what was asked for.
    pub fn counts(&self, item: ItemId) -> bool {
        self.cover != Cover::TransitionPairs || !matches!(self.list[item.index()], Item::Transition(_))
    }
}

impl Suite {
    /// What the suite covers of `model`, in the products of `scope`.
    ///
    /// ```
    /// use refam::features::Scope;
    /// use refam::suite::{Cover, Criteria, Ending, Refusals, Step, Suite, Test};
    ///
    /// let text = "features Tea \n initial s \n s -> s : tea [Tea] \n s -> s : water";
    /// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
    /// let suite = Suite::new([Test::new([Step::new("water")], Ending::Open)])?;
    /// let criteria = Criteria::new(Cover::Transitions, Refusals::None);
    /// let coverage = suite.coverage(&model, &Scope::all(), &criteria, &Default::default())?;
    /// assert_eq!(coverage.missing[0].to_string(), "drinks.fam:3: s -> s : tea [Tea]");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a test names something that `model` lacks, or a limit is reached.
    pub fn coverage(
        &self,
        model: &Model,
        scope: &Scope,
        criteria: &Criteria,
        limits: &Limits,
    ) -> Result<Coverage> {
        self.check_names(&[model])?;
        let mut space =
            Space::new(model.features(), scope, model.guards().iter().chain(self.restrictions()), limits)?;
        let (walker, products) = (Walker::new(model, &mut space, limits)?, space.scope());
        let ledger = Ledger::new(&walker, &mut space, self, criteria, products)?;
        let total = ledger.counted().count() + ledger.unexplored(&mut space, products)?.iter().len();
        let missing = ledger.missing(model, &mut space, criteria.is_for_each(scope))?;
        let mut uncoverable = ledger.items.uncoverable(&walker, &mut space, &ledger.coverable)?;
        uncoverable.retain(|gap| gap.reason != Some(Obstacle::NotReached));
        Ok(Coverage {
            covered: total - missing.len(),
            total,
            missing,
            uncoverable,
            products: ledger.by_product(&space, scope.products().unwrap_or_default())?,
            criteria: *criteria,
            extent: criteria.extent(model, scope),
        })
    }
}
