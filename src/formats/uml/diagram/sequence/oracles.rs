//! States and test values: `refam:` lines of a diagram, or the same lines in a file of their own.

use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::label::condition;
use crate::design::interaction::is_name;
use crate::design::template::Framework;
use crate::design::template::{Guarded, Oracles, Value};
use crate::features::{Expr, FeatureModel};
use crate::files::read_text;
use crate::formats::syntax::source::beside;
use crate::formats::uml::diagram::Line;
use crate::formats::uml::diagram::sheet::{
    after_any, after_word, numbered, remark, split_unquoted, unquoted,
};
use crate::text::nearest;
use crate::{Error, Result};

/// The words that such a line starts with.
pub(super) const KEYWORDS: &[&str] = &[
    "state", "values", "value", "-", "language", "object", "builder", "names", "import", "from", "use",
    "package", "oracles",
];

/// What the lines that start with `-` add to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum List {
    Conditions(usize),
    Values(usize),
}

pub(super) struct OracleLines<'a> {
    pub oracles: Oracles,
    features: Option<&'a FeatureModel>,
    /// With none, it is the first language that is named.
    wanted: Option<Framework>,
    states: HashMap<String, usize>,
    values: HashMap<[String; 2], usize>,
    /// What the lists have, with conditions as code.
    items: HashSet<(List, Value, Expr)>,
}

/// Where in one file the reading is.
#[derive(Default)]
struct Section {
    /// Whether these lines are for another language.
    is_foreign: bool,
    list: Option<(List, Expr)>,
    is_side_file: bool,
}

fn language_name(framework: Framework) -> Option<&'static str> {
    match framework {
        Framework::Junit => Some("Java"),
        Framework::Pytest => Some("Python"),
        Framework::Rust => Some("Rust"),
        Framework::Gherkin => None,
    }
}

impl<'a> OracleLines<'a> {
    pub fn new(features: Option<&'a FeatureModel>, wanted: Option<Framework>) -> Self {
        let (oracles, states, values, items) = Default::default();
        Self { oracles, features, wanted, states, values, items }
    }

    /// Reads the `refam:` lines of one diagram.
    pub fn read(&mut self, lines: &[Line]) -> Result<()> {
        self.lines(lines, Section::default())
    }

    pub fn read_file(&mut self, path: &Path) -> Result<()> {
        let text = read_text(path)?;
        let lines = numbered(&path.display().to_string(), &text).into_iter();
        let lines = lines.map(|(text, here)| Line::new(remark(text).unwrap_or(text), &here));
        let lines: Vec<_> =
            lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#')).collect();
        self.lines(&lines, Section { is_side_file: true, ..Section::default() })
    }

    fn lines(&mut self, lines: &[Line], mut section: Section) -> Result<()> {
        lines.iter().try_for_each(|line| {
            self.line(line, &mut section).map_err(|error| error.at(line.location.clone()))
        })
    }

    fn line(&mut self, line: &Line, section: &mut Section) -> Result<()> {
        let text = line.text.as_str();
        let keyword = KEYWORDS.iter().find_map(|word| Some((*word, after_word(text, word)?)));
        let (keyword, rest) = keyword.ok_or_else(|| unknown(text))?;
        let list = section.list.take();
        let (word, conventions) = (rest.trim_start_matches(':').trim(), &mut self.oracles.conventions);
        match keyword {
            "language" if word.eq_ignore_ascii_case("any") => section.is_foreign = false,
            "language" => {
                let language = word.parse().ok().filter(|&framework| language_name(framework).is_some());
                let language = language.ok_or_else(|| expected("`java`, `python`, `rust` or `any`", word))?;
                let wanted = *self.wanted.get_or_insert(language);
                (section.is_foreign, conventions.language) = (wanted != language, language_name(wanted));
            }
            _ if section.is_foreign => {}
            "-" => {
                let (list, outer) = list.ok_or_else(|| {
                    Error::input("this item belongs to no list")
                        .with_help("put it below a line `state NAME:` or `values operation(argument):`")
                })?;
                let guarded = after_word(rest, "if").and_then(|rest| split_unquoted(rest, ':'));
                let when = guarded.map_or(Ok(Expr::True), |(guard, _)| condition(guard, self.features))?;
                self.add(list, guarded.map_or(rest, |(_, item)| item), outer.clone() & when, line)?;
                section.list = Some((list, outer));
            }
            "state" | "values" | "value" => {
                let (head, item) = split_head(rest);
                let guarded = head
                    .match_indices(" if ")
                    .find(|(at, _)| keyword == "state" || head[..*at].ends_with(')'));
                let (name, guard) =
                    guarded.map_or((head, "true"), |(at, word)| (&head[..at], &head[at + word.len()..]));
                let list = if keyword == "state" { self.state(name)? } else { self.argument(name)? };
                let when = condition(guard, self.features)?;
                self.add(list, item, when.clone(), line)?;
                section.list = Some((list, when));
            }
            "object" if is_name(word) => conventions.object = Some(word.into()),
            "object" => return Err(expected("the name of a variable", word)),
            "builder" => conventions.builder = Some(word.into()),
            "names" if ["snake_case", "kept"].contains(&word) => conventions.snake_case = word != "kept",
            "names" => return Err(expected("`snake_case` or `kept`", word)),
            "package" if word.trim_end_matches(';').split('.').all(is_name) => {
                conventions.package = Some(word.trim_end_matches(';').into());
            }
            "package" => return Err(expected("a name such as `com.example.games`", word)),
            "oracles" if section.is_side_file => {
                return Err(Error::input("a file of oracles cannot name another")
                    .with_help("name both in the diagram"));
            }
            "oracles" => {
                self.read_file(&beside(&line.location, unquoted(after_any(rest, &["from"]).unwrap_or(word))))?
            }
            _ => conventions.imports.push(text.into()),
        }
        Ok(())
    }

