//! The meaning of formulas. Each largest part that speaks only of the state becomes one term.

use super::values::members;
use super::{Meaning, Scope};
use crate::cursor::Cursor;
use crate::distinct::once_each;
use crate::formats::fam::lexer::{FAM, on_one_line};
use crate::formats::fam::mistakes::unknown;
use crate::formats::fam::reach;
use crate::formats::fam::tree::{ActionPattern, Expression, Modal, Operand, Prefix, Quantified, Quantifier};
use crate::formats::syntax::expression::{self, Infix, Kind};
use crate::formats::syntax::typing::{Environment, Typed, formula_for_value};
use crate::model::compose::{Domain, Operator, Term};
use crate::model::property::{Formula, Pattern, StepTest, arguments_of};
use crate::model::{Action, ActionKind};
use crate::text::{listed, normalise};
use crate::{Error, Result};

/// A value of an argument as labels spell it, or `None` for any; and the condition that it is meant.
type Case = (Option<String>, Term);

impl Scope<'_> {
    pub fn formula(&mut self, expression: &Expression) -> Result<Formula> {
        if !is_modal(expression) {
            return Ok(Formula::State(self.condition(expression)?.folded()));
        }
        self.deeper(|scope| scope.modal_formula(expression)).map_err(|error| error.about(expression.span))
    }

    fn modal_formula(&mut self, expression: &Expression) -> Result<Formula> {
        Ok(match &expression.kind {
            Kind::Not(operand) => self.formula(operand)?.negated(),
            Kind::Binary(infix, operands) => {
                let is_connective =
                    !matches!(infix, Infix::Other(it) if ![Operator::Equal, Operator::NotEqual].contains(it));
                if !is_connective {
                    return Err(formula_for_value());
                }
                let [left, right] = [self.formula(&operands[0])?, self.formula(&operands[1])?];
                // Constants are not folded away, since the form of a property decides how fairness bears on it.
                match infix {
                    Infix::And => Formula::And([left, right].into()),
                    Infix::Or => Formula::Or([left, right].into()),
                    Infix::Implies => Formula::Or([left.negated(), right].into()),
                    Infix::Until => Formula::Until([left, right].into()),
                    Infix::Unless => Formula::Unless([left, right].into()),
                    Infix::Other(Operator::NotEqual) => Formula::Iff([left, right].into()).negated(),
                    Infix::Iff | Infix::Other(_) => Formula::Iff([left, right].into()),
                }
            }
            Kind::Choice(parts) => {
                let test = self.formula(&parts[0])?;
                self.count_operands(test.parts().count())?;
                test.clone().and(self.formula(&parts[1])?).or(test.negated().and(self.formula(&parts[2])?))
            }
            Kind::Atom(Operand::Quantified(quantified)) => self.quantified_formula(quantified)?,
            Kind::Atom(Operand::Modal(modal)) => match &**modal {
                Modal::Prefixed(prefix, operand) => prefixed(*prefix, self.formula(operand)?)?,
                Modal::On(pattern) => self.about_steps(pattern, Formula::On)?,
                Modal::Enabled(pattern) => self.about_steps(pattern, Formula::Enabled)?,
            },
            _ => return Err(formula_for_value()),
        })
    }

    fn quantified_formula(
        &mut self,
        Quantified { quantifier, variable, values, body }: &Quantified,
    ) -> Result<Formula> {
        if !matches!(quantifier, Quantifier::Any | Quantifier::All) {
            return Err(formula_for_value());
        }
        let (name, mut operands) = (self.spelling(variable)?, Vec::new());
        for (value, is_included) in self.range_of(values).map_err(|error| error.about(values.span))? {
            let body = self.with_local(&name, Meaning::Value(value), |scope| scope.formula(body))?;
            let is_included = Formula::State(is_included);
            operands.push(match quantifier {
                Quantifier::Any => is_included.and(body),
                _ => is_included.negated().or(body),
            });
        }
        Ok(if *quantifier == Quantifier::Any { Formula::any(operands) } else { Formula::all(operands) })
    }

    /// The `f` of `always (f => g)`, with its text. An `all` around the `always` or inside it makes that "for some".
    pub fn trigger(
        &mut self,
        written: &Expression,
        is_under_always: bool,
    ) -> Result<Option<(Formula, String)>> {
        match (&written.kind, reach::prefixed(written)) {
            (Kind::Binary(Infix::Implies, sides), _) if is_under_always => {
                Ok(Some((self.formula(&sides[0])?, on_one_line(sides[0].span))))
            }
            (_, Some((Prefix::Always, operand))) if !is_under_always => self.trigger(operand, true),
            (Kind::Atom(Operand::Quantified(quantified)), _) if quantified.quantifier == Quantifier::All => {
                let Quantified { variable, values, body, .. } = &**quantified;
                let (name, mut cases, mut text) = (self.spelling(variable)?, Vec::new(), None);
                for (value, is_included) in self.range_of(values)? {
                    let own = self
                        .with_local(&name, Meaning::Value(value), |it| it.trigger(body, is_under_always))?;
                    let Some((trigger, own_text)) = own else { return Ok(None) };
                    cases.push(Formula::State(is_included).and(trigger));
                    text = Some(own_text);
                }
                Ok(text.map(|text| (Formula::any(cases), text)))
            }
            _ => Ok(None),
        }
    }

    /// An argument that depends on the state makes one case for each value that the action can have there.
    fn about_steps(&mut self, written: &ActionPattern, atom: fn(StepTest) -> Formula) -> Result<Formula> {
        let name = self.spelling(&written.name)?;
        let head = Action::new(&[&name, written.kind.mark()].concat());
        let cases =
            written.arguments.iter().flatten().map(|text| self.argument(text)).collect::<Result<Vec<_>>>()?;
        let (mut formulas, mut last) = (Vec::new(), None);
        for case in super::combinations(&cases)? {
            let (arguments, conditions): (Vec<_>, Vec<_>) = case.into_iter().unzip();
            let pattern =
                Pattern { head: head.clone(), arguments: written.arguments.as_ref().map(|_| arguments) };
            self.count_operands(1)?;
            if self.may_match(&pattern) {
                let is_meant = Term::joined(conditions, Term::and).map_or(Term::TRUE, Term::folded);
                formulas.push(Formula::State(is_meant).and(atom(StepTest::Action(pattern.clone()))));
            }
            last = Some(pattern);
        }
        match last.filter(|_| formulas.is_empty()) {
            Some(pattern) => Err(self.unknown_action(&pattern).about(written.span)),
            None => Ok(Formula::any(formulas)),
        }
    }

    /// A name that is not declared is just text, and so is what cannot be an expression.
    fn argument(&mut self, text: &str) -> Result<Vec<Case>> {
        if text == "_" {
            return Ok(vec![(None, Term::TRUE)]);
        }
        let mut cursor = Cursor::new(text, FAM);
        let value = expression::parse::<Operand>(&mut cursor).ok().filter(|_| cursor.is_at_end());
        let as_text = |text: &str| Ok(vec![(Some(normalise(text).into()), Term::TRUE)]);
        let has_data = self.observed.as_ref().is_some_and(|it| it.model.network().is_some());
        let Some(value) = value else { return as_text(text) };
        match &value.kind {
            Kind::Atom(Operand::Name(name)) => {
                let name = self.spelling(name)?;
                if self.declared_meaning(&name).is_none() {
                    return as_text(&name);
                }
            }
            Kind::Atom(Operand::Quoted(_)) => return as_text(text),
            _ => {}
        }
        match self.value(&value) {
            Ok(value) => self.cases_of(value),
            Err(_) if !has_data => as_text(text),
            Err(error) => Err(error),
        }
    }

    fn cases_of(&self, Typed { term, domain }: Typed) -> Result<Vec<Case>> {
        let term = term.folded();
        if let Term::Value(value) = term {
            return Ok(vec![(Some(domain.show(value, &self.symbols.names)), Term::TRUE)]);
        }
        let (least, most) =
            term.bounds(&|slot| self.variable_at(slot).map_or((0, 0), |it| it.domain.bounds()));
        // All integers would stand for a range that is open. One fewer are refused as too many.
        let is_number = domain.same_type(&Domain::INTEGERS);
        let domain = if is_number { Domain::Range(least.max(i64::MIN + 1), most) } else { domain };
        let case =
            |value: Typed| (self.show(&value), Term::binary(Operator::Equal, term.clone(), value.term));
        Ok(members(&domain)?.into_iter().map(case).collect())
    }

    fn actions(&self) -> &[Action] {
        self.observed.as_ref().map_or(&[], |it| it.actions.get_or_init(|| it.model.unhidden_actions()))
    }

    fn may_match(&self, pattern: &Pattern) -> bool {
        self.observed.as_ref().is_some_and(|it| it.model.may_match(pattern, self.actions()))
    }

    fn unknown_action(&self, pattern: &Pattern) -> Error {
        let (name, actions) = (pattern.head.name(), self.actions());
        let namesakes = Vec::from_iter(actions.iter().filter(|action| action.gate() == pattern.head.gate()));
        let error = Error::input(format!("unknown action `{pattern}`"));
        if pattern.head.kind() == ActionKind::Internal {
            return error
                .with_help("no transition is written with `tau`, and hidden actions keep their names here");
        }
        if namesakes.is_empty() {
            let names = Vec::from_iter(once_each(actions.iter().map(Action::gate)));
            return unknown("action", name, names.iter().copied());
        }
        let has_arguments = namesakes.iter().any(|action| !arguments_of(action).is_empty());
        let remark = if has_arguments { "; `_` stands for any argument" } else { "" };
        error.with_help(format!(
            "the model has {}{remark}",
            listed(namesakes.iter().map(|it| format!("`{it}`")), 8)
        ))
    }
}

fn prefixed(prefix: Prefix, operand: Formula) -> Result<Formula> {
    Ok(match prefix {
        Prefix::Always => operand.always(),
        Prefix::Never => operand.negated().always(),
        Prefix::Eventually => operand.eventually(),
        Prefix::Next => Formula::Next(operand.into()),
        Prefix::Possibly if operand.is_temporal() => {
            return Err(Error::input("`possibly` takes no temporal operator")
                .with_help("it reaches as far right as it can, so it may need parentheses, as in `(possibly a) & always b`"));
        }
        Prefix::Possibly => Formula::Possibly(operand.into()),
    })
}

/// Whether `expression` speaks of more than the state.
fn is_modal(expression: &Expression) -> bool {
    match &expression.kind {
        Kind::Binary(Infix::Until | Infix::Unless, _) | Kind::Atom(Operand::Modal(_)) => true,
        Kind::Not(operand) => is_modal(operand),
        Kind::Binary(_, operands) => operands.iter().any(is_modal),
        Kind::Choice(parts) => parts.iter().any(is_modal),
        Kind::Atom(Operand::Quantified(quantified)) => is_modal(&quantified.body),
        _ => false,
    }
}
