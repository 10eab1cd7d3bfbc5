//! JUnit XML: refam's results for a CI server, and other runners' results for refam.

use std::path::Path;

use hashbrown::HashMap;

use crate::formats::syntax::xml::{self, Node, Xml, elements, legible};
use crate::run::import::{Provenance, severity};
use crate::run::{Outcome, Reported, RunSummary, Tally, Verdict};
use crate::{Error, Result};

/// Starts the message of a test that did something else which the model allows. Most runners
/// know no such verdict, so generated tests fail with this.
const INCONCLUSIVE: &str = "inconclusive: ";

/// A verdict, and what the runner said.
type Finding = (Verdict, Option<String>);

impl RunSummary<'_> {
    /// The results as JUnit XML, with `name` and the product as the class of each test. Only a real pass is
    /// a pass: all that has no other element is `skipped`.
    pub fn junit_xml(&self, name: &str) -> String {
        let all = totals(self.outcomes());
        let mut xml =
            format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"refam\" {all}>\n");
        for (column, suite) in self.runs.iter().enumerate() {
            let class = format!(
                "{name}.{}",
                suite.product.name().map_or_else(|| suite.product.to_string(), String::from)
            );
            let (class, totals) = (legible(&class), totals(suite.outcomes.iter()));
            let skipped =
                suite.outcomes.iter().filter(|outcome| element(outcome.verdict) == Some("skipped")).count();
            xml +=
                &format!("  <testsuite name=\"{class}\" {totals} skipped=\"{skipped}\">\n    <properties>\n");
            let (product, simulated) =
                (serde_json::json!(suite.product).to_string(), suite.simulated.to_string());
            let properties = [("product", &*product), ("simulated", &simulated)];
            for (key, value) in properties.into_iter().chain(self.build.map(|build| ("build", build))) {
                xml += &format!("      {}\n", property(&format!("refam.{key}"), value));
            }
            let mut ids_by_test = HashMap::<_, Vec<_>>::new();
            for row in self.requirements.rows() {
                let name = format!("refam.requirement.{}", row.id);
                xml += &format!("      {}\n", property(&name, &row.account_on(column)));
                for (evidence, _) in row.results_on(column) {
                    ids_by_test.entry(&evidence.id).or_default().push(&*row.id);
                }
            }
            xml += "    </properties>\n";
            for outcome in &suite.outcomes {
                xml += &test_case(&class, outcome, ids_by_test.get(&outcome.id).map_or(&[], Vec::as_slice));
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}

fn totals<'a>(outcomes: impl Iterator<Item = &'a Outcome> + Clone) -> String {
    let Tally { failed, errors, .. } = outcomes.clone().map(|outcome| outcome.verdict).collect();
    let time: f64 = outcomes.clone().map(|outcome| outcome.duration.as_secs_f64()).sum();
    format!(
        "tests=\"{}\" failures=\"{failed}\" errors=\"{errors}\" time=\"{:.3}\"",
        outcomes.count(),
        time.abs()
    )
}

fn element(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Passed => None,
        Verdict::Failed => Some("failure"),
        Verdict::Error => Some("error"),
        Verdict::Inconclusive | Verdict::Reused | Verdict::NotRun => Some("skipped"),
    }
}

fn property(name: &str, value: &str) -> String {
    format!("<property name=\"{}\" value=\"{}\"/>", legible(name), legible(value))
}

fn test_case(class: &str, outcome: &Outcome, requirements: &[&str]) -> String {
    let (id, time) = (legible(&outcome.id), outcome.duration.as_secs_f64());
    let start = format!("    <testcase name=\"{id}\" classname=\"{class}\" time=\"{time:.3}\"");
    let mut content = String::new();
    if !requirements.is_empty() {
        let lines = requirements.iter().map(|id| format!("        {}\n", property("requirement", id)));
        content += &format!("      <properties>\n{}      </properties>\n", String::from_iter(lines));
    }
    if let Some(element) = element(outcome.verdict) {
        let details = outcome.details();
        let message =
            legible(&format!("{}: {}", outcome.verdict, details.lines().next().unwrap_or_default()));
        let body = Vec::from_iter(details.lines().map(legible)).join("\n");
        content += &format!("      <{element} message=\"{message}\">{body}</{element}>\n");
    }
    if content.is_empty() { start + "/>\n" } else { format!("{start}>\n{content}    </testcase>\n") }
}

/// Reads the test cases of a JUnit XML report. One is a pass only if nothing in it says otherwise.
///
/// # Errors
/// If the file cannot be read, or is no such report.
pub fn read_junit(path: impl AsRef<Path>) -> Result<Vec<Reported>> {
    let (name, text) = (path.as_ref().display().to_string(), xml::text_of_report(path.as_ref())?);
    let xml = Xml::parse(&name, &text)?;
    let root = xml.root();
    if !is_suite(&root) {
        return Err(Error::input(format!(
            "this is not JUnit XML: it starts with <{}>",
            root.tag_name().name()
        ))
        .with_help("have the runner write JUnit XML, which starts with <testsuites> or <testsuite>")
        .at(xml.place(root)));
    }
    let mut cases = Vec::new();
    for suite in root.descendants().filter(Node::is_element) {
        let provenance = provenance(suite);
        let reported = |node, name: &str, (verdict, message), is_of_whole_suite| Reported {
            class: Node::attribute(&node, "classname").unwrap_or_default().into(),
            name: name.into(),
            verdict,
            message,
            location: xml.place(node),
            is_of_whole_suite,
            provenance: provenance.clone(),
        };
        for case in elements(suite).filter(is_case) {
            cases.push(reported(case, xml.attribute(case, "name")?, verdict(case), false));
        }
        if let Some(found) = trouble_of_whole(suite) {
            cases.push(reported(suite, suite.attribute("name").unwrap_or("the report"), found, true));
        }
    }
    Ok(cases)
}

