//! The data on a transition: `pay(coin: 1..2)? / left(credit)! when credit < 3 do credit = credit + coin`.

use super::lexer::on_one_line;
use super::scope::{Scope, combinations};
use super::tree::{Argument, Label, Step};
use crate::Result;
use crate::formats::syntax::typing::{Environment, Typed};
use crate::model::compose::{Domain, Term, Update, Wording};

pub(super) type Arguments = Vec<(Term, Domain)>;

/// Gives the values to try for a parameter of a type.
type Choices = fn(&Domain) -> Result<Vec<Typed>>;

/// What a transition does for one choice of its parameters.
pub(super) struct Effect {
    pub arguments: Arguments,
    pub condition: Term,
    pub conjuncts: Vec<Term>,
    /// Each with its text.
    pub updates: Vec<(Update, String)>,
    /// The arguments of the reply, for each choice of the reply's own parameters.
    pub replies: Vec<Arguments>,
    /// The values of the transition's parameters that the reply may use.
    pub remembered: Vec<String>,
    pub condition_names_features: bool,
}

pub(super) fn effects(step: &Step, scope: &mut Scope, choices: Choices) -> Result<Vec<Effect>> {
    for_each_choice(&step.label, scope, choices, |scope| effect(step, scope, choices))
}

/// Runs `work` with each choice of values for the parameters of `label`.
fn for_each_choice<T>(
    label: &Label,
    scope: &mut Scope,
    choices: Choices,
    mut work: impl FnMut(&mut Scope) -> Result<T>,
) -> Result<Vec<T>> {
    scope.nested(|scope| {
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        for argument in &label.arguments {
            if let Argument::Parameter(name, written) = argument {
                parameters.push(name);
                values.push(choices(&scope.domain(written)?).map_err(|error| error.about(written.span))?);
            }
        }
        let each = combinations(&values)?.into_iter().map(|values| {
            scope.nested(|scope| {
                parameters.iter().zip(values).try_for_each(|(name, value)| scope.bind(name, value))?;
                work(scope)
            })
        });
        each.collect()
    })
}

fn effect(step: &Step, scope: &mut Scope, choices: Choices) -> Result<Effect> {
    let arguments = arguments_of(&step.label, scope)?;
    let features_before = scope.named_features.len();
    let condition = match &step.condition {
        Some(condition) => scope.condition(condition)?.folded(),
        None => Term::TRUE,
    };
    let condition_names_features = scope.named_features.len() > features_before;
    let mut conjuncts = Vec::new();
    for conjunct in step.condition.iter().flat_map(|condition| condition.conjuncts()) {
        conjuncts.push(scope.condition(conjunct)?.folded());
    }
    let updates = scope.updates(&step.updates)?;
    let (mut replies, mut remembered) = (Vec::new(), Vec::new());
    if let Some(reply) = &step.reply {
        replies = for_each_choice(reply, scope, choices, |scope| arguments_of(reply, scope))?;
        scope.count_operands(replies.len())?;
        for argument in &step.label.arguments {
            if let Argument::Parameter(name, _) = argument
                && reply.mentions(&name.text)
            {
                let value = scope.value_called(name)?;
                remembered.extend(scope.show(&value));
            }
        }
    }
    Ok(Effect { arguments, condition, conjuncts, updates, replies, remembered, condition_names_features })
}

fn arguments_of(label: &Label, scope: &mut Scope) -> Result<Arguments> {
    let mut arguments = Vec::new();
    for argument in &label.arguments {
        match argument {
            Argument::Parameter(name, _) => arguments.push(scope.value_called(name)?),
            Argument::Value(value) => arguments.extend(scope.arguments(std::slice::from_ref(value))?),
        }
    }
    Ok(arguments.into_iter().map(|Typed { term, domain }| (term.folded(), domain)).collect())
}

/// The texts of the conjuncts and the updates, which are the same in every `effect` of `step`.
pub(super) fn wording(step: &Step, effect: Option<&Effect>) -> Wording {
    let conjuncts = step.condition.iter().flat_map(|condition| condition.conjuncts());
    let conjuncts = conjuncts.map(|conjunct| on_one_line(conjunct.span));
    Wording {
        conjuncts: step.is_else.then(|| "else".into()).into_iter().chain(conjuncts).collect(),
        updates: effect.iter().flat_map(|effect| &effect.updates).map(|(_, text)| text.clone()).collect(),
    }
}
