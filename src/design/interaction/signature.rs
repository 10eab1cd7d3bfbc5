//! UML's notation for labels: `result = operation(argument : Type) : Type` and `name : Class`.

use super::Typed;

/// What a message's label names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    /// All of a label that is prose, but for its sequence number.
    pub operation: String,
    /// `None` if the label has no parentheses.
    pub arguments: Option<Vec<Typed>>,
}

impl Signature {
    pub fn of(label: &str) -> Self {
        let label = without_number(label.trim());
        let call = label.split_once('=').filter(|(result, _)| is_name(result.trim_end_matches(':').trim()));
        let call = call.map_or(label, |(_, call)| call);
        let parts = call.split_once('(').and_then(|(operation, rest)| {
            let (inside, after) = rest.rsplit_once(')')?;
            let is_call = !operation.trim().is_empty() && (after.is_empty() || after.trim().starts_with(':'));
            Some((operation.trim(), split_list(inside).filter(|_| is_call)?))
        });
        match parts {
            Some((operation, arguments)) => Self {
                operation: operation.into(),
                arguments: Some(arguments.into_iter().map(Typed::of).collect()),
            },
            None => Self { operation: label.into(), arguments: None },
        }
    }
}

impl Typed {
    /// Reads `name : Type`. Anything else is a name alone.
    pub fn of(text: &str) -> Self {
        match text.split_once(':') {
            Some((name, kind)) if is_name(name.trim()) && kind.trim().starts_with(char::is_alphabetic) => {
                Self { name: name.trim().into(), type_name: Some(kind.trim().into()) }
            }
            _ => Self { name: text.trim().into(), type_name: None },
        }
    }
}

/// Whether `text` could be a variable's name.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// `label` without a sequence number such as `1.2:` or `3.`.
fn without_number(label: &str) -> &str {
    let rest = label.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &label[..label.len() - rest.len()];
    let rest =
        rest.strip_prefix([':', ')']).or((number.contains('.') && rest.starts_with(' ')).then_some(rest));
    let is_label = |rest: &&str| !rest.is_empty() && !rest.starts_with(|c: char| c.is_ascii_digit());
    rest.filter(|_| number.starts_with(|c: char| c.is_ascii_digit()))
        .map(str::trim)
        .filter(is_label)
        .unwrap_or(label)
}

/// The items between the commas that are outside quotes and brackets, or `None` if those do not pair up.
pub(crate) fn split_list(text: &str) -> Option<Vec<&str>> {
    let (mut items, mut start, mut depth, mut angles) = (Vec::new(), 0, 0_usize, 0_usize);
    let (mut quote, mut previous) = (None, ' ');
    let last_angle = text.rfind('>');
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some('"' | '\''), '\\') => drop(chars.next()),
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            (_, '"' | '`') => quote = Some(c),
            // After a letter it is an apostrophe.
            (_, '\'') if !previous.is_alphanumeric() => quote = Some(c),
            (_, '(' | '[' | '{') => depth += 1,
            (_, ')' | ']' | '}') => depth = depth.checked_sub(1)?,
            (_, '<') if previous.is_alphabetic() && last_angle > Some(at) => angles += 1,
            (_, '>') => angles = angles.saturating_sub(1),
            (_, ',') if depth + angles == 0 => {
                items.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
        previous = c;
    }
    let last = text[start..].trim();
    if !last.is_empty() {
        items.push(last);
    }
    (quote.is_none() && depth == 0).then_some(items)
}

/// The two parts of `name : Class`. A `::` belongs to a name.
pub(super) fn instance_and_class(name: &str) -> (&str, Option<&str>) {
    let is_single = |at: &usize| !name[..*at].ends_with(':') && !name[at + 1..].starts_with([':', '/']);
    match name.match_indices(':').map(|(at, _)| at).find(is_single) {
        Some(at) => (name[..at].trim(), Some(name[at + 1..].trim()).filter(|class| !class.is_empty())),
        None => (name, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(label: &str) -> (String, Option<Vec<String>>) {
        let Signature { operation, arguments } = Signature::of(label);
        (operation, arguments.map(|all| all.into_iter().map(|argument| argument.name).collect()))
    }

    #[test]
    fn a_call_has_an_operation_and_arguments() {
        let expected = ("put".into(), Some(vec!["map".into(), r#""a\",b""#.into(), "f(1, 2)".into()]));
        assert_eq!(parts(r#"1.2: ok := put(map : Map<K, V>, "a\",b", f(1, 2)) : bool"#), expected);
        assert_eq!(parts("stop()"), ("stop".into(), Some(Vec::new())));
    }

    #[test]
    fn prose_is_an_operation_with_no_arguments() {
        for label in ["200 OK", "x = 3", "(maybe)", "ask (twice) again", "a(b) or c(d)", "12:30"] {
            assert_eq!(parts(label), (label.into(), None));
        }
    }
}
