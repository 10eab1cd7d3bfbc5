//! The features that a guard names, and what an instance renames.

use std::collections::BTreeSet;

use super::{Meaning, Scope, is_open};
use crate::features::Expr;
use crate::formats::fam::mistakes::may_be_equal;
use crate::formats::fam::parser::data_in_guard_help;
use crate::formats::fam::tree::Guard;
use crate::{Error, Result};

/// What the instance at hand calls its actions and its features.
#[derive(Default)]
pub(in crate::formats::fam) struct Renamings {
    /// Old names with their new ones. While a component is only checked, those are not known.
    pub pairs: Vec<(String, Option<String>)>,
    /// The names that could have been renamed so far.
    pub occurring: BTreeSet<String>,
}

impl Renamings {
    /// `None` if it is not known yet.
    pub fn renamed(&mut self, name: &str) -> Option<String> {
        if !self.pairs.is_empty() {
            self.occurring.insert(name.into());
        }
        let applies =
            |(old, new): &&(String, Option<String>)| old == name || new.is_none() && may_be_equal(old, name);
        self.pairs.iter().find(applies).map_or_else(|| Some(name.into()), |(_, new)| new.clone())
    }
}

impl Scope<'_> {
    /// The condition of a guard, if there is one.
    pub fn guard(&mut self, guard: Option<&Guard>) -> Result<Expr> {
        let Some(guard) = guard else { return Ok(Expr::True) };
        let mut features = Vec::new();
        for name in &guard.features {
            let spelling = self.spelling(name)?;
            let feature = self.renamings.renamed(&spelling);
            if let Some(feature) = &feature {
                self.check_feature(feature, is_open(name, feature), guard)
                    .map_err(|error| error.about(name.span))?;
            }
            features.push(feature.unwrap_or(spelling));
        }
        Ok(guard.with_names(features))
    }

    /// The formula of a `constraint` line, whose features may be declared further down.
    pub fn constraint(&mut self, guard: &Guard) -> Result<Expr> {
        let features = guard.features.iter().map(|name| self.spelling(name));
        Ok(guard.with_names(features.collect::<Result<_>>()?))
    }

    /// Without a feature model, any name may yet be a feature, since another file can bring one.
    fn check_feature(&self, name: &str, is_open: bool, guard: &Guard) -> Result<()> {
        if self.features.as_ref().is_some_and(|features| features.id(name).is_some()) {
            return Ok(());
        }
        if let Some(meaning @ (Meaning::Variable(_) | Meaning::Function(..))) = self.declared_meaning(name) {
            let what = if matches!(meaning, Meaning::Variable(_)) { "a variable" } else { "a `def`" };
            return Err(Error::input(format!("`{name}` is {what}, and a guard names only features"))
                .with_help(data_in_guard_help(guard.span)));
        }
        let Some(features) = &self.features else { return Ok(()) };
        if self.mistakes.explain(name)
            || is_open && features.names().any(|feature| may_be_equal(feature, name))
        {
            return Ok(());
        }
        features.resolve(name).map(drop)
    }
}
