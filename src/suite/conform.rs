//! Refinement up to a suite: each of its tests that one side shows, the other shows too
//! (Lochau, slide 13).

use super::case::QUIESCENCE;
use super::script::Script;
use super::symbolic::{Walker, allowed};
use super::view::View;
use super::{Ending, Suite, Test};
use crate::features::{Product, Scope, Set, Space};
use crate::model::{Action, Model};
use crate::refine::family::{Family, ends_search};
use crate::refine::{
    Check, Compare, Comparison, Counterexample, Evidence, Failing, FamilyVerdict, Relation, Semantics,
};
use crate::{Error, Inconclusive, Result, Setting, Warning};

/// The relation whose observations tests are, unless they observe quiescence.
const RELATION: Relation = Relation::WeakReady;

impl Suite {
    /// Runs `check` up to this suite: a product fails if the implementation shows one of the tests
    /// and the specification does not. The check's relation plays no part.
    ///
    /// ```
    /// use refam::formats::{Reader, parse_suite};
    ///
    /// let specification = Reader::new().model("models/vending.fam")?;
    /// let implementation = Reader::new().model("models/vending-faulty.fam")?;
    /// let text = r#"{"tests": [{"id": "t1", "trace": ["card", "cancel"], "refuses": ["refund"]}]}"#;
    /// let check = refam::refine::Check::new(&implementation, &specification);
    /// let verdict = parse_suite("suite.json", text)?.check(&check)?;
    /// assert_eq!(verdict.failing_when.to_string(), "!Coin & Cancel");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a test names something that both models lack, the scope is empty, or a limit is reached
    /// before a failure is found. Also with the limit `no-tests`, if neither model shows any test.
    pub fn check(&self, check: &Check) -> Result<FamilyVerdict> {
        self.check_names(&check.models)?;
        let mut family = Family::naming(check, &Vec::from_iter(self.restrictions()))?;
        let space = &mut family.space;
        let walkers = [
            Walker::new(check.models[0], space, &check.limits)?,
            Walker::new(check.models[1], space, &check.limits)?,
        ];
        // Whether the implementation shows some test, and whether either side does.
        let (mut failing, mut some_shown, mut some_apply) = (Set::FALSE, false, false);
        let outcome = self.traced().try_for_each(|test| {
            if failing == Set::FALSE { check.limits.check() } else { check.limits.check_reserve() }?;
            let own = walkers[0].applies(space, test, family.pairs)?;
            let other =
                walkers[1].applies(space, test, if check.equivalence { family.pairs } else { own })?;
            let disagreeing = space.bdd.choice(own, !other, other)?;
            failing = space.or(failing, disagreeing)?;
            some_shown = some_shown || !space.is_empty(own)?;
            if !some_apply {
                let specified = walkers[1].applies(space, test, family.pairs)?;
                some_apply = some_shown || !space.is_empty(specified)?;
            }
            Ok(())
        });
        let failing = match outcome {
            Err(error) if !ends_search(&error) => return Err(error),
            outcome => Failing { products: failing, limit: outcome.err() },
        };
        let mut verdict = family.verdict_by(RELATION, failing, check.counterexamples, |_, products| {
            let views = [0, 1].map(|side| View::of(check.models[side], products[side]));
            let is_allowed = |test: &&Test| {
                let has = |name: &str| products.iter().any(|product| product.has(name));
                test.only_when.as_ref().is_none_or(|only| only.evaluate(&has))
            };
            let refuting = |test: &Test| {
                let reversed = check.equivalence.then(|| refutation(test, &views[1], &views[0])).flatten();
                refutation(test, &views[0], &views[1])
                    .or(reversed.map(|found| Counterexample { reversed: true, ..found }))
            };
            let found =
                self.traced().filter(is_allowed).filter_map(refuting).min_by_key(|found| found.trace.len());
            Ok(found.map(|found| found.on(check.models, products)))
        })?;
        if verdict.holds && !some_apply {
            return Err(self.nothing_to_check());
        }
        if verdict.holds {
            check.require_same_text_on_traces()?;
        }
        if verdict.holds && !some_shown {
            let message = format!(
                "the implementation shows none of the tests, which only {} holds against it",
                Setting::Equivalence
            );
            verdict.warnings.push(Warning::new(message));
        }
        Ok(FamilyVerdict { up_to: Some(self.traced().count()), ..verdict })
    }

