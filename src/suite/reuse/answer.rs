//! What carries over between two products, as people read it.

use std::fmt;

use hashbrown::HashMap;

use super::{Blocked, Cause, Reuse, Reuser};
use crate::answer::section;
use crate::suite::answer::assumptions;
use crate::suite::{Suite, Target};
use crate::text::{counted, grouped, listed};
use crate::{Result, Setting};

impl Reuser<'_> {
    /// As [`Reuser::between`]. The two may differ in any feature that one of them leaves open.
    ///
    /// # Errors
    /// As [`Reuser::between`].
    pub fn between_targets(&self, from: &Target, to: &Target) -> Result<Reuse> {
        let open = from.open.iter().chain(&to.open).map(|name| self.model.features().resolve(name));
        Self { unsettled: open.collect::<Result<_>>()?, ..self.clone() }.between(&from.product, &to.product)
    }
}

impl Reuse {
    /// The answer for people, with the steps of the tests of `suite`, which it is about.
    pub fn display(&self, suite: &Suite) -> impl fmt::Display + use<> {
        let Self { cases, results, blocked, differs, from, to, .. } = self;
        let tests: HashMap<_, _> = suite.tests().iter().map(|test| (&*test.id, test)).collect();
        let outline = |id: &str| tests.get(id).map_or_else(|| id.to_owned(), |test| test.outline());
        let explained = |found: &Blocked| {
            let details = std::iter::once(&found.reason).chain(&found.transitions);
            outline(&found.test) + &String::from_iter(details.map(|line| format!("\n      {line}")))
        };
        let (of_neither, others): (Vec<_>, Vec<_>) =
            blocked.iter().partition(|it| it.cause == Cause::NotInEither);
        let (to_rerun, lost): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.cause.keeps_case());

        let differs = if differs.is_empty() { "no feature".into() } else { listed(differs.iter(), 24) };
        let mut text = format!(
            "From {from} to {to}, which differ in {differs}:\n{} of {} can be reused, and {} of their results.\n",
            grouped(cases.len()),
            counted(results.len() + blocked.len(), "test"),
            grouped(results.len()),
        );
        text += &assumptions(&self.hypothesis, &self.unmodelled);
        text += &section("A pass carries over", results.iter().map(|id| outline(id)));
        text += &section("The test carries over, but must run again", to_rerun.into_iter().map(explained));
        text += &section("The test does not carry over", lost.into_iter().map(explained));
        if !of_neither.is_empty() {
            let tests = counted(of_neither.len(), "test");
            text += &format!("\nOf use to neither product: {tests}, which {} lists.\n", Setting::Json);
        }
        text
    }
}
