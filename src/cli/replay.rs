//! `refam replay`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use crate::answer::joined;
use crate::formats::{LogFormat, LogReader, read_suite_to_update};
use crate::report::Question;
use crate::suite::{FromLogs, Suite};
use crate::verify::{Keep, Replayed};
use crate::{Error, Location, Result, Warning};

/// Check recorded runs against a model, and find the products that could have produced them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  refam replay vending.fam monday.log\n  \
        refam replay vending.fam events.csv --column step --hide heartbeat --coverage",
    mut_arg("hide", |arg| arg.help("Pass over these events, and let the model take such steps unseen")),
    mut_arg("only", |arg| arg.help("Do the same for all other events"))
)]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// Each is one run from the initial state; - is standard input
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// Judge the logs for just this product: an expression, only:A,B, @FILE or a name from --products
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// The logs' format [default: told from their first lines and extensions]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    log_format: Option<LogFormat>,
    /// The column or JSON key with the actions, or the column's number [default: action, event or label]
    #[arg(long, value_name = "NAME", visible_alias = "key", alias = "field")]
    column: Option<String>,
    /// The columns or keys with the actions' arguments
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    arguments: Vec<String>,
    /// Also show the transitions that the logs cover, and those that they miss
    #[arg(long)]
    coverage: bool,
    /// Count a transition only if it is covered in every product that can reach it; --products implies it
    #[arg(long, requires = "coverage")]
    each_product: bool,
    /// Add a test for each log to this suite, which is made if need be
    #[arg(short, long, value_name = "SUITE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(Question::Relation(Some("weak-trace")));
        let (options, reader) = (self.input.options(), self.reader()?);
        let replay =
            context.with_warnings(|warnings| options.replay(&self.model, &context.limits, warnings))?;
        let model = replay.model();
        context.rests_on(&[model]);
        let product = self.product.as_deref();
        let scope = self.scope.product_or_scope(context, model.features(), model.conditions(), product)?;
        let suite = self.output.as_ref().map(read_suite_to_update).transpose()?;
        let keep = match (&suite, self.coverage) {
            (Some(_), _) => Keep::All,
            (None, true) => Keep::ForCoverage,
            (None, false) => Keep::Nothing,
        };
        let logs = self.logs.iter().map(|path| match path.to_str() {
            Some(name @ "-") => reader.stream(name, std::io::stdin()),
            _ => reader.file(path),
        });
        let replayed = replay.scope(scope).keep(keep).run(logs)?;
        context.warn(&replayed.warnings)?;

        let mut more = FromLogs::default();
        match self.use_logs(context, &replayed, suite, &mut more) {
            // A failure that was found is a verdict, whatever limit comes after it.
            Err(limit) if limit.kind().name().is_some() && replayed.holds() == Some(false) => {
                context.warn([&Warning::new(format!("the logs were only judged: {}", limit.message()))])?;
            }
            outcome => outcome?,
        }
        context.answer(joined(&replayed, &more), format_args!("{replayed}{}", more.text))?;
        Ok(Status::of_verdict(replayed.holds()))
    }

    fn reader(&self) -> Result<LogReader> {
        if self.log_format == Some(LogFormat::Lines) && (self.column.is_some() || !self.arguments.is_empty())
        {
            return Err(Error::input("a log with one action on each line has no columns")
                .with_help("drop --column and --arguments, or name another format")
                .at(Location::whole("--log-format")));
        }
        let mut reader = LogReader::new().arguments(&self.arguments);
        if let Some(format) = self.log_format {
            reader = reader.format(format);
        }
        if let Some(name) = &self.column {
            reader = reader.column(name);
        }
        Ok(reader)
    }

    /// Measures the coverage and saves the tests, as far as that is asked for.
    fn use_logs(
        &self,
        context: &Context,
        replayed: &Replayed,
        suite: Option<Suite>,
        more: &mut FromLogs,
    ) -> Result<()> {
        if self.coverage {
            more.measured(replayed.coverage(self.each_product)?, self.product.is_some());
        }
        let Some((suite, path)) = suite.zip(self.output.as_deref()) else { return Ok(()) };
        let before = suite.tests().len();
        let suite = replayed.add_tests(suite)?;
        context.warn(suite.warnings())?;
        if suite.tests().len() > before {
            context.write(Some(path), suite.to_json())?;
        }
        more.saved(path, &suite.tests()[before..]);
        Ok(())
    }
}
