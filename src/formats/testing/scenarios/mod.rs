//! Scenarios in the forms that testers use.

mod agape;
mod gherkin;
mod json;
mod markdown;
mod tables;
mod text;

use std::fmt;

use hashbrown::HashMap;

use crate::design::requirements::Requirement;
use crate::design::scenarios::{Entry, Outcome, Scenario, Scenarios, Variable};
use crate::features::Expr;
use crate::text::{counted, grouped};
use crate::{Location, Result, Setting, Warning};

/// A form in which [`Scenarios`] are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScenarioFormat {
    /// For the terminal
    Text,
    /// A test plan with its variables and its traceability matrix
    Markdown,
    /// One row for each step, safe to open in a spreadsheet
    Csv,
    /// The traceability matrix as CSV: one row for each requirement and test
    Matrix,
    /// A feature file
    Gherkin,
    /// One JSON document
    Json,
    /// A refam suite for the same requirements as a model
    Suite,
    /// AGAPE's XML
    Agape,
}

impl ScenarioFormat {
    /// `scenarios` in this form.
    ///
    /// # Errors
    /// If the form cannot hold a text, as XML cannot hold control characters.
    pub fn write(self, scenarios: &Scenarios) -> Result<String> {
        Ok(match self {
            Self::Text => text::write(scenarios),
            Self::Markdown => markdown::write(scenarios),
            Self::Csv => tables::steps(scenarios),
            Self::Matrix => tables::matrix(scenarios),
            Self::Gherkin => gherkin::write(scenarios),
            Self::Json => {
                let warnings = scenarios.requirements.warnings().iter().chain(scenarios.warnings());
                scenarios.to_json(&Vec::from_iter(warnings.map(Warning::to_string)))
            }
            Self::Suite => scenarios.suite()?.to_json(),
            Self::Agape => agape::write(scenarios)?,
        })
    }
}

impl Scenarios<'_> {
    /// The line that says how many scenarios there are, and what share of the risk they have.
    pub fn summary(&self) -> String {
        let (listed, requirements) = (self.cases().len(), self.requirements.all.len());
        let mut line = match self.path_count().filter(|all| **all != listed.into()) {
            Some(all) => format!("{} of {}", grouped(listed), counted(all, "scenario")),
            None => counted(listed, "scenario"),
        };
        if requirements > 1 {
            line += &format!(" from {}", counted(requirements, "requirement"));
        }
        let is_part = self.path_count() != Some(&listed.into());
        match (self.covered_risk(), self.total_risk()) {
            (Some(share), Some(all)) if is_part || self.is_ranked => {
                // Rounding must not make a part look like the whole.
                let percent = if share < 1.0 { (share * 100.0).min(99.99) } else { 100.0 };
                line += &format!(", with {}% of the total risk of {}", figure(percent), figure(all));
            }
            (None, Some(_)) if self.is_ranked => line += "; none has a risk, so they are in diagram order",
            (_, None) if self.is_ranked => line += "; the total risk is too costly to add up",
            _ => {}
        }
        match self.cases().iter().filter(|case| case.contained_in().is_some()).count() {
            0 => line,
            contained => format!("{line}; {} contained in another", grouped(contained)),
        }
    }

    /// The warning for one who saves the scenarios as a suite, if no one model has them all.
    pub fn suite_warning(&self) -> Option<Warning> {
        let requirements = self.requirements;
        let note = format!(
            "each diagram here is a model of its own; for a suite that fits one, pick it with {}",
            Setting::Diagram
        );
        (!requirements.is_one_model)
            .then(|| Warning::new(note).at(Location::whole(requirements.name.as_str())))
    }
}

impl fmt::Display for Scenarios<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::write(self))
    }
}

