//! Suites as JSON, with one test on each line so that versions compare well.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use crate::answer::joined;
use crate::error::Errors;
use crate::features::Expr;
use crate::features::parse::REFAM;
use crate::formats::syntax::json::{self, FORMAT};
use crate::formats::syntax::source::Source;
use crate::model::Action;
use crate::suite::{Derived, Ending, Step, Suite, Test};
use crate::{Error, Location, Result, Warning, output, overwrite};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File<'a> {
    #[serde(borrow)]
    tests: Vec<&'a RawValue>,
    #[serde(rename = "format")]
    _format: Option<IgnoredAny>,
    #[serde(rename = "warnings")]
    _warnings: Option<IgnoredAny>,
    /// What an answer in JSON adds about the derivation.
    #[serde(rename = "summary")]
    _summary: Option<IgnoredAny>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a test, such as {\"id\": \"t1\", \"trace\": [\"pay\"]}")]
struct Entry {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    external: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refuses: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ready: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    only_when: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    requirements: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    inherited: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reuse: Option<bool>,
}

impl Entry {
    fn into_test(self, place: &Location, warnings: &mut Vec<Warning>) -> Result<Test> {
        if let Some((fault, help)) = self.fault() {
            return Err(Error::input(format!("test `{}` {fault}", self.id)).with_help(help));
        }
        let actions = |labels: Vec<String>| labels.iter().map(|label| Action::new(label)).collect();
        let ending = match (self.refuses, self.ready) {
            (Some(labels), _) => Ending::Refuses(actions(labels)),
            (_, Some(labels)) => Ending::Ready(actions(labels)),
            _ => Ending::Open,
        };
        let inherited = self.inherited.into_iter().map(|(id, when)| Ok((id, REFAM.parse(&when, warnings)?)));
        let inherited = inherited.collect::<Result<_>>()?;
        let mut condition = |text: Option<String>| text.map(|text| REFAM.parse(&text, warnings)).transpose();
        let trace = self.trace.iter().flatten().map(|label| Step::new(label)).collect();
        Ok(Test {
            when: condition(self.when)?,
            only_when: condition(self.only_when)?,
            external: self.external,
            name: self.name,
            tags: self.tags,
            requirements: self.requirements,
            inherited,
            reuse: self.reuse.unwrap_or(true),
            location: Some(place.clone()),
            ..Test::with_id(&self.id, trace, ending)
        })
    }

    /// What is wrong with the keys together, and a way out.
    fn fault(&self) -> Option<(&'static str, &'static str)> {
        let observes = self.trace.is_some() || self.refuses.is_some() || self.ready.is_some();
        Some(match &self.external {
            _ if self.id.trim().is_empty() => ("has an empty id", "give it one, such as \"t1\""),
            Some(_) if observes => ("is external, and has steps too", "keep either `external` or `trace`"),
            Some(_) if self.when.is_some() => {
                ("is external, so it has no `when` that the model could give", "call the key `only_when`")
            }
            None if self.trace.is_none() => {
                ("has no `trace`", "add one, which may be empty, or name another runner's test in `external`")
            }
            _ if self.refuses.is_some() && self.ready.is_some() => {
                ("has both `refuses` and `ready`", "keep one of them, or make two tests")
            }
            _ => return None,
        })
    }

    fn of(test: &Test) -> Self {
        let labels = || test.ending.actions().iter().map(|action| action.label().to_owned()).collect();
        let trace = || test.trace.iter().map(|step| step.label().to_owned()).collect();
        Self {
            id: test.id.to_string(),
            name: test.name.clone(),
            external: test.external.clone(),
            trace: test.external.is_none().then(trace),
            refuses: matches!(test.ending, Ending::Refuses(_)).then(labels),
            ready: matches!(test.ending, Ending::Ready(_)).then(labels),
            when: test.when.as_ref().map(Expr::to_string),
            only_when: test.only_when.as_ref().map(Expr::to_string),
            tags: test.tags.clone(),
            requirements: test.requirements.clone(),
            inherited: test.inherited.iter().map(|(id, when)| (id.clone(), when.to_string())).collect(),
            reuse: (!test.reuse).then_some(false),
        }
    }
}

