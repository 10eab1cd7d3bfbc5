//! The lines of a `.config`: `CONFIG_NAME=value`, and `# CONFIG_NAME is not set`.

use crate::features::kconfig::{Kind, Tristate, Value};
use crate::{Error, Location, Result};

pub(super) struct Assignment<'a> {
    /// With its prefix.
    pub name: &'a str,
    /// `None` for `is not set`.
    value: Option<&'a str>,
    line: &'a str,
    pub location: Location,
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

/// The name and the value in a line that sets one.
pub(super) fn split(line: &str) -> Option<(&str, &str)> {
    line.split_once('=').map(|(name, value)| (name.trim(), value.trim())).filter(|(name, _)| is_name(name))
}

pub(super) fn assignments<'a>(file: &str, text: &'a str) -> Result<Vec<Assignment<'a>>> {
    let (mut assignments, file) = (Vec::new(), std::sync::Arc::<str>::from(file));
    for (at, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let location = Location::new(file.clone(), at + 1);
        let (name, value) = match (line.trim_start().strip_prefix('#'), split(line)) {
            (Some(comment), _) => match comment.split_whitespace().collect::<Vec<_>>()[..] {
                [name, "is", "not", "set", ..] if is_name(name) => (name, None),
                _ => continue,
            },
            (None, Some((name, value))) => (name, Some(value)),
            (None, None) => {
                return Err(Error::input("this line sets no symbol")
                    .with_help("write `CONFIG_NAME=y` or `# CONFIG_NAME is not set`")
                    .in_text(line, &location));
            }
        };
        assignments.push(Assignment { name, value, line, location });
    }
    Ok(assignments)
}

impl Assignment<'_> {
    /// Its value for a symbol of this `kind`, or `None` if it leaves a number or a string to its default.
    pub fn value(&self, kind: Kind) -> Result<Option<Value>> {
        let Some(text) = self.value else { return Ok(kind.is_logical().then_some(Value::No)) };
        let before_comment = text.split('#').next().unwrap_or_default().trim_end();
        let (value, wanted) = match kind {
            Kind::Bool => (
                Tristate::named(before_comment).filter(|it| *it != Tristate::Module).map(Value::from),
                "y or n",
            ),
            Kind::Tristate => (Tristate::named(before_comment).map(Value::from), "y, m or n"),
            Kind::Int | Kind::Hex if text.is_empty() => return Ok(None),
            Kind::Int | Kind::Hex => (kind.number(text).map(|_| Value::Number(text.into())), "a number"),
            Kind::String | Kind::Untyped => (unquoted(text).map(Value::Text), "text in double quotes"),
        };
        let invalid = || {
            Error::input(format!("`{text}` is no value of {}", self.name))
                .with_help(format!("write {wanted}"))
        };
        value.map(Some).ok_or_else(|| self.placed(invalid().about(text)))
    }

    /// Kconfig's own tools pass over a line with other blanks, so a build would not get what it says.
    pub fn require_exact_form(&self) -> Result<()> {
        let exact = self
            .value
            .map_or_else(|| format!("# {} is not set", self.name), |value| format!("{}={value}", self.name));
        if self.line.starts_with(&exact) {
            return Ok(());
        }
        Err(self.placed(
            Error::input("Kconfig ignores this line, because of its blanks")
                .with_help(format!("write `{exact}`, or drop it")),
        ))
    }

    pub fn is_comment(&self) -> bool {
        self.value.is_none()
    }

    /// Whether it gives a number or a string.
    pub fn is_data(&self) -> bool {
        self.value.is_some_and(|text| text.starts_with('"') || Kind::Hex.number(text).is_some())
    }

    pub fn placed(&self, error: Error) -> Error {
        error.in_text(self.line, &self.location)
    }
}

/// A backslash makes the character after it plain.
fn unquoted(text: &str) -> Option<String> {
    let (mut chars, mut plain) = (text.strip_prefix('"')?.chars(), String::new());
    loop {
        match chars.next()? {
            '"' => return Some(plain),
            '\\' => plain.push(chars.next()?),
            other => plain.push(other),
        }
    }
}
