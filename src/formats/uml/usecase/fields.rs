//! The template's fields: a name, and the lines up to the next name.

use crate::formats::uml::diagram::Line;
use crate::formats::uml::diagram::sheet::{after_word, remark};
use crate::limits::check_brackets;
use crate::text::nearest;
use crate::{Error, Location, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Features,
    Constraint,
    Subsystem,
    UseCase,
    Id,
    Description,
    Actors,
    Priority,
    Weight,
    Scope,
    Trigger,
    Preconditions,
    Postconditions,
    FailureConditions,
    Includes,
    Extends,
    Diagrams,
    Main,
    Alternatives,
    Exceptions,
    Variability,
    /// A field of other templates that has no bearing on the flows. It joins the description.
    Remark,
}

/// Each name may take an `s`. A longer name stands before one that starts it.
const NAMES: &[(Field, &[&str])] = &[
    (Field::Features, &["feature"]),
    (Field::Constraint, &["constraint"]),
    (Field::Subsystem, &["subsystem", "package"]),
    (Field::Id, &["use case id", "id", "identifier"]),
    (Field::UseCase, &["use case name", "use case", "use-case"]),
    (
        Field::Description,
        &["objective", "description", "brief description", "goal in context", "goal", "summary", "note"],
    ),
    (Field::Actors, &["actor", "primary actor", "secondary actor", "supporting actor"]),
    (Field::Priority, &["priority"]),
    (Field::Weight, &["weight", "wgh"]),
    (Field::Scope, &["scope"]),
    (Field::Trigger, &["trigger"]),
    (Field::Preconditions, &["precondition", "pre-condition"]),
    (
        Field::Postconditions,
        &[
            "postcondition",
            "post-condition",
            "success final condition",
            "success end condition",
            "success guarantee",
            "guarantee",
        ],
    ),
    (
        Field::FailureConditions,
        &["failure final condition", "failure condition", "failed end condition", "minimal guarantee"],
    ),
    (Field::Includes, &["includes"]),
    (Field::Extends, &["extends"]),
    (Field::Diagrams, &["sequence diagram", "diagram"]),
    (
        Field::Main,
        &[
            "main flow",
            "normal flow of event",
            "normal flow",
            "basic flow",
            "basic path",
            "basic course",
            "normal course",
            "main scenario",
            "main success scenario",
            "mss",
        ],
    ),
    (
        Field::Alternatives,
        &[
            "alternative flow",
            "alternate flow",
            "alternative course",
            "alternate course",
            "alternative path",
            "alternate path",
            "alternative scenario",
            "alternative",
            "extension",
        ],
    ),
    (Field::Exceptions, &["exception flow", "exception path", "exception"]),
    (Field::Variability, &["variability", "variation point"]),
    (
        Field::Remark,
        &[
            "level",
            "stakeholders and interest",
            "stakeholder",
            "frequency of use",
            "frequency of occurrence",
            "frequency",
            "special requirement",
            "business rule",
            "assumption",
            "open issue",
            "author",
            "created by",
            "last updated",
        ],
    ),
];

pub(super) struct Section {
    pub field: Field,
    pub location: Location,
    /// What follows the name on its own line, if anything does, and the lines below it.
    pub lines: Vec<Line>,
}

/// The field whose name starts `text`, and what follows the name.
pub(crate) fn named(text: &str) -> Option<(Field, &str)> {
    let first = text.trim_start().bytes().next()?.to_ascii_lowercase();
    let names = NAMES.iter().flat_map(|(field, names)| names.iter().map(move |name| (*field, *name)));
    let mut fitting = names.filter(|(_, name)| name.as_bytes()[0] == first);
    fitting.find_map(|(field, name)| {
        Some((field, after_word(text, name).or_else(|| after_word(text, &format!("{name}s")))?))
    })
}

/// The field that `line` opens, and the rest of the line. The name stands alone, or before a
/// colon, or is in capitals as in the paper's table. Markdown's signs around it are dropped.
pub(super) fn opened(line: &str) -> Option<(Field, String)> {
    let text = line.trim().trim_start_matches('#').replace("**", "");
    let is_heading = line.trim_start().starts_with('#');
    // A heading may have its section's number.
    let text = text.trim_start_matches(|c: char| is_heading && (c.is_ascii_digit() || ". ".contains(c)));
    let (field, rest) = named(text)?;
    // Alone on its line, `Author` may as well be one of the actors.
    if field == Field::Remark && !is_heading && !rest.starts_with(':') {
        return None;
    }
    let name = &text[..text.len() - rest.len()];
    let is_plain = rest.is_empty()
        || !is_heading && !name.contains(char::is_lowercase) && field != Field::Id
        || field == Field::Features && after_word(rest, "from \"").is_some();
    // `Use case UC-3: Pay` has its id before the colon.
    let has_id = field == Field::UseCase && rest.split_once(':').is_some_and(|(id, _)| is_id(id.trim()));
    let rest = rest.strip_prefix(':').or((is_plain || has_id).then_some(rest))?;
    Some((field, rest.trim().into()))
}

