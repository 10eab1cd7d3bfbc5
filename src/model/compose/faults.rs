//! The faults of a network. A fault edits each rule that was made from its transition.

use std::collections::BTreeSet;

use super::composition::Composition;
use super::{Domain, Network, Operator, Phase, Role, Rule, Term, UNSET, Update, Variable};
use crate::features::Expr;
use crate::model::fault::{Change, Changes, Fault, FaultKind, FaultyCommands, Mutations, Others};
use crate::model::{ActionKind, OriginId};
use crate::tuning;

/// The parts of a transition that a fault can drop, as the user wrote them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wording {
    pub conjuncts: Vec<String>,
    pub updates: Vec<String>,
}

/// An output that some rule can send, with a value for each of its arguments.
#[derive(Clone, Debug)]
pub(super) struct Output {
    /// The first rule that sends on its channel.
    sender: usize,
    values: Vec<i64>,
}

/// States are numbered within their component, and variables as in the network.
pub(super) struct NetworkMutations<'a> {
    composition: &'a Composition,
    /// By origin.
    rules: Vec<Vec<&'a Rule>>,
    /// By origin: whether an `else` applies only where it does not.
    has_else: Vec<bool>,
}

impl<'a> NetworkMutations<'a> {
    pub fn new(composition: &'a Composition) -> Self {
        let mut rules = vec![Vec::new(); composition.network.written.len()];
        for rule in &composition.network.rules {
            if let Some(origin) = rule.origin {
                rules[origin.index()].push(rule);
            }
        }
        let mut has_else = vec![false; rules.len()];
        for &rival in composition.network.rules.iter().flat_map(|rule| rule.rivals.iter().flatten()) {
            if let Some(origin) = composition.network.rules[rival].origin {
                has_else[origin.index()] = true;
            }
        }
        Self { composition, rules, has_else }
    }

    /// The rules of `origin` that send: all of them, those of its reply, or none.
    fn sending(&self, origin: OriginId) -> Vec<&'a Rule> {
        self.rules[origin.index()].iter().copied().filter(|rule| rule.kind == ActionKind::Output).collect()
    }

    /// The wrong outputs of a transition that sends by `rules`: those of other channels, and its own with
    /// one argument wrong.
    fn add_wrong_outputs(&self, rules: &[&Rule], changes: &mut Vec<Change>) {
        let (network, channel) = (&self.composition.network, rules[0].channel);
        let mut values = vec![BTreeSet::new(); rules[0].arguments.len()];
        for (at, output) in self.composition.outputs().iter().enumerate() {
            if network.rules[output.sender].channel == channel {
                for (known, &value) in values.iter_mut().zip(&output.values) {
                    known.insert(value);
                }
            } else {
                changes.push(Change::Output { nth: 0, other: at as u32 });
            }
        }
        for (at, mut values) in values.into_iter().enumerate() {
            values.retain(|&value| rules.iter().any(|rule| rule.arguments[at].0 != Term::Value(value)));
            let nth = at as u32;
            changes.extend(values.iter().map(|&value| Change::FixedArgument { nth, value }));
            if values.len() < 2 && matches!(rules[0].arguments[at].1, Domain::Range(..)) {
                changes.push(Change::NextArgument { nth });
            }
        }
    }
}

