//! A table of products as people keep it in a spreadsheet: a heading for each feature, and a row or
//! a column of marks for each product.

mod grid;
mod header;
mod layout;
mod words;

use hashbrown::HashMap;

pub(super) use words::NAME_HEADINGS;

use crate::features::cnf::Lit;
use crate::features::{FeatureModel, Product, Sat};
use crate::formats::syntax::table::{Row, rows};
use crate::{Error, Limits, Location, Result};
use grid::{Grid, ProductsAs};
use header::Header;
use layout::Layout;
use words::{Features, is_among, mark};

/// Every row is looked at as if it were as long as the longest. This bounds the cells that that adds.
const MAX_MISSING_CELLS: usize = 10_000_000;

/// A product as the table states it.
struct Entry<'a> {
    name: &'a str,
    choices: Vec<Lit>,
    location: Location,
}

pub(super) fn parse(file: &str, text: &str, model: &FeatureModel, limits: &Limits) -> Result<Vec<Product>> {
    let features = Features::of(model);
    let rows = split(file, text, &features)?;
    let mut sat = Sat::new(model, limits);
    let product = |Entry { name, choices, location }| {
        let product = sat.settle_choices(&choices, &format!("the product `{name}`"));
        Ok(product.map_err(|error| error.at(location))?.named(name))
    };
    entries(file, &rows, &features)?.into_iter().map(product).collect()
}

/// The rows of `text`, with the separator that makes the best header appear.
fn split(file: &str, text: &str, features: &Features) -> Result<Vec<Row>> {
    let (mut best, mut best_rank) = (Vec::new(), None);
    for &separator in b",;\t|" {
        let rows = rows(text, separator);
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        if rows.iter().map(|row| width - row.cells.len()).sum::<usize>() > MAX_MISSING_CELLS {
            return Err(Error::input("most rows are far shorter than the longest")
                .with_help("give each row a cell in every column")
                .at(Location::whole(file)));
        }
        let headers = headers(&rows, features);
        if headers.iter().any(Header::is_certain) {
            return Ok(rows);
        }
        let rank = headers.first().map(Header::rank);
        if rank > best_rank {
            (best, best_rank) = (rows, rank);
        }
    }
    Ok(best)
}

/// The headers of the ways in which the table can be read, the likelier first.
fn headers<'a>(rows: &'a [Row], features: &Features) -> Vec<Header<'a>> {
    let find = |products_as| Header::find(Grid::new(rows, products_as), features);
    let by_rows = find(ProductsAs::Rows);
    if let Some(header) = by_rows.filter(Header::is_certain) {
        return vec![header];
    }
    let by_columns = find(ProductsAs::Columns);
    let is_labelled =
        |header: &Header| header.grid.row(header.row).any(|cell| is_among(cell, &["feature", "features"]));
    if let Some(header) = by_columns.filter(is_labelled) {
        return vec![header];
    }
    let mut headers: Vec<_> = by_rows.into_iter().chain(by_columns).collect();
    headers.sort_by_key(|header| std::cmp::Reverse(header.rank()));
    headers
}

/// The products in `rows`, provided that they can be read in just one way.
fn entries<'a>(file: &'a str, rows: &'a [Row], features: &Features) -> Result<Vec<Entry<'a>>> {
    let read = |header| read(&Layout::new(file, header, features)?, features.model);
    let (likelier, other) = match headers(rows, features)[..] {
        [] => {
            return Err(Error::input("no heading of the table is `name` or a feature")
                .with_help("start it with a row of headings: `name`, then the features")
                .at(Location::new(file, 1)));
        }
        [only] => return read(only),
        [likelier, other, ..] => (likelier, other),
    };
    let other_entries = read(other).ok().filter(|entries| other.feature_count > 0 && !entries.is_empty());
    match (read(likelier), other_entries) {
        (Ok(_), Some(_)) => {
            Err(Error::input("the products could be the rows or the columns, as both name features")
                .with_help(
                    "write `name` in the corner if they are the rows, or `feature` if they are the columns",
                )
                .at(Location::new(file, 1)))
        }
        (Err(_), Some(entries)) if other.rank() == likelier.rank() => Ok(entries),
        (entries, _) => entries,
    }
}

fn read<'a>(layout: &Layout<'a>, model: &FeatureModel) -> Result<Vec<Entry<'a>>> {
    let (grid, is_ticked) = (layout.grid, layout.is_ticked());
    let (mut entries, mut lines) = (Vec::new(), HashMap::new());
    for &row in &layout.products {
        let (name, location) = (grid.cell(row, layout.name_column), layout.place(row, layout.name_column));
        if name.is_empty() {
            let message = format!("the {} has no name", grid.row_word());
            return Err(Error::input(message).with_help("give it one").at(location));
        }
        if let Some(line) = lines.insert(name, grid.line(row, layout.name_column)) {
            return Err(Error::input(format!("the name `{name}` is repeated: line {line} has it too"))
                .about(name)
                .with_help("give each product a name of its own")
                .at(location));
        }
        let mut choices = Vec::new();
        for &(column, feature) in &layout.features {
            let (cell, heading) = (grid.cell(row, column), model.name(feature));
            if grid.is_missing(row, column) {
                let (short, lacking) = if grid.products_as == ProductsAs::Rows {
                    (name, &**heading)
                } else {
                    (&**heading, name)
                };
                return Err(Error::input(format!(
                    "the row `{short}` is short: it has no cell for `{lacking}`"
                ))
                .with_help("give it a cell in every column; or if it is a note, start it with `#`")
                .at(layout.place(row, column)));
            }
            match mark(cell) {
                Some(is_selected) => choices.push(feature.literal(is_selected)),
                None if cell.is_empty() => choices.extend(is_ticked.then(|| feature.literal(false))),
                None => {
                    return Err(Error::input(format!("unknown cell `{cell}` for `{heading}` of `{name}`"))
                        .about(cell)
                        .with_help("write 1 or 0, yes or no, true or false; or only x and empty cells")
                        .at(layout.place(row, column)));
                }
            }
        }
        entries.push(Entry { name, choices, location });
    }
    Ok(entries)
}
