//! Turning a state graph into a component.
//!
//! An action such as `send(1, true)` is taken apart, so that it meets `send(n: 0..3, b: bool)` of another component.

use hashbrown::{HashMap, HashSet};

use crate::distinct::once_each;
use crate::features::Expr;
use crate::features::parse::is_word_char;
use crate::formats::fam::draft::{ComponentDraft, NetworkDraft};
use crate::formats::fam::effect::Arguments;
use crate::formats::fam::scope::Scope;
use crate::formats::syntax::typing::{Symbols, type_name};
use crate::model::compose::{Domain, Phase, Rule, Term, Wording};
use crate::model::outline::Written;
use crate::model::requirements::Marks;
use crate::model::{Action, ActionId, ActionKind, StateGraph, Transition};
use crate::{Location, Result};

/// Fills `own` with the states and transitions of `graph`, and adds it to the `network`.
pub(super) fn add_graph(
    graph: &StateGraph,
    own: ComponentDraft,
    network: &mut NetworkDraft,
    scope: &mut Scope,
) -> Result<()> {
    // A model that was explored has only the actions that occur, but it listens and sends by its text.
    let named =
        graph.model().example_actions().into_iter().filter(|action| graph.action_id(action).is_none());
    let actions = Vec::from_iter(graph.actions().iter().cloned().chain(named));
    Converter {
        calls: calls(&actions, &mut scope.symbols),
        marks: Marks::of(graph.model()),
        graph,
        network,
        scope,
        own,
    }
    .run()
}

/// An action as a rule has it.
#[derive(Clone)]
struct Call {
    name: String,
    kind: ActionKind,
    arguments: Arguments,
}

struct Converter<'c, 'a> {
    graph: &'c StateGraph,
    network: &'c mut NetworkDraft,
    scope: &'c mut Scope<'a>,
    own: ComponentDraft,
    /// By action, and then for those that the model names but never takes.
    calls: Vec<Call>,
    marks: Marks,
}

impl Converter<'_, '_> {
    fn run(mut self) -> Result<()> {
        let graph = self.graph;
        self.own.component.initial = self.own.state(graph.describe(graph.initial()).into());
        // A reply is added with its input, so the state between the two is needed only if more leads there.
        let mut is_needed = Vec::from_iter(graph.states().map(|state| state == graph.initial()));
        let mut is_between = vec![false; is_needed.len()];
        for step in graph.transitions() {
            let kind = if self.reply_to(step).is_some() { &mut is_between } else { &mut is_needed };
            kind[step.target.index()] = true;
        }
        let is_own_line =
            |step: &Transition| is_needed[step.source.index()] || !is_between[step.source.index()];
        graph.transitions().filter(is_own_line).try_for_each(|step| self.add(step))?;
        self.add_alphabet()?;
        for (state, when) in graph.final_states() {
            let (state, when) = (self.own.state(graph.describe(state).into()), self.renamed(&when)?);
            let network = &mut self.network.network;
            network.finals.insert((network.components.len(), state), when);
        }
        for feature in once_each(graph.model().features_beyond_steps()) {
            let renamed = self.renamed(&Expr::Feature(feature.clone()))?;
            self.network.network.features_in_every_footprint.extend(renamed.features().cloned());
        }
        let network = &mut self.network.network;
        network.explored_components.extend(graph.model().description().map(|_| network.components.len()));
        self.network.add(self.own)
    }

    /// Gives each action that has no step a rule that never applies, so that the others wait for it.
    fn add_alphabet(&mut self) -> Result<()> {
        let channels = &self.network.network.channels;
        let mut known =
            HashSet::<_>::from_iter(self.own.rules.iter().map(|it| (channels[it.channel].clone(), it.kind)));
        let (start, place) = (self.own.component.initial, Location::whole(self.graph.name()));
        for at in 1..self.calls.len() {
            let (action, arguments) = self.renamed_call(at);
            if known.insert(action.clone()) && action.0 != "tau" {
                let rule = self.network.rule([start, start], &action, arguments, &place)?;
                self.own.rules.push(Rule { condition: Term::FALSE, ..rule });
            }
        }
        Ok(())
    }

    /// The one output that was written with the input of `step`, as on the edge of a Mealy machine.
    fn reply_to(&self, step: Transition) -> Option<Transition> {
        let graph = self.graph;
        let is_last = |step: Transition| graph.origins(step.id).all(|origin| graph.finishes(step, origin));
        let mut next = graph.outgoing(step.target);
        if !graph.action(step.action).is_refusable() || is_last(step) || next.len() != 1 {
            return None;
        }
        let is_own =
            |reply: Transition| graph.origins(reply.id).any(|it| graph.origins(step.id).any(|own| own == it));
        let is_sure = |reply: Transition| [graph.guard(step), &Expr::True].contains(&graph.guard(reply));
        let is_output = |reply: Transition| graph.action(reply.action).kind() == ActionKind::Output;
        next.find(|&reply| is_output(reply) && is_own(reply) && is_sure(reply) && is_last(reply))
    }

