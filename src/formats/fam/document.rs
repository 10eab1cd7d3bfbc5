//! A `.fam` file and its imports, sorted into components and the lines that put them together.

use std::path::{Path, PathBuf};

use super::cursor::Cursor;
use super::features::FeatureLines;
use super::names::Names;
use super::unknown_line;
use crate::formats::syntax::source::beside;
use crate::limits::{MAX_DEPTH, check_brackets, too_deep};
use crate::{Error, Limit, Location, Result, Warning};

/// A line without its comment.
#[derive(Clone)]
pub(super) struct Line {
    pub text: String,
    pub here: Location,
}

/// A component as it is written. Each instance reads the lines anew, with its own parameters.
pub(super) struct Template {
    pub name: String,
    pub parameters: Vec<String>,
    /// The text of its feature condition.
    pub presence: Option<String>,
    pub here: Location,
    pub body: Vec<Line>,
    /// Whether it is what the first file has outside any component. Its states then need no prefix.
    pub is_main: bool,
}

#[derive(Default)]
pub(super) struct Document {
    pub templates: Vec<Template>,
    /// What follows each `instance`.
    pub instances: Vec<Line>,
    /// The `hide` and `rename` lines, in order.
    pub relabellings: Vec<Line>,
    pub features: FeatureLines,
    pub names: Names,
    pub warnings: Vec<Warning>,
    /// Every file that has been started, and those that are not finished.
    files: Vec<PathBuf>,
    open: Vec<PathBuf>,
}

impl Document {
    /// Reads the file called `name`. Its transitions outside any component form one of their own.
    pub fn read(&mut self, name: &str, text: &str) -> Result<()> {
        let path = Path::new(name).canonicalize().unwrap_or_else(|_| name.into());
        self.files.push(path.clone());
        self.open.push(path);
        for (at, line) in text.lines().enumerate() {
            check_brackets(line).map_err(|error| error.at(Location::new(name, at + 1)))?;
        }
        let mut lines = text.lines().enumerate().filter_map(|(at, text)| {
            let line = Cursor::new(text);
            (!line.is_done()).then(|| Line { text: line.rest.into(), here: Location::new(name, at + 1) })
        });
        let mut loose = Vec::new();
        while let Some(line) = lines.next() {
            let here = line.here.clone();
            self.line(line, &mut lines, &mut loose).map_err(|error| error.at(here))?;
        }
        if let Some(here) = loose.first().map(|line| line.here.clone()) {
            let name = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into();
            self.add(Template {
                name,
                parameters: Vec::new(),
                presence: None,
                here,
                body: loose,
                is_main: self.open.len() == 1,
            })?;
        }
        self.open.pop();
        Ok(())
    }

    fn line(
        &mut self,
        line: Line,
        lines: &mut impl Iterator<Item = Line>,
        loose: &mut Vec<Line>,
    ) -> Result<()> {
        let mut words = Cursor { rest: &line.text };
        if words.has_arrow() || words.eat("initial") || words.eat("final") {
            loose.push(line);
        } else if words.eat("component") {
            self.component(words, &line.here, lines)?;
        } else if words.eat("import") {
            self.import(words, &line.here)?;
        } else if words.eat("instance") {
            self.instances.push(Line { text: words.rest.into(), here: line.here.clone() });
        } else if words.eat("hide") || words.eat("rename") {
            self.relabellings.push(line);
        } else if !super::version(words)? {
            let text = self.names.interpolate(&line.text)?;
            let words = Cursor { rest: &text };
            if !self.features.read(words, &line.here, &mut self.warnings)?
                && !self.names.declaration(words, "")?
            {
                return Err(unknown_line(words));
            }
        }
        Ok(())
    }

    fn component(
        &mut self,
        header: Cursor,
        here: &Location,
        lines: &mut impl Iterator<Item = Line>,
    ) -> Result<()> {
        let help =
            "write `component Door(side) [Guard] {`, with the lines below it and `}` on a line of its own";
        let mut template = template(header, here).map_err(|error| error.with_help(help))?;
        for line in lines {
            if line.text == "}" {
                return self.add(template);
            }
            let mut words = Cursor { rest: &line.text };
            if !words.has_arrow() && words.eat("component") {
                return Err(Error::input(format!(
                    "components cannot be nested, and `{}` is still open",
                    template.name
                ))
                .with_help("close it with `}` on a line of its own")
                .at(line.here));
            }
            template.body.push(line);
        }
        Err(Error::input(format!("the component `{}` has no closing `}}`", template.name)).with_help(help))
    }

    fn add(&mut self, template: Template) -> Result<()> {
        if let Some(first) = self.templates.iter().find(|other| other.name == template.name) {
            let message = format!("a second component `{}`; the first is at {}", first.name, first.here);
            let help = "rename one; transitions outside any component form one that has the file's name";
            return Err(Error::input(message).with_help(help).at(template.here));
        }
        Limit::Components.check(self.templates.len() + 1).map_err(|error| error.at(template.here.clone()))?;
        self.templates.push(template);
        Ok(())
    }

    fn import(&mut self, mut line: Cursor, here: &Location) -> Result<()> {
        let help = "write `import \"door.fam\"`, with the path from this file's folder";
        let name = line
            .quoted()?
            .ok_or_else(|| line.unexpected("a file's name in double quotes").with_help(help))?;
        line.end()?;
        let path = beside(here, &name);
        let Ok(real) = path.canonicalize() else {
            return Err(Error::input(format!("there is no file `{}`", path.display())).with_help(help));
        };
        if let Some(first) = self.open.iter().position(|open| *open == real) {
            let cycle = self.open[first..].iter().chain([&real]).filter_map(|path| path.file_name());
            let cycle: Vec<_> = cycle.map(|name| name.to_string_lossy()).collect();
            return Err(Error::input(format!("the imports form a cycle: {}", cycle.join(" -> ")))
                .with_help("move what these files share into another, and import that"));
        }
        if self.open.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        if self.files.contains(&real) {
            return Ok(());
        }
        self.read(&path.display().to_string(), &crate::files::read_text(&path)?)
    }
}

/// Reads `Door(side) [Guard] {`.
fn template(mut header: Cursor, here: &Location) -> Result<Template> {
    let name = header.identifier()?;
    let mut parameters = Vec::new();
    if header.eat("(") {
        parameters = header.list(Cursor::identifier)?;
        header.expect(")")?;
    }
    let presence = header.bracketed()?.map(String::from);
    header.expect("{").and_then(|()| header.end())?;
    Ok(Template { name, parameters, presence, here: here.clone(), body: Vec::new(), is_main: false })
}
