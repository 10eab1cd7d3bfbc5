//! The states of IMPL that show something which SPEC does not allow after the same observation.

use super::side::Side;
use crate::Result;
use crate::model::action::Alphabet;
use crate::model::{ActionId, ActionKind};
use crate::refine::Relation;
use crate::refine::query::Query;
use crate::refine::relation::Decoration;
use crate::refine::search::decorated::{Fault, QUIESCENCE};
use crate::refine::search::graph::Label;
use crate::symbolic::States;

#[derive(Clone)]
pub(super) struct Violation {
    pub states: States,
    pub fault: Fault,
    /// The step that SPEC cannot follow, if that is the fault.
    pub label: Option<Label>,
}

/// The two sides of a query, and what the definitions of its relation make of them.
pub(super) struct Judge<'a, 'm> {
    pub query: Query,
    pub alphabet: Alphabet,
    pub own: Side<'a, 'm>,
    pub other: Side<'a, 'm>,
}

/// Where SPEC is, given where IMPL is.
#[derive(Clone, Copy)]
pub(super) enum Spec<'s> {
    /// In any state of this set, which may depend on the product.
    Among(&'s States),
    /// In one state, which is part of each set of IMPL's states.
    Joined,
}

impl Judge<'_, '_> {
    /// The labels that a trace can have.
    pub fn visible_labels(&self) -> std::ops::Range<usize> {
        usize::from(self.query.relation.is_weak())..self.alphabet.actions.len()
    }

    /// Each of `states` with each state that SPEC can be in.
    pub fn paired(&self, states: &States, spec: Spec) -> Result<States> {
        match spec {
            Spec::Among(subset) => states.and(subset),
            Spec::Joined => Ok(states.clone()),
        }
    }

    /// Where SPEC can be in one of `states`, which may speak of IMPL too.
    pub fn possible(&self, states: &States, spec: Spec) -> Result<States> {
        match spec {
            Spec::Among(subset) => subset.and_exists(states, &self.other.system.variables),
            Spec::Joined => Ok(states.clone()),
        }
    }

    /// Where SPEC allows anything from now on, as it can diverge.
    pub fn free(&self, spec: Spec) -> Result<States> {
        let allows_anything = self.query.relation == Relation::FailuresDivergences;
        let nothing = self.other.endless.diagrams().constant(false);
        if allows_anything { self.possible(&self.other.endless, spec) } else { Ok(nothing) }
    }

    /// The violations among `states`. Those that take no further step come first.
    pub fn violations(&self, states: &States, spec: Spec) -> Result<Vec<Violation>> {
        let Self { query, alphabet, own, other } = self;
        let (relation, states) = (query.relation, states.minus(&self.free(spec)?)?);
        let mut found = Vec::new();
        let mut add = |states: States, fault, label| {
            found.extend((!states.is_empty()).then_some(Violation { states, fault, label }))
        };
        if query.only_hangs || relation == Relation::FailuresDivergences {
            add(
                states.and(&own.endless)?.minus(&self.possible(&other.endless, spec)?)?,
                Fault::Divergence,
                None,
            );
        }
        if relation == Relation::IoFailures {
            add(self.refusing_too_much(&states, spec)?, Fault::Menu, None);
        } else if relation.decoration() != Decoration::None && !query.only_hangs {
            let seen = match relation.decoration() {
                Decoration::Completion => own.without(&states, alphabet, |_| true)?,
                _ if relation.is_weak() => states.minus(own.unstable())?,
                _ => states.clone(),
            };
            add(seen.minus(&self.possible(&self.matching(&seen, spec)?, spec)?)?, Fault::Menu, None);
        }
        for label in
            self.visible_labels().filter(|&label| !relation.leaves_open(alphabet.actions[label].kind()))
        {
            let alone = own.enabled[label].minus(&self.possible(&other.enabled[label], spec)?)?;
            add(states.and(&alone)?, Fault::Step, Some(label as Label));
        }
        if relation.sees_quiescence() {
            let quiescent = own.quiescent(&states, alphabet)?;
            let also = other.quiescent(&self.paired(&quiescent, spec)?, alphabet)?;
            add(quiescent.minus(&self.possible(&also, spec)?)?, Fault::Step, Some(QUIESCENCE));
        }
        Ok(found)
    }

    /// The pairs of one of `states` and a state of SPEC that can show the same refusals or ready set.
    pub fn matching(&self, states: &States, spec: Spec) -> Result<States> {
        let is_exact = self.query.relation.decoration() == Decoration::Readies;
        let differences =
            self.own.enabled.iter().zip(&self.other.enabled).map(|(own, other)| {
                if is_exact { Ok(own.iff(other)?.complement()) } else { other.minus(own) }
            });
        let pairs = self.paired(states, spec)?;
        if pairs.is_empty() { Ok(pairs) } else { pairs.outside(differences.collect::<Result<Vec<_>>>()?) }
    }

    /// Those of `states` that are at rest and refuse inputs or plain actions that SPEC can take, while no state of
    /// SPEC that is at rest refuses them all.
    fn refusing_too_much(&self, states: &States, spec: Spec) -> Result<States> {
        let refusable =
            (0..self.alphabet.actions.len()).filter(|&label| self.alphabet.actions[label].is_refusable());
        let offering_more = refusable.map(|label| self.other.offered[label].minus(&self.own.offered[label]));
        let pairs = self.paired(&self.own.at_rest(states)?, spec)?;
        let offering_no_more = pairs.outside(offering_more.collect::<Result<Vec<_>>>()?)?;
        let refusing = self.possible(&pairs.minus(&offering_no_more)?, spec)?;
        refusing.minus(&self.possible(&self.other.at_rest(&offering_no_more)?, spec)?)
    }

    /// Where the steps with `label` go on being judged. Under uioco, every stable state of SPEC must take an input.
    pub fn specified(&self, label: usize, subset: &States) -> Result<States> {
        let mut specified = self.free(Spec::Among(subset))?.complement();
        if self.query.relation == Relation::Uioco
            && self.alphabet[ActionId::new(label)].kind() == ActionKind::Input
        {
            let refusing = subset.minus(self.other.unstable())?.minus(&self.other.enabled[label])?;
            specified = specified.minus(&refusing.exists(&self.other.system.variables)?)?;
        }
        Ok(specified)
    }
}
