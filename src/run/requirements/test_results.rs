//! The results of tests as evidence on requirements.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Evidence, EvidenceKind, RequirementMatrix, Untested, badness};
use crate::run::Verdict;
use crate::suite::Names;
use crate::suite::requirements::{ProductRequirements, Standing, TestKey};

/// Gathers a matrix, one product at a time.
#[derive(Default)]
pub(in crate::run) struct TestResults {
    products: Vec<(String, Names)>,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    id: Arc<str>,
    evidence: Vec<Evidence>,
    /// By the id of a test: its position in `evidence`.
    positions: HashMap<Arc<str>, usize>,
    /// Each mark, and whether some product has it.
    marks: Vec<(Untested, bool)>,
}

impl TestResults {
    /// Adds a product, whose requirements are [like](ProductRequirements::is_like) those of the others.
    /// `verdict` gives the result of a test on it, if there is one.
    pub fn add(
        &mut self,
        name: String,
        features: Names,
        own: &ProductRequirements,
        verdict: impl Fn(&TestKey) -> Option<Verdict>,
    ) {
        let column = self.products.len();
        self.products.push((name, features));
        self.rows.resize_with(own.requirements.len(), Row::default);
        for (row, requirement) in self.rows.iter_mut().zip(&own.requirements) {
            row.id = requirement.id.clone();
            for test in requirement.tests.iter().filter_map(|&at| own.tests.get(at)) {
                row.evidence_of(test).results.push((column, verdict(test).unwrap_or(Verdict::NotRun)));
            }
            for test in requirement.other_tests.iter().filter_map(|&at| own.tests.get(at)) {
                row.evidence_of(test);
            }
            for (at, (item, standing)) in requirement.marks.iter().enumerate() {
                if at == row.marks.len() {
                    row.marks.push((Untested { item: item.clone(), products: Vec::new() }, false));
                }
                let (untested, is_present) = &mut row.marks[at];
                untested.products.extend((*standing == Standing::Missing).then_some(column));
                *is_present |= *standing != Standing::Absent;
            }
        }
    }

    pub fn finish(self) -> RequirementMatrix {
        let mut matrix = RequirementMatrix { products: self.products, rows: Vec::new() };
        for Row { id, evidence, marks, .. } in self.rows {
            let row = matrix.row(&id);
            row.evidence.extend(evidence);
            let gaps =
                marks.into_iter().filter(|(mark, is_present)| !is_present || !mark.products.is_empty());
            row.untested.extend(gaps.map(|(mark, _)| mark));
        }
        matrix
    }
}

impl Row {
    fn evidence_of(&mut self, test: &TestKey) -> &mut Evidence {
        let at = *self.positions.entry(test.id.clone()).or_insert(self.evidence.len());
        if at == self.evidence.len() {
            self.evidence.push(Evidence {
                kind: EvidenceKind::Test,
                id: test.id.clone(),
                results: Vec::new(),
            });
        }
        &mut self.evidence[at]
    }
}

/// The worst of the `verdicts` for each id.
pub(in crate::run) fn worst_by_id<'a>(
    verdicts: impl Iterator<Item = (&'a str, Verdict)>,
) -> HashMap<&'a str, Verdict> {
    let mut worst = HashMap::new();
    for (id, verdict) in verdicts {
        let known = worst.entry(id).or_insert(verdict);
        *known = std::cmp::max_by_key(*known, verdict, |&verdict| badness(verdict));
    }
    worst
}
