//! Marks in a label: `Pay [Card] {cost=5; valid amount=1..500 (p=0.9)}`.
//!
//! Braces are marks only if they start with a known key, so that `/jobs/{id}` stays text.

use crate::design::activity::{Class, Datum, Marks, boundary_values};
use crate::features::Expr;
use crate::features::parse::REFAM;
use crate::formats::uml::diagram::Declarations;
use crate::formats::uml::diagram::guard::outside;
use crate::formats::uml::diagram::sheet::{after_any, after_word, unquoted};
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};

const KEYS: &[&str] =
    &["when", "p", "probability", "c", "cost", "actor", "valid", "invalid", "on", "include"];
const HELP: &str = "marks look like `{when Card; p=0.3; cost=5; valid age=18..65; invalid age=abc}`";

/// Takes the marks out of `label`, and returns the rest.
pub(crate) fn split(
    label: &str,
    marks: &mut Marks,
    declarations: &mut Declarations,
    here: &Location,
) -> Result<String> {
    let (mut text, mut rest, mut lists) = (String::new(), label, Vec::new());
    while let Some((before, tail)) = rest.split_once('{') {
        let group = &rest[before.len()..];
        if !starts_mark(tail) {
            warn_of_slip(tail, declarations, here);
            text.extend([before, "{"]);
            rest = tail;
            continue;
        }
        let (group, after) = group.split_at(outside(group).nth(1).unwrap_or(group.len()));
        let unclosed = || Error::input("a `{` of marks is never closed").with_help(HELP).at(here.clone());
        lists.push(group[1..].strip_suffix('}').ok_or_else(unclosed)?);
        text.push_str(before.trim_end());
        rest = after;
    }
    read(&lists.join(";"), marks, declarations, here)?;
    Ok((text + rest).trim().into())
}

/// Like [`split`], and a feature condition in square brackets at either end is a mark too.
pub(crate) fn split_step(
    label: &str,
    marks: &mut Marks,
    declarations: &mut Declarations,
    here: &Location,
) -> Result<String> {
    let text = split(label, marks, declarations, here)?;
    let last = text.trim_end_matches('.').strip_suffix(']').and_then(|text| text.rsplit_once('['));
    let last = last.filter(|(before, _)| before.is_empty() || before.ends_with(' '));
    let first =
        text.strip_prefix('[').and_then(|text| text.split_once(']')).map(|(guard, rest)| (rest, guard));
    for (rest, inside) in last.into_iter().chain(first) {
        let known = declarations.text_guards.len();
        let guard = declarations.guard(inside, here)?;
        if guard.possible.features().next().is_none() {
            // Features that come later may still make it a guard.
            declarations.text_guards.truncate(if declarations.features.is_some() {
                known
            } else {
                usize::MAX
            });
            continue;
        }
        marks.narrow(guard.possible);
        let open = guard.text.map(|text| format!(" [{text}]")).unwrap_or_default();
        return Ok(format!("{}{open}", rest.trim()).trim().into());
    }
    Ok(text)
}

fn starts_mark(text: &str) -> bool {
    let assigned = after_any(text, &["p", "probability", "c", "cost", "actor", "when", "include"]);
    let is_class = |rest: &str| rest.split('}').next().is_some_and(|class| class.contains('='));
    assigned.is_some_and(|rest| rest.starts_with('='))
        || after_any(text, &["when", "include"]).is_some_and(|rest| !rest.starts_with(['}', ',']))
        || after_any(text, &["probability:", "cost:", "p:", "actor:", "on valid", "on invalid"]).is_some()
        || after_any(text, &["valid", "invalid"]).is_some_and(is_class)
}

fn warn_of_slip(text: &str, declarations: &mut Declarations, here: &Location) {
    let (word, rest) = text.split_at(text.find(['=', ' ', '}']).unwrap_or(0));
    let is_assigned = rest.split('}').next().is_some_and(|rest| rest.contains('='));
    if let Some(near) =
        nearest(word, KEYS.iter().copied().filter(|key| key.len() > 3)).filter(|_| is_assigned)
    {
        let message = format!("`{{{word}` is read as text; did you mean the mark `{near}`?");
        declarations.warnings.push(Warning::new(message).at(here.clone()));
    }
}

