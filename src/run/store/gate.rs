//! The release gate. It passes a build only if nothing that is known speaks against it, and nothing
//! that is needed is unknown.

use hashbrown::{HashMap, HashSet};

use super::current_model::CurrentModel;
use super::evidence::{Evidence, PlannedNames, StoredProduct, StoredTest, decisive};
use super::index::Attempt;
use super::matrix::Basis;
use super::subject::Subjects;
use super::{Cell, Decision, Matrix, Objection, Store};
use crate::model::Model;
use crate::run::product::ProductModel;
use crate::run::{Verdict, Walk};
use crate::suite::procedure::Procedure;
use crate::suite::{Plan, Suite};
use crate::{Error, Limits, Result, Setting};

/// Decides whether a build may be released.
///
/// ```
/// use refam::run::{Gate, Objection, Store};
/// use refam::suite::{Ending, Planner, Step, Suite, Test};
///
/// let model = refam::formats::Reader::new().parse("door.fam", "initial s \n s -> s : knock")?;
/// let suite = Suite::new([Test::new([Step::new("knock")], Ending::Open)])?;
/// let plan = Planner::new(&model, &suite).plan(&refam::features::Scope::all())?;
/// let path = tempfile::NamedTempFile::new()?;
/// let store = Store::open(&path)?;
/// let decision = Gate::new(&plan, &model, &suite).decide(&store, "4f2a")?;
/// assert_eq!((decision.holds(), decision.objections), (None, vec![Objection::Missing(1)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gate<'a> {
    plan: &'a Plan,
    model: &'a Model,
    suite: &'a Suite,
    simulated: bool,
    allows_inconclusive: bool,
    allows_partial: bool,
    limits: Limits,
}

type TestsById<'a> = HashMap<&'a str, StoredTest<'a>>;

impl<'a> Gate<'a> {
    /// The gate of `plan`, which was made from `model` and `suite`.
    pub fn new(plan: &'a Plan, model: &'a Model, suite: &'a Suite) -> Self {
        Self {
            plan,
            model,
            suite,
            simulated: false,
            allows_inconclusive: false,
            allows_partial: false,
            limits: Limits::default(),
        }
    }

    /// Whether to judge the results from a simulator, and not the real ones.
    pub fn simulated(self, simulated: bool) -> Self {
        Self { simulated, ..self }
    }

    /// Whether to accept an inconclusive result of a test that a correct system may never pass.
    pub fn allow_inconclusive(self, allowed: bool) -> Self {
        Self { allows_inconclusive: allowed, ..self }
    }

    /// Whether to accept a plan that has just the runs that a change of the model makes necessary.
    pub fn allow_partial(self, allowed: bool) -> Self {
        Self { allows_partial: allowed, ..self }
    }

