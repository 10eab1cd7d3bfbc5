//! A table of products as spreadsheets save it: a `name` column, and one column for each feature.

use hashbrown::{HashMap, HashSet};

use crate::features::{FeatureId, FeatureModel, Product, Sat};
use crate::formats::table::{Row, rows};
use crate::text::{counted, nearest};
use crate::{Error, Limits, Location, Result};

pub(super) const NAME_HEADINGS: [&str; 3] = ["name", "product", "configuration"];
/// In a table that has no other marks than these, an empty cell means "not selected".
const TICKS: [&str; 3] = ["x", "✓", "✔"];
/// Spreadsheets save their Booleans in the user's language.
const YES: &[&str] =
    &["true", "yes", "y", "+", "on", "selected", "wahr", "vrai", "verdadero", "verdadeiro", "vero"];
const NO: &[&str] = &["false", "no", "n", "-", "off", "unselected", "falsch", "faux", "falso"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Column {
    Name,
    Feature(FeatureId),
    /// Has no heading, and must be empty.
    Spare,
}

pub(super) fn parse(file: &str, text: &str, model: &FeatureModel, limits: &Limits) -> Result<Vec<Product>> {
    let (rows, name_column) = find_table(text, model).ok_or_else(|| {
        Error::input("the table has no `name` column")
            .with_help("start it with a row of headings: `name`, then the features")
            .at(Location::new(file, 1))
    })?;
    let (header, rows) = (&rows[0], &rows[1..]);
    let columns =
        columns(header, name_column, model).map_err(|error| error.at(Location::new(file, header.line)))?;
    let marks = rows.iter().flat_map(|row| row.cells.iter().zip(&columns));
    let mut marks =
        marks.filter(|(cell, column)| matches!(column, Column::Feature(_)) && !cell.is_empty()).peekable();
    let is_ticked = marks.peek().is_some() && marks.all(|(cell, _)| TICKS.contains(&&*cell.to_lowercase()));
    let mut reader =
        RowReader { model, sat: Sat::new(model, limits), columns, is_ticked, lines: HashMap::new() };
    rows.iter()
        .map(|row| reader.product(row).map_err(|error| error.at(Location::new(file, row.line))))
        .collect()
}

/// The rows from the header on, and the position of the names. The separator is the one that makes
/// a heading `name` appear.
fn find_table(text: &str, model: &FeatureModel) -> Option<(Vec<Row>, usize)> {
    b",;\t|".iter().find_map(|&separator| {
        let mut rows = rows(text, separator);
        let is_title = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        let start =
            rows.iter().position(|row| !is_title(row) || row.cells[0].eq_ignore_ascii_case("name"))?;
        rows.drain(..start);
        let cells = || rows[0].cells.iter();
        let headed =
            |name| cells().position(|cell| cell.eq_ignore_ascii_case(name) && model.id(cell).is_none());
        let name_column =
            NAME_HEADINGS.into_iter().find_map(headed).or_else(|| cells().position(|cell| cell == "name"))?;
        Some((rows, name_column))
    })
}

fn columns(header: &Row, name_column: usize, model: &FeatureModel) -> Result<Vec<Column>> {
    let (mut seen, mut in_lower_case) = (HashSet::new(), HashMap::new());
    for id in model.ids() {
        in_lower_case
            .entry(model.name(id).to_lowercase())
            .and_modify(|only| *only = None)
            .or_insert(Some(id));
    }
    let column = |(at, heading): (usize, &String)| {
        if at == name_column || heading.is_empty() {
            return Ok(if at == name_column { Column::Name } else { Column::Spare });
        }
        let feature = model.id(heading).or_else(|| *in_lower_case.get(&heading.to_lowercase())?);
        let feature = feature.ok_or_else(|| unknown_column(heading, model))?;
        if !seen.insert(feature) {
            return Err(Error::input(format!("the column `{heading}` is repeated")).with_help("remove one"));
        }
        Ok(Column::Feature(feature))
    };
    header.cells.iter().enumerate().map(column).collect()
}

fn unknown_column(heading: &str, model: &FeatureModel) -> Error {
    let help = nearest(heading, model.names())
        .map_or("remove the column".into(), |near| format!("did you mean `{near}`?"));
    Error::input(format!("unknown column `{heading}`: it is no feature")).with_help(help)
}

struct RowReader<'a> {
    model: &'a FeatureModel,
    sat: Sat<'a>,
    columns: Vec<Column>,
    is_ticked: bool,
    /// Where each name was first used.
    lines: HashMap<String, usize>,
}

impl RowReader<'_> {
    fn product(&mut self, row: &Row) -> Result<Product> {
        let needed = self.columns.iter().rposition(|&column| column != Column::Spare).map_or(0, |at| at + 1);
        if row.cells.len() < needed {
            let (found, start) = (counted(row.cells.len(), "cell"), &row.cells[0]);
            return Err(Error::input(format!(
                "the row `{start}` is short: it has {found}, and the header {needed}"
            ))
            .with_help("give it a cell in every column"));
        }
        let name = self.name(row)?;
        let mut chosen = Vec::new();
        for (at, cell) in row.cells.iter().enumerate() {
            match self.columns.get(at) {
                Some(&Column::Feature(feature)) => {
                    chosen.extend(self.mark(cell, name, feature)?.map(|selected| feature.literal(selected)));
                }
                Some(Column::Name) => {}
                _ if cell.is_empty() => {}
                _ => {
                    return Err(Error::input(format!("the cell `{cell}` of `{name}` is in no column"))
                        .with_help("give its column a heading, or remove it"));
                }
            }
        }
        Ok(self.sat.settle_choices(&chosen, &format!("the product `{name}`"))?.named(name))
    }

    fn name<'r>(&mut self, row: &'r Row) -> Result<&'r str> {
        let cell = row.cells.iter().zip(&self.columns).find(|(_, column)| **column == Column::Name);
        let name = cell.map(|(name, _)| name).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::input("the row has no name").with_help("give it one"))?;
        match self.lines.insert(name.clone(), row.line) {
            Some(line) => Err(Error::input(format!("the name `{name}` is repeated: line {line} has it too"))
                .with_help("give each product a name of its own")),
            None => Ok(name),
        }
    }

    /// Whether the cell selects its feature, unless it is silent.
    fn mark(&self, cell: &str, name: &str, feature: FeatureId) -> Result<Option<bool>> {
        // A column may be formatted with decimals, or with an exponent.
        let is_number = |number: f64| cell.replace(',', ".").parse() == Ok(number);
        match cell.to_lowercase().as_str() {
            "" => Ok(self.is_ticked.then_some(false)),
            mark if is_number(1.0) || YES.contains(&mark) || TICKS.contains(&mark) => Ok(Some(true)),
            mark if is_number(0.0) || NO.contains(&mark) => Ok(Some(false)),
            _ => Err(Error::input(format!(
                "unknown cell `{cell}` for `{}` of `{name}`",
                self.model.name(feature)
            ))
            .with_help("write 1 or 0, yes or no, true or false; or only x and empty cells")),
        }
    }
}
