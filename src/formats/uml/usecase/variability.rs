//! Variation points, as in figure 1 of Reales, Polo and Pérez Lamancha (2009).
//!
//! A `Scope` point numbers the products. A `Choice` says what a step is in each, and an
//! `Optional` point says which have the step at all.

use hashbrown::HashMap;

use super::fields::unbulleted;
use crate::features::Expr;
use crate::features::parse::is_word_char;
use crate::formats::uml::diagram::activity::marks::condition;
use crate::formats::uml::diagram::sheet::{after_any, after_word, split_unquoted, unquoted};
use crate::formats::uml::diagram::{Declarations, Line};
use crate::text::quote;
use crate::{Error, Limit, Location, Result};

pub(crate) enum Point {
    /// Each number with its feature.
    Scope(Vec<(String, String)>),
    Choice(Vec<(Expr, String)>),
    Optional(Option<Expr>),
}

#[derive(Default)]
pub(crate) struct Points {
    all: Vec<(String, Point, Location)>,
    /// By the label in small letters.
    positions: HashMap<String, usize>,
}

/// The label and the empty point of `MP1: [1 of n]. Choice`, and the rest of the line.
fn opening(text: &str) -> Option<(&str, Point, &str)> {
    let (label, rest) = text.split_once(':')?;
    let rest = rest
        .trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .map_or(rest, |(_, rest)| rest);
    let rest = rest.trim_start_matches(['.', ' ']);
    let (point, rest) = after_word(rest, "scope")
        .map(|rest| (Point::Scope(Vec::new()), rest))
        .or(after_any(rest, &["choice", "alternative"]).map(|rest| (Point::Choice(Vec::new()), rest)))
        .or(after_word(rest, "optional").map(|rest| (Point::Optional(None), rest)))?;
    label
        .trim()
        .chars()
        .all(is_word_char)
        .then(|| (label.trim(), point, rest.trim_start_matches(['.', ',', ':', ' '])))
}

impl Points {
    pub fn read<'a>(lines: impl Iterator<Item = &'a Line>, declarations: &mut Declarations) -> Result<Self> {
        let mut points = Self::default();
        for line in lines {
            let mut text = unbulleted(&line.text).unwrap_or(&line.text);
            if let Some((label, point, rest)) = opening(text) {
                if points.positions.insert(label.to_ascii_lowercase(), points.all.len()).is_some() {
                    let message = format!("there is a variation point `{label}` already");
                    return Err(Error::input(message).with_help("rename one").at(line.location.clone()));
                }
                points.all.push((label.into(), point, line.location.clone()));
                text = rest;
            }
            if !text.is_empty() {
                points
                    .add(text, declarations, &line.location)
                    .map_err(|error| error.at(line.location.clone()))?;
            }
        }
        let empty = points.all.iter().find(|(_, point, _)| match point {
            Point::Scope(values) => values.is_empty(),
            Point::Choice(variants) => variants.is_empty(),
            Point::Optional(when) => when.is_none(),
        });
        if let Some((label, _, location)) = empty {
            return Err(Error::input(format!("the variation point `{label}` is empty"))
                .with_help(HELP)
                .at(location.clone()));
        }
        Ok(points)
    }

    fn add(&mut self, text: &str, declarations: &mut Declarations, here: &Location) -> Result<()> {
        let mut test = None;
        if let Some(rest) = after_any(text, &["if", "when"]) {
            let (when, words) = split_unquoted(rest, ':').unwrap_or((rest, ""));
            test = Some((
                condition(&self.spelt_out(when.trim_end_matches('.'))?, declarations, here)?,
                words.trim(),
            ));
        }
        match (self.all.last_mut().map(|(_, point, _)| point), test) {
            (Some(Point::Scope(values)), None) => {
                for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                    let numbered = item
                        .split_once(['-', '–', '—', '='])
                        .filter(|(n, _)| n.trim().parse::<u32>().is_ok());
                    let next = values.len().to_string();
                    let (number, name) = numbered.unwrap_or((&next, item));
                    values.push((number.trim().into(), unquoted(name.trim_end_matches('.')).into()));
                    Limit::ScopeProducts.check(values.len())?;
                }
            }
            (Some(Point::Choice(variants)), Some((when, words))) => variants.push((when, words.into())),
            (Some(Point::Choice(variants)), None) if !variants.is_empty() => {
                let last = variants.len() - 1;
                variants[last].1 = format!("{} {text}", variants[last].1).trim().into();
            }
            (Some(Point::Optional(known)), Some((when, ""))) => {
                *known = Some(Expr::any(known.take().into_iter().chain([when])))
            }
            _ => {
                return Err(Error::input(format!("`{text}` is not understood among variation points"))
                    .with_help(HELP));
            }
        }
        Ok(())
    }

    /// `text` with the feature in the place of each comparison such as `MP0=2`.
    fn spelt_out(&self, text: &str) -> Result<String> {
        let (mut plain, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let (word, after) =
                rest.split_at(rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()).max(first.len_utf8()));
            let compared = after_any(after, &["!=", "==", "="]).filter(|value| !value.starts_with('>'));
            let (Some(Point::Scope(values)), Some(value)) = (self.get(word), compared) else {
                plain.push_str(word);
                rest = after;
                continue;
            };
            let (value, tail) = value.split_at(value.find(|c| !is_word_char(c)).unwrap_or(value.len()));
            let (_, feature) =
                values.iter().find(|(number, name)| number == value || name == value).ok_or_else(|| {
                    let known = crate::text::listed(
                        values.iter().map(|(number, name)| format!("{number} ({name})")),
                        12,
                    );
                    Error::input(format!("`{word}` has no value `{value}`"))
                        .about(value)
                        .with_help(format!("its values are {known}"))
                })?;
            plain.extend([if after.trim_start().starts_with('!') { "!" } else { "" }, &quote(feature)]);
            rest = tail;
        }
        Ok(plain)
    }

    pub fn get(&self, label: &str) -> Option<&Point> {
        self.positions.get(&label.trim().to_ascii_lowercase()).map(|&at| &self.all[at].1)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// What each `Choice` point stands for, and in which products.
    pub fn variants(&self) -> impl Iterator<Item = (Expr, String)> {
        self.all.iter().flat_map(|(_, point, _)| match point {
            Point::Choice(variants) => variants.clone(),
            _ => Vec::new(),
        })
    }

    /// The features of each `Scope` point.
    pub fn scopes(&self) -> impl Iterator<Item = Vec<String>> {
        self.all.iter().filter_map(|(_, point, _)| match point {
            Point::Scope(values) => Some(values.iter().map(|(_, name)| name.clone()).collect()),
            _ => None,
        })
    }
}

const HELP: &str = "write `V0: Scope` and then `0 - Chess, 1 - Ludo`; `V1: Choice` and then lines `If Chess: text`; \
                    or `V2: Optional` and then `When Chess | Ludo`";
