//! The line's template for a lifeline: the paper's figure 3.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Argument, Call, Guarded, Oracles, Template, Value};
use crate::design::Interaction;
use crate::design::interaction::flow::{both, none};
use crate::design::interaction::{
    Class, Lifeline, Message, Operator, Signature, Sort, Step, Variability, is_name,
};
use crate::distinct::once_each;
use crate::features::{Expr, FeatureModel};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::{listed, nearest};
use crate::{Error, Location, Result, Setting, Warning};

/// An argument and its values.
type Valued<'a> = (&'a str, &'a [Guarded<Value>]);

/// What is known about the lifeline under test.
struct Subject<'a> {
    lifeline: &'a Lifeline,
    class: Option<&'a Class>,
    oracles: &'a Oracles,
    states: HashMap<&'a str, &'a [Guarded<String>]>,
    /// For each operation, the arguments that have values.
    values: HashMap<&'a str, Vec<Valued<'a>>>,
}

impl Template {
    /// With no feature model, the features that the guards name are free.
    pub(crate) fn new(
        interaction: &Interaction,
        lifeline: &str,
        classes: &[Class],
        oracles: Oracles,
        features: Option<Arc<FeatureModel>>,
    ) -> Result<Self> {
        let at = interaction.lifeline(lifeline)?;
        let lifeline = &interaction.lifelines[at];
        let is_named = |class: &&Class| class.name == lifeline.classifier() || class.name == lifeline.id;
        let subject = Subject::new(lifeline, classes.iter().find(is_named), &oracles);
        let enters = |message: &Message| message.receiver == Some(at) && message.sender != Some(at);
        let mut creations =
            interaction.messages.iter().filter(|message| enters(message) && message.sort == Sort::Create);
        let builder = subject.builder(creations.next())?;
        let warning = |note: &str, location: &Location| Warning::new(note).at(location.clone());
        let mut warnings: Vec<_> = creations
            .map(|again| warning("the tests make the object once, not again here", &again.location))
            .collect();

        let (mut messages, mut notes) = (Vec::new(), Vec::new());
        let mut event = |step: &Step| {
            match step {
                Step::Message(position) => {
                    let message = &interaction.messages[*position];
                    if !enters(message) || [Sort::Reply, Sort::Create].contains(&message.sort) {
                        return None;
                    } else if !message.label.is_empty() {
                        messages.push(message);
                        return Some(messages.len() - 1);
                    }
                    notes.push(warning("this message has no label, so it is no call", &message.location));
                }
                Step::Reference(reference) if reference.covers(at) => {
                    let note =
                        format!("this file has no diagram `{}`, so its calls are left out", reference.name);
                    notes.push(warning(&note, &reference.location));
                }
                _ => {}
            }
            None
        };
        let flow = interaction.flow(&mut event, &mut warnings);
        warnings.extend(notes);
        let calls = messages
            .iter()
            .enumerate()
            .map(|(event, message)| subject.call(event, message, message.signature()));
        let mut calls = calls.collect::<Result<Vec<_>>>()?;
        drop(subject);
        restrict(&flow, Expr::True, &mut calls)?;

        let mut template = Self {
            name: interaction.name.clone(),
            location: interaction.location.clone(),
            lifeline: lifeline.name.clone(),
            class: lifeline.classifier().into(),
            builder,
            calls,
            valued: oracles
                .values
                .iter()
                .map(|([operation, name], _)| format!("{operation}({name})"))
                .collect(),
            conventions: Arc::new(oracles.conventions),
            flow,
            features: features.clone().unwrap_or_default(),
            warnings,
        };
        if features.is_none() {
            template.free_features()?;
        }
        template.review();
        Ok(template)
    }

    fn free_features(&mut self) -> Result<()> {
        let names = once_each(self.guards().into_iter().flat_map(Expr::features));
        let features = FeatureModel::new(names.map(|name| &**name), [])?;
        if features.len() > 0 {
            let names = listed(features.names(), 6);
            let note = format!(
                "there is no feature model, so {names} combine freely; give one with {}",
                Setting::Features
            );
            self.warnings.push(Warning::new(note).at(Location::whole(self.location.file())));
        }
        self.features = Arc::new(features);
        Ok(())
    }

    /// Warns of tests that would check nothing, or not compile.
    fn review(&mut self) {
        let object = self.conventions.object();
        let is_foreign = |word: &str| ["this", "self"].contains(&word) && word != object;
        let mut conditions = self.builder_and_calls().flat_map(|call| &call.conditions).peekable();
        let (note, location) = if self.calls.is_empty() {
            (format!("no other lifeline calls `{}`", self.lifeline), &self.location)
        } else if conditions.peek().is_none() {
            let note =
                "no call expects a state, so the tests assert nothing; add `<<expect STATE>>` to a message";
            (note.into(), &self.location)
        } else if let Some(condition) = conditions.find(|condition| {
            condition.item.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_foreign)
        }) {
            (
                format!("conditions are copied as written, and the tests call the object `{object}`"),
                &condition.location,
            )
        } else {
            return;
        };
        let warning = Warning::new(note).at(location.clone());
        drop(conditions);
        self.warnings.push(warning);
    }
}

