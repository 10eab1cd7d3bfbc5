//! Says what is wrong with JSON that could not be read, in the user's terms.
//!
//! serde_json's errors are English sentences about Rust's types. So once it has refused a text, the
//! text is deserialised a second time by [`Node`], whose errors are values that know their key and place.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;
use crate::text::{listed, nearest};

/// What is wrong with `text` as a `T`.
pub(super) fn explain<'a, T: Deserialize<'a>>(text: &'a str, cause: &serde_json::Error) -> Error {
    let root = match serde_json::from_str::<&RawValue>(text) {
        Ok(root) => root,
        Err(cause) => return malformed(text, &cause),
    };
    match T::deserialize(Node { text: root.get(), key: None }) {
        Err(Mistake(error)) => error,
        Ok(_) => {
            Error::input(format!("this JSON cannot be read: {cause}")).about(stopping_place(text, cause).1)
        }
    }
}

/// The text before the character at which the parser stopped, and that character.
fn stopping_place<'a>(text: &'a str, cause: &serde_json::Error) -> (&'a str, &'a str) {
    if cause.is_eof() {
        return text.split_at(text.len());
    }
    let line_start: usize =
        text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
    // The parser counts columns in bytes, from 1.
    let offset = (line_start + cause.column()).saturating_sub(1);
    let (before, rest) = text.split_at((0..=offset).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0));
    (before, &rest[..rest.chars().next().map_or(0, char::len_utf8)])
}

/// The error for a text that is not JSON at all, told from the character at which the parser stopped.
fn malformed(text: &str, cause: &serde_json::Error) -> Error {
    let (before, culprit) = stopping_place(text, cause);
    let refusal = |why: &str, help: &str| {
        Error::input(format!("this is not valid JSON: {why}")).with_help(help).about(culprit)
    };
    if cause.is_eof() {
        return refusal(
            "it ends too early, so the file may be cut short",
            "get the whole file, or close its last quote or bracket",
        );
    }
    let rest = &text[before.len()..];
    let line_before = before.rsplit('\n').next().unwrap_or_default();
    let column = line_before.chars().count() + 1;
    let is_in_text = line_before.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
    match rest.chars().next().unwrap_or_default() {
        _ if is_in_text && rest.chars().nth(1).is_some_and(char::is_control) => refusal(
            &format!("a quote is still open at the tab or line end after column {column}"),
            "close it, or write `\\t` or `\\n`",
        ),
        _ if is_in_text => refusal(
            &format!("a backslash starts no escape, before column {column}"),
            "write a backslash as `\\\\`",
        ),
        '/' | '#' => refusal("JSON has no comments", "remove the comment"),
        '\'' | '“' | '”' | '„' => {
            refusal(&format!("the quote in column {column} is not `\"`"), "write keys and text in `\"`")
        }
        ']' | '}' if before.trim_end().ends_with(',') => {
            refusal("a comma follows the last item", "remove the comma before the closing bracket")
        }
        found => refusal(
            &format!("unexpected {found:?} in column {column}"),
            "look for a missing or extra comma, quote or bracket before it",
        ),
    }
}

#[derive(Debug)]
struct Mistake(Error);

impl From<Error> for Mistake {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Mistake {}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Error::input(message.to_string()).into()
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        unknown("key", key, known)
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        unknown("value", value, known)
    }

    fn missing_field(key: &'static str) -> Self {
        Error::input(format!("the key `{key}` is missing")).with_help("add it").into()
    }

    fn duplicate_field(key: &'static str) -> Self {
        Error::input(format!("the key `{key}` is repeated")).with_help("remove one of the two").into()
    }
}

fn unknown(what: &str, name: &str, known: &[&str]) -> Mistake {
    let help = match nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of {}", listed(known, known.len())),
    };
    Error::input(format!("unknown {what} `{name}`")).with_help(help).into()
}

