//! The records of a file of results, as `docs/results.md` describes them.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::log::PREFIX;
use crate::Shard;
use crate::run::Verdict;
use crate::run::observation::Observation;
use crate::suite::Names;
use crate::suite::requirements::ProductRequirements;

/// The hexadecimal digits in the id of a run.
pub(super) const RUN_ID: usize = 16;

/// All walks have this content. So they share one history, in which a later one can replace an error.
pub(super) const WALK_CONTENT: &str = "walk";

/// Milliseconds since 1970, in UTC. A file has it in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub(super) struct Time(u64);

impl Time {
    pub fn now() -> Self {
        Self(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64))
    }
}

impl From<f64> for Time {
    fn from(seconds: f64) -> Self {
        Self((seconds * 1000.0).round() as u64)
    }
}

impl From<Time> for f64 {
    fn from(time: Time) -> Self {
        time.0 as Self / 1000.0
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        /// The last second of the year 9999, after which there is no such notation.
        const LAST: Duration = Duration::from_secs(253_402_300_799);
        let time = SystemTime::UNIX_EPOCH + Duration::from_millis(self.0).min(LAST);
        humantime::format_rfc3339_seconds(time).fmt(f)
    }
}

/// What all results of one run have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RunHeader {
    pub build: String,
    pub name: Option<String>,
    /// Whether the name is just a plan's number, which the next plan may give to another product.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub numbered: bool,
    pub product: Names,
    pub simulated: bool,
    /// The adapter's command, or the imported file.
    pub source: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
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
    /// How the suite's tests were traced to requirements. No result depends on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requirements: Option<ProductRequirements>,
}

impl RunHeader {
    /// The name that tells the product from others with the same features.
    pub fn own_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|_| !self.numbered)
    }
}

/// The tests, and perhaps the walk, that a shard of a plan must run on one product.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Part {
    pub shard: Shard,
    /// The digest of the plan's inputs and runs.
    pub plan: String,
    pub tests: Vec<Arc<str>>,
}

/// What kind of thing was attempted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    /// A test of the suite.
    #[default]
    Test,
    /// A random walk of so many steps.
    Walk(usize),
    /// Something in an imported report that is no test of the product.
    Unmatched,
}

impl Kind {
    pub fn is_test(&self) -> bool {
        *self == Self::Test
    }
}

/// What was attempted. For a test, this includes the part of the product's model that it can meet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Subject {
    pub id: Arc<str>,
    /// The digest of what the test does.
    pub content: String,
    /// The digest of the transitions that it can meet.
    pub model: String,
    /// An external test has none.
    pub footprint: Option<Names>,
    #[serde(default, skip_serializing_if = "Kind::is_test")]
    pub kind: Kind,
    /// The seed of a walk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

/// A line: a run begins, with its header, or one of its tests has a verdict.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Record<'a> {
    pub run: &'a str,
    pub time: Time,
    #[serde(rename = "about", skip_serializing_if = "Option::is_none")]
    pub header: Option<Box<RunHeader>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// A [`Subject`]. Few are distinct, so each is parsed once.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub test: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Cow<'a, str>>,
    /// What the system did, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Cow<'a, [Observation]>>,
    /// The run whose pass is reused.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub origin: Option<&'a str>,
}

impl<'a> Record<'a> {
    /// The line with which a run begins.
    pub fn of_run(run: &'a str, time: Time, header: RunHeader) -> Self {
        Self { run, time, header: Some(header.into()), ..Self::default() }
    }

    /// Takes apart a line with no message, as refam writes it: nearly all lines, in a tenth of the
    /// time that parsing takes. The test comes beside the record, as text that nothing has checked.
    pub fn parse_quickly(line: &'a str) -> Option<(Self, &'a str)> {
        const VERDICTS: [(&str, Verdict); 2] = [
            (r#","verdict":"passed","test":"#, Verdict::Passed),
            (r#","verdict":"reused","test":"#, Verdict::Reused),
        ];
        let (run, rest) = line.get(PREFIX..)?.strip_prefix(r#""run":""#)?.split_at_checked(RUN_ID)?;
        let rest = rest.strip_prefix(r#"","time":"#)?;
        let (time, rest) = rest.split_at(rest.find(',')?);
        let (rest, verdict) = VERDICTS.iter().find_map(|&(keys, it)| Some((rest.strip_prefix(keys)?, it)))?;
        let (test, origin) = match rest.strip_suffix(r#""}"#) {
            Some(rest) => {
                let (rest, origin) = rest.split_at_checked(rest.len().checked_sub(RUN_ID)?)?;
                (rest.strip_suffix(r#","origin":""#)?, Some(origin))
            }
            None => (rest.strip_suffix('}')?, None),
        };
        let time = time.parse::<f64>().ok()?.into();
        Some((Self { run, time, verdict: Some(verdict), origin, ..Self::default() }, test))
    }
}

/// The first half of a SHA-256. It is enough to tell content apart, and keeps the records small.
pub(super) fn short(digest: &str) -> &str {
    digest.get(..32).unwrap_or(digest)
}
