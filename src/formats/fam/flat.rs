//! The core of `.fam`: a list of transitions, which may be millions long.
//!
//! A transition in the usual spelling whose parts have all been seen before takes [`Reader::usual_line`].
//! Every other statement goes through the parser, in [`Reader::any_line`].

use std::path::Path;

use hashbrown::HashSet;

use super::features::FeatureLines;
use super::lexer::{Level, Line};
use super::lines::{Lines, Texts, goes_on, has_arrow};
use super::parser::Parser;
use super::properties;
use super::scope::Scope;
use super::states::{INITIAL_HELP, StateLines, stuck_at_start};
use super::tree::{Claim, Guard, Member, Name, Statement};
use crate::features::Expr;
use crate::formats::syntax::Options;
use crate::formats::syntax::cache::Cache;
use crate::formats::syntax::source::has_extension;
use crate::model::outline::Written;
use crate::model::requirements::Mark;
use crate::model::{ActionId, GuardId, Model, ModelBuilder, OriginId, StateId};
use crate::{Location, Result};

pub(super) enum Outcome {
    Flat(Box<Model>),
    /// The file has replies or `else`, which take a network; or it goes beyond the core.
    NeedsNetwork(Level),
}

pub(super) fn read(name: &str, text: &str, options: &Options) -> Result<Outcome> {
    read_with(name, text, options, true)
}

/// A usual line is taken without a look at the next. So if that goes on with it, all is read again without
/// `takes_usual_lines`.
fn read_with(name: &str, text: &str, options: &Options, takes_usual_lines: bool) -> Result<Outcome> {
    let (texts, mut warnings) = (Texts::new(), Vec::new());
    let mut reader = Reader {
        builder: ModelBuilder::empty(name),
        scope: Scope::default(),
        feature_lines: FeatureLines::default(),
        state_lines: StateLines::default(),
        first_uses: Vec::new(),
        used_features: HashSet::new(),
        states: Cache::default(),
        labels: Cache::default(),
        claims: Vec::new(),
        line: 0,
        needs_network: false,
    };
    // A file that no format recognises ends up here, and one error is enough to say that it is no `.fam`.
    let mut is_surely_fam = has_extension(Path::new(name), "fam");
    let mut lines = Lines::new(name, text, Level::Core, &texts);
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        reader.line += 1;
        options.limits.tick(reader.line)?;
        if takes_usual_lines && let Some(after) = reader.usual_line(rest) {
            rest = after;
            continue;
        }
        (lines.rest, lines.number) = (&text[text.len() - rest.len()..], reader.line);
        let (line, whole) = lines.statement();
        rest = lines.rest.as_bytes();
        if line.code.is_empty() {
            continue;
        }
        if takes_usual_lines && goes_on(line.code) && !has_arrow(line.code) {
            return read_with(name, text, options, false);
        }
        let mut parser = Parser::new(&line, Level::Core, &mut warnings);
        let outcome = reader.any_line(whole, &line, &mut parser);
        if parser.needs_full_level {
            return Ok(Outcome::NeedsNetwork(Level::Full));
        }
        reader.line = lines.number - 1;
        is_surely_fam |= reader.scope.mistakes.parsed(&line, outcome)?.is_some();
        if !is_surely_fam {
            reader.scope.mistakes.finish()?;
        }
    }
    if reader.needs_network {
        return Ok(Outcome::NeedsNetwork(Level::Core));
    }
    reader.builder.warnings = warnings;
    let first_line = Line::new(text.lines().next().unwrap_or_default(), Location::new(name, 1));
    reader.finish(first_line, options).map(|model| Outcome::Flat(model.into()))
}

struct Reader<'a> {
    builder: ModelBuilder,
    /// The core declares no names, so this only holds the mistakes.
    scope: Scope<'a>,
    feature_lines: FeatureLines<'a>,
    state_lines: StateLines<'a>,
    /// Where each feature is first named in a guard. It may be declared further down.
    first_uses: Vec<(Name<'a>, Line<'a>)>,
    used_features: HashSet<String>,
    /// By their spelling, quotes included.
    states: Cache<StateId>,
    /// By the whole rest of the line after `: `.
    labels: Cache<(ActionId, GuardId)>,
    claims: Vec<(Line<'a>, Claim<'a>)>,
    line: usize,
    needs_network: bool,
}

