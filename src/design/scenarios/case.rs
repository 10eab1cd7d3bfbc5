//! T3: a test case, which joins a scenario with its combination and traces it to its requirement.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::design::activity::tokens::Event;
use crate::design::activity::{Activity, Datum, Kind, Node, answered};
use crate::design::requirements::Requirement;
use crate::distinct::Distinct;
use crate::features::{Expr, Set};
use crate::text::listed;

/// One test case: a path through a requirement, with the values and branches on it.
#[derive(Clone, Debug)]
pub struct Scenario<'a> {
    pub(crate) requirement: &'a Requirement,
    pub(crate) events: Vec<Event>,
    pub(super) id: String,
    pub(super) when: Arc<Expr>,
    /// The products in the scope that take it.
    pub(super) products: Set,
    pub(super) probability: f64,
    pub(super) cost: f64,
    pub(crate) contained_in: Option<usize>,
}

/// What a tester reads at one point of a scenario.
pub(crate) enum Entry<'a> {
    /// An action if it has an actor, and otherwise a verification.
    Step(&'a Node, Option<&'a Datum>),
    /// What must be so for the flow to take this way.
    Branch(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Success,
    Failure,
    /// It stops in a loop that has no way out.
    Endless,
}

/// The partition that one visit of an operational variable takes (NDT's figure 4).
#[derive(serde::Serialize)]
pub(crate) struct Quantum {
    pub variable: String,
    /// Which visit it is, from 1.
    pub instance: usize,
    pub partition: String,
}

/// An operational variable: a step with several exits, or the values of a data activity.
#[derive(serde::Serialize)]
pub(crate) struct Variable {
    pub name: String,
    pub partitions: Vec<String>,
    #[serde(skip)]
    key: (usize, bool),
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Endless => "endless",
        }
    }
}

impl std::fmt::Display for Quantum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let visit = if self.instance > 1 { format!(" (visit {})", self.instance) } else { String::new() };
        f.write_str(&answered(&format!("{}{visit}", self.variable), &self.partition))
    }
}

impl std::fmt::Display for Datum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let value = if self.value.is_empty() { "\"\"" } else { &self.value };
        write!(f, "{} = {value}{}", self.name, if self.valid { "" } else { " (invalid)" })
    }
}

/// A figure without the noise that binary fractions leave in it.
pub(crate) fn tidy(figure: f64) -> f64 {
    if figure.fract() == 0.0 { figure } else { format!("{figure:.11e}").parse().unwrap_or(figure) }
}

/// The variables of `activity`, by their node. No two have the same name.
pub(crate) fn variables(activity: &Activity) -> Vec<Variable> {
    let (mut variables, mut names) = (Vec::new(), Distinct::default());
    for (at, node) in activity.nodes.iter().enumerate() {
        let exits = node.decides().then(|| node.exits.iter().map(|&edge| activity.partition(edge)).collect());
        let values =
            (!node.marks.values.is_empty()).then(|| node.marks.values.iter().map(Datum::to_string).collect());
        for (is_data, partitions) in [(false, exits), (true, values)] {
            let Some(partitions) = partitions else { continue };
            variables.push(Variable { name: names.name(node.title()), partitions, key: (at, is_data) });
        }
    }
    variables
}

