//! Mermaid: a file's diagram, or those of a Markdown page, freed of presentation.

use super::markup::Markup;
use super::sheet::{Note, after_any, after_word, fence, fenced, numbered, unquoted};
use super::{Body, Diagram, Kind, Line, Sheet};
use crate::limits::check_brackets;
use crate::{Error, Location, Result};

const HEADERS: &[(&str, Kind)] = &[
    ("stateDiagram-v2", Kind::State),
    ("stateDiagram", Kind::State),
    ("flowchart-elk", Kind::Activity),
    ("flowchart", Kind::Activity),
    ("graph", Kind::Activity),
    ("sequenceDiagram", Kind::Sequence),
    ("classDiagram-v2", Kind::Other),
    ("classDiagram", Kind::Other),
    ("erDiagram", Kind::Other),
    ("gitGraph", Kind::Other),
    ("gantt", Kind::Other),
    ("mindmap", Kind::Other),
];
const DIRECTIONS: &[&str] = &["TB", "TD", "BT", "LR", "RL"];
const STYLING: &[&str] = &[
    "classDef",
    "class",
    "style",
    "linkStyle",
    "click",
    "direction",
    "hide empty description",
    "scale",
    "autonumber",
];

type Lines<'l, 'a> = std::slice::Iter<'l, (&'a str, Location)>;

pub(super) fn recognises(head: &str) -> bool {
    head.lines().any(|line| fence(line).is_some_and(|language| language == "mermaid"))
        || diagram(&numbered("", head)).is_some()
}

pub(super) fn diagrams(file: &str, text: &str) -> Vec<Diagram<'static>> {
    let lines = numbered(file, text);
    let blocks = fenced(&lines, &["mermaid"]).into_iter().map(|(location, block)| {
        diagram(block).unwrap_or_else(|| {
            let lines = block.iter().map(|(text, location)| Line::new(text, location)).collect();
            let body = Body::Mermaid(Sheet { lines, ..Sheet::default() });
            Diagram { kind: Kind::Other, names: Vec::new(), location, body }
        })
    });
    diagram(&lines).map_or_else(|| blocks.collect(), |only| vec![only])
}

/// The diagram in `lines`, if they start with the header of one.
fn diagram(lines: &[(&str, Location)]) -> Option<Diagram<'static>> {
    let mut rest = lines[lines.iter().position(|(text, _)| !text.trim().is_empty())?..].iter();
    let mut names = Vec::new();
    if rest.as_slice()[0].0.trim() == "---" {
        let matter = rest.by_ref().skip(1).take_while(|(text, _)| text.trim() != "---");
        names.extend(
            matter
                .filter_map(|(text, _)| text.trim().strip_prefix("title:"))
                .map(|title| unquoted(title).into()),
        );
    }
    let mut sheet = Sheet::default();
    let first = next_line(&mut rest, &mut sheet)?;
    let (kind, tail) =
        HEADERS.iter().find_map(|(word, kind)| Some((*kind, after_word(&first.text, word)?)))?;
    let tail = after_any(tail, DIRECTIONS).unwrap_or(tail);
    if !tail.is_empty() && !tail.starts_with(';') {
        return None;
    }
    let mut next = Some(Line::new(tail.trim_start_matches(';'), &first.location));
    while let Some(line) = next {
        if kind == Kind::Other {
            // In a class diagram, `class` is no styling.
            sheet.lines.push(line);
        } else if let Err(error) = statement(&line, kind, &mut rest, &mut sheet, &mut names) {
            sheet.fault = Some(error.at(line.location));
            break;
        }
        next = next_line(&mut rest, &mut sheet);
    }
    Some(Diagram { kind, names, location: first.location, body: Body::Mermaid(sheet) })
}

/// The next line that is no comment and no `%%{ directive }%%`.
fn next_line(rest: &mut Lines, sheet: &mut Sheet) -> Option<Line> {
    loop {
        let (text, location) = rest.next()?;
        let text = text.trim();
        if text.starts_with("%%{") && !text.contains("}%%") {
            rest.find(|(text, _)| text.contains("}%%"));
        } else if let Some(comment) = text.strip_prefix("%%") {
            sheet.remark(comment, location);
        } else if !text.is_empty() {
            return Some(Line::new(text, location));
        }
    }
}

