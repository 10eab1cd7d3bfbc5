//! The test specification: TSL with one category for each of the design's.
//!
//! A comment under each heading records the defaults that it was made from. So an update can tell
//! what the design has changed from what the user has, and applies only the former.

use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::design::budget::{Catalogue, Category, Design, TestSpecification};
use crate::design::frames;
use crate::files::{read_any_text, read_text, require_line_feeds};
use crate::formats::testing::frames::tsl;
use crate::output::write_atomically;
use crate::text::{nearest, normalise, quote, unquote};
use crate::{Error, Location, Result, Warning};

const FORMAT: &str = "# refam test specification, format ";
const INTRODUCTION: &str = "\
# Add, change and delete choices freely. Each ends with a full stop, and may be followed by
# [property Name], [if Name], [if !Name and Other], [single] or [error].
# A heading such as `+ Unit.locale:` adds a setting of your own to a test unit.
# Leave the `defaults` lines as they are: they let an update keep your edits.";
const DEFAULTS: &str = "# defaults:";

/// A heading and the lines up to the next one.
struct Block<'a> {
    /// `None` for what comes before the first heading.
    name: Option<String>,
    line: usize,
    lines: Vec<&'a str>,
}

fn code(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

fn blocks<'a>(file: &str, text: &'a str) -> Result<Vec<Block<'a>>> {
    let format = text.lines().find_map(|line| line.trim().strip_prefix(FORMAT));
    if let Some(other) = format.filter(|format| *format != "1") {
        return Err(Error::input(format!(
            "this test specification has format {other}, and refam reads format 1"
        ))
        .with_help("use a newer version of refam")
        .at(Location::whole(file)));
    }
    let mut blocks = Vec::new();
    let mut block = Block { name: None, line: 1, lines: Vec::new() };
    for (at, line) in text.lines().enumerate() {
        let code = code(line);
        if let Some(end) =
            tsl::terminator(code).filter(|&end| code[end..].starts_with(':') && !code.starts_with('['))
        {
            let next = Block {
                name: Some(normalise(code[..end].trim_end()).into()),
                line: at + 1,
                lines: Vec::new(),
            };
            blocks.push(std::mem::replace(&mut block, next));
        }
        block.lines.push(line);
    }
    blocks.push(block);
    Ok(blocks)
}

/// The design's categories by the headings that they have in the file.
struct Headings<'a>(HashMap<String, &'a Category>);

impl<'a> Headings<'a> {
    fn of(catalogue: &'a Catalogue) -> Self {
        Self(catalogue.categories.iter().map(|category| (tsl::name(&category.name), category)).collect())
    }

    /// Refuses an unknown `heading` that was typed for a category that the file lacks. The budget would
    /// use that category's defaults in place of the user's choices.
    fn refuse_slip(&self, heading: &str, block: &Block, all: &[Block]) -> Result<()> {
        // An update wrote this heading, for a category that the design has since lost.
        if block.lines.iter().any(|line| recorded(line).is_some()) {
            return Ok(());
        }
        let written: HashSet<_> = all.iter().filter_map(|block| block.name.as_deref()).collect();
        let mut lacking: Vec<_> =
            self.0.keys().map(String::as_str).filter(|name| !written.contains(name)).collect();
        lacking.sort_unstable();
        let Some(near) = nearest(heading, lacking) else { return Ok(()) };
        Err(Error::input(format!("the design has no category `{heading}`"))
            .with_help(format!("did you mean `{near}`? To add a setting, start its heading with `+`")))
    }

    /// Why `heading` is of no use.
    fn unused(&self, heading: &str, catalogue: &Catalogue) -> String {
        let near = nearest(heading, catalogue.categories.iter().map(|category| &*category.name));
        let hint = near.map_or("to add a setting, start its heading with `+`".into(), |near| {
            format!("did you mean `{near}`?")
        });
        format!("the design has no category `{heading}`, so its choices are not used; {hint}")
    }
}

