//! Two models that are to be compared must spell their actions and features alike.

use crate::features::Expr;
use crate::features::spelling::{lookalikes, require_same_case};
use crate::model::{Action, Model};
use crate::{Error, Location, Result};

/// Fails if an action or a feature that only one model has differs from one that only the other
/// has just in letter case, or in its `?` or `!`.
pub(crate) fn require_same_spelling(models: [&Model; 2]) -> Result<()> {
    let features = models.map(feature_names);
    require_same_case([&features[0], &features[1]], models.map(Model::name))?;

    let actions = [[0, 1], [1, 0]].map(|[own, other]| comparable_actions(models[own], models[other]));
    let unmarked = |action: &Action| Action::new(&action.name().to_lowercase());
    let Some([own, other]) = lookalikes([&actions[0], &actions[1]], unmarked) else { return Ok(()) };
    let difference = match (own.kind() == other.kind(), Action::new(own.name()) == Action::new(other.name()))
    {
        (true, _) => "letter case",
        (false, true) => "their mark as an input or an output",
        (false, false) => "letter case, and in their mark as an input or an output",
    };
    let message = format!(
        "the actions `{}` here and `{}` at {} differ only in {difference}",
        own.label(),
        other.label(),
        place(models[1], other)
    );
    Err(Error::input(message)
        .with_help("spell them alike, or rename one if they are different actions")
        .at(place(models[0], own)))
}

/// A model that declares no features has those of its guards, though it may share a wider list.
fn feature_names(model: &Model) -> Vec<&str> {
    if model.declares_features {
        return model.features().names().collect();
    }
    model.guards().iter().flat_map(Expr::features).map(|name| &**name).collect()
}

/// The actions of `model` that can be a slip. A composed model lacks the actions that the chosen
/// products never take, so an action is none if the text of `other` has it beside another spelling.
fn comparable_actions<'a>(model: &'a Model, other: &Model) -> Vec<&'a Action> {
    let has_both_spellings = |action: &Action| {
        let is_namesake = |written: &&Action| written.gate().to_lowercase() == action.gate().to_lowercase();
        let namesakes =
            Vec::from_iter(other.written_actions().iter().filter(|_| !other.is_flat()).filter(is_namesake));
        let is_same = |written: &&Action| written.kind() == action.kind() && written.gate() == action.gate();
        namesakes.len() > 1 && namesakes.iter().any(is_same)
    };
    let is_shared = |action: &Action| other.action_id(action).is_some();
    model.actions().iter().filter(|action| is_shared(action) || !has_both_spellings(action)).collect()
}

/// Where `action` first occurs in `model`.
fn place(model: &Model, action: &Action) -> Location {
    let step = model.transitions().find(|step| model.action(step.action) == action);
    let location = step.and_then(|step| model.locations(step.id).into_iter().next());
    location.unwrap_or_else(|| Location::whole(model.name()))
}
