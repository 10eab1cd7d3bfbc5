//! JSON lines: each line is an object with the action under some key, or is just the action as a string.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::LogReader;
use super::columns::{missing, position, with_arguments};
use crate::{Error, Result};

pub(super) struct JsonLines<'r> {
    /// That of the actions, once it is known.
    key: Option<String>,
    arguments: &'r [String],
    /// By argument: whether some line had its key.
    has_occurred: Vec<bool>,
}

impl<'r> JsonLines<'r> {
    pub fn new(reader: &'r LogReader) -> Self {
        let has_occurred = vec![false; reader.arguments.len()];
        Self { key: reader.column.clone(), arguments: &reader.arguments, has_occurred }
    }

    /// The event on a line that is trimmed and not empty.
    pub fn event<'a>(&mut self, line: &'a str) -> Result<Cow<'a, str>> {
        if line.starts_with('"') {
            return Ok(parse::<Text>(line)?.0);
        }
        if !line.starts_with('{') {
            return Err(Error::input("this line is no JSON object").with_help(ONE_ON_EACH_LINE));
        }
        let object: Object = parse(line)?;
        let key = match &self.key {
            Some(key) => key,
            None => {
                let keys = object.keys();
                let at = position(&keys, None)?.ok_or_else(|| missing("key", None, &keys))?;
                &*self.key.insert(keys[at].into())
            }
        };
        let value = object.get(key)?.ok_or_else(|| missing("key", Some(key), &object.keys()))?;
        let action = scalar(value)?;
        if action.is_empty() {
            return Err(Error::input(format!("`{key}` is empty"))
                .with_help("give each line an action, or leave the line out")
                .about(value));
        }
        if self.arguments.is_empty() {
            return Ok(action);
        }
        let mut arguments = Vec::new();
        for (key, has_occurred) in self.arguments.iter().zip(&mut self.has_occurred) {
            let Some(value) = object.get(key)? else { continue };
            *has_occurred = true;
            let items: Vec<&RawValue> =
                if value.starts_with('[') { parse(value)? } else { vec![parse(value)?] };
            for item in items {
                arguments.push(scalar(item.get())?);
            }
        }
        Ok(with_arguments(&action, &arguments).into())
    }

    /// The keys of arguments that no line has had.
    pub fn unmet_keys(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().zip(&self.has_occurred).filter(|(_, has)| !**has).map(|(key, _)| key)
    }
}

const ONE_ON_EACH_LINE: &str =
    "write one whole object on each line; `jq -c` does that, and `jq -c '.[]'` for the items of a list";

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        let message = cause.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
        let at = if cause.is_eof() {
            text.len()
        } else {
            text.floor_char_boundary(cause.column().saturating_sub(1))
        };
        let message = if cause.is_eof() { "it ends too early" } else { message };
        Error::input(format!("this line is not JSON: {message}"))
            .with_help(ONE_ON_EACH_LINE)
            .about(&text[at..])
    })
}

/// The text of a string, a number or a Boolean. `null` is empty.
fn scalar(value: &str) -> Result<Cow<'_, str>> {
    match value.as_bytes().first() {
        Some(b'"') => Ok(match parse::<Text>(value)?.0 {
            Cow::Borrowed(text) => text.trim().into(),
            Cow::Owned(text) => text.trim().to_owned().into(),
        }),
        Some(b'{' | b'[') => Err(Error::input("this is no single value")
            .with_help("name a key within an object as `outer.inner`")
            .about(value)),
        _ => Ok(if value == "null" { "" } else { value }.into()),
    }
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// The members of an object, with their values unparsed.
struct Object<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'a> Object<'a> {
    fn keys(&self) -> Vec<&str> {
        self.0.iter().map(|(key, _)| &*key.0).collect()
    }

    /// The value of the key `path`, or else of the keys that it joins with dots.
    fn get(&self, path: &str) -> Result<Option<&'a str>> {
        if let Some(value) = self.member(path)? {
            return Ok(Some(value));
        }
        let Some((outer, inner)) = path.split_once('.') else { return Ok(None) };
        match self.member(outer)?.filter(|value| value.starts_with('{')) {
            Some(value) => parse::<Self>(value)?.get(inner),
            None => Ok(None),
        }
    }

    fn member(&self, key: &str) -> Result<Option<&'a str>> {
        let mut values = self.0.iter().filter(|(own, _)| own.0 == key).map(|&(_, value)| value.get());
        match (values.next(), values.next()) {
            (_, Some(second)) => Err(Error::input(format!("the key `{key}` is given twice"))
                .with_help("keep one")
                .about(second)),
            (first, None) => Ok(first),
        }
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
