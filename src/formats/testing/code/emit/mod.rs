//! A suite as source code for another runner.

mod program;
mod scenarios;

use hashbrown::{HashMap, HashSet};

use super::{Framework, Generated};
use crate::features::{Expr, Scope};
use crate::model::Model;
use crate::run::{Outcome, Timeouts};
use crate::suite::Test;
use crate::suite::compile::{CompiledTest, compile_tests};
use crate::{Error, Limits, Result, tuning};

/// Writes tests that judge a system as `run` does, and need neither refam nor the model.
///
/// ```
/// use refam::formats::{Emitter, Framework, Reader};
/// use refam::suite::{Ending, Step, Test};
///
/// let model = Reader::new().parse("drinks.fam", "features Tea \n initial s \n s -> s : tea [Tea]")?;
/// let tests = [Test::new([Step::new("tea")], Ending::Open)];
/// let code = Emitter::new(&model, Framework::Pytest).emit(&tests, &refam::Limits::default())?;
/// assert!(code.contains(r#"run.applies(run.has("Tea"), "Tea")"#));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Emitter<'a> {
    model: &'a Model,
    framework: Framework,
    name: String,
    package: Option<String>,
    configuration: Expr,
    timeouts: Timeouts,
    attempts: usize,
    /// By a test's id, why it need not run.
    reused: HashMap<std::sync::Arc<str>, String>,
}

impl<'a> Emitter<'a> {
    /// An emitter of tests for every product of `model`.
    pub fn new(model: &'a Model, framework: Framework) -> Self {
        let stem = std::path::Path::new(model.name()).file_stem().unwrap_or_default();
        Self {
            model,
            framework,
            name: format!("{} tests", stem.display()),
            package: None,
            configuration: Expr::True,
            timeouts: Timeouts::default(),
            attempts: tuning::ATTEMPTS_AT_A_TEST,
            reused: HashMap::new(),
        }
    }

    /// Names the Java class or the Gherkin feature.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// Puts the Java class in a package.
    #[must_use]
    pub fn package(mut self, package: &str) -> Self {
        self.package = Some(package.into());
        self
    }

    /// Writes tests for just the products that satisfy `configuration`. They refuse any other.
    #[must_use]
    pub fn configuration(mut self, configuration: Expr) -> Self {
        self.configuration = configuration;
        self
    }

    /// Sets the timeouts for outputs and for quiescence.
    #[must_use]
    pub fn timeouts(mut self, timeouts: Timeouts) -> Self {
        self.timeouts = timeouts;
        self
    }

    /// As [`crate::run::Runner::attempts`]. A Gherkin scenario is tried once.
    #[must_use]
    pub fn attempts(mut self, attempts: usize) -> Self {
        self.attempts = attempts.clamp(1, i32::MAX as usize);
        self
    }

    /// Skips the test of an outcome that [`crate::run::Journal::reused`] gave for the one product
    /// of the configuration and for `build`.
    #[must_use]
    pub fn reusing(mut self, outcome: &Outcome, build: &str) -> Self {
        if let Some(origin) = &outcome.origin {
            let reason = format!("reused: it passed on {} in build {build}", origin.from);
            self.reused.insert(outcome.id.clone(), reason);
        }
        self
    }

    /// The file's text. External tests are left out.
    ///
    /// # Errors
    /// If the configuration has no product, or a limit is reached.
    pub fn emit<'t>(&self, tests: impl IntoIterator<Item = &'t Test>, limits: &Limits) -> Result<String> {
        let tests: Vec<_> = tests.into_iter().filter(|test| test.external.is_none()).collect();
        let tests =
            compile_tests(self.model, &tests, &Scope::all().when(self.configuration.clone()), limits)?;
        Ok(match self.framework.language() {
            Some(language) => self.program(language, &tests),
            None => self.scenarios(&tests),
        })
    }

    /// As [`Emitter::emit`], with what is known of the file.
    ///
    /// # Errors
    /// As [`Emitter::emit`], and if there is no test to write, since such a file would pass in any runner.
    pub fn generate(&self, tests: &[&Test], limits: &Limits) -> Result<Generated> {
        let count = tests.iter().filter(|test| test.external.is_none()).count();
        if count == 0 {
            return Err(Error::input("there is no test with a trace to write")
                .with_help("derive some with `refam tests`, or select others"));
        }
        let code = Generated::new(self.framework, self.emit(tests.iter().copied(), limits)?);
        Ok(Generated { tests: Some(count), reused: Some(self.reused.len()), ..code })
    }

    /// What the file says of itself.
    fn about(&self) -> String {
        format!("From {}{}, by `refam emit`. Do not edit.", self.model.name(), self.model.overrides_clause())
    }

    /// What the product under test must satisfy. A system need not know the abstract features that
    /// decide nothing.
    fn required_of_product(&self, tests: &[CompiledTest]) -> Vec<&Expr> {
        let features = self.model.features();
        let restrictions = tests.iter().flat_map(|compiled| &compiled.test.only_when);
        let named: HashSet<_> =
            self.model.conditions().iter().chain(restrictions).flat_map(Expr::features).collect();
        let decides_nothing = |name: &std::sync::Arc<str>| {
            !named.contains(name)
                && features.id(name).is_some_and(|id| features.features()[id.index()].is_abstract)
        };
        let conjuncts = match &self.configuration {
            Expr::And(conjuncts) => conjuncts,
            whole => std::slice::from_ref(whole),
        };
        conjuncts.iter().filter(|conjunct| !conjunct.features().all(decides_nothing)).collect()
    }

    /// Why a test is skipped whatever the system says.
    fn reason_to_skip(&self, compiled: &CompiledTest) -> Option<String> {
        if let Some(reason) = self.reused.get(&compiled.test.id) {
            return Some(reason.clone());
        }
        (compiled.when == Expr::False).then(|| format!("needs {}", needs(compiled)))
    }
}

/// For people, the products to which a test applies.
fn needs(compiled: &CompiledTest) -> Expr {
    let stated = compiled.test.when.iter().chain(&compiled.test.only_when).cloned();
    if compiled.when == Expr::False && compiled.test.when.is_some() {
        Expr::all(stated)
    } else {
        compiled.when.clone()
    }
}

/// The id comes first, so that `results import` finds it in a display name.
fn title(test: &Test) -> String {
    format!("{}: {}", test.id, test.name.clone().unwrap_or_else(|| format!("{test:.8}")))
}
