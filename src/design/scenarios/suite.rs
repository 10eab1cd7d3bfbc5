//! Scenarios as a suite, also in place of an earlier one that the user has added to.

use hashbrown::{HashMap, HashSet};

use super::Scenarios;
use crate::Result;
use crate::design::usecase::Heading;
use crate::features::Expr;
use crate::suite::{Ending, Step, Suite, Test};

const PRIORITY: &str = "priority:";

fn name_prefix(heading: &Heading) -> String {
    format!("{}: ", heading.name)
}

fn priority_tag(heading: &Heading) -> Option<String> {
    heading.priority.as_ref().map(|priority| format!("{PRIORITY}{priority}"))
}

impl Scenarios<'_> {
    /// The scenarios as tests of the model that the same requirements are. A suite knows no
    /// branches, so scenarios with the same steps are one test.
    ///
    /// # Errors
    /// If two different tests get the same id.
    pub fn suite(&self) -> Result<Suite> {
        let (mut tests, mut known, mut ids) = (Vec::<Test>::new(), HashMap::new(), HashSet::new());
        for case in &self.cases {
            let labels: Vec<_> = case
                .actions()
                .map(|(node, value)| node.label(value))
                .filter(|label| label != "tau")
                .collect();
            let at = *known.entry(labels).or_insert_with_key(|labels| {
                let mut test = Test::new(labels.iter().map(|label| Step::new(label)), Ending::Open);
                if !ids.insert(test.id.clone()) {
                    test.id = format!("{}-{}", test.id, tests.len()).into();
                }
                test.name = Some(name_prefix(&case.requirement.heading) + &case.name());
                test.tags.extend(priority_tag(&case.requirement.heading));
                test.when = Some(case.when().clone());
                tests.push(test);
                tests.len() - 1
            });
            let test = &mut tests[at];
            test.when = test.when.take().map(|when| {
                if when == *case.when || when == Expr::True { when } else { when | case.when().clone() }
            });
            for key in case.traced() {
                if test.inherited.insert(key.into(), Expr::True).is_none() {
                    test.requirements.push(key.into());
                }
            }
        }
        Suite::new(tests)
    }

    /// As [`Scenarios::suite`], in place of `old`. A test that stays keeps its id and the user's keys.
    /// One that the user wrote or annotated always stays, unless `prune` asks for just the scenarios.
    ///
    /// # Errors
    /// As [`Scenarios::suite`].
    pub fn updating(&self, old: &Suite, prune: bool) -> Result<Suite> {
        let fresh = self.suite()?;
        let by_content: HashMap<_, _> = fresh.tests().iter().map(|test| (test.digest(), test)).collect();
        let headings = self.requirements.all.iter().map(|requirement| &requirement.heading);
        let headings = headings.map(|heading| (heading.key(), heading)).collect();
        let mut tests = Vec::new();
        for test in old.tests() {
            match by_content.get(&test.digest()) {
                Some(scenario) => tests.push(refreshed(test, scenario)),
                None if prune || is_as_generated(test, &headings) => {}
                None => {
                    let mut kept = test.clone();
                    kept.inherit([]);
                    tests.push(kept);
                }
            }
        }
        let contents: HashSet<_> = tests.iter().map(Test::digest).collect();
        let ids: HashSet<_> = tests.iter().map(|test| test.id.clone()).collect();
        for test in fresh.tests().iter().filter(|test| !contents.contains(&test.digest())) {
            tests.push(test.clone().avoiding(&ids));
        }
        Suite::new(tests)
    }
}

/// The `old` test, with what the requirements now say about its `scenario`.
fn refreshed(old: &Test, scenario: &Test) -> Test {
    let mut test = Test { when: scenario.when.clone(), ..old.clone() };
    test.name = test.name.or(scenario.name.clone());
    for tag in scenario.tags.iter().filter(|tag| !old.tags.contains(tag)) {
        test.tags.retain(|own| !own.starts_with(PRIORITY));
        test.tags.push(tag.clone());
    }
    test.inherit(scenario.requirements.iter().map(|key| (key.clone(), Expr::True)));
    test
}

/// Whether `test` has nothing but what a scenario of one of these requirements gets.
fn is_as_generated(test: &Test, headings: &HashMap<&str, &Heading>) -> bool {
    let is_named_after =
        |own: &&Heading| test.name.as_ref().is_some_and(|name| name.starts_with(&name_prefix(own)));
    let by_key = test.requirements.first().and_then(|key| headings.get(key.as_str()).copied());
    // Its requirement may have got another id since.
    let by_name = || headings.values().copied().filter(is_named_after).min_by_key(|own| own.key());
    let Some(own) = by_key.filter(is_named_after).or_else(by_name) else { return false };
    // A suite of the first release does not say which ids are inherited.
    let is_inherited = |key: &String| test.inherited.is_empty() && headings.contains_key(key.as_str());
    test.has_derived_id()
        && test.is_reusable()
        && test.only_when.is_none()
        && test.tags.iter().all(|tag| Some(tag) == priority_tag(own).as_ref())
        && test.own_requirements().all(is_inherited)
}
