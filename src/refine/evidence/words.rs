//! A counterexample in words that need no manual.

use std::fmt::{self, Write};

use hashbrown::HashSet;

use super::{Counterexample, Evidence, QUIESCENCE};
use crate::Setting;
use crate::model::{Action, Run};
use crate::refine::{Role, Source};
use crate::text::{cut_short, grouped, listed, split_list};

/// A longer trace is shown by its two ends.
pub(super) const STEPS_SHOWN: usize = 60;
const FORMULA_SHOWN: usize = 2000;
/// A state with more components and variables than this is shown by what has changed.
const PARTS_SHOWN: usize = 6;

fn set(actions: &[Action]) -> String {
    format!("{{{}}}", listed(actions, 40))
}

fn sequence(steps: Vec<String>, shown: usize) -> String {
    match steps.len().checked_sub(shown) {
        None | Some(0) => steps.join("  "),
        Some(left_out) => {
            let (head, tail) = (&steps[..shown / 2], &steps[steps.len() - shown / 2..]);
            format!(
                "{}  ... {} more; {} has all ...  {}",
                head.join("  "),
                grouped(left_out),
                Setting::Json,
                tail.join("  ")
            )
        }
    }
}

pub(super) fn after(trace: &[Action], shown: usize) -> String {
    match trace {
        [] => "at the start".into(),
        _ => format!("after  {}", sequence(trace.iter().map(Action::to_string).collect(), shown)),
    }
}

/// The steps, each after the set that was seen before it.
fn decorated(trace: &[Action], sets: &[Vec<Action>], shows_empty: bool, shown: usize) -> String {
    let mut steps = Vec::new();
    for (at, actions) in sets.iter().enumerate() {
        if shows_empty || !actions.is_empty() {
            steps.push(set(actions));
        }
        if let Some(action) = trace.get(at) {
            steps.push(action.to_string());
        }
    }
    sequence(steps, shown)
}

impl Counterexample {
    fn names(&self) -> [&'static str; 2] {
        if self.reversed { [self.sides[1], self.sides[0]] } else { self.sides }
    }

    /// What it is a counterexample for.
    pub(crate) fn heading(&self) -> String {
        let mut text = String::from("Counterexample");
        if let Some(test) = &self.test {
            text += &format!(" from test {test}");
        }
        for (words, product) in [(" for the product", &self.product), (", against", &self.counterpart)] {
            if let Some(product) = product.as_ref().filter(|product| !product.is_plain()) {
                text += &format!("{words} {product}");
            }
        }
        text
    }

    /// Where it happens, and then what happens.
    pub(crate) fn story(&self) -> String {
        let mut story = self.difference();
        if self.livelock {
            story += "\n(it is in a livelock: internal steps go on for ever, and lead to no output)";
        }
        if !self.is_shortest {
            story += "\n(there may be a shorter way there)";
        }
        story
    }

    fn difference(&self) -> String {
        let ([own, other], trace) = (self.names(), &self.trace[..]);
        let shown = if self.run.as_ref().is_some_and(Run::is_unfolded) { usize::MAX } else { STEPS_SHOWN };
        let can =
            |trace, what: &str| format!("{}\n{own} can {what}, but {other} cannot", after(trace, shown));
        match &self.evidence {
            Evidence::NoCounterpart => {
                format!("{own} has this product, but the feature model of {other} has none like it")
            }
            Evidence::Trace => trace
                .split_last()
                .map(|(last, before)| can(before, &format!("do {last}")))
                .unwrap_or_default(),
            Evidence::Completion => can(trace, "stop"),
            Evidence::Refusal(actions) => match &actions[..] {
                [] => can(trace, "come to rest"),
                [action] => can(trace, &format!("refuse {action}")),
                _ => can(trace, &format!("refuse all of {}", set(actions))),
            },
            Evidence::Ready(actions) if actions.is_empty() => can(trace, "offer nothing"),
            Evidence::Ready(actions) => can(trace, &format!("offer exactly {}", set(actions))),
            Evidence::Refusals(sets) => {
                let run = decorated(trace, sets, false, shown);
                format!("{run}\n{own} can do this, refusing what is in braces on the way, but {other} cannot")
            }
            Evidence::Readies(sets) => {
                let run = decorated(trace, sets, true, shown);
                format!(
                    "{run}\n{own} can do this, offering exactly what is in braces on the way, but {other} cannot"
                )
            }
            Evidence::Divergence => can(trace, "take internal steps for ever"),
            Evidence::Output { output, allowed } => {
                let what = if output.label() == QUIESCENCE {
                    "stay silent".into()
                } else {
                    format!("output {output}")
                };
                let allowed = if allowed.is_empty() {
                    "nothing".into()
                } else {
                    format!("only {}", listed(allowed, 40))
                };
                format!("{}\n{own} can {what}, but {other} allows {allowed}", after(trace, shown))
            }
            Evidence::Formula(formula) => {
                let mut text = formula.to_string();
                if let Some((cut, _)) = text.char_indices().nth(FORMULA_SHOWN) {
                    text.replace_range(cut.., &format!(" ... ({} has all)", Setting::Json));
                }
                let silent =
                    if text.contains("<tau*>") { ", <tau*>f: f holds after some internal steps" } else { "" };
                format!(
                    "{text}\nholds for {own}, but not for {other}\n(<a>f: f holds after some step a{silent})"
                )
            }
        }
    }

