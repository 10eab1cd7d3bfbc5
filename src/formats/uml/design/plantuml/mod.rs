//! PlantUML's use case diagrams.

mod syntax;

use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::assembly::{self, Assembly, Drawn};
use super::notes;
use crate::design::budget::{NodeKind, Tie};
use crate::features::Expr;
use crate::formats::uml::diagram::markup::Markup;
use crate::formats::uml::diagram::sheet::{Note, after_any, after_word, open_at_end, remark};
use crate::formats::uml::diagram::{Declarations, Line, Sheet};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};
use syntax::{Name, Shape};

/// What a statement declares, and so what a comment or a note after it is about.
#[derive(Clone, Copy)]
enum Subject {
    Item(usize),
    Link(usize),
}

/// Anything that has a name in the picture.
struct Item {
    code: String,
    caption: String,
    /// `None` for a note, or for a frame around use cases.
    kind: Option<NodeKind>,
    within: Option<usize>,
    details: String,
    /// The items at the other ends of its lines, which tell what a note is about.
    linked: Vec<usize>,
    location: Location,
}

#[derive(Default)]
struct Picture {
    items: Vec<Item>,
    codes: HashMap<String, usize>,
    /// Their ends are positions among the items.
    links: Vec<Drawn>,
    hidden_links: usize,
    /// For each line of the sheet, the last subject up to it.
    subjects: Vec<Option<Subject>>,
    open: Vec<(Option<usize>, Location)>,
}

pub(super) fn read(sheet: &Sheet, assembly: &mut Assembly, mut declarations: Declarations) -> Result<()> {
    let mut picture = Picture::default();
    let floating = sheet.notes.iter().filter_map(|note| Some((alias(note)?, note.lines.first()?)));
    for (name, line) in floating {
        let at = picture.item(name, &line.location);
        picture.items[at].kind = None;
    }
    let notes = picture.items.len();
    picture.read(&sheet.lines)?;
    declarations.warnings.extend(picture.open.iter().map(|(_, place)| open_at_end("this `{", place)));
    let elements = picture.declare(assembly, &mut declarations.warnings);

    let mut remarks = declarations.take_any(notes::KEYWORDS);
    declarations.check_all_taken()?;
    let (mut said, mut in_notes) = (Vec::new(), HashSet::new());
    for note in &sheet.notes {
        let split = |line: &Line| {
            Vec::from_iter(
                Markup::PlantUml.lines(&line.text).iter().map(|text| Line::new(text, &line.location)),
            )
        };
        let lines: Vec<_> = note.lines.iter().flat_map(split).collect();
        let subjects = picture.annotated(note, lines.iter().any(is_addressed))?;
        in_notes.extend(lines.iter().filter(|_| !subjects.is_empty()).map(|line| line.location.clone()));
        said.extend(subjects.into_iter().map(|subject| (subject, lines.clone())));
    }
    remarks.retain(|(remark, _)| !in_notes.contains(&remark.location));
    for (line, after) in remarks {
        let subject = picture.before(after).ok_or_else(|| {
            Error::input(format!("`refam: {}` is about no use case or link", line.text))
                .with_help("put it on the line after the one that it is about, or in a note on that")
                .at(line.location.clone())
        })?;
        said.push((subject, vec![Line::new(&format!("refam: {}", line.text), &line.location)]));
    }
    for (subject, lines) in said {
        let mut addressed =
            lines.iter().filter_map(|line| Some(Line::new(remark(&line.text)?, &line.location)));
        match subject {
            Subject::Item(at) => match elements[at] {
                Some(element) => assembly.note(element, &lines, &mut declarations)?,
                None => addressed.try_for_each(|line| Err(notes::unknown(&line, "frame")))?,
            },
            Subject::Link(at) => picture.links[at].guards.extend(notes::conditions(addressed)?),
        }
    }
    assembly.design.drawn_links += picture.hidden_links;
    let standing_for = picture.standing_for(&elements);
    for link in std::mem::take(&mut picture.links)
        .into_iter()
        .filter(|link| link.ends.iter().all(|&end| end >= notes))
    {
        assembly.design.drawn_links += 1;
        let [clients, suppliers] = link.ends.map(|end| &standing_for[end]);
        for ends in
            clients.iter().flat_map(|&client| suppliers.iter().map(move |&supplier| [client, supplier]))
        {
            assembly.draw(
                Drawn { ends, guards: link.guards.clone(), ..link },
                &picture.items[link.ends[0]].location,
            )?;
        }
    }
    assembly.close(declarations)
}

fn is_addressed(line: &Line) -> bool {
    remark(&line.text).is_some() || line.text.contains("WGH")
}

/// The name of a note that stands by itself.
fn alias(note: &Note) -> Option<Name<'_>> {
    syntax::name(after_word(&note.head, "as")?).map(|(name, _)| name)
}

/// The first paragraph of a label. Lines such as `--` set a description apart from it.
fn caption(text: &str) -> String {
    let lines = Markup::PlantUml.lines(text);
    let title =
        lines.iter().take_while(|line| !["--", "==", "..", "__"].iter().any(|rule| line.starts_with(rule)));
    let title = title.map(String::as_str).collect::<Vec<_>>().join(" ");
    Markup::PlantUml.decode(&if title.is_empty() { lines.join(" ") } else { title })
}

