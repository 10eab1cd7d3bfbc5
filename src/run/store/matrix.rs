//! Tests by products for one build: as recorded, or as a plan demands them.

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashMap;

use super::Store;
use super::evidence::{NoReuse, decisive, differences, origin};
use super::index::{Attempt, Index, Numbering};
use crate::run::{Origin, Outcome, Tally, Verdict};
use crate::suite::{Names, Plan};
use crate::text::{counted, listed};

/// The result of one test on one product.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    /// The test's position in [`Matrix::tests`].
    pub test: usize,
    /// The product's position in [`Matrix::products`].
    pub product: usize,
    /// A failure outweighs any number of passes.
    pub verdict: Verdict,
    pub(super) basis: Basis<'a>,
}

/// What the verdict of a cell rests on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Basis<'a> {
    Nothing,
    Own(&'a Attempt),
    /// A cell that is not from a plan also has the record of the skip.
    Reused {
        pass: &'a Attempt,
        skip: Option<&'a Attempt>,
    },
    /// The plan demands a walk of so many `steps`, and there is none.
    NoWalk {
        steps: usize,
    },
    /// It was to be reused `from` another product.
    NotReused {
        reason: NoReuse<'a>,
        from: &'a str,
    },
}

/// The results of one build, by test and product.
#[derive(Debug)]
pub struct Matrix<'a> {
    index: &'a Index,
    plan: Option<&'a Plan>,
    pub(super) tests: Vec<&'a str>,
    pub(super) products: Vec<(String, Names)>,
    /// The system of each product, unless the matrix is a plan's.
    pub(super) systems: Vec<usize>,
    pub(super) cells: Vec<Cell<'a>>,
    /// In which features a product differs from a system whose pass it reuses.
    differences: RefCell<HashMap<(usize, usize), Names>>,
}

impl Store {
    /// All that is recorded for `build`, among the real results or among the simulated ones.
    pub fn matrix(&self, build: &str, simulated: bool) -> Matrix<'_> {
        let index = &self.index;
        let attempts = index.attempts_in(index.build(build, simulated)).filter(|it| !is_replaced(index, it));
        let mut newest = vec![None; index.tests.len()];
        for attempt in attempts.clone() {
            newest[index.test(attempt).content] = Some(attempt);
        }
        let mut matrix = Matrix::empty(index, None);
        let (mut rows, mut columns, mut places) = (Numbering::default(), Numbering::default(), Vec::new());
        for attempt in attempts {
            let (run, content) = (index.run(attempt), index.test(attempt).content);
            // Within one suite, another id is another test. In an older suite it is an older name.
            let id = match newest[content] {
                Some(newest) if index.run(newest).header.suite != run.header.suite => {
                    &*index.test(newest).subject.id
                }
                _ => &*index.test(attempt).subject.id,
            };
            let (row, column) = (rows.add((content, id)), columns.add(run.system));
            if row == matrix.tests.len() {
                matrix.tests.push(id);
            }
            if column == matrix.products.len() {
                matrix.products.push((run.label(), run.header.product.clone()));
                matrix.systems.push(run.system);
            }
            // A product goes by its number in the latest plan.
            if run.header.numbered
                && let Some(number) = &run.header.name
            {
                matrix.products[column].0.clone_from(number);
            }
            places.push(((column, row), attempt));
        }
        places.sort_by_key(|entry| entry.0);
        matrix.cells.extend(places.chunk_by(|a, b| a.0 == b.0).map(|attempts| {
            let ((product, test), latest) = attempts[attempts.len() - 1];
            let (verdict, basis) = recorded(index, latest);
            Cell { test, product, verdict, basis }
        }));
        matrix
    }
}

fn is_replaced(index: &Index, attempt: &Attempt) -> bool {
    attempt.verdict == Verdict::Error && index.is_replaced(attempt, &[index.run(attempt).system])
}

