//! A derived suite as an answer.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;
use serde_json::{Value, json};

use super::{Derived, Deriver};
use crate::answer::section;
use crate::features::{Expr, Readable, Scope, Wording};
use crate::model::{Model, TextGuard};
use crate::suite::{Cover, Gap, Score, Suite, Test};
use crate::text::{counted, listed};
use crate::{Limits, Setting};

/// What the answer says about the question.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    noun: &'static str,
    extent: &'static str,
    wants_score: bool,
    /// Whether the tests are long, and made for just some product.
    may_miss_products: bool,
    /// The tests that were dropped, if a suite was updated.
    dropped: Option<Vec<Test>>,
    /// Set if the model is a diagram.
    text_guards: Option<Vec<TextGuard>>,
    wording: Wording,
}

impl Asked {
    pub fn new(
        deriver: &Deriver,
        model: &Model,
        scope: &Scope,
        dropped: &[Arc<str>],
        limits: &Limits,
    ) -> Self {
        let Deriver { criteria, old, .. } = deriver;
        Self {
            noun: criteria.noun(),
            extent: criteria.extent(model, scope),
            wants_score: deriver.always_scores || criteria.cover == Cover::Faults,
            may_miss_products: criteria.cover == Cover::Faults
                && !criteria.is_for_each(scope)
                && model.conditions().iter().any(|condition| *condition != Expr::True),
            dropped: (!old.tests().is_empty()).then(|| with_ids(old, dropped).into_iter().cloned().collect()),
            text_guards: model.diagram().map(|_| model.text_guards().to_vec()),
            wording: model.wording(scope, limits),
        }
    }
}

fn with_ids<'a>(suite: &'a Suite, ids: &[Arc<str>]) -> Vec<&'a Test> {
    let ids = HashSet::<_>::from_iter(ids);
    suite.tests().iter().filter(|test| ids.contains(&test.id)).collect()
}

impl Derived {
    /// Whether a suite was updated, and has the same tests as before.
    pub fn keeps_the_same_tests(&self) -> bool {
        self.asked.dropped.is_some() && self.added.is_empty() && self.dropped.is_empty()
    }

    /// What JSON has beside the tests.
    pub(crate) fn summary(&self) -> Value {
        let mut keys = json!({
            "steps": self.suite.steps(),
            "covered": self.covered,
            "refusals": self.refusals,
            "uncoverable": self.uncoverable,
            "added": self.added,
            "dropped": self.dropped,
        });
        if let Some(score) = &self.score {
            keys["faults"] = json!(score);
        }
        if let Some(guarantee) = &self.guarantee {
            keys["guarantee"] = json!(guarantee);
        }
        if let Some(guards) = &self.asked.text_guards {
            keys["text_guards"] = json!(guards);
        }
        keys
    }

    fn write_covered(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Covered: {}", counted(self.covered, self.asked.noun))?;
        if self.refusals > 0 {
            write!(f, " and {}", counted(self.refusals, "refusal"))?;
        }
        writeln!(f, "{}.", self.asked.extent)?;
        if self.asked.wants_score {
            f.write_str(&Score::line(self.score.as_ref()))?;
        }
        if self.asked.may_miss_products {
            writeln!(
                f,
                "Such tests apply to few products. For those that you ship, give {}.",
                Setting::Products
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Derived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { suite, asked, .. } = self;
        writeln!(
            f,
            "{} ({}, resets included).",
            counted(suite.tests().len(), "test"),
            counted(suite.steps(), "step")
        )?;
        match &self.guarantee {
            Some(guarantee) => guarantee.fmt(f)?,
            None => self.write_covered(f)?,
        }
        let line = |test| line(test, &asked.wording);
        match &asked.dropped {
            Some(dropped) => {
                f.write_str(&section("Added", with_ids(suite, &self.added).into_iter().map(line)))?;
                f.write_str(&section("Dropped", dropped.iter().map(line)))?;
            }
            None => f.write_str(&section("Tests", suite.tests().iter().map(line)))?,
        }
        Gap::write_uncoverable(f, &self.uncoverable, &asked.wording)
    }
}

fn line(test: &Test, wording: &Wording) -> String {
    let mut line = match test.when.as_ref().map(|when| wording.of(when)) {
        None | Some(Readable::All) => test.outline(),
        Some(Readable::Exact(when)) => format!("{}  [{when}]", test.outline()),
        Some(products) => test.outline() + &products.clause(),
    };
    if !test.requirements.is_empty() {
        line += &format!("  for {}", listed(&test.requirements, 6));
    }
    line
}