impl<'a> Reader<'a> {
    /// Reads `a -> b : label` with single blanks, and returns what follows.
    #[inline]
    fn usual_line<'t>(&mut self, input: &'t [u8]) -> Option<&'t [u8]> {
        let (source, rest) = self.states.take(input, b' ')?;
        let rest = rest.strip_prefix(b"-> ")?;
        let Some((target, rest)) = self.states.take(rest, b' ') else { return self.new_target(source, rest) };
        let ((action, guard), rest) = self.labels.take(rest.strip_prefix(b": ")?, b'\n')?;
        self.builder.push(source, action, target, guard, self.line);
        Some(rest)
    }

    /// Reads the rest of a usual line whose target is new, if that has only letters and digits.
    fn new_target<'t>(&mut self, source: StateId, input: &'t [u8]) -> Option<&'t [u8]> {
        let length = input.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let (name, rest) = input.split_at(length);
        let ((action, guard), rest) = self.labels.take(rest.strip_prefix(b" : ")?, b'\n')?;
        let target = self.builder.state(str::from_utf8(name).ok().filter(|name| !name.is_empty())?);
        self.states.insert(name, target);
        self.builder.push(source, action, target, guard, self.line);
        Some(rest)
    }

    /// Reads `line`, which is `whole` without its comment.
    fn any_line(&mut self, whole: &'a str, line: &Line<'a>, parser: &mut Parser<'a, '_>) -> Result<()> {
        let Some(ends) = parser.source_and_target()? else {
            let declared = self.declaration(line, parser.declaration()?);
            return self.scope.mistakes.checked(line, declared).map(drop);
        };
        let (source, target) = (self.state(&ends[0]), self.state(&ends[1]));
        let trailer = whole.trim_start().len() - line.code.len();
        let spelling = &whole.as_bytes()[whole.len() - trailer - parser.rest().len()..];
        let (action, guard) = match self.labels.get(spelling) {
            Some(known) => known,
            None => {
                let step = parser.step()?;
                let action = self.builder.action(&step.label.name.text);
                let guard = step.guard.map(|guard| self.formula(guard, line));
                let guard = guard.map_or(GuardId::TRUE, |guard| self.builder.guard(guard));
                self.needs_network |= step.reply.is_some() || step.is_else;
                if !step.requirements.is_empty() {
                    let origin = OriginId::new(self.builder.transition_count());
                    let written = Written::new(&ends[0].text, &step.label.name.text, &ends[1].text);
                    let shown =
                        Written { guard: self.builder.guards()[guard.index()].clone(), ..written }.show();
                    self.builder.marks.push(Mark::of_transition(
                        step.requirements,
                        line.here.clone(),
                        shown,
                        origin,
                    ));
                } else if !spelling.contains(&b'\n') {
                    self.labels.insert(spelling, (action, guard));
                }
                (action, guard)
            }
        };
        self.builder.push(source, action, target, guard, self.line);
        Ok(())
    }

    fn declaration(&mut self, line: &Line<'a>, statement: Statement<'a>) -> Result<()> {
        match statement {
            Statement::Features(statement) => self.feature_lines.add(line, &statement, &mut self.scope),
            Statement::Member(Member::Initial(state)) => {
                self.builder.initial = self.builder.state(&state.text);
                self.state_lines.set_initial(line, state.text.into())
            }
            Statement::Member(Member::Final(mut statement)) => {
                let when = statement.guard.take().map_or(Expr::True, |guard| self.formula(guard, line));
                self.state_lines.add_final(line, &statement, &when, &mut self.scope)
            }
            Statement::Claim(claim) => {
                self.claims.push((line.clone(), *claim));
                Ok(())
            }
            // `format 1` asks for nothing, and any other statement makes the parser ask for the full level.
            _ => Ok(()),
        }
    }

    fn state(&mut self, name: &Name) -> StateId {
        let state = self.builder.state(&name.text);
        self.states.insert(name.span.as_bytes(), state);
        state
    }

    fn formula(&mut self, guard: Guard<'a>, line: &Line<'a>) -> Expr {
        for name in guard.features {
            if !self.used_features.contains(&*name.text) {
                self.used_features.insert(name.text.to_string());
                self.first_uses.push((name, line.clone()));
            }
        }
        guard.formula
    }

    fn finish(mut self, first_line: Line, options: &Options) -> Result<Model> {
        let mistakes = &mut self.scope.mistakes;
        if let Some(features) = self.feature_lines.finish(options, &mut self.builder.warnings, mistakes)? {
            for (name, line) in &self.first_uses {
                mistakes
                    .checked(line, features.resolve(&name.text).map_err(|error| error.about(name.span)))?;
            }
            self.builder.features(features);
        }
        if self.state_lines.has_finals() {
            for (state, when) in self.state_lines.finals_among(&self.builder.state_names(), mistakes)? {
                self.builder.mark_final(StateId::new(state), when);
            }
        }
        if self.state_lines.initial.is_none() && !mistakes.lacks_lines {
            mistakes.checked(&first_line, options.start_as_given(&mut self.builder, INITIAL_HELP))?;
        }
        mistakes.finish()?;
        let initial = self.builder.initial;
        if let Some((name, place)) = self.state_lines.initial
            && self.builder.transition_count() > 0
            && self.builder.ends().all(|(source, _)| source != initial)
        {
            let states = self.builder.state_names();
            let is_entered = self.builder.ends().any(|(_, target)| target == initial);
            let warning = stuck_at_start(&name, is_entered, states.iter().map(|state| &**state));
            self.builder.warnings.push(warning.at(place));
        }
        properties::add(options.build(self.builder)?, &self.claims, options)
    }
}
