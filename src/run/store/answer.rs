//! The results of one build as an answer, and the choice of that build.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Cell, Conflict, Decision, Matrix, Store};
use crate::answer::{aligned, column_widths, first_lines, joined};
use crate::run::answer::{fit_as_columns, with_results};
use crate::run::import::severity;
use crate::run::{RequirementMatrix, Verdict};
use crate::text::{counted, listed, nearest};
use crate::{Error, Location, Result, Setting, Warning};

/// A table with more cells than this is of no use to people.
const MAX_CELLS: usize = 20_000;

impl Store {
    /// The `wanted` build, or else the newest.
    ///
    /// # Errors
    /// If there is no result of it.
    pub fn build_to_show<'a>(&'a self, wanted: Option<&'a str>) -> Result<&'a str> {
        let builds = self.builds();
        let error = match wanted.or(builds.last().copied()) {
            Some(build) if builds.contains(&build) => return Ok(build),
            Some(build) => Error::input(self.no_result_of(build)).with_help(match nearest(build, builds) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("check {}", Setting::Build),
            }),
            None => Error::input("the file is empty, or holds no results")
                .with_help(format!("add some with {} or `refam results import`", Setting::RunResults)),
        };
        Err(error.at(self.file()))
    }

    /// The `wanted` build, or else the only one. If it has no results, that is a warning: the gate goes
    /// on, and finds that all are missing.
    ///
    /// # Errors
    /// If none is wanted and there are several, since the gate must not guess.
    pub fn build_to_release<'a>(&'a self, wanted: Option<&'a str>) -> Result<(&'a str, Option<Warning>)> {
        match (wanted, &self.builds()[..]) {
            (Some(build), builds) if builds.contains(&build) => Ok((build, None)),
            (Some(build), _) => Ok((build, Some(Warning::new(self.no_result_of(build)).at(self.file())))),
            (None, []) => Ok(("(none)", None)),
            (None, [only]) => Ok((only, None)),
            (None, builds) => {
                let known = listed(builds.iter().rev(), 8);
                Err(Error::input(format!("there are results of several builds: {known}"))
                    .with_help(format!("name the one to release with {}", Setting::Build))
                    .at(self.file()))
            }
        }
    }

    /// The warning for one who looks at the real results of `build`, if it has simulated ones.
    pub(crate) fn simulated_warning(&self, build: &str) -> Option<Warning> {
        let message = format!("results from `simulate` do not count; {} shows them", Setting::Simulated);
        self.has_results(build, true).then(|| Warning::new(message))
    }

    fn no_result_of(&self, build: &str) -> String {
        let known = listed(self.builds().iter().rev(), 8);
        let others = if known.is_empty() { known } else { format!(", only of {known}") };
        format!("there is no result of the build `{build}`{others}")
    }

    fn file(&self) -> Location {
        Location::whole(self.log.name())
    }
}

/// The results of one build by test and product, and what the release gate found if it was asked.
#[derive(Debug)]
pub struct BuildResults<'a> {
    store: &'a Store,
    build: &'a str,
    simulated: bool,
    matrix: &'a Matrix<'a>,
    decision: Option<&'a Decision<'a>>,
    conflicts: Vec<Conflict>,
    /// The cells that were asked for, if not all.
    chosen: Option<Vec<&'a Cell<'a>>>,
    requirements: Option<RequirementMatrix>,
}

impl<'a> BuildResults<'a> {
    /// The answer for the `matrix` that [`Store::matrix`] gave for these arguments.
    pub fn recorded(store: &'a Store, build: &'a str, simulated: bool, matrix: &'a Matrix<'a>) -> Self {
        let conflicts = store.conflicts(build, simulated);
        Self { store, build, simulated, matrix, decision: None, conflicts, chosen: None, requirements: None }
    }

