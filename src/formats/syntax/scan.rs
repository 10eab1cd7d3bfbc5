//! What the scanners of several formats share.

/// Splits `text` at `close`. A backslash is dropped before one of the `escaped` signs, which is then text.
pub(in crate::formats) fn enclosed<'a>(
    text: &'a str,
    close: char,
    escaped: &[char],
) -> Option<(String, &'a str)> {
    let (mut inside, mut chars) = (String::new(), text.char_indices().peekable());
    loop {
        match chars.next()? {
            (_, '\\') => inside.push(chars.next_if(|(_, c)| escaped.contains(c)).map_or('\\', |(_, c)| c)),
            (at, c) if c == close => return Some((inside, &text[at + c.len_utf8()..])),
            (_, c) => inside.push(c),
        }
    }
}

/// What follows the blanks and the comments, as in C, that start `text`.
pub(in crate::formats) fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some((_, after)) = [("/*", "*/"), ("//", "\n")]
        .into_iter()
        .find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close))
    {
        rest = after.trim_start();
    }
    rest
}

/// Splits `text` at `end`, if that is among its first `most` characters.
pub(in crate::formats) fn until(text: &str, end: char, most: usize) -> Option<(&str, &str)> {
    let (at, _) = text.char_indices().take(most).find(|&(_, c)| c == end)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The character of an HTML entity whose name or number starts `text`, and what follows its `;`.
pub(in crate::formats) fn entity(text: &str) -> Option<(char, &str)> {
    let (name, rest) = until(text, ';', 9)?;
    let named = [("quot", '"'), ("amp", '&'), ("lt", '<'), ("gt", '>'), ("apos", '\''), ("nbsp", ' ')];
    let by_name = named.into_iter().find(|(known, _)| *known == name).map(|(_, c)| c);
    let number = name.strip_prefix(['x', 'X']).map_or(name.parse(), |digits| u32::from_str_radix(digits, 16));
    Some((by_name.or_else(|| char::from_u32(number.ok()?))?, rest))
}
