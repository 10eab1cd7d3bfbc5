//! `refam results show`

use std::path::PathBuf;

use serde_json::json;

use super::{
    chosen_build, conflict_lines, load_plan, read_store, status, warn_of_simulated, with_results, with_tally,
};
use crate::cli::context::{Context, Status};
use crate::cli::input::ModelArgs;
use crate::cli::suite::{first_lines, load_unspelt};
use crate::run::{Cell, Matrix, Verdict};
use crate::text::{counted, listed, nearest};
use crate::{Error, Location, Result};

/// Up to this many products, the table has words. With more it has one letter for each.
const WORDY: usize = 6;
/// A table with more cells than this is of no use to people.
const LARGEST: usize = 20_000;

/// Show one build's results by test and product; with --plan, say whether it may be released
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  refam results show results.jsonl --build 4f2a --plan plan.json\n  \
    refam results show results.jsonl --test t1 --product deluxe")]
pub(super) struct Args {
    /// The file of results
    #[arg(value_name = "FILE")]
    results: PathBuf,
    /// The build to show [default: the newest; with --plan, the only one]
    #[arg(long, value_name = "LABEL")]
    build: Option<String>,
    /// Exit 0 only if all that this plan demands passed or was validly reused, 1 on a failure, else 3
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Explain every result of this test; the exit status is still that of all
    #[arg(long, value_name = "ID")]
    test: Option<String>,
    /// Explain every result of the product with this name
    #[arg(long, value_name = "NAME")]
    product: Option<String>,
    /// Look at the results from `simulate`, not at the real ones
    #[arg(long)]
    simulated: bool,
    /// Confirm that the plan fits this model, and count older results that its changes leave alone
    #[arg(long, value_name = "MODEL", requires_all = ["plan", "suite"])]
    model: Option<PathBuf>,
    /// The suite that goes with --model
    #[arg(long, value_name = "SUITE", requires = "model")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    input: ModelArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.model.as_ref().map(|path| self.input.partial_model(context, path)).transpose()?;
        let suite =
            model.as_ref().zip(self.suite.as_ref()).map(|(model, path)| load_unspelt(context, model, path));
        let suite = suite.transpose()?;
        let inputs = model.as_ref().zip(suite.as_ref());
        let plan = || load_plan(context, self.plan.as_deref(), inputs);
        let (plan, store) = context.limits.join(plan, || read_store(context, &self.results));
        let (plan, store) = (plan?, store?);
        let build = chosen_build(context, &store, &self.results, self.build.as_deref(), self.plan.is_some())?;
        let matrix = match &plan {
            Some(plan) => store.gate(plan, inputs, build, self.simulated)?,
            None => store.matrix(build, self.simulated),
        };
        let (tally, conflicts) = (matrix.tally(), store.conflicts(build, self.simulated));
        if tally.holds().is_none() && !self.simulated {
            warn_of_simulated(context, &store, build)?;
        }
        context.warn(&matrix.warning())?;
        let cells = self.chosen(&matrix)?;
        let json = || {
            let products =
                matrix.products().iter().map(|(name, product)| json!({"name": name, "product": product}));
            let mut keys = with_tally(json!({"build": build, "simulated": self.simulated}), &tally);
            plan.iter().for_each(|_| keys["holds"] = json!(tally.holds()));
            (keys["tests"], keys["products"]) = (json!(matrix.tests()), products.collect());
            keys["conflicts"] = json!(conflicts);
            with_results(
                keys,
                cells.iter().map(|cell| (matrix.explain(cell), Some(&*matrix.products()[cell.product].0))),
            )
        };
        let text = || {
            let mut text = self.details(&matrix, &cells);
            text += &conflict_lines(&conflicts);
            text += &format!("Build {build}{}: {tally}\n", if self.simulated { ", simulated" } else { "" });
            text + match plan.as_ref().map(|_| tally.holds()) {
                None => "",
                Some(Some(true)) => "All that the plan demands has passed or is validly reused.\n",
                Some(Some(false)) => "A test has failed.\n",
                Some(None) => "No verdict: the plan demands results that are missing.\n",
            }
        };
        context.answer(json, text)?;
        Ok(if plan.is_some() { status(&tally) } else { Status::Done })
    }

    /// The cells that `--test` and `--product` leave.
    fn chosen<'m, 'a>(&self, matrix: &'m Matrix<'a>) -> Result<Vec<&'m Cell<'a>>> {
        let products: Vec<_> = matrix.products().iter().map(|product| &*product.0).collect();
        for (option, wanted, known) in
            [("--test", &self.test, matrix.tests()), ("--product", &self.product, &products)]
        {
            let Some(wanted) = wanted.as_ref().filter(|wanted| !known.contains(&wanted.as_str())) else {
                continue;
            };
            let near = nearest(wanted, known.iter().copied()).map(|near| format!("did you mean `{near}`?"));
            return Err(Error::input(format!("this build has nothing for `{wanted}`"))
                .with_help(near.unwrap_or_else(|| format!("it has {}", listed(known, 8))))
                .at(Location::whole(option)));
        }
        let fits = |wanted: &Option<String>, name: &str| wanted.as_ref().is_none_or(|wanted| wanted == name);
        let cells = matrix.cells().iter();
        Ok(cells
            .filter(|it| {
                fits(&self.test, matrix.tests()[it.test]) && fits(&self.product, products[it.product])
            })
            .collect())
    }

    fn details(&self, matrix: &Matrix, cells: &[&Cell]) -> String {
        let line = |cell: &&Cell| format!("{}: {}", matrix.products()[cell.product].0, matrix.explain(cell));
        if self.test.is_some() || self.product.is_some() {
            return cells.iter().map(|cell| line(cell) + "\n").chain(["\n".into()]).collect();
        }
        let mut text = table(matrix);
        let mut notable: Vec<_> =
            cells.iter().filter(|it| !matches!(it.verdict, Verdict::Passed | Verdict::Reused)).collect();
        notable.sort_by_key(|cell| cell.verdict != Verdict::Failed);
        text += &first_lines("", notable.into_iter().map(line));
        let reuses = cells.iter().any(|cell| cell.verdict == Verdict::Reused);
        text + if reuses { "--test ID or --product NAME gives the grounds for each reuse.\n" } else { "" }
    }
}

