//! Numbered steps, and the flows that leave them: `3a. The card is declined`, `3a1. ...`.

use super::fields::unbulleted;
use super::variability::{Point, Points};
use crate::design::Guard;
use crate::design::activity::Marks;
use crate::design::usecase::{Flow, FlowEnd, Place, Step, UseCase};
use crate::features::Expr;
use crate::formats::uml::diagram::activity::marks::split_step;
use crate::formats::uml::diagram::sheet::{after_any, after_word, unquoted};
use crate::formats::uml::diagram::{Declarations, Line};
use crate::{Error, Limit, Location, Result, Warning};

/// A numbered line, with the lines that continue it. A bullet has an empty label.
struct Item {
    label: String,
    text: String,
    location: Location,
}

/// The label of `3. text`, `3a1) text`, `2-4a: text`, `*a. text` or `E1. text`, and the text.
pub(super) fn labelled(text: &str) -> Option<(String, &str)> {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let label = word.trim_end_matches(['.', ')', ':']).replace('.', "").to_lowercase();
    let letters = label.chars().filter(char::is_ascii_alphabetic).count();
    let digits = label.chars().filter(|c| c.is_ascii_digit() || *c == '*').count();
    let is_closed = word.ends_with(['.', ')', ':'])
        || letters > 0 && letters <= digits && !word.starts_with(char::is_alphabetic);
    let fits = digits > 0
        && letters <= digits + 1
        && label.chars().all(|c| c.is_ascii_alphanumeric() || "*-".contains(c));
    (is_closed && fits).then(|| (label, rest.trim()))
}

fn items(lines: &[Line]) -> Result<Vec<Item>> {
    let (mut items, mut follows_one) = (Vec::<Item>::new(), false);
    for line in lines {
        let bare = unbulleted(&line.text);
        let is_unlabelled = bare.is_some() || ending(&line.text, &line.location).is_some();
        let text = bare.unwrap_or(&line.text);
        match (labelled(text).or(is_unlabelled.then(|| (String::new(), text))), items.last_mut()) {
            (Some((mut label, text)), _) => {
                // Markdown counts a list whose items are all written `1.`.
                if std::mem::replace(&mut follows_one, label == "1") && follows_one {
                    label.clear();
                }
                items.push(Item { label, text: text.into(), location: line.location.clone() })
            }
            (None, Some(last)) if last.text.ends_with('-') => last.text.push_str(text),
            (None, Some(last)) => last.text.extend([" ", text]),
            (None, None) => {
                return Err(Error::input(format!("`{text}` has no number"))
                    .with_help("write steps as `1. text`, and a flow that leaves step 3 as `3a. condition`")
                    .at(line.location.clone()));
            }
        }
    }
    Ok(items)
}

/// The label that starts `text`, as in `step 3a1.`, and the rest.
pub(super) fn step_label(text: &str) -> Option<(String, &str)> {
    let text = after_word(text, "step").unwrap_or(text);
    let (word, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len()));
    word.contains(|c: char| c.is_ascii_digit()).then(|| (word.replace('.', "").to_lowercase(), rest))
}

/// The place that starts `text`, as in `after step 3`, and the rest. `at` means `default`.
pub(super) fn place(text: &str, default: Place) -> Option<(Place, String, &str)> {
    let places = [
        ("after", Place::After),
        ("before", Place::Before),
        ("instead of", Place::Instead),
        ("at", default),
        ("in", default),
    ];
    places.into_iter().find_map(|(word, place)| {
        let (label, rest) = step_label(after_word(after_word(text, word)?, "step")?)?;
        Some((place, label, rest.trim_start_matches([',', ':', ' '])))
    })
}

/// What a line such as `Resume at step 2` or `The use case ends` says of its flow.
fn ending(text: &str, here: &Location) -> Option<FlowEnd> {
    let text = text.trim_end_matches('.');
    let text = after_word(text, "the").unwrap_or(text);
    let text = after_any(text, &["use case", "flow", "scenario"]).unwrap_or(text);
    let is = |phrases: &[&str]| phrases.iter().any(|phrase| after_word(text, phrase) == Some(""));
    if is(&[
        "end",
        "ends",
        "ends here",
        "terminates",
        "stop",
        "succeeds",
        "ends successfully",
        "ends in success",
        "end of use case",
    ]) {
        return Some(FlowEnd::Success);
    }
    if is(&["fail", "fails", "abort", "ends in failure", "ends unsuccessfully"]) {
        return Some(FlowEnd::Failure);
    }
    let verbs = [
        "resume",
        "resumes",
        "return",
        "returns",
        "continue",
        "continues",
        "rejoin",
        "rejoins",
        "go back",
        "goes back",
        "go",
        "goes",
        "goto",
        "back",
        "repeat",
    ];
    let rest = without_filler(after_any(after_word(text, "system").unwrap_or(text), &verbs)?);
    // `The system returns 404` is a step.
    let names_step = after_word(text, "system").is_none() || after_word(rest, "step").is_some();
    let (label, rest) = step_label(rest).filter(|_| names_step)?;
    without_filler(rest.trim_start()).is_empty().then(|| FlowEnd::Resume(label, here.clone()))
}

