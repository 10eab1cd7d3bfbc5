//! The statements of a `.fam` file and its imports, sorted into components and the lines that put them together.

use std::path::{Path, PathBuf};

use super::lexer::{Level, Line};
use super::lines::{Lines, Texts};
use super::mistakes::Mistakes;
use super::parser::{COMPONENT_HELP, IMPORT_HELP, Parser};
use super::tree::{
    Claim, Declaration, Features, Foreign, Header, Instantiation, Member, Name, Relabelling, Statement,
};
use crate::formats::syntax::source::beside;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Limit, Location, Result, Warning};

#[derive(Default)]
pub(super) struct Document<'a> {
    pub globals: Vec<(Line<'a>, Global<'a>)>,
    pub components: Vec<Component<'a>>,
    pub instantiations: Vec<(Line<'a>, Instantiation<'a>)>,
    pub foreign: Vec<(Line<'a>, Foreign<'a>)>,
    pub relabellings: Vec<(Line<'a>, Relabelling<'a>)>,
    pub claims: Vec<(Line<'a>, Claim<'a>)>,
}

/// What is declared outside any component. Each may use only the names before it.
pub(super) enum Global<'a> {
    Declaration(Box<Declaration<'a>>),
    Features(Features<'a>),
}

pub(super) struct Component<'a> {
    pub line: Line<'a>,
    pub header: Header<'a>,
    pub body: Vec<(Line<'a>, Member<'a>)>,
    /// Whether it is what the first file has outside any component. Its states then need no prefix.
    pub is_main: bool,
}

impl Component<'_> {
    pub fn name(&self) -> &str {
        &self.header.name.text
    }
}

/// Parses the file called `name`. The texts of its imports go into `texts`, as the tree points into them.
pub(super) fn parse<'a>(
    name: &str,
    text: &'a str,
    level: Level,
    texts: &'a Texts,
    warnings: &mut Vec<Warning>,
    mistakes: &mut Mistakes,
) -> Result<Document<'a>> {
    let mut reader = Reader {
        document: Document::default(),
        level,
        texts,
        warnings,
        mistakes,
        started: Vec::new(),
        open: Vec::new(),
    };
    reader.file(name, text)?;
    Ok(reader.document)
}

struct Reader<'a, 'r> {
    document: Document<'a>,
    level: Level,
    texts: &'a Texts,
    warnings: &'r mut Vec<Warning>,
    mistakes: &'r mut Mistakes,
    /// Every file that has been started, and those that are not finished.
    started: Vec<PathBuf>,
    open: Vec<PathBuf>,
}

impl<'a> Reader<'a, '_> {
    /// A file's transitions outside any component form one of their own.
    fn file(&mut self, name: &str, text: &'a str) -> Result<()> {
        let path = Path::new(name).canonicalize().unwrap_or_else(|_| name.into());
        self.started.push(path.clone());
        self.open.push(path);
        let mut lines = Lines::new(name, text, self.level, self.texts);
        let mut loose = Vec::new();
        while let Some((line, statement)) = self.next_statement(&mut lines)? {
            match statement {
                Statement::Format => {}
                Statement::Import(name) => {
                    let imported = self.import(&name, &line.here);
                    self.mistakes.parsed(&line, imported.map_err(|error| error.about(name.span)))?;
                }
                Statement::Features(features) => {
                    self.document.globals.push((line, Global::Features(features)))
                }
                Statement::Member(Member::Declaration(declaration)) => {
                    self.document.globals.push((line, Global::Declaration(declaration)));
                }
                Statement::Member(member) => loose.push((line, member)),
                Statement::Open(header) => self.component(line, header, &mut lines)?,
                Statement::Close => {
                    let help = "remove it, or start a component above it with `component Name {`";
                    self.mistakes
                        .fatal(&line, Error::input("this `}` closes no component").with_help(help))?;
                }
                Statement::Instance(instantiation) => {
                    self.document.instantiations.push((line, instantiation))
                }
                Statement::Foreign(foreign) => self.document.foreign.push((line, foreign)),
                Statement::Relabel(relabelling) => self.document.relabellings.push((line, relabelling)),
                Statement::Claim(claim) => self.document.claims.push((line, *claim)),
            }
        }
        if let Some(line) = loose.first().map(|(line, _)| line.clone()) {
            let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let name = Name { span: line.code, text: stem.into(), holes: Vec::new() };
            let header = Header { name, parameters: Vec::new(), presence: None };
            self.add(Component { line, header, body: loose, is_main: self.open.len() == 1 })?;
        }
        self.open.pop();
        Ok(())
    }

    /// The next line that can be parsed.
    fn next_statement(
        &mut self,
        lines: &mut impl Iterator<Item = Line<'a>>,
    ) -> Result<Option<(Line<'a>, Statement<'a>)>> {
        for line in lines {
            let statement = Parser::new(&line, self.level, self.warnings).statement();
            if let Some(statement) = self.mistakes.parsed(&line, statement)? {
                return Ok(Some((line, statement)));
            }
        }
        Ok(None)
    }

    fn component(
        &mut self,
        start: Line<'a>,
        header: Header<'a>,
        lines: &mut impl Iterator<Item = Line<'a>>,
    ) -> Result<()> {
        let name = &header.name.text;
        // These are mistakes of their own only if the component does end after them.
        let (mut body, mut misplaced) = (Vec::new(), Vec::new());
        loop {
            match self.next_statement(lines)? {
                Some((line, Statement::Member(member))) => body.push((line, member)),
                Some((_, Statement::Close)) => break,
                Some((line, Statement::Open(_))) => {
                    let error =
                        Error::input(format!("components cannot be nested, and `{name}` is still open"));
                    return self
                        .mistakes
                        .fatal(&line, error.with_help("close it with `}` on a line of its own"));
                }
                Some((line, _)) => misplaced.push(line),
                None => {
                    let error = Error::input(format!("the component `{name}` has no closing `}}`"));
                    return self.mistakes.fatal(&start, error.with_help(COMPONENT_HELP));
                }
            }
        }
        for line in misplaced {
            let error = Error::input(format!("this line cannot stand inside the component `{name}`"))
                .with_help("move it out, or close the component with `}`");
            self.mistakes.parsed::<()>(&line, Err(error))?;
        }
        self.add(Component { line: start, header, body, is_main: false })
    }

    fn add(&mut self, component: Component<'a>) -> Result<()> {
        let components = &mut self.document.components;
        if let Some(first) = components.iter().find(|other| other.name() == component.name()) {
            let error = Error::input(format!(
                "a second component `{}`; the first is at {}",
                first.name(),
                first.line.here
            ))
            .with_help("rename one; transitions outside any component form one that has the file's name");
            return self.mistakes.fatal(&component.line, error.about(component.header.name.span));
        }
        self.mistakes.checked(&component.line, Limit::Components.check(components.len() + 1))?;
        components.push(component);
        Ok(())
    }

    fn import(&mut self, name: &Name, here: &Location) -> Result<()> {
        let path = beside(here, &name.text);
        let Ok(real) = path.canonicalize() else {
            return Err(Error::input(format!("there is no file `{}`", path.display())).with_help(IMPORT_HELP));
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
        if self.started.contains(&real) {
            return Ok(());
        }
        let text = self.texts.alloc(crate::files::read_text(&path)?);
        self.file(&path.display().to_string(), text)
    }
}