fn kind_of(shape: Shape) -> Option<NodeKind> {
    match shape {
        Shape::Oval => Some(NodeKind::UseCase),
        Shape::Figure => Some(NodeKind::Actor),
        Shape::Box => Some(NodeKind::Package),
        Shape::Bare | Shape::Quoted => None,
    }
}

impl Picture {
    /// The item called `name`. Its first use declares it, as an actor unless its shape says otherwise.
    fn item(&mut self, name: Name, here: &Location) -> usize {
        let at = *self.codes.entry_ref(name.text).or_insert(self.items.len());
        if at == self.items.len() {
            self.items.push(Item {
                code: name.text.into(),
                caption: caption(name.text),
                kind: kind_of(name.shape).or(Some(NodeKind::Actor)),
                within: self.open.iter().rev().find_map(|(frame, _)| *frame),
                details: String::new(),
                linked: Vec::new(),
                location: here.clone(),
            });
        }
        at
    }

    fn read(&mut self, lines: &[Line]) -> Result<()> {
        let mut rest = lines.iter();
        while let Some(line) = rest.next() {
            let mut text = line.text.clone();
            // A description may run over several lines, in quotes or in brackets.
            let is_quoted = text.matches('"').count() % 2 == 1 && syntax::link(&text).is_none();
            if is_quoted || text.ends_with('[') {
                let ends =
                    |next: &Line| if is_quoted { next.text.contains('"') } else { next.text.ends_with(']') };
                let length =
                    rest.as_slice().iter().position(ends).ok_or_else(|| line.not_understood("use case"))?;
                let more: Vec<_> = rest.by_ref().take(length + 1).map(|next| next.text.as_str()).collect();
                text = match text.strip_suffix('[').filter(|_| !is_quoted) {
                    Some(head) => {
                        format!("{head} as \"{}\"", more.join("\\n").trim_end_matches(']').replace('"', "'"))
                    }
                    None => format!("{text}\\n{}", more.join("\\n")),
                };
            }
            let has_members = after_any(&text, &["class", "object", "enum", "map", "json"]).is_some()
                && text.ends_with('{');
            let subject = self.statement(text.trim_end_matches(';'), line)?;
            if has_members {
                let mut depth = 1;
                rest.find(|next| {
                    depth +=
                        next.text.matches('{').count() as isize - next.text.matches('}').count() as isize;
                    depth <= 0
                });
                self.open.pop();
            }
            self.subjects.resize(lines.len() - rest.len(), subject);
        }
        Ok(())
    }