/// Reads the test specification at `path`. The categories that it lacks keep their default choices.
///
/// # Errors
/// If the file cannot be read, or has a mistake such as a selector with an unknown property.
pub fn read_specification(path: impl AsRef<Path>, design: &Design) -> Result<TestSpecification> {
    let (file, text) = (path.as_ref().display().to_string(), read_text(path.as_ref())?);
    let (catalogue, mut user) = (Catalogue::of(design), TestSpecification::default());
    let (blocks, headings) = (blocks(&file, &text)?, Headings::of(&catalogue));
    let parsed = tsl::categories(&file, &text, false, &mut user.warnings)?;
    if parsed.len() >= blocks.len() {
        let odd = parsed
            .iter()
            .zip(&blocks[1..])
            .take_while(|(category, block)| block.name.as_deref() == Some(&category.name));
        return Err(Error::input("a heading stands in the middle of a line, here or below")
            .with_help("start a new line for it; in a choice, write the colon without a blank after it")
            .at(Location::new(file, odd.last().map_or(1, |(_, block)| block.line))));
    }
    for (frames::Category { name, mut choices }, block) in parsed.into_iter().zip(&blocks[1..]) {
        let here = Location::new(&*file, block.line);
        let own = name.strip_prefix('+').map(str::trim);
        let name: Arc<str> = match (headings.0.get(own.unwrap_or(&name)), own) {
            (Some(category), _) => {
                for choice in &mut choices {
                    let default = category.defaults.iter().find(|(text, _)| tsl::name(text) == *choice.name);
                    choice.name = default.map_or(choice.name.clone(), |(text, _)| text.as_str().into());
                }
                category.name.clone()
            }
            (None, Some(own)) => {
                let unit = unit_of(own, &catalogue).map_err(|error| error.at(here.clone()))?;
                user.added.entry(unit).or_default().push(own.into());
                own.into()
            }
            (None, None) => {
                if !choices.is_empty() {
                    headings.refuse_slip(&name, block, &blocks).map_err(|error| error.at(here.clone()))?;
                }
                user.warnings.extend(
                    (!choices.is_empty()).then(|| Warning::new(headings.unused(&name, &catalogue)).at(here)),
                );
                continue;
            }
        };
        let mut seen = HashSet::new();
        if let Some(twice) = choices.iter().find(|choice| !seen.insert(choice.name.clone())) {
            let message = format!("`{name}` has the choice `{}` twice", twice.name);
            return Err(Error::input(message)
                .with_help("keep one, and join their selectors with `or`")
                .at(here));
        }
        let category = frames::Category { name: name.clone(), choices };
        if let Some((_, earlier)) = user.categories.insert(name.clone(), (category, here.clone())) {
            let message = format!("`{name}` has a heading at {earlier} already");
            return Err(Error::input(message).with_help("put its choices under one heading").at(here));
        }
    }
    Ok(user)
}

/// The test unit that the setting `Unit.name` is for.
fn unit_of(setting: &str, catalogue: &Catalogue) -> Result<Arc<str>> {
    let units = || catalogue.categories.iter().map(|category| &category.unit);
    let starts = |unit: &&Arc<str>| setting.strip_prefix(&***unit).is_some_and(|rest| rest.starts_with('.'));
    units().filter(starts).max_by_key(|unit| unit.len()).cloned().ok_or_else(|| {
        let unit = setting.split('.').next().unwrap_or(setting);
        let near = nearest(unit, units().map(|unit| &**unit)).filter(|near| *near != unit);
        Error::input(format!("`{setting}` names no test unit")).with_help(
            near.map_or("write `+ Unit.setting:`".into(), |near| format!("did you mean `{near}`?")),
        )
    })
}

