//! The features that a guard names.

use super::{Meaning, Scope, is_open};
use crate::features::Expr;
use crate::formats::fam::mistakes::may_be_equal;
use crate::formats::fam::parser::data_in_guard_help;
use crate::formats::fam::tree::Guard;
use crate::{Error, Result};

impl Scope {
    /// The condition of a guard, if there is one. `renamed` gives the feature that a name stands for.
    /// It gives `None` if that is not known yet, and the name then stays and is not checked.
    pub fn guard(
        &mut self,
        guard: Option<&Guard>,
        mut renamed: impl FnMut(&str) -> Option<String>,
    ) -> Result<Expr> {
        let Some(guard) = guard else { return Ok(Expr::True) };
        let mut features = Vec::new();
        for name in &guard.features {
            let spelling = self.spelling(name)?;
            let feature = renamed(&spelling);
            if let Some(feature) = &feature {
                self.check_feature(feature, is_open(name, feature), guard)
                    .map_err(|error| error.about(name.span))?;
            }
            features.push(feature.unwrap_or(spelling));
        }
        Ok(guard.with_names(features))
    }

    /// Without a feature model, any name may yet be a feature, since another file can bring one.
    fn check_feature(&self, name: &str, is_open: bool, guard: &Guard) -> Result<()> {
        if self.features.as_ref().is_some_and(|features| features.id(name).is_some()) {
            return Ok(());
        }
        if let Some(Meaning::Variable(_)) = self.meanings.get(name) {
            return Err(Error::input(format!("`{name}` is a variable, and a guard names only features"))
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
