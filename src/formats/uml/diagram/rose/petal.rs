//! Petal, the syntax of Rose's files: `(object Kind "name" @tag key value ...)` and `(list ...)`.

use std::sync::Arc;

use encoding_rs::Encoding;

use crate::cursor::{Cursor, Lexicon};
use crate::formats::syntax::scan::enclosed;
use crate::formats::syntax::source::Source;
use crate::formats::uml::diagram::markup::Markup;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::normalise;
use crate::{Error, Location, Result};

#[derive(Debug)]
pub(super) enum Value {
    Word(String),
    Text(String),
    Group(Group),
}

/// What stands between a pair of parentheses.
#[derive(Debug)]
pub(crate) struct Group {
    pub(super) items: Vec<Value>,
    pub location: Location,
}

/// The code page of each of Windows' character sets, which is what the header's `charSet` names.
const CHARACTER_SETS: &[(&str, &Encoding)] = &[
    ("128", encoding_rs::SHIFT_JIS),
    ("129", encoding_rs::EUC_KR),
    ("134", encoding_rs::GBK),
    ("136", encoding_rs::BIG5),
    ("161", encoding_rs::WINDOWS_1253),
    ("162", encoding_rs::WINDOWS_1254),
    ("163", encoding_rs::WINDOWS_1258),
    ("177", encoding_rs::WINDOWS_1255),
    ("178", encoding_rs::WINDOWS_1256),
    ("186", encoding_rs::WINDOWS_1257),
    ("204", encoding_rs::WINDOWS_1251),
    ("222", encoding_rs::WINDOWS_874),
    ("238", encoding_rs::WINDOWS_1250),
];

/// The encoding that the header declares. Rose's default is the Western one.
fn declared_encoding(head: &str) -> &'static Encoding {
    let header = head.split(')').next().unwrap_or(head);
    let number = header.split_once("charSet").and_then(|(_, rest)| rest.split_whitespace().next());
    let known = CHARACTER_SETS.iter().find(|(known, _)| Some(*known) == number);
    known.map_or(encoding_rs::WINDOWS_1252, |(_, encoding)| encoding)
}

/// The model or the unit in a file: the object after the header.
pub(super) fn parse(source: Source) -> Result<Group> {
    let (file, encoding) = (source.name(), declared_encoding(&source.head()));
    let text = source.text_in(encoding)?;
    let values = groups(file.as_str().into(), &text).map_err(|error| error.in_file(&file, &text))?;
    let mut objects = values.into_iter().filter_map(|value| match value {
        Value::Group(group) => Some(group),
        _ => None,
    });
    let has_header = objects.next().is_some_and(|header| header.kind() == "Petal");
    objects.next().filter(|_| has_header).ok_or_else(|| {
        Error::input("this is no whole Rose model")
            .with_help("a model starts with `(object Petal ...)`, and `(object Design ...)` follows")
            .at(Location::new(file, 1))
    })
}

const PETAL: Lexicon = Lexicon {
    skip: str::trim_ascii_start,
    ..Lexicon::new(|c| !c.is_ascii_whitespace() && !matches!(c, '(' | ')' | '"'))
};

