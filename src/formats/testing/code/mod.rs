//! Writing tests as source code. Whatever the user named stays text: it never ends a literal or a
//! comment, and two names never become one.

mod emit;
mod file;
mod generated;
pub(crate) mod gherkin;
mod identifiers;
mod java;
mod language;
mod template;

pub use emit::Emitter;
pub(crate) use file::{TestCase, TestFile};
pub use generated::Generated;
pub(crate) use identifiers::{Identifiers, Style};
pub(crate) use language::Language;
pub use template::TemplateWriter;

use crate::design::template::Framework;

impl Framework {
    /// The programming language, which Gherkin is not.
    pub(crate) fn language(self) -> Option<Language> {
        match self {
            Self::Junit => Some(Language::Java),
            Self::Pytest => Some(Language::Python),
            Self::Rust => Some(Language::Rust),
            Self::Gherkin => None,
        }
    }
}

/// Whether `c` cannot be seen, ends a line for some tool, or reorders the text around it.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// `text` on one line, with a blank for each hidden character.
fn one_line(text: &str) -> String {
    text.replace(is_hidden, " ").trim_end().into()
}

fn indented(code: &str) -> String {
    let line = |line: &str| if line.is_empty() { String::new() } else { format!("    {line}") };
    code.lines().map(line).collect::<Vec<_>>().join("\n")
}
