//! The names that a property can use, in a finished model of any format.

use super::shape::{Reference, Shape};
use super::{Meaning, Scope};
use crate::formats::fam::lexer::{Level, Line, PREFIX_OPERATORS};
use crate::formats::fam::mistakes::unknown;
use crate::formats::fam::parser::Parser;
use crate::formats::fam::tree::{Function, Member, Statement};
use crate::formats::syntax::expression::TakenWords;
use crate::formats::syntax::typing::Typed;
use crate::model::compose::{Declaration, Network};
use crate::model::{Action, Model};
use crate::text::{listed, nearest, quote};
use crate::{Error, Location, Result};

pub(super) struct Observed<'a> {
    pub model: &'a Model,
    /// Its [`Model::unhidden_actions`], once they are needed.
    pub actions: std::cell::OnceCell<Vec<Action>>,
    /// The names that were taken for something else, although a state has them too.
    hidden_states: Vec<String>,
}

impl<'a> Scope<'a> {
    /// The scope at the end of the file of `model`, outside any component. `constants` are those that were set.
    pub fn of_model(model: &'a Model, constants: impl Iterator<Item = (String, String)>) -> Result<Self> {
        let mut scope = Self { given_constants: constants.collect(), ..Self::default() };
        if let Some(network) = model.network() {
            scope.declare_again(network, &Location::whole(model.name()))?;
        }
        scope.given_constants.clear();
        scope.features = Some(model.features.clone());
        scope.observed = Some(Observed { model, actions: Default::default(), hidden_states: Vec::new() });
        Ok(scope)
    }

    /// Shared variables come first among the slots, so declaring them again gives them the same.
    fn declare_again(&mut self, network: &'a Network, here: &Location) -> Result<()> {
        for name in &network.symbols {
            self.symbols.value(name);
        }
        for (_, text) in network.definitions.iter().filter(|(component, _)| component.is_none()) {
            let line = Line::remark(text, here.clone());
            if let Statement::Member(Member::Declaration(declaration)) =
                Parser::new(&line, Level::Full, &mut Vec::new()).statement()?
            {
                self.declare(&declaration, "", here)?;
            }
        }
        let with_reference = |declaration: &Declaration| {
            let Declaration { name, variables, sizes, capacity, .. } = declaration.clone();
            let domain = network.variables[variables.end - 1].domain.clone();
            (declaration.clone(), Reference::whole(&name, variables, Shape { sizes, capacity, domain }))
        };
        self.declarations = network.declarations.iter().map(with_reference).collect();
        self.variables.clone_from(&network.variables);
        self.set_directory(&network.components);
        Ok(())
    }

