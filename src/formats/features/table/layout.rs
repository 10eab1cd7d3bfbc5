//! Tells what each row and column of a table is: a product, a feature, the names, or a note.
//!
//! Text is passed over as a note only where it cannot be a product's choice. Marks never are, so a
//! misspelt feature is an error.

use hashbrown::HashSet;

use super::grid::{Grid, ProductsAs};
use super::header::Header;
use super::words::{Features, is_among, is_mark, is_note_heading, is_number_heading, is_tick, mark};
use crate::features::FeatureId;
use crate::text::nearest;
use crate::{Error, Location, Result};

pub(super) struct Layout<'a> {
    pub grid: Grid<'a>,
    pub file: &'a str,
    header_row: usize,
    headings: Vec<&'a str>,
    pub name_column: usize,
    /// The columns of features, from left to right.
    pub features: Vec<(usize, FeatureId)>,
    /// The rows of products.
    pub products: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a str, header: Header<'a>, features: &Features) -> Result<Self> {
        let (headings, first_row) = header.headings(features);
        let name_heading = features.name_heading(headings.iter().copied());
        let mut layout = Self {
            grid: header.grid,
            file,
            header_row: header.row,
            headings,
            name_column: name_heading.unwrap_or(0),
            features: Vec::new(),
            products: (first_row..header.grid.row_count).collect(),
        };
        layout.find_features(name_heading, features)?;
        layout.check_titles()?;
        layout.drop_notes();
        layout.drop_totals();
        let mut others: Vec<_> = (0..layout.grid.column_count).collect();
        others.retain(|column| layout.features.binary_search_by_key(column, |feature| feature.0).is_err());
        if name_heading.is_none() {
            layout.name_column = layout.find_names(&others)?;
        }
        for column in others.into_iter().filter(|&column| column != layout.name_column) {
            layout.check_notes(column, features)?;
        }
        Ok(layout)
    }

    pub fn place(&self, row: usize, column: usize) -> Location {
        Location::new(self.file, self.grid.line(row, column))
    }

    /// Whether the only marks are ticks, so that an empty cell means "not selected".
    pub fn is_ticked(&self) -> bool {
        let mut marks = self.products.iter().flat_map(|&row| self.choices(row)).peekable();
        marks.peek().is_some() && marks.all(is_tick)
    }

    /// The cells of `row` that are under a feature, and not empty.
    fn choices(&self, row: usize) -> impl Iterator<Item = &'a str> {
        let cells = self.features.iter().map(move |&(column, _)| self.grid.cell(row, column));
        cells.filter(|cell| !cell.is_empty())
    }

    /// The cells of `column` that belong to a product, and are not empty.
    fn filled(&self, column: usize) -> impl Iterator<Item = &'a str> {
        self.products.iter().map(move |&row| self.grid.cell(row, column)).filter(|cell| !cell.is_empty())
    }

    fn find_features(&mut self, name_heading: Option<usize>, features: &Features) -> Result<()> {
        let mut seen = HashSet::new();
        for column in (0..self.headings.len()).filter(|&column| Some(column) != name_heading) {
            // A cell that spans two rows of headings is saved in the upper one.
            if self.headings[column].is_empty() && self.header_row > 0 && self.filled(column).any(is_mark) {
                self.headings[column] = self.grid.cell(self.header_row - 1, column);
            }
            let heading = self.headings[column];
            let Some(feature) = features.find(heading) else { continue };
            if !seen.insert(feature) {
                return Err(Error::input(format!("the {} `{heading}` is repeated", self.grid.column_word()))
                    .with_help("remove one")
                    .at(self.place(self.header_row, column)));
            }
            self.features.push((column, feature));
        }
        Ok(())
    }

    /// Sorting a sheet can move products above the headings, where they must not pass for titles.
    fn check_titles(&self) -> Result<()> {
        let is_product = |&row: &usize| {
            let count = self.choices(row).count();
            count > 0
                && (self.choices(row).all(is_tick)
                    || count == self.features.len() && self.choices(row).all(is_mark))
        };
        let Some(row) = (0..self.header_row).find(is_product) else { return Ok(()) };
        let word = self.grid.row_word();
        Err(Error::input(format!("a {word} with marks comes before the {word} of headings"))
            .with_help("put the headings before all products")
            .at(self.place(row, 0)))
    }

    /// Drops the rows that are no products.
    fn drop_notes(&mut self) {
        let mut products = std::mem::take(&mut self.products);
        products.retain(|&row| !self.is_note(row));
        self.products = products;
        // Where empty cells are choices, a name alone is a product.
        if self.grid.products_as == ProductsAs::Rows && !self.is_ticked() {
            self.drop_footnotes();
        }
    }

    fn is_note(&self, row: usize) -> bool {
        let first_feature = self.features.first().map_or(self.grid.column_count, |feature| feature.0);
        let mut labels =
            self.grid.row(row).take(first_feature).chain([self.grid.cell(row, self.name_column)]);
        let has_marks = self.choices(row).any(is_mark);
        let has_text = !self.choices(row).all(is_mark);
        match labels.find(|cell| !cell.is_empty()) {
            None => !has_marks || self.is_row_of_units(row),
            // Markdown draws a line under the headings, and a fence around code.
            Some(label) if label.len() >= 3 && label.chars().all(|c| "-:`".contains(c)) => !has_marks,
            // `#7` is a product's name.
            Some(label) if label.starts_with('#') => !has_marks && label[1..].parse::<u64>().is_err(),
            // Among ticks, a row with no marks is a product with no feature.
            Some(label) if is_number_heading(label) => has_text && !self.choices(row).any(is_tick),
            Some(label) if is_note_heading(label) => has_text || !has_marks,
            // A long table repeats its headings.
            Some(_) => self.grid.row(row).eq(self.grid.row(self.header_row)),
        }
    }

    /// Whether `row` follows the headings with dashes for "no unit", in a table whose marks are no dashes.
    fn is_row_of_units(&self, row: usize) -> bool {
        let has_dash = |row| self.choices(row).any(|cell| cell == "-");
        row == self.header_row + 1
            && self.choices(row).all(|cell| cell == "-" || !is_mark(cell))
            && !(row + 1..self.grid.row_count).any(has_dash)
    }

    /// Drops the rows of one cell at the end, from a sentence that follows an empty line.
    fn drop_footnotes(&mut self) {
        let is_lone = |row: usize| self.grid.row(row).filter(|cell| !cell.is_empty()).count() == 1;
        let last_full = self.products.iter().rposition(|&row| !is_lone(row));
        let Some(&[last, next]) = last_full.and_then(|at| self.products.get(at..at + 2)) else { return };
        let is_set_apart = self.grid.line(next, 0) > self.grid.line(last, 0) + 1;
        let is_sentence = |cell: &str| cell.ends_with(':') || cell.split_whitespace().count() >= 3;
        if is_set_apart && self.grid.row(next).any(is_sentence) {
            self.products.retain(|&row| row < next);
        }
    }

    /// Drops a last row that counts the products with each feature, unless it could be a product itself.
    fn drop_totals(&mut self) {
        let Some((&last, others)) = self.products.split_last() else { return };
        let is_sum = |&(column, _): &(usize, FeatureId)| {
            let count = others.iter().filter(|&&row| mark(self.grid.cell(row, column)) == Some(true)).count();
            self.grid.cell(last, column).parse() == Ok(count)
        };
        if self.grid.row(last).any(|cell| is_among(cell, &["total", "totals", "sum", "count"]))
            && !self.choices(last).all(is_mark)
            && self.features.iter().all(is_sum)
        {
            self.products.pop();
        }
    }

    /// Among the `others` that are no features, the one column before the features that can hold the names.
    fn find_names(&self, others: &[usize]) -> Result<usize> {
        let first_feature = self.features.first().map_or(0, |feature| feature.0);
        let mut candidates: Vec<_> =
            others.iter().copied().take_while(|&column| column < first_feature).collect();
        candidates.retain(|&column| self.products.is_empty() || !self.filled(column).all(is_mark));
        // Prefer a column whose cells are distinct, then one that is not headed as notes, then one that
        // is not all numbers. A preference that no candidate meets is skipped.
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|column| HashSet::<&str>::from_iter(self.filled(column)).len() == self.products.len(),
            &|column| !is_note_heading(self.headings[column]),
            &|column| self.filled(column).any(|cell| cell.parse::<u64>().is_err()),
        ];
        for test in tests {
            if candidates.iter().any(|&column| test(column)) {
                candidates.retain(|&column| test(column));
            }
        }
        let word = self.grid.column_word();
        let error = match candidates[..] {
            [only] => return Ok(only),
            [] => Error::input(format!("the table has no `name` {word}"))
                .with_help(format!("add a {word} with that heading, and a name for each product")),
            _ => Error::input(format!("several {word}s could hold the products' names"))
                .with_help("give the right one the heading `name`"),
        };
        Err(error.at(self.place(self.header_row, 0)))
    }

    /// Refuses a column that is neither a feature nor the names, unless it plainly holds notes.
    fn check_notes(&self, column: usize, features: &Features) -> Result<()> {
        let (heading, word) = (self.headings[column], self.grid.column_word());
        let (filled, marks) =
            (self.filled(column).count(), self.filled(column).filter(|cell| is_mark(cell)).count());
        if heading.is_empty() {
            let stray = self.products.iter().find(|&&row| is_mark(self.grid.cell(row, column)));
            let Some(&row) = stray.filter(|_| !self.is_numbering(column)) else { return Ok(()) };
            let (cell, name) = (self.grid.cell(row, column), self.grid.cell(row, self.name_column));
            return Err(Error::input(format!("the cell `{cell}` of `{name}` has no heading"))
                .about(cell)
                .with_help(format!("give its {word} one, or remove it"))
                .at(self.place(row, column)));
        }
        let near = nearest(heading, features.model.names());
        let is_notes = if heading.starts_with('#') {
            true
        } else if is_note_heading(heading) {
            marks == 0 || near.is_none()
        } else if let Some(near) = near {
            // A heading one edit away from a feature is a typo. `Price` beside `Print` is two away.
            filled > 0
                && marks == 0
                && strsim::osa_distance(&heading.to_lowercase(), &near.to_lowercase()) > 1
        } else {
            2 * marks <= filled || self.is_numbering(column)
        };
        if is_notes {
            return Ok(());
        }
        let remedy = near.map_or(format!("remove the {word}."), |near| format!("did you mean `{near}`?"));
        let help = format!("{remedy} If it holds notes, call it `# {heading}`");
        Err(Error::input(format!("unknown {word} `{heading}`: it is no feature"))
            .about(heading)
            .with_help(help)
            .at(self.place(self.header_row, column)))
    }

    /// Whether `column` numbers the products from 0 or 1. With up to two products, so might a feature's marks.
    fn is_numbering(&self, column: usize) -> bool {
        let counts_from = |start: usize| {
            self.products
                .iter()
                .zip(start..)
                .all(|(&row, number)| self.grid.cell(row, column).parse() == Ok(number))
        };
        let is_margin = column == 0 && self.headings[column].is_empty();
        (is_margin || self.products.len() > 2) && (counts_from(0) || counts_from(1))
    }
}
