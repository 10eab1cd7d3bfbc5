//! The values that a tree gives its symbols when a user asks for some: what `make olddefconfig` does.

use std::cmp::Ordering;
use std::sync::Arc;

use hashbrown::HashMap;

use super::expression::{ChoiceId, Expression, Operand, SymbolId};
use super::tree::{Condition, Definition, Kconfig, Property, Reverse, Step, Symbol, defaults};
use super::value::Tristate::{self, Module, No, Yes};
use super::value::{Kind, Value, compare};
use crate::features::Product;

/// The values that a user asks for.
pub(crate) type Wishes = HashMap<SymbolId, Value>;

pub(crate) struct Evaluation<'a> {
    pub(super) tree: &'a Kconfig,
    values: Vec<Value>,
    /// For each symbol, whether a `.config` has a line for it.
    is_saved: Vec<bool>,
    modes: Vec<Tristate>,
    selections: Vec<Option<SymbolId>>,
}

impl Kconfig {
    pub fn evaluate(&self, wishes: &Wishes) -> Evaluation<'_> {
        let mut evaluation = Evaluation {
            tree: self,
            values: self.symbols.iter().map(|symbol| Value::Text(symbol.name.to_string())).collect(),
            is_saved: vec![false; self.symbols.len()],
            modes: vec![No; self.choices.len()],
            selections: vec![None; self.choices.len()],
        };
        for &step in &self.order {
            match step {
                Step::Symbol(id) => evaluation.settle(id, wishes.get(&id)),
                Step::Mode(id) => evaluation.modes[id.index()] = evaluation.mode_for(id, wishes),
                Step::Selection(id) => {
                    evaluation.selections[id.index()] = evaluation.selection_for(id, wishes)
                }
            }
        }
        evaluation
    }

    /// The values in `product`. Numbers and strings that it was not given have their defaults.
    pub fn evaluate_product(&self, product: &Product) -> Evaluation<'_> {
        let wish = |symbol: &Symbol| match &symbol.module_feature {
            Some(feature) if product.has(feature) => Value::Module,
            _ => Tristate::from(product.has(&symbol.name)).into(),
        };
        let logical = self.defined().filter(|(_, symbol)| symbol.kind.is_logical());
        let given =
            product.numbers_and_strings.iter().flat_map(|texts| texts.iter()).filter_map(|(name, text)| {
                let id = self.id(name)?;
                Some((id, Value::of_text(self.symbol(id).kind, text.clone())))
            });
        self.evaluate(&given.chain(logical.map(|(id, symbol)| (id, wish(symbol)))).collect())
    }

    /// The lines of the `.config` of `product`, each as a name with its prefix and a value.
    pub fn settings(&self, product: &Product) -> Vec<(String, Value)> {
        let evaluation = self.evaluate_product(product);
        let setting = |(id, symbol): (SymbolId, &Symbol)| {
            Some((format!("{}{}", self.prefix, symbol.name), evaluation.saved_value(id)?.clone()))
        };
        self.defined().filter_map(setting).collect()
    }
}

impl<'a> Evaluation<'a> {
    pub fn value(&self, id: SymbolId) -> &Value {
        &self.values[id.index()]
    }

    /// The value of a symbol for which a `.config` has a line.
    pub fn saved_value(&self, id: SymbolId) -> Option<&Value> {
        self.is_saved[id.index()].then(|| self.value(id))
    }

