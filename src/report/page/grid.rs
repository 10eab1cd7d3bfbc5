//! Tests by products: what was run, reused or is missing, and why.

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use crate::features::{Expr, Product, Wording};
use crate::run::{Matrix, Verdict};
use crate::suite::{Plan, Suite, Test};
use crate::text::listed;

/// Beyond this many distinct reasons, a cell has just the first line of its own.
const MOST_REASONS: usize = 20_000;

/// What a cell shows. `script/matrix.mjs` has the words for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Standing {
    ToRun,
    ToReuse,
    #[serde(untagged)]
    Known(Verdict),
}

#[derive(Serialize)]
struct Row {
    id: String,
    about: String,
    /// The products to which the test applies, if the suite has it.
    when: Option<String>,
    /// Each a column and a reason.
    cells: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct Column {
    name: String,
    features: Vec<String>,
}

/// What `script/data.mjs` calls a `Grid`.
#[derive(Default, Serialize)]
pub(super) struct Grid {
    tests: Vec<Row>,
    products: Vec<Column>,
    reasons: Vec<(Standing, String)>,
    #[serde(skip)]
    rows: HashMap<String, usize>,
    #[serde(skip)]
    known: HashMap<(Standing, String), usize>,
}

/// The products to which a test of a bound suite applies.
pub(super) fn applies(test: &Test) -> Expr {
    Expr::all(test.when.iter().chain(&test.only_when).cloned())
}

pub(super) fn about(test: &Test) -> String {
    let name = test.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    let tags = test.tags.iter().map(|tag| format!(" #{tag}"));
    let marks = String::from_iter(tags.chain(test.requirements.iter().map(|id| format!(" @{id}"))));
    format!("{name}{test:.60}{marks}")
}

impl Grid {
    /// A row for each test of the suite, and no products yet.
    pub fn new(suite: Option<&Suite>, wording: &Wording) -> Self {
        let mut grid = Self::default();
        for test in suite.into_iter().flat_map(Suite::tests) {
            let row = grid.row(&test.id);
            (grid.tests[row].about, grid.tests[row].when) =
                (about(test), Some(wording.of(&applies(test)).to_string()));
        }
        grid
    }

    pub fn has_products(&self) -> bool {
        !self.products.is_empty()
    }

    pub fn product_count(&self) -> usize {
        self.products.len()
    }

    pub fn standings(&self) -> impl Iterator<Item = Standing> {
        self.tests.iter().flat_map(|row| &row.cells).map(|cell| self.reasons[cell[1]].0)
    }

    fn row(&mut self, id: &str) -> usize {
        *self.rows.entry_ref(id).or_insert_with(|| {
            self.tests.push(Row { id: id.into(), about: String::new(), when: None, cells: Vec::new() });
            self.tests.len() - 1
        })
    }

    fn column(&mut self, name: &str, features: impl IntoIterator<Item = impl ToString>) -> usize {
        let features = features.into_iter().map(|feature| feature.to_string()).collect();
        self.products.push(Column { name: name.into(), features });
        self.products.len() - 1
    }

    fn set(&mut self, test: &str, column: usize, standing: Standing, mut why: String) {
        if self.reasons.len() >= MOST_REASONS {
            why.truncate(why.find('\n').unwrap_or(why.len()));
        }
        let reason = *self.known.entry((standing, why)).or_insert_with_key(|reason| {
            self.reasons.push(reason.clone());
            self.reasons.len() - 1
        });
        let row = self.row(test);
        self.tests[row].cells.push([column, reason]);
    }

    pub fn add_plan(&mut self, plan: &Plan) {
        let names = |names: &[_]| if names.is_empty() { "no feature".into() } else { listed(names, 40) };
        for planned in &plan.products {
            let column = self.column(&planned.name, planned.product.iter());
            for id in &planned.run {
                self.set(id, column, Standing::ToRun, "the plan runs it on this product".into());
            }
            for skip in &planned.reuse {
                let (from, footprint, differs) = (&skip.from, names(&skip.footprint), names(&skip.differs));
                let why = format!(
                    "it is skipped if it passes on {from}\nfootprint:  {footprint}\ndiffers in: {differs}"
                );
                self.set(&skip.test, column, Standing::ToReuse, why);
            }
        }
    }

    pub fn add_results(&mut self, matrix: &Matrix) {
        let columns: Vec<_> =
            matrix.products().iter().map(|(name, features)| self.column(name, features.iter())).collect();
        for cell in matrix.cells() {
            let why = matrix.explain(cell).details();
            self.set(matrix.tests()[cell.test], columns[cell.product], Standing::Known(cell.verdict), why);
        }
    }

    /// Adds those of `products` that have no column.
    pub fn add_products(&mut self, products: &[Product]) {
        let sorted = |mut features: Vec<String>| {
            features.sort_unstable();
            features
        };
        let known: HashSet<_> = self.products.iter().map(|column| sorted(column.features.clone())).collect();
        for product in products {
            if !known.contains(&sorted(product.features().map(String::from).collect())) {
                self.column(&product.label(), product.features());
            }
        }
    }

    /// Gives this standing to each empty cell whose test applies to its product.
    pub fn fill(&mut self, suite: &Suite, standing: Standing, why: &str) {
        let selections: Vec<HashSet<_>> =
            self.products.iter().map(|it| it.features.iter().cloned().collect()).collect();
        for test in suite.tests() {
            let (when, row) = (applies(test), self.row(&test.id));
            let filled: HashSet<_> = self.tests[row].cells.iter().map(|cell| cell[0]).collect();
            for (column, selected) in selections.iter().enumerate() {
                if !filled.contains(&column) && when.evaluate(&|name| selected.contains(name)) {
                    self.set(&test.id, column, standing, why.into());
                }
            }
        }
    }
}
