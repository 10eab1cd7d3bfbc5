//! The records of a file in memory, by build, system and test.
//!
//! A *build* is a label together with whether the results are simulated, so that real and simulated
//! results never mix. A *system* is one product of one build. A test's *content* is the digest of what it
//! does, whatever its id. Each of the three is given a number when it is first met.

use std::hash::Hash;
use std::sync::Arc;

use bitvec::vec::BitVec;
use hashbrown::HashMap;
use serde_json::value::RawValue;

use super::record::{Kind, Record, RunHeader, Subject, Time};
use crate::run::Verdict;
use crate::run::observation::Observation;

/// Numbers distinct keys in the order in which they come.
#[derive(Debug)]
pub(super) struct Numbering<K>(HashMap<K, usize>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq> Numbering<K> {
    pub fn add(&mut self, key: K) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }

    pub fn get<Q: Hash + hashbrown::Equivalent<K> + ?Sized>(&self, key: &Q) -> Option<usize> {
        self.0.get(key).copied()
    }
}

#[derive(Debug)]
pub(super) struct Run {
    pub id: Arc<str>,
    pub time: Time,
    pub header: RunHeader,
    pub build: usize,
    /// Products with the same features but different names are different systems.
    pub system: usize,
    pub selected: Selection,
    has_error: bool,
    /// Its last attempt that got an answer from the system.
    last_answer: Option<usize>,
}

/// A product's features, by their numbers in the store.
#[derive(Debug, Default)]
pub(super) struct Selection(BitVec);

impl Selection {
    pub fn of(features: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = BitVec::new();
        for feature in features {
            bits.resize(bits.len().max(feature + 1), false);
            bits.set(feature, true);
        }
        bits.set_uninitialized(false);
        Self(bits)
    }

    pub fn has(&self, feature: usize) -> bool {
        self.0.get(feature).is_some_and(|bit| *bit)
    }

    /// In how many features the two differ.
    pub fn distance(&self, other: &Self) -> u32 {
        let (own, other) = (self.0.as_raw_slice(), other.0.as_raw_slice());
        let word = |words: &[usize], at: usize| words.get(at).copied().unwrap_or(0);
        (0..own.len().max(other.len())).map(|at| (word(own, at) ^ word(other, at)).count_ones()).sum()
    }
}

#[derive(Debug)]
pub(super) struct Test {
    pub subject: Subject,
    pub raw: Box<RawValue>,
    pub content: usize,
    /// In order.
    pub footprint: Vec<usize>,
}

/// One attempt at one test.
#[derive(Debug)]
pub(super) struct Attempt {
    /// Its place among all attempts of the file.
    pub position: usize,
    pub run: usize,
    pub test: usize,
    pub verdict: Verdict,
    pub time: Time,
    pub message: Option<Box<str>>,
    pub steps: Option<Box<[Observation]>>,
    pub origin: Option<usize>,
    /// The attempt before it with the same system and content.
    previous: Option<usize>,
}

impl Attempt {
    /// Files may have been merged in any order, so positions only break ties.
    fn is_after(&self, other: &Self) -> bool {
        (self.time, self.position) > (other.time, other.position)
    }
}

#[derive(Debug, Default)]
pub(super) struct Index {
    pub runs: Vec<Run>,
    pub tests: Vec<Test>,
    pub attempts: Vec<Attempt>,
    run_ids: Numbering<Arc<str>>,
    builds: Numbering<(String, bool)>,
    pub contents: Numbering<String>,
    pub features: Numbering<Arc<str>>,
    systems: Numbering<(usize, Option<String>, Vec<Arc<str>>)>,
    raw_tests: Numbering<Box<str>>,
    /// By system, and then by content. A run stays in one small table, which the cache holds.
    latest: Vec<HashMap<usize, usize>>,
    /// By build and content.
    failures: HashMap<(usize, usize), Vec<usize>>,
    /// The latest time of any attempt.
    pub last_time: Time,
}

fn sorted(features: &[Arc<str>]) -> Vec<Arc<str>> {
    let mut names = features.to_vec();
    names.sort_unstable();
    names
}

