//! Variables, arrays and queues: declaring them, reading them and updating them.

use super::shape::{Reference, Shape};
use super::{Meaning, Scope, open};
use crate::formats::fam::mistakes::unknown;
use crate::formats::fam::tree::{self, Expression, Operand, Type, ValuesKind};
use crate::formats::syntax::expression::Kind;
use crate::formats::syntax::typing::{ANY_TYPE, Environment, Typed};
use crate::model::compose::{Declaration, Domain, Operation, Term, Update};
use crate::text::counted;
use crate::{Error, Limit, Location, Result};

impl Scope<'_> {
    /// `None` if a size is open.
    pub(super) fn shape(&mut self, written: &Type) -> Result<Option<Shape>> {
        let named = match &written.items.kind {
            ValuesKind::Name(name) => {
                self.spelling(name).map(|name| self.declared_meaning(&name).cloned())?
            }
            _ => None,
        };
        let mut shape = match named {
            Some(Meaning::Open) => return Ok(None),
            Some(Meaning::Type(shape)) if written.capacity.is_none() => shape,
            _ => Shape { sizes: Vec::new(), capacity: None, domain: self.domain(&written.items)? },
        };
        let sizes = written.capacity.iter().chain(&written.sizes).map(|size| self.size(size));
        let Some(mut sizes) = sizes.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        if written.capacity.is_some() {
            shape.capacity = Some(sizes.remove(0));
        }
        shape.sizes.splice(..0, sizes);
        Limit::Variables.check(shape.width()).map_err(|limit| limit.about(written.span))?;
        Ok(Some(shape))
    }

    fn size(&mut self, written: &Expression) -> Result<Option<usize>> {
        if let Kind::Atom(Operand::Name(name)) = &written.kind
            && let Some(Meaning::Type(_)) = self.declared_meaning(&name.text)
        {
            return Err(Error::input(format!("expected a size, found the type `{}`", name.text))
                .with_help("write how many items there are; their indices are numbers from 0")
                .about(written.span));
        }
        let size = match self.constant(written)?.require(&Domain::INTEGERS) {
            Ok(Term::Value(size @ 1..)) => {
                Limit::Variables.check(size as usize).map(|()| Some(size as usize))
            }
            Ok(Term::Value(size)) => {
                Err(Error::input(format!("the size is {size}")).with_help("make it at least 1"))
            }
            other => other.map(|_| None),
        };
        size.map_err(|error| error.about(written.span))
    }

    /// Adds the variables of a `var` line. `None` if its size is open.
    pub(super) fn add_variables(
        &mut self,
        name: String,
        kind: &Type,
        initial: Option<&Expression>,
        here: &Location,
    ) -> Result<Option<Reference>> {
        let Some(shape) = self.shape(kind)? else { return Ok(None) };
        let initial = match (initial, shape.capacity) {
            (Some(value), None) => {
                self.initial_value(value, &shape.domain).map_err(|error| error.about(value.span))?
            }
            (None, Some(_)) => shape.domain.bounds().0,
            (Some(value), Some(_)) => {
                let error = Error::input("a queue is empty at first").with_help("leave out its first value");
                return Err(error.about(value.span));
            }
            (None, None) => {
                let error = Error::input("expected `=` and a first value after the type");
                return Err(error.with_help("write it as `var count : 0..3 = 0`").about(kind.span));
            }
        };
        let variables = self.variables.len()..self.variables.len() + shape.width();
        Limit::Variables.check(variables.end)?;
        shape.lay_out(&name, initial, &mut self.variables);
        let (sizes, capacity) = (shape.sizes.clone(), shape.capacity);
        let reference = Reference::whole(&name, variables.clone(), shape);
        let declaration = Declaration { name, location: here.clone(), variables, sizes, capacity };
        self.declarations.push((declaration, reference.clone()));
        Ok(Some(reference))
    }

    fn initial_value(&mut self, expression: &Expression, domain: &Domain) -> Result<i64> {
        let found = self.constant(expression)?;
        let Term::Value(value) = found.clone().require(domain)? else { return Ok(0) };
        if domain.contains(value) || *domain == ANY_TYPE {
            return Ok(value);
        }
        let (value, range) =
            (found.domain.show(value, &self.symbols.names), domain.describe(&self.symbols.names));
        Err(Error::input(format!("{value} is outside the range {range}")).with_help("start within it"))
    }

    pub fn declarations(&self) -> Vec<Declaration> {
        self.declarations.iter().map(|(declaration, _)| declaration.clone()).collect()
    }

    /// The variable, or the part of one, that `written` names. `None` if it is open.
    fn reference(&mut self, written: &Expression) -> Result<Option<Reference>> {
        match self.variable_or_value(written)? {
            Meaning::Variable(reference) => {
                self.expansion.count(&reference.place.offset).map(|()| Some(reference))
            }
            Meaning::Value(value) if value.domain == ANY_TYPE => Ok(None),
            Meaning::Open => Ok(None),
            _ => Err(Error::input(format!("`{}` is no variable", written.span))
                .with_help("declare a variable with `var`")
                .about(written.span)),
        }
    }

    /// `whole[index]`
    pub(super) fn element(&mut self, [whole, index]: &[Expression; 2]) -> Result<Option<Reference>> {
        let (reference, index) = (self.reference(whole)?, self.term(index, &Domain::INTEGERS)?);
        reference.map(|reference| reference.item(index, whole.span)).transpose()
    }

    /// A call of `len` or of `head`.
    pub(super) fn length_or_head(&mut self, function: &str, arguments: &[Expression]) -> Result<Typed> {
        let [whole] = arguments else { return Err(takes(function, &["queue"])) };
        let Some(reference) = self.reference(whole)? else { return Ok(open(ANY_TYPE)) };
        match (function, reference.shape.sizes.first()) {
            ("len", Some(&size)) => Ok(Typed::number(Term::Value(size as i64))),
            ("len", None) => Ok(Typed::number(queue(reference, whole)?.first_value())),
            _ => queue(reference, whole)?.item(Term::Value(0), whole.span)?.read(whole.span),
        }
    }

    /// An assignment, or a call of `push`, `pop` or `clear`. `None` if its variable is open.
    pub(super) fn update(
        &mut self,
        tree::Update { target, value, .. }: &tree::Update,
    ) -> Result<Option<Update>> {
        let (operation, target, value) = match (&target.kind, value) {
            (_, Some(value)) => (Operation::Assign, target, Some(value)),
            (Kind::Atom(Operand::Call(function, arguments)), None) => {
                match (&*function.text, &arguments[..]) {
                    ("push", [queue, item]) => (Operation::Push, queue, Some(item)),
                    ("pop", [queue]) => (Operation::Pop, queue, None),
                    ("clear", [queue]) => (Operation::Clear, queue, None),
                    ("push", _) => return Err(takes("push", &["queue", "item"])),
                    (name @ ("pop" | "clear"), _) => return Err(takes(name, &["queue"])),
                    (name, _) => {
                        return Err(unknown("update", name, ["push", "pop", "clear"].into_iter())
                            .about(function.span));
                    }
                }
            }
            _ => return Err(Error::input("expected `=`").with_help(format!("write `{} = ...`", target.span))),
        };
        if is_member(target) {
            return Err(Error::input(format!("`{}` can be read here, but not changed", target.span))
                .with_help(
                    "send its component an action, or declare a shared variable outside any component",
                ));
        }
        let reference = self.reference(target)?;
        let domain = reference.as_ref().map_or(ANY_TYPE, |reference| reference.shape.domain.clone());
        let value = value.map_or(Ok(Term::Value(0)), |value| self.term(value, &domain))?;
        let Some(reference) = reference else { return Ok(None) };
        if operation != Operation::Assign {
            return Ok(Some(queue(reference, target)?.update(operation, value)));
        }
        if reference.shape.capacity.is_some() {
            return Err(Error::input(format!("`{}` is a queue, and cannot be assigned to", target.span))
                .with_help("change it with `push`, `pop` or `clear`"));
        }
        Ok(Some(reference.update(operation, value)))
    }
}

/// `reference`, if it is one queue.
fn queue(reference: Reference, written: &Expression) -> Result<Reference> {
    if reference.shape.sizes.is_empty() && reference.shape.capacity.is_some() {
        return Ok(reference);
    }
    Err(Error::input(format!("`{}` is no queue", written.span))
        .with_help("declare one as `var buffer : queue(4) of 0..1`")
        .about(written.span))
}

fn takes(function: &str, parameters: &[&str]) -> Error {
    Error::input(format!("`{function}` takes {}", counted(parameters.len(), "argument")))
        .with_help(format!("write `{function}({})`", parameters.join(", ")))
}

/// Whether `target` is a variable of a named instance, or a part of one.
pub(super) fn is_member(target: &Expression) -> bool {
    match &target.kind {
        Kind::Atom(Operand::Element(parts)) => is_member(&parts[0]),
        kind => matches!(kind, Kind::Atom(Operand::Member { .. })),
    }
}
