//! Adding instances to the network: their states, their variables, and their transitions as rules.

use hashbrown::HashMap;

use super::draft::{ComponentDraft, NetworkDraft};
use super::effect::{Effect, effects, wording};
use super::instances::{Instance, Instances, Renaming};
use super::lexer::{Line, on_one_line};
use super::scope::{Scope, members};
use super::states::{StateLines, stuck_at_start};
use super::tree::{Label, Member, Step, Transition};
use crate::distinct::once_each;
use crate::model::compose::{Phase, Rule};
use crate::model::outline::Written;
use crate::model::{Action, ActionKind, OriginId};
use crate::{Error, Limits, Location, Result, Warning};

/// Given the states of a component that has no `initial` line, the one in which it starts.
type UnmarkedStart<'l> = &'l mut dyn FnMut(&[String]) -> Result<String>;

pub(super) struct Lowering<'l> {
    pub draft: NetworkDraft,
    warnings: &'l mut Vec<Warning>,
    unmarked_start: UnmarkedStart<'l>,
}

impl<'l> Lowering<'l> {
    pub fn new(warnings: &'l mut Vec<Warning>, unmarked_start: UnmarkedStart<'l>) -> Self {
        Self { draft: NetworkDraft::default(), warnings, unmarked_start }
    }

    /// Adds the instances of one line, and notes their mistakes in the scope.
    pub fn add<'a>(
        &mut self,
        instances: &Instances<'a>,
        scope: &mut Scope<'a>,
        limits: &Limits,
    ) -> Result<()> {
        Renaming::apply(&instances.renamings, instances.line, scope, |scope| {
            for instance in &instances.each {
                limits.check()?;
                if let Err(error) = self.draft.check_new(&instance.name, instances.component.name()) {
                    return scope.mistakes.note(instances.line, error);
                }
                let (own, lines) = (ComponentDraft::new(instance.name.clone()), StateLines::default());
                scope.nested(|scope| Body { lowering: self, instances, scope, own, lines }.add(instance))?;
            }
            Ok(())
        })
    }
}

/// One instance, while it is lowered.
struct Body<'a, 'b, 'l> {
    lowering: &'b mut Lowering<'l>,
    instances: &'b Instances<'a>,
    scope: &'b mut Scope<'a>,
    own: ComponentDraft,
    lines: StateLines<'a>,
}

impl<'a> Body<'a, '_, '_> {
    fn add(mut self, instance: &Instance) -> Result<()> {
        let written = self.instances.component;
        let header = self.header(instance);
        let mut is_whole = self.scope.mistakes.checked(&written.line, header)?.is_some();
        for (line, member) in &written.body {
            let added = self.member(line, member);
            is_whole &= self.scope.mistakes.checked(line, added)?.is_some();
        }
        if is_whole {
            let start = self.start();
            is_whole = self.scope.mistakes.checked(&written.line, start)?.is_some();
        }
        let network = &mut self.lowering.draft.network;
        if is_whole {
            for (state, when) in
                self.lines.finals_among(&self.own.component.states, &mut self.scope.mistakes)?
            {
                let known = network.finals.entry((network.components.len(), state));
                known.and_modify(|known| *known = known.clone() | when.clone()).or_insert(when);
            }
        }
        let first_rule = network.rules.len();
        self.scope.mistakes.checked(&written.line, self.lowering.draft.add(self.own))?;
        let network = &self.lowering.draft.network;
        for origin in network.elses_without_rivals(first_rule) {
            let (place, written) = &network.written[origin.index()];
            let note = format!(
                "no other line has `{}` in this state, so this `else` always applies",
                written.action
            );
            self.lowering.warnings.push(Warning::new(note).at(place.clone()));
        }
        Ok(())
    }

    fn header(&mut self, instance: &Instance) -> Result<()> {
        let header = &self.instances.component.header;
        for (parameter, argument) in header.parameters.iter().zip(&instance.arguments) {
            self.scope.bind(parameter, argument.clone())?;
        }
        self.own.component.presence =
            self.scope.guard(header.presence.as_ref())? & self.instances.presence.clone();
        Ok(())
    }

    fn member(&mut self, line: &Line<'a>, member: &Member<'a>) -> Result<()> {
        match member {
            Member::Declaration(declaration) => {
                let network = &mut self.lowering.draft.network;
                network.definitions.push((Some(network.components.len()), on_one_line(line.code)));
                self.scope.declare(declaration, &format!("{}.", self.own.component.name), &line.here)
            }
            Member::Initial(state) => self.lines.set_initial(line, self.scope.spelling(state)?),
            Member::Final(statement) => {
                let when = self.scope.guard(statement.guard.as_ref())?;
                self.lines.add_final(line, statement, &when, self.scope)
            }
            Member::Transition(transition) => self.transition(transition, &line.here),
        }
    }

