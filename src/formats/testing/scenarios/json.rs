//! Scenarios as JSON. Each is written as it is visited, so a large plan is never held twice.

use serde::{Serialize, Serializer};

use super::{Trace, container, traces};
use crate::answer::Lazy;
use crate::design::scenarios::{Entry, Quantum, Scenario, Scenarios, Variable, variables};
use crate::formats::syntax::json::laid_out_answer;

#[derive(Serialize)]
struct Keys<S, R> {
    scenarios: S,
    requirements: R,
    path_count: Option<String>,
    total_risk: Option<f64>,
    covered_risk: Option<f64>,
}

#[derive(Serialize)]
struct Case<'a> {
    id: &'a str,
    name: String,
    requirements: Vec<&'a str>,
    subsystem: &'a [String],
    steps: Vec<&'a str>,
    when: String,
    risk: f64,
    probability: f64,
    cost: f64,
    actors: Vec<&'a str>,
    priority: Option<&'a str>,
    preconditions: &'a [String],
    postconditions: &'a [String],
    outcome: &'static str,
    contained_in: Option<&'a str>,
    combination: Vec<Quantum>,
    script: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    kind: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value<'a>>,
}

#[derive(Serialize)]
struct Value<'a> {
    name: &'a str,
    value: &'a str,
    valid: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    name: &'a str,
    subsystem: &'a [String],
    source: String,
    variables: &'a [Variable],
    scenarios: Vec<&'a str>,
    tested_within: Vec<&'a str>,
}

fn line(entry: Entry<'_>) -> Line<'_> {
    let (actor, datum) = if let Entry::Step(node, datum) = entry {
        (node.marks.actor.as_deref(), datum)
    } else {
        (None, None)
    };
    let data = datum.map(|datum| Value { name: &datum.name, value: &datum.value, valid: datum.valid });
    Line { kind: entry.kind(), text: entry.text().into(), actor, data }
}

fn case<'a>(scenarios: &'a Scenarios, case: &'a Scenario, variables: &[Variable]) -> Case<'a> {
    let heading = &case.requirement.heading;
    Case {
        id: case.id(),
        name: case.name(),
        requirements: case.traced(),
        subsystem: &heading.package,
        steps: case.steps().collect(),
        when: case.when().to_string(),
        risk: case.risk(),
        probability: case.probability(),
        cost: case.cost(),
        actors: case.actors(),
        priority: heading.priority.as_deref(),
        preconditions: &heading.preconditions,
        postconditions: case.postconditions(),
        outcome: case.outcome().name(),
        contained_in: container(scenarios, case),
        combination: case.combination(variables),
        script: case.entries().map(line).collect(),
    }
}

fn row<'a>(trace: &'a Trace, variables: &'a [Variable]) -> Row<'a> {
    let heading = &trace.requirement.heading;
    let [scenarios, tested_within] =
        [&trace.own, &trace.including].map(|cases| cases.iter().map(|case| case.id()).collect());
    let source = heading.location.to_string();
    Row {
        id: heading.key(),
        name: &heading.name,
        subsystem: &heading.package,
        source,
        variables,
        scenarios,
        tested_within,
    }
}

impl Serialize for Scenarios<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let all = self.requirements.all.iter();
        let known: hashbrown::HashMap<_, _> =
            all.map(|requirement| (requirement.number, variables(&requirement.activity))).collect();
        let traces = traces(self);
        let keys = Keys {
            scenarios: Lazy(|| {
                self.cases().iter().map(|own| case(self, own, &known[&own.requirement.number]))
            }),
            requirements: Lazy(|| traces.iter().map(|trace| row(trace, &known[&trace.requirement.number]))),
            path_count: self.path_count().map(ToString::to_string),
            total_risk: self.total_risk(),
            covered_risk: self.covered_risk(),
        };
        keys.serialize(serializer)
    }
}

impl Scenarios<'_> {
    /// The JSON document, with these `warnings`.
    pub fn to_json(&self, warnings: &[String]) -> String {
        laid_out_answer(self, warnings, 3)
    }
}
