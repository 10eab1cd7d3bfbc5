//! A number for each product.

use std::collections::BTreeMap;

use crate::Result;
use crate::features::Set;
use crate::features::bdd::Manager;

/// Each number that occurs, with the products that have it.
#[derive(Clone)]
pub(super) struct Tally(BTreeMap<isize, Set>);

impl Tally {
    /// Zero for each of `products`.
    pub fn zero(products: Set) -> Self {
        Self(BTreeMap::from([(0, products)]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (isize, Set)> {
        self.0.iter().map(|(&number, &products)| (number, products))
    }

    /// The same numbers for just the products `among`, but with `amount` added for those of `gaining`.
    pub fn plus(&self, amount: isize, gaining: Set, among: Set, bdd: &mut Manager) -> Result<Self> {
        let mut sums = BTreeMap::new();
        for (number, products) in self.iter() {
            let products = bdd.and(products, among)?;
            for (sum, part) in [(number, !gaining), (number + amount, gaining)] {
                let part = bdd.and(products, part)?;
                if part != Set::FALSE {
                    let known = sums.entry(sum).or_insert(Set::FALSE);
                    *known = bdd.or(*known, part)?;
                }
            }
        }
        Ok(Self(sums))
    }

    /// The products whose number is greater than `bound`.
    pub fn above(&self, bound: usize, bdd: &mut Manager) -> Result<Set> {
        let mut greater =
            self.iter().filter(|&(number, _)| usize::try_from(number).is_ok_and(|it| it > bound));
        greater.try_fold(Set::FALSE, |union, (_, products)| bdd.or(union, products))
    }
}