/// A figure for people, with four digits.
fn figure(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A requirement, its own cases, and the cases that take its steps as part of another's.
struct Trace<'s, 'a> {
    requirement: &'a Requirement,
    own: Vec<&'s Scenario<'a>>,
    including: Vec<&'s Scenario<'a>>,
}

/// The traceability matrix, with the requirements of one subsystem together.
fn traces<'s, 'a>(scenarios: &'s Scenarios<'a>) -> Vec<Trace<'s, 'a>> {
    let mut all: Vec<_> = scenarios.requirements.all.iter().collect();
    let mut firsts = HashMap::new();
    all.sort_by_cached_key(|requirement| {
        let package = &requirement.heading.package;
        let rank = |length| {
            let next = firsts.len();
            *firsts.entry(&package[..length]).or_insert(next)
        };
        (1..=package.len()).map(rank).collect::<Vec<_>>()
    });
    let places: HashMap<_, _> =
        all.iter().enumerate().map(|(at, requirement)| (requirement.number, at)).collect();
    let mut traces: Vec<_> = all
        .into_iter()
        .map(|requirement| Trace { requirement, own: Vec::new(), including: Vec::new() })
        .collect();
    for case in scenarios.cases() {
        traces[places[&case.requirement.number]].own.push(case);
        case.included()
            .filter_map(|(number, _)| places.get(number))
            .for_each(|&at| traces[at].including.push(case));
    }
    traces
}

/// A requirement's id, if it has one, and its name.
fn title(requirement: &Requirement) -> String {
    let heading = &requirement.heading;
    heading.id.as_ref().map_or(heading.name.clone(), |id| format!("{id} {}", heading.name))
}

/// The condition of `case`, unless all products meet it.
fn condition(case: &Scenario) -> Option<String> {
    (*case.when() != Expr::True).then(|| case.when().to_string())
}

fn container<'s>(scenarios: &'s Scenarios, case: &Scenario) -> Option<&'s str> {
    case.contained_in().map(|at| scenarios.cases()[at].id())
}

/// The headings of [`step_rows`].
const STEP: [&str; 5] = ["step", "kind", "actor", "text", "data"];

fn step_rows(case: &Scenario) -> impl Iterator<Item = [String; 5]> {
    case.entries().zip(1_usize..).map(|(entry, number)| {
        let (actor, datum) = (entry.actor().unwrap_or_default(), entry.datum().unwrap_or_default());
        [number.to_string(), entry.kind().into(), actor.into(), entry.text().into(), datum]
    })
}

fn combination(case: &Scenario, variables: &[Variable]) -> String {
    Vec::from_iter(case.combination(variables).iter().map(ToString::to_string)).join("; ")
}

/// How `case` ends, unless it succeeds.
fn ending(case: &Scenario) -> Option<&'static str> {
    match case.outcome() {
        Outcome::Success => None,
        Outcome::Failure => Some("the use case fails"),
        Outcome::Endless => Some("the loop goes on for ever"),
    }
}

impl Entry<'_> {
    fn kind(&self) -> &'static str {
        match self {
            Self::Step(node, _) if node.marks.actor.is_some() => "action",
            Self::Step(..) => "verification",
            Self::Branch(_) => "branch",
        }
    }

    fn actor(&self) -> Option<&str> {
        if let Self::Step(node, _) = self { node.marks.actor.as_deref() } else { None }
    }

    fn text(&self) -> &str {
        match self {
            Self::Step(node, _) => &node.text,
            Self::Branch(text) => text,
        }
    }

    fn datum(&self) -> Option<String> {
        if let Self::Step(_, datum) = self { datum.map(ToString::to_string) } else { None }
    }

    /// The text with its value, and with its actor unless it names them already.
    fn sentence(&self) -> String {
        let actor = self.actor().filter(|actor| !self.text().to_lowercase().contains(&actor.to_lowercase()));
        let actor = actor.map(|actor| format!("{actor}: ")).unwrap_or_default();
        format!(
            "{actor}{}{}",
            self.text(),
            self.datum().map(|datum| format!(", with {datum}")).unwrap_or_default()
        )
    }
}