/// What decides about the test and product of the `latest` attempt. Only the gate has the model, and
/// can set a failure aside; other results count if they met the same part of the model as the latest.
fn recorded<'a>(index: &'a Index, latest: &'a Attempt) -> (Verdict, Basis<'a>) {
    let (run, test) = (index.run(latest), index.test(latest));
    let counts = |attempt: &&Attempt| match attempt.verdict {
        Verdict::Failed | Verdict::Error => !is_replaced(index, attempt),
        _ => index.test(attempt).subject.model == test.subject.model,
    };
    let attempt = decisive(index.history(run.system, test.content).filter(counts)).unwrap_or(latest);
    let Some(from) = attempt.origin else { return (attempt.verdict, Basis::Own(attempt)) };
    let mut there = index.history(index.runs[from].system, test.content);
    let pass = there.find(|it| it.run == from && it.verdict == Verdict::Passed);
    let not_reused = |reason| (Verdict::NotRun, Basis::NotReused { reason, from: &index.runs[from].id });
    match (index.failures(run.build, test.content).next(), pass) {
        (Some(failure), _) => not_reused(NoReuse::FailedSomewhere(failure)),
        (None, Some(pass)) => (Verdict::Reused, Basis::Reused { pass, skip: Some(attempt) }),
        (None, None) => not_reused(NoReuse::NoPass),
    }
}

impl<'a> Matrix<'a> {
    pub(super) fn empty(index: &'a Index, plan: Option<&'a Plan>) -> Self {
        Self {
            index,
            plan,
            tests: Vec::new(),
            products: Vec::new(),
            systems: Vec::new(),
            cells: Vec::new(),
            differences: RefCell::default(),
        }
    }

    /// The ids of the tests.
    pub fn tests(&self) -> &[&'a str] {
        &self.tests
    }

    /// Each product's name, or its features in braces if it has none, and its selected features.
    pub fn products(&self) -> &[(String, Names)] {
        &self.products
    }

    /// The pairs that have a result, or that the plan demands.
    pub fn cells(&self) -> &[Cell<'a>] {
        &self.cells
    }

    /// How many cells have each verdict.
    pub fn tally(&self) -> Tally {
        self.cells.iter().map(|cell| cell.verdict).collect()
    }

    /// A cell's verdict with its reasons. For a skip, the message says all that it rests on.
    pub fn explain(&self, cell: &Cell) -> Outcome {
        let (index, id) = (self.index, self.tests[cell.test].into());
        let (message, origin) = match cell.basis {
            Basis::Nothing => (Some("this build has no result for it".into()), None),
            Basis::NoWalk { steps } => {
                (Some(format!("this build has no walk of {} or more", counted(steps, "step"))), None)
            }
            Basis::Own(attempt) => (attempt.message.as_deref().map(String::from), None),
            Basis::NotReused { reason, from } => (Some(reason.explain(index, from)), None),
            Basis::Reused { pass, skip } => {
                let (sensitive, hypothesis) = match (skip.map(|skip| &index.run(skip).header), self.plan) {
                    (Some(header), _) => (&header.sensitive, &header.hypothesis),
                    (None, Some(plan)) => (&plan.sensitive, &plan.hypothesis),
                    (None, None) => (&Names::default(), &None),
                };
                let (run, mut known) = (index.run(pass), self.differences.borrow_mut());
                let differs = (known.entry((cell.product, run.system)))
                    .or_insert_with(|| differences(&self.products[cell.product].1, &run.header.product));
                let origin = origin(index, pass, run.label().into(), differs.clone(), sensitive);
                (Some(explain_reuse(index, pass, &origin, hypothesis.as_deref())), Some(origin))
            }
        };
        Outcome { origin, ..Outcome::new(&id, cell.verdict, message) }
    }
}

fn explain_reuse(index: &Index, pass: &Attempt, origin: &Origin, hypothesis: Option<&str>) -> String {
    let names =
        |names: &[Arc<str>]| if names.is_empty() { "no feature".into() } else { listed(names, usize::MAX) };
    format!(
        "it passed on {}\nrun:        {} at {}, from `{}`\nfootprint:  {}\ndiffers in: {}\nhypothesis: {}",
        origin.from,
        origin.run,
        pass.time,
        index.run(pass).header.source,
        names(&origin.footprint),
        names(&origin.differs),
        hypothesis.unwrap_or("none is recorded"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recorded_skip_counts_only_beside_the_pass_that_it_names() {
        let fixture = include_str!("../../../tests/fixtures/results-1.jsonl");
        for (own, expected) in [("\"passed\"", Verdict::Reused), ("\"error\"", Verdict::NotRun)] {
            let mut index = Index::default();
            fixture.replace("\"passed\"", own).lines().skip(1).for_each(|line| index.add(line).unwrap());
            let skip = index.attempts.iter().find(|attempt| attempt.verdict == Verdict::Reused).unwrap();
            assert_eq!(recorded(&index, skip).0, expected);
        }
    }
}
