//! The records of a file of results, as `docs/results.md` describes them.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::log::PREFIX;
use crate::Shard;
use crate::run::Verdict;
use crate::suite::Names;

/// The hexadecimal digits in the id of a run.
pub(super) const RUN_ID: usize = 16;

/// What all results of one run have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct About {
    pub build: String,
    pub name: Option<String>,
    pub product: Names,
    pub simulated: bool,
    /// The adapter's command, or the imported file.
    pub source: String,
    /// The digests of the whole model and the whole suite.
    pub model: String,
    pub suite: String,
    /// What the plan's skips rest on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hypothesis: Option<String>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub sensitive: Names,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
}

/// What a shard of a plan owes on one product.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Part {
    pub shard: Shard,
    /// The digest of the plan's inputs and runs.
    pub plan: String,
    pub tests: Vec<Arc<str>>,
}

/// A test as one product's model has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Subject {
    pub id: Arc<str>,
    /// The digest of what the test does.
    pub content: String,
    /// The digest of the transitions that it can meet.
    pub model: String,
    /// An external test has none.
    pub footprint: Option<Names>,
}

/// A line: a run begins, with `about`, or one of its tests has a verdict.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Record<'a> {
    pub run: &'a str,
    /// In seconds since 1970, in UTC.
    pub time: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<Box<About>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// A [`Subject`]. Few are distinct, so each is parsed once.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub test: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Cow<'a, str>>,
    /// The run whose pass is reused.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub origin: Option<&'a str>,
}

impl<'a> Record<'a> {
    /// The line with which a run begins.
    pub fn of_run(run: &'a str, time: u64, about: About) -> Self {
        Self { run, time, about: Some(about.into()), ..Self::default() }
    }

    /// Takes apart a line with no message, as refam writes it: nearly all lines, in a tenth of the
    /// time that parsing takes. The test comes beside the record, as text that nothing has checked.
    pub fn skim(line: &'a str) -> Option<(Self, &'a str)> {
        const VERDICTS: [(&str, Verdict); 2] = [
            (r#","verdict":"passed","test":"#, Verdict::Passed),
            (r#","verdict":"reused","test":"#, Verdict::Reused),
        ];
        let (run, rest) = line.get(PREFIX..)?.strip_prefix(r#""run":""#)?.split_at_checked(RUN_ID)?;
        let rest = rest.strip_prefix(r#"","time":"#)?;
        let (time, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let (rest, verdict) = VERDICTS.iter().find_map(|&(keys, it)| Some((rest.strip_prefix(keys)?, it)))?;
        let (test, origin) = match rest.strip_suffix(r#""}"#) {
            Some(rest) => {
                let (rest, origin) = rest.split_at_checked(rest.len().checked_sub(RUN_ID)?)?;
                (rest.strip_suffix(r#","origin":""#)?, Some(origin))
            }
            None => (rest.strip_suffix('}')?, None),
        };
        Some((
            Self { run, time: time.parse().ok()?, verdict: Some(verdict), origin, ..Self::default() },
            test,
        ))
    }
}

/// Half of a SHA-256 tells content apart as well, and a million records are the smaller for it.
pub(super) fn short(digest: &str) -> &str {
    digest.get(..32).unwrap_or(digest)
}
