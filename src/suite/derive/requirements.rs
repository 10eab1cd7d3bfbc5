//! Tracing tests to the requirements that the model names on its transitions.

use std::collections::BTreeSet;

use super::Derivation;
use crate::Result;
use crate::model::{Model, OriginId};
use crate::suite::cover::items::Items;
use crate::suite::script::Script;
use crate::suite::{Cover, Criteria, Refusals, Suite};

/// Every requirement that `model` names. On a test, these are no sign that the user has edited it.
pub(super) fn of_model(model: &Model) -> BTreeSet<&String> {
    let written = model.outline.iter().flat_map(|outline| &outline.transitions);
    written.flat_map(|written| &written.requirements).collect()
}

impl Derivation<'_> {
    /// Adds to each test the requirements of the transitions that it covers.
    pub(super) fn add_requirements(&mut self, suite: &mut Suite) -> Result<()> {
        let (model, survey, space) = (self.model, &mut self.rounds.survey, &mut self.rounds.space);
        if of_model(model).is_empty() {
            return Ok(());
        }
        let criteria = Criteria::new(Cover::Transitions, Refusals::None);
        let items = Items::new(&mut survey.family, space, &criteria, survey.items.extent)?;
        for test in suite.tests.iter_mut().filter(|test| test.external.is_none() && test.fits(model)) {
            let script = Script::compile(test, &mut survey.family.explorer);
            let hits = items.hits(&mut survey.family, space, &script, space.scope())?;
            let written = hits.iter().filter_map(|hit| model.written(OriginId::new(hit.item.index())));
            let mut new: BTreeSet<_> = written.flat_map(|written| &written.requirements).collect();
            new.retain(|requirement| !test.requirements.contains(requirement));
            test.requirements.extend(new.into_iter().cloned());
        }
        Ok(())
    }
}
