//! Kconfig's expressions as Boolean formulas over features.
//!
//! A three-valued expression is two formulas: that it is at least `m`, and that it is `y`. A number or a string
//! is a list of cases, since which of its defaults applies depends on features.

use std::cmp::Ordering;
use std::sync::Arc;

use super::cases::{Cases, Size, all, any, first_match};
use super::expression::{ChoiceId, Expression, Operand, SymbolId};
use super::tree::{Condition, Definition, Kconfig, Property, Step, Symbol};
use super::value::{Kind, Tristate, compare};
use crate::Result;
use crate::features::Expr;
use crate::features::comparison::Comparison;

/// A value that an expression has at least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Module,
    Yes,
}

pub(super) struct Formulas<'a> {
    pub tree: &'a Kconfig,
    pub size: Size,
    /// For each symbol that is no feature.
    cases: Vec<Cases>,
    /// For each choice, at each level.
    modes: Vec<[Expr; 2]>,
}

impl<'a> Formulas<'a> {
    pub fn new(tree: &'a Kconfig) -> Result<Self> {
        let cases = tree.symbols.iter().map(|symbol| vec![(Expr::True, symbol.name.to_string())]).collect();
        let modes = vec![[Expr::False, Expr::False]; tree.choices.len()];
        let mut formulas = Self { tree, size: Size::default(), cases, modes };
        for &step in &tree.order {
            match step {
                Step::Symbol(id) if matches!(tree.symbol(id).kind, Kind::Int | Kind::Hex | Kind::String) => {
                    let symbol = tree.symbol(id);
                    let cases = formulas.default_cases(symbol);
                    formulas.cases[id.index()] =
                        cases.map_err(|error| error.at(symbol.definitions[0].line.location.clone()))?;
                }
                Step::Mode(id) => formulas.modes[id.index()] = formulas.work_out_mode(id)?,
                Step::Symbol(_) | Step::Selection(_) => {}
            }
        }
        Ok(formulas)
    }

    pub fn symbol(&self, id: SymbolId, level: Level) -> Expr {
        let symbol = self.tree.symbol(id);
        let yes = if symbol.kind.is_logical() { Expr::feature(symbol.name.clone()) } else { Expr::False };
        if level == Level::Yes { yes } else { yes | self.is_module(id) }
    }

    /// Holds where the symbol is exactly `m`.
    pub fn is_module(&self, id: SymbolId) -> Expr {
        self.tree.symbol(id).module_feature.clone().map_or(Expr::False, Expr::Feature)
    }

    /// Holds where something of this `kind` can be `m`.
    pub fn allows_module(&self, kind: Kind) -> Expr {
        if kind == Kind::Tristate { self.symbol(self.tree.modules, Level::Module) } else { Expr::False }
    }

    pub fn mode(&self, choice: ChoiceId, level: Level) -> Result<Expr> {
        self.size.count(self.modes[choice.index()][level as usize].clone())
    }

    pub fn expression(&self, expression: &Expression, level: Level) -> Result<Expr> {
        let each = |operands: &[Expression]| {
            operands.iter().map(|operand| self.expression(operand, level)).collect::<Result<Vec<_>>>()
        };
        Ok(match (expression, level) {
            (Expression::Operand(Operand::Symbol(id)), _) => self.symbol(*id, level),
            (Expression::Operand(Operand::Tristate(Tristate::Yes)), _)
            | (Expression::Operand(Operand::Tristate(Tristate::Module)), Level::Module) => Expr::True,
            (Expression::Operand(_), _) | (Expression::ModuleIfEnabled, Level::Yes) => Expr::False,
            (Expression::ModuleIfEnabled, Level::Module) => self.allows_module(Kind::Tristate),
            (Expression::Compare(left, comparison, right), _) => self.comparison(left, *comparison, right)?,
            (Expression::Not(operand), Level::Module) => !self.expression(operand, Level::Yes)?,
            (Expression::Not(operand), Level::Yes) | (Expression::IsNo(operand), _) => {
                !self.expression(operand, Level::Module)?
            }
            (Expression::And(operands), _) => all(each(operands)?),
            (Expression::Or(operands), _) => any(each(operands)?),
            (Expression::Mode(choice), _) => self.mode(*choice, level)?,
        })
    }