    /// The answer for the gate's `decision` on `build`.
    pub fn gated(store: &'a Store, build: &'a str, decision: &'a Decision<'a>) -> Self {
        Self {
            decision: Some(decision),
            ..Self::recorded(store, build, decision.simulated, &decision.matrix)
        }
    }

    /// Shows only the results of this test and of this product, each with its reasons. The totals stay those of all.
    ///
    /// # Errors
    /// If the build has nothing for one of them.
    pub fn only(self, test: Option<&str>, product: Option<&str>) -> Result<Self> {
        if test.is_none() && product.is_none() {
            return Ok(self);
        }
        let tests = self.matrix.tests();
        let products = Vec::from_iter(self.matrix.products().iter().map(|(name, _)| name.as_str()));
        require_known(test, tests, Setting::Test)?;
        require_known(product, &products, Setting::Product)?;
        let is_wanted = |cell: &&Cell| {
            test.is_none_or(|id| id == tests[cell.test])
                && product.is_none_or(|name| name == products[cell.product])
        };
        Ok(Self { chosen: Some(self.matrix.cells().iter().filter(is_wanted).collect()), ..self })
    }

    /// Shows the results by requirement, in place of those by test. The totals stay those of all.
    ///
    /// # Errors
    /// If there is no requirement.
    pub fn by_requirement(self, requirements: RequirementMatrix) -> Result<Self> {
        if requirements.rows().is_empty() {
            return Err(Error::input("neither the model nor the suite names a requirement")
                .with_help("put an id such as `@REQ-1` on a transition, or under a test's `requirements`"));
        }
        Ok(Self { requirements: Some(requirements), ..self })
    }

    /// Says so if the real results give no verdict, and there are simulated ones.
    pub fn warning(&self) -> Option<Warning> {
        let is_open = !self.simulated && self.matrix.tally().holds().is_none();
        if is_open { self.store.simulated_warning(self.build) } else { None }
    }

    fn product_name(&self, cell: &Cell) -> &'a str {
        &self.matrix.products()[cell.product].0
    }

    fn explained(&self, cell: &Cell) -> String {
        format!("{}: {}", self.product_name(cell), self.matrix.explain(cell))
    }

    /// The table, and the reasons for all that did not pass, the worst first.
    fn write_all_cells(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_table(f, self.matrix)?;
        let cells = self.matrix.cells();
        let mut notable = Vec::from_iter(
            cells.iter().filter(|it| !matches!(it.verdict, Verdict::Passed | Verdict::Reused)),
        );
        notable.sort_by_key(|cell| std::cmp::Reverse(severity(cell.verdict)));
        f.write_str(&first_lines("", notable.into_iter().map(|cell| self.explained(cell))))?;
        if cells.iter().any(|cell| cell.verdict == Verdict::Reused) {
            writeln!(f, "{} gives the grounds for each reuse.", Setting::TestOrProduct)?;
        }
        Ok(())
    }
}

fn require_known(wanted: Option<&str>, known: &[&str], setting: Setting) -> Result<()> {
    let Some(wanted) = wanted.filter(|wanted| !known.contains(wanted)) else { return Ok(()) };
    let help = match nearest(wanted, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("it has {}", listed(known, 8)),
    };
    Err(Error::input(format!("this build has nothing for `{wanted}`"))
        .with_help(help)
        .at(Location::of(setting)))
}

impl fmt::Display for BuildResults<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.requirements, &self.chosen) {
            (Some(requirements), _) => write!(f, "{requirements}")?,
            (None, Some(cells)) => {
                cells.iter().try_for_each(|cell| writeln!(f, "{}", self.explained(cell)))?;
                writeln!(f)?;
            }
            (None, None) => self.write_all_cells(f)?,
        }
        f.write_str(&first_lines("", self.conflicts.iter().map(Conflict::to_string)))?;
        if let Some(decision) = self.decision {
            write_exceptions(f, decision)?;
        }
        let kind = if self.simulated { ", simulated" } else { "" };
        writeln!(f, "Build {}{kind}: {}", self.build, self.matrix.tally())?;
        self.decision.map_or(Ok(()), |decision| writeln!(f, "{decision}"))
    }
}