/// A well-formed JSON value as it is written, with the nearest key that it stands under.
#[derive(Clone, Copy)]
struct Node<'a> {
    text: &'a str,
    key: Option<&'a str>,
}

impl<'a> Node<'a> {
    fn blame(self, Mistake(error): Mistake) -> Mistake {
        Mistake(error.about(self.text))
    }

    fn parse<T: Deserialize<'a>>(self) -> Result<T, Mistake> {
        serde_json::from_str(self.text).map_err(|_| self.expected("a number in range, or valid text"))
    }

    fn expected(self, wanted: &str) -> Mistake {
        let under = self.key.map(|key| format!(" under the key `{key}`")).unwrap_or_default();
        let found = match self.text.chars().next() {
            Some('[') => "a list".into(),
            Some('{') => "an object".into(),
            _ => format!("`{:.60}`", self.text),
        };
        let error = Error::input(format!("expected {wanted}{under}, found {found}"));
        self.blame(error.with_help(format!("write {wanted} there")).into())
    }

    /// The keys and values of an object, in the order in which they are written.
    fn entries(self) -> Result<impl Iterator<Item = (Self, Self)>, Mistake> {
        let Entries(entries) = self.parse()?;
        Ok(entries.into_iter().map(|(key, value)| {
            let name = key.get().trim_matches('"');
            (Node { text: key.get(), key: None }, Node { text: value.get(), key: Some(name) })
        }))
    }

    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if self.text.starts_with('{') {
            return visitor.visit_map(MapDeserializer::new(self.entries()?));
        }
        if self.text.starts_with('[') {
            let items = self.parse::<Vec<&RawValue>>()?.into_iter();
            return visitor
                .visit_seq(SeqDeserializer::new(items.map(|item| Node { text: item.get(), ..self })));
        }
        match self.parse()? {
            Value::Bool(value) => visitor.visit_bool(value),
            Value::String(text) => match self.parse() {
                Ok(without_escapes) => visitor.visit_borrowed_str(without_escapes),
                Err(_) => visitor.visit_string(text),
            },
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(natural), _) => visitor.visit_u64(natural),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(self.parse()?),
            },
            _ => visitor.visit_unit(),
        }
    }
}

/// Defines the methods by which a type asks for one kind of value.
macro_rules! asking_for {
    ($wanted:literal if $fits:expr => $($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
            let fits: fn(&str) -> bool = $fits;
            if fits(self.text) { self.deserialize_any(visitor) } else { Err(self.expected($wanted)) }
        }
    )*};
}

impl<'a> Deserializer<'a> for Node<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.visit(visitor).map_err(|mistake| self.blame(mistake))
    }

    asking_for!("`true` or `false`" if |text| text.parse::<bool>().is_ok() => deserialize_bool);
    asking_for!("a whole number" if |text| text.parse::<u64>().is_ok()
        => deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    asking_for!("a number" if |text| text.parse::<f64>().is_ok() => deserialize_f32 deserialize_f64);
    asking_for!("text in double quotes" if |text| text.starts_with('"') => deserialize_str deserialize_string);
    asking_for!("a list in square brackets" if |text| text.starts_with('[') => deserialize_seq);
    asking_for!("an object in braces" if |text| text.starts_with('{') => deserialize_map);

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &str,
        _keys: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if self.text == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let result = match self.text.chars().next() {
            Some('"') => visitor.visit_enum(self.parse::<String>()?.into_deserializer()),
            Some('{') => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(self.entries()?)))
            }
            _ => Err(self.expected("text in double quotes")),
        };
        result.map_err(|mistake| self.blame(mistake))
    }

    /// A [`RawValue`] asks this way, and only serde_json can make one.
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let result = serde_json::Deserializer::from_str(self.text).deserialize_newtype_struct(name, visitor);
        result.map_err(|cause| self.blame(de::Error::custom(cause)))
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

impl<'a> IntoDeserializer<'a, Mistake> for Node<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// An object's entries. A map would lose their order, and a repeated key.
struct Entries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
