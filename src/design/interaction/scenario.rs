//! An interaction as a model: its traces are the orders in which the diagram lets messages occur.

use hashbrown::{HashMap, HashSet};

use super::{Interaction, Message, Signature, Sort, Step, automaton};
use crate::distinct::once_each;
use crate::model::{Action, ActionKind, DiagramKind, Model, ModelBuilder};
use crate::text::listed;
use crate::{Limits, Location, Result, Setting, Warning};

/// The model that a scenario is compared with, and whose actions its messages are named after.
#[derive(Debug)]
pub(crate) struct Peer {
    model: Model,
    /// Its actions by their names. A trigger is also there by its name without parameters.
    actions: HashMap<String, Vec<Action>>,
    /// Whether it only says what it reacts to, as a state diagram does.
    has_triggers_only: bool,
}

pub(crate) struct Viewpoint<'a> {
    /// The lifeline whose messages count. With none, all do.
    pub lifeline: Option<usize>,
    pub peer: Option<&'a Peer>,
}

impl Peer {
    pub fn of(model: &Model) -> Self {
        let is_chart = model.diagram() == Some(DiagramKind::State);
        let mut actions = HashMap::<_, Vec<_>>::new();
        let is_visible = |action: &&Action| action.kind() != ActionKind::Internal && model.may_have(action);
        for action in model.written_actions().iter().filter(is_visible) {
            actions.entry_ref(action.name()).or_default().insert(0, action.clone());
            let operation = Signature::of(action.name()).operation;
            if is_chart && operation != action.name() {
                actions.entry(operation).or_default().push(action.clone());
            }
        }
        Self {
            model: model.clone(),
            actions,
            has_triggers_only: is_chart && !model.mentions(ActionKind::Output),
        }
    }

    /// Makes internal the steps that a state diagram takes with no trigger, unless `scenario` names them.
    pub fn hide_untriggered(model: &mut Model, scenario: &Model) {
        let labels = model.written_actions().iter().map(Action::label);
        let steps = labels.filter(|label| label.contains("->") && !scenario.may_have(&Action::new(label)));
        let steps: Vec<_> = steps.map(str::to_owned).collect();
        if model.diagram() == Some(DiagramKind::State) && !steps.is_empty() {
            *model = model.clone().hide(steps);
        }
    }

    /// The action that has the message's label, or else its operation, and is of one of `kinds`.
    fn action(&self, message: &Message, kinds: &[ActionKind]) -> Option<Action> {
        [Action::new(&message.label).name(), &message.signature().operation].into_iter().find_map(|name| {
            let Some(named) = self.actions.get(name) else {
                // The actions of a model with data are listed without their arguments.
                let marked = kinds.iter().map(|kind| Action::new(&[name, kind.mark()].concat()));
                return marked
                    .into_iter()
                    .find(|action| !self.model.is_flat() && self.model.may_have(action));
            };
            let fitting: Vec<_> = named.iter().filter(|action| kinds.contains(&action.kind())).collect();
            // Among several triggers that differ in their arguments, none is guessed.
            fitting.first().copied().filter(|action| action.name() == name || fitting.len() == 1).cloned()
        })
    }
}

/// Gives each message its action, or leaves it out.
struct Naming<'a> {
    interaction: &'a Interaction,
    viewpoint: &'a Viewpoint<'a>,
    /// The operations that others call on the lifeline.
    received: HashSet<String>,
    /// The labels that the peer has no action for: those that are left out, and those that stay.
    unknown: [Vec<String>; 2],
}