/// `text` without the words at its start that only lead to a step, such as `to the main flow at`.
fn without_filler(mut text: &str) -> &str {
    let filler = [
        "at", "to", "with", "from", "of", "in", "the", "main", "basic", "normal", "success", "flow",
        "scenario",
    ];
    while let Some(rest) = after_any(text, &filler) {
        text = rest;
    }
    text
}

/// Whether `text` speaks of a numbered step.
fn names_a_step(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().collect();
    words.windows(2).any(|pair| {
        ["step", "steps"].iter().any(|word| pair[0].eq_ignore_ascii_case(word))
            && pair[1].starts_with(|c: char| c.is_ascii_digit())
    })
}

/// Splits a last sentence that ends the flow from the words before it.
fn split_ending<'a>(text: &'a str, here: &Location) -> (&'a str, Option<FlowEnd>) {
    let cut = [". ", "; ", ", and ", " and ", ": "].into_iter().filter_map(|sign| text.rsplit_once(sign));
    let mut splits = [("", text)].into_iter().chain(cut);
    splits.find_map(|(words, last)| Some((words, Some(ending(last, here)?)))).unwrap_or((text, None))
}

pub(super) struct Flows<'a> {
    pub case: &'a mut UseCase,
    pub points: &'a Points,
    pub declarations: &'a mut Declarations,
}

