//! Which variables of the diagrams stand for each slot and feature, and sets of products in those terms.
//!
//! A slot has the position of its value in binary. Each bit is three variables in a row, one for each [`Time`].
//! A feature is one variable, which no step changes.

use std::sync::Arc;

use hashbrown::HashMap;

use super::diagrams::{Diagrams, Level, States};
use super::items::{Item, Items};
use crate::features::{Expr, Product, Set, Space};
use crate::model::commands::Commands;
use crate::{Limit, Limits, Result, tuning};

/// When a slot has the value that a variable speaks of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Time {
    Before,
    After,
    /// While the parts of a step are composed: after one more part.
    Later,
}

/// The variables for the slots of one model.
#[derive(Clone)]
pub(super) struct SlotLevels(Vec<Vec<Level>>);

impl SlotLevels {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// From the most significant bit on.
    pub fn of(&self, slot: usize, time: Time) -> impl DoubleEndedIterator<Item = Level> + ExactSizeIterator {
        self.0[slot].iter().map(move |level| level + time as Level)
    }
}

/// The variables of one or two models, and the products in question.
pub(crate) struct Encoding {
    pub diagrams: Arc<Diagrams>,
    pub(super) slot_levels: Vec<SlotLevels>,
    /// By level: the first level of its slot or feature.
    group_starts: Vec<Level>,
    feature_levels: HashMap<Arc<str>, Level>,
    feature_names: HashMap<Level, Arc<str>>,
    /// The cube of all features.
    pub features: States,
    /// The cube of all slots of all models, before a step.
    pub slots: States,
    /// The products in question, and more unless `is_exact`.
    pub scope: States,
    /// False if the products have no small diagram in this order. Only the [`Space`] can then tell whether a
    /// set of states has one of them.
    pub is_exact: bool,
    /// Whether events are best tried in the order of their list. See [`Commands::is_ordered`].
    pub(super) is_ordered: bool,
    /// The products in question, in the space that the encoding was made for.
    products: Set,
}

impl Encoding {
    /// Variables for the `items` of one or two `models` and of `space`, in this `order`.
    pub(super) fn new(
        models: &[Commands],
        items: &Items,
        order: &[usize],
        space: &mut Space,
        products: Set,
        most_nodes: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let mut slot_levels =
            Vec::from_iter(models.iter().map(|it| SlotLevels(vec![Vec::new(); it.slots.len()])));
        let (mut group_starts, mut feature_levels) = (Vec::new(), HashMap::new());
        for &item in order {
            let start = group_starts.len() as Level;
            match &items.list[item] {
                Item::Feature(name) => {
                    feature_levels.insert(name.clone(), start);
                    group_starts.push(start);
                }
                Item::Slots(slots) => {
                    for bit in (0..items.bits[item]).rev() {
                        for &(model, slot) in slots.iter().filter(|it| bit < models[it.0].slots[it.1].bits())
                        {
                            slot_levels[model].0[slot].push(group_starts.len() as Level);
                            group_starts.extend([start; 3]);
                        }
                    }
                }
            }
        }
        Limit::StateVariables.check(group_starts.len())?;

        let diagrams = Diagrams::new(group_starts.len(), most_nodes, limits)?;
        let before = slot_levels.iter().flat_map(|model| model.0.iter().flatten());
        let mut encoding = Self {
            features: diagrams.cube(feature_levels.values().map(|&level| (level, true)))?,
            slots: diagrams.cube(before.map(|&level| (level, true)))?,
            feature_names: feature_levels.iter().map(|(name, &level)| (level, name.clone())).collect(),
            scope: diagrams.constant(true),
            is_exact: false,
            is_ordered: items.root(models).is_some(),
            diagrams,
            slot_levels,
            group_starts,
            feature_levels,
            products,
        };
        match encoding.of_products_within(space, products, tuning::STEPS_FOR_A_SCOPE)? {
            Some(scope) => (encoding.scope, encoding.is_exact) = (scope, space.is_exact()),
            None => encoding.scope = encoding.of_fixed_features(space, products)?,
        }
        Ok(encoding)
    }

