//! A suite, and binding it to a model.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Test;
use super::case::QUIESCENCE;
use super::conditions::Conditions;
use super::digest::Digest;
use super::requirements::Tracer;
use super::script::Script;
use crate::features::{Expr, Readable, Scope, Space};
use crate::model::walker::FamilyExplorer;
use crate::model::{Action, ActionKind, Model};
use crate::text::{listed, nearest};
use crate::{Error, Limits, Location, Result, Setting, Warning};

/// `overrides` is the [`Model::overrides_clause`] of the suite's model.
fn advice_to_prune(overrides: &str) -> String {
    format!(
        "if the model has changed, {}{overrides} keeps just what is derived from it now",
        Setting::PruneSuite
    )
}

/// What to do about a name that none of `models` has.
fn advice_on_unknown_name(models: &[&Model]) -> String {
    let advice = advice_to_prune(&models.last().map(|model| model.overrides_clause()).unwrap_or_default());
    if models.iter().all(|model| model.constants.is_empty()) {
        return advice;
    }
    format!("{advice}\n  if the suite was derived with other constants, give those with {}", Setting::Const)
}

/// Tests with distinct ids.
///
/// ```
/// use refam::suite::{Ending, Step, Suite, Test};
///
/// let text = "features Tea \n initial idle \n idle -> idle : tea [Tea]";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// let suite = Suite::new([Test::new([Step::new("tea")], Ending::Open)])?;
/// let suite = suite.bind(&model, &refam::Limits::default())?;
/// assert_eq!(suite.tests()[0].when, Some("Tea".parse()?));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub(super) tests: Vec<Test>,
    pub(crate) warnings: Vec<Warning>,
    /// The ids of the tests that apply to no valid product of the model that the suite was bound to.
    obsolete: HashSet<Arc<str>>,
    /// The ids of the requirements that this model names.
    pub(super) modelled_requirements: Vec<String>,
    /// Its [`Model::overrides_clause`].
    overrides: String,
}

/// Which of the conditions that are out of date binding writes anew.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rewrite {
    All,
    Narrowed,
}

impl Suite {
    /// A suite of these tests, in this order.
    ///
    /// # Errors
    /// If an id repeats, or a test names `tau`.
    pub fn new(tests: impl IntoIterator<Item = Test>) -> Result<Self> {
        let tests = Vec::from_iter(tests);
        let mut ids = HashSet::new();
        for test in &tests {
            let error = if !ids.insert(test.id.clone()) {
                Error::input(format!("the id `{}` is used twice", test.id))
                    .with_help("give each test an id of its own")
            } else if test.actions().any(|action| action.kind() == ActionKind::Internal) {
                Error::input(format!("test `{}` names `tau`, which nobody can see", test.id))
                    .with_help("leave it out: internal steps may come anywhere in a test")
            } else {
                continue;
            };
            return Err(error.at(test.place()));
        }
        Ok(Self { tests, ..Self::default() })
    }

    /// The tests, in order.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// What reading and binding the suite had to say.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The steps of all traces, and one more for the reset before each test.
    pub fn steps(&self) -> usize {
        self.tests.iter().map(|test| test.trace.len() + 1).sum()
    }

    /// The SHA-256 of all that decides which tests run where. Names, tags and `when` play no part.
    pub fn digest(&self) -> String {
        let mut digest = Digest::default();
        for test in &self.tests {
            digest.texts([&*test.id, &test.digest()]);
            digest.texts(test.only_when.iter().map(Expr::to_string));
            digest.number(test.reuse.into());
        }
        digest.finish()
    }

    /// The suite with each test's `when` and inherited requirements recomputed from `model`, and a warning for each test that
    /// applies to fewer products than it said, or to none.
    ///
    /// # Errors
    /// If a test names an action or a feature that `model` lacks, or a limit is reached.
    pub fn bind(self, model: &Model, limits: &Limits) -> Result<Self> {
        self.bind_with(model, Rewrite::All, limits)
    }

    /// As [`Suite::bind`], for work that has no use for the tests' `when`. Writing conditions is most of
    /// the cost of binding, so a `when` that is missing or has widened is left out.
    ///
    /// # Errors
    /// As [`Suite::bind`].
    pub fn bind_without_conditions(self, model: &Model, limits: &Limits) -> Result<Self> {
        self.bind_with(model, Rewrite::Narrowed, limits)
    }