impl Flows<'_> {
    pub fn main(&mut self, lines: &[Line]) -> Result<()> {
        let items = items(lines)?;
        for (at, item) in items.iter().enumerate() {
            let label = if item.label.is_empty() {
                (self.case.main.len() + 1).to_string()
            } else {
                item.label.clone()
            };
            let (words, end) = split_ending(&item.text, &item.location);
            if label.ends_with(char::is_alphabetic)
                || end.is_some_and(|end| end != FlowEnd::Success || at + 1 < items.len())
            {
                return Err(Error::input("the main flow cannot branch, jump or end early")
                    .with_help("move this under `Alternative flows:`, to a flow such as `3a. condition`")
                    .at(item.location.clone()));
            }
            if !words.is_empty() || item.text.is_empty() {
                let step = self.step(label, words, &item.location)?;
                self.case.main.push(step);
            }
        }
        Ok(())
    }

    /// Reads flows that end in `default` unless they say otherwise.
    pub fn others(&mut self, lines: &[Line], default: &FlowEnd) -> Result<()> {
        // The flows of this section, each with its label and whether it has ended.
        let mut open: Vec<(String, Flow, bool)> = Vec::new();
        let mut starts = 0;
        for Item { label, text, location } in items(lines)? {
            let (words, end) = split_ending(&text, &location);
            let is_named = label.starts_with(char::is_alphabetic) && place(words, Place::Instead).is_some();
            if is_named || label.ends_with(char::is_alphabetic) {
                let flow = self.flow(&label, words, end.as_ref().unwrap_or(default), &location)?;
                Limit::RequirementSize
                    .spend(&mut starts, flow.at.len())
                    .map_err(|limit| limit.at(location))?;
                open.push((label, flow, end.is_some()));
                continue;
            }
            let own = |flow: &str| label.strip_prefix(flow).is_some_and(|rest| rest.parse::<u32>().is_ok());
            let is_plain = label.chars().all(|c| c.is_ascii_digit());
            let found = open.iter_mut().rev().find(|(flow, ..)| is_plain || own(flow));
            let Some((name, flow, ended)) = found.filter(|(.., ended)| !ended) else {
                return Err(Error::input("this step belongs to no flow, or comes after its flow's end")
                    .with_help("start a flow with `3a. condition` or `A1. At step 3, condition`, and number its steps `3a1.` or `1.`")
                    .at(location));
            };
            if !words.is_empty() || end.is_none() {
                let number =
                    if label.is_empty() { (flow.steps.len() + 1).to_string() } else { label.clone() };
                flow.steps.push(self.step(
                    if is_plain { format!("{name}{number}") } else { label },
                    words,
                    &location,
                )?);
            }
            if let Some(end) = end {
                (flow.end, *ended) = (end, true);
            }
        }
        for (_, flow, _) in open.iter().filter(|(.., ended)| !ended) {
            if let Some(last) = flow.steps.last().filter(|last| names_a_step(&last.text)) {
                let message =
                    "this is read as a step; if the flow goes on elsewhere, end it with `Resume at step N`";
                self.declarations.warnings.push(Warning::new(message).at(last.location.clone()));
            }
        }
        self.case.flows.extend(open.into_iter().map(|(_, flow, _)| flow));
        Ok(())
    }

    fn flow(&mut self, label: &str, words: &str, end: &FlowEnd, here: &Location) -> Result<Flow> {
        let main = || self.case.main.iter().map(|step| step.label.clone());
        let base = label.trim_end_matches(char::is_alphabetic);
        let span =
            base.split_once('-').and_then(|(low, high)| Some(low.parse::<u32>().ok()?..=high.parse().ok()?));
        let (place, at, words) = match (place(words, Place::Instead), span) {
            (Some((place, at, words)), _) => (place, vec![at], words),
            (None, _) if base == "*" => (Place::Instead, main().collect(), words),
            (None, Some(span)) if main().any(|step| step == span.end().to_string()) && !span.is_empty() => (
                Place::Instead,
                main().filter(|step| step.parse().is_ok_and(|n| span.contains(&n))).collect(),
                words,
            ),
            (None, _) => (Place::Instead, vec![base.into()], words),
        };
        let mut marks = Marks::default();
        let words = self.varied(words.trim_end_matches(':'), &mut marks, &mut Vec::new(), here)?;
        let words = split_step(&words, &mut marks, self.declarations, here)?;
        let mut condition =
            after_any(&words, &["if", "when"]).unwrap_or(&words).trim_end_matches([':', '.']).to_owned();
        let mut guard = Guard::of_text(&condition);
        if let Some(when) = marks.when.take_if(|_| condition.is_empty() && marks.on_valid.is_none()) {
            (condition, guard) = (when.to_string(), Guard::exact(when));
        }
        Ok(Flow {
            condition,
            guard,
            marks,
            at,
            place,
            steps: Vec::new(),
            end: end.clone(),
            location: here.clone(),
        })
    }

    /// `text` without its variation point, as in `{[MP2] text}`, which goes to `marks` or `variants`.
    fn varied(
        &self,
        text: &str,
        marks: &mut Marks,
        variants: &mut Vec<(Expr, String)>,
        here: &Location,
    ) -> Result<String> {
        let braced = text.strip_prefix('{').map(str::trim_start).filter(|text| text.starts_with('['));
        let Some((label, rest)) =
            braced.unwrap_or(text).strip_prefix('[').and_then(|text| text.split_once(']'))
        else {
            return Ok(text.into());
        };
        match self.points.get(label) {
            Some(Point::Optional(when)) => marks.narrow(when.clone().unwrap_or(Expr::True)),
            Some(Point::Choice(all)) => variants.clone_from(all),
            Some(Point::Scope(_)) => {}
            None if braced.is_none()
                && (self.points.is_empty() || !super::fields::is_id(label) || self.is_feature(label)) =>
            {
                return Ok(text.into());
            }
            None => {
                return Err(Error::input(format!("there is no variation point `{label}`"))
                    .about(label)
                    .with_help("define it under `Variability:`")
                    .at(here.clone()));
            }
        }
        // The closing brace is the one that no other opens.
        let mut depth = 0;
        let closes = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth < 0
        };
        let (words, more) = rest.split_once(closes).filter(|_| braced.is_some()).unwrap_or((rest, ""));
        Ok(format!("{words}{more}").trim().into())
    }

    fn is_feature(&self, name: &str) -> bool {
        self.declarations.features.as_ref().is_some_and(|features| features.id(name).is_some())
    }

    fn step(&mut self, label: String, text: &str, here: &Location) -> Result<Step> {
        let (mut marks, mut variants) = (Marks::default(), Vec::new());
        let text = self.varied(text, &mut marks, &mut variants, here)?;
        let text = split_step(&text, &mut marks, self.declarations, here)?;
        let mut words = text.trim_end_matches('.');
        let name = |text: &str| Some(unquoted(text.trim_matches(['.', ':', ' '])).to_owned());
        if let Some(at) = words.to_ascii_lowercase().find("cross-reference") {
            marks.include = name(&words[at + "cross-reference".len()..]);
            words = words[..at].trim_end_matches(['.', ' ']);
        } else if let Some(rest) = after_any(words, &["include", "includes", "<<include>>"]) {
            marks.include = name(after_word(rest, "use case").unwrap_or(rest));
            words = "";
        }
        if words.is_empty() && marks.include.is_none() {
            return Err(Error::input(format!("step {label} is empty"))
                .with_help("say what happens")
                .at(here.clone()));
        }
        Ok(Step { label, text: words.into(), marks, variants, location: here.clone() })
    }
}
