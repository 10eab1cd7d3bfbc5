//! One state of one product of a network, for explaining it: whether a rule applies, and which values decide that.

use super::composition::Composition;
use super::{Network, Phase, Role, Rule, Term};
use crate::distinct::once_each;
use crate::features::Product;
use crate::model::obstacle::{Obstacle, Reason};
use crate::model::{Action, ActionKind, Binding, OriginId};

pub(super) struct Snapshot<'a> {
    composition: &'a Composition,
    network: &'a Network,
    slots: Vec<i64>,
    product: &'a Product,
}

/// What evaluating a term has looked at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Read<'t> {
    /// A position in the state's valuation.
    Part(usize),
    Feature(&'t str),
}

impl<'a> Snapshot<'a> {
    pub fn new(composition: &'a Composition, state: &[u64], product: &'a Product) -> Self {
        Self {
            composition,
            network: &composition.network,
            slots: composition.layout.slots(state).collect(),
            product,
        }
    }

    pub fn has(&self, component: usize) -> bool {
        self.product.satisfies(&self.network.components[component].presence)
    }

    /// The rules that leave the state of `component`.
    pub fn leaving(&self, component: usize) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let (composition, local) = (self.composition, self.slots[self.network.variables.len() + component]);
        composition.leaving[component][local as usize].iter().map(move |&rule| composition.rule(rule))
    }

    pub fn state_of(&self, component: usize) -> Binding {
        self.network.valuation(&self.slots).swap_remove(component)
    }

    /// `None` if it goes wrong.
    fn value(&self, term: &Term) -> Option<i64> {
        term.evaluate_in(&self.slots, &|feature| self.product.has(feature)).ok()
    }

    pub fn enables(&self, rule: &Rule) -> bool {
        self.product.satisfies(self.network.guard_of(rule))
            && self.value(&rule.condition).is_some_and(|it| it != 0)
    }

    fn label(&self, rule: &Rule, arguments: &[i64]) -> Action {
        let hidden = self.network.unhidden_label(&[rule], arguments);
        Action::new(&hidden.unwrap_or_else(|| self.network.label(&[rule], arguments)))
    }

    /// The action of `rule` before any hiding, with these arguments and without its mark.
    pub fn name_with(&self, rule: &Rule, arguments: &[i64]) -> Action {
        Action::new(self.label(rule, arguments).name())
    }

    fn arguments(&self, rule: &Rule) -> Option<Vec<i64>> {
        rule.arguments.iter().map(|(term, _)| self.value(term)).collect()
    }

    /// The same with the arguments that it has now, unless one goes wrong.
    pub fn name_of(&self, rule: &Rule) -> Option<Action> {
        Some(self.name_with(rule, &self.arguments(rule)?))
    }

    /// What stops `rule`: its guard, or else the first of its conjuncts that is false.
    pub fn obstacle(&self, rule: &Rule) -> Option<Obstacle> {
        let origin = rule.origin?;
        if !self.product.satisfies(self.network.guard_of(rule)) {
            return Some(Obstacle { origin, reason: Reason::SwitchedOff });
        }
        if self.enables(rule) {
            return None;
        }
        let mut false_ones =
            (0..rule.conjuncts.len()).filter(|&at| self.value(&rule.conjuncts[at]) == Some(0));
        let (at, others) = (false_ones.next(), false_ones.count());
        let reason = match (at, &rule.rivals) {
            (Some(0), Some(rivals)) => {
                rivals.iter().find_map(|&rival| self.overruling(self.composition.rule(rival), rule))?
            }
            _ => {
                let text = at.and_then(|at| self.network.wordings[origin.index()].conjuncts.get(at).cloned());
                let values = self.values_read([at.map_or(&rule.condition, |at| &rule.conjuncts[at])]);
                Reason::Condition { conjunct: text.unwrap_or_else(|| "its condition".into()), values, others }
            }
        };
        Some(Obstacle { origin, reason })
    }

    /// Says so if `rival` applies in place of the `else` of `rule`.
    fn overruling(&self, rival: &Rule, rule: &Rule) -> Option<Reason> {
        let (does_not_apply, by) =
            (self.network.none_applies([rival], rule), &self.network.written[rival.origin?.index()].0);
        let overruled = || Reason::Overruled { by: by.clone(), values: self.values_read([&does_not_apply]) };
        (self.value(&does_not_apply) == Some(0)).then(overruled)
    }

    /// Says which action an enabled `rule` has now.
    pub fn other_arguments(&self, rule: &Rule) -> Option<Obstacle> {
        let action = self.label(rule, &self.arguments(rule)?).to_string();
        let values = self.values_read(rule.arguments.iter().map(|(term, _)| term));
        Some(Obstacle { origin: rule.origin?, reason: Reason::Arguments { action, values } })
    }

    /// What the rule of `origin` that takes `action` reads before its step. A reply was chosen earlier.
    pub fn deciding_values(&self, origin: OriginId, action: &Action) -> Vec<Binding> {
        let name = Some(Action::new(action.name()));
        let mut rules = (0..self.network.components.len()).flat_map(|component| self.leaving(component));
        let is_taken = |rule: &&Rule| {
            let has_action = || rule.kind == ActionKind::Internal || self.name_of(rule) == name;
            rule.origin == Some(origin) && rule.phase != Phase::Reply && self.enables(rule) && has_action()
        };
        rules.find(is_taken).map_or(Vec::new(), |rule| self.values_read(rule.observed()))
    }

    /// The components, variables and features that are looked at to evaluate `terms`, each once.
    fn values_read<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Vec<Binding> {
        let mut reads = Vec::new();
        terms.into_iter().for_each(|term| self.add_reads(term, &mut reads));
        let valuation = self.network.valuation(&self.slots);
        let binding = |read| match read {
            Read::Part(at) => valuation[at].clone(),
            Read::Feature(name) => {
                Binding { name: name.into(), value: self.product.has(name).to_string(), is_variable: true }
            }
        };
        once_each(reads).map(binding).collect()
    }

    fn add_reads<'t>(&self, term: &'t Term, reads: &mut Vec<Read<'t>>) {
        match term {
            Term::Variable(slot) => reads.push(self.part_with(*slot)),
            Term::Guard(guard) => reads.extend(guard.features().map(|feature| Read::Feature(feature))),
            Term::Choice(parts) => {
                self.add_reads(&parts[0], reads);
                if let Some(test) = self.value(&parts[0]) {
                    self.add_reads(&parts[if test != 0 { 1 } else { 2 }], reads);
                }
            }
            Term::Element(place) => {
                self.add_reads(&place.offset, reads);
                reads.extend(
                    self.value(&place.offset).map(|it| self.part_with(place.among.start + it as usize)),
                );
            }
            _ => term.operands().iter().for_each(|operand| self.add_reads(operand, reads)),
        }
    }

    /// A valuation has the components first, and all of a queue as one part.
    fn part_with(&self, slot: usize) -> Read<'static> {
        let Network { components, variables, .. } = self.network;
        let Some(up_to_slot) = variables.get(..=slot) else { return Read::Part(slot - variables.len()) };
        let parts = up_to_slot.iter().filter(|variable| !matches!(variable.role, Role::Item { .. }));
        Read::Part(components.len() + parts.count() - 1)
    }
}
