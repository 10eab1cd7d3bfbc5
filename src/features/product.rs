//! One product: a value for every feature.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bitvec::vec::BitVec;

use super::feature_model::FeatureTable;
use super::{Expr, FeatureId, FeatureModel};

/// One valid choice of features. Two products are equal if they select the same features,
/// whatever they are called.
#[derive(Clone)]
pub struct Product {
    table: Arc<FeatureTable>,
    selected: BitVec,
    name: Option<Arc<str>>,
    /// The numbers and strings in the `.config` that it was read from, by their symbols. They go back to the build.
    pub(crate) numbers_and_strings: Option<Arc<BTreeMap<Arc<str>, String>>>,
}

impl Product {
    /// The caller must know that the selection is valid.
    pub(crate) fn new(model: &FeatureModel, selected: impl FnMut(FeatureId) -> bool) -> Self {
        Self {
            table: model.table.clone(),
            selected: model.ids().map(selected).collect(),
            name: None,
            numbers_and_strings: None,
        }
    }

    /// The same product under a name, which answers then use.
    #[must_use]
    pub fn named(mut self, name: impl Into<Arc<str>>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The name that a list of products gave it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What a text calls it: its name, or else its features.
    pub(crate) fn label(&self) -> String {
        self.name().map_or_else(|| self.to_string(), String::from)
    }

    /// The selected features, in the order of the feature model.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.selected.iter_ones().map(|at| &*self.table.features[at].name)
    }

    /// Whether the named feature is selected.
    pub fn has(&self, feature: &str) -> bool {
        self.table.id(feature).is_some_and(|id| self.get(id))
    }

    /// Whether `condition` holds in this product.
    pub fn satisfies(&self, condition: &Expr) -> bool {
        condition.evaluate(&|name| self.has(name))
    }

    /// The condition that holds in this product and in no other.
    pub fn condition(&self) -> Expr {
        let features = self.table.features.iter().zip(&self.selected);
        Expr::all(features.map(|(feature, selected)| Expr::literal(feature.name.clone(), *selected)))
    }

    /// Whether it is the one product of a model without features.
    pub(crate) fn is_plain(&self) -> bool {
        self.selected.is_empty()
    }

    /// The features that are not abstract, selected or not.
    pub(crate) fn concrete_names(&self) -> impl Iterator<Item = &str> {
        self.table.features.iter().filter(|feature| !feature.is_abstract).map(|feature| &*feature.name)
    }

    pub(crate) fn get(&self, feature: FeatureId) -> bool {
        self.selected[feature.index()]
    }

    pub(crate) fn set(&mut self, feature: FeatureId, selected: bool) {
        self.selected.set(feature.index(), selected);
    }

    /// For each feature of the feature model, whether it is selected.
    pub(crate) fn selection(&self) -> impl Iterator<Item = bool> {
        self.selected.iter().by_vals()
    }

    /// How many features are selected.
    pub(super) fn size(&self) -> usize {
        self.selected.count_ones()
    }

    /// The features that both this product and `other` select, as the bits of a set.
    pub(super) fn words_within(&self, other: &Self) -> Vec<usize> {
        self.selected.domain().zip(other.selected.domain()).map(|(own, other)| own & other).collect()
    }

    /// The same selection among the features of `model`, which may number them differently.
    pub(crate) fn onto(&self, model: &FeatureModel) -> Self {
        Self {
            name: self.name.clone(),
            numbers_and_strings: self.numbers_and_strings.clone(),
            ..Self::new(model, |feature| self.has(model.name(feature)))
        }
    }
}

impl PartialEq for Product {
    fn eq(&self, other: &Self) -> bool {
        self.selected.count_ones() == other.selected.count_ones()
            && self.features().all(|name| other.has(name))
    }
}

impl Eq for Product {}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(f, "{name} ")?;
        }
        write!(f, "{{{}}}", crate::text::listed(self.features(), 24))
    }
}

impl fmt::Debug for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.features()).finish()
    }
}

impl serde::Serialize for Product {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.features())
    }
}
