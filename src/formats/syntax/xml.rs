//! XML documents whose nodes know their lines.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
pub(crate) use roxmltree::Node;

use super::source::Source;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::nearest;
use crate::{Error, Location, Result};

pub(crate) struct Xml<'a> {
    document: roxmltree::Document<'a>,
    file: Arc<str>,
    line_ends: Vec<usize>,
}

impl<'a> Xml<'a> {
    pub fn parse(file: &str, text: &'a str) -> Result<Self> {
        // The parser recurses, so it must not see a document that is too deep.
        let mut depth = 0;
        for tag in tags(text) {
            match tag.starts_with('/') {
                true => depth = usize::saturating_sub(depth, 1),
                false if depth > MAX_DEPTH => return Err(too_deep().about(tag).in_file(file, text)),
                false => depth += usize::from(!tag.ends_with('/')),
            }
        }
        // Blanks before the declaration are not allowed, but harmless.
        let margin = text.len() - text.trim_start().len();
        let document = roxmltree::Document::parse(&text[margin..]).map_err(|cause| {
            if cause == roxmltree::Error::DtdDetected {
                return Error::input("this XML has a DTD, and refam expands no entities")
                    .with_help("remove the `<!DOCTYPE ...>`, and write out what its entities stand for")
                    .about(text.matches("<!DOCTYPE").next().unwrap_or(text))
                    .in_file(file, text);
            }
            let end = &text[text.trim_end().len()..][..0];
            let part = match cause {
                roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => end,
                _ => character_at(&text[margin..], cause.pos()).unwrap_or(end),
            };
            Error::input(format!("malformed XML: {cause}"))
                .with_help("repair the markup; if the file is cut short, get the whole of it")
                .about(part)
                .in_file(file, text)
        })?;
        let line_ends =
            memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| (end + 1).saturating_sub(margin)).collect();
        Ok(Self { document, file: file.into(), line_ends })
    }

    pub fn root(&self) -> Node<'_, 'a> {
        self.document.root_element()
    }

    /// Where `node` starts.
    pub fn place(&self, node: Node) -> Location {
        Location::new(self.file.clone(), self.line_ends.partition_point(|&end| end <= node.range().start) + 1)
    }

    /// An attribute that `element` must have.
    pub fn attribute<'n>(&self, element: Node<'n, '_>, name: &str) -> Result<&'n str> {
        element.attribute(name).ok_or_else(|| {
            Error::input(format!("<{}> has no attribute `{name}`", element.tag_name().name()))
                .with_help("add it")
                .about(element.tag_name().name())
                .at(self.place(element))
        })
    }

    /// Refuses an attribute that is a slip for one of the `meaningful` ones, as its meaning would be lost.
    pub fn check_spelling(&self, element: Node, meaningful: &[&str]) -> Result<()> {
        for name in element.attributes().map(|attribute| attribute.name()) {
            if !meaningful.contains(&name)
                && let Some(near) = nearest(name, meaningful.iter().copied())
                && !element.has_attribute(near)
            {
                return Err(Error::input(format!("unknown attribute `{name}`"))
                    .with_help(format!("did you mean `{near}`?"))
                    .about(name)
                    .at(self.place(element)));
            }
        }
        Ok(())
    }

    /// The error for an element that may have a meaning, which the reader does not know.
    pub fn unknown(&self, element: Node, expected: &str) -> Error {
        Error::input(format!("the element <{}> is not supported here", element.tag_name().name()))
            .with_help(format!("expected {expected}"))
            .about(element.tag_name().name())
            .at(self.place(element))
    }
}

fn character_at(text: &str, position: roxmltree::TextPos) -> Option<&str> {
    let line = text.split_inclusive('\n').nth((position.row as usize).checked_sub(1)?)?;
    line.split_inclusive(|_| true).nth((position.col as usize).checked_sub(1)?)
}

/// The text of a document, in the encoding that it declares.
pub(in crate::formats) fn text(source: Source) -> Result<Arc<String>> {
    let head = source.head();
    let label = declared_encoding(&head).unwrap_or("UTF-8");
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::input(format!("the encoding `{label}` is not supported"))
            .with_help("save the file as UTF-8, and declare that")
            .about(label)
            .at(Location::new(source.name(), 1))
    })?;
    // UTF-16 is told by its byte order mark. .NET also declares it in files that it writes as UTF-8.
    source.text_in(encoding.output_encoding())
}