    fn state(&mut self, name: &str) -> Result<List> {
        let name = Some(unquoted(name))
            .filter(|name| !name.is_empty())
            .ok_or_else(|| expected("the name of a state", name))?;
        let states = &mut self.oracles.states;
        let at = *self.states.entry_ref(name).or_insert(states.len());
        if at == states.len() {
            states.push((name.into(), Vec::new()));
        }
        Ok(List::Conditions(at))
    }

    fn argument(&mut self, name: &str) -> Result<List> {
        let parts = name.trim().strip_suffix(')').and_then(|name| name.split_once('('));
        let parts = parts.filter(|(_, argument)| !argument.trim().is_empty() && !argument.contains(','));
        let (operation, argument) =
            parts.ok_or_else(|| expected("an operation and one argument, as in `move(to)`", name))?;
        let (key, values) =
            ([operation, argument].map(|part| unquoted(part).to_owned()), &mut self.oracles.values);
        let at = *self.values.entry(key.clone()).or_insert(values.len());
        if at == values.len() {
            values.push((key, Vec::new()));
        }
        Ok(List::Values(at))
    }

    /// Adds a condition or some values, unless they are there: two diagrams may name one file.
    fn add(&mut self, list: List, text: &str, when: Expr, line: &Line) -> Result<()> {
        fn guarded<T>(item: T, when: &Expr, line: &Line) -> Guarded<T> {
            Guarded { item, when: when.clone(), location: line.location.clone() }
        }
        let mut is_new = |item: &Value| self.items.insert((list, item.clone(), when.clone()));
        match list {
            List::Conditions(at) => {
                let code =
                    Some(text.trim()).filter(|&code| !code.is_empty() && is_new(&Value::Code(code.into())));
                self.oracles.states[at].1.extend(code.map(|code| guarded(code.into(), &when, line)));
            }
            List::Values(at) => {
                let values = Value::list(text)?.into_iter().filter(is_new);
                self.oracles.values[at].1.extend(values.map(|value| guarded(value, &when, line)));
            }
        }
        Ok(())
    }
}

/// Splits at the first colon that is outside quotes, and no part of `::`.
fn split_head(text: &str) -> (&str, &str) {
    let mut start = 0;
    while let Some((head, rest)) = split_unquoted(&text[start..], ':') {
        if !rest.starts_with(':') {
            return (&text[..start + head.len()], rest);
        }
        start += head.len() + 2;
    }
    (text, "")
}

fn expected(what: &str, found: &str) -> Error {
    Error::input(format!("`{}` is not understood here", found.trim()))
        .about(found.trim())
        .with_help(format!("write {what}"))
}

fn unknown(text: &str) -> Error {
    let word: String = text.chars().take_while(|c| !c.is_whitespace()).take(40).collect();
    let help = match nearest(&word, KEYWORDS.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "start a state with `state NAME:`, and each of its conditions with `-`".into(),
    };
    Error::input(format!("a line cannot start with `{word}`")).about(&word).with_help(help)
}