    fn bind_with(mut self, model: &Model, rewrite: Rewrite, limits: &Limits) -> Result<Self> {
        self.check_names(&[model])?;
        let stated = self.tests.iter().flat_map(|test| test.when.iter().chain(&test.only_when));
        let named = model.conditions().iter().chain(stated);
        let mut space = Space::new(model.features(), &Scope::all(), named, limits)?;
        let mut family = FamilyExplorer::new(model, &mut space, limits)?;
        let (valid, mut conditions) = (space.valid(), Conditions::among(space.valid()));
        let tracer = Tracer::on_demand(&mut family, &mut space)?;
        (self.modelled_requirements, self.overrides) = (tracer.ids(), model.overrides_clause());
        for test in &mut self.tests {
            let script = Script::compile(test, &mut family.explorer);
            let shown = family.walker(&mut space).condition(&script, valid)?;
            let stated = test.when.as_ref().map(|when| space.of(when)).transpose()?;
            let has_narrowed = stated.map_or(Ok(false), |stated| space.meet(stated, !shown))?;
            let wider = if has_narrowed { test.when.clone() } else { None };
            if stated != Some(shown) && test.external.is_none() {
                let is_wanted = rewrite == Rewrite::All || has_narrowed;
                test.when = if is_wanted { Some(conditions.of(&mut space, shown)?) } else { None };
            }
            let applying = test.allowed_among(&mut space, shown)?;
            tracer.hand_down(&mut family, &mut space, test, applying)?;
            let change = if space.is_empty(applying)? {
                self.obsolete.insert(test.id.clone());
                "applies to no product".to_owned()
            } else if let Some((before, now)) = wider.zip(test.when.as_ref()) {
                match [&before, now].map(Readable::without_cases) {
                    [Readable::TooLong { .. }, _] | [_, Readable::TooLong { .. }] => {
                        "has narrowed".to_owned()
                    }
                    _ => format!("has narrowed from `{before}` to `{now}`"),
                }
            } else {
                continue;
            };
            self.warnings.push(Warning::new(format!("test `{}` {change}", test.id)).at(test.place()));
        }
        Ok(self)
    }

    /// Whether this test of a bound suite applies to no valid product.
    pub(super) fn is_obsolete(&self, test: &Test) -> bool {
        self.obsolete.contains(&test.id)
    }

    /// Fails if one of these tests of a bound suite applies to no valid product. It would never
    /// run, and the others would pass as if all had.
    pub(crate) fn require_applicable<'t>(&self, tests: impl IntoIterator<Item = &'t Test>) -> Result<()> {
        let obsolete = Vec::from_iter(tests.into_iter().filter(|test| self.is_obsolete(test)));
        let Some(first) = obsolete.first() else { return Ok(()) };
        let ids = listed(obsolete.iter().map(|test| format!("`{}`", test.id)), 8);
        Err(Error::input(format!("no valid product is left to run {ids}"))
            .with_help(format!("mend the test or its `only_when`; {}", advice_to_prune(&self.overrides)))
            .at(first.place()))
    }

    /// Fails unless one of `models` has each action and each feature that the suite names.
    pub(crate) fn check_names(&self, models: &[&Model]) -> Result<()> {
        models.iter().try_for_each(|model| check_reserved(model))?;
        self.tests.iter().try_for_each(|test| {
            check_actions(test, models)?;
            let names = test.when.iter().chain(&test.only_when).flat_map(Expr::features);
            let mut unknown =
                names.filter(|name| models.iter().all(|model| model.features().id(name).is_none()));
            let error = unknown.next().and_then(|name| models.first()?.features().resolve(name).err());
            let advise = |error: Error| {
                let advice = advice_on_unknown_name(models);
                let help = error.help().map_or(advice.clone(), |help| format!("{help}\n  {advice}"));
                error.with_help(help)
            };
            error.map_or(Ok(()), |error| Err(advise(error).at(test.place())))
        })
    }

    /// The user's further conditions, which a space for this suite must know.
    pub(crate) fn restrictions(&self) -> impl Iterator<Item = &Expr> {
        self.tests.iter().filter_map(|test| test.only_when.as_ref())
    }
}

/// Fails if a test could not tell an action of `model` from quiescence.
pub(super) fn check_reserved(model: &Model) -> Result<()> {
    if !model.may_have(&Action::new(QUIESCENCE)) {
        return Ok(());
    }
    Err(Error::input(format!(
        "the model has an action `{QUIESCENCE}`, which in a test means that no output came"
    ))
    .with_help(format!("rename the action, or give {}", Setting::Hide.set_to(QUIESCENCE)))
    .at(Location::whole(model.name())))
}

pub(super) fn check_actions(test: &Test, models: &[&Model]) -> Result<()> {
    let is_known = |action: &&Action| models.iter().any(|model| model.may_have(action));
    let Some(unknown) = test.actions().find(|action| !is_known(action)) else { return Ok(()) };
    let actions = Vec::from_iter(models.iter().flat_map(|model| model.example_actions()));
    let labels = actions.iter().filter(|action| action.kind() != ActionKind::Internal).map(Action::label);
    let help = match nearest(unknown.label(), labels.chain([QUIESCENCE])) {
        Some(near) if near != unknown.label() => {
            format!("did you mean `{near}`? Or {}", advice_on_unknown_name(models))
        }
        _ => format!("delete the test; {}", advice_on_unknown_name(models)),
    };
    let message = format!("test `{}` names the unknown action `{}`", test.id, unknown.label());
    Err(Error::input(message).with_help(help).at(test.place()))
}
