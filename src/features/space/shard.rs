//! Splitting the products into parts of nearly equal size.

use num_bigint::BigUint;

use super::{Set, Space};
use crate::features::bdd::Bdd;
use crate::{Result, Shard};

impl Space<'_> {
    /// Narrows the scope to one of several intervals of it. Products that agree on the named
    /// features stay together, since one search serves them all.
    pub fn keep_shard(&mut self, shard: Shard) -> Result<()> {
        // Without a list, a shard is balanced by whole products if their diagram is at hand.
        let whole = if self.listed.is_some() { Bdd::TRUE } else { self.whole.unwrap_or(Bdd::TRUE) };
        let products = self.and(self.scope, whole)?;
        let total = self.bdd.count(products, self.variables.len());
        let mut bound = |parts| self.before_rank(products, &total * parts / shard.count);
        let (start, end) = (bound(shard.index - 1)?, bound(shard.index)?);
        let interval = self.minus(end, start)?;
        self.scope = self.and(self.scope, interval)?;
        self.listed = self.listed(interval)?;
        Ok(())
    }

    /// The assignments that come before the one with this `rank` among `products`.
    fn before_rank(&mut self, mut products: Bdd, mut rank: BigUint) -> Result<Set> {
        if rank == self.bdd.count(products, self.variables.len()) {
            return Ok(Bdd::TRUE);
        }
        let own = self.named.iter().filter(|named| self.model.id(&named.1).is_some());
        let (mut before, mut prefix) = (Bdd::FALSE, Bdd::TRUE);
        for var in Vec::from_iter(own.map(|named| named.0)) {
            let mut branch = self.bdd.literal(var, false)?;
            let without = self.and(products, branch)?;
            let skipped = self.bdd.count(without, self.variables.len());
            if skipped <= rank {
                let passed = self.and(prefix, branch)?;
                (before, branch) = (self.or(before, passed)?, !branch);
                rank -= skipped;
            }
            (products, prefix) = (self.and(products, branch)?, self.and(prefix, branch)?);
        }
        Ok(before)
    }
}