pub(super) fn is_id(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && !word.contains(char::is_whitespace)
}

pub(super) fn sections(file: &str, text: &str) -> Result<Vec<Section>> {
    let file = std::sync::Arc::<str>::from(file);
    let (mut sections, mut heading, mut is_prose) = (Vec::<Section>::new(), None, false);
    // Word processors put blanks that do not break between words.
    for (text, number) in text.replace('\u{a0}', " ").lines().map(str::trim).zip(1..) {
        let (location, text) = (Location::new(file.clone(), number), remark(text).unwrap_or(text));
        check_brackets(text).map_err(|error| error.at(location.clone()))?;
        let is_rule = text.chars().all(|c| "-=_*".contains(c));
        let in_flows = sections
            .last()
            .is_some_and(|last| matches!(last.field, Field::Main | Field::Alternatives | Field::Exceptions));
        let bare = if text.starts_with("##") { text.trim_start_matches(['#', ' ']) } else { text };
        if let Some((field, rest)) = opened(text) {
            let (field, rest) = match field {
                Field::Remark => (Field::Description, text.trim_start_matches(['#', ' ']).replace("**", "")),
                _ => (field, rest),
            };
            let lines = Vec::from_iter((!rest.is_empty()).then(|| Line::new(&rest, &location)));
            sections.push(Section { field, location, lines });
            (heading, is_prose) = (None, false);
        } else if let Some(last) = sections.last_mut().filter(|_| in_flows && is_numbered(text)) {
            // Markdown makes the first line of a flow a heading, or bold.
            last.lines.push(Line::new(&without_bold(bare), &location));
            heading = None;
        } else if text.starts_with('#') {
            let is_heading = in_flows && text.starts_with("##") && !bare.is_empty();
            heading = is_heading.then(|| Line::new(bare, &location)).or(heading);
        } else if !is_rule {
            let line = Line::new(text, &location);
            // What stands under an unknown heading would become steps of the flow above it.
            if let Some(error) = heading.as_ref().map(stray).or_else(|| slip(&line)) {
                return Err(error);
            }
            // Prose before the first field introduces the file, and below a use case's name describes it.
            let is_named = |last: &Section| last.field == Field::UseCase && !last.lines.is_empty();
            is_prose |= sections.last().is_none_or(is_named);
            if is_prose && is_numbered(text) {
                return Err(stray(&line));
            }
            match sections.last_mut().filter(|last| !is_named(last)) {
                Some(last) => last.lines.push(line),
                None => sections.push(Section { field: Field::Description, location, lines: vec![line] }),
            }
        }
    }
    Ok(sections)
}

/// `text` without the `**` around its start.
fn without_bold(text: &str) -> String {
    let bare = unbulleted(text).unwrap_or(text);
    if bare.starts_with("**") { text.replacen("**", "", 2) } else { text.into() }
}

/// Whether `line` starts a step or a flow. As a heading it can only start a flow.
fn is_numbered(line: &str) -> bool {
    let heading = line.strip_prefix("##").map(|rest| rest.trim_start_matches(['#', ' ']));
    let text = without_bold(heading.unwrap_or(line));
    super::flows::labelled(unbulleted(&text).unwrap_or(&text))
        .is_some_and(|(label, _)| heading.is_none() || label.contains(char::is_alphabetic))
}

/// A misspelt name would make its field a part of the one before it.
fn slip(line: &Line) -> Option<Error> {
    let (word, _) = line.text.split_once(':').filter(|(word, _)| word.starts_with(char::is_alphabetic))?;
    let lower = word.to_lowercase();
    let singular = lower.strip_suffix('s').unwrap_or(&lower);
    let near = nearest(singular, NAMES.iter().flat_map(|(_, names)| names.iter().copied()))?;
    (near.len() > 4 && strsim::osa_distance(singular, near) <= 1 + near.len() / 10).then(|| {
        Error::input(format!("`{word}` is no field of a use case"))
            .about(word)
            .with_help(format!("did you mean `{near}`? If it is text, start the line with `- `"))
            .at(line.location.clone())
    })
}

pub(super) fn stray(line: &Line) -> Error {
    Error::input(format!("`{}` belongs to no field", line.text.chars().take(60).collect::<String>()))
        .with_help("put steps under `Main flow:` and remarks under `Notes:`, or start the line with `#`")
        .at(line.location.clone())
}

/// `text` without the bullet that makes it an item of a list.
pub(super) fn unbulleted(text: &str) -> Option<&str> {
    text.strip_prefix(['-', '*', '•', '–'])
        .filter(|rest| rest.starts_with(char::is_whitespace))
        .map(str::trim)
}
