//! Activities: the steps of one requirement and the order in which they run (NDT's figure 2).
//!
//! Readers draw the graph, and [`Activity::settle`] turns its marks into guards and probabilities.
//! What it then does is defined once, in [`tokens`], for scenarios and for models alike.

mod description;
mod marks;
mod settle;
pub(crate) mod shape;
pub(crate) mod tokens;

pub(crate) use description::{FlowMarks, Flows};
pub(crate) use marks::{Class, Datum, Marks, boundary_values};

use super::Guard;
use crate::Location;

/// Every activity starts at its first node.
pub(crate) const START: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A step that a tester performs or verifies.
    Action,
    /// A start, a decision or a merge: the flow passes, and takes one exit.
    Junction,
    /// A junction whose exit the product alone decides, so it is no variable and has no probability.
    Variation,
    /// A fork, a join or both: it waits for the flows that can still come, and takes all exits.
    Bar,
    /// The end of one flow. Others go on.
    FlowEnd,
    /// The end of all flows.
    End,
    /// The end of all flows, and of any requirement that includes this one.
    Failure,
}

/// Which element of which requirement something is a copy of.
pub(crate) type Origin = (u32, u32);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    /// What an action does, or what a decision asks.
    pub text: String,
    /// What tables call a node that has no text.
    pub name: String,
    pub lane: Option<String>,
    pub marks: Marks,
    /// The probability of each of its values.
    pub shares: Vec<f64>,
    pub exits: Vec<usize>,
    pub origin: Origin,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub source: usize,
    pub target: usize,
    pub label: String,
    pub guard: Guard,
    pub marks: Marks,
    /// Its probability, given or not.
    pub share: f64,
    pub origin: Origin,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Activity {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// A decision's question and one of its answers, as one phrase.
pub(crate) fn answered(question: &str, answer: &str) -> String {
    let separator = if question.is_empty() {
        ""
    } else if question.ends_with(['?', ':']) {
        " "
    } else {
        ": "
    };
    [question, separator, answer].concat()
}

impl Node {
    pub fn title(&self) -> String {
        [&self.text, &self.name]
            .into_iter()
            .find(|text| !text.is_empty())
            .cloned()
            .unwrap_or_else(|| format!("decision on line {}", self.location.line().unwrap_or_default()))
    }

    /// Whether the flow picks one of several exits here, which makes it an operational variable.
    pub fn decides(&self) -> bool {
        self.exits.len() > 1 && matches!(self.kind, Kind::Action | Kind::Junction)
    }

    pub fn is_end(&self) -> bool {
        matches!(self.kind, Kind::FlowEnd | Kind::End | Kind::Failure)
    }

    /// The action as a model spells it, with the value that is entered.
    pub fn label(&self, value: Option<usize>) -> String {
        match value.map(|at| &self.marks.values[at]) {
            Some(datum) => format!("{}({}={})", self.text, datum.name, datum.value),
            None => self.text.clone(),
        }
    }
}

impl Activity {
    pub fn new(location: &Location) -> Self {
        let mut activity = Self { nodes: Vec::new(), edges: Vec::new() };
        activity.add(Kind::Junction, "", location);
        activity.nodes[START].name = "start".into();
        activity
    }

    pub fn add(&mut self, kind: Kind, text: &str, location: &Location) -> usize {
        self.nodes.push(Node {
            kind,
            text: text.into(),
            name: String::new(),
            lane: None,
            marks: Marks::default(),
            shares: Vec::new(),
            exits: Vec::new(),
            origin: Origin::default(),
            location: location.clone(),
        });
        self.nodes.len() - 1
    }

    /// Adds an edge with no label, written where its target is.
    pub fn link(&mut self, source: usize, target: usize) -> &mut Edge {
        let at = self.edges.len();
        self.nodes[source].exits.push(at);
        self.edges.push(Edge {
            source,
            target,
            label: String::new(),
            guard: Guard::default(),
            marks: Marks::default(),
            share: 1.0,
            origin: Origin::default(),
            location: self.nodes[target].location.clone(),
        });
        &mut self.edges[at]
    }

    /// Adds a node without text after `source`.
    pub fn append(&mut self, source: usize, kind: Kind) -> usize {
        let node = self.add(kind, "", &self.nodes[source].location.clone());
        self.link(source, node);
        node
    }

    /// Moves the exits of `node` to a new node, so that more can be put between the two.
    pub fn detach_exits(&mut self, node: usize) -> usize {
        let after = self.add(Kind::Junction, "", &self.nodes[node].location.clone());
        self.nodes[after].name = self.nodes[node].title();
        self.nodes[after].exits = std::mem::take(&mut self.nodes[node].exits);
        self.nodes[after].exits.iter().for_each(|&edge| self.edges[edge].source = after);
        after
    }

    /// For each node, the edges that lead to it.
    pub fn entries(&self) -> Vec<Vec<usize>> {
        let mut entries = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().enumerate().for_each(|(at, edge)| entries[edge.target].push(at));
        entries
    }

    pub fn actions(&self) -> usize {
        self.nodes.iter().filter(|node| node.kind == Kind::Action).count()
    }

    /// What the flow's choice of `edge` is called.
    pub fn partition(&self, edge: usize) -> String {
        let (edge, target) = (&self.edges[edge], &self.nodes[self.edges[edge].target]);
        match &edge.label {
            label if !label.is_empty() => label.clone(),
            _ if !target.text.is_empty() => format!("to {}", target.text),
            _ if target.is_end() => "to the end".into(),
            _ => "otherwise".into(),
        }
    }
}
