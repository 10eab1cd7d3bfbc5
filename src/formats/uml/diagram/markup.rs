//! The plain text of a label: without tags, styles and links, on one line, with escapes undone.
//!
//! A reader that gives signs a meaning splits the label between `strip` and `decode`, so that an
//! escaped sign stays text.

use crate::formats::syntax::scan::{entity, until};

const TAGS: &[&str] = &[
    "b", "i", "u", "s", "w", "em", "strong", "strike", "del", "color", "back", "size", "font", "img", "sub",
    "sup", "plain", "code", "span", "small", "big", "center", "div", "p", "text",
];

/// How one tool marks text up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    PlantUml,
    Mermaid,
    /// XMI, whose text is plain already.
    None,
}

impl Markup {
    /// The label as a person reads it.
    pub fn plain(self, text: &str) -> String {
        self.decode(&self.strip(text))
    }

    /// The label without its styles, and with single blanks for line breaks.
    pub fn strip(self, text: &str) -> String {
        self.lines(text).join(" ")
    }

    /// Like [`Self::strip`], but line by line. Empty lines are left out.
    pub fn lines(self, text: &str) -> Vec<String> {
        let text = match self {
            Self::PlantUml => {
                let text = without_links(&without_tags(text, &["\\n", "\\l", "\\r", "%newline()", "%n()"]));
                ["**", "\"\"", "__", "~~"].into_iter().fold(text.replace("\\t", " "), without_pairs)
            }
            Self::Mermaid => {
                let text = text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).unwrap_or(text);
                without_pairs(without_tags(text, &["\\n"]), "**")
            }
            Self::None => text.into(),
        };
        let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        lines.filter(|line| !line.is_empty()).collect()
    }

    /// Undoes the escapes `<U+005B>`, `&#91;` and `~[` of PlantUML, or `#91;` and `&lt;` of Mermaid.
    pub fn decode(self, text: &str) -> String {
        let (mut plain, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let (c, after) = self.escape(rest).unwrap_or((first, &rest[first.len_utf8()..]));
            plain.push(c);
            rest = after;
        }
        plain
    }

    /// A label that the tool shows as `text`, and that has no structure. The signs in `kept` stay as they are.
    pub fn encode(self, text: &str, kept: &str) -> String {
        let depths = text.chars().scan(0_isize, |depth, c| {
            *depth += isize::from(c == '(') - isize::from(c == ')');
            Some(*depth)
        });
        let is_balanced = depths.clone().all(|depth| depth >= 0) && depths.clone().last() == Some(0);
        let (mut encoded, mut previous) = (String::new(), '\0');
        for ((at, c), depth) in text.char_indices().zip(depths) {
            // Both tools give a meaning to doubled signs, and to a sign that starts a line.
            let is_plain = match c {
                '(' | ')' => is_balanced,
                ',' if is_balanced && depth > 0 => true,
                '?' | '!' => true,
                '&' if text[at + 1..].starts_with(|c| c != ' ') => false,
                // Mermaid drops any line that has `direction LR` in it.
                ' ' if self == Self::Mermaid && text[..at].ends_with("direction") => false,
                '_' => previous != c,
                ' ' => previous != c && at > 0 && at + 1 < text.len(),
                '-' | '>' | '=' | '+' | '.' => previous != c && at > 0,
                '"' | '\'' => kept.contains(c) && previous != c,
                _ => c.is_alphanumeric() || kept.contains(c) && previous != c && at > 0,
            };
            match self {
                Self::PlantUml if !is_plain => encoded += &format!("<U+{:04X}>", u32::from(c)),
                Self::Mermaid if !is_plain => encoded += &format!("#{};", u32::from(c)),
                _ => encoded.push(c),
            }
            previous = c;
        }
        encoded
    }

    /// The character that an escape at the start of `text` stands for, and what follows it.
    pub(super) fn escape(self, text: &str) -> Option<(char, &str)> {
        match self {
            Self::PlantUml if text.starts_with("<U+") => {
                let (digits, rest) = until(&text[3..], '>', 7)?;
                Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
            }
            Self::PlantUml if text.starts_with('~') => {
                let sign = text[1..].chars().next().filter(|c| "*\"_-/<[]#~".contains(*c))?;
                Some((sign, &text[2..]))
            }
            Self::PlantUml => entity(text.strip_prefix("&#")?),
            Self::Mermaid => entity(text.strip_prefix("&#").or(text.strip_prefix(['#', '&']))?),
            Self::None => None,
        }
    }
}

/// Drops the known tags and icons, and turns `<br>` and `breaks` into line breaks.
fn without_tags(text: &str, breaks: &[&str]) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(c) = rest.chars().next() {
        if let Some(after) = breaks.iter().find_map(|mark| rest.strip_prefix(mark)) {
            plain.push('\n');
            rest = after;
        } else if let Some((name, after)) = tag(rest) {
            if name == "br" {
                plain.push('\n');
            }
            rest = after;
        } else {
            plain.push(c);
            rest = &rest[c.len_utf8()..];
        }
    }
    plain
}

/// The name of the tag that starts `text`, and what follows it. `a<b and c>d` has no tag.
fn tag(text: &str) -> Option<(String, &str)> {
    let (inside, rest) = until(text.strip_prefix('<')?, '>', 200)?;
    let inside = inside.trim_matches('/').trim_end();
    let (name, details) = inside.split_at(inside.find([':', ' ', '=']).unwrap_or(inside.len()));
    let name = name.to_lowercase();
    let is_icon = name.starts_with(['&', '$']) && details.is_empty();
    let is_prose = name.len() == 1 && details.starts_with([' ', '=']);
    (is_icon || name == "br" || TAGS.contains(&name.as_str()) && !is_prose).then_some((name, rest))
}

/// Keeps the label of each `[[address label]]`.
fn without_links(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, (link, after))) =
        rest.split_once("[[").and_then(|(before, link)| Some((before, link.split_once("]]")?)))
    {
        let label = link.rsplit_once('}').or(link.split_once(' ')).map_or("", |(_, label)| label);
        plain.extend([before, label]);
        rest = after;
    }
    plain + rest
}

/// Drops `mark` where it stands on both sides of some text, and not inside a word.
fn without_pairs(text: String, mark: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some((before, (inside, after))) =
        rest.split_once(mark).and_then(|(before, tail)| Some((before, tail.split_once(mark)?)))
    {
        if before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '~') || inside.is_empty() {
            plain.extend([before, mark]);
            rest = &rest[before.len() + mark.len()..];
        } else {
            plain.extend([before, inside]);
            rest = after;
        }
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn styles_go_and_text_stays() {
        let label = r"<color:red>**Pay**</color> \n [[http://a.b now]] <U+005B>a<b and c>d~] x__y__z";
        assert_eq!(Markup::PlantUml.plain(label), "Pay now [a<b and c>d] x__y__z");
        assert_eq!(Markup::Mermaid.plain("say<br/>#quot;hi#quot;#59; &lt;3 #1"), "say \"hi\"; <3 #1");
    }
}
