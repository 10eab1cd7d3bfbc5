//! One product of a model, explored only as far as a run goes, and in bounded memory.

use hashbrown::HashMap;

use crate::features::Product;
use crate::model::outline::Written;
use crate::model::walker::{OneProduct, ProductWalker};
use crate::model::{
    Action, ActionId, ActionKind, Explorer, Model, OriginId, StateGraph, StateId, Transition,
};
use crate::{Limits, Result};

pub(super) struct ProductModel<'m> {
    model: &'m Model,
    limits: Limits,
    explorer: Explorer<'m>,
    guards: OneProduct,
    /// The plain actions, inputs and outputs that a system or a tester has named, by those names.
    by_name: [HashMap<Box<str>, ActionId>; 3],
}

impl<'m> ProductModel<'m> {
    pub fn new(model: &'m Model, product: &Product, limits: &Limits) -> Result<Self> {
        Ok(Self {
            model,
            limits: limits.clone(),
            explorer: Explorer::of_product(model, product, limits)?,
            guards: OneProduct::new(product),
            by_name: Default::default(),
        })
    }

    /// The same product with nothing explored.
    pub fn unexplored(&self) -> Result<Self> {
        Self::new(self.model, &self.guards.product, &self.limits)
    }

    pub fn model(&self) -> &'m Model {
        self.model
    }

    pub fn product(&self) -> &Product {
        &self.guards.product
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    #[inline]
    pub fn graph(&self) -> &StateGraph {
        self.explorer.graph()
    }

    #[inline]
    pub fn walker(&mut self) -> ProductWalker<'_, 'm> {
        self.guards.walker(&mut self.explorer)
    }

    /// Whether the product has `step`, which leaves an expanded state.
    #[inline]
    pub fn enables(&self, step: Transition) -> bool {
        self.guards.enables(step)
    }

    /// The product's transitions from `state`, which is expanded.
    #[inline]
    pub fn successors(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.graph().outgoing(state).filter(|&step| self.enables(step))
    }

    #[inline]
    pub fn is_stable(&self, state: StateId) -> bool {
        !self.explorer.may_have_tau() || self.successors(state).all(|step| step.action != ActionId::TAU)
    }

    /// The action of this `kind` that the adapter protocol calls `name`, unless the model cannot have it.
    #[inline]
    pub fn find(&mut self, name: &str, kind: ActionKind) -> Option<ActionId> {
        let known = match kind {
            ActionKind::Plain => &mut self.by_name[0],
            ActionKind::Input => &mut self.by_name[1],
            ActionKind::Output => &mut self.by_name[2],
            ActionKind::Internal => return None,
        };
        if let Some(&id) = known.get(name) {
            return Some(id);
        }
        // Some adapters add the mark themselves.
        let spellings = [Action::new(&format!("{name}{}", kind.mark())), Action::new(name)];
        let mut candidates = spellings.iter().filter(|action| action.kind() == kind);
        let id = candidates.find_map(|action| self.explorer.action_id(action))?;
        known.insert(name.into(), id);
        Some(id)
    }

    /// The written transitions that the product has, if the model lists them.
    pub fn own_transitions(&self) -> impl Iterator<Item = OriginId> {
        let product = &self.guards.product;
        let own =
            self.written().filter(|(_, it)| product.satisfies(&it.presence) && product.satisfies(&it.guard));
        own.map(|(origin, _)| origin)
    }

    /// The written transitions of the components that the product lacks. Its graph has no steps for them.
    pub fn of_absent_components(&self) -> impl Iterator<Item = (OriginId, &'m Written)> {
        self.written().filter(|(_, written)| !self.guards.product.satisfies(&written.presence))
    }

    fn written(&self) -> impl Iterator<Item = (OriginId, &'m Written)> + use<'m> {
        let transitions = self.model.outline.as_ref().map_or(&[][..], |outline| &outline.transitions);
        transitions.iter().enumerate().map(|(at, written)| (OriginId::new(at), written))
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.explorer.is_large()
    }

    /// Forgets all states and actions if they are many. No index from before may be used afterwards.
    pub fn forget_if_large(&mut self) -> Result<()> {
        if self.is_large() {
            *self = self.unexplored()?;
        }
        Ok(())
    }

    /// Forgets all actions, and all states but `kept`, which is expanded. Returns its new index.
    pub fn forget_all_but(&mut self, kept: StateId) -> Result<StateId> {
        let old = std::mem::replace(self, self.unexplored()?);
        Ok(self.explorer.adopt_state(&old.explorer, kept))
    }

    /// Forgets all states but the `kept` ones, which are expanded, and returns their new indices. The
    /// actions keep theirs.
    pub fn forget_states_but(&mut self, kept: impl Iterator<Item = StateId>) -> Result<Vec<StateId>> {
        let old = std::mem::replace(self, self.unexplored()?);
        self.explorer.adopt_actions(&old.explorer);
        Ok(kept.map(|state| self.explorer.adopt_state(&old.explorer, state)).collect())
    }
}
