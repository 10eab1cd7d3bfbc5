//! What was attempted, with all of the model that its verdict depends on.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;

use super::record::{Kind, Subject, WALK_CONTENT, short};
use crate::features::{FeatureId, Product, Scope};
use crate::model::walker::{OneProduct, ProductWalker, StateSet};
use crate::model::{Explorer, GuardId, Model, StateGraph};
use crate::run::Walk;
use crate::suite::Test;
use crate::suite::digest::{Digest, of_model};
use crate::suite::procedure::Orders;
use crate::suite::script::Script;
use crate::{Limits, Result};

/// What an outcome is of.
#[derive(Clone, Copy)]
pub(in crate::run) enum Attempted<'t> {
    Test(&'t Test),
    Walk(Walk),
    /// Something in an imported report that is no test of the product. The outcome's id names it.
    Unmatched,
}

/// Makes the subjects of one model's tests, in any product. It explores nothing until it is asked.
pub(super) struct Subjects<'m> {
    model: &'m Model,
    limits: Limits,
    explored: Option<Explored<'m>>,
}

struct Explored<'m> {
    /// It is for all products, since a test also meets the transitions that its own product lacks.
    explorer: Explorer<'m>,
    /// The product that was last asked about.
    product: OneProduct,
    guard_texts: HashMap<GuardId, String>,
}

impl<'m> Subjects<'m> {
    pub fn new(model: &'m Model, limits: &Limits) -> Self {
        Self { model, limits: limits.clone(), explored: None }
    }

    fn explored(&mut self, product: &Product) -> Result<&mut Explored<'m>> {
        let explored = match self.explored.take() {
            Some(explored) if !explored.explorer.is_large() => explored,
            _ => Explored {
                explorer: Explorer::new(self.model, &Scope::all(), &self.limits)?,
                product: OneProduct::new(product),
                guard_texts: HashMap::new(),
            },
        };
        let explored = self.explored.insert(explored);
        if explored.product.product != *product {
            explored.product = OneProduct::new(product);
        }
        Ok(explored)
    }

    pub fn walker(&mut self, product: &Product) -> Result<ProductWalker<'_, 'm>> {
        let Explored { explorer, product, .. } = self.explored(product)?;
        Ok(product.walker(explorer))
    }

    pub fn footprint(&mut self, product: &Product, test: &Test) -> Result<Vec<FeatureId>> {
        let mut walker = self.walker(product)?;
        let script = Script::compile(test, walker.explorer);
        walker.footprint(&script)
    }

    /// The subject of an outcome with this `id`.
    pub fn of(&mut self, product: &Product, attempted: Attempted, id: Arc<str>) -> Result<Subject> {
        let (kind, content, seed) = match attempted {
            Attempted::Test(test) => return self.of_test(product, test, id),
            Attempted::Walk(walk) => (Kind::Walk(walk.steps), WALK_CONTENT.into(), Some(walk.seed)),
            Attempted::Unmatched => (Kind::Unmatched, format!("unmatched {id}"), None),
        };
        Ok(Subject { id, content, model: String::new(), footprint: None, kind, seed })
    }

    fn of_test(&mut self, product: &Product, test: &Test, id: Arc<str>) -> Result<Subject> {
        let (model, features) = (self.digest_of_met(product, test)?, self.model.features());
        let names = self.footprint(product, test)?.into_iter().map(|feature| features.name(feature).clone());
        let footprint = test.external.is_none().then(|| names.collect());
        Ok(Subject {
            id,
            content: short(&test.digest()).into(),
            model,
            footprint,
            kind: Kind::Test,
            seed: None,
        })
    }

    /// A digest that has, for each state that `test` can be in, the actions and guards that it can meet
    /// there. Names and order play no part. Where outputs can come in other orders, it also has how those
    /// part and meet; if they are too many, it is the digest of the whole model.
    pub fn digest_of_met(&mut self, product: &Product, test: &Test) -> Result<String> {
        let Explored { explorer, product, guard_texts } = self.explored(product)?;
        let (script, mut digest) = (Script::compile(test, explorer), Digest::default());
        let visit = |graph: &StateGraph, done, states: &StateSet| {
            let mut met_by_state = Vec::new();
            for state in states.states() {
                let mut met = Vec::new();
                script.met(graph, done, state, &mut |step| {
                    guard_texts.entry(step.guard).or_insert_with(|| graph.guard(step).to_string());
                    met.push(step);
                });
                met_by_state.push(met);
            }
            let spelt = met_by_state.iter().map(|met| {
                BTreeSet::from_iter(
                    met.iter().map(|step| [graph.action(step.action).key(), &guard_texts[&step.guard]]),
                )
            });
            let distinct = BTreeSet::from_iter(spelt);
            digest.number(distinct.len());
            for met in distinct {
                digest.texts(met.iter().flatten());
            }
        };
        let Some(orders) = product.walker(explorer).follow_every_order(&script, true, visit)? else {
            return Ok(short(&of_model(self.model)).into());
        };
        for point in orders.iter().flat_map(Orders::owing) {
            digest.texts(point.next.iter().map(|&(output, _)| explorer.graph().action(output).key()));
            for &(_, target) in &point.next {
                digest.number(target);
            }
        }
        Ok(short(&digest.finish()).into())
    }

    pub fn has_other_orders(&mut self, product: &Product, test: &Test) -> Result<bool> {
        let mut walker = self.walker(product)?;
        let script = Script::compile(test, walker.explorer);
        walker.has_other_orders(&script, true)
    }
}
