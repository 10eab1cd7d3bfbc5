//! `refam frames`

use std::path::{Path, PathBuf};

use super::context::{Context, Status, chosen_format};
use super::sample::effort;
use crate::Result;
use crate::design::FrameRequest;
use crate::formats::{FrameSyntax, read_seed_rows};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// PICT's table, with tabs between the cells
    #[value(alias = "tsv")]
    Pict,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "feature")]
    Gherkin,
    Json,
}

/// List the test frames of a TSL specification or a PICT model: all of them, or a T-wise set
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  refam frames find.tsl\n  refam frames disks.pict --strength 2 --to pict"
)]
pub(super) struct Args {
    /// The categories and choices in TSL, or the parameters and values in PICT's language
    #[arg(value_name = "SPEC")]
    path: PathBuf,
    /// List few frames that have every valid combination of T choices; 2 is pairwise [default: every frame]
    #[arg(long, value_name = "T")]
    strength: Option<std::num::NonZeroUsize>,
    /// Start with these frames, whole or partial: a table such as --to pict prints
    #[arg(long, value_name = "FILE", requires = "strength")]
    seed_rows: Option<PathBuf>,
    /// Scale the work for making a T-wise set smaller; 0 is quickest
    #[arg(long, value_name = "X", default_value = "1", value_parser = effort)]
    effort: f64,
    /// Only count the frames
    #[arg(long, conflicts_with_all = ["to", "output"])]
    count: bool,
    /// The output's format [default: told from the extension of --output, or text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
    /// Write the frames to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The specification's format [default: told from its content]
    #[arg(long, ignore_case = true, value_parser = FrameSyntax::FORMATS)]
    format: Option<String>,
    /// PICT: what stands between values; a character, `tab` or `space`
    #[arg(long, value_name = "C", default_value = ",", value_parser = separator)]
    separator: char,
    /// PICT: what stands between the names of one value
    #[arg(long, value_name = "C", default_value = "|")]
    alias_separator: char,
    /// PICT: what marks a negative value
    #[arg(long, value_name = "C", default_value = "~")]
    negative_prefix: char,
    /// PICT: tell names and values apart by their letter case
    #[arg(long)]
    case_sensitive: bool,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text.to_lowercase().as_str() {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "expected one character, `tab` or `space`"),
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Self { format, separator, alias_separator, negative_prefix, case_sensitive, .. } = self;
        let syntax = FrameSyntax { format, separator, alias_separator, negative_prefix, case_sensitive };
        let design = syntax.read(&self.path)?;
        context.warn(design.warnings())?;
        let request = FrameRequest {
            strength: self.strength.map(usize::from),
            seed_rows: self.seed_rows.map(read_seed_rows).transpose()?.unwrap_or_default(),
            effort: self.effort,
            seed: context.seed(),
        };
        if self.count {
            let count = design.count(&request, &context.limits)?;
            context.answer(&count, format_args!("{count}\n"))?;
            return Ok(Status::Done);
        }
        let frames = design.frames(&request, &context.limits)?;
        context.warn(frames.warnings())?;
        let content = || {
            Ok(match chosen_format(self.to, self.output.as_deref()).unwrap_or(Format::Text) {
                Format::Text => frames.to_string(),
                Format::Pict => frames.pict(),
                Format::Csv => frames.csv(),
                Format::Markdown => frames.markdown(),
                Format::Gherkin => frames.gherkin(),
                Format::Json => context.document(&frames),
            })
        };
        let news = |path: &Path| format!("{}, written to {}\n", frames.count, path.display());
        context.answer_in_format(&frames, content, self.output.as_deref(), news)?;
        Ok(Status::Done)
    }
}
