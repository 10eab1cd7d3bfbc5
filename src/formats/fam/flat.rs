//! The core of `.fam`: a list of transitions, which may be millions long.
//!
//! A transition in the usual spelling whose parts have all been seen before takes
//! [`Parser::usual_line`]. Every other line takes [`Parser::any_line`], which defines the format.

use std::sync::Arc;

use super::cursor::Cursor;
use super::features::FeatureLines;
use super::finals::FinalLines;
use super::{COMPOSITION_KEYWORDS, INITIAL_HELP, Initial, TRANSITION_HELP, unknown_line};
use crate::features::parse::REFAM;
use crate::formats::syntax::Options;
use crate::formats::syntax::cache::Cache;
use crate::limits::check_brackets;
use crate::model::{ActionId, GuardId, Model, ModelBuilder, StateId};
use crate::{Location, Result};

/// `None` if the file goes beyond the core.
pub(super) fn read(name: &str, text: &str, options: &Options) -> Result<Option<Model>> {
    let mut parser = Parser {
        name: name.into(),
        builder: ModelBuilder::empty(name),
        features: FeatureLines::default(),
        initial: Initial::default(),
        finals: FinalLines::default(),
        states: Cache::default(),
        labels: Cache::default(),
        line: 0,
    };
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        parser.line += 1;
        options.limits.tick(parser.line)?;
        if let Some(after) = parser.usual_line(rest) {
            rest = after;
            continue;
        }
        let unread = &text[text.len() - rest.len()..];
        let (line, after) = unread.split_once('\n').unwrap_or((unread, ""));
        if goes_beyond_core(Cursor::new(line)) {
            return Ok(None);
        }
        let here = Location::new(parser.name.clone(), parser.line);
        parser.any_line(line, &here).map_err(|error| error.at(here))?;
        rest = after.as_bytes();
    }
    parser.finish(options).map(Some)
}

/// Whether the line declares something new, fills in a name, or has data on a transition.
fn goes_beyond_core(mut line: Cursor) -> bool {
    if !line.is_transition() {
        return COMPOSITION_KEYWORDS.iter().any(|keyword| { line }.eat(keyword))
            || line.eat("features") && line.has_braces();
    }
    let _ = (line.state(), line.eat("->"), line.state(), line.eat(":"));
    let is_bare = !line.rest.trim_start_matches(['?', '!']).starts_with('"');
    let is_typed = |(_, after): (&str, &str)| {
        after.contains("..") || after.contains('{') || after.trim_start().starts_with("bool")
    };
    let has_parameter =
        line.action().is_ok_and(|action| is_bare && action.split_once(':').is_some_and(is_typed));
    let _ = line.bracketed();
    has_parameter || line.eat("when") || line.eat("do")
}

struct Parser {
    name: Arc<str>,
    builder: ModelBuilder,
    features: FeatureLines,
    initial: Initial,
    finals: FinalLines,
    /// By their spelling, quotes included.
    states: Cache<StateId>,
    /// By the whole rest of the line after `: `.
    labels: Cache<(ActionId, GuardId)>,
    line: usize,
}

impl Parser {
    /// Reads `a -> b : label` with single blanks, and returns what follows.
    #[inline]
    fn usual_line<'a>(&mut self, input: &'a [u8]) -> Option<&'a [u8]> {
        let (source, rest) = self.states.take(input, b' ')?;
        let rest = rest.strip_prefix(b"-> ")?;
        let Some((target, rest)) = self.states.take(rest, b' ') else { return self.new_target(source, rest) };
        let ((action, guard), rest) = self.labels.take(rest.strip_prefix(b": ")?, b'\n')?;
        self.builder.push(source, action, target, guard, self.line);
        Some(rest)
    }

    /// Reads the rest of a usual line whose target is new, if that has only letters and digits.
    fn new_target<'a>(&mut self, source: StateId, input: &'a [u8]) -> Option<&'a [u8]> {
        let length = input.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let (name, rest) = input.split_at(length);
        let ((action, guard), rest) = self.labels.take(rest.strip_prefix(b" : ")?, b'\n')?;
        let target = self.builder.state(str::from_utf8(name).ok().filter(|name| !name.is_empty())?);
        self.states.insert(name, target);
        self.builder.push(source, action, target, guard, self.line);
        Some(rest)
    }

    fn any_line(&mut self, text: &str, here: &Location) -> Result<()> {
        check_brackets(text)?;
        let mut line = Cursor::new(text);
        if line.is_transition() {
            return self.transition(text, line, here);
        }
        if line.is_done()
            || super::version(line)?
            || self.features.read(line, here, &mut self.builder.warnings)?
        {
            return Ok(());
        }
        if line.eat("final") {
            return self
                .finals
                .read(line, here, |text| REFAM.parse_at(text, here, &mut self.builder.warnings));
        }
        if !line.eat("initial") {
            return Err(unknown_line(line));
        }
        self.builder.initial = self.builder.state(self.initial.read(line, here)?);
        Ok(())
    }

    fn transition(&mut self, text: &str, mut line: Cursor, here: &Location) -> Result<()> {
        let helped = |error: crate::Error| error.with_help(TRANSITION_HELP);
        let source = self.state(&mut line)?;
        let target = line.expect("->").and_then(|()| self.state(&mut line)).map_err(helped)?;
        line.expect(":").map_err(helped)?;
        // The line as written ends later than the cursor's, by its comment and its blanks.
        let trailer = text.trim_start().len() - Cursor::new(text).rest.len();
        let spelling = &text.as_bytes()[text.len() - trailer - line.rest.len()..];
        let (action, guard) = match self.labels.get(spelling) {
            Some(known) => known,
            None => {
                let action = self.builder.action(&line.action().map_err(helped)?);
                let guard = line.bracketed().map_err(helped)?;
                line.end().map_err(helped)?;
                let guard =
                    guard.map(|text| REFAM.parse_at(text, here, &mut self.builder.warnings)).transpose()?;
                let guard = guard.map_or(GuardId::TRUE, |guard| self.builder.guard(guard));
                self.labels.insert(spelling, (action, guard));
                (action, guard)
            }
        };
        self.builder.push(source, action, target, guard, self.line);
        Ok(())
    }

    fn state(&mut self, line: &mut Cursor) -> Result<StateId> {
        let before = line.rest;
        let state = self.builder.state(&line.state()?);
        self.states.insert(before[..before.len() - line.rest.len()].trim_end().as_bytes(), state);
        Ok(state)
    }

    fn finish(mut self, options: &Options) -> Result<Model> {
        if self.initial.0.is_none() {
            let start = Location::new(self.name, 1);
            options.start_as_given(&mut self.builder, INITIAL_HELP).map_err(|error| error.at(start))?;
        }
        if !self.finals.is_empty() {
            for (state, when) in self.finals.among(&self.builder.state_names())? {
                self.builder.mark_final(StateId::new(state), when);
            }
        }
        if let Some(features) = self.features.finish(options, &mut self.builder.warnings)? {
            self.builder.features(features);
        }
        let initial = self.builder.initial;
        if let Some((name, place)) = self.initial.0
            && self.builder.transition_count() > 0
            && self.builder.ends().all(|(source, _)| source != initial)
        {
            let states = self.builder.state_names();
            let is_entered = self.builder.ends().any(|(_, target)| target == initial);
            let warning = super::stuck_at_start(&name, is_entered, states.iter().map(|state| &**state));
            self.builder.warnings.push(warning.at(place));
        }
        options.build(self.builder)
    }
}
