//! The side file of weights: a name and a number on each line, as typed or as a spreadsheet saves them.

use std::path::Path;

use hashbrown::{HashMap, HashSet};

use crate::design::budget::{Design, Names, NodeKind};
use crate::files::read_text;
use crate::formats::syntax::table::{Row, rows};
use crate::formats::uml::design::notes::weight;
use crate::formats::uml::diagram::sheet::unquoted;
use crate::{Error, Location, Result, Setting};

const SEPARATORS: [char; 6] = ['=', ':', ',', ';', '\t', ' '];
const WEIGHT: &[&str] = &["weight", "wgh"];

/// Overrides the weights of `design` with those in the file at `path`.
///
/// A line is `Name = 8` or `Name,8`. With `Parent > Name`, the weight holds under that parent only.
///
/// # Errors
/// If the file cannot be read, names something that the design lacks, gives it two weights, or has a weight
/// outside 1 to 9.
pub fn read_weights(path: impl AsRef<Path>, design: &mut Design) -> Result<()> {
    let (file, text) = (path.as_ref().display().to_string(), read_text(path.as_ref())?);
    let names = Names::of(design);
    let arcs: HashSet<_> = design.links.iter().map(|link| (link.parent, link.child)).collect();
    let mut seen = HashMap::new();
    for (line, name, value) in table(&file, &text).unwrap_or_else(|| Ok(lines(&text)))? {
        let here = Location::new(&*file, line);
        if name.is_empty() || !value.contains(|c: char| c.is_ascii_digit()) {
            return Err(Error::input(format!(
                "`{}` has no name and weight",
                format!("{name} {value}").trim()
            ))
            .with_help("write `Name = 8`")
            .at(here));
        }
        let weight = weight(&value, &here)?;
        for target in targets(design, &names, &arcs, &name).map_err(|error| error.at(here.clone()))? {
            if let Some((earlier, other)) = seen.insert(target, (line, weight))
                && other != weight
            {
                return Err(Error::input(format!("`{name}` has another weight on line {earlier}"))
                    .with_help("keep one; for a weight under one parent only, write `Parent > Name`")
                    .at(here));
            }
            match target {
                (Some(parent), child) => drop(design.local_weights.insert((parent, child), weight)),
                (None, child) => design.elements[child].weight = Some(weight),
            }
        }
    }
    Ok(())
}

/// A line's number, its name and its weight.
type Entry = (usize, String, String);

fn is_among(cell: &str, headings: &[&str]) -> bool {
    headings.iter().any(|heading| cell.eq_ignore_ascii_case(heading))
}

/// The entries of a table, if `text` is one with a column of weights. Other columns are remarks.
/// Just names and then weights are left to [`lines`], which also takes comments and aligned columns.
fn table(file: &str, text: &str) -> Option<Result<Vec<Entry>>> {
    b",;\t".iter().find_map(|&separator| {
        let mut rows = rows(text, separator);
        rows.retain(|row| !row.cells[0].starts_with('#'));
        let start =
            rows.iter().position(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1)?;
        let headings = &rows[start].cells;
        let weights = headings.iter().position(|cell| is_among(cell, WEIGHT))?;
        if start == 0 && weights > 0 && headings.iter().filter(|cell| !cell.is_empty()).count() == 2 {
            return None;
        }
        let names = headings.iter().position(|cell| is_among(cell, &["name", "use case"]));
        let names = names.or((0..headings.len()).find(|&at| at != weights && !headings[at].is_empty()))?;
        let entry = |row: &Row| {
            if row.cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
                return Err(Error::input("this row has more cells than there are headings")
                    .with_help("put a cell that has a separator in double quotes")
                    .at(Location::new(file, row.line)));
            }
            let [name, weight] = [names, weights].map(|at| row.cells.get(at).cloned().unwrap_or_default());
            Ok((row.line, name, weight))
        };
        Some(rows[start + 1..].iter().map(entry).collect())
    })
}

fn lines(text: &str) -> Vec<Entry> {
    let entry = |(line, number): (&str, usize)| {
        let line =
            line.split(" #").next()?.trim_matches(|c: char| SEPARATORS.contains(&c) || c.is_whitespace());
        let (name, value) = split(Some(line).filter(|line| !line.is_empty() && !line.starts_with('#'))?);
        Some((number, name, value.to_owned()))
    };
    let entries = text.lines().zip(1..).filter_map(entry);
    entries.skip_while(|(.., value)| is_among(value, WEIGHT)).collect()
}

/// The name and the last cell. After any separator but a comma, a comma may be a decimal one.
fn split(line: &str) -> (String, &str) {
    let quoted = line.strip_suffix('"').and_then(|line| line.rsplit_once('"'));
    let is_decimal = |(_, value): &(&str, &str)| value.trim().replacen(',', ".", 1).parse::<f64>().is_ok();
    let decimal = || line.rsplit_once(['=', ';', '\t']).filter(is_decimal);
    let (name, value) =
        quoted.or_else(decimal).or_else(|| line.rsplit_once(SEPARATORS)).unwrap_or(("", line));
    let name = name.trim_end_matches(SEPARATORS);
    let inner = name
        .strip_prefix('"')
        .and_then(|name| name.strip_suffix('"'))
        .filter(|inner| !inner.contains("\" > \""));
    (inner.map_or_else(|| name.into(), |inner| inner.replace("\"\"", "\"")), value.trim())
}

/// The elements that `name` stands for, each with the parent under which it is meant.
fn targets(
    design: &Design,
    names: &Names,
    arcs: &HashSet<(usize, usize)>,
    name: &str,
) -> Result<Vec<(Option<usize>, usize)>> {
    let require =
        |name| names.require(design, unquoted(name), "use case, actor, package or diagram", |_| true);
    let path = name.split_once(" > ").filter(|_| names.find(design, name, |_| true).is_empty());
    let Some((parent, child)) = path else {
        let mut found = require(name)?;
        // The diagram of a use case often has its name.
        let is_use_case = |at: &usize| design.elements[*at].kind == NodeKind::UseCase;
        if found.iter().any(is_use_case) {
            found.retain(is_use_case);
        }
        return Ok(found.into_iter().map(|child| (None, child)).collect());
    };
    let (parents, children) = (require(parent)?, require(child)?);
    let pairs = parents.iter().flat_map(|&parent| children.iter().map(move |&child| (parent, child)));
    let found: Vec<_> =
        pairs.filter(|pair| arcs.contains(pair)).map(|(parent, child)| (Some(parent), child)).collect();
    if found.is_empty() {
        return Err(Error::input(format!("`{child}` is no child of `{parent}`"))
            .about(child)
            .with_help(format!("{} shows the trees", Setting::Trees)));
    }
    Ok(found)
}
