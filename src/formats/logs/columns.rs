//! What tables and JSON lines share: finding the column of the actions, and joining an action with its arguments.

use crate::text::{listed, nearest};
use crate::{Error, Result, Setting};

/// What the column of the actions is called, unless the user says otherwise.
const USUAL_NAMES: [&str; 3] = ["action", "event", "label"];

pub(super) fn is_usual(name: &str) -> bool {
    USUAL_NAMES.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// The position among `names` of the `wanted` one, or else of a usual one. Letter case matters only where it
/// has to. Fails if there are several.
pub(super) fn position(names: &[impl AsRef<str>], wanted: Option<&str>) -> Result<Option<usize>> {
    let named =
        |fits: &dyn Fn(&str) -> bool| Vec::from_iter((0..names.len()).filter(|&at| fits(names[at].as_ref())));
    let mut found = named(&|name| wanted.map_or_else(|| is_usual(name), |wanted| name == wanted));
    if let Some(wanted) = wanted.filter(|_| found.is_empty()) {
        found = named(&|name| name.to_lowercase() == wanted.to_lowercase());
    }
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let rivals = Vec::from_iter(found.iter().map(|&at| format!("`{}`", names[at].as_ref()))).join(" or ");
    Err(Error::input(format!("the events could be in {rivals}"))
        .with_help(format!("choose with {}, by name or by the column's number", Setting::Column)))
}

/// The error for a `kind` of thing, such as "column", that is not among `names`.
pub(super) fn missing(kind: &str, wanted: Option<&str>, names: &[impl AsRef<str>]) -> Error {
    let names = || names.iter().map(AsRef::as_ref);
    let all = format!("the {kind}s are {}", listed(names().map(|name| format!("`{name}`")), 12));
    match wanted {
        Some(wanted) => Error::input(format!("there is no {kind} `{wanted}`"))
            .with_help(nearest(wanted, names()).map_or(all, |near| format!("did you mean `{near}`?"))),
        None => Error::input(format!("there is no {kind} `{}`", USUAL_NAMES.join("` or `")))
            .with_help(format!("name the one with the actions in {}; {all}", Setting::Column)),
    }
}

/// `action` with those of `arguments` that are not empty, such as `send(1,true)!`.
pub(super) fn with_arguments(action: &str, arguments: &[impl AsRef<str>]) -> String {
    let arguments = Vec::from_iter(arguments.iter().map(AsRef::as_ref).filter(|it| !it.is_empty()));
    if arguments.is_empty() {
        return action.into();
    }
    let name = action.strip_suffix(['?', '!']).unwrap_or(action);
    format!("{name}({}){}", arguments.join(","), &action[name.len()..])
}
