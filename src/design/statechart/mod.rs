//! State diagrams as they are drawn, in any tool, and what they mean. `docs/state-diagrams.md` has the rules.
//!
//! The meaning is that of UML's run-to-completion step, with two changes: a transition with no
//! trigger is a visible step of its own, and one region may have several active states after a fork.
//! `machine` prepares the chart, `select` chooses the transitions that an action fires, `run`
//! follows them to their end, and `description` makes the steps of a model of them. `commands` does so for
//! sets of states, one part of the chart at a time.

mod commands;
mod control;
mod description;
mod faults;
mod focus;
mod machine;
mod names;
mod observed;
mod partition;
mod repair;
mod run;
mod schematic;
mod select;
mod situation;
mod start;
mod state;

pub(crate) use machine::Machine;

use super::Guard;
use crate::Location;
use crate::features::Expr;
use crate::index::index;

index! {
    /// A vertex's position in its chart.
    pub(crate) VertexId
}

impl VertexId {
    /// The state machine itself, which holds all other vertices.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VertexKind {
    State,
    Final,
    Terminate,
    Initial,
    Choice,
    /// Also an entry or an exit point.
    Junction,
    Fork,
    Join,
    /// A fork, a join or both, as its transitions tell.
    Bar,
    History {
        deep: bool,
        of_all_regions: bool,
    },
    /// Not drawn: the place where a branch waits after a fork or before a join.
    Wait,
}

/// One of the parallel parts of a state, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Region {
    pub owner: VertexId,
    pub number: usize,
}

/// A state or a pseudostate.
#[derive(Clone, Debug)]
pub(crate) struct Vertex {
    pub kind: VertexKind,
    /// What transitions call it.
    pub key: String,
    /// What the picture calls it, if that differs.
    pub caption: Option<String>,
    pub region: Region,
    /// What happens on entering it, and on leaving it.
    pub entry: Effect,
    pub exit: Effect,
    /// The products in which the user declares it final, although it is drawn as a plain state.
    pub final_when: Expr,
    /// Whether it stands for something that the file does not list as a state.
    pub is_implied: bool,
    pub location: Location,
}

/// `trigger [guard] / effect`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    /// Any one of them fires the transition.
    pub triggers: Vec<String>,
    pub guard: Guard,
    pub is_else: bool,
    pub effect: Effect,
    /// All of it as the file has it, for telling whether two transitions were meant to differ.
    pub written: String,
}

/// What a transition or a state's action does, item by item.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    /// The items that are marked as outputs. Each is a step of the model.
    pub outputs: Vec<String>,
    /// The other items, which are never evaluated.
    pub texts: Vec<String>,
}

impl Effect {
    /// Lets `next` follow.
    pub fn append(&mut self, next: Self) {
        self.outputs.extend(next.outputs);
        self.texts.extend(next.texts);
    }
}

/// Which states a transition leaves and enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    External,
    /// It stays inside its source, if its target is there.
    Local,
    Internal,
}

/// A transition as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub source: VertexId,
    pub target: VertexId,
    pub label: Label,
    pub reach: Reach,
    /// Whether it is a line of text inside a state, and no arrow.
    pub is_description: bool,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Statechart {
    vertices: Vec<Vertex>,
    pub links: Vec<Link>,
}

impl Statechart {
    pub fn new(location: &Location) -> Self {
        let mut chart = Self { vertices: Vec::new(), links: Vec::new() };
        chart.add(VertexKind::State, "", Region::default(), location);
        chart[VertexId::ROOT].is_implied = true;
        chart
    }

    pub fn add(&mut self, kind: VertexKind, key: &str, region: Region, location: &Location) -> VertexId {
        self.vertices.push(Vertex {
            kind,
            key: key.into(),
            caption: None,
            region,
            entry: Effect::default(),
            exit: Effect::default(),
            final_when: Expr::False,
            is_implied: false,
            location: location.clone(),
        });
        VertexId::new(self.vertices.len() - 1)
    }

    /// All vertices but the root.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = VertexId> + Clone + use<> {
        (1..self.vertices.len()).map(VertexId::new)
    }

    /// Each state under the name that transitions call it, and under its caption.
    pub fn named_states(&self) -> impl Iterator<Item = (&str, VertexId)> {
        let states = self.vertices().filter(|&vertex| self[vertex].kind == VertexKind::State);
        states.flat_map(|state| {
            let names = [Some(&self[state].key), self[state].caption.as_ref()];
            names.into_iter().flatten().map(move |name| (name.as_str(), state))
        })
    }

    /// `vertex` and the states around it, from the inside out, up to the root.
    pub fn lineage(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        std::iter::successors(Some(vertex), |&inner| {
            (inner != VertexId::ROOT).then(|| self[inner].region.owner)
        })
    }

    /// Whether `inner` is `outer` or lies within it.
    pub fn holds(&self, outer: VertexId, inner: VertexId) -> bool {
        self.lineage(inner).any(|vertex| vertex == outer)
    }
}

impl std::ops::Index<VertexId> for Statechart {
    type Output = Vertex;

    fn index(&self, vertex: VertexId) -> &Vertex {
        &self.vertices[vertex.index()]
    }
}

impl std::ops::IndexMut<VertexId> for Statechart {
    fn index_mut(&mut self, vertex: VertexId) -> &mut Vertex {
        &mut self.vertices[vertex.index()]
    }
}