    /// Bounds the time and the states for following tests through the model.
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    /// Judges all that `store` has of `build`.
    ///
    /// # Errors
    /// If the plan was made from another model or suite, was edited, or is partial and that is not allowed,
    /// or if a limit is reached.
    pub fn decide(&self, store: &'a Store, build: &str) -> Result<Decision<'a>> {
        let (plan, index) = (self.plan, &store.index);
        plan.check_inputs(self.model, self.suite)?;
        if plan.is_partial() && !self.allows_partial {
            return Err(partial_plan());
        }
        if !plan.is_sealed {
            plan.check_pairs(self.model, self.suite, &self.limits)?;
        }
        let mut subjects = Subjects::new(self.model, &self.limits);
        let current = CurrentModel::new(self.model, plan.inputs.model.clone(), self.limits.clone());
        let evidence = Evidence { index, build: index.build(build, self.simulated), current: &current };
        let tests: TestsById =
            self.suite.tests().iter().map(|test| (&*test.id, evidence.test(test))).collect();
        let names = PlannedNames::new(plan);
        let products =
            plan.products.iter().map(|it| evidence.product(&names.stored_as(&it.name), &it.product));
        let products = Vec::from_iter(products);

        let mut matrix = Matrix::empty(index, Some(plan));
        matrix.add_planned(&evidence, &mut subjects, plan, &products, &tests);
        let walks = planned_walks(&evidence, plan, &products);
        matrix.add_unplanned(&evidence, &mut subjects, products, &tests);
        matrix.add_walks(walks, &tests);
        let choices = self.inconclusive_by_choice(&matrix, &tests)?;
        let objections = self.objections(&matrix, choices.len(), store.log.is_torn);
        let accepted = if self.allows_inconclusive { choices } else { Vec::new() };
        Ok(Decision {
            matrix,
            objections,
            accepted,
            set_aside: set_aside(&evidence),
            simulated: self.simulated,
            partial: plan.is_partial(),
        })
    }

    /// The test and the product of each inconclusive cell that a correct system could have left so.
    fn inconclusive_by_choice(
        &self,
        matrix: &Matrix<'a>,
        tests: &TestsById,
    ) -> Result<Vec<(&'a str, String)>> {
        let mut choices = Vec::new();
        let inconclusive =
            Vec::from_iter(matrix.cells.iter().filter(|it| it.verdict == Verdict::Inconclusive));
        for cells in inconclusive.chunk_by(|one, other| one.product == other.product) {
            let (name, features) = &matrix.products[cells[0].product];
            let product = self.model.features().product(features.iter())?;
            let mut product = ProductModel::new(self.model, &product, &self.limits)?;
            for cell in cells {
                let Some(test) = tests.get(matrix.tests[cell.test]).and_then(|stored| stored.test) else {
                    continue;
                };
                product.forget_if_large()?;
                let walker = &mut product.walker();
                // The model says nothing about an external test.
                if test.external.is_some() || Procedure::new(walker, test, true)?.leaves_choice(walker)? {
                    choices.push((matrix.tests[cell.test], name.clone()));
                }
            }
        }
        Ok(choices)
    }

    /// The gravest comes first. Of the inconclusive cells, `choices` could be a correct system's.
    fn objections(&self, matrix: &Matrix, choices: usize, is_torn: bool) -> Vec<Objection> {
        let tally = matrix.tally();
        let found = [
            (tally.failed > 0, Objection::Failed(tally.failed)),
            (tally.errors > 0, Objection::Errors(tally.errors)),
            (tally.not_run > 0, Objection::Missing(tally.not_run)),
            (tally.inconclusive > choices, Objection::Inconclusive(tally.inconclusive - choices)),
            (choices > 0 && !self.allows_inconclusive, Objection::Choice(choices)),
            (is_torn, Objection::TornRecord),
            (self.plan.has_gaps() && !self.plan.allows_gaps, Objection::Gaps),
            (matrix.cells.is_empty() && !self.plan.is_partial(), Objection::NothingPlanned),
        ];
        found.into_iter().filter_map(|(applies, objection)| applies.then_some(objection)).collect()
    }
}

fn partial_plan() -> Error {
    Error::input("the plan is partial: it has just the runs that a change of the model makes necessary")
        .with_help(format!(
            "give {} for a quick check; for a release, make a plan without {}",
            Setting::Partial,
            Setting::Since
        ))
}

/// The walk that a plan demands of one of its products.
struct PlannedWalk<'a> {
    product: usize,
    verdict: Verdict,
    basis: Basis<'a>,
}

/// The walks that `plan` demands of its `products`. A failure or an error counts whether or not its walk was
/// planned, so those are left to [`Matrix::add_unplanned`].
fn planned_walks<'a>(
    evidence: &Evidence<'a, '_>,
    plan: &Plan,
    products: &[StoredProduct],
) -> Vec<PlannedWalk<'a>> {
    let Some(steps) = plan.walk_steps.map(usize::from) else { return Vec::new() };
    let mut walks = Vec::new();
    for (product, (planned, stored)) in plan.products.iter().zip(products).enumerate() {
        if !plan.needs_build(planned) {
            continue;
        }
        let (verdict, basis) = match decisive(evidence.walks(stored, steps)) {
            Some(walk) if is_adverse(walk.verdict) => continue,
            Some(walk) if walk.verdict.is_answer() => (walk.verdict, Basis::Own(walk)),
            _ => (Verdict::NotRun, Basis::NoWalk { steps }),
        };
        walks.push(PlannedWalk { product, verdict, basis });
    }
    walks
}

fn is_adverse(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Failed | Verdict::Error)
}

/// The test and the product of each failure that no longer counts.
fn set_aside<'a>(evidence: &Evidence<'a, '_>) -> Vec<(&'a str, String)> {
    let index = evidence.index;
    let failures = index.attempts_in(evidence.build).filter(|attempt| attempt.verdict == Verdict::Failed);
    let pairs = failures
        .filter(|failure| evidence.is_set_aside(failure))
        .map(|failure| (&*index.test(failure).subject.id, index.run(failure).label()));
    std::collections::BTreeSet::from_iter(pairs).into_iter().collect()
}

