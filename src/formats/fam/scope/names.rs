//! How a name is spelt once its holes are filled, and what it then means.

use super::{Meaning, Scope, combinations, open};
use crate::features::Expr;
use crate::formats::fam::mistakes::may_be_equal;
use crate::formats::fam::tree::Name;
use crate::formats::syntax::typing::{ANY_TYPE, Typed};
use crate::model::compose::{Domain, Term};
use crate::text::{nearest, normalise};
use crate::{Error, Limit, Result};

impl<'a> Scope<'a> {
    /// What `name` stands for: `door2` for `door{i}`, and `door1` and `door2` for `door{1..2}`.
    pub fn spellings(&mut self, name: &Name) -> Result<Vec<String>> {
        if name.holes.is_empty() {
            return Ok(vec![name.text.to_string()]);
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for hole in &name.holes {
            pieces.push(vec![name.text[done..hole.range.start].to_owned()]);
            let values = self.values(&hole.values)?;
            let shown = |value| self.show(value).unwrap_or_else(|| name.text[hole.range.clone()].into());
            pieces.push(values.iter().map(shown).collect());
            done = hole.range.end;
        }
        pieces.push(vec![name.text[done..].to_owned()]);
        let spellings = combinations(&pieces)?;
        Limit::RangeNames.spend(&mut self.range_names, spellings.len() - 1)?;
        Ok(spellings.iter().map(|pieces| normalise(&pieces.concat()).into_owned()).collect())
    }

    /// Like [`Self::spellings`], where no list may stand.
    pub fn spelling(&mut self, name: &Name) -> Result<String> {
        let [spelling] = self.spellings(name)?.try_into().map_err(|all: Vec<_>| {
            Error::input(format!(
                "`{}` stands for {} names, and just one can stand here",
                name.text,
                all.len()
            ))
            .with_help("put a single value in the braces, such as a component's parameter")
            .about(name.span)
        })?;
        Ok(spelling)
    }

    /// A constant as it is written, unless it is open.
    pub fn show(&self, constant: &Typed) -> Option<String> {
        let Term::Value(value) = constant.term else { return None };
        Some(constant.domain.show(value, &self.symbols.names))
    }

    /// A variable, a constant or an enumerated value hides a feature of its name.
    pub(super) fn meaning(&mut self, name: &str) -> Result<Meaning<'a>> {
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            return number(name).map(Meaning::Value);
        }
        if let Some(meaning) = self.declared_meaning(name) {
            let meaning = meaning.clone();
            self.note_hidden_state(name);
            return Ok(meaning);
        }
        if let Some(feature) = self.feature_called(name) {
            self.note_hidden_state(name);
            return Ok(Meaning::Value(feature));
        }
        if let Some(observed) = self.observed_value(name) {
            return Ok(Meaning::Value(observed));
        }
        if self.mistakes.explain(name)
            || self.declared.iter().any(|declared| declared != name && may_be_equal(declared, name))
        {
            return Ok(Meaning::Open);
        }
        Err(self.unknown_name(name))
    }

    pub(super) fn unknown_name(&self, name: &str) -> Error {
        Error::input(format!("unknown name `{name}`")).with_help(self.advice(name))
    }

    pub(super) fn declared_meaning(&self, name: &str) -> Option<&Meaning<'a>> {
        let declared = self.meanings.get(name).filter(|(position, _)| self.expansion.can_see(*position));
        self.expansion.local(name).or(declared.map(|(_, meaning)| meaning))
    }

    /// The value of the feature that `name` stands for, if there is one.
    pub(super) fn feature_called(&mut self, name: &str) -> Option<Typed> {
        let Some(feature) = self.renamings.renamed(name) else { return Some(open(ANY_TYPE)) };
        let is_feature = match &self.features {
            Some(features) if feature.contains('{') => {
                return features.names().any(|known| may_be_equal(known, &feature)).then(|| open(ANY_TYPE));
            }
            Some(features) => features.id(&feature).is_some(),
            None => self.listed_features.contains(&feature),
        };
        if !is_feature {
            return None;
        }
        self.named_features.push(feature.as_str().into());
        Some(Typed::boolean(Term::guard(Expr::feature(feature))))
    }

    fn advice(&self, unknown: &str) -> String {
        if self.meanings.contains_key(unknown) {
            return "a `def` can use only the names that are declared before it".into();
        }
        let is_owned = |name: &&String| name.rsplit_once('.').is_some_and(|(_, own)| own == unknown);
        if let Some(full) = self.declarations.iter().map(|(declaration, _)| &declaration.name).find(is_owned)
        {
            return format!(
                "a component's variables are its own: read it as `{full}`, or declare a shared one outside any component"
            );
        }
        let features = self.features.iter().flat_map(|features| features.names());
        let names = self.declared.iter().map(String::as_str).chain(self.expansion.local_names());
        if let Some(observed) = &self.observed {
            return observed.advice(unknown, names.chain(features));
        }
        match nearest(unknown, names.chain(features)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "declare it with `var`, `const` or `features`, or put an action with free text in double quotes".into(),
        }
    }

    pub fn value_called(&mut self, name: &Name) -> Result<Typed> {
        self.spelling(name).and_then(|name| self.value_named(&name))
    }

    pub(super) fn value_named(&mut self, name: &str) -> Result<Typed> {
        let meaning = self.meaning(name)?;
        self.value_of(meaning, name)
    }

    /// The value of what is called `name`.
    pub(super) fn value_of(&mut self, meaning: Meaning<'a>, name: &str) -> Result<Typed> {
        match meaning {
            Meaning::Value(value) => self.expansion.count(&value.term).map(|()| value),
            Meaning::Variable(reference) => {
                self.expansion.count(&reference.place.offset).and_then(|()| reference.read(name))
            }
            Meaning::Function(function, visible) => self.expand(name, &function, visible, Vec::new()),
            Meaning::Open => Ok(open(ANY_TYPE)),
            Meaning::Type(_) => {
                Err(Error::input(format!("`{name}` is a type")).with_help("write one of its values"))
            }
        }
    }
}

fn number(digits: &str) -> Result<Typed> {
    match digits.parse() {
        Ok(value) => Ok(Typed::number(Term::Value(value))),
        Err(_) if digits.contains('{') => Ok(open(Domain::INTEGERS)),
        Err(_) => Err(Error::input(format!("`{digits}` is not a whole number of at most 18 digits"))
            .with_help("a name starts with a letter; put an action with free text in double quotes")),
    }
}
