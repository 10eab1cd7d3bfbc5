//! The part of an inspection that does not depend on how the states were explored.

use hashbrown::HashMap;

use super::deadlocks::Deadlocks;
use super::findings::Findings;
use super::lines::Lines;
use super::{Inspection, modality};
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::model::Model;
use crate::{BigUint, Limits, Result};

pub(crate) struct Inspector<'a, 'b> {
    pub model: &'a Model,
    pub(super) lines: Lines,
    pub space: &'a mut Space<'b>,
    pub limits: &'a Limits,
    /// Many findings are about the same products, so each set is worded only once.
    conditions: HashMap<Set, Expr>,
    examples: HashMap<Set, Option<Product>>,
}

/// How many states some product reaches, and how many transitions some product can take.
pub(crate) struct Size {
    pub states: Option<BigUint>,
    pub transitions: Option<BigUint>,
}

impl Model {
    /// The expressions whose features an inspection depends on.
    pub(crate) fn inspected_conditions(&self) -> impl Iterator<Item = &Expr> {
        let written = self.outline.iter().flat_map(|outline| &outline.transitions);
        let written = written.flat_map(|written| [&written.presence, &written.guard]);
        self.conditions().iter().chain(written).chain(self.final_conditions())
    }
}

impl<'a, 'b> Inspector<'a, 'b> {
    pub fn new(model: &'a Model, lines: Lines, space: &'a mut Space<'b>, limits: &'a Limits) -> Self {
        Self { model, lines, space, limits, conditions: HashMap::new(), examples: HashMap::new() }
    }

    /// One of `products`, unless there is none.
    pub fn example(&mut self, products: Set) -> Result<Option<Product>> {
        if !self.examples.contains_key(&products) {
            self.examples.insert(products, self.space.pick(products)?);
        }
        Ok(self.examples[&products].clone())
    }

    pub fn condition(&mut self, products: Set) -> Result<Expr> {
        if !self.conditions.contains_key(&products) {
            self.conditions.insert(products, self.space.short_condition(products)?);
        }
        Ok(self.conditions[&products].clone())
    }

    /// The inspection of the products in `scope`, given what their states have shown.
    pub fn conclude(
        self,
        scope: &Scope,
        findings: Findings,
        deadlocks: Deadlocks,
        size: Size,
    ) -> Result<Inspection> {
        let Self { model, lines, space, limits, .. } = self;
        let decide = |guards: &[Expr]| modality::modalities(model.features(), scope, guards, limits);
        let (mut modalities, graph_counts) = match &lines {
            Lines::Outline(outline) => (
                decide(&Vec::from_iter(outline.transitions.iter().map(|written| written.modal_guard())))?,
                None,
            ),
            Lines::Graph(graph) => {
                let by_guard = decide(graph.guards())?;
                (
                    graph.transitions().map(|step| by_guard[step.guard.index()]).collect(),
                    Some(graph.drawn_counts()),
                )
            }
        };
        let (states, transitions) = model.drawn_counts().or(graph_counts).unwrap_or_default();
        modalities.truncate(transitions);
        let product_count = space.count(space.scope())?;
        let deadlocking_count = match &product_count {
            _ if deadlocks.state_count == BigUint::ZERO => Some(BigUint::ZERO),
            Some(total) => space.count_union(&deadlocks.products, total)?,
            None => None,
        };
        Ok(Inspection {
            name: model.name().into(),
            lines,
            diagram: model.diagram(),
            wording: model.wording(scope, limits),
            states,
            modalities,
            dead: findings.dead,
            false_optional: findings.false_optional,
            hidden_deadlocks: deadlocks.hidden,
            deadlocks: deadlocks.examples,
            deadlock_states: deadlocks.state_count,
            deadlocking_count,
            slips: model.slips(),
            reachable_states: size.states,
            reachable_transitions: size.transitions,
            product_count,
        })
    }
}
