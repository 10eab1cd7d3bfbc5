//! Parts of a file that no search sees, such as guards that are only text. While there are any, a check that
//! finds no failure has no verdict.

use super::{Check, Relation};
use crate::model::ActionKind;
use crate::model::step_text::{
    no_verdict_on_text, require_no_rival_inputs, require_text_judged, with_shared_text,
};
use crate::{Error, Inconclusive, Result};

impl Check<'_> {
    /// What `ask` answers for the same check with the text that both diagrams have as part of their
    /// labels, or `None` if there is no such text.
    pub(super) fn on_shared_text<T>(&self, ask: impl FnOnce(&Check) -> Result<T>) -> Option<Result<T>> {
        let models = with_shared_text(self.models, &self.limits).transpose()?;
        Some(models.and_then(|models| ask(&Check { models: models.each_ref(), ..self.clone() })))
    }

    /// Fails with no verdict if both diagrams have text, and their traces with it differ. Tests name
    /// actions without their text, so a check up to a suite cannot see that.
    pub(crate) fn require_same_text_on_traces(&self) -> Result<()> {
        let traces = |check: &Check| check.clone().relation(Relation::WeakTrace).counterexamples(0).run();
        if self.on_shared_text(traces).transpose()?.is_none_or(|verdict| verdict.holds) {
            return Ok(());
        }
        let message =
            "no test fails, but the diagrams differ and have guards or effects as text, which no test sees";
        Err(no_verdict_on_text(message.into()))
    }

    /// Fails with no verdict if a model lacks part of what its file means, or if there is text that
    /// `relation` must judge and cannot.
    pub(super) fn require_all_judged(&self, relation: Relation) -> Result<()> {
        let [implementation, specification] = self.models;
        for warning in self.models.iter().flat_map(|model| model.warnings()) {
            if let Some(way_out) = warning.way_to_verdict() {
                let message = format!("no failure was found, but {warning}");
                return Err(Error::inconclusive(Inconclusive::PartialModel, message).with_help(way_out));
            }
        }
        let is_both_ways = self.equivalence || relation.is_symmetric();
        let reverse = is_both_ways.then_some([specification, implementation]);
        for [implementation, specification] in [self.models].into_iter().chain(reverse) {
            require_text_judged(implementation, specification, &self.limits)?;
            if relation.leaves_open(ActionKind::Input) {
                require_no_rival_inputs([implementation, specification], &self.limits)?;
            }
        }
        // To ioco, an input with other text is one that is not taken, and nothing after it is judged.
        if relation.judges_only_outputs()
            && specification.has_inputs_with_text()
            && !self.clone().relation(Relation::IoFailures).counterexamples(0).run()?.holds
        {
            return Err(no_verdict_on_text(format!(
                "{relation} does not notice an input whose text differs, and io-failures, which does, fails"
            )));
        }
        Ok(())
    }
}
