//! Each requirement with its properties and its tests, and their results if the page has any.
//!
//! It is a list and no table, so that it can be read on a narrow screen however many products there are.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::html::{Section, Tone, answer, code, note};
use super::{Report, Results, properties};
use crate::run::{Decision, RequirementMatrix, RequirementRow, RequirementStatus, Verdict};
use crate::suite::{RequirementCoverage, Suite, Tested, Traceability};
use crate::text::{counted, grouped};
use crate::verify::PropertyVerdict;
use crate::{Result, Setting};

/// How many tests, and how many gaps, are listed for one requirement.
const MOST_LINES: usize = 50;
/// With more requirements than this, those that are in order are folded.
const MOST_UNFOLDED: usize = 12;

const FAILS_ON_THE_MODEL: &str = "fails on the model";

impl Report<'_> {
    /// `None` if neither the model nor the suite names a requirement, or the page has no suite, results or properties for one.
    pub(super) fn requirements_section(&self, decision: Option<&Decision>) -> Result<Option<Section>> {
        let matrix = match (self.suite, self.results) {
            (Some(suite), Some(Results { store, build, simulated })) => {
                let traceability = Traceability::new(self.model, suite, &self.limits)?;
                match decision {
                    _ if traceability.is_empty() && self.properties_by_id().is_empty() => return Ok(None),
                    Some(decision) => decision.requirements(&traceability),
                    None => {
                        let listed = self.scope.products().unwrap_or_default();
                        store.requirements(&traceability, build, simulated, listed)?
                    }
                }
            }
            // Results may have been stored without requirements, and the rest of the page is still wanted.
            (None, Some(Results { store, build, simulated })) => {
                store.recorded_requirements(build, simulated).unwrap_or_default()
            }
            (_, None) => RequirementMatrix::default(),
        };
        match (self.results.filter(|_| !matrix.rows().is_empty()), self.suite) {
            (Some(results), _) => Ok(Some(with_results(&matrix, results))),
            (None, Some(suite)) => self.without_results(suite),
            (None, None) => Ok(self.with_properties_only()),
        }
    }

    /// The verdicts on the properties that state each requirement.
    fn properties_by_id(&self) -> BTreeMap<&str, Vec<&PropertyVerdict>> {
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for verdict in self.verification.iter().flat_map(|verification| &verification.properties) {
            for id in &verdict.property.requirements {
                by_id.entry(id.as_str()).or_default().push(verdict);
            }
        }
        by_id
    }

    fn with_properties_only(&self) -> Option<Section> {
        let by_id = self.properties_by_id();
        let verdicts = Vec::from_iter(by_id.values().map(|own| joint_verdict(own)));
        let tone = match joint_verdict(&Vec::from_iter(by_id.values().flatten().copied())) {
            Some(true) => Tone::Neutral,
            holds => properties::tone_of(holds),
        };
        let holding = grouped(verdicts.iter().filter(|&&holds| holds == Some(true)).count());
        let total = counted(by_id.len(), "requirement");
        let body = html! {
            (answer(tone, &format!("The model satisfies {holding} of the {total} that properties state.")))
            @for (id, own) in &by_id { (property_entry(id, own, by_id.len())) }
        };
        let figure = format!("{holding} of {}", grouped(by_id.len()));
        (!by_id.is_empty())
            .then(|| section(tone, figure, "hold on the model; no test has a result".into(), body))
    }

    fn without_results(&self, suite: &Suite) -> Result<Option<Section>> {
        let all = match self.coverage {
            Some((coverage, _)) => coverage.requirements.clone(),
            None => suite.requirement_coverage(
                self.model,
                &self.scope,
                self.scope.products().is_some(),
                &self.limits,
            )?,
        };
        let (covered, total) = RequirementCoverage::count(&all);
        let mut by_id = self.properties_by_id();
        let tone = match joint_verdict(&Vec::from_iter(by_id.values().flatten().copied())) {
            Some(false) => Tone::Bad,
            Some(true) if covered == total => Tone::Neutral,
            _ => Tone::Doubtful,
        };
        if all.is_empty() {
            return Ok(self.with_properties_only());
        }
        let body = html! {
            (answer(tone, &format!("The suite covers {} of {}.", grouped(covered), counted(total, "requirement"))))
            (note(&format!("None is verified by that alone: {} adds what came of the tests.", Setting::Results)))
            @for requirement in &all {
                (coverage_entry(requirement, &by_id.remove(&*requirement.id).unwrap_or_default(), all.len()))
            }
            @for (id, own) in &by_id { (property_entry(id, own, all.len())) }
        };
        let figure = format!("{} of {}", grouped(covered), grouped(total));
        Ok(Some(section(tone, figure, "are covered; no test has a result".into(), body)))
    }
}

