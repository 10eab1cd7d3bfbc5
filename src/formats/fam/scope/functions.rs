//! Writing out a `def` where it is used.
//!
//! Its body sees its own parameters and the names that were declared before it, and nothing of the place
//! where it is used. So it cannot use itself, and no name is captured.

use super::{Meaning, Scope};
use crate::formats::fam::tree::{self, Declaration, Definition, Function, Name, Operand};
use crate::formats::syntax::expression::Kind;
use crate::formats::syntax::typing::{Environment, Typed};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::model::compose::{Term, Update};
use crate::text::counted;
use crate::{Error, Limit, Result};

/// The `def`s and the quantifiers that are being written out.
#[derive(Default)]
pub(super) struct Expansion<'a> {
    /// The parameters of the innermost `def`, and the variables of the quantifiers in it. They hide other names.
    locals: Vec<(String, Meaning<'a>)>,
    /// Within a `def`: how many of the declared names it sees.
    visible: Option<usize>,
    /// Whether a `def` is being written out for a call, and not just checked.
    pub is_in_call: bool,
    /// How deep the expression at hand is in others, through all `def`s.
    depth: usize,
    /// How many operands have been written out.
    pub operands: usize,
}

impl<'a> Expansion<'a> {
    pub fn can_see(&self, position: usize) -> bool {
        self.visible.is_none_or(|visible| position < visible)
    }

    pub fn local(&self, name: &str) -> Option<&Meaning<'a>> {
        self.locals.iter().rev().find(|(own, _)| own == name).map(|(_, meaning)| meaning)
    }

    pub fn local_names(&self) -> impl Iterator<Item = &str> {
        self.locals.iter().map(|(name, _)| name.as_str())
    }

    /// Counts a copy of `term`, unless it is just a number or a variable.
    pub fn count(&mut self, term: &Term) -> Result<()> {
        if term.operands().is_empty() {
            return Ok(());
        }
        // An argument adds its own height to that of the body.
        if height(term) > MAX_DEPTH {
            return Err(too_deep());
        }
        Limit::Expansion.spend(&mut self.operands, term.subterms().count())
    }
}

impl<'a> Scope<'a> {
    /// Counts operands that a line stands for, beyond those of its expressions.
    pub fn count_operands(&mut self, count: usize) -> Result<()> {
        Limit::Expansion.spend(&mut self.expansion.operands, count)
    }