/// A test as a suite's file has it.
impl Serialize for Test {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Entry::of(self).serialize(serializer)
    }
}

/// Reads the suite in the file at `path`. [`Suite::bind`] then holds it against a model.
///
/// # Errors
/// If the file cannot be read, has a newer format or an unknown key, or repeats an id.
pub fn read_suite(path: impl AsRef<Path>) -> Result<Suite> {
    let source = Source::open(path.as_ref())?;
    parse_suite(&source.name(), &source.text()?)
}

/// Reads the suite in `text`, as if it were in a file called `name`.
///
/// ```
/// let text = r#"{"format": 1, "tests": [{"id": "t1", "trace": ["pay"], "refuses": ["cancel"]}]}"#;
/// let suite = refam::formats::parse_suite("suite.json", text)?;
/// assert_eq!(suite.tests()[0].to_string(), "pay, then refuses cancel");
/// # Ok::<(), refam::Error>(())
/// ```
///
/// # Errors
/// As [`read_suite`].
pub fn parse_suite(name: &str, text: &str) -> Result<Suite> {
    let file: File = json::document(name, text, "suite")?;
    let (mut tests, mut warnings, mut line, mut counted) = (Vec::new(), Vec::new(), 1, 0);
    let mut errors = Errors::default();
    for entry in file.tests.iter().map(|raw| raw.get()) {
        let start = entry.as_ptr().addr() - text.as_ptr().addr();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
        counted = start;
        let (place, mut own) = (Location::new(name, line), Vec::new());
        let test = json::part::<Entry>(name, text, entry).and_then(|entry| entry.into_test(&place, &mut own));
        tests.extend(errors.check(test.map_err(|error| error.at(place.clone())))?);
        warnings.extend(own.into_iter().map(|warning| warning.at(place.clone())));
    }
    errors.finish()?;
    let mut suite = Suite::new(tests)?;
    suite.warnings = warnings;
    Ok(suite)
}

/// Replaces the file at `path` with `suite`, whole or not at all.
///
/// # Errors
/// If the file cannot be written.
pub fn write_suite(path: impl AsRef<Path>, suite: &Suite) -> Result<()> {
    output::write_atomically(path.as_ref(), suite.to_json().as_bytes())
}

/// Reads the suite in a file that is about to be replaced by a new version of it. That is the empty
/// suite if the file is missing or empty, or is a device or a pipe.
///
/// # Errors
/// As [`read_suite`].
pub fn read_suite_to_update(path: impl AsRef<Path>) -> Result<Suite> {
    let path = path.as_ref();
    overwrite::reserve(path)?;
    let has_content = !output::is_stream(path) && path.metadata().is_ok_and(|file| file.len() > 0);
    if has_content { read_suite(path) } else { Ok(Suite::default()) }
}

/// The levels of a suite's JSON that take several lines, so that each test has one.
const LEVELS: usize = 2;

#[derive(Serialize)]
struct Tests<'a> {
    tests: &'a [Test],
}

impl Suite {
    /// The text of the suite's file.
    pub fn to_json(&self) -> String {
        json::laid_out(&joined(json!({"format": FORMAT}), Tests { tests: self.tests() }), LEVELS)
    }
}

impl Serialize for Derived {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        joined(Tests { tests: self.suite.tests() }, json!({"summary": self.summary()})).serialize(serializer)
    }
}

impl Derived {
    /// The JSON document, with these `warnings`. It can be read as a suite.
    pub fn to_json(&self, warnings: &[String]) -> String {
        json::laid_out_answer(self, warnings, LEVELS)
    }
}