    fn statement(&mut self, text: &str, line: &Line) -> Result<Option<Subject>> {
        let here = &line.location;
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep().at(here.clone()));
        }
        if let Some(link) = syntax::link(text) {
            let ends = link.ends.map(|name| self.item(name, here));
            if link.is_hidden {
                self.hidden_links += 1;
                return Ok(None);
            }
            for [own, other] in [ends, [ends[1], ends[0]]] {
                if own != other {
                    self.items[own].linked.push(other);
                }
            }
            let label = Markup::PlantUml.plain(link.label);
            let tie = match (link.has_triangle, link.is_dotted) {
                (true, false) => assembly::tie(&label)
                    .filter(|_| label.contains(['<', '«']))
                    .unwrap_or(Tie::Generalisation),
                (true, true) => assembly::tie(&label).unwrap_or(Tie::Realisation),
                (false, true) => assembly::tie(&label).unwrap_or(Tie::Dependency),
                (false, false) => assembly::tie(&label).unwrap_or(Tie::Association),
            };
            let guards = Vec::from_iter(assembly::guard(&label, here));
            self.links.push(Drawn { ends, tie, is_directed: link.is_directed, guards });
            return Ok(Some(Subject::Link(self.links.len() - 1)));
        }
        if text == "{" || syntax::is_anonymous_block(text) {
            let frame = self.subjects.last().copied().flatten().filter(|_| text == "{");
            self.open.push((
                frame.and_then(|frame| if let Subject::Item(at) = frame { Some(at) } else { None }),
                here.clone(),
            ));
        } else if text == "}" {
            self.open.pop().ok_or_else(|| {
                Error::input("this `}` closes nothing").with_help("remove it").at(here.clone())
            })?;
        } else if let Some(declared) = syntax::declaration(text) {
            let at = self.item(declared.code, here);
            let opens = declared.details.ends_with('{');
            let item = &mut self.items[at];
            item.kind = match declared.keyword {
                Some("usecase") => Some(NodeKind::UseCase),
                Some("package" | "component" | "folder" | "namespace") => Some(NodeKind::Package),
                Some("actor" | "person") => Some(NodeKind::Actor),
                Some(_) if opens => Some(NodeKind::Package),
                Some(_) => Some(NodeKind::Actor),
                None => kind_of(declared.caption.shape).or(kind_of(declared.code.shape)).or(item.kind),
            };
            if declared.caption.text != declared.code.text {
                item.caption = caption(declared.caption.text);
            }
            item.details.extend([
                declared.details,
                declared.caption.text.find("[[").map_or("", |at| &declared.caption.text[at..]),
            ]);
            self.codes.entry_ref(declared.caption.text).or_insert(at);
            if opens {
                self.open.push((Some(at), here.clone()));
            }
            return Ok(Some(Subject::Item(at)));
        } else if after_any(text, &["newpage", "page", "remove", "restore"]).is_none() {
            return Err(line.not_understood("use case"));
        }
        Ok(None)
    }

    /// The items around `item`, from the inside out.
    fn around(&self, item: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.items[item].within, |&inner| self.items[inner].within).take(MAX_DEPTH)
    }

    /// Adds the items to the design, and gives each one's element.
    fn declare(&mut self, assembly: &mut Assembly, warnings: &mut Vec<Warning>) -> Vec<Option<usize>> {
        for at in 0..self.items.len() {
            if matches!(self.items[at].kind, Some(NodeKind::UseCase | NodeKind::Actor)) {
                Vec::from_iter(self.around(at)).into_iter().for_each(|frame| self.items[frame].kind = None);
            }
        }
        let mut elements = Vec::<Option<usize>>::new();
        for item in &self.items {
            let stereotypes = item.details.split("[[").next().unwrap_or_default();
            let kind = item.kind.map(|kind| match kind {
                NodeKind::UseCase if assembly::is_realisation(stereotypes) => NodeKind::Realisation,
                kind => kind,
            });
            let element = kind.map(|kind| assembly.declare(kind, &item.caption, &item.location));
            elements.push(element);
            let Some(at) = element else { continue };
            if item.code != item.caption {
                assembly.design.elements[at].alias.get_or_insert_with(|| item.code.clone());
            }
            if let Some(outer) = item.within.and_then(|outer| *elements.get(outer)?) {
                assembly.design.link(outer, at, Tie::Ownership, Expr::True);
            }
            warnings.extend(follow_hyperlink(item, at, assembly));
        }
        elements
    }

    /// For each item, the elements at the end of a link to it: itself, or the use cases in a frame.
    fn standing_for(&self, elements: &[Option<usize>]) -> Vec<Vec<usize>> {
        let mut all: Vec<_> = elements.iter().copied().map(Vec::from_iter).collect();
        for at in (0..all.len()).filter(|&at| self.items[at].kind == Some(NodeKind::UseCase)) {
            self.around(at).for_each(|frame| all[frame].extend(elements[at]));
        }
        all
    }

    fn before(&self, after: usize) -> Option<Subject> {
        *self.subjects.get(after.checked_sub(1)?)?
    }

    /// What `note` is about. If that `matters`, a name that nothing has is an error.
    fn annotated(&self, note: &Note, matters: bool) -> Result<Vec<Subject>> {
        if let Some(&own) = alias(note).and_then(|name| self.codes.get(name.text)) {
            return Ok(self.items[own].linked.iter().copied().map(Subject::Item).collect());
        }
        let place = after_any(&note.head, &["left", "right", "top", "bottom"]).unwrap_or(&note.head);
        let target =
            after_word(place, "of").filter(|_| after_word(place, "of link").is_none()).and_then(syntax::name);
        let Some((name, _)) = target else { return Ok(Vec::from_iter(self.before(note.after))) };
        match self.codes.get(name.text) {
            Some(&at) => Ok(vec![Subject::Item(at)]),
            None if !matters => Ok(Vec::new()),
            None => {
                let near = nearest(name.text, self.items.iter().map(|item| item.code.as_str()));
                Err(Error::input(format!("this note is on `{}`, which the diagram does not have", name.text))
                    .with_help(near.map_or("name a use case or its alias".into(), |near| {
                        format!("did you mean `{near}`?")
                    }))
                    .at(note.lines[0].location.clone()))
            }
        }
    }
}

/// Links an element to the diagrams in the file of its `[[hyperlink]]`, or in the source of that picture.
fn follow_hyperlink(item: &Item, element: usize, assembly: &mut Assembly) -> Option<Warning> {
    let inside = item.details.split_once("[[")?.1.trim_start();
    let quoted = inside.strip_prefix('"').and_then(|inside| inside.split('"').next());
    let address =
        quoted.or(inside.split([' ', '{', ']', '#']).next()).filter(|address| !address.contains(':'))?;
    let file = Path::new(item.location.file()).with_file_name(address);
    let extension = file.extension()?.to_str()?.to_lowercase();
    let is_picture = ["svg", "png"].contains(&extension.as_str());
    let source = if is_picture { file.with_extension("puml") } else { file };
    let is_diagram = super::has_known_extension(&source) && !["md", "txt"].contains(&extension.as_str());
    if is_diagram && source.is_file() {
        assembly.linked_files.push((source, element));
        return None;
    }
    let note = format!("`{}` links to `{address}`, and there is no such file", item.caption);
    (is_diagram && !is_picture).then(|| Warning::new(note).at(item.location.clone()))
}