fn is_case(node: &Node) -> bool {
    node.tag_name().name() == "testcase"
}

fn is_suite(node: &Node) -> bool {
    matches!(node.tag_name().name(), "testsuites" | "testsuite")
}

/// The failure or error that a suite has outside its cases, or counts without showing it.
fn trouble_of_whole(suite: Node) -> Option<Finding> {
    if !is_suite(&suite) {
        return None;
    }
    let is_trouble = |node: &Node| matches!(node.tag_name().name(), "failure" | "error");
    let own = elements(suite).filter(is_trouble).filter_map(finding).max_by_key(|found| severity(found.0));
    let counts_trouble = |node: &Node| {
        let count = |key| node.attribute(key).and_then(|count| count.trim().parse::<u64>().ok());
        is_suite(node) && ["failures", "errors"].into_iter().filter_map(count).any(|count| count > 0)
    };
    let explains = |node: Node| {
        let has_gone_wrong = || matches!(verdict(node).0, Verdict::Failed | Verdict::Error);
        is_trouble(&node) || counts_trouble(&node) || is_case(&node) && has_gone_wrong()
    };
    if own.is_none() && counts_trouble(&suite) && !suite.descendants().skip(1).any(explains) {
        return Some((
            Verdict::Error,
            Some("the suite counts a failure or an error that it does not show".into()),
        ));
    }
    own
}

fn provenance(suite: Node) -> Provenance {
    let property = |name| {
        let lists = elements(suite).filter(|node| node.tag_name().name() == "properties");
        lists.flat_map(elements).find(|node| node.attribute("name") == Some(name))?.attribute("value")
    };
    Provenance {
        build: property("refam.build").map(String::from),
        product: property("refam.product").and_then(|list| serde_json::from_str(list).ok()),
        simulated: property("refam.simulated") == Some("true"),
    }
}

/// The worst that a case's elements and attributes say.
fn verdict(case: Node) -> Finding {
    let stated = ["status", "result"].into_iter().filter_map(|key| {
        let value = case.attribute(key)?;
        let verdict = match &*value.trim().to_lowercase() {
            "" | "run" | "completed" | "pass" | "passed" | "success" | "ok" => return None,
            "fail" | "failed" | "failure" => Verdict::Failed,
            "skip" | "skipped" | "notrun" | "disabled" | "suppressed" | "ignored" | "pending" => {
                Verdict::NotRun
            }
            _ => Verdict::Error,
        };
        Some((verdict, Some(format!("the report says {key}=\"{value}\""))))
    });
    let worst = stated.chain(elements(case).filter_map(finding)).max_by_key(|found| severity(found.0));
    worst.unwrap_or((Verdict::Passed, None))
}

fn finding(node: Node) -> Option<Finding> {
    const KEPT: usize = 2000;
    let (message, body) = (node.attribute("message").unwrap_or_default(), node.text().unwrap_or_default());
    // pytest puts a word before the message, and Rust the place of the panic on a line before it.
    let panic = body.trim_start().split_once(":\n").filter(|(head, _)| head.contains("panicked at"));
    let text = panic.map_or(message.strip_prefix("Failed: ").unwrap_or(message), |(_, text)| text);
    let text = if text.is_empty() { body.trim() } else { text };
    let inconclusive = without_exception_classes(text).strip_prefix(INCONCLUSIVE);
    let verdict = match &*node.tag_name().name().to_lowercase() {
        "properties" | "system-out" | "system-err" => return None,
        "failure" | "error" | "skipped" if inconclusive.is_some() => Verdict::Inconclusive,
        "failure" | "flakyfailure" | "rerunfailure" => Verdict::Failed,
        "error" | "flakyerror" | "rerunerror" => Verdict::Error,
        "skipped" => Verdict::NotRun,
        other => {
            return Some((Verdict::Error, Some(format!("the report has the unknown element <{other}>"))));
        }
    };
    let text: String = inconclusive.unwrap_or(text).chars().take(KEPT).collect();
    Some((verdict, Some(text).filter(|text| !text.is_empty())))
}

/// A message without what Gradle and others put before it, such as `java.lang.AssertionError: `.
fn without_exception_classes(mut message: &str) -> &str {
    let is_class = |name: &str| {
        let is_name = name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        is_name && (name.contains('.') || name.ends_with("Error") || name.ends_with("Exception"))
    };
    while let Some((_, rest)) = message.split_once(": ").filter(|(head, _)| is_class(head)) {
        message = rest;
    }
    message
}