/// The text of a report that a test runner wrote.
///
/// Runners copy control characters from a test's output, though XML forbids them, also as `&#27;`.
/// They are spelt out here, as [`legible`] does.
pub(in crate::formats) fn text_of_report(path: &Path) -> Result<String> {
    let mut source = Source::open_any(path)?;
    // A zero byte is a sign of a binary file only if no markup comes before it.
    if root_name(&source.head()).is_none_or(|name| name.contains('\0')) {
        source = source.legible()?;
    }
    let text = text(source)?;
    let (mut repaired, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some(first) = rest.chars().next() {
        let (meant, after) = character_reference(rest).unwrap_or((first, &rest[first.len_utf8()..]));
        if is_forbidden(meant) {
            repaired.extend(meant.escape_unicode());
        } else if meant.is_ascii() {
            // `&#60;` must not become markup.
            repaired.push_str(&rest[..rest.len() - after.len()]);
        } else {
            repaired.push(meant);
        }
        rest = after;
    }
    Ok(repaired)
}

/// The character of the `&#27;` or `&#x1b;` that starts `text`, and what follows that.
///
/// Runners on Java and Android write an emoji as two references, one for each half of its UTF-16.
fn character_reference(text: &str) -> Option<(char, &str)> {
    let (code, after) = code_reference(text)?;
    if let Some(whole) = char::from_u32(code) {
        return Some((whole, after));
    }
    let pair = code_reference(after).and_then(|(second, after)| {
        let halves = [u16::try_from(code).ok()?, u16::try_from(second).ok()?];
        Some((char::decode_utf16(halves).next()?.ok()?, after))
    });
    Some(pair.unwrap_or((char::REPLACEMENT_CHARACTER, after)))
}

fn code_reference(text: &str) -> Option<(u32, &str)> {
    let number = text.strip_prefix("&#")?;
    let (number, radix) = number.strip_prefix('x').map_or((number, 10), |number| (number, 16));
    let after = number.trim_start_matches(|c: char| c.is_digit(radix));
    let code = u32::from_str_radix(&number[..number.len() - after.len()], radix).ok()?;
    Some((code, after.strip_prefix(';')?))
}

fn declared_encoding(head: &str) -> Option<&str> {
    let (declaration, _) = head.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}

/// Whether XML has no way to write `c`.
fn is_forbidden(c: char) -> bool {
    matches!(c, ..' ' | '\u{fffe}' | '\u{ffff}') && !matches!(c, '\t' | '\n' | '\r')
}

/// `text` as an attribute's value or an element's content.
pub(crate) fn escaped(text: &str) -> Result<String> {
    if text.contains(is_forbidden) {
        return Err(Error::input(format!("XML cannot hold the control character in {text:?}"))
            .with_help("rename it, or choose another format"));
    }
    Ok(legible(text))
}

/// Like [`escaped`], for text that is only to be read: a control character is spelt out.
pub(crate) fn legible(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(c)),
            _ if is_forbidden(c) => escaped.extend(c.escape_unicode()),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The child elements of `node`.
pub(crate) fn elements<'n, 'a>(node: Node<'n, 'a>) -> impl Iterator<Item = Node<'n, 'a>> {
    node.children().filter(Node::is_element)
}

/// The local name of the root element, if `text` starts like XML.
pub(crate) fn root_name(text: &str) -> Option<&str> {
    let tag = tags(text).next().filter(|_| text.trim_start().starts_with('<'))?;
    tag.split(|c: char| c.is_whitespace() || c == '/').next()?.rsplit(':').next()
}

/// The inside of each start or end tag.
fn tags(text: &str) -> impl Iterator<Item = &str> {
    const SKIPPED: [(&str, &str); 4] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")];
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += text[at..].find('<')? + 1;
            let rest = &text[at..];
            if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| rest.starts_with(open)) {
                at += open.len() + rest[open.len()..].find(close)?;
                continue;
            }
            let mut quote = None;
            let end = rest.bytes().position(|byte| {
                if quote == Some(byte) || (quote.is_none() && matches!(byte, b'"' | b'\'')) {
                    quote = quote.xor(Some(byte));
                }
                quote.is_none() && byte == b'>'
            });
            let tag = &rest[..end.unwrap_or(rest.len())];
            at += tag.len();
            return Some(tag);
        }
    })
}
