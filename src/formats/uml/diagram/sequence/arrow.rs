//! PlantUML's participants and arrows, as in `"Long name" as A o-[#red]->> B ++ : label`.

use crate::cursor::{Cursor, Lexicon};
use crate::formats::uml::diagram::sheet::after_word;

/// How a line names a lifeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Participant<'a> {
    pub id: &'a str,
    pub name: Option<&'a str>,
}

#[derive(Debug)]
pub(super) struct Arrow<'a> {
    /// `None` is the diagram's edge.
    pub left: Option<Participant<'a>>,
    /// Several for `A -> B & C`.
    pub right: Vec<Option<Participant<'a>>>,
    pub points_left: bool,
    pub is_dotted: bool,
    pub is_thin: bool,
    /// Whether it only serves the layout.
    pub is_hidden: bool,
    /// `++`, `--`, `**` and `!!`.
    pub effects: &'a str,
    pub label: &'a str,
}

/// The name that starts `text`, whether it is quoted, and what follows it.
fn name(text: &str) -> Option<(&str, bool, &str)> {
    let text = text.trim_start();
    if let Some(quoted) = text.strip_prefix(['"', '“']) {
        return quoted.split_once(['"', '”']).map(|(name, rest)| (name, true, rest));
    }
    let is_part = |c: char| crate::features::parse::is_word_char(c) || ".@$".contains(c);
    let (name, rest) = text.split_at(text.find(|c| !is_part(c)).unwrap_or(text.len()));
    (!name.is_empty()).then_some((name, false, rest))
}

/// The participant that starts `text`, and what follows it.
pub(super) fn participant(text: &str) -> Option<(Participant<'_>, &str)> {
    let (first, first_is_quoted, rest) = name(text)?;
    Some(match after_word(rest, "as").and_then(name) {
        Some((shown, true, rest)) if !first_is_quoted => (Participant { id: first, name: Some(shown) }, rest),
        Some((id, _, rest)) => (Participant { id, name: Some(first) }, rest),
        None => (Participant { id: first, name: None }, rest),
    })
}

fn take_participant<'a>(cursor: &mut Cursor<'a>) -> Option<Participant<'a>> {
    let (participant, after) = participant(cursor.rest())?;
    cursor.take_up_to(after);
    Some(participant)
}

/// Takes what stands between `open` and `close`, if that comes next after any blanks.
fn take_between<'a>(cursor: &mut Cursor<'a>, open: &str, close: &str) -> Option<&'a str> {
    let (inside, after) = cursor.rest().trim_start().strip_prefix(open)?.split_once(close)?;
    cursor.take_up_to(after);
    Some(inside)
}

/// Takes the circle or the cross at an end of an arrow, and gives it if it is a cross.
fn take_cross(cursor: &mut Cursor) -> Option<&'static str> {
    cursor.eat_any(&["x", "X", "o", "O"]).filter(|sign| sign.eq_ignore_ascii_case("x"))
}

pub(super) fn arrow(text: &str) -> Option<Arrow<'_>> {
    // No blank may stand inside the arrow itself.
    let cursor = &mut Cursor::new(text, Lexicon::VERBATIM);
    take_between(cursor, "{", "}");
    cursor.take_while(char::is_whitespace);
    let left = take_participant(cursor);
    if left.is_none() {
        cursor.eat_any(&["[", "?", "]"]);
    }
    take_between(cursor, "{", "}");
    take_between(cursor, "(", ")");
    cursor.take_while(char::is_whitespace);
    let left_cross = take_cross(cursor);
    let tail = cursor.eat_any(&["<<", "<_", "<", "//", "/", "\\\\", "\\"]);
    let dashes = cursor.take_while(|c| c == '-').len();
    let style = if cursor.sees("[") { take_between(cursor, "[", "]").unwrap_or_default() } else { "" };
    let length = dashes + cursor.take_while(|c| c == '-').len();
    let head = cursor.eat_any(&[">>", "_>", ">", "//", "/", "\\\\", "\\"]);
    let stands_apart =
        cursor.rest().get(1..).is_some_and(|after| after.starts_with([' ', '\t', ']', '?', '"']));
    let right_cross = if stands_apart { take_cross(cursor) } else { None };
    // A cross is a head if the arrow has no other.
    let head = head.or(right_cross.filter(|_| tail.is_none()));
    let tip = head.or(tail).or(left_cross).filter(|_| length > 0)?;
    take_between(cursor, "(", ")");
    let mut right = Vec::new();
    while let Some(one) = take_participant(cursor) {
        right.push(Some(one));
        cursor.take_while(char::is_whitespace);
        take_between(cursor, "{", "}");
        if !cursor.eat("&") {
            break;
        }
    }
    if right.is_empty() {
        left?;
        cursor.take_while(char::is_whitespace);
        cursor.eat_any(&["]", "?", "["]);
        right.push(None);
    }
    cursor.take_while(char::is_whitespace);
    let effects = cursor.take_while(|c| "+-*! ".contains(c));
    let after_effects = cursor.rest();
    if cursor.sees("#") {
        cursor.take_while(|c| !c.is_whitespace() && c != ':');
    }
    let has_stereotype = take_between(cursor, "<<", ">>").is_some();
    take_between(cursor, "[[", "]]");
    let label = match cursor.rest().trim_start() {
        "" if has_stereotype => after_effects,
        "" => "",
        rest => rest.strip_prefix(':')?,
    };
    Some(Arrow {
        left,
        right,
        points_left: head.is_none(),
        is_dotted: length > 1 || style.contains("dashed") || style.contains("dotted"),
        is_thin: ["<<", ">>", "//", "\\\\"].contains(&tip),
        is_hidden: style.contains("hidden"),
        effects,
        label: label.trim(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(text: &str) -> String {
        let arrow = arrow(text).unwrap_or_else(|| panic!("{text}"));
        let [left, right] = [arrow.left, arrow.right[0]].map(|end| end.map_or("|", |end| end.id));
        format!("{left}{}{right}:{}", if arrow.points_left { '<' } else { '>' }, arrow.label)
    }

    #[test]
    fn every_style_of_arrow_has_its_ends() {
        for text in
            ["A->B:m", "A o-[#red]->>x B ++ #gold : m", "{t} A -\\ \"b c\" as B: m", "A <->(9) B--++:m"]
        {
            assert_eq!(ends(text), "A>B:m");
        }
        assert_eq!([ends("A -x B : m"), ends("A X-- B"), ends("A <-X B")], ["A>B:m", "A<B:", "A<B:"]);
        assert_eq!(ends("A ->xB"), "A>xB:");
        assert_eq!(ends("\"a:b\" //-- B : x -> y"), "a:b<B:x -> y");
        assert_eq!(ends("[o<--A"), "|<A:");
        assert_eq!(ends("A ->x] : m"), "A>|:m");
    }

    #[test]
    fn other_statements_are_no_arrows() {
        for text in ["A --", "alt a -> b", "A -> B C", "->", "else x < -1", "A -- B"] {
            assert!(arrow(text).is_none(), "{text}");
        }
    }
}