/// Creates the test specification at `path`, or brings it up to date with `design`.
///
/// New categories and default choices are added. Those that the design has lost are removed, unless
/// the user has edited them. Every other line stays as it is.
///
/// # Errors
/// If the file cannot be read or written, or is no test specification.
pub fn update_specification(path: impl AsRef<Path>, design: &Design) -> Result<()> {
    let (path, file) = (path.as_ref(), path.as_ref().display().to_string());
    crate::overwrite::reserve(path)?;
    let old = if path.exists() { read_any_text(path)?.to_string() } else { String::new() };
    require_line_feeds(path, old.as_bytes())?;
    let start = if old.trim().is_empty() { format!("{FORMAT}1\n{INTRODUCTION}\n") } else { old.clone() };
    tsl::categories(&file, &start, false, &mut Vec::new())?;
    let catalogue = Catalogue::of(design);
    let (headings, mut written, mut lines) = (Headings::of(&catalogue), HashSet::new(), Vec::new());
    for block in blocks(&file, &start)? {
        let category =
            block.name.as_deref().and_then(|name| headings.0.get(name.trim_start_matches(['+', ' '])));
        written.extend(category.map(|category| &category.name));
        lines.extend(updated(&block, category.copied()));
    }
    let mut new: Vec<_> =
        catalogue.categories.iter().filter(|category| !written.contains(&category.name)).collect();
    new.sort_by_key(|category| (&category.unit, category.kind));
    for category in new {
        lines.extend(lines.last().filter(|last| !last.trim().is_empty()).map(|_| String::new()));
        lines.extend([format!("{}:", tsl::name(&category.name)), record(&defaults(category))]);
        lines.extend(defaults(category).iter().map(|choice| format!("  {choice}.")));
    }
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let text = lines.join(end).trim_end().to_owned() + end;
    if text == old { Ok(()) } else { write_atomically(path, text.as_bytes()) }
}

fn defaults(category: &Category) -> Vec<String> {
    category.defaults.iter().map(|(text, _)| tsl::name(text)).collect()
}

fn record(defaults: &[String]) -> String {
    format!("  {DEFAULTS} {}", defaults.iter().map(|choice| quote(choice)).collect::<Vec<_>>().join(", "))
}

fn recorded(line: &str) -> Option<Vec<String>> {
    let (mut rest, mut names) = (line.trim().strip_prefix(DEFAULTS)?, Vec::new());
    while let Some((name, after)) = rest.split_once('"').and_then(|(_, inside)| unquote(inside)) {
        names.push(name);
        rest = after;
    }
    Some(names)
}

/// The lines of `block`, now that the design has `category` for it, or has it no more.
fn updated(block: &Block, category: Option<&Category>) -> Vec<String> {
    let mut lines: Vec<_> = block.lines.iter().map(|&line| line.to_owned()).collect();
    let Some((at, old)) = lines.iter().enumerate().find_map(|(at, line)| Some((at, recorded(line)?))) else {
        return lines;
    };
    let is_bare = |line: &str, choice: &String| line.trim().strip_suffix('.') == Some(choice);
    let Some(new) = category.map(defaults) else {
        let is_untouched = |line: &String| {
            line.trim().is_empty()
                || recorded(line).is_some()
                || old.iter().any(|choice| is_bare(line, choice))
        };
        let has_bare_heading = lines[0].trim_end().ends_with(':');
        return if has_bare_heading && lines[1..].iter().all(is_untouched) { Vec::new() } else { lines };
    };
    lines[at] = record(&new);
    // Defaults that the user has thrown out altogether are not offered again in another form.
    let starts = |line: &String, choice: &String| {
        code(line).strip_prefix(choice).is_some_and(|rest| rest.starts_with('.'))
    };
    let follows_defaults = lines.iter().any(|line| old.iter().any(|choice| starts(line, choice)));
    let continues = |at: usize| block.lines.get(at + 1).is_some_and(|next| code(next).starts_with('['));
    let is_lost = |at: usize, line: &str| {
        !continues(at) && old.iter().any(|choice| !new.contains(choice) && is_bare(line, choice))
    };
    let added = new.iter().filter(|choice| {
        follows_defaults && !old.contains(choice) && !lines.iter().any(|line| starts(line, choice))
    });
    let added: Vec<_> = added.map(|choice| format!("  {choice}.")).collect();
    let mut lines: Vec<_> = lines
        .into_iter()
        .enumerate()
        .filter(|(at, line)| !is_lost(*at, line))
        .map(|(_, line)| line)
        .collect();
    let end = lines
        .iter()
        .rposition(|line| !code(line).is_empty() || recorded(line).is_some())
        .map_or(0, |last| last + 1);
    lines.splice(end..end, added);
    lines
}