impl Mutations for NetworkMutations<'_> {
    fn changes(&self, origin: OriginId) -> Changes {
        let (network, rules) = (&self.composition.network, &self.rules[origin.index()]);
        let Some(&rule) = rules.first() else { return Changes::default() };
        let mut listed = Vec::new();
        if network.written[origin.index()].1.guard != Expr::True {
            listed.push(Change::Unguarded);
        }
        listed.extend((0..rule.conjuncts.len() as u32).map(Change::DroppedConjunct));
        let sending = self.sending(origin);
        if !sending.is_empty() {
            self.add_wrong_outputs(&sending, &mut listed);
        }
        listed.push(if self.has_else[origin.index()] { Change::LeftToElse } else { Change::Missing });
        listed.extend((0..rule.updates.len() as u32).map(Change::DroppedUpdate));
        let variables = (0..network.variables.len()).filter(|&at| network.can_leave_wrong(rule, at));
        listed.extend(variables.map(|at| Change::NextValue(at as u32)));
        let component = &network.components[rule.component];
        let targets = Others { count: component.states.len(), right: component.written_state(rule.target) };
        Changes { listed, targets, ..Changes::default() }
    }

    fn name_of_part(&self, Fault { origin, change }: Fault) -> String {
        let (network, rule) = (&self.composition.network, self.rules[origin.index()][0]);
        let wording = &network.wordings[origin.index()];
        match change {
            Change::Target(state) => network.components[rule.component].states[state as usize].clone(),
            Change::Output { other, .. } => {
                let Output { sender, values } = &self.composition.outputs()[other as usize];
                network.label(&[&network.rules[*sender]], values)
            }
            Change::FixedArgument { nth, value } => {
                self.sending(origin)[0].arguments[nth as usize].1.show(value, &network.symbols)
            }
            Change::DroppedUpdate(at) => wording.updates.get(at as usize).cloned().unwrap_or_else(|| {
                format!("{} = ...", network.variables[rule.updates[at as usize].writes().start].name)
            }),
            Change::NextValue(variable) => network.variables[variable as usize].name.clone(),
            Change::DroppedConjunct(at) => wording.conjuncts[at as usize].clone(),
            Change::Missing | Change::LeftToElse | Change::NextArgument { .. } | Change::Unguarded => {
                String::new()
            }
        }
    }

    fn waiting(&self, state: &[u64]) -> Vec<OriginId> {
        self.composition.waiting(state).collect()
    }

    fn as_commands(&self) -> Option<&dyn FaultyCommands> {
        Some(self.composition)
    }
}

impl Composition {
    fn outputs(&self) -> &[Output] {
        self.outputs.get_or_init(|| {
            let (mut outputs, mut signatures, mut seen) =
                (Vec::new(), hashbrown::HashSet::new(), BTreeSet::new());
            for (sender, rule) in self.network.rules.iter().enumerate() {
                let signature = self.network.signature(rule);
                if rule.kind == ActionKind::Output && signatures.insert((rule.channel, signature.clone())) {
                    let mut lists = signature.example_values();
                    lists.retain(|values| seen.insert((rule.channel, values.clone())));
                    outputs.extend(lists.into_iter().map(|values| Output { sender, values }));
                }
            }
            outputs.truncate(tuning::MOST_WRONG_OUTPUTS);
            outputs
        })
    }

    /// Whether `fault` is in the transition of a rule, or changes where the rule's `else` applies.
    #[inline]
    pub(super) fn is_changed_by(&self, rule: usize, fault: Fault) -> bool {
        let rules = &self.network.rules;
        let is_faulty = |&rule: &usize| rules[rule].origin == Some(fault.origin);
        let changes_applying =
            matches!(fault.change, Change::LeftToElse | Change::Unguarded | Change::DroppedConjunct(_));
        is_faulty(&rule) || changes_applying && rules[rule].rivals.iter().flatten().any(is_faulty)
    }

    /// Adds what `fault` makes of a rule to the mutant rules, and gives its position. `None` if it is missing.
    pub(super) fn add_mutant_rule(&self, at: usize, fault: Fault) -> Option<usize> {
        Some(self.add_mutant(self.mutant_rule(at, fault)?))
    }

