//! A set of products node by node, for whoever keeps products in diagrams of another kind.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{Effort, Set, Space};
use crate::features::{Expr, FeatureModel, Scope};
use crate::{Error, Limits, Result};

impl<'a> Space<'a> {
    /// A space over the features of `expressions`, which nothing constrains.
    pub fn unconstrained(expressions: &[&Expr], limits: &Limits) -> Result<Self> {
        Self::over(Effort::Full, FeatureModel::empty(), &Scope::all(), expressions, limits)
    }

    pub fn feature_model(&self) -> &'a FeatureModel {
        self.model
    }

    /// The features that sets may depend on.
    pub fn feature_names(&self) -> Vec<Arc<str>> {
        self.named.iter().map(|(_, name)| name.clone()).collect()
    }

    /// Works out a value for each node of `set` from its feature and the values of its low and its high child,
    /// given those of the `constants`.
    pub fn fold<T: Clone>(
        &self,
        set: Set,
        constants: [T; 2],
        mut node: impl FnMut(&str, [&T; 2]) -> Result<T>,
    ) -> Result<T> {
        let mut values: HashMap<_, _> = [Set::FALSE, Set::TRUE].into_iter().zip(constants).collect();
        for set in self.bdd.descendants(set) {
            let var = self.bdd.top(set);
            let name =
                self.name(var).ok_or_else(|| Error::internal("a set depends on an unlisted feature"))?;
            let (low, high) = self.bdd.branches(set, var);
            values.insert(set, node(name, [&values[&low], &values[&high]])?);
        }
        Ok(values[&set].clone())
    }

    /// The named features that all members of `set` have, or all lack, each with its value.
    pub fn fixed_features(&mut self, set: Set) -> Result<Vec<(Arc<str>, bool)>> {
        let mut fixed = Vec::new();
        for (var, name) in &self.named {
            for value in [false, true] {
                let other = self.bdd.literal(*var, !value)?;
                if !self.bdd.meet(set, other)? {
                    fixed.push((name.clone(), value));
                }
            }
        }
        Ok(fixed)
    }

    /// As [`Space::pick`], but gives the selected features, with those of a counterpart in a [`Space::joint`].
    pub fn pick_selection(&mut self, set: Set) -> Result<Option<HashSet<Arc<str>>>> {
        let firsts = self.firsts(set)?;
        let Some(product) = self.pick(firsts)? else { return Ok(None) };
        let alike = self.like(&product)?;
        let pairs = self.and(set, alike)?;
        let named = self.bdd.smallest(pairs).into_iter().filter_map(|var| self.name(var).cloned());
        Ok(Some(named.chain(product.features().map(Arc::from)).collect()))
    }
}