    pub fn conditions<'c>(
        &self,
        conditions: impl IntoIterator<Item = &'c Arc<Condition>>,
        level: Level,
    ) -> Result<Expr> {
        let each = conditions.into_iter().map(|condition| self.expression(&condition.expression, level));
        self.size.count(all(each.collect::<Result<Vec<_>>>()?))
    }

    /// Holds where a prompt of one of the `definitions` is visible.
    pub fn prompts(&self, definitions: &[Definition], level: Level) -> Result<Expr> {
        let each =
            definitions.iter().filter_map(Definition::prompt_conditions).map(|it| self.conditions(it, level));
        Ok(any(each.collect::<Result<Vec<_>>>()?))
    }

    fn applies<T>(&self, definition: &Definition, property: &Property<T>) -> Result<Expr> {
        let dependencies = self.conditions(&definition.dependencies, Level::Module)?;
        Ok(all([dependencies, self.expression(&property.condition, Level::Module)?]))
    }

    /// A `.config` has no line for a choice, so the mode that a user asks for is that of its highest member.
    fn work_out_mode(&self, id: ChoiceId) -> Result<[Expr; 2]> {
        let choice = self.tree.choice(id);
        let wished = |level| any(choice.members.iter().map(|&member| self.symbol(member, level)));
        let is_wanted = if choice.is_optional { wished(Level::Module) } else { Expr::True };
        let is_on = all([self.prompts(&choice.definitions, Level::Module)?, is_wanted]);
        let wished_yes = all([self.prompts(&choice.definitions, Level::Yes)?, wished(Level::Yes)]);
        let is_yes = all([is_on.clone(), any([!self.allows_module(choice.kind), wished_yes])]);
        Ok([is_on, is_yes])
    }

    fn comparison(&self, left: &Operand, comparison: Comparison, right: &Operand) -> Result<Expr> {
        let (kinds, mut pairs) = ([left, right].map(|operand| self.tree.kind_of(operand)), Vec::new());
        for (condition, [left, right]) in self.combinations([left, right])? {
            let holds = comparison.holds(&compare((kinds[0], &left), (kinds[1], &right)), &Ordering::Equal);
            pairs.push((condition, if holds { Expr::True } else { Expr::False }));
        }
        self.size.count(first_match(&pairs))
    }

    fn default_cases(&self, symbol: &Symbol) -> Result<Cases> {
        let mut defaults = Cases::new();
        for (definition, default) in symbol.defaults() {
            // The reader refuses any other default of a number or a string.
            let Expression::Operand(operand) = &default.value else { continue };
            let applies = self.applies(definition, default)?;
            for (condition, text) in self.cases(operand) {
                defaults.push((self.both(&applies, &condition)?, text));
            }
        }
        defaults.push((Expr::True, String::new()));
        let mut cases = Cases::new();
        for (definition, range) in symbol.ranges() {
            let applies = self.applies(definition, range)?;
            for (has_bounds, [low, high]) in self.combinations(range.value.each_ref())? {
                let in_range = self.both(&applies, &has_bounds)?;
                for (condition, text) in &defaults {
                    cases.push((self.both(&in_range, condition)?, symbol.kind.clamp(text, [&low, &high])));
                }
            }
        }
        cases.append(&mut defaults);
        cases.retain(|(condition, _)| *condition != Expr::False);
        let reachable = cases.iter().take_while(|(condition, _)| *condition != Expr::True).count() + 1;
        cases.truncate(reachable);
        Ok(cases)
    }

    /// The cases for the values of two operands.
    fn combinations(&self, [first, second]: [&Operand; 2]) -> Result<Vec<(Expr, [String; 2])>> {
        let (mut pairs, seconds) = (Vec::new(), self.cases(second));
        for (first_applies, first) in self.cases(first) {
            for (second_applies, second) in &seconds {
                pairs.push((self.both(&first_applies, second_applies)?, [first.clone(), second.clone()]));
            }
        }
        Ok(pairs)
    }

    fn both(&self, first: &Expr, second: &Expr) -> Result<Expr> {
        self.size.count(all([first.clone(), second.clone()]))
    }

    fn cases(&self, operand: &Operand) -> Cases {
        match *operand {
            Operand::Symbol(id) if self.tree.symbol(id).kind.is_logical() => {
                vec![
                    (self.symbol(id, Level::Yes), "y".into()),
                    (self.is_module(id), "m".into()),
                    (Expr::True, "n".into()),
                ]
            }
            Operand::Symbol(id) => self.cases[id.index()].clone(),
            Operand::Tristate(value) => vec![(Expr::True, value.name().into())],
            Operand::Text(ref text) => vec![(Expr::True, text.to_string())],
        }
    }
}