    /// What `fault` makes of a rule. `None` if it is missing.
    pub(super) fn mutant_rule(&self, at: usize, fault: Fault) -> Option<Rule> {
        let rules = &self.network.rules;
        let mutated = |at: usize| {
            let rule = rules[at].clone();
            if rule.origin == Some(fault.origin) { self.mutated(rule, fault.change) } else { Some(rule) }
        };
        let mut rule = mutated(at)?;
        if let Some(rivals) = rule.rivals.as_ref().filter(|_| rules[at].origin != Some(fault.origin)) {
            let rivals = Vec::from_iter(rivals.iter().copied().filter_map(mutated));
            rule.conjuncts[0] = self.network.none_applies(&rivals, &rule);
            rule.join_conjuncts();
        }
        Some(rule)
    }

    fn mutated(&self, mut rule: Rule, change: Change) -> Option<Rule> {
        // An input has the condition and the updates, and its reply the output and the target.
        let belongs_to_reply = matches!(change.kind(), FaultKind::Output | FaultKind::Target);
        let other_phase = if belongs_to_reply { Phase::Input } else { Phase::Reply };
        match change {
            // The guard comes from the origin.
            Change::Unguarded => rule.origin = None,
            _ if rule.phase == other_phase => {}
            Change::Missing | Change::LeftToElse => return None,
            Change::Target(state) => rule.target = state as usize,
            Change::Output { other, .. } => {
                let Output { sender, values } = &self.outputs()[other as usize];
                let Rule { channel, arguments, .. } = &self.network.rules[*sender];
                rule.channel = *channel;
                rule.arguments = values
                    .iter()
                    .zip(arguments)
                    .map(|(&value, own)| (Term::Value(value), own.1.clone()))
                    .collect();
            }
            Change::FixedArgument { nth, value } => rule.arguments[nth as usize].0 = Term::Value(value),
            Change::NextArgument { nth } => {
                let (term, _) = &mut rule.arguments[nth as usize];
                *term = Term::binary(Operator::Add, term.clone(), Term::Value(1));
            }
            Change::DroppedUpdate(at) => drop(rule.updates.remove(at as usize)),
            Change::NextValue(variable) => {
                rule.updates
                    .push(Update::assign(variable as usize, self.network.next_value(variable as usize)));
            }
            Change::DroppedConjunct(at) => {
                rule.conjuncts.remove(at as usize);
                rule.rivals.take_if(|_| at == 0);
                rule.join_conjuncts();
            }
        }
        Some(rule)
    }
}

impl Network {
    /// Whether the component of `rule` can see `variable`, which has a value after the rule and a next one.
    /// The length of a queue goes wrong only with an item, by a `push` or a `pop` that is dropped.
    fn can_leave_wrong(&self, rule: &Rule, variable: usize) -> bool {
        let Variable { name, domain, initial, role, .. } = &self.variables[variable];
        let owns = |component: &super::Component| {
            name.strip_prefix(&component.name).is_some_and(|rest| rest.starts_with('.'))
        };
        let is_visible = self.components.iter().position(owns).is_none_or(|owner| owner == rule.component);
        let has_value = *initial != UNSET || rule.writes().any(|written| written == variable);
        let (low, high) = domain.bounds();
        is_visible && has_value && low < high && *role != Role::Length
    }

    /// The value of `variable` that follows its present one. The first follows the last.
    fn next_value(&self, variable: usize) -> Term {
        let Variable { domain, saturates, role, .. } = &self.variables[variable];
        let is = |value| Term::binary(Operator::Equal, Term::Variable(variable), Term::Value(value));
        let raised = Term::binary(Operator::Add, Term::Variable(variable), Term::Value(1));
        let next = match domain {
            Domain::Symbols(all) => all.windows(2).fold(Term::Value(all[0]), |otherwise, pair| {
                Term::choice(is(pair[0]), Term::Value(pair[1]), otherwise)
            }),
            _ if *saturates => raised,
            _ => Term::choice(is(domain.bounds().1), Term::Value(domain.bounds().0), raised),
        };
        let &Role::Item { position } = role else { return next };
        let length = Term::Variable(variable - position - 1);
        let is_in_use = Term::binary(Operator::Less, Term::Value(position as i64), length);
        Term::choice(is_in_use, next, Term::Variable(variable))
    }
}