    /// Adds the lines of both models at which they part, each after a line break.
    pub(crate) fn write_sources(&self, text: &mut String) -> fmt::Result {
        for group in
            self.sources.chunk_by(|a, b| (a.shows, &a.state, &a.before) == (b.shows, &b.state, &b.before))
        {
            let Source { shows, state, before, location, role, .. } = &group[0];
            let before = before.as_ref().map_or(String::new(), |action| format!(" before {action}"));
            write!(
                text,
                "\n{}{before}, in state {}:",
                self.names()[usize::from(!shows)],
                self.state_name(&group[0])
            )?;
            if *role == Role::Nearby {
                let subject =
                    if state.contains(", ") { "that state".into() } else { format!("state `{state}`") };
                write!(text, "\n  {location}: {subject} has {}", self.missing_steps())?;
                continue;
            }
            for Source { location, transition, why, .. } in group {
                let remark = why.as_ref().map_or(String::new(), |why| format!("  ({why})"));
                write!(text, "\n  {location}: {}{remark}", cut_short(transition))?;
            }
        }
        Ok(())
    }

    /// The state of `source`. Of one with very many parts, just those that have changed since the start.
    fn state_name(&self, source: &Source) -> String {
        let Some(grounds) = self.grounds.as_ref().filter(|_| split_list(&source.state).count() > PARTS_SHOWN)
        else {
            return source.state.clone();
        };
        let graph = &grounds.graphs[usize::from(source.shows == self.reversed)];
        let initial = graph.describe(graph.initial());
        let unchanged = HashSet::<_>::from_iter(split_list(&initial));
        let changed = Vec::from_iter(split_list(&source.state).filter(|part| !unchanged.contains(part)));
        if changed.is_empty() {
            return "(all as at the start)".into();
        }
        format!("{} (the rest as at the start)", changed.join(", "))
    }

    /// Completes "the state has ...", for a state in which no transition bears on the counterexample.
    fn missing_steps(&self) -> String {
        let none_of = |actions: &[Action]| match actions {
            [] => "no `tau` step".into(),
            [action] => format!("no `{action}` step"),
            _ => format!("no step in {}", set(actions)),
        };
        let last_step = &self.trace[self.trace.len().saturating_sub(1)..];
        match &self.evidence {
            Evidence::Trace | Evidence::Formula(_) => none_of(last_step),
            Evidence::Refusal(refused) => none_of(refused),
            Evidence::Refusals(sets) => {
                none_of(sets.last().filter(|refused| !refused.is_empty()).map_or(last_step, Vec::as_slice))
            }
            Evidence::Ready(_) | Evidence::Readies(_) => {
                "none of the steps in which the two sides differ".into()
            }
            Evidence::Output { .. } => "no output".into(),
            Evidence::Divergence => none_of(&[]),
            Evidence::Completion | Evidence::NoCounterpart => "no step".into(),
        }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.story();
        if let Some(run) = self.run.as_ref().filter(|run| !run.steps.is_empty()) {
            write!(text, "\nthe run of {}:\n  {}", self.names()[0], run.to_string().replace('\n', "\n  "))?;
        }
        self.write_sources(&mut text)?;
        write!(f, "{}:\n  {}", self.heading(), text.replace('\n', "\n  "))
    }
}
