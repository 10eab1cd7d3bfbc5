//! TSL, the test specification language of the category-partition method.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::design::frames::{Category, Choice, Effect, Marking, Specification};
use crate::distinct::Distinct;
use crate::features::parse::{Dialect, Operator};
use crate::text::{nearest, normalise};
use crate::{Error, Location, Result, Warning};

const SELECTORS: Dialect = Dialect {
    binary: &[
        ("&&", Operator::And, 2),
        ("&", Operator::And, 2),
        ("and", Operator::And, 2),
        ("||", Operator::Or, 1),
        ("|", Operator::Or, 1),
        ("or", Operator::Or, 1),
    ],
    not: &["!", "not"],
    implies_left: false,
    name_char: |c| !c.is_whitespace() && !"!&|(),\"".contains(c),
};

/// Where the constraints that follow a choice go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Plain,
    If,
    Else,
    /// After a marking that precedes any selector, nothing counts.
    Ignored,
}

struct Parser<'a> {
    categories: Vec<Category>,
    branch: Branch,
    declared: HashSet<Arc<str>>,
    /// Each property that a selector looks at, with its category and place.
    used: Vec<(Arc<str>, usize, Location)>,
    warnings: &'a mut Vec<Warning>,
}

/// Every category as it is written. Unless they are taken `in_order`, a selector may look ahead.
pub(crate) fn categories(
    file: &str,
    text: &str,
    in_order: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Category>> {
    let mut parser = Parser {
        categories: Vec::new(),
        branch: Branch::Plain,
        declared: HashSet::new(),
        used: Vec::new(),
        warnings,
    };
    for (at, line) in text.lines().enumerate() {
        let here = Location::new(file, at + 1);
        parser
            .line(line.split('#').next().unwrap_or(line), &here)
            .map_err(|error| error.in_text(line, &here))?;
    }
    parser.check_properties(in_order)?;
    Ok(parser.categories)
}

pub(crate) fn parse(file: &str, text: &str, warnings: &mut Vec<Warning>) -> Result<Specification> {
    // `Parameters:` and `Environments:` are headings, like any category with no choice.
    let mut categories = categories(file, text, true, warnings)?;
    categories.retain(|category| !category.choices.is_empty());
    if categories.is_empty() {
        return Err(Error::input("there is no category with a choice")
            .with_help("write `Size:` on one line, and `empty.` on the next")
            .at(Location::new(file, 1)));
    }
    let mut names = Distinct::default();
    for Category { name, .. } in &mut categories {
        *name = names.spelt(name.to_string(), |name, number| format!("{name} ({number})")).into();
    }
    Ok(Specification { categories })
}

/// The first `:` or `.` that ends a name. One inside a word, as in `1.5` or `4:3`, does not.
pub(crate) fn terminator(text: &str) -> Option<usize> {
    let ends =
        |&at: &usize| text[at + 1..].chars().next().is_none_or(|next| next.is_whitespace() || next == '[');
    text.match_indices([':', '.']).map(|(at, _)| at).find(ends)
}

impl Parser<'_> {
    fn line(&mut self, line: &str, here: &Location) -> Result<()> {
        let mut rest = line.trim();
        while !rest.is_empty() {
            if let Some(inside) = rest.strip_prefix('[') {
                let (constraint, after) = inside.split_once(']').ok_or_else(|| {
                    Error::input("a `[` is never closed").with_help("close it on the same line").about(rest)
                })?;
                self.constraint(constraint.trim(), here).map_err(|error| error.about(constraint))?;
                rest = after.trim_start();
                continue;
            }
            let end = terminator(rest).filter(|&end| end > 0).ok_or_else(|| {
                Error::input(format!(
                    "`{}` is neither a category nor a choice",
                    rest.chars().take(60).collect::<String>()
                ))
                .with_help("end a category with `:`, and a choice with `.` before its constraints")
                .about(rest)
            })?;
            let name: Arc<str> = normalise(rest[..end].trim_end()).into();
            if rest[end..].starts_with(':') {
                self.categories.push(Category { name, choices: Vec::new() });
            } else {
                let category = self.categories.last_mut().ok_or_else(|| {
                    Error::input(format!("the choice `{name}` is in no category"))
                        .with_help("put a line such as `Size:` before it")
                })?;
                category.choices.push(Choice::new(name));
                self.branch = Branch::Plain;
            }
            rest = rest[end + 1..].trim_start();
        }
        Ok(())
    }

    fn constraint(&mut self, text: &str, here: &Location) -> Result<()> {
        let category = self.categories.len().saturating_sub(1);
        let choice =
            self.categories.last_mut().and_then(|category| category.choices.last_mut()).ok_or_else(|| {
                Error::input(format!("[{text}] follows no choice"))
                    .with_help("put it after a choice, which ends with `.`")
            })?;
        let (keyword, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
        let effect = choice.otherwise.as_mut().unwrap_or(&mut choice.then);
        match (keyword.to_lowercase().as_str(), rest.trim(), self.branch) {
            ("property" | "properties", names, _) if !names.is_empty() => {
                for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
                    let name: Arc<str> = normalise(name).into();
                    self.declared.insert(name.clone());
                    if let Effect::Combined(properties) = effect {
                        properties.push(name);
                    }
                }
            }
            (marking @ ("single" | "error"), "", branch) => {
                if branch != Branch::Ignored {
                    *effect =
                        Effect::Alone(if marking == "single" { Marking::Single } else { Marking::Error });
                }
                if branch == Branch::Plain {
                    self.branch = Branch::Ignored;
                }
            }
            ("if" | "else", _, Branch::Ignored) => {}
            ("if", selector, Branch::Plain) => {
                if matches!(effect, Effect::Combined(properties) if !properties.is_empty()) {
                    let message = "TSL ignores a property list before [if]; put it after the selector";
                    self.warnings.push(Warning::new(message).at(here.clone()));
                }
                *effect = Effect::Combined(Vec::new());
                choice.selector = SELECTORS
                    .parse_at(selector, here, self.warnings)
                    .map_err(|error| error.with_help("join properties with `and`, `or` and `!`"))?;
                self.used
                    .extend(choice.selector.features().map(|name| (name.clone(), category, here.clone())));
                self.branch = Branch::If;
            }
            ("else", "", Branch::If) => {
                choice.otherwise = Some(Effect::Combined(Vec::new()));
                self.branch = Branch::Else;
            }
            ("if", ..) => {
                return Err(Error::input("the choice has a second [if]").with_help("join the two with `and`"));
            }
            ("else", "", _) => {
                return Err(
                    Error::input("this [else] has no [if] of its own").with_help("remove it, or add one")
                );
            }
            _ => {
                return Err(Error::input(format!("unknown constraint [{text}]"))
                    .with_help("write [property NAME], [if EXPR], [else], [single] or [error]"));
            }
        }
        Ok(())
    }

    fn check_properties(&mut self, in_order: bool) -> Result<()> {
        let mut set_in = hashbrown::HashMap::new();
        for (at, category) in self.categories.iter().enumerate().rev() {
            set_in.extend(category.properties().map(|property| (property, at)));
        }
        for (name, category, place) in &self.used {
            if !self.declared.contains(name) {
                let mut declared: Vec<_> = self.declared.iter().map(|name| &**name).collect();
                declared.sort_unstable();
                let help = nearest(name, declared).map(|near| format!("did you mean `{near}`?"));
                return Err(Error::input(format!("unknown property `{name}`"))
                    .with_help(help.unwrap_or_else(|| format!("give [property {name}] to an earlier choice")))
                    .about(name)
                    .at(place.clone()));
            }
            let sets_it = |(at, other): (usize, &Category)| {
                at != *category && other.properties().any(|set| set == name)
            };
            let is_too_late = || in_order || !self.categories.iter().enumerate().any(sets_it);
            if set_in.get(name).is_some_and(|first| first >= category) && is_too_late() {
                let message = format!(
                    "`{name}` never holds here: a selector only sees the properties of earlier categories"
                );
                self.warnings.push(Warning::new(message).at(place.clone()));
            }
        }
        Ok(())
    }
}

/// `text` as a name in TSL. Signs that would end it are written as their look-alikes.
pub(crate) fn name(text: &str) -> String {
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('#', "＃");
    while let Some(at) = terminator(&text) {
        text.replace_range(at..=at, if text[at..].starts_with(':') { "꞉" } else { "․" });
    }
    match text.strip_prefix('[') {
        Some(rest) => format!("［{rest}"),
        None if text.is_empty() => "\"\"".into(),
        None => text,
    }
}
