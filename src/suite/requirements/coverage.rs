//! Which requirements a suite covers, before any test is run.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::Traceability;
use super::traceability::{Traced, TracedMark};
use crate::answer::first_lines;
use crate::features::{Expr, Readable, Scope, Space, Wording};
use crate::model::Model;
use crate::suite::conditions::Conditions;
use crate::suite::cover::answer::where_uncovered;
use crate::suite::{Gap, Obstacle, Suite};
use crate::text::{counted, grouped, listed};
use crate::{Limits, Result};

/// A requirement with its tests, and what they leave out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RequirementCoverage {
    /// The requirement's id.
    pub id: Arc<str>,
    /// What its tests amount to.
    pub status: Tested,
    /// Those of its tests that speak for it in the scope.
    pub tests: Vec<TracedTest>,
    /// What has the id in the model, and is not covered.
    pub missing: Vec<Gap>,
    /// What has the id, and no product in the scope can reach.
    pub uncoverable: Vec<Gap>,
    #[serde(skip)]
    wording: Wording,
}

/// How far the tests of a requirement go. It says nothing about their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tested {
    /// It has tests, and they leave out nothing that can be covered.
    Covered,
    /// It has tests, and they leave something out.
    Partial,
    /// It has no test.
    Untested,
    /// Only products outside the scope have it.
    OutOfScope,
}

/// A test of a requirement.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TracedTest {
    /// The test's id.
    pub id: Arc<str>,
    /// The products in which it speaks for the requirement.
    pub when: Expr,
    /// Whether it also applies to products in which it does not.
    #[serde(skip)]
    is_conditional: bool,
}

impl Suite {
    /// Each requirement that `model` or the suite names. If `each`, what has its id must be covered in each
    /// product of `scope` that can reach it, and otherwise in one.
    pub(crate) fn requirement_coverage(
        &self,
        model: &Model,
        scope: &Scope,
        each: bool,
        limits: &Limits,
    ) -> Result<Vec<RequirementCoverage>> {
        let mut traceability = Traceability::within(model, self, scope, limits)?;
        let Some(space) = traceability.space.take() else { return Ok(Vec::new()) };
        let (among_valid, among_scope) = (Conditions::among(space.valid()), Conditions::among(space.scope()));
        let wording = model.wording(scope, limits);
        let mut measure =
            Measure { traceability: &traceability, space, each, among_valid, among_scope, wording };
        traceability.requirements.iter().map(|traced| measure.requirement(traced)).collect()
    }
}

struct Measure<'t, 'm> {
    traceability: &'t Traceability<'m>,
    space: Space<'m>,
    each: bool,
    among_valid: Conditions,
    among_scope: Conditions,
    wording: Wording,
}

impl Measure<'_, '_> {
    fn requirement(&mut self, traced: &Traced) -> Result<RequirementCoverage> {
        let (Traceability { keys, applying, marks, .. }, scope) = (self.traceability, self.space.scope());
        let (mut tests, mut is_elsewhere) = (Vec::new(), false);
        for &(test, products) in &traced.tests {
            if !self.space.meet(products, scope)? {
                is_elsewhere |= !self.space.is_empty(products)?;
                continue;
            }
            let applying = self.space.and(applying[test], scope)?;
            tests.push(TracedTest {
                id: keys[test].id.clone(),
                when: self.among_valid.of(&mut self.space, products)?,
                is_conditional: !self.space.is_subset(applying, products)?,
            });
        }
        let (mut missing, mut uncoverable) = (Vec::new(), Vec::new());
        for &mark in &traced.marks {
            match self.gap(&marks[mark])? {
                Some(gap) if gap.reason.is_some() => uncoverable.push(gap),
                gap => missing.extend(gap),
            }
        }
        is_elsewhere |= uncoverable.iter().any(|gap| gap.reason == Some(Obstacle::OutOfScope));
        let status = match (tests.is_empty(), missing.is_empty()) {
            (false, true) => Tested::Covered,
            (false, false) => Tested::Partial,
            (true, true) if is_elsewhere => Tested::OutOfScope,
            (true, _) => Tested::Untested,
        };
        Ok(RequirementCoverage {
            id: traced.id.clone(),
            status,
            tests,
            missing,
            uncoverable,
            wording: self.wording.clone(),
        })
    }

    /// `None` if the mark is covered. A gap has a reason if no test could close it.
    fn gap(&mut self, TracedMark { mark, reaching, covering, .. }: &TracedMark) -> Result<Option<Gap>> {
        let (space, location) = (&mut self.space, Some(mark.location.clone()));
        let gap = Gap {
            kind: mark.kind,
            item: mark.item.clone(),
            location,
            when: None,
            reason: None,
            product: None,
        };
        let mut lacking = space.and(*reaching, space.scope())?;
        if space.is_empty(lacking)? {
            let reason = if space.is_empty(*reaching)? { Obstacle::Infeasible } else { Obstacle::OutOfScope };
            return Ok(Some(Gap { reason: Some(reason), ..gap }));
        }
        for &products in covering {
            if space.meet(lacking, products)? {
                lacking = space.minus(lacking, products)?;
                if !self.each || space.is_empty(lacking)? {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Gap { when: Some(self.among_scope.of(space, lacking)?), ..gap }))
    }
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Covered => "covered",
            Self::Partial => "covered in part",
            Self::Untested => "no test",
            Self::OutOfScope => "only in other products",
        })
    }
}

impl fmt::Display for TracedTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)?;
        if self.is_conditional { write!(f, " [{}]", Readable::without_cases(&self.when)) } else { Ok(()) }
    }
}

impl RequirementCoverage {
    /// A line for each thing that has the id and is not covered, but for what other products have.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let missing =
            self.missing.iter().map(|gap| format!("missing: {gap}{}", where_uncovered(gap, &self.wording)));
        let infeasible = self.uncoverable.iter().filter(|gap| gap.reason == Some(Obstacle::Infeasible));
        missing.chain(infeasible.map(|gap| format!("no product can reach {gap}"))).collect()
    }

    /// The products in which `test` speaks for it, such as `every product`.
    pub(crate) fn products_of(&self, test: &TracedTest) -> String {
        self.wording.of(&test.when).products()
    }

    /// How many of `all` are covered, and how many the scope has.
    pub(crate) fn count(all: &[Self]) -> (usize, usize) {
        let count = |status| all.iter().filter(|requirement| requirement.status == status).count();
        (count(Tested::Covered), all.len() - count(Tested::OutOfScope))
    }

    /// The section of `coverage`. None is left out, since a requirement without a test must not go unseen.
    pub(in crate::suite) fn write_all(f: &mut fmt::Formatter<'_>, all: &[Self]) -> fmt::Result {
        if !all.is_empty() {
            let (covered, total) = Self::count(all);
            writeln!(f, "\nCovered: {} of {}.", grouped(covered), counted(total, "requirement"))?;
        }
        for requirement @ Self { id, status, tests, .. } in all {
            let by = if tests.is_empty() { String::new() } else { format!(" by {}", listed(tests, 6)) };
            write!(f, "  {id}: {status}{by}\n{}", first_lines("    ", requirement.gaps().into_iter()))?;
        }
        Ok(())
    }
}