    pub fn level_count(&self) -> usize {
        self.group_starts.len()
    }

    /// The first level of the slot or the feature that `set` tests first.
    pub(super) fn top_group(&self, set: &States) -> Level {
        self.group_starts.get(set.top() as usize).copied().unwrap_or(Level::MAX)
    }

    fn feature(&self, name: &str) -> Result<States> {
        let level = self.feature_levels.get(name);
        self.diagrams
            .variable(*level.ok_or_else(|| crate::Error::internal("a guard reads an unlisted feature"))?)
    }

    /// All states, with the assignments that satisfy `guard`.
    pub fn of_guard(&self, guard: &Expr) -> Result<States> {
        let each =
            |operands: &[Expr]| operands.iter().map(|it| self.of_guard(it)).collect::<Result<Vec<_>>>();
        match guard {
            Expr::True | Expr::False => Ok(self.diagrams.constant(*guard == Expr::True)),
            Expr::Feature(name) => self.feature(name),
            Expr::Not(operand) => Ok(self.of_guard(operand)?.complement()),
            Expr::And(operands) => self.diagrams.all(each(operands)?),
            Expr::Or(operands) => self.diagrams.any(each(operands)?),
            Expr::Implies(first, second) => self.of_guard(first)?.complement().or(&self.of_guard(second)?),
            Expr::Iff(first, second) => self.of_guard(first)?.iff(&self.of_guard(second)?),
        }
    }

    /// All states, with the products that agree with `product` on the named features.
    pub fn of_product(&self, product: &Product) -> Result<States> {
        self.of_selection(|name| product.has(name))
    }

    pub(super) fn of_selection(&self, is_selected: impl Fn(&str) -> bool) -> Result<States> {
        self.diagrams.cube(self.feature_levels.iter().map(|(name, &level)| (level, is_selected(name))))
    }

    /// All states, with the `products` of the space that the encoding was made for.
    pub fn of_products(&self, space: &Space, products: Set) -> Result<States> {
        let constants = [false, true].map(|value| self.diagrams.constant(value));
        space.fold(products, constants, |name, [low, high]| self.feature(name)?.choice(high, low))
    }

    /// As [`Self::of_products`], but `None` if that takes more than about this many `steps`.
    fn of_products_within(&self, space: &Space, products: Set, steps: u64) -> Result<Option<States>> {
        let (limits, constants) =
            (self.diagrams.limits(), [false, true].map(|it| Some(self.diagrams.constant(it))));
        let last_step = limits.steps() + steps;
        space.fold(products, constants, |name, children| match children {
            [Some(low), Some(high)] if limits.steps() < last_step => {
                self.feature(name)?.choice(high, low).map(Some)
            }
            _ => Ok(None),
        })
    }

    /// The assignments that agree with `products` on the features that those have all or lack all.
    fn of_fixed_features(&self, space: &mut Space, products: Set) -> Result<States> {
        let fixed = space.fixed_features(products)?;
        self.diagrams
            .cube(fixed.iter().filter_map(|(name, value)| Some((*self.feature_levels.get(name)?, *value))))
    }

    /// The products in question that have one of `states`.
    pub fn products_with(&self, states: &States, space: &mut Space) -> Result<Set> {
        let assignments = states.exists(&self.slots)?;
        let set = assignments.fold([Set::FALSE, Set::TRUE], |level, [&low, &high]| {
            let selected = space.function(&Expr::feature(self.feature_names[&level].clone()))?;
            space.bdd.choice(selected, high, low)
        })?;
        space.and(set, self.products)
    }

    /// Whether a product in question has a state that is in both sets, of which one lies within the scope.
    pub fn meet(&self, first: &States, second: &States, space: &mut Space) -> Result<bool> {
        if self.is_exact {
            return first.meets(second);
        }
        let products = self.products_with(&first.and_exists(second, &self.slots)?, space)?;
        Ok(!space.is_empty(products)?)
    }
}
