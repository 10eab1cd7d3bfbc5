//! The label of an edge, as the transitions that it stands for.

use super::drawing::Arrow;
use super::text::{decoded, on_one_line, outside_brackets, split_all, split_first, take_guard};
use crate::features::parse::{Dialect, Operator, REFAM};
use crate::formats::models::vibes::{self, VIBES};
use crate::text::unquote;
use crate::{Error, Result, Setting};

pub(in crate::formats) const FTS4VMC: Dialect = Dialect {
    binary: &[
        ("and", Operator::And, 5),
        ("&&", Operator::And, 5),
        ("&", Operator::And, 5),
        ("xor", Operator::Xor, 4),
        ("or", Operator::Or, 3),
        ("||", Operator::Or, 3),
        ("|", Operator::Or, 3),
        ("=>", Operator::Implies, 2),
        ("<=>", Operator::Iff, 1),
    ],
    ..REFAM
};

/// The guards of a featured FSM are printed by FeatureIDE, in words, or copied from VIBeS.
pub(super) const FEATURED_FSM: Dialect = Dialect {
    binary: &[
        ("and", Operator::And, 4),
        ("&&", Operator::And, 4),
        ("&", Operator::And, 4),
        ("or", Operator::Or, 3),
        ("||", Operator::Or, 3),
        ("|", Operator::Or, 3),
        ("implies", Operator::Implies, 2),
        ("=>", Operator::Implies, 2),
        ("iff", Operator::Iff, 1),
        ("<=>", Operator::Iff, 1),
    ],
    ..REFAM
};

/// How the labels of a file are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// `action`
    Whole,
    /// `action@[guard]`
    Featured,
    /// `action | guard`
    Fts4vmc,
    /// `action`, or `action/guard`
    Vibes { is_featured: bool },
    /// `input@[guard] / output`. A featured FSM may also have `input / output [guard]`.
    Mealy { guard_may_follow: bool },
}

/// One transition of a label. Its guard is in the [`Form::dialect`].
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub action: String,
    pub guard: Option<String>,
    /// Empty if there is none.
    pub output: String,
}

impl Step {
    fn new(action: &str, guard: Option<&str>, output: &str) -> Self {
        Self { action: decoded(action), guard: guard.map(decoded), output: decoded(output) }
    }
}

impl Form {
    pub fn dialect(self) -> &'static Dialect {
        match self {
            Self::Fts4vmc => &FTS4VMC,
            Self::Vibes { .. } => &VIBES,
            Self::Whole | Self::Featured | Self::Mealy { .. } => &FEATURED_FSM,
        }
    }

    pub fn steps(self, arrow: &Arrow) -> Result<Vec<Step>> {
        let label = arrow.label.trim();
        let step = match self {
            Self::Whole => Step::new(label, None, ""),
            Self::Featured => {
                let (action, guard) = take_guard(label);
                Step::new(&action, guard, "")
            }
            Self::Fts4vmc => action_and_guard(label)?,
            Self::Vibes { is_featured } => {
                let (action, guard) = match outside_brackets(label, '/').last() {
                    Some(&slash) if is_featured => (&label[..slash], Some(&label[slash + 1..])),
                    _ => (label, None),
                };
                Step::new(if vibes::is_internal(action) { "tau" } else { action }, guard, "")
            }
            Self::Mealy { guard_may_follow } => return mealy_steps(arrow, guard_may_follow),
        };
        Ok(vec![step])
    }
}

/// An action with a bar, or with blanks at its ends, may be in quotes.
fn action_and_guard(label: &str) -> Result<Step> {
    let quoted = label.strip_prefix('"').and_then(unquote);
    let (action, rest) = match &quoted {
        Some((action, rest)) => (action.as_str(), rest.trim_start()),
        None => {
            let (action, rest) = label.split_at(label.find('|').unwrap_or(label.len()));
            (action.trim_end(), rest)
        }
    };
    match rest.strip_prefix('|') {
        Some(guard) if quoted.is_some() || !action.is_empty() => Ok(Step::new(action, Some(guard), "")),
        None if rest.is_empty() => Ok(Step::new(action, None, "")),
        _ => Err(Error::input(format!("expected `action | guard`, found `{label:.60}`"))
            .about(label)
            .with_help("the guard is optional, and the internal action is `tau`")),
    }
}

/// Whether the label is one of a Mealy machine.
pub(super) fn has_output(arrow: &Arrow) -> bool {
    inputs_and_outputs(arrow).is_some()
}

/// The pairs of an input and an output in a label, or `None` if it has another form.
fn inputs_and_outputs(arrow: &Arrow) -> Option<Vec<(String, String)>> {
    let at_slash = |text: &str| {
        let (input, output) = split_first(text, '/').filter(|(input, _)| !input.is_empty())?;
        Some((input.to_owned(), output.to_owned()))
    };
    let lines =
        Vec::from_iter(arrow.label.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()));
    // A drawing may merge parallel edges into one, with a line for each.
    if let Some(pairs) = lines.iter().map(|line| at_slash(line)).collect() {
        return Some(pairs);
    }
    match arrow.label.split_once('\n') {
        // The Automata Wiki has the inputs on the first line, and below them their common output.
        Some((inputs, output)) if arrow.is_html && !inputs.ends_with('/') && !output.starts_with('/') => {
            let pair = |input: &str| (!input.is_empty()).then(|| (input.to_owned(), on_one_line(output)));
            split_all(inputs, '|').into_iter().map(pair).collect()
        }
        _ => Some(vec![at_slash(&lines.join(" "))?]),
    }
}

fn mealy_steps(arrow: &Arrow, guard_may_follow: bool) -> Result<Vec<Step>> {
    let pairs = inputs_and_outputs(arrow).ok_or_else(|| {
        Error::input(format!("expected `input / output`, found `{:.60}`", arrow.label.trim())).with_help(
            format!(
                "write `input /` if there is no reply; {} keeps all labels whole",
                Setting::Format.set_to("dot")
            ),
        )
    })?;
    let step = |(input, output): &(String, String)| {
        let (input, guard) = take_guard(input);
        match output.strip_suffix(']').and_then(|output| output.rsplit_once('[')) {
            Some((output, last)) if guard.is_none() && (guard_may_follow || output.ends_with('@')) => {
                Step::new(&input, Some(last), output.trim_end_matches('@').trim_end())
            }
            _ => Step::new(&input, guard, output),
        }
    };
    Ok(pairs.iter().map(step).collect())
}
