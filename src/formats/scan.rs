//! What the scanners of several formats share.

/// What follows a sign, or a keyword in any letter case, if that starts `text`.
pub(super) fn after_token<'a>(text: &'a str, token: &str, is_name_char: fn(char) -> bool) -> Option<&'a str> {
    let (head, tail) = text.split_at_checked(token.len())?;
    let runs_on = || token.ends_with(is_name_char) && tail.starts_with(is_name_char);
    (head.eq_ignore_ascii_case(token) && !runs_on()).then_some(tail)
}

/// What follows the blanks and the comments, as in C, that start `text`.
pub(super) fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some((_, after)) = [("/*", "*/"), ("//", "\n")]
        .into_iter()
        .find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close))
    {
        rest = after.trim_start();
    }
    rest
}