impl Index {
    /// Takes in one line, or says what is wrong with it.
    pub fn add(&mut self, line: &str) -> Result<(), String> {
        // A test that was met before is known to be well-formed.
        if let Some((record, test)) = Record::parse_quickly(line)
            && let Some(test) = self.raw_tests.get(test)
        {
            return self.add_attempt(record, test);
        }
        self.parse(line)
    }

    fn parse(&mut self, line: &str) -> Result<(), String> {
        let record: Record = serde_json::from_str(line).map_err(|cause| cause.to_string())?;
        if let Some(header) = record.header {
            return self.add_run(record.run.into(), record.time, *header);
        }
        let raw = record.test.ok_or("it has no test")?;
        let test = match self.raw_tests.get(raw.get()) {
            Some(known) => known,
            None => self.add_test(raw)?,
        };
        self.add_attempt(record, test)
    }

    fn add_attempt(&mut self, record: Record, test: usize) -> Result<(), String> {
        let find = |id: &str| self.run_ids.get(id).ok_or_else(|| format!("there is no run `{id}` before it"));
        let (run, origin) = (find(record.run)?, record.origin.map(find).transpose()?);
        let verdict = record.verdict.ok_or("it has no verdict")?;
        let (content, position) = (self.tests[test].content, self.attempts.len());
        if verdict == Verdict::Failed {
            self.failures.entry((self.runs[run].build, content)).or_default().push(position);
        }
        if verdict.is_answer() {
            self.runs[run].last_answer = Some(position);
        }
        self.runs[run].has_error |= verdict == Verdict::Error;
        self.last_time = self.last_time.max(record.time);
        self.attempts.push(Attempt {
            position,
            run,
            test,
            verdict,
            time: record.time,
            message: record.message.map(Box::from),
            steps: record.steps.map(Box::from),
            origin,
            previous: self.latest[self.runs[run].system].insert(content, position),
        });
        Ok(())
    }

    fn add_run(&mut self, id: Arc<str>, time: Time, header: RunHeader) -> Result<(), String> {
        if self.run_ids.add(id.clone()) < self.runs.len() {
            return Err(format!("the run `{id}` begins twice"));
        }
        let build = self.builds.add((header.build.clone(), header.simulated));
        let system = self.systems.add((build, header.own_name().map(String::from), sorted(&header.product)));
        self.latest.resize_with(self.latest.len().max(system + 1), HashMap::new);
        let selected = Selection::of(header.product.iter().map(|name| self.features.add(name.clone())));
        self.runs.push(Run {
            id,
            time,
            header,
            build,
            system,
            selected,
            has_error: false,
            last_answer: None,
        });
        Ok(())
    }

    fn add_test(&mut self, raw: &RawValue) -> Result<usize, String> {
        let subject: Subject = serde_json::from_str(raw.get()).map_err(|cause| cause.to_string())?;
        let content = self.contents.add(subject.content.clone());
        let names = subject.footprint.as_deref().unwrap_or_default();
        let mut footprint = Vec::from_iter(names.iter().map(|name| self.features.add(name.clone())));
        footprint.sort_unstable();
        self.tests.push(Test { subject, raw: raw.to_owned(), content, footprint });
        Ok(self.raw_tests.add(raw.get().into()))
    }

    pub fn system_count(&self) -> usize {
        self.systems.0.len()
    }

    pub fn build(&self, label: &str, simulated: bool) -> Option<usize> {
        self.builds.get(&(label.to_owned(), simulated))
    }

    pub fn system(&self, build: usize, name: Option<&str>, features: &[Arc<str>]) -> Option<usize> {
        self.systems.get(&(build, name.map(String::from), sorted(features)))
    }

    /// The attempts of one build, the earliest first.
    pub fn attempts_in(&self, build: Option<usize>) -> impl Iterator<Item = &Attempt> + Clone {
        self.attempts.iter().filter(move |attempt| Some(self.run(attempt).build) == build)
    }

    /// The attempts at one content on one system, the latest first.
    pub fn history(&self, system: usize, content: usize) -> impl Iterator<Item = &Attempt> {
        let latest = self.latest[system].get(&content).map(|&at| &self.attempts[at]);
        std::iter::successors(latest, |attempt| attempt.previous.map(|at| &self.attempts[at]))
    }