    fn add(&mut self, step: Transition) -> Result<()> {
        let (graph, reply) = (self.graph, self.reply_to(step));
        let [source, target] = [step.source, reply.unwrap_or(step).target].map(|state| graph.describe(state));
        let [full_source, full_target] =
            [&source, &target].map(|state| format!("{}.{state}", self.own.component.name));
        let label = self.label(step);
        let written = Written {
            guard: self.renamed(graph.guard(step))?,
            reply: reply.map(|reply| self.label(reply)),
            presence: self.own.component.presence.clone(),
            requirements: self.requirements([step].into_iter().chain(reply)),
            ..Written::new(&full_source, &label, &full_target)
        };
        let (place, reply_text) = (graph.first_location(step.id), written.reply.clone().unwrap_or_default());
        let origin = self.network.network.add_written(place.clone(), written, Wording::default());
        let [source, target] = [source, target].map(|state| self.own.state(state.into()));
        let parts = match reply {
            None => vec![(step, [source, target], Phase::Whole)],
            Some(reply) => {
                let between = self.own.replying(target, &reply_text);
                vec![(step, [source, between], Phase::Input), (reply, [between, target], Phase::Reply)]
            }
        };
        for (step, ends, phase) in parts {
            let (action, arguments) = self.renamed_call(step.action.index());
            let mut rule = self
                .network
                .rule(ends, &action, arguments, &place)
                .map_err(|error| error.at(place.clone()))?;
            if step.action == ActionId::TAU && graph.unhidden_action(step.id).kind() != ActionKind::Internal {
                rule.channel = self.network.hidden_channel(graph.unhidden_action(step.id).label());
            }
            self.own.rules.push(Rule { phase, origin: Some(origin), ..rule });
        }
        self.network.check_size(&self.own)
    }

    /// The ids of the requirements that `steps` pass.
    fn requirements(&self, steps: impl Iterator<Item = Transition>) -> Vec<String> {
        let origins = steps.flat_map(|step| self.graph.origins(step.id));
        let marks = origins.flat_map(|origin| self.marks.passed_by(self.graph, origin));
        once_each(marks.flat_map(|at| &self.marks.all[at].ids)).cloned().collect()
    }

    /// The name that the instance gives one of the calls, its kind, and its arguments.
    fn renamed_call(&mut self, at: usize) -> ((String, ActionKind), Arguments) {
        let Call { name, kind, arguments } = self.calls[at].clone();
        ((self.scope.renamings.renamed(&name).unwrap_or(name), kind), arguments)
    }

    fn label(&mut self, step: Transition) -> String {
        if step.action == ActionId::TAU {
            return self.graph.unhidden_action(step.id).label().into();
        }
        let ((name, kind), _) = self.renamed_call(step.action.index());
        let list = &self.graph.action(step.action).name()[self.calls[step.action.index()].name.len()..];
        format!("{name}{list}{}", kind.mark())
    }

    /// `guard` with the names that the instance gives its features. They must be the system's.
    fn renamed(&mut self, guard: &Expr) -> Result<Expr> {
        let mut names = HashMap::new();
        for name in guard.features() {
            let renamed = self.scope.renamings.renamed(name).unwrap_or_default();
            self.scope.features.as_ref().map(|features| features.resolve(&renamed)).transpose()?;
            names.insert(name, renamed);
        }
        Ok(guard.substitute(&|name| Expr::feature(names[name].as_str())))
    }
}

/// Takes each of `actions` apart, unless its name stands with other types of arguments too.
fn calls(actions: &[Action], symbols: &mut Symbols) -> Vec<Call> {
    let as_text =
        |action: &Action| Call { name: action.name().into(), kind: action.kind(), arguments: Vec::new() };
    let calls = Vec::from_iter(actions.iter().map(|it| call(it, symbols).unwrap_or_else(|| as_text(it))));
    let types = |call: &Call| Vec::from_iter(call.arguments.iter().map(|(_, domain)| type_name(domain)));
    let mut types_by_name = HashMap::new();
    for call in &calls {
        let known = types_by_name.entry(&call.name).or_insert_with(|| Some(types(call)));
        known.take_if(|known| *known != types(call));
    }
    let each = actions.iter().zip(&calls);
    each.map(
        |(action, call)| if types_by_name[&call.name].is_some() { call.clone() } else { as_text(action) },
    )
    .collect()
}

/// `None` unless `action` has arguments, and each is a number, a truth value or a name.
fn call(action: &Action, symbols: &mut Symbols) -> Option<Call> {
    let (name, list) = action.name().strip_suffix(')')?.split_once('(')?;
    let argument = |text: &str| match (text, text.parse::<i64>()) {
        ("true" | "false", _) => Some((Term::Value((text == "true").into()), Domain::Bool)),
        (_, Ok(number)) => (number.to_string() == text && number > i64::MIN)
            .then_some((Term::Value(number), Domain::INTEGERS)),
        _ if text.is_empty() || !text.chars().all(is_word_char) => None,
        _ => {
            let value = symbols.value(text);
            Some((Term::Value(value), Domain::Symbols([value].into())))
        }
    };
    let arguments = list.split(',').map(str::trim).map(argument).collect::<Option<_>>()?;
    (!name.is_empty() && name != "tau" && action.parts().len() == 1).then(|| Call {
        name: name.into(),
        kind: action.kind(),
        arguments,
    })
}
