//! Which products run a test, and which rely on another's result.
//!
//! Two products that agree on a test's footprint in one of them meet the same transitions, so they
//! have the same footprint. The products thus fall into classes, and one walk serves a whole class.

use std::sync::Arc;

use bitvec::vec::BitVec;
use hashbrown::HashMap;

use super::{Names, PlannedProduct, Skip};
use crate::Result;
use crate::features::{FeatureId, Product};
use crate::suite::Test;
use crate::suite::reuse::basis::{Basis, Candidate};
use crate::suite::script::Script;

pub(super) struct Assigner<'r, 'a> {
    basis: &'r mut Basis<'a>,
    products: &'r [Product],
    candidates: Vec<Candidate>,
    /// By feature: the products that have it.
    columns: Vec<BitVec>,
    footprints: HashMap<Vec<FeatureId>, Names>,
    differences: HashMap<(usize, usize), Names>,
    /// By feature: whether the two products of some skip differ in it.
    pub skips_across: Vec<bool>,
}

/// The product that really runs a test for others, and the test's footprint in it.
#[derive(Clone)]
struct Runner {
    product: usize,
    footprint: Vec<FeatureId>,
}

impl<'r, 'a> Assigner<'r, 'a> {
    pub fn new(basis: &'r mut Basis<'a>, products: &'r [Product]) -> Self {
        let features = basis.model.features();
        Self {
            basis,
            products,
            candidates: products.iter().map(Candidate::new).collect(),
            columns: features
                .ids()
                .map(|id| products.iter().map(|product| product.get(id)).collect())
                .collect(),
            footprints: HashMap::new(),
            differences: HashMap::new(),
            skips_across: vec![false; features.len()],
        }
    }

    /// Puts a reusable `test` in `run` or in `reuse` of each product to which it `applies`.
    pub fn assign(&mut self, test: &Test, mut applies: BitVec, planned: &mut [PlannedProduct]) -> Result<()> {
        let script = Script::compile(test, &mut self.basis.explorer);
        // With a model of the implementation, classes that have the same verdicts share one runner.
        let mut runners = HashMap::new();
        while let Some(first) = applies.first_one() {
            let candidate = &mut self.candidates[first];
            let footprint = self.basis.footprint(candidate, &script)?;
            let verdicts = self.basis.verdicts(candidate, test)?;
            let more = self.basis.implementation_footprint(candidate, test)?;
            let class = self.take_alike(&mut applies, first, footprint.iter().chain(&more));
            let mut runner = Runner { product: first, footprint };
            // Only a pass is ever reused, so without one a skip would save nothing.
            let may_skip = verdicts.is_none_or(|verdicts| verdicts.can_pass());
            if let Some(verdicts) = verdicts {
                let sensitive: BitVec =
                    self.basis.sensitive.iter().map(|&id| self.products[first].get(id)).collect();
                runner = runners.entry((verdicts, sensitive)).or_insert(runner).clone();
            }
            for at in class.iter_ones() {
                if at == runner.product || !may_skip {
                    planned[at].run.push(test.id.clone());
                } else {
                    let skip = self.skip(&test.id, &planned[runner.product].name, &runner, at);
                    planned[at].reuse.push(skip);
                }
            }
        }
        Ok(())
    }

    /// Takes from `products` those that agree with `first` on `features`.
    fn take_alike<'f>(
        &self,
        products: &mut BitVec,
        first: usize,
        features: impl Iterator<Item = &'f FeatureId>,
    ) -> BitVec {
        let mut alike = products.clone();
        for column in features.map(|feature| &self.columns[feature.index()]) {
            let flip = if column[first] { 0 } else { usize::MAX };
            let words = alike.as_raw_mut_slice().iter_mut().zip(column.as_raw_slice());
            for (word, has) in words {
                *word &= has ^ flip;
            }
        }
        *products ^= &alike;
        alike
    }

    fn skip(&mut self, test: &Arc<str>, from: &Arc<str>, runner: &Runner, at: usize) -> Skip {
        let (basis, footprint) = (&*self.basis, &runner.footprint);
        if !self.footprints.contains_key(footprint) {
            self.footprints.insert(footprint.clone(), basis.names(footprint.iter().copied()));
        }
        let differs = self.differences.entry((runner.product, at)).or_insert_with(|| {
            let features = basis.differences(&self.products[runner.product], &self.products[at]);
            for feature in &features {
                self.skips_across[feature.index()] = true;
            }
            basis.names(features)
        });
        let footprint = self.footprints[footprint].clone();
        Skip { test: test.clone(), from: from.clone(), footprint, differs: differs.clone() }
    }
}
