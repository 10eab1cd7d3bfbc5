//! Frames as tables: PICT's, which also seeds a run, and those for testers.

use std::path::Path;

use crate::design::frames::{FrameList, Marking, NOT_APPLICABLE, SeedRow};
use crate::files::read_any_text;
use crate::formats::syntax::table;
use crate::formats::syntax::table::{Row, rows};
use crate::formats::testing::code::gherkin::{Feature, Keyword};
use crate::text::counted;
use crate::{Error, Location, Result};

/// Reads rows with tabs between their cells, or with commas or semicolons as spreadsheets save them.
/// The first row names the categories.
///
/// # Errors
/// If the file cannot be read or is empty, or a cell has no heading.
pub fn read_seed_rows(path: impl AsRef<Path>) -> Result<Vec<SeedRow>> {
    let path = path.as_ref();
    let (file, text) = (path.display().to_string(), read_any_text(path)?);
    // A cell may hold the other signs, but only the separator is in every row. Of equals, the last wins.
    let readings = b",;\t".map(|separator| rows(&text, separator));
    let split_rows = |rows: &Vec<Row>| rows.iter().filter(|row| row.cells.len() > 1).count();
    let mut rows = readings.into_iter().max_by_key(split_rows).unwrap_or_default();
    // Titles above the headings have one cell.
    let start = rows.iter().position(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1);
    rows.drain(..start.unwrap_or(0));
    let Some((header, rows)) = rows.split_first() else {
        return Err(Error::input("the file is empty")
            .with_help("start it with the parameters' names")
            .at(Location::new(file, 1)));
    };
    let seed = |row: &Row| {
        let location = Location::new(&*file, row.line);
        if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
            let (found, expected) = (counted(row.cells.len(), "cell"), header.cells.len());
            return Err(Error::input(format!("the row has {found}, and the header {expected}"))
                .with_help("remove the cells that have no heading")
                .at(location));
        }
        let cells = header.cells.iter().cloned().zip(row.cells.iter().cloned());
        Ok(SeedRow { cells: cells.filter(|(_, cell)| !cell.is_empty()).collect(), location })
    };
    rows.iter().map(seed).collect()
}

impl FrameList {
    /// PICT's table, with tabs between the cells.
    pub fn pict(&self) -> String {
        let line =
            |cells: Vec<&str>| Vec::from_iter(cells.iter().map(|cell| cell.replace('\t', " "))).join("\t");
        self.rows().map(|cells| line(cells) + "\n").collect()
    }

    /// The same table as CSV.
    pub fn csv(&self) -> String {
        table::csv(self.rows())
    }

    /// A table in Markdown, with numbers and markings.
    pub fn markdown(&self) -> String {
        table::markdown(self.numbered_rows())
    }

    /// A feature file with a scenario for each frame, which sets up its choices.
    pub fn gherkin(&self) -> String {
        let title = Path::new(&self.count.file).file_stem().unwrap_or_default().to_string_lossy();
        let mut feature = Feature::new(&title, "");
        for (at, frame) in self.frames.frames.iter().enumerate() {
            feature.scenario(&format!("Frame {}", at + 1), frame.marking.map(Marking::name));
            for (category, choice) in self.choices(frame).filter(|&(_, choice)| choice != NOT_APPLICABLE) {
                feature.step(Keyword::Given, &format!("{category} is {}", crate::text::quote(choice)));
            }
        }
        feature.finish()
    }
}
