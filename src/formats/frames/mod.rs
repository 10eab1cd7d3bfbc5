//! Test specifications in TSL and in PICT's language, and tables of their frames.

mod pict;
pub(crate) mod rows;
pub(crate) mod tsl;

use std::path::Path;

pub(crate) use pict::Options;

use crate::design::frames::Design;
use crate::files::read_any_text;
use crate::{Error, Location, Result, Warning};

pub(crate) const FORMATS: [&str; 2] = ["tsl", "pict"];

/// Reads a specification in the named `format`, or in the one that its content gives away.
pub(crate) fn read(
    path: &Path,
    format: Option<&str>,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Design> {
    options.check()?;
    let (file, text) =
        (path.display().to_string(), read_any_text(path)?.replace("\r\n", "\n").replace('\r', "\n"));
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    if lines.peek().is_none() {
        return Err(Error::input("the file is empty")
            .with_help(
                "write a category such as `Size:` with its choices, or a parameter such as `Size: 1, 2`",
            )
            .at(Location::new(file, 1)));
    }
    // In TSL every line ends a category, a choice or a constraint. In PICT hardly any does.
    let looks_like_tsl =
        |line: &&str| line.split('#').next().unwrap_or(line).trim_end().ends_with([':', '.', ']']);
    let (tsl_lines, others): (Vec<_>, Vec<_>) = lines.partition(looks_like_tsl);
    let has_extension = |name| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(name));
    let is_tsl = format.map_or_else(
        || match (tsl_lines.len(), others.len()) {
            (_, 0) => !has_extension("pict"),
            (0, _) => has_extension("tsl"),
            (tsl, other) => {
                tsl >= other
                    || has_extension("tsl")
                    || others.iter().all(|line| !line.contains([':', options.separator]))
            }
        },
        |format| format.eq_ignore_ascii_case("tsl"),
    );
    match is_tsl {
        true => tsl::parse(&file, &text, warnings).map(Design::Categories),
        false => pict::parse(&file, &text, options, warnings).map(Design::Parameters),
    }
}