fn section(tone: Tone, figure: String, detail: String, body: Markup) -> Section {
    Section { id: "requirements", title: "Requirements", tone, figure, detail, body }
}

fn with_results(matrix: &RequirementMatrix, Results { build, simulated, .. }: Results) -> Section {
    let rows = matrix.rows();
    let worst = rows.iter().map(RequirementRow::status).min();
    let tone = worst.map_or(Tone::Neutral, |status| tone_of(status, simulated));
    let summary = matrix.summary() + if simulated { ", simulated" } else { "" };
    let body = html! {
        (answer(tone, &format!("Build {build}, on {}: {summary}.", counted(matrix.products().len(), "product"))))
        @for row in rows { (result_entry(matrix, row, simulated)) }
    };
    let passed = rows.iter().filter(|row| row.status() >= RequirementStatus::Reused).count();
    section(tone, format!("{} of {} passed", grouped(passed), grouped(rows.len())), summary, body)
}

/// Only real passes on every product are shown as good.
fn tone_of(status: RequirementStatus, simulated: bool) -> Tone {
    match status {
        RequirementStatus::Failed | RequirementStatus::Error => Tone::Bad,
        RequirementStatus::Passed if !simulated => Tone::Good,
        RequirementStatus::Passed | RequirementStatus::Reused => Tone::Neutral,
        _ => Tone::Doubtful,
    }
}

fn result_entry(matrix: &RequirementMatrix, row: &RequirementRow, simulated: bool) -> Markup {
    let status = row.status();
    let tests = row.worst_first().into_iter().map(|evidence| {
        let words = matrix.results_in_words(evidence);
        html! { (code(&evidence.title())) " " @if evidence.verdict() == Verdict::Failed { b { (words) } } @else { (words) } }
    });
    let gaps = row.untested.iter().map(|gap| html! { (matrix.gap_in_words(gap)) " " (code(&gap.item)) });
    let is_open = status < RequirementStatus::Reused || matrix.rows().len() <= MOST_UNFOLDED;
    entry(
        &row.id,
        &status.to_string(),
        tone_of(status, simulated),
        is_open,
        html! { (lines(tests)) (lines(gaps)) },
    )
}

/// Whether all these properties hold. `None` if none fails, and one has no verdict.
fn joint_verdict(verdicts: &[&PropertyVerdict]) -> Option<bool> {
    let has = |holds| verdicts.iter().any(|verdict| verdict.holds == holds);
    if has(Some(false)) { Some(false) } else { (!has(None)).then_some(true) }
}

fn property_lines(verdicts: &[&PropertyVerdict]) -> Markup {
    lines(
        verdicts
            .iter()
            .map(|it| html! { (code(&format!("property {}", it.property.name))) " " (it.summary()) }),
    )
}

/// For a requirement of which only properties speak.
fn property_entry(id: &str, verdicts: &[&PropertyVerdict], count: usize) -> Markup {
    let (status, tone) = match joint_verdict(verdicts) {
        Some(true) => ("holds on the model", Tone::Neutral),
        Some(false) => (FAILS_ON_THE_MODEL, Tone::Bad),
        None => ("no verdict", Tone::Doubtful),
    };
    entry(id, status, tone, tone != Tone::Neutral || count <= MOST_UNFOLDED, property_lines(verdicts))
}

fn coverage_entry(requirement: &RequirementCoverage, verdicts: &[&PropertyVerdict], count: usize) -> Markup {
    let is_lacking = matches!(requirement.status, Tested::Partial | Tested::Untested);
    let tests = requirement
        .tests
        .iter()
        .map(|test| html! { (code(&test.id)) " in " (requirement.products_of(test)) });
    let gaps = requirement.gaps().into_iter().map(|gap| code(&gap));
    let (status, tone) = match joint_verdict(verdicts) {
        Some(false) => (FAILS_ON_THE_MODEL.into(), Tone::Bad),
        Some(true) if !is_lacking => (requirement.status.to_string(), Tone::Neutral),
        _ => (requirement.status.to_string(), Tone::Doubtful),
    };
    let is_open = tone != Tone::Neutral || count <= MOST_UNFOLDED;
    entry(
        &requirement.id,
        &status,
        tone,
        is_open,
        html! { (property_lines(verdicts)) (lines(tests)) (lines(gaps)) },
    )
}

fn entry(id: &str, status: &str, tone: Tone, is_open: bool, content: Markup) -> Markup {
    html! {
        details.requirement open[is_open] {
            summary { (id) " " span class={ "chip status " (tone.class()) } { (status) } }
            ul { (content) }
        }
    }
}

fn lines(all: impl ExactSizeIterator<Item = Markup>) -> Markup {
    let more = all.len().saturating_sub(MOST_LINES);
    html! {
        @for line in all.take(MOST_LINES) { li { (line) } }
        @if more > 0 { li { "and " (grouped(more)) " more" } }
    }
}