    /// The selected features.
    pub fn features(&self) -> impl Iterator<Item = &'a Arc<str>> {
        self.tree.defined().filter_map(|(id, symbol)| match self.value(id).tristate() {
            Yes => Some(&symbol.name),
            Module => symbol.module_feature.as_ref(),
            No => None,
        })
    }

    fn settle(&mut self, id: SymbolId, wish: Option<&Value>) {
        let symbol = self.tree.symbol(id);
        if symbol.kind == Kind::Untyped {
            return;
        }
        let visibility = self.visibility(symbol);
        let wish = wish.filter(|_| visibility != No);
        let value = match symbol.choice {
            _ if !symbol.kind.is_logical() => Value::of_text(symbol.kind, self.text_for(symbol, wish)),
            Some(choice) if visibility == Yes => Tristate::from(self.selection(choice) == Some(id)).into(),
            Some(_) => wish.map_or(No, |wish| wish.tristate().min(Module)).into(),
            None => self.tristate_for(symbol, wish.map(|wish| wish.tristate().min(visibility))).into(),
        };
        let has_value =
            if symbol.kind.is_logical() { value != Value::No } else { self.default(symbol).is_some() };
        self.is_saved[id.index()] = (visibility != No || has_value) && !symbol.is_never_saved;
        self.values[id.index()] = value;
    }

    /// The value of a `bool` or `tristate` outside a choice, with the `wish` that its prompt allows.
    fn tristate_for(&self, symbol: &Symbol, wish: Option<Tristate>) -> Tristate {
        let strongest =
            |reverses: &[Reverse]| reverses.iter().map(|it| self.strength(it)).max().unwrap_or(No);
        let implied = strongest(&symbol.implied_by);
        let unasked = || {
            let default = self
                .default(symbol)
                .map_or(No, |(default, bound)| self.tristate_of(&default.value).min(bound));
            let is_possible = symbol.definitions.iter().any(|it| self.all(&it.dependencies) != No);
            if is_possible { default.max(implied) } else { default }
        };
        match wish.unwrap_or_else(unasked).max(strongest(&symbol.selected_by)) {
            Module if implied == Yes || !self.allows_module(symbol.kind) => Yes,
            value => value,
        }
    }

    /// The value of a number or a string. A wish outside the range counts as none.
    fn text_for(&self, symbol: &Symbol, wish: Option<&Value>) -> String {
        let clamp = |text: &str| match self.range(symbol) {
            Some(range) => symbol.kind.clamp(text, range.value.each_ref().map(|bound| self.text(bound))),
            None => text.into(),
        };
        match (wish.map(Value::text), self.default(symbol).map(|(default, _)| &default.value)) {
            (Some(wish), _) if clamp(wish) == wish => wish.into(),
            (_, Some(Expression::Operand(default))) => clamp(self.text(default)),
            _ => clamp(""),
        }
    }

    fn mode_for(&self, id: ChoiceId, wishes: &Wishes) -> Tristate {
        let choice = self.tree.choice(id);
        let least = if choice.is_optional { No } else { Module };
        let wishes = choice.members.iter().filter_map(|member| wishes.get(member)).map(Value::tristate);
        match wishes.fold(least, Tristate::max).min(self.prompts(&choice.definitions)) {
            Module if !self.allows_module(choice.kind) => Yes,
            mode => mode,
        }
    }

    fn selection_for(&self, id: ChoiceId, wishes: &Wishes) -> Option<SymbolId> {
        let choice = self.tree.choice(id);
        let wished = choice.members.iter().copied().rfind(|member| wishes.get(member) == Some(&Value::Yes));
        let defaults =
            defaults(&choice.definitions).filter_map(|(definition, default)| match default.value {
                Expression::Operand(Operand::Symbol(member))
                    if self.tree.symbol(member).choice == Some(id) =>
                {
                    (self.bound(definition, default) != No).then_some(member)
                }
                _ => None,
            });
        let mut candidates = wished.into_iter().chain(defaults).chain(choice.members.iter().copied());
        candidates.find(|&member| self.mode(id) == Yes && self.visibility(self.tree.symbol(member)) != No)
    }

    pub(super) fn mode(&self, choice: ChoiceId) -> Tristate {
        self.modes[choice.index()]
    }

    pub(super) fn selection(&self, choice: ChoiceId) -> Option<SymbolId> {
        self.selections[choice.index()]
    }

    /// The most that a user can ask for.
    pub(super) fn visibility(&self, symbol: &Symbol) -> Tristate {
        let prompts = self.prompts(&symbol.definitions);
        let mode = symbol.choice.map(|choice| (self.tree.choice(choice).kind, self.mode(choice)));
        match (symbol.kind, prompts, mode) {
            (Kind::Tristate, Module, Some((_, Yes))) => No,
            (Kind::Tristate, Module, _) if self.allows_module(Kind::Tristate) => Module,
            (Kind::Tristate, ..) => (prompts != No).into(),
            (_, _, Some((Kind::Tristate, No | Module))) => No,
            _ => (prompts != No).into(),
        }
    }

    fn prompts(&self, definitions: &[Definition]) -> Tristate {
        definitions
            .iter()
            .filter_map(Definition::prompt_conditions)
            .map(|it| self.all(it))
            .max()
            .unwrap_or(No)
    }

    pub(super) fn allows_module(&self, kind: Kind) -> bool {
        kind == Kind::Tristate && self.value(self.tree.modules).tristate() != No
    }

    /// The first default that applies, and the most that it can give.
    pub(super) fn default<'s>(&self, symbol: &'s Symbol) -> Option<(&'s Property<Expression>, Tristate)> {
        symbol
            .defaults()
            .map(|(definition, it)| (it, self.bound(definition, it)))
            .find(|(_, bound)| *bound != No)
    }

    pub(super) fn range<'s>(&self, symbol: &'s Symbol) -> Option<&'s Property<[Operand; 2]>> {
        symbol
            .ranges()
            .find(|(definition, range)| self.bound(definition, range) != No)
            .map(|(_, range)| range)
    }

    /// How far `property` applies.
    fn bound<T>(&self, definition: &Definition, property: &Property<T>) -> Tristate {
        self.all(&definition.dependencies).min(self.tristate_of(&property.condition))
    }

    /// The value that a `select` or an `imply` gives its target.
    pub(super) fn strength(&self, Reverse { source, dependencies }: &Reverse) -> Tristate {
        self.value(source.value)
            .tristate()
            .min(self.tristate_of(&source.condition))
            .min(self.all(dependencies))
    }

    pub fn all<'c>(&self, conditions: impl IntoIterator<Item = &'c Arc<Condition>>) -> Tristate {
        conditions.into_iter().map(|condition| self.tristate_of(&condition.expression)).min().unwrap_or(Yes)
    }

    pub(super) fn tristate_of(&self, expression: &Expression) -> Tristate {
        match expression {
            Expression::Operand(Operand::Symbol(id)) => self.value(*id).tristate(),
            Expression::Operand(Operand::Tristate(value)) => *value,
            Expression::Operand(Operand::Text(_)) => No,
            Expression::Compare(left, comparison, right) => {
                let [left, right] =
                    [left, right].map(|operand| (self.tree.kind_of(operand), self.text(operand)));
                comparison.holds(&compare(left, right), &Ordering::Equal).into()
            }
            Expression::Not(operand) => !self.tristate_of(operand),
            Expression::IsNo(operand) => (self.tristate_of(operand) == No).into(),
            Expression::And(operands) => {
                operands.iter().map(|operand| self.tristate_of(operand)).min().unwrap_or(Yes)
            }
            Expression::Or(operands) => {
                operands.iter().map(|operand| self.tristate_of(operand)).max().unwrap_or(No)
            }
            Expression::ModuleIfEnabled => self.value(self.tree.modules).tristate().min(Module),
            Expression::Mode(choice) => self.mode(*choice),
        }
    }

    fn text<'s>(&'s self, operand: &'s Operand) -> &'s str {
        match operand {
            Operand::Symbol(id) => self.value(*id).text(),
            Operand::Tristate(value) => value.name(),
            Operand::Text(text) => text,
        }
    }
}
