//! Why a tree does not give a symbol the value that a user asks for.

use super::evaluate::{Evaluation, Wishes};
use super::expression::{ChoiceId, Expression, SymbolId};
use super::tree::{Definition, Line, Reverse, Step, Symbol};
use super::value::{Tristate, Value};
use crate::Location;

/// The line that stands in the way, and what it says.
type Objection = (Location, String);

fn at(line: &Line, words: String) -> Objection {
    (line.location.clone(), words)
}

impl Evaluation<'_> {
    /// The symbol to blame if some wishes were not granted: the first of them in the order of evaluation, as the
    /// others may follow from it. In a choice, that is the member that was wished for.
    pub fn first_refused(&self, wishes: &Wishes) -> Option<SymbolId> {
        let symbols = self.tree.order.iter().filter_map(|step| match step {
            Step::Symbol(id) => Some(*id),
            Step::Mode(_) | Step::Selection(_) => None,
        });
        let is_refused = |id: &SymbolId| {
            wishes.get(id).is_some_and(|wish| !wish.means(self.value(*id), self.tree.symbol(*id).kind))
        };
        let refused = Vec::from_iter(symbols.filter(is_refused));
        // A choice that cannot have the wished member takes another, which is then not the cause.
        let first = *refused.first()?;
        let choice = self.tree.symbol(first).choice;
        let is_cause = |id: &SymbolId| {
            choice.is_some() && self.tree.symbol(*id).choice == choice && wishes[id] != Value::No
        };
        Some(refused.into_iter().find(is_cause).unwrap_or(first))
    }

    /// Why the symbol `id` does not have the value `wish`.
    pub fn objection(&self, id: SymbolId, wish: &Value) -> Objection {
        let (symbol, wish, value) = (self.tree.symbol(id), wish.tristate(), self.value(id).tristate());
        let (name, visibility) = (&symbol.name, self.visibility(symbol));
        let objection = if !symbol.kind.is_logical() {
            let range = self.range(symbol).filter(|_| visibility != Tristate::No);
            range.map(|range| at(&range.line, format!("{name} has the range {}", range.line.text)))
        } else if wish == Tristate::Module && !self.allows_module(symbol.kind) {
            let modules = self.tree.symbol(self.tree.modules);
            let line = &modules.definitions.first().unwrap_or(&symbol.definitions[0]).line;
            Some(at(line, format!("nothing is a module without {}", modules.name)))
        } else if let Some(choice) = symbol.choice.filter(|_| visibility != Tristate::No) {
            self.objection_of_choice(choice, id)
        } else if value > wish {
            self.raised_by(symbol, wish)
        } else {
            self.unmet(
                name,
                &symbol.definitions,
                if self.allows_module(symbol.kind) { wish } else { Tristate::Module },
            )
        };
        objection.unwrap_or_else(|| self.without_prompt(symbol))
    }

    fn objection_of_choice(&self, id: ChoiceId, member: SymbolId) -> Option<Objection> {
        let choice = self.tree.choice(id);
        let words = match self.selection(id) {
            Some(selected) if selected == member => format!("{choice} needs one of its members to be y"),
            Some(selected) => format!("{choice} has {} already", self.tree.symbol(selected).name),
            None => {
                let symbol = self.tree.symbol(member);
                return self.unmet(&symbol.name, &symbol.definitions, Tristate::Yes);
            }
        };
        Some(at(&choice.definitions[0].line, words))
    }

    /// The `select` or `imply` that keeps `symbol` above `wish`.
    fn raised_by(&self, symbol: &Symbol, wish: Tristate) -> Option<Objection> {
        let strong = |reverses: &[Reverse], verb: &str| {
            let Reverse { source, .. } = reverses.iter().find(|reverse| self.strength(reverse) > wish)?;
            Some(at(
                &source.line,
                format!("{} {verb} {}", self.tree.symbol(source.value).name, source.line.text),
            ))
        };
        strong(&symbol.selected_by, "selects").or_else(|| strong(&symbol.implied_by, "implies"))
    }

    /// A condition that is below `level`, and so hides the prompt of the symbol or choice `name`.
    fn unmet(&self, name: &str, definitions: &[Definition], level: Tristate) -> Option<Objection> {
        let definition = definitions.iter().find(|it| it.prompt.is_some()).unwrap_or(&definitions[0]);
        let dependencies = definition.dependencies.iter().map(|it| (it, "depends on"));
        let others = definition.prompt.iter().flatten().map(|it| (it, "can be set only if"));
        let (condition, verb) =
            dependencies.chain(others).find(|(it, _)| self.tristate_of(&it.expression) < level)?;
        let Expression::Mode(id) = condition.expression else {
            let value = self.tristate_of(&condition.expression).name();
            return Some(at(
                &condition.line,
                format!("{name} {verb} {}, which is {value}", condition.line.text),
            ));
        };
        let choice = self.tree.choice(id);
        let in_choice =
            || at(&condition.line, format!("{name} is in {choice}, which is {}", self.mode(id).name()));
        Some(self.unmet(&choice.to_string(), &choice.definitions, level).unwrap_or_else(in_choice))
    }

    /// For a symbol whose value does not come from the user at all.
    fn without_prompt(&self, symbol: &Symbol) -> Objection {
        let name = &symbol.name;
        let hidden = symbol.has_prompt().then(|| self.unmet(name, &symbol.definitions, Tristate::Module));
        let why = if symbol.has_prompt() { "no prompt that allows this" } else { "no prompt" };
        hidden.flatten().unwrap_or_else(|| match self.default(symbol) {
            Some((default, _)) => {
                at(&default.line, format!("{name} has {why}, and defaults to {}", default.line.text))
            }
            None => at(
                &symbol.definitions[0].line,
                format!("{name} has {why}, and no default or `select` gives it that value"),
            ),
        })
    }
}