/// Splits `text` at the signs outside brackets and quotes that `cuts` accepts, given what follows.
fn pieces(text: &str, cuts: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in outside(text).filter(|&at| cuts(&text[at..])) {
        pieces.push(text[start..at].trim());
        start = at + 1;
    }
    pieces.push(text[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

fn items(list: &str) -> Vec<&str> {
    pieces(list, |rest| rest.starts_with(';') || rest.strip_prefix(',').is_some_and(starts_mark))
}

/// Reads a list of marks that has no braces around it.
pub(crate) fn read(
    list: &str,
    marks: &mut Marks,
    declarations: &mut Declarations,
    here: &Location,
) -> Result<()> {
    let mut classes = Vec::new();
    for text in items(list) {
        item(text, marks, &mut classes, declarations, here).map_err(|error| error.at(here.clone()))?;
    }
    marks.values.extend(boundary_values(&classes));
    Ok(())
}

fn keyed(item: &str) -> Result<(&'static str, &str)> {
    let found = KEYS.iter().find_map(|key| Some((*key, after_word(item, key)?)));
    let found = found.map(|(key, rest)| (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim()));
    found.filter(|(_, value)| !value.is_empty()).ok_or_else(|| {
        let word = item.split(['=', ':', ' ']).next().unwrap_or_default();
        let near = nearest(word, KEYS.iter().copied()).filter(|near| *near != word);
        Error::input(format!("`{item}` is no mark"))
            .about(item)
            .with_help(near.map_or(HELP.into(), |near| format!("did you mean `{near}`?")))
    })
}

fn item(
    text: &str,
    marks: &mut Marks,
    classes: &mut Vec<Class>,
    declarations: &mut Declarations,
    here: &Location,
) -> Result<()> {
    match keyed(text)? {
        ("when", text) => marks.narrow(condition(text, declarations, here)?),
        ("p" | "probability", text) => marks.probability = Some(probability(text)?),
        ("c" | "cost", text) => marks.cost = Some(cost(text)?),
        ("actor", name) => marks.actor = Some(unquoted(name).into()),
        ("include", name) => marks.include = Some(unquoted(name).into()),
        ("on", kind) if kind.eq_ignore_ascii_case("valid") => marks.on_valid = Some(true),
        ("on", kind) if kind.eq_ignore_ascii_case("invalid") => marks.on_valid = Some(false),
        ("on", _) => {
            return Err(Error::input(format!("`{text}` is no mark"))
                .about(text)
                .with_help("write `on valid` or `on invalid`"));
        }
        (kind, text) => classes.extend(data(text, kind == "valid")?),
    }
    Ok(())
}

/// A condition over features alone. Its names are checked once the feature model is known.
pub(crate) fn condition(text: &str, declarations: &mut Declarations, here: &Location) -> Result<Expr> {
    REFAM.parse_at(text, here, &mut declarations.warnings)
}

/// The classes of `age = 1..17, 99 (p=0.2, cost=3)`. They share the probability.
fn data(text: &str, valid: bool) -> Result<Vec<Class>> {
    let (name, mut values) = text.split_once('=').ok_or_else(|| {
        Error::input(format!("`{text}` names no datum"))
            .with_help("write `valid age=18..65` or `invalid age=abc, \"\"`")
    })?;
    let mut datum =
        Datum { name: unquoted(name).into(), value: String::new(), valid, probability: None, cost: None };
    let figures = values.strip_suffix(')').and_then(|values| values.rsplit_once('('));
    if let Some((before, figures)) = figures.filter(|(_, figures)| starts_mark(figures)) {
        values = before;
        for item in items(figures) {
            match keyed(item)? {
                ("p" | "probability", text) => datum.probability = Some(probability(text)?),
                ("c" | "cost", text) => datum.cost = Some(cost(text)?),
                _ => {
                    return Err(Error::input(format!("`{item}` cannot mark a value"))
                        .about(item)
                        .with_help("give `p` and `cost`"));
                }
            }
        }
    }
    let values = pieces(values, |rest| rest.starts_with(','));
    if values.is_empty() {
        return Err(Error::input(format!("`{}` has no value", datum.name))
            .with_help("for an empty one, write `\"\"`"));
    }
    datum.probability = datum.probability.map(|all| all / values.len() as f64);
    let class = |value: &&str| {
        let datum = Datum { value: unquoted(value).into(), ..datum.clone() };
        checked(Class { literal: datum.value != *value, datum })
    };
    values.iter().map(class).collect()
}

pub(crate) fn checked(class: Class) -> Result<Class> {
    if class.is_backwards() {
        let message = format!("the range `{}` is empty", class.datum.value);
        return Err(Error::input(message).with_help("put the lower end first"));
    }
    Ok(class)
}

pub(crate) fn probability(text: &str) -> Result<f64> {
    let (digits, scale) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
    let number = digits.trim().parse::<f64>().ok().map(|number| number / scale);
    number.filter(|number| (0.0..=1.0).contains(number)).map(f64::abs).ok_or_else(|| {
        Error::input(format!("`{text}` is no probability"))
            .about(text)
            .with_help("write a number from 0 to 1, such as 0.25 or 25%")
    })
}

pub(crate) fn cost(text: &str) -> Result<f64> {
    text.trim().parse::<f64>().ok().filter(|number| (0.0..=1e100).contains(number)).map(f64::abs).ok_or_else(
        || {
            Error::input(format!("`{text}` is no cost"))
                .about(text)
                .with_help("write a number that is not negative, such as 3 or 2.5")
        },
    )
}