    /// Sets the initial state, and warns if no rule leaves it.
    fn start(&mut self) -> Result<()> {
        let (name, place) = match self.lines.initial.take() {
            Some(marked) => marked,
            None if self.own.component.states.is_empty() && self.lines.has_finals() => {
                return Err(Error::input("this `final` line has no transitions beside it")
                    .with_help("put it inside the component whose states it names"));
            }
            None => (
                (self.lowering.unmarked_start)(&self.own.component.states)?,
                self.instances.component.line.here.clone(),
            ),
        };
        let initial = self.own.state(name.clone());
        self.own.component.initial = initial;
        let rules = &self.own.rules;
        if !rules.is_empty() && rules.iter().all(|rule| rule.source != initial || rule.phase == Phase::Reply)
        {
            let is_entered = rules.iter().any(|rule| rule.target == initial && rule.phase != Phase::Input);
            let states = self.own.component.states.iter().map(String::as_str);
            self.lowering.warnings.push(stuck_at_start(&name, is_entered, states).at(place));
        }
        Ok(())
    }

    fn transition(
        &mut self,
        Transition { source, target, step }: &Transition,
        here: &Location,
    ) -> Result<()> {
        let (source, target) = (self.scope.spelling(source)?, self.scope.spelling(target)?);
        let guard = self.scope.guard(step.guard.as_ref())?;
        self.scope.named_features.clear();
        let effects = effects(step, self.scope, members)?;
        let written = Written {
            guard,
            features: once_each(&self.scope.named_features).cloned().collect(),
            condition_names_features: effects.iter().any(|effect| effect.condition_names_features),
            ..self.written(&source, step, &target)?
        };
        let origin =
            self.lowering.draft.network.add_written(here.clone(), written, wording(step, effects.first()));
        let ends = [self.own.state(source), self.own.state(target)];
        self.add_rules(step, ends, effects, origin)?;
        self.lowering.draft.check_size(&self.own)
    }

    fn add_rules(
        &mut self,
        step: &Step,
        [source, target]: [usize; 2],
        effects: Vec<Effect>,
        origin: OriginId,
    ) -> Result<()> {
        let (action, here) =
            (self.action(&step.label)?, self.lowering.draft.network.written[origin.index()].0.clone());
        // Inputs whose replies are the same lead to one state.
        let mut replying = HashMap::new();
        for Effect { arguments, condition, conjuncts, updates, replies, remembered, .. } in effects {
            let rule = self.lowering.draft.rule([source, target], &action, arguments, &here);
            let rule = rule.map_err(|error| error.about(step.label.name.span))?;
            let (updates, rivals) =
                (updates.into_iter().map(|(update, _)| update).collect(), step.is_else.then(Vec::new));
            let rule = Rule { condition, conjuncts, updates, rivals, origin: Some(origin), ..rule };
            let Some(reply) = &step.reply else {
                self.own.rules.push(rule);
                continue;
            };
            let is_new = !replying.contains_key(&remembered);
            let text = self.written_label(reply)?;
            let between = *replying.entry(remembered).or_insert_with(|| self.own.replying(target, &text));
            self.own.rules.push(Rule { target: between, phase: Phase::Input, ..rule });
            for arguments in replies.into_iter().filter(|_| is_new) {
                let action = self.action(reply)?;
                let rule = self.lowering.draft.rule([between, target], &action, arguments, &here);
                self.own.rules.push(Rule {
                    phase: Phase::Reply,
                    origin: Some(origin),
                    ..rule.map_err(|error| error.about(reply.name.span))?
                });
            }
        }
        Ok(())
    }

    /// The transition as answers show it, but for its guard and the features that it names.
    fn written(&mut self, source: &str, step: &Step, target: &str) -> Result<Written> {
        let when = step.condition.iter().map(|condition| format!("when {}", on_one_line(condition.span)));
        let condition = Vec::from_iter(step.is_else.then(|| "else".into()).into_iter().chain(when));
        let label = self.written_label(&step.label)?;
        Ok(Written {
            reply: step.reply.as_ref().map(|reply| self.written_label(reply)).transpose()?,
            condition: (!condition.is_empty()).then(|| condition.join(" ")),
            updates: step.updates.iter().map(|update| update.text()).collect(),
            presence: self.own.component.presence.clone(),
            requirements: step.requirements.clone(),
            ..Written::new(&self.full_name(source), &label, &self.full_name(target))
        })
    }

    /// The name of the label's action in this instance, and what its mark says.
    fn action(&mut self, label: &Label) -> Result<(String, ActionKind)> {
        let action = Action::new(&self.scope.spelling(&label.name)?);
        let kind = if label.kind == ActionKind::Plain { action.kind() } else { label.kind };
        Ok((self.scope.renamings.renamed(action.name()).unwrap_or_default(), kind))
    }

    /// The label as answers show it. A hole that needs one of the transition's own parameters stays.
    fn written_label(&mut self, label: &Label) -> Result<String> {
        let ((name, kind), mut arguments) = (self.action(label)?, String::new());
        for piece in &label.written {
            arguments +=
                &self.scope.spellings(piece).map_or_else(|_| piece.text.to_string(), |all| all.join(", "));
        }
        let (arguments, mark) = (on_one_line(&arguments), kind.mark());
        Ok(if arguments.is_empty() { format!("{name}{mark}") } else { format!("{name}({arguments}){mark}") })
    }

    fn full_name(&self, state: &str) -> String {
        if self.instances.component.is_main {
            state.into()
        } else {
            format!("{}.{state}", self.own.component.name)
        }
    }
}