fn groups(file: Arc<str>, text: &str) -> Result<Vec<Value>> {
    let (mut open, mut items) = (Vec::<Group>::new(), Vec::new());
    let mut cursor = Cursor::new(text, PETAL);
    while let Some(first) = cursor.rest().chars().next() {
        let before = cursor;
        let broken = |what: &str| {
            Error::input(what).with_help("save the model again in Rose").about(before.next_token())
        };
        match first {
            '(' if open.len() >= MAX_DEPTH => return Err(too_deep().about(cursor.next_token())),
            '(' => {
                let location = Location::new(file.clone(), cursor.line());
                open.push(Group { items: std::mem::take(&mut items), location });
                cursor.take(1);
            }
            ')' => {
                let mut group = open.pop().ok_or_else(|| broken("this `)` closes nothing"))?;
                std::mem::swap(&mut group.items, &mut items);
                items.push(Value::Group(group));
                cursor.take(1);
            }
            '"' => {
                let (text, after) = enclosed(&cursor.rest()[1..], '"', &['"', '\\'])
                    .ok_or_else(|| broken("this text is never closed"))?;
                items.push(Value::Text(text));
                cursor.take_up_to(after);
            }
            '|' => {
                let is_part = |line: &&str| line.starts_with('|') || line.trim().is_empty();
                let lines: Vec<_> = cursor.rest().split_inclusive('\n').take_while(is_part).collect();
                let bare = lines.iter().filter_map(|line| line.strip_prefix('|')).map(str::trim_end);
                items.push(Value::Text(bare.collect::<Vec<_>>().join("\n")));
                cursor.take(lines.iter().map(|line| line.len()).sum());
            }
            _ => {
                let word = cursor.word();
                // A no-break space would join a key to its value, and so shift all that follow.
                if !word.is_ascii() {
                    return Err(broken("only text in quotes may have characters beyond ASCII"));
                }
                items.push(Value::Word(word.into()));
            }
        }
    }
    match open.pop() {
        Some(group) => Err(Error::input("this `(` is never closed, so the file may be cut short")
            .with_help("get the whole file, or save the model again in Rose")
            .at(group.location)),
        None => Ok(items),
    }
}

impl Value {
    fn as_str(&self) -> Option<&str> {
        match self {
            Self::Word(text) | Self::Text(text) => Some(text),
            Self::Group(_) => None,
        }
    }

    fn as_group(&self) -> Option<&Group> {
        if let Self::Group(group) = self { Some(group) } else { None }
    }
}

impl Group {
    /// The object's kind. It is empty for a list or a point.
    pub fn kind(&self) -> &str {
        match &self.items[..] {
            [Value::Word(head), Value::Word(kind), ..] if head == "object" => kind,
            _ => "",
        }
    }

    pub fn written_name(&self) -> &str {
        if let Some(Value::Text(name)) = self.items.get(2) { name } else { "" }
    }

    /// The name on one line. It is empty if Rose has made one up.
    pub fn name(&self) -> String {
        let name = self.written_name();
        if name.starts_with("$UNNAMED$") { String::new() } else { Markup::None.plain(&normalise(name)) }
    }

    /// The names and the tag that stand before the properties.
    fn heading(&self) -> &[Value] {
        let rest = self.items.get(2..).unwrap_or_default();
        let is_key = |value: &Value| matches!(value, Value::Word(word) if !word.starts_with('@'));
        &rest[..rest.iter().position(is_key).unwrap_or(rest.len())]
    }

    /// What views and diagrams call it, such as `@12`.
    pub fn tag(&self) -> Option<&str> {
        self.heading().iter().find_map(|value| if let Value::Word(tag) = value { Some(&**tag) } else { None })
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        let pairs = self.items.get(2 + self.heading().len()..).unwrap_or_default().chunks_exact(2);
        pairs.filter(move |pair| pair[0].as_str() == Some(key)).map(|pair| &pair[1])
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.values(key).find_map(Value::as_str)
    }

    pub fn is(&self, key: &str) -> bool {
        self.text(key) == Some("TRUE")
    }

    /// The objects that `key` holds, in a list or not.
    pub fn objects(&self, key: &str) -> impl Iterator<Item = &Self> {
        self.values(key).filter_map(Value::as_group).flat_map(|group| {
            let is_list = group.kind().is_empty();
            (!is_list).then_some(group).into_iter().chain(group.groups().filter(move |_| is_list))
        })
    }

    fn groups(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.items.iter().filter_map(Value::as_group)
    }

    /// Every object within this one, and itself, in the order of the file, each with its owner.
    pub(super) fn descendants(&self) -> Vec<(&Self, Option<&Self>)> {
        let (mut all, mut stack) = (Vec::new(), vec![(self, None)]);
        while let Some((group, owner)) = stack.pop() {
            let is_object = !group.kind().is_empty();
            if is_object {
                all.push((group, owner));
            }
            stack.extend(
                group.groups().rev().map(|inner| (inner, if is_object { Some(group) } else { owner })),
            );
        }
        all
    }
}