/// Notes the products in which each call in `steps` can occur, given that they start in `context`.
fn restrict(steps: &[Step], mut context: Expr, calls: &mut [Call]) -> Result<()> {
    for step in steps {
        match step {
            Step::Message(event) => calls[*event].when = context.clone(),
            Step::Fragment(fragment) => {
                let never = matches!(fragment.operator, Operator::Loop { max: Some(0), .. });
                for operand in &fragment.operands {
                    let possible = if never { &Expr::False } else { &operand.guard.possible };
                    restrict(&operand.steps, both(&context, possible), calls)?;
                }
                if fragment.operator == Operator::Break {
                    context = both(&context, &none([&fragment.operands[0].guard.certain]));
                    // What follows a `break` is nested in it.
                    if matches!(&context, Expr::And(parts) if parts.len() > MAX_DEPTH) {
                        return Err(too_deep().at(fragment.location.clone()));
                    }
                }
            }
            Step::Reference(_) => {}
        }
    }
    Ok(())
}

impl<'a> Subject<'a> {
    fn new(lifeline: &'a Lifeline, class: Option<&'a Class>, oracles: &'a Oracles) -> Self {
        let states =
            oracles.states.iter().map(|(name, conditions)| (name.as_str(), &conditions[..])).collect();
        let mut values = HashMap::<_, Vec<_>>::new();
        for ([operation, argument], own) in &oracles.values {
            values.entry(operation.as_str()).or_default().push((argument.as_str(), &own[..]));
        }
        Self { lifeline, class, oracles, states, values }
    }

    /// The message that creates the lifeline, or else the constructor with the values that it has.
    fn builder(&self, creation: Option<&Message>) -> Result<Call> {
        let implied = Message::new([None; 2], Sort::Create, "", &self.lifeline.location);
        let message = creation.unwrap_or(&implied);
        let signature = Signature { operation: self.lifeline.classifier().into(), ..message.signature() };
        self.call(usize::MAX, message, signature)
    }

    fn call(&self, event: usize, message: &Message, signature: Signature) -> Result<Call> {
        let Signature { operation, arguments } = signature;
        let written: Vec<_> = arguments.iter().flatten().map(|argument| argument.name.as_str()).collect();
        let declared = self.class.and_then(|class| class.operation(&operation, written.len()));
        let declared: Vec<_> =
            declared.iter().flat_map(|known| &known.parameters).map(|own| own.name.as_str()).collect();
        let given = self.values.get(operation.as_str()).into_iter().flatten().copied();
        let names = match (written.is_empty(), declared.is_empty()) {
            (true, true) if arguments.is_none() => given.clone().map(|(name, _)| name).collect(),
            (true, _) => declared.clone(),
            (false, _) => written,
        };
        let given: HashMap<_, _> = given.collect();
        let argument = |(at, text): (usize, &str)| {
            let (name, default) = match text.split_once('=') {
                Some((name, value)) if is_name(name.trim()) && !value.starts_with('=') => {
                    (name.trim(), Some(value))
                }
                _ => (text, (!is_parameter(text)).then_some(text)),
            };
            let parameter = declared.get(at).filter(|_| declared.len() == names.len());
            let values = match (given.get(name).or(parameter.and_then(|name| given.get(name))), default) {
                (Some(values), _) => values.to_vec(),
                (None, Some(text)) => {
                    let fixed = |item| Guarded { item, when: Expr::True, location: message.location.clone() };
                    Value::list(text)?.into_iter().map(fixed).collect()
                }
                (None, None) => Vec::new(),
            };
            Ok(Argument { name: name.into(), values })
        };
        let arguments = names.iter().copied().enumerate().map(argument).collect::<Result<_>>();
        Ok(Call {
            event,
            message: message.label.clone(),
            location: message.location.clone(),
            when: Expr::True,
            alternative: message.variability == Variability::Alternative,
            arguments: arguments.map_err(|error: Error| error.at(message.location.clone()))?,
            state: message.state.as_ref().map(|(state, _)| state.clone()),
            conditions: message
                .state
                .as_ref()
                .map_or(Ok(Vec::new()), |(state, here)| self.conditions(state, here))?,
            operation,
        })
    }

    /// A state of the lifeline's own goes before one of no class.
    fn conditions(&self, state: &str, here: &Location) -> Result<Vec<Guarded<String>>> {
        let owners = [&self.lifeline.id, self.lifeline.instance(), self.lifeline.classifier()];
        let find = |name: &str| self.states.get(name);
        let own = owners.iter().find_map(|owner| find(&format!("{owner}.{state}")));
        if let Some(conditions) = own.or_else(|| find(state)) {
            return Ok(conditions.to_vec());
        }
        let known = self.oracles.states.iter().filter_map(|(name, _)| match name.rsplit_once('.') {
            Some((owner, name)) => owners.contains(&owner).then_some(name),
            None => Some(name.as_str()),
        });
        let help = match nearest(state, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!(
                "describe it in a comment `refam: state {state}: CONDITION`, or give a file with {}",
                Setting::Oracles
            ),
        };
        let language =
            self.oracles.conventions.language.map(|language| format!(" in {language}")).unwrap_or_default();
        let message = format!("there is no state `{state}` of `{}`{language}", self.lifeline.classifier());
        Err(Error::input(message).with_help(help).at(here.clone()))
    }
}

/// Whether an argument in a label is a name that stands for values, and is no value itself.
fn is_parameter(text: &str) -> bool {
    text.split(['.', ' ', '-']).all(is_name) && matches!(Value::list(text).as_deref(), Ok([Value::Text(_)]))
}
