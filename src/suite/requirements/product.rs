//! The requirements as they are in one product. A file of results keeps this, so that it can be read alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Traceability;
use super::traceability::{Traced, TracedMark};
use crate::features::{Product, Set};
use crate::suite::Test;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProductRequirements {
    /// All tests of the suite.
    pub tests: Arc<[TestKey]>,
    pub requirements: Vec<RequirementInProduct>,
}

/// How results know a test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TestKey {
    pub id: Arc<str>,
    /// Its [`Test::digest`].
    pub content: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RequirementInProduct {
    pub id: Arc<str>,
    /// The positions of the tests that speak for it in this product.
    pub tests: Vec<usize>,
    /// Those of its other tests.
    pub other_tests: Vec<usize>,
    /// Each of its marks that some valid product can reach.
    pub marks: Vec<(Arc<str>, Standing)>,
}

/// How a mark stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Covered,
    Missing,
    /// The product cannot reach it.
    Absent,
}

impl TestKey {
    pub(super) fn of(test: &Test) -> Self {
        Self { id: test.id.clone(), content: test.digest() }
    }
}

impl ProductRequirements {
    /// Whether both have the same requirements, each with as many marks.
    pub fn is_like(&self, other: &Self) -> bool {
        let outline = |own: &RequirementInProduct| (own.id.clone(), own.marks.len());
        self.requirements.iter().map(outline).eq(other.requirements.iter().map(outline))
    }
}

impl Traceability<'_> {
    pub(crate) fn in_product(&self, product: &Product) -> ProductRequirements {
        let Some(space) = &self.space else { return ProductRequirements::default() };
        let has = |set: &Set| matches!(space.contains(*set, product), Ok(true));
        let standing = |mark: &TracedMark| match has(&mark.reaching) {
            false => Standing::Absent,
            true if mark.covering.iter().any(has) => Standing::Covered,
            true => Standing::Missing,
        };
        let requirement = |Traced { id, marks, tests }: &Traced| {
            let (own, others): (Vec<_>, Vec<_>) = tests.iter().partition(|(_, products)| has(products));
            let [tests, other_tests] =
                [own, others].map(|tests: Vec<&(usize, Set)>| tests.iter().map(|test| test.0).collect());
            let feasible = marks.iter().map(|&at| &self.marks[at]).filter(|mark| mark.reaching != Set::FALSE);
            let marks = feasible.map(|mark| (mark.shown.clone(), standing(mark))).collect();
            RequirementInProduct { id: id.clone(), tests, other_tests, marks }
        };
        ProductRequirements {
            tests: self.keys.clone(),
            requirements: self.requirements.iter().map(requirement).collect(),
        }
    }
}