impl<'a> Matrix<'a> {
    /// Adds a cell for each pair that `plan` demands. `products` are those of the plan.
    fn add_planned(
        &mut self,
        evidence: &Evidence<'a, '_>,
        subjects: &mut Subjects,
        plan: &'a Plan,
        products: &[StoredProduct],
        tests: &TestsById,
    ) {
        let by_name: HashMap<_, _> =
            plan.products.iter().map(|planned| &*planned.name).zip(products).collect();
        let mut rows = HashMap::new();
        self.cells.reserve(plan.runs() + plan.saved());
        for (product, (planned, stored)) in plan.products.iter().zip(products).enumerate() {
            self.products.push((planned.name.to_string(), planned.product.clone()));
            let skips = planned.reuse.iter().map(|skip| (&*skip.test, Some(&*skip.from)));
            for (id, from) in planned.run.iter().map(|id| (&**id, None)).chain(skips) {
                let (test, stored_test) = *rows.entry(id).or_insert_with(|| {
                    self.tests.push(id);
                    (self.tests.len() - 1, tests.get(id).copied().unwrap_or_default())
                });
                let (mut verdict, mut basis) = match evidence.deciding_attempt(subjects, stored, stored_test)
                {
                    Some(own) if own.verdict != Verdict::NotRun => (own.verdict, Basis::Own(own)),
                    _ => (Verdict::NotRun, Basis::Nothing),
                };
                if matches!(verdict, Verdict::NotRun | Verdict::Inconclusive)
                    && let Some(from) = from
                    && let Some(origin) = by_name.get(from)
                {
                    match evidence.reuse(subjects, plan, stored, origin, stored_test) {
                        Ok(pass) => (verdict, basis) = (Verdict::Reused, Basis::Reused { pass, skip: None }),
                        Err(reason) if verdict == Verdict::NotRun => {
                            basis = Basis::NotReused { reason, from }
                        }
                        Err(_) => {}
                    }
                }
                self.cells.push(Cell { test, product, verdict, basis });
            }
        }
    }

    /// Adds a cell for each of `walks`, in the row that all walks share.
    fn add_walks(&mut self, walks: Vec<PlannedWalk<'a>>, tests: &TestsById) {
        if walks.is_empty() {
            return;
        }
        // A test of the suite may have the walks' id, and its row is not theirs.
        let row = self.tests.iter().position(|&id| id == Walk::ID).filter(|_| !tests.contains_key(Walk::ID));
        let test = row.unwrap_or_else(|| {
            self.tests.push(Walk::ID);
            self.tests.len() - 1
        });
        for PlannedWalk { product, verdict, basis } in walks {
            self.cells.push(Cell { test, product, verdict, basis });
        }
    }

    /// Adds each failure and each error that counts and has no cell yet: those of walks, of imports, and
    /// of tests or products that are not planned. `products` are those that the matrix has.
    fn add_unplanned(
        &mut self,
        evidence: &Evidence<'a, '_>,
        subjects: &mut Subjects,
        mut products: Vec<StoredProduct>,
        tests: &TestsById,
    ) {
        let index = evidence.index;
        let in_suite: HashSet<_> = tests.values().filter_map(|stored_test| stored_test.content).collect();
        let has_lapsed = |attempt: &Attempt| {
            let test = index.test(attempt);
            attempt.verdict == Verdict::Error
                && test.subject.kind.is_test()
                && !in_suite.contains(&test.content)
        };
        let mut position_of_system = HashMap::new();
        for (at, stored) in products.iter().enumerate() {
            position_of_system.extend(stored.systems.iter().map(|&system| (system, at)));
        }
        let mut rows: HashMap<_, _> = self.tests.iter().copied().zip(0..).collect();
        let shown = self.cells.iter().filter(|cell| is_adverse(cell.verdict));
        let mut seen: HashSet<_> =
            shown.map(|cell| (cell.product, tests[self.tests[cell.test]].content)).collect();

        // The matrix column of each of `products`. One that is not planned gets one with its first cell.
        let mut columns: HashMap<usize, usize> = (0..products.len()).map(|at| (at, at)).collect();
        for attempt in index.attempts_in(evidence.build).filter(|attempt| is_adverse(attempt.verdict)) {
            let run = index.run(attempt);
            let at = *position_of_system.entry(run.system).or_insert_with(|| {
                products.push(evidence.product(&[run.header.own_name()], &run.header.product));
                products.len() - 1
            });
            let stored_test =
                StoredTest { content: Some(index.test(attempt).content), ..StoredTest::default() };
            if !seen.insert((at, stored_test.content)) {
                continue;
            }
            let deciding = evidence.deciding_attempt(subjects, &products[at], stored_test);
            let Some(found) = deciding.filter(|it| is_adverse(it.verdict) && !has_lapsed(it)) else {
                continue;
            };
            let test = *rows.entry(&index.test(found).subject.id).or_insert_with_key(|&id| {
                self.tests.push(id);
                self.tests.len() - 1
            });
            let product = *columns.entry(at).or_insert_with(|| {
                self.products.push((run.label(), run.header.product.clone()));
                self.products.len() - 1
            });
            self.cells.push(Cell { test, product, verdict: found.verdict, basis: Basis::Own(found) });
        }
    }
}
