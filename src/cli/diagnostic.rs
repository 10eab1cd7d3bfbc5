//! Errors and warnings as people see them: with the line and a mark, and in colour on a terminal.

use std::io::Write;

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_HELP_STYLE, DEFAULT_WARNING_STYLE};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Error;
use crate::error::{Excerpt, abridged};
use crate::text::printable;

/// Prints `error` and the further ones, each under the `heading`.
pub(super) fn print_error(heading: &str, error: &Error) {
    let mut all = Vec::from_iter([error].into_iter().chain(error.further()).map(|each| shown(heading, each)));
    if all.len() >= Error::MAX_REPORTED {
        all.push(format!("note: reading stopped after {} errors, so there may be more", all.len()));
    }
    print(&all.join("\n\n"));
}

pub(super) fn print_warning(warning: &str) {
    print(&format!("{DEFAULT_WARNING_STYLE}warning{DEFAULT_WARNING_STYLE:#}: {warning}"));
}

/// The stream drops the colours if it is no terminal, or if `NO_COLOR` is set.
fn print(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

fn shown(heading: &str, error: &Error) -> String {
    let mut lines =
        vec![format!("{DEFAULT_ERROR_STYLE}{heading}{DEFAULT_ERROR_STYLE:#}: {}", error.headline())];
    if let Some(help) = error.help() {
        lines.push(format!("  {DEFAULT_HELP_STYLE}help{DEFAULT_HELP_STYLE:#}: {}", abridged(help)));
    }
    // This comes last, since scripts expect the way out right below the message.
    if let Some(excerpt) = error.excerpt() {
        lines.push(drawn(&excerpt));
    }
    lines.join("\n")
}

/// The excerpt with its mark below it, cut to the width of a screen.
fn drawn(Excerpt { text, mark, line, .. }: &Excerpt) -> String {
    let [before, marked, after] =
        [&text[..mark.start], &text[mark.clone()], &text[mark.end..]].map(printable);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let snippet = Snippet::source([before, marked, after].concat())
        .line_start(line.unwrap_or(1))
        .line_numbering(line.is_some())
        .annotation(mark);
    Renderer::styled().render(&[Group::with_level(Level::ERROR).element(snippet)])
}
