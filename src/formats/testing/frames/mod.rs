//! Test specifications in TSL and in PICT's language, and tables of their frames.

mod pict;
mod rows;
pub(crate) mod tsl;

use std::path::Path;

pub use pict::FrameSyntax;
pub use rows::read_seed_rows;

use crate::design::frames::{FrameDesign, Notation};
use crate::files::read_any_text;
use crate::formats::syntax::source::has_extension;
use crate::{Error, Location, Result};

impl FrameSyntax {
    /// The names of the formats.
    pub const FORMATS: [&str; 2] = ["tsl", "pict"];

    /// Reads a specification in TSL or a model in PICT's language.
    ///
    /// # Errors
    /// If the file cannot be read or has a mistake, or two of the signs are the same.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<FrameDesign> {
        self.check()?;
        let path = path.as_ref();
        let (file, text) =
            (path.display().to_string(), read_any_text(path)?.replace("\r\n", "\n").replace('\r', "\n"));
        let lines: Vec<_> =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        if lines.is_empty() {
            return Err(Error::input("the file is empty")
                .with_help(
                    "write a category such as `Size:` with its choices, or a parameter such as `Size: 1, 2`",
                )
                .at(Location::new(file, 1)));
        }
        let is_tsl = match &self.format {
            Some(format) => format.eq_ignore_ascii_case("tsl"),
            None => looks_like_tsl(path, &lines, self.separator),
        };
        let mut warnings = Vec::new();
        let notation = if is_tsl {
            Notation::Categories(tsl::parse(&file, &text, &mut warnings)?)
        } else {
            Notation::Parameters(pict::parse(&file, &text, self, &mut warnings)?)
        };
        Ok(FrameDesign { file, notation, warnings })
    }
}

/// In TSL every line ends a category, a choice or a constraint. In PICT hardly any does.
fn looks_like_tsl(path: &Path, lines: &[&str], separator: char) -> bool {
    let is_tsl_line = |line: &&str| {
        let code = line.split('#').next().unwrap_or(line).trim_end();
        // `Title: Mr., Dr.` ends like a choice, but is a list of values.
        let before_constraints = code.split('[').next().unwrap_or(code);
        let is_list = before_constraints.split_once(": ").is_some_and(|(_, rest)| rest.contains(separator));
        code.ends_with([':', '.', ']']) && !is_list
    };
    let (tsl_lines, others): (Vec<&str>, Vec<&str>) = lines.iter().copied().partition(is_tsl_line);
    if tsl_lines.is_empty() {
        return has_extension(path, "tsl");
    }
    if others.is_empty() {
        return !has_extension(path, "pict");
    }
    // The file has a mistake or an unusual line, and the likelier reader is to report it.
    let has_parameter = others.iter().any(|line| line.contains([':', separator]));
    let has_choice = tsl_lines.iter().any(|line| !line.ends_with(':'));
    has_extension(path, "tsl") || !has_parameter || has_choice && tsl_lines.len() >= others.len()
}
