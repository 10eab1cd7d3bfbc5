//! The release gate: every pair that a plan demands, and every other failure.

use hashbrown::{HashMap, HashSet};

use super::evidence::{Evidence, Key, twins};
use super::index::Index;
use super::matrix::Basis;
use super::subject::Subjects;
use super::{Cell, Matrix, Store};
use crate::Result;
use crate::model::Model;
use crate::run::Verdict;
use crate::suite::{Plan, Suite};

/// The tests of the plan's suite, by id.
type Keys<'a> = HashMap<&'a str, Key<'a>>;

impl Store {
    /// Every pair of test and product that `plan` demands of `build`, and any other failure of the
    /// build against the plan's model. The build may be released if the tally holds.
    ///
    /// With the plan's `inputs`, results from before a change of the model or the suite count
    /// where the change does not touch them.
    ///
    /// # Errors
    /// If the `inputs` are not those that the plan was made from.
    pub fn gate<'a>(
        &'a self,
        plan: &'a Plan,
        inputs: Option<(&'a Model, &'a Suite)>,
        build: &str,
        simulated: bool,
    ) -> Result<Matrix<'a>> {
        inputs.map_or(Ok(()), |(model, suite)| plan.check_inputs(model, suite))?;
        let (index, subjects) = (&self.index, inputs.map(|inputs| Subjects::new(inputs.0)));
        let world = index.world(build, simulated);
        let evidence =
            Evidence { index, world, model_digest: &plan.inputs.model, subjects: subjects.as_ref() };
        let keys = match inputs {
            Some((_, suite)) => suite.tests().iter().map(|test| (&*test.id, evidence.key(test))).collect(),
            None => recorded_keys(index, &plan.inputs.suite),
        };
        let mut matrix = Matrix::empty(index, Some(plan));
        matrix.add_planned(&evidence, plan, &keys);
        matrix.add_other_failures(&evidence, &keys);
        Ok(matrix)
    }
}

/// The tests of the suite with this digest, as far as runs of it tell.
fn recorded_keys<'a>(index: &'a Index, suite: &str) -> Keys<'a> {
    let of_suite: Vec<_> = index.runs.iter().map(|run| run.about.suite == suite).collect();
    let mut is_used = vec![false; index.tests.len()];
    index.attempts.iter().for_each(|attempt| is_used[attempt.test] |= of_suite[attempt.run]);
    let used = index.tests.iter().zip(is_used).filter(|entry| entry.1);
    used.map(|(test, _)| (&*test.subject.id, Key { content: Some(test.content), test: None })).collect()
}

impl<'a> Matrix<'a> {
    fn add_planned(&mut self, evidence: &Evidence<'a, '_>, plan: &'a Plan, keys: &Keys) {
        let (twins, mut sites, mut rows) = (twins(plan), HashMap::new(), HashMap::new());
        for planned in &plan.products {
            let is_unique = !twins.contains(&*planned.name);
            sites.insert(&*planned.name, evidence.site(Some(&planned.name), &planned.product, is_unique));
        }
        self.cells.reserve(plan.runs() + plan.saved());
        for (product, planned) in plan.products.iter().enumerate() {
            self.products.push((planned.name.to_string(), planned.product.clone()));
            let site = &sites[&*planned.name];
            let skips = planned.reuse.iter().map(|skip| (&*skip.test, Some(&*skip.from)));
            for (id, from) in planned.run.iter().map(|id| (&**id, None)).chain(skips) {
                let (test, key) = *rows.entry(id).or_insert_with(|| {
                    self.tests.push(id);
                    (self.tests.len() - 1, keys.get(id).copied().unwrap_or(Key { content: None, test: None }))
                });
                let own = evidence.standing(site, key).filter(|attempt| attempt.verdict != Verdict::NotRun);
                let is_final = own.is_some_and(|it| matches!(it.verdict, Verdict::Passed | Verdict::Failed));
                let origin = from.filter(|_| !is_final).and_then(|from| Some((from, sites.get(from)?)));
                let reuse = origin.map(|(from, origin)| (from, evidence.reuse(plan, site, origin, key)));
                let (verdict, basis) = match (own, reuse) {
                    (_, Some((_, Ok(pass)))) => (Verdict::Reused, Basis::Pass(pass, None)),
                    (Some(own), _) => (own.verdict, Basis::Own(own)),
                    (None, Some((from, Err(denial)))) => (Verdict::NotRun, Basis::Denied(denial, from)),
                    (None, None) => (Verdict::NotRun, Basis::Nothing),
                };
                self.cells.push(Cell { test, product, verdict, basis });
            }
        }
    }

    /// Adds what failed in a random walk, or on a product that is not planned.
    fn add_other_failures(&mut self, evidence: &Evidence<'a, '_>, keys: &Keys) {
        let index = evidence.index;
        let pair = |attempt| (index.run(attempt).target, index.test(attempt).content);
        let failed = self.cells.iter().filter(|cell| cell.verdict == Verdict::Failed);
        let mut seen: HashSet<_> = failed
            .filter_map(|cell| if let Basis::Own(it) = cell.basis { Some(pair(it)) } else { None })
            .collect();
        let tests: HashMap<_, _> = keys.values().map(|key| (key.content, key.test)).collect();
        let mut rows: HashMap<_, _> = self.tests.iter().copied().zip(0..).collect();
        let mut columns: HashMap<_, _> = self.products.iter().cloned().zip(0..).collect();
        let mut sites = HashMap::new();
        for attempt in index.attempts_in(evidence.world) {
            if attempt.verdict != Verdict::Failed || !seen.insert(pair(attempt)) {
                continue;
            }
            let (run, content) = (index.run(attempt), Some(index.test(attempt).content));
            let site = (sites.entry(run.target))
                .or_insert_with(|| evidence.site(run.about.name.as_deref(), &run.about.product, false));
            let key = Key { content, test: tests.get(&content).copied().flatten() };
            let Some(failure) = evidence.standing(site, key).filter(|it| it.verdict == Verdict::Failed)
            else {
                self.outdated += 1;
                continue;
            };
            let test = position(&mut self.tests, &mut rows, &index.test(failure).subject.id);
            let product =
                position(&mut self.products, &mut columns, (run.label(), run.about.product.clone()));
            self.cells.push(Cell { test, product, verdict: Verdict::Failed, basis: Basis::Own(failure) });
        }
    }
}

/// Where `item` is among `items`, to which it is added if `positions` lacks it.
fn position<T: Clone + Eq + std::hash::Hash>(
    items: &mut Vec<T>,
    positions: &mut HashMap<T, usize>,
    item: T,
) -> usize {
    *positions.entry(item).or_insert_with_key(|item| {
        items.push(item.clone());
        items.len() - 1
    })
}
