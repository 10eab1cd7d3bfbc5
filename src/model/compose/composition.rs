//! A network as a [`Description`].

use std::sync::OnceLock;

use elsa::sync::FrozenVec;
use hashbrown::HashSet;

use super::channels::Channel;
use super::faults::{NetworkMutations, Output};
use super::layout::Layout;
use super::signature::Signature;
use super::snapshot::Snapshot;
use super::steps::Stepper;
use super::{Network, Phase, Rule, Term, WrittenSteps};
use crate::distinct::once_each;
use crate::features::{Expr, Product};
use crate::model::commands::{AsCommands, Commands};
use crate::model::control::{ControlGraph, Position};
use crate::model::description::{Description, Request, RuleAction, Successors};
use crate::model::fault::Mutations;
use crate::model::obstacle::{Missed, Obstacle};
use crate::model::outline::Outline;
use crate::model::schematic::Schematic;
use crate::model::valuation::Binding;
use crate::model::{Action, Model, ModelBuilder, OriginId, Slip};
use crate::{Limits, Result};

/// Unless the user sets a limit, at most this many states are explored of unbounded data.
const UNBOUNDED_STATES: usize = 200_000;

/// A network with all that is worked out once for its states and steps.
#[derive(Debug)]
pub(super) struct Composition {
    pub network: Network,
    pub layout: Layout,
    pub channels: Vec<Channel>,
    /// The rules that leave each state of each component.
    pub leaving: Vec<Vec<Vec<usize>>>,
    /// By rule, for the network's own.
    readings: Vec<Reading>,
    /// The conditions on features that are in terms.
    pub guards_in_terms: Vec<Expr>,
    conditions: Vec<Expr>,
    /// The actions of the rules whose arguments are constants.
    constant_actions: HashSet<Action>,
    /// Those of the other rules.
    variable_actions: HashSet<Signature>,
    is_unbounded: bool,
    /// What a faulty rule may send instead.
    pub outputs: OnceLock<Vec<Output>>,
    /// The rules of faulty models, as far as they have been needed. They are numbered after the network's.
    mutant_rules: FrozenVec<Box<(Rule, Reading)>>,
}

/// If the condition or the arguments of a rule read features, the slots that they read besides.
type Reading = Vec<usize>;

fn reading_of(rule: &Rule) -> Reading {
    let slots = || once_each(rule.observed().flat_map(Term::variables)).collect();
    if rule.observed().any(Term::reads_features) { slots() } else { Vec::new() }
}

impl Network {
    /// The network as a model. `builder` has its name, its warnings, and its feature model if it has one.
    pub fn into_model(mut self, builder: ModelBuilder) -> Result<Model> {
        let is_unbounded = self.bound_variables();
        self.note_implied_guards();
        let state_count = self.components.iter().map(|component| component.states.len()).sum();
        let mut outline = Outline::new(state_count, self.written.iter().cloned());
        outline.written_steps = WrittenSteps::new(&self);
        outline.features_in_every_footprint.clone_from(&self.features_in_every_footprint);
        outline.sources = vec![None; self.written.len()];
        for rule in &self.rules {
            if let Some(origin) = rule.origin {
                outline.sources[origin.index()].get_or_insert((rule.component, rule.source));
            }
        }
        builder.build_described(Composition::new(self, is_unbounded), Some(outline))
    }

    fn note_implied_guards(&mut self) {
        let starting = Vec::from_iter(self.rules.iter().filter(|rule| rule.phase != Phase::Reply));
        for rules in starting.chunk_by(|first, next| first.origin == next.origin) {
            let Some(origin) = rules[0].origin else { continue };
            if rules.iter().any(|rule| rule.condition.reads_features()) {
                let each = Vec::from_iter(rules.iter().map(|rule| rule.condition.can_be(true)));
                self.written[origin.index()].1.implied_guard = Expr::any(once_each(&each).cloned());
            }
        }
    }
}