    /// The failures of a test in a build, on any product.
    pub fn failures(&self, build: usize, content: usize) -> impl Iterator<Item = &Attempt> {
        self.failures.get(&(build, content)).into_iter().flatten().map(|&at| &self.attempts[at])
    }

    /// Whether a later attempt on one of `systems` has replaced `error`: an attempt at the same test,
    /// a walk at least as long, or an import without errors.
    pub fn is_replaced(&self, error: &Attempt, systems: &[usize]) -> bool {
        let test = self.test(error);
        if test.subject.kind == Kind::Unmatched {
            let imports = self.runs.iter().filter(|run| run.header.imported && systems.contains(&run.system));
            let mut answers = imports.filter(|run| !run.has_error).filter_map(|run| run.last_answer);
            return answers.any(|at| self.attempts[at].is_after(error));
        }
        let is_as_thorough = |attempt| match (self.test(attempt).subject.kind, test.subject.kind) {
            (Kind::Walk(steps), Kind::Walk(least)) => steps >= least,
            _ => true,
        };
        let mut history = systems.iter().flat_map(|&system| self.history(system, test.content));
        history
            .any(|attempt| attempt.verdict.is_answer() && attempt.is_after(error) && is_as_thorough(attempt))
    }

    pub fn run(&self, attempt: &Attempt) -> &Run {
        &self.runs[attempt.run]
    }

    pub fn test(&self, attempt: &Attempt) -> &Test {
        &self.tests[attempt.test]
    }

    /// The line that an attempt came from.
    pub fn record<'a>(&'a self, attempt: &'a Attempt) -> Record<'a> {
        Record {
            run: &self.run(attempt).id,
            time: attempt.time,
            header: None,
            verdict: Some(attempt.verdict),
            test: Some(&self.test(attempt).raw),
            message: attempt.message.as_deref().map(Into::into),
            steps: attempt.steps.as_deref().map(Into::into),
            origin: attempt.origin.map(|run| &*self.runs[run].id),
        }
    }
}

impl Run {
    /// The product's name, or else its features.
    pub fn label(&self) -> String {
        let features = || format!("{{{}}}", crate::text::listed(&*self.header.product, 24));
        self.header.name.clone().unwrap_or_else(features)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = include_str!("../../../tests/fixtures/results-1.jsonl");

    fn read(lines: &[String], add: fn(&mut Index, &str) -> Result<(), String>) -> Option<String> {
        let mut index = Index::default();
        lines.iter().try_for_each(|line| add(&mut index, line)).ok()?;
        Some(format!("{:?}", (index.attempts, index.tests)))
    }

    #[test]
    fn the_quick_parser_gives_what_the_full_one_gives() {
        let lines = Vec::from_iter(FIXTURE.lines().skip(1).map(String::from));
        let quickly_parsed =
            Vec::from_iter(lines.iter().filter(|line| Record::parse_quickly(line).is_some()));
        assert!(
            quickly_parsed.iter().any(|line| line.contains("origin")) && read(&lines, Index::add).is_some()
        );
        let changes = [
            ("", ""),
            ("passed", "failed"),
            (r#""time":"#, r#""time":-"#),
            ("]}", r#"]},"message":"0123456789abcdef""#),
            ("]}", r#"]},"message":{}"#),
            ("]}", "]"),
            (r#""id":""#, r#""id":"é"#),
        ];
        for (line, (old, new)) in quickly_parsed.iter().flat_map(|line| changes.map(|change| (line, change)))
        {
            let more = [&lines[..], &[line.replace(old, new)]].concat();
            assert_eq!(read(&more, Index::add), read(&more, Index::parse), "{:?}", more.last());
        }
    }

    #[test]
    fn a_run_begins_once_and_before_all_that_names_it() {
        let lines = Vec::from_iter(FIXTURE.lines().skip(1).map(String::from));
        let reuse = lines.iter().position(|line| line.contains("origin")).unwrap();
        let origin = Record::parse_quickly(&lines[reuse]).unwrap().0.origin.unwrap();
        let orphan = [&lines[..reuse], &[lines[reuse].replace(origin, "0123456789abcdef")]].concat();
        for damaged in [&lines[1..], &[&lines[..], &lines[..1]].concat(), &orphan] {
            assert_eq!(read(damaged, Index::add), None);
        }
    }
}