    /// Which of the operators of formulas are names here too, in any letter case that `words` have.
    pub fn taken_words<'w>(&mut self, words: impl Iterator<Item = &'w str>) -> TakenWords {
        let is_operator = |word: &&str| {
            PREFIX_OPERATORS.iter().chain(&["on", "enabled"]).any(|it| it.eq_ignore_ascii_case(word))
        };
        let mut taken = TakenWords::default();
        for word in crate::distinct::once_each(words.filter(is_operator)) {
            let instances =
                self.observed.iter().flat_map(|it| it.model.network()).flat_map(|it| &it.components);
            let (mut is_instance, mut takes_arguments) = (false, false);
            for rest in instances.filter_map(|component| component.name.strip_prefix(word)) {
                is_instance |= rest.is_empty();
                takes_arguments |= rest.starts_with('(');
            }
            if let Some(Meaning::Function(function, _)) = self.declared_meaning(word) {
                takes_arguments |=
                    matches!(&**function, Function::Value { parameters, .. } if !parameters.is_empty());
            }
            let is_value = self.declared_meaning(word).is_some()
                || self.symbols.get(word).is_some()
                || self.feature_called(word).or_else(|| self.observed_value(word)).is_some();
            taken.names.extend((is_value || is_instance).then(|| word.into()));
            taken.functions.extend(takes_arguments.then(|| word.into()));
        }
        taken
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.meanings.contains_key(name)
    }

    /// A variable of a model that declares none, or a state that needs no component before its name.
    pub(super) fn observed_value(&self, name: &str) -> Option<Typed> {
        let model = self.observed.as_ref()?.model;
        let variable = model.variable_called(name).map(|(term, domain)| Typed { term, domain });
        variable.or_else(|| model.state_called(name).map(Typed::boolean))
    }

    /// Notes it if a state is called `name`, which the formula itself has just used for a truth value.
    pub(super) fn note_hidden_state(&mut self, name: &str) {
        let is_truth_value = match self.declared_meaning(name) {
            Some(Meaning::Variable(reference)) => {
                reference.shape.domain == crate::model::compose::Domain::Bool
            }
            meaning => meaning.is_none(),
        };
        if let Some(observed) =
            self.observed.as_mut().filter(|_| is_truth_value && !self.expansion.is_in_call)
            && observed.model.state_called(name).is_some()
            && !observed.hidden_states.iter().any(|known| known == name)
        {
            observed.hidden_states.push(name.into());
        }
    }

    /// What [`Self::note_hidden_state`] has noted since the last call.
    pub fn take_hidden_states(&mut self) -> Vec<String> {
        self.observed.as_mut().map_or(Vec::new(), |observed| std::mem::take(&mut observed.hidden_states))
    }

    /// The error for `owner.own`, unless `owner` is likely a slip for an instance.
    pub(super) fn unknown_observed_member(&self, owner: &str, own: &str) -> Option<Error> {
        let model = self.observed.as_ref()?.model;
        if owner == "state" || owner == model.stem() {
            return Some(unknown("state", own, model.state_names().iter().map(String::as_str)));
        }
        let has_instances = model.network().is_some_and(|network| !network.first_names.is_empty());
        (!has_instances).then(|| self.unknown_name(&format!("{owner}.{own}")))
    }
}

impl Observed<'_> {
    /// What to write for a name that is `unknown`, if the scope has these `names` too.
    pub fn advice<'n>(&self, unknown: &str, names: impl Iterator<Item = &'n str>) -> String {
        let actions = self.actions.get_or_init(|| self.model.unhidden_actions());
        if let Some(action) = actions.iter().find(|action| action.gate() == unknown) {
            let name = crate::formats::fam::spell_action(action.gate());
            return format!("that is an action: write `on({name})` or `enabled({name})`");
        }
        let operator =
            [("G", "always"), ("F", "eventually"), ("X", "next")].into_iter().find(|it| it.0 == unknown);
        if let Some((letter, word)) = operator {
            return format!("write `{word}` for `{letter}`");
        }
        let mut known = Vec::from_iter(names.map(String::from));
        if let Some(network) = self.model.network() {
            let owner = network.components.iter().find(|it| it.states.iter().any(|state| state == unknown));
            if let Some(component) = owner {
                return format!(
                    "that is a state of a component: write `{}.{}`",
                    component.name,
                    spelt(unknown)
                );
            }
            let undeclared = network.variables.iter().filter(|_| network.declarations.is_empty());
            known.extend(undeclared.map(|variable| variable.name.clone()).chain(network.symbols.clone()));
        }
        known.extend(self.model.state_names());
        let words = known.iter().map(String::as_str).chain(PREFIX_OPERATORS);
        match nearest(unknown, words).filter(|near| *near != unknown) {
            Some(near) => format!("did you mean `{}`?", spelt(near)),
            None if known.is_empty() => {
                "the model has no variables, features or named states; use `on(action)`".into()
            }
            None => format!("the names here are: {}", listed(known.iter().map(|name| spelt(name)), 12)),
        }
    }
}

/// `name` as a formula must have it.
fn spelt(name: &str) -> String {
    let is_bare = name.chars().all(|c| crate::features::parse::is_word_char(c) || c == '.')
        && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_bare || name.starts_with('"') { name.into() } else { quote(name) }
}