impl Composition {
    fn new(network: Network, is_unbounded: bool) -> Self {
        let channels = network.connect();
        let mut leaving =
            Vec::from_iter(network.components.iter().map(|it| vec![Vec::new(); it.local_state_count()]));
        let (mut constant_actions, mut variable_actions) = (HashSet::new(), HashSet::new());
        for (at, rule) in network.rules.iter().enumerate() {
            leaving[rule.component][rule.source].push(at);
            // A rule that listens to a sender only ever shows as part of the sender's output.
            if rule.listens() && !channels[rule.channel].is_open {
                continue;
            }
            match rule.constant_arguments() {
                Some(arguments) => constant_actions.insert(Action::new(&network.label(&[rule], &arguments))),
                None if network.channels[rule.channel] == "tau" => {
                    constant_actions.insert(Action::new("tau"))
                }
                None => variable_actions.insert(network.signature(rule)),
            };
        }
        let written = network.written.iter().map(|(_, written)| written);
        let conditions = written.flat_map(|it| [it.presence.clone(), it.presence.clone() & it.guard.clone()]);
        // A fault may drop the conjunct that hides the others from the condition.
        let terms = network.rules.iter().flat_map(|rule| rule.terms().chain(&rule.conjuncts));
        let mut guards_in_terms = Vec::from_iter(once_each(terms.flat_map(Term::guards)).cloned());
        let rivals = network.rules.iter().flat_map(|rule| rule.rivals.iter().flatten());
        let rival_guards = once_each(rivals.map(|&rival| network.guard_of(&network.rules[rival])));
        guards_in_terms.extend(rival_guards.filter(|&guard| *guard != Expr::True).cloned());
        let named = network.written.iter().flat_map(|(_, written)| &written.features);
        let named = named.chain(&network.features_in_every_footprint);
        let conditions = conditions.chain(named.cloned().map(Expr::Feature));
        let mut seen = HashSet::new();
        Self {
            readings: network.rules.iter().map(reading_of).collect(),
            guards_in_terms,
            layout: Layout::new(&network),
            conditions: conditions.filter(|condition| seen.insert(condition.clone())).collect(),
            network,
            channels,
            leaving,
            constant_actions,
            variable_actions,
            is_unbounded,
            outputs: OnceLock::new(),
            mutant_rules: FrozenVec::new(),
        }
    }

    /// A rule of the network, or a mutant one.
    #[inline]
    pub fn rule(&self, at: usize) -> &Rule {
        self.network.rules.get(at).unwrap_or_else(|| &self.mutant(at).0)
    }

    #[inline]
    pub fn reading(&self, at: usize) -> &[usize] {
        self.readings.get(at).unwrap_or_else(|| &self.mutant(at).1)
    }

    fn mutant(&self, at: usize) -> &(Rule, Reading) {
        self.mutant_rules.get(at - self.network.rules.len()).expect("mutant rules are never removed")
    }

    /// Numbers a rule of a faulty model.
    pub fn add_mutant(&self, rule: Rule) -> usize {
        let reading = reading_of(&rule);
        self.network.rules.len() + self.mutant_rules.push_get_index(Box::new((rule, reading)))
    }

    /// The local state of each component, be it a written one or one before a reply.
    pub fn locals(&self, state: &[u64]) -> impl Iterator<Item = usize> {
        self.layout.slots(state).skip(self.network.variables.len()).map(|local| local as usize)
    }

    /// The rules that leave the states which the components have in `state`.
    pub fn leaving_rules(&self, state: &[u64]) -> impl Iterator<Item = usize> {
        self.leaving.iter().zip(self.locals(state)).flat_map(|(leaving, local)| &leaving[local]).copied()
    }

    /// Their written transitions.
    pub fn waiting(&self, state: &[u64]) -> impl Iterator<Item = OriginId> {
        self.leaving_rules(state).filter_map(|rule| self.network.rules[rule].origin)
    }
}

impl Network {
    /// The action of `rule`, without its arguments.
    pub(super) fn bare_action(&self, rule: &Rule) -> Action {
        Action::new(&self.label(&[rule], &[]))
    }
}