impl<'a> Scenario<'a> {
    /// An id that depends on the requirement, the steps and the branches, so it survives other changes.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The id of its requirement, or else the name.
    pub fn requirement(&self) -> &'a str {
        self.requirement.heading.key()
    }

    /// The text of each action and verification.
    pub fn steps(&self) -> impl Iterator<Item = &'a str> {
        self.actions().map(|(node, _)| node.text.as_str())
    }

    /// The products that can take it.
    pub fn when(&self) -> &Expr {
        &self.when
    }

    /// The product of the probabilities on it.
    pub fn probability(&self) -> f64 {
        tidy(self.probability)
    }

    /// The sum of the costs on it.
    pub fn cost(&self) -> f64 {
        tidy(self.cost)
    }

    /// Its probability times its cost.
    pub fn risk(&self) -> f64 {
        tidy(self.probability * self.cost)
    }

    /// The position of a listed scenario that has all of this one's steps, values and branches in
    /// the same order, in all of this one's products.
    pub fn contained_in(&self) -> Option<usize> {
        self.contained_in
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = (&'a Node, Option<usize>)> {
        let nodes = &self.requirement.activity.nodes;
        self.events.iter().filter_map(|event| match *event {
            Event::Node(node, value) if nodes[node].kind == Kind::Action => Some((&nodes[node], value)),
            _ => None,
        })
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        self.events.iter().filter_map(|&event| self.entry(event))
    }

    fn entry(&self, event: Event) -> Option<Entry<'a>> {
        let Activity { nodes, edges } = &self.requirement.activity;
        match event {
            Event::Node(node, value) if nodes[node].kind == Kind::Action => {
                Some(Entry::Step(&nodes[node], value.map(|at| &nodes[node].marks.values[at])))
            }
            Event::Edge(edge) if !edges[edge].label.is_empty() => {
                let source = &nodes[edges[edge].source];
                let question = if source.kind == Kind::Action { "" } else { &source.text };
                Some(Entry::Branch(answered(question, &edges[edge].label)))
            }
            _ => None,
        }
    }

    /// What sets it apart: its branches and values.
    pub(crate) fn name(&self) -> String {
        let activity @ Activity { nodes, edges } = &self.requirement.activity;
        let marks = self.events.iter().filter_map(|&event| match (self.entry(event), event) {
            (Some(Entry::Step(_, datum)), _) => datum.map(Datum::to_string),
            (Some(Entry::Branch(text)), _) => Some(text),
            (None, Event::Edge(edge)) => {
                let is_choice =
                    nodes[edges[edge].source].decides() && !nodes[edges[edge].target].text.is_empty();
                is_choice.then(|| activity.partition(edge))
            }
            (None, _) => None,
        });
        Some(listed(marks, 4)).filter(|name| !name.is_empty()).unwrap_or("Main flow".into())
    }

    pub(crate) fn outcome(&self) -> Outcome {
        match self.events.last() {
            Some(Event::Cut(_)) => Outcome::Endless,
            Some(&Event::Node(node, _)) if self.requirement.activity.nodes[node].kind == Kind::Failure => {
                Outcome::Failure
            }
            _ => Outcome::Success,
        }
    }

    /// What must hold after it.
    pub(crate) fn postconditions(&self) -> &'a [String] {
        match self.outcome() {
            Outcome::Success => &self.requirement.heading.postconditions,
            Outcome::Failure => &self.requirement.heading.failure_conditions,
            Outcome::Endless => &[],
        }
    }

    /// The requirement's actors, and any others that perform a step.
    pub(crate) fn actors(&self) -> Vec<&'a str> {
        let mut actors: Vec<_> = self.requirement.heading.actors.iter().map(String::as_str).collect();
        for actor in self.actions().filter_map(|(node, _)| node.marks.actor.as_deref()) {
            let is_known =
                actors.iter().any(|known| known.split(" (").next() == Some(actor) || *known == actor);
            if !is_known {
                actors.push(actor);
            }
        }
        actors
    }

    /// The numbers and keys of the other requirements whose steps it takes.
    pub(crate) fn included(&self) -> impl Iterator<Item = &'a (u32, String)> {
        let all = &self.requirement.includes;
        let place =
            |(node, _): (&Node, _)| all.binary_search_by_key(&node.origin.0, |(number, _)| *number).ok();
        BTreeSet::from_iter(self.actions().filter_map(place)).into_iter().map(|at| &all[at])
    }

    /// The keys of all the requirements that it tests, its own first.
    pub(crate) fn traced(&self) -> Vec<&'a str> {
        [self.requirement()].into_iter().chain(self.included().map(|(_, key)| key.as_str())).collect()
    }

    /// Its combination, given the [`variables`] of its requirement.
    pub(crate) fn combination(&self, variables: &[Variable]) -> Vec<Quantum> {
        let (activity, mut visits) = (&self.requirement.activity, HashMap::<usize, usize>::new());
        let quantum = |event: &Event| {
            let (key, partition) = match *event {
                Event::Node(node, value) => ((node, true), value?),
                Event::Edge(edge) => {
                    let node = activity.edges[edge].source;
                    ((node, false), activity.nodes[node].exits.iter().position(|&exit| exit == edge)?)
                }
                Event::Stop | Event::Cut(_) => return None,
            };
            let at = variables.binary_search_by_key(&key, |variable| variable.key).ok()?;
            let instance = visits.entry(at).or_default();
            *instance += 1;
            let Variable { name, partitions, .. } = &variables[at];
            Some(Quantum {
                variable: name.clone(),
                instance: *instance,
                partition: partitions[partition].clone(),
            })
        };
        self.events.iter().filter_map(quantum).collect()
    }
}