/// Tests by products, and a blank line.
fn table(matrix: &Matrix) -> String {
    let (tests, products) = (matrix.tests(), matrix.products());
    match tests.len() * products.len() {
        0 => return String::new(),
        1..=LARGEST => {}
        _ => {
            return format!(
                "{} by {} are too many for a table.\n",
                counted(tests.len(), "test"),
                counted(products.len(), "product")
            );
        }
    }
    let is_wordy = products.len() <= WORDY && products.iter().all(|product| product.0.chars().count() <= 20);
    let heading = |at: usize| if is_wordy { products[at].0.clone() } else { (at + 1).to_string() };
    let mut rows = vec![Vec::from_iter(["test".into()].into_iter().chain((0..products.len()).map(heading)))];
    rows.extend(tests.iter().map(|&id| [vec![id.to_owned()], vec!["-".into(); products.len()]].concat()));
    for cell in matrix.cells() {
        let word = cell.verdict.to_string();
        rows[cell.test + 1][cell.product + 1] = if is_wordy { word } else { word[..1].to_uppercase() };
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<_> =
        (0..=products.len()).map(|column| width(column) + 1 + usize::from(is_wordy)).collect();
    let padded = |row: &Vec<String>| -> String {
        row.iter().zip(&widths).map(|(text, width)| format!("{text:width$}")).collect()
    };
    let mut text: String = rows.iter().map(|row| padded(row).trim_end().to_owned() + "\n").collect();
    if !is_wordy {
        text += "\nP passed, F failed, I inconclusive, E error, R reused, N not run\n";
        text.extend(products.iter().enumerate().map(|(at, product)| format!("{}: {}\n", at + 1, product.0)));
    }
    text + "\n"
}