impl Naming<'_> {
    fn label(&mut self, message: &Message) -> Option<String> {
        use ActionKind::{Input, Output, Plain};
        let Viewpoint { lifeline, peer } = *self.viewpoint;
        let name = |end: Option<usize>| end.map_or("", |at| &self.interaction.lifelines[at].name);
        let text = match &*message.label {
            "" if message.sort == Sort::Reply => return None,
            "" => format!("{}->{}", name(message.sender), name(message.receiver)),
            label => label.to_owned(),
        };
        let (kinds, mark): (&[_], _) = match (message.sender == lifeline, message.receiver == lifeline) {
            _ if lifeline.is_none() => (&[Plain, Input, Output], ""),
            (false, false) => return None,
            (false, true) => (&[Input, Plain], "?"),
            (true, true) => return Some(peer?.action(message, &[Plain])?.label().into()),
            // A message that is passed on is not taken for the trigger of the same name.
            (true, false) if self.received.contains(&message.signature().operation) => (&[Output], "!"),
            (true, false) => (&[Output, Plain], "!"),
        };
        if let Some(peer) = peer {
            if let Some(action) = peer.action(message, kinds) {
                return Some(action.label().into());
            }
            let is_trigger = mark != "!" && (mark.is_empty() || message.sort != Sort::Reply);
            let stays = is_trigger || !peer.has_triggers_only;
            self.unknown[usize::from(stays)].push(format!("`{text}`"));
            stays.then_some(())?;
        }
        // A message is never the internal action.
        Some(if text == "tau" && mark.is_empty() { "tau()".into() } else { text + mark })
    }

    fn warnings(self) -> Vec<Warning> {
        let Some(name) = self.viewpoint.peer.map(|peer| peer.model.name()) else { return Vec::new() };
        let [left_out, kept] = self
            .unknown
            .map(|labels| Some(listed(once_each(labels.iter()), 8)).filter(|list| !list.is_empty()));
        let way_out = match self.viewpoint.lifeline {
            Some(_) => format!("{} leaves messages out", Setting::Hide),
            None => format!("{} picks the messages of one lifeline", Setting::Lifeline),
        };
        let notes = [
            left_out.map(|list| {
                format!("{name} has triggers only, so what is sent or returned is not checked: {list}")
            }),
            kept.map(|list| format!("{name} has no action for {list}; {way_out}")),
        ];
        let file = Location::whole(self.interaction.location.file());
        notes.into_iter().flatten().map(|note| Warning::new(note).at(file.clone())).collect()
    }
}

impl Interaction {
    /// What a lifeline receives is an input, and what it sends is an output.
    pub(crate) fn model(&self, viewpoint: &Viewpoint, limits: &Limits) -> Result<ModelBuilder> {
        let is_received =
            |message: &&Message| message.receiver == viewpoint.lifeline && message.sort != Sort::Reply;
        let calls =
            self.messages.iter().filter(is_received).filter(|message| message.sender != message.receiver);
        let received = calls.map(|message| message.signature().operation).collect();
        let mut naming = Naming { interaction: self, viewpoint, received, unknown: Default::default() };
        let mut builder = ModelBuilder::new(self.location.file(), "start");
        let (mut events, mut warnings) = (Vec::new(), Vec::new());
        let mut event = |step: &Step| {
            let (label, location) = match step {
                Step::Message(at) => (naming.label(&self.messages[*at])?, &self.messages[*at].location),
                Step::Reference(reference) if viewpoint.lifeline.is_none_or(|at| reference.covers(at)) => {
                    let label = format!("ref {}", reference.name);
                    let note =
                        format!("this file has no diagram `{}`, so `{label}` is one action", reference.name);
                    builder.warnings.push(Warning::new(note).at(reference.location.clone()));
                    (label, &reference.location)
                }
                _ => return None,
            };
            events.push((builder.action(&label), location.line().unwrap_or(0)));
            Some(events.len() - 1)
        };
        let flow = self.flow(&mut event, &mut warnings);
        if events.is_empty() {
            warnings.push(
                Warning::new("no message is left, so the scenario is empty")
                    .barring_verdict("draw messages, or pick a lifeline that has some")
                    .at(self.location.clone()),
            );
        }
        builder.warnings.extend(warnings.into_iter().chain(naming.warnings()));

        let automaton::Graph { moves, mut ends } = automaton::of(&flow, limits)?;
        let mut states = vec![None; moves.len()];
        let mut reached = vec![(moves.len() - 1, builder.initial)];
        for at in 0.. {
            let Some(&(state, source)) = reached.get(at) else { break };
            if let Some(when) = ends.remove(&state) {
                builder.mark_final(source, when);
            }
            for step in &moves[state] {
                let target = *states[step.target].get_or_insert_with(|| {
                    let target = builder.state(&format!("s{}", reached.len()));
                    reached.push((step.target, target));
                    target
                });
                let ((action, line), guard) = (events[step.event], builder.guard(step.guard.clone()));
                builder.push(source, action, target, guard, line);
            }
        }
        Ok(builder)
    }
}
