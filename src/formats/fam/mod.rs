//! `.fam`, refam's own language. `docs/fam.md` describes it.

mod assembly;
mod component;
pub(super) mod cursor;
mod document;
mod effect;
pub(super) mod features;
pub(super) mod finals;
mod flat;
mod names;

use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::model::Model;
use crate::text::nearest;
use crate::{Error, Location, Result, Setting, Warning};
use cursor::Cursor;
pub(super) use cursor::{spell_action, spell_state};

/// It has no mark of its own, and gets whatever no other format claims.
pub(super) const SYNTAX: Syntax = Syntax { name: "fam", extensions: &["fam"], recognises: |_| false, read };

/// The words that start a declaration: in a plain list of transitions, and in a file with components or data.
const CORE_KEYWORDS: [&str; 5] = ["format", "features", "constraint", "initial", "final"];
const COMPOSITION_KEYWORDS: [&str; 8] =
    ["component", "instance", "import", "const", "type", "var", "hide", "rename"];
const INITIAL_HELP: &str = "add a line such as `initial idle`";
const TRANSITION_HELP: &str =
    "a transition is `source -> target : action [guard]`; put a name with blanks or signs in double quotes";

fn read(source: Source, options: &Options) -> Result<Model> {
    let (name, text) = (source.name(), source.text()?);
    flat::read(&name, &text, options)?.map_or_else(|| assembly::read(&name, &text, options), Ok)
}

/// The `initial` line, of which there must be exactly one.
#[derive(Default)]
struct Initial(Option<(String, Location)>);

impl Initial {
    /// Reads what follows the keyword.
    fn read(&mut self, mut line: Cursor, here: &Location) -> Result<&str> {
        if let Some((_, first)) = &self.0 {
            return Err(Error::input(format!("a second initial state; the first is named at {first}"))
                .with_help("keep one, and let `tau` transitions lead from it to the others"));
        }
        let state = line.state().and_then(|state| line.end().map(|()| state));
        let state = state.map_err(|error| error.with_help("name one state, as in `initial idle`"))?;
        Ok(&self.0.insert((state, here.clone())).0)
    }
}

/// Reads the line if it names the version of the language, and says whether it did.
fn version(mut line: Cursor) -> Result<bool> {
    if !line.eat("format") {
        return Ok(false);
    }
    line.expect("1").and_then(|()| line.end()).map(|()| true).map_err(|error| {
        error.with_help("this version of refam reads `format 1`; a later format needs a later refam")
    })
}

fn keywords() -> impl Iterator<Item = &'static str> {
    CORE_KEYWORDS.into_iter().chain(COMPOSITION_KEYWORDS)
}

/// A misspelt initial state makes a model that does nothing, and so has no wrong trace and asks for
/// no output. `is_entered` says whether some transition leads to it.
fn stuck_at_start<'a>(initial: &str, is_entered: bool, states: impl Iterator<Item = &'a str>) -> Warning {
    let message = format!("no transition leaves the initial state `{initial}`");
    let Some(near) = nearest(initial, states.filter(|state| *state != initial)) else {
        return Warning::new(message);
    };
    let warning = Warning::new(format!("{message}; did you mean `{near}`?"));
    // Names such as `s0` and `s1`, or `a` and `b`, are close without being slips for each other.
    let [own, other] = [initial, near].map(|name| name.replace(|c: char| c.is_ascii_digit(), ""));
    if is_entered || own == other || own.chars().count() < 3 {
        return warning;
    }
    warning.barring_verdict("correct the name, or remove the transitions that it cannot reach")
}

fn unknown_line(line: Cursor) -> Error {
    let word = line.rest.split_whitespace().next().unwrap_or_default();
    let help = match nearest(word, keywords()) {
        _ if line.rest.contains("->") => TRANSITION_HELP.into(),
        Some(keyword) => format!("did you mean `{keyword}`?"),
        None => format!(
            "write `source -> target : action`, start a comment with `#`, or name another format with {}",
            Setting::Format
        ),
    };
    line.unexpected("a transition or a declaration").with_help(help)
}