impl AsCommands for Composition {
    fn commands(&self, near_values: usize, limits: &Limits) -> Result<Commands> {
        self.network.commands(&self.channels, near_values, limits)
    }

    fn state_with(&self, values: &[i64]) -> Vec<u64> {
        let mut state = vec![0; self.layout.width];
        for (slot, &value) in values.iter().enumerate() {
            self.layout.set(&mut state, slot, value);
        }
        state
    }
}

impl Description for Composition {
    fn initial(&self) -> Vec<u64> {
        let variables = self.network.variables.iter().map(|variable| variable.initial);
        let components = self.network.components.iter().map(|component| component.initial as i64);
        self.state_with(&Vec::from_iter(variables.chain(components)))
    }

    fn width(&self) -> Option<usize> {
        Some(self.layout.width)
    }

    fn successors<'a>(&'a self, request: Request<'a, '_>) -> Result<Box<dyn Successors + 'a>> {
        Ok(Box::new(Stepper::new(self, request)?))
    }

    fn conditions(&self) -> &[Expr] {
        &self.conditions
    }

    fn actions(&self) -> Vec<Action> {
        let actions =
            HashSet::<_>::from_iter(self.network.rules.iter().map(|it| self.network.bare_action(it)));
        let mut actions = Vec::from_iter(actions);
        actions.sort_by(|a, b| a.label().cmp(b.label()));
        actions
    }

    fn constant_actions(&self) -> Vec<Action> {
        let mut actions = Vec::from_iter(self.constant_actions.iter().cloned());
        actions.sort_by(|a, b| a.label().cmp(b.label()));
        actions
    }

    /// By component.
    fn rule_actions(&self) -> Vec<RuleAction> {
        let rule_action = |&rule: &usize| {
            let arguments = self.rule(rule).constant_arguments();
            let label = self.network.label(&[self.rule(rule)], arguments.as_deref().unwrap_or_default());
            RuleAction { rule, action: Action::new(&label), has_all_arguments: arguments.is_some() }
        };
        self.leaving.iter().flatten().flatten().map(rule_action).collect()
    }

    fn may_have(&self, action: &Action) -> bool {
        self.constant_actions.contains(action)
            || self.variable_actions.iter().any(|signature| signature.admits(action, &self.network.symbols))
    }

    fn example_actions(&self) -> Vec<Action> {
        let examples = self.variable_actions.iter().flat_map(|it| it.examples(&self.network.symbols));
        let mut actions = Vec::from_iter(examples.chain(self.constant_actions.iter().cloned()));
        actions.sort_by(|a, b| a.label().cmp(b.label()));
        actions.dedup();
        actions
    }

    fn name_of(&self, state: &[u64]) -> String {
        self.network.name_of(&Vec::from_iter(self.layout.slots(state)))
    }

    fn valuation(&self, state: &[u64]) -> Vec<Binding> {
        self.network.valuation(&Vec::from_iter(self.layout.slots(state)))
    }

    fn network(&self) -> Option<&Network> {
        Some(&self.network)
    }

    fn write_slots(&self, state: &[u64], slots: &mut Vec<i64>) {
        slots.extend(self.layout.slots(state));
    }

    fn has_distinct_names(&self) -> bool {
        true
    }

    /// The products in which some component is present, and each that is present is in a final state.
    fn final_when(&self, state: &[u64]) -> Expr {
        let Network { components, finals, .. } = &self.network;
        if finals.is_empty() {
            return Expr::False;
        }
        let (mut each_has_ended, mut some_is_present) = (Vec::new(), Vec::new());
        for (at, local) in self.locals(state).enumerate() {
            let presence = &components[at].presence;
            match (finals.get(&(at, local)), presence) {
                (None, Expr::True) => return Expr::False,
                (None, _) => each_has_ended.push(!presence.clone()),
                (Some(Expr::True), _) => some_is_present.push(presence.clone()),
                (Some(when), _) => {
                    each_has_ended.push(Expr::any([!presence.clone(), when.clone()]));
                    some_is_present.push(presence.clone());
                }
            }
        }
        if some_is_present.is_empty() {
            return Expr::False;
        }
        if !some_is_present.contains(&Expr::True) {
            each_has_ended.push(Expr::any(some_is_present));
        }
        Expr::all(each_has_ended)
    }

    fn final_conditions(&self) -> Vec<&Expr> {
        let Network { components, finals, .. } = &self.network;
        if finals.is_empty() {
            return Vec::new();
        }
        components.iter().map(|component| &component.presence).chain(finals.values()).collect()
    }

    fn local_states(&self, state: &[u64]) -> Vec<usize> {
        self.network
            .components
            .iter()
            .zip(self.locals(state))
            .map(|(it, local)| it.written_state(local))
            .collect()
    }

    fn is_replying(&self, state: &[u64], component: usize) -> bool {
        let own = &self.network.components[component];
        !own.replying.is_empty()
            && self.locals(state).nth(component).is_some_and(|it| own.replying_in(it).is_some())
    }

    fn write_values(&self, state: &[u64], values: &mut Vec<u64>) {
        values.extend(self.layout.slots(state).map(|value| value as u64));
    }

    fn first_waiting(&self, state: &[u64]) -> Option<OriginId> {
        self.waiting(state).next()
    }

    fn slips(&self) -> Vec<Slip> {
        self.network.slips()
    }

    fn obstacles(&self, state: &[u64], missed: Missed) -> Vec<Obstacle> {
        self.obstacles_to(state, missed)
    }

    fn deciding_values(
        &self,
        state: &[u64],
        origin: OriginId,
        action: &Action,
        product: &Product,
    ) -> Vec<Binding> {
        Snapshot::new(self, state, product).deciding_values(origin, action)
    }

    fn essentials(&self) -> Vec<String> {
        let Network { components, variables, channels, symbols, rules, written, .. } = &self.network;
        let mut texts = symbols.clone();
        texts.extend(written.iter().map(|(_, written)| written.guard.to_string()));
        texts.extend(components.iter().map(|it| format!("component {} [{}]", it.initial, it.presence)));
        texts.extend(
            variables.iter().map(|it| format!("var {} = {}", it.domain.describe(symbols), it.initial)),
        );
        for rule in rules {
            let Rule { component, source, target, channel, condition, origin, .. } = rule;
            let (name, mark, origin) =
                (&channels[*channel], rule.kind.mark(), origin.map_or(0, |it| it.0 + 1));
            texts.push(format!(
                "{origin}: {component}.{source} -> {target} : {channel} {name}{mark} when {condition}"
            ));
            texts.extend(
                rule.arguments.iter().map(|(term, domain)| format!("{term}: {}", domain.describe(symbols))),
            );
            texts.extend(rule.updates.iter().map(|update| format!("do {update}")));
        }
        texts
    }

    fn parts(&self) -> Vec<(String, Expr)> {
        self.parts_by_product()
    }

    fn control_graph(&self) -> ControlGraph {
        self.control_flow()
    }

    fn schematic(&self) -> Option<Schematic> {
        Some(Schematic::of_network(&self.network))
    }

    fn export(&self, guards: super::Guards) -> Option<serde_json::Value> {
        self.to_json(guards)
    }

    fn position(&self, state: &[u64]) -> Position {
        self.position_of(state)
    }

    fn mutations(&self) -> Option<Box<dyn Mutations + '_>> {
        Some(Box::new(NetworkMutations::new(self)))
    }

    fn as_commands(&self) -> Option<&dyn AsCommands> {
        Some(self)
    }

    fn default_max_states(&self) -> Option<usize> {
        self.is_unbounded.then_some(UNBOUNDED_STATES)
    }

    fn advice(&self) -> &'static str {
        match (self.network.variables.is_empty(), self.network.components.len()) {
            _ if self.is_unbounded => "the model's data may be unbounded: bound it with a guard",
            (true, _) => "compose fewer components, ask about fewer products",
            (false, 1) => "give variables smaller ranges",
            (false, _) => "give variables smaller ranges, compose fewer components, ask about fewer products",
        }
    }
}