    /// Runs `compare` up to this suite: it fails if the left configuration shows one of the tests
    /// and the right one does not. A test's `only_when` must hold in some product on the left.
    ///
    /// # Errors
    /// If a test names something that the model lacks, a configuration has no product, or a limit is reached.
    /// Also with the limit `no-tests`, if no test applies to a product of either configuration.
    pub fn compare(&self, compare: &Compare) -> Result<Comparison> {
        let Compare { model, configurations, semantics, limits, .. } = compare;
        self.check_names(&[model])?;
        let reading = |side: usize| View::reading(model, &configurations[side], *semantics, limits);
        let (left, right) = (reading(0)?, reading(1)?);
        let named = model.guards().iter().chain(configurations).chain(self.restrictions());
        let mut space = Space::new(model.features(), &Scope::all(), named, limits)?;
        let walker = Walker::new(model, &mut space, limits)?;
        let sides = [space.of(&configurations[0])?, space.of(&configurations[1])?];
        let mut tests: Vec<_> = self.traced().collect();
        tests.sort_by_key(|test| test.trace.len());
        let (mut found, mut some_apply) = (None, false);
        for test in &tests {
            limits.check()?;
            let products = allowed(&mut space, test, sides[0])?;
            found = match semantics {
                _ if space.is_empty(products)? => None,
                Semantics::Fm => in_some_product(&walker, &mut space, test, [products, sides[1]])?,
                _ => refutation(test, &left, &right),
            };
            if found.is_some() {
                break;
            }
            if !some_apply {
                let either = space.or(sides[0], sides[1])?;
                let applying = walker.applies(&mut space, test, either)?;
                some_apply = !space.is_empty(applying)?;
            }
        }
        if found.is_none() && !some_apply {
            return Err(self.nothing_to_check());
        }
        Ok(Comparison {
            relation: RELATION,
            semantics: *semantics,
            up_to: Some(tests.len()),
            holds: found.is_none(),
            counterexamples: Vec::from_iter(
                found.map(|found| Counterexample { sides: Counterexample::COMPARED, ..found }),
            ),
            warnings: Vec::new(),
        })
    }

    /// Why there is no verdict when neither side shows a test: any two models would have passed.
    fn nothing_to_check(&self) -> Error {
        let message = match self.traced().next() {
            None if self.tests().is_empty() => "the suite has no tests",
            None => "the suite has no test with a trace",
            Some(_) => "no test of the suite applies to either side, in the chosen products",
        };
        Error::inconclusive(Inconclusive::NoTests, format!("{message}, so nothing was checked"))
            .with_help("derive tests with `refam tests`, or drop --suite to check a relation")
    }

    /// The tests that a model can show.
    fn traced(&self) -> impl Iterator<Item = &Test> {
        self.tests().iter().filter(|test| test.external.is_none())
    }
}

/// The test as a counterexample, if some product of the first set shows it and none of the second.
fn in_some_product(
    walker: &Walker,
    space: &mut Space,
    test: &Test,
    sides: [Set; 2],
) -> Result<Option<Counterexample>> {
    let script = Script::new(test, walker.model);
    let [own, other] = sides.map(|side| walker.condition(space, &script, side));
    if !space.is_empty(other?)? {
        return Ok(None);
    }
    let product: Option<Product> = space.pick(own?)?;
    let mut reached = Vec::new();
    walker
        .walk(space, &script, sides[1], |layer| reached.push(layer.iter().map(|entry| entry.1).collect()))?;
    let mut steps = 0;
    for sets in reached.into_iter().skip(1) {
        let somewhere = space.bdd.any(sets)?;
        steps += usize::from(!space.is_empty(somewhere)?);
    }
    Ok(product.map(|product| Counterexample { product: Some(product), ..counterexample(test, steps) }))
}

/// The test as a counterexample, if `own` shows it and `other` does not.
fn refutation(test: &Test, own: &View, other: &View) -> Option<Counterexample> {
    let (mut steps, script) = (0, |model: &Model| Script::new(test, model));
    let refutes = own.shows(&script(own.model)) && !other.walk(&script(other.model), |done, _| steps = done);
    refutes.then(|| counterexample(test, steps))
}

/// As much of the test as it takes, if the other side can follow so many of its `steps`.
fn counterexample(test: &Test, steps: usize) -> Counterexample {
    let trace: Vec<_> = test.trace.iter().take(steps + 1).map(|step| Action::new(step.label())).collect();
    let evidence = match &test.ending {
        Ending::Refuses(actions) if steps == test.trace.len() => Evidence::Refusal(actions.clone()),
        Ending::Ready(actions) if steps == test.trace.len() => Evidence::Ready(actions.clone()),
        _ => Evidence::Trace,
    };
    let relation =
        if trace.iter().any(|action| action.label() == QUIESCENCE) { Relation::Ioco } else { RELATION };
    Counterexample { test: Some(test.id.clone()), ..Counterexample::new(relation, trace, evidence) }
}
