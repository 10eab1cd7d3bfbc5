//! Looking through products, the smallest first, and shrinking the one that shows a fault.

use hashbrown::HashSet;

use super::Breach;
use super::strategies::closest_product;
use crate::features::{Expr, Product, Sat};
use crate::model::Model;
use crate::{Limits, Result};

/// A seeded search for a product and a trace that show a fault. Finding none proves nothing.
///
/// ```
/// use refam::run::property::Search;
///
/// let text = "features Tea, Free \n initial s \n s -> t : pay \n s -> t : start [Free] \n t -> s : drink";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// let breach = Search::new(&model).traces(|_, trace| trace.contains(&"pay") || !trace.contains(&"drink"))?;
/// let breach = breach.unwrap();
/// assert_eq!(format!("{} {}", breach.product, breach.test.unwrap()), "{Free} start drink");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search<'a> {
    pub(super) model: &'a Model,
    condition: Expr,
    products: usize,
    pub(super) steps: usize,
    pub(super) seed: u64,
    pub(super) limits: Limits,
}

impl<'a> Search<'a> {
    /// A search of up to 256 products, with 2,000 steps in each.
    pub fn new(model: &'a Model) -> Self {
        Self { model, condition: Expr::True, products: 256, steps: 2000, seed: 0, limits: Limits::default() }
    }

    /// Looks only at the products that satisfy `condition`.
    #[must_use]
    pub fn when(self, condition: Expr) -> Self {
        Self { condition: self.condition & condition, ..self }
    }

    /// Sets how many products to try. If there are no more than that, it tries them all.
    #[must_use]
    pub fn products(self, products: usize) -> Self {
        Self { products: products.max(1), ..self }
    }

    /// Sets how many steps to take in each product.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        Self { steps: steps.max(1), ..self }
    }

    /// Sets the seed of its choices.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Bounds the time and the states.
    #[must_use]
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    fn solver(&self) -> Result<Sat<'a>> {
        self.model.features().check_names(&self.condition)?;
        let mut sat = Sat::new(self.model.features(), &self.limits);
        sat.require_some(&self.condition)?;
        sat.require(&self.condition);
        Ok(sat)
    }

    /// Distinct products, the smallest first: a least one, a greatest one, and random ones.
    fn sample(&self) -> Result<Vec<Product>> {
        let (mut sat, mut random) = (self.solver()?, fastrand::Rng::with_seed(self.seed));
        let mut sample = Vec::new();
        while sample.len() < self.products {
            let mut selects = || match sample.len() {
                0 => false,
                1 => true,
                _ => random.bool(),
            };
            let preferred = self.model.features().ids().map(|id| id.literal(selects()));
            let Some(product) = closest_product(&mut sat, Vec::new(), preferred)? else { break };
            sat.require(&!product.condition());
            sample.push(product);
        }
        sample.sort_by_cached_key(|product| product.features().count());
        Ok(sample)
    }

    /// The first breach that `find_breach` finds, moved to ever smaller products while it finds one there.
    /// It is also given the breach in the larger product, if there is one.
    pub(super) fn smallest(
        &self,
        mut find_breach: impl FnMut(&Product, Option<&Breach>) -> Result<Option<Breach>>,
    ) -> Result<Option<Breach>> {
        let found = self.sample()?.iter().find_map(|product| find_breach(product, None).transpose());
        let Some(mut best) = found.transpose()? else { return Ok(None) };
        let (mut sat, features, mut tried) = (self.solver()?, self.model.features(), HashSet::new());
        'shrink: loop {
            let (selected, others): (Vec<_>, Vec<_>) = features.ids().partition(|&id| best.product.get(id));
            for &dropped in selected.iter().rev() {
                let absent = others.iter().chain([&dropped]).map(|id| id.literal(false)).collect();
                let smaller = closest_product(&mut sat, absent, selected.iter().map(|id| id.literal(true)))?;
                if let Some(smaller) = smaller
                    && tried.insert(smaller.condition())
                    && let Some(breach) = find_breach(&smaller, Some(&best))?
                {
                    best = breach;
                    continue 'shrink;
                }
            }
            return Ok(Some(best));
        }
    }
}