    /// Runs `work` on a part of an expression.
    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Expansion { locals, visible, depth, operands, .. } = &mut self.expansion;
        if *depth > MAX_DEPTH + 1 {
            return Err(too_deep());
        }
        Limit::Expansion.spend(operands, usize::from(visible.is_some() || !locals.is_empty()))?;
        *depth += 1;
        let result = work(self);
        self.expansion.depth -= 1;
        result
    }

    pub(super) fn with_local<T>(
        &mut self,
        name: &str,
        meaning: Meaning<'a>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.expansion.locals.push((name.into(), meaning));
        let result = work(self);
        self.expansion.locals.pop();
        result
    }

    /// Runs `work` on the body of a `def` that sees `visible` names, with `arguments` for its `parameters`.
    fn within<T>(
        &mut self,
        visible: usize,
        parameters: &[Name],
        arguments: Vec<Meaning<'a>>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let locals = parameters.iter().map(|parameter| parameter.text.to_string()).zip(arguments).collect();
        let outer_locals = std::mem::replace(&mut self.expansion.locals, locals);
        let outer_visible = self.expansion.visible.replace(visible);
        let result = work(self);
        (self.expansion.locals, self.expansion.visible) = (outer_locals, outer_visible);
        result
    }

    /// The value of a call of `function`, which is called `name`.
    pub(super) fn expand(
        &mut self,
        name: &str,
        function: &Function<'a>,
        visible: usize,
        arguments: Vec<Meaning<'a>>,
    ) -> Result<Typed> {
        let Function::Value { parameters, body } = function else {
            return Err(Error::input(format!("`{name}` stands for updates, and has no value"))
                .with_help("write it after `do`"));
        };
        if parameters.len() != arguments.len() {
            let takes = counted(parameters.len(), "argument");
            let own = Vec::from_iter(parameters.iter().map(|parameter| &*parameter.text)).join(", ");
            let call = if own.is_empty() { name.into() } else { format!("{name}({own})") };
            return Err(Error::input(format!("`{name}` takes {takes}, and is given {}", arguments.len()))
                .with_help(format!("write `{call}`")));
        }
        let was_in_call = std::mem::replace(&mut self.expansion.is_in_call, true);
        let value = self.within(visible, parameters, arguments, |scope| scope.value(body));
        self.expansion.is_in_call = was_in_call;
        value.map_err(|error| in_body_of(name, error))
    }

    /// Checks the body of a `def` that has been declared, with open parameters. If it is wrong, its uses
    /// are open, so that the mistake is reported once.
    pub fn check_function(&mut self, declaration: &Declaration<'a>) -> Result<()> {
        let Definition::Function(function) = &declaration.definition else { return Ok(()) };
        let Ok(name) = self.spelling(&declaration.name) else { return Ok(()) };
        let Some(&Meaning::Function(_, visible)) = self.declared_meaning(&name) else { return Ok(()) };
        let checked = match &**function {
            Function::Value { parameters, body } => check_distinct(parameters).and_then(|()| {
                let open = vec![Meaning::Open; parameters.len()];
                self.within(visible, parameters, open, |scope| scope.value(body)).map(drop)
            }),
            Function::Updates(body) => {
                self.within(visible, &[], Vec::new(), |scope| scope.updates(body)).map(drop)
            }
        };
        if checked.is_err()
            && let Some((_, meaning)) = self.meanings.get_mut(&name)
        {
            *meaning = Meaning::Open;
        }
        checked
    }

    /// What follows `do`, with each `def` written out. Every update comes with its text.
    pub fn updates(&mut self, written: &[tree::Update]) -> Result<Vec<(Update, String)>> {
        let mut updates = Vec::new();
        for update in written {
            let own = match (&update.target.kind, &update.value) {
                (Kind::Atom(Operand::Name(name)), None) => self.updates_called(name),
                _ => self.update(update).map(|own| Vec::from_iter(own.map(|own| (own, update.text())))),
            };
            updates.extend(own.map_err(|error| error.about(update.span))?);
        }
        Ok(updates)
    }

    fn updates_called(&mut self, name: &Name) -> Result<Vec<(Update, String)>> {
        let name = self.spelling(name)?;
        let meaning = self.meaning(&name)?;
        if let Meaning::Function(function, visible) = &meaning
            && let Function::Updates(body) = &**function
        {
            let updates =
                self.within(*visible, &[], Vec::new(), |scope| scope.deeper(|scope| scope.updates(body)));
            return updates.map_err(|error| in_body_of(&name, error));
        }
        if matches!(meaning, Meaning::Open) {
            return Ok(Vec::new());
        }
        Err(Error::input(format!("expected `=` after `{name}`")).with_help(format!("write `{name} = ...`")))
    }
}

fn check_distinct(parameters: &[Name]) -> Result<()> {
    let mut seen = hashbrown::HashSet::new();
    let Some(Name { text, span, .. }) = parameters.iter().find(|parameter| !seen.insert(&parameter.text))
    else {
        return Ok(());
    };
    Err(Error::input(format!("a second parameter `{text}`")).with_help("choose another name").about(span))
}

/// `error` for the place where a `def` is used, since its own place is in another line.
fn in_body_of(name: &str, error: Error) -> Error {
    const START: &str = "in the `def` of ";
    let message = match error.message() {
        message if message.starts_with(START) => message.into(),
        message => format!("{START}`{name}`: {message}"),
    };
    let moved = Error::new(error.kind(), message);
    match error.help() {
        Some(help) => moved.with_help(help),
        None => moved,
    }
}

fn height(term: &Term) -> usize {
    1 + term.operands().iter().map(height).max().unwrap_or(0)
}