/// A line for each result that the gate lets through although it is no pass.
fn write_exceptions(f: &mut fmt::Formatter<'_>, decision: &Decision) -> fmt::Result {
    let accepted =
        decision.accepted.iter().map(|(test, product)| format!("{product}: accepted {test} as inconclusive"));
    let set_aside = decision.set_aside.iter().map(|(test, product)| {
        format!("{product}: set aside a failure of {test}, as the model now allows what the system did")
    });
    write!(f, "{}{}", first_lines("", accepted), first_lines("", set_aside))
}

/// Tests by products, and a blank line.
fn write_table(f: &mut fmt::Formatter<'_>, matrix: &Matrix) -> fmt::Result {
    let (tests, products) = (matrix.tests(), matrix.products());
    if tests.is_empty() || products.is_empty() {
        return Ok(());
    }
    if tests.len() * products.len() > MAX_CELLS {
        let (tests, products) = (counted(tests.len(), "test"), counted(products.len(), "product"));
        return writeln!(f, "{tests} by {products} are too many for a table.");
    }
    // Otherwise the table has one letter for each verdict.
    let in_words = fit_as_columns(products);
    let heading = |at: usize| if in_words { products[at].0.clone() } else { (at + 1).to_string() };
    let mut rows =
        vec![Vec::from_iter(std::iter::once("test".into()).chain((0..products.len()).map(heading)))];
    rows.extend(tests.iter().map(|&id| [vec![id.to_owned()], vec!["-".into(); products.len()]].concat()));
    for cell in matrix.cells() {
        let word = cell.verdict.to_string();
        rows[cell.test + 1][cell.product + 1] = if in_words { word } else { word[..1].to_uppercase() };
    }
    f.write_str(&aligned(&rows, &column_widths(&rows, if in_words { 2 } else { 1 })))?;
    if !in_words {
        writeln!(f, "\nP passed, F failed, I inconclusive, E error, R reused, N not run")?;
        for (at, (name, _)) in products.iter().enumerate() {
            writeln!(f, "{}: {name}", at + 1)?;
        }
    }
    writeln!(f)
}

impl Serialize for BuildResults<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let matrix = self.matrix;
        let totals = joined(json!({"build": self.build, "simulated": self.simulated}), matrix.tally());
        let products =
            matrix.products().iter().map(|(name, product)| json!({"name": name, "product": product}));
        let mut lists = json!({"tests": matrix.tests(), "products": Value::from_iter(products), "conflicts": self.conflicts});
        if let Some(requirements) = &self.requirements {
            lists["requirements"] = json!(requirements);
        }
        let cells = self.chosen.clone().unwrap_or_else(|| matrix.cells().iter().collect());
        let results = || cells.iter().map(|cell| (matrix.explain(cell), Some(self.product_name(cell))));
        with_results(joined(joined(totals, self.decision), lists), results).serialize(serializer)
    }
}

/// What the gate found, without the matrix.
impl Serialize for Decision<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = |pairs: &[(&str, String)]| {
            Value::from_iter(pairs.iter().map(|(test, product)| json!({"id": test, "product_name": product})))
        };
        let keys = json!({
            "holds": self.holds(),
            "partial": self.partial,
            "objections": self.objections,
            "accepted": pairs(&self.accepted),
            "set_aside": pairs(&self.set_aside),
        });
        keys.serialize(serializer)
    }
}

/// What a merge of results came to.
#[derive(Clone, Debug, Serialize)]
pub struct Merged {
    added: usize,
    file: String,
}

impl Merged {
    /// The answer for the number of results that [`Store::merge`] has added to `store`.
    pub fn new(store: &Store, added: usize) -> Self {
        Self { added, file: store.log.name() }
    }
}

impl fmt::Display for Merged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Added {} to {}", counted(self.added, "result"), self.file)
    }
}