fn statement(
    line: &Line,
    kind: Kind,
    rest: &mut Lines,
    sheet: &mut Sheet,
    names: &mut Vec<String>,
) -> Result<()> {
    check_brackets(&line.text)?;
    let unclosed =
        |end| Error::input(format!("`{}` is never closed", line.text)).with_help(format!("add `{end}`"));
    let mut text = line.text.as_str();
    if let Some((code, comment)) =
        super::sheet::split_unquoted(text, '%').filter(|(_, rest)| rest.starts_with('%'))
    {
        sheet.remark(&comment[1..], &line.location);
        text = code.trim_end();
    }
    // A keyword with an arrow or a shape after it is a name.
    let command =
        |words| after_any(text, words).filter(|rest| !rest.starts_with(['-', '=', '[', '(', '{', '&', '>']));
    // A participant's name may have blanks, as `Click Handler` has.
    let has_arrow = |rest: &str| {
        rest.contains("-->")
            || kind == Kind::Sequence && rest.split(':').next().is_some_and(|head| head.contains('-'))
    };
    let name = |title: &str| Markup::Mermaid.plain(title.trim_start_matches(':'));
    if let Some(title) = command(&["title"]) {
        names.push(name(title));
    } else if let Some(title) = command(&["accTitle"]) {
        // This is for screen readers, and so only stands in for a title that is shown.
        if names.is_empty() {
            names.push(name(title));
        }
    } else if let Some(description) = after_word(text, "accDescr") {
        if description.starts_with('{') && !description.contains('}') {
            rest.find(|(text, _)| text.contains('}')).ok_or_else(|| unclosed("}"))?;
        }
    } else if let Some(tail) =
        command(&["note"]).filter(|tail| after_any(tail, &["left of", "right of", "over", "\""]).is_some())
    {
        let (head, lines) = match tail.split_once(':') {
            Some((head, text)) => (head, vec![Line::new(text, &line.location)]),
            None if tail.starts_with('"') => (tail, Vec::new()),
            None => {
                let length =
                    rest.as_slice().iter().position(|(text, _)| after_word(text, "end note").is_some());
                let lines = rest.take(length.ok_or_else(|| unclosed("end note"))?);
                let lines = lines.map(|(text, location)| Line::new(text, location)).collect();
                rest.next();
                (tail, lines)
            }
        };
        for line in &lines {
            Markup::Mermaid.lines(&line.text).iter().for_each(|text| sheet.remark(text, &line.location));
        }
        sheet.notes.push(Note { head: head.trim().into(), lines, after: sheet.lines.len() });
    } else if !text.is_empty() && command(STYLING).is_none_or(|rest| rest.starts_with(':') || has_arrow(rest))
    {
        sheet.lines.push(Line::new(text, &line.location));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_markdown_page_has_its_fenced_diagrams_without_their_presentation() {
        let page = "# T\n```mermaid\npie\n```\n```mermaid\n---\ntitle: Door\n---\n%%{init:\n{}}%%\nstateDiagram-v2\n\
                    accDescr {\nx\n}\n%% refam: features A\nclass a b\nclass --> b %% c\nnote left of b\nn\nend note\n```";
        let diagrams = diagrams("a.md", page);
        assert_eq!([diagrams[0].kind, diagrams[1].kind], [Kind::Other, Kind::State]);
        let Body::Mermaid(sheet) = &diagrams[1].body else { unreachable!() };
        assert!(sheet.lines.iter().map(|line| &line.text).eq(["class --> b"]));
        assert_eq!((diagrams[1].names[0].as_str(), sheet.remarks[0].0.text.as_str()), ("Door", "features A"));
    }

    #[test]
    fn an_undirected_dot_graph_is_no_flowchart() {
        assert!(
            recognises("graph TD; a --> b") && !recognises("graph G {\n}") && !recognises("graph -> b : c")
        );
    }
}
