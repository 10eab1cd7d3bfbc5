//! Two models that are to be compared must spell their actions and features alike.

use super::vocabulary::Vocabulary;
use crate::features::spelling::{lookalikes, require_same_case};
use crate::features::{Expr, Scope};
use crate::model::{Action, Model};
use crate::{Error, Limits, Result, tuning};

/// Fails if an action or a feature that only one model has differs from one that only the other
/// has just in letter case, or in its `?` or `!`.
pub(crate) fn require_same_spelling(models: [&Model; 2]) -> Result<()> {
    // A model that is larger, or that goes wrong somewhere, is judged by the actions that its file names.
    let graphs = models.map(|model| {
        model
            .small_state_graph(tuning::TRANSITIONS_OF_A_TINY_GRAPH, &Scope::all(), &Limits::default())
            .ok()?
    });
    require_alike([0, 1].map(|side| Vocabulary { model: models[side], graph: graphs[side].as_ref() }))
}

/// As [`require_same_spelling`], for what is known of the models.
pub(super) fn require_alike(sides: [Vocabulary; 2]) -> Result<()> {
    let features = sides.map(|side| feature_names(side.model));
    require_same_case([&features[0], &features[1]], sides.map(|side| side.model.name()))?;

    let actions = [[0, 1], [1, 0]].map(|[own, other]| comparable_actions(sides[own], sides[other]));
    if sides.iter().all(|side| side.graph.is_some()) {
        return require_no_lookalikes(actions, sides);
    }
    // Without a graph, only some arguments are known. So first the names count, and then all but numbers.
    let bare = |action: &Action| Action::new(&[action.gate(), action.kind().mark()].concat());
    require_no_lookalikes(actions.map(|actions| actions.iter().map(bare).collect()), sides)?;
    let examples = sides.map(|side| side.model.example_actions().iter().map(without_numbers).collect());
    require_no_lookalikes(examples, sides)
}

/// `action` with `_` for each argument that is a number.
fn without_numbers(action: &Action) -> Action {
    let Some((name, arguments)) = action.name().strip_suffix(')').and_then(|rest| rest.split_once('('))
    else {
        return action.clone();
    };
    let arguments = arguments.split(',').map(|it| if it.trim().parse::<i64>().is_ok() { "_" } else { it });
    Action::new(&format!("{name}({}){}", Vec::from_iter(arguments).join(","), action.kind().mark()))
}

fn require_no_lookalikes(actions: [Vec<Action>; 2], sides: [Vocabulary; 2]) -> Result<()> {
    let actions = actions.each_ref().map(Vec::from_iter);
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
        sides[1].place(other)
    );
    Err(Error::input(message)
        .with_help("spell them alike, or rename one if they are different actions")
        .at(sides[0].place(own)))
}

/// A model that declares no features has those of its guards, though it may share a wider list.
fn feature_names(model: &Model) -> Vec<&str> {
    if model.declares_features {
        return model.features().names().collect();
    }
    model.conditions().iter().flat_map(Expr::features).map(|name| &**name).collect()
}

/// The actions of `own` that may be misspelt. The graph of a composed model lacks the actions that the
/// chosen products never take. So an action is no mistake if the file of `other` has it, beside another
/// spelling.
fn comparable_actions(own: Vocabulary, other: Vocabulary) -> Vec<Action> {
    let has_both_spellings = |action: &Action| {
        let is_namesake = |written: &&Action| written.gate().to_lowercase() == action.gate().to_lowercase();
        let namesakes = Vec::from_iter(other.model.written_actions().iter().filter(is_namesake));
        let is_same = |written: &&Action| written.kind() == action.kind() && written.gate() == action.gate();
        namesakes.len() > 1 && namesakes.iter().any(is_same)
    };
    let may_lack_actions = other.graph.is_some() && !other.model.is_flat();
    let is_comparable =
        |action: &&Action| !may_lack_actions || other.contains(action) || !has_both_spellings(action);
    own.actions().iter().filter(is_comparable).cloned().collect()
}
