//! Why a relation does not hold, in its own terms.

pub(super) mod confirm;
pub(super) mod explain;
pub(super) mod finding;
pub(super) mod formula;
pub(super) mod hangs;
mod run;
mod satisfaction;
mod shorten;
mod side;
pub(super) mod sources;
pub(super) mod variant;
pub(super) mod walk;
pub(super) mod words;

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Formula, Relation, Source};
use crate::features::Product;
pub(super) use crate::model::run::QUIESCENCE;
use crate::model::{Action, Run, StateGraph, StateId};
use crate::{Error, Result};

/// Something that one side shows and the other cannot. Its `Display` explains it to people.
///
/// Each was replayed on both models by code that shares nothing with the search that found it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The relation that it refutes.
    pub relation: Relation,
    /// The product that it is about. Under may semantics there need be none.
    pub product: Option<Product>,
    /// The other side's product, if that is a different one.
    pub counterpart: Option<Product>,
    /// Whether it is the specification that shows it, in a check of equivalence or of a bisimulation.
    pub reversed: bool,
    /// The steps that lead to it. For a formula, one way to a difference.
    pub trace: Vec<Action>,
    /// False if its product may have a shorter one, in a model that is too large to tell.
    pub is_shortest: bool,
    /// What is shown.
    pub evidence: Evidence,
    /// Whether the side that shows it is then in a livelock, which io-failures takes to be at rest.
    pub livelock: bool,
    /// How that side gets there, hidden steps included. `None` if there is no trace, or a limit was reached
    /// while the run was worked out.
    pub run: Option<Run>,
    /// The source lines where the two sides part.
    pub sources: Vec<Source>,
    /// The id of the test that shows it, in a check up to a suite.
    pub test: Option<Arc<str>>,
    /// What people call the two sides.
    pub(crate) sides: [&'static str; 2],
    /// What it was replayed on, which pictures draw.
    pub(crate) grounds: Option<Arc<Grounds>>,
}

/// The graphs of the two models, as far as a counterexample needs them.
#[derive(Debug)]
pub(crate) struct Grounds {
    pub graphs: [StateGraph; 2],
    pub are_whole: bool,
    /// For the side that shows it, if that was explored on demand: the states of the run that the search
    /// found, with its `tau` steps and cycles. The replay stays among them.
    pub runs: [Option<HashSet<StateId>>; 2],
}

/// What a [`Counterexample`] shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// The other side's feature model has no such product.
    NoCounterpart,
    /// The trace itself: the other side cannot take its last step.
    Trace,
    /// After the trace, nothing more is possible.
    Completion,
    /// After the trace, all of these are refused.
    Refusal(Vec<Action>),
    /// After the trace, exactly these are enabled.
    Ready(Vec<Action>),
    /// What is refused before each step, and after the last.
    Refusals(Vec<Vec<Action>>),
    /// What is enabled before each step, and after the last.
    Readies(Vec<Vec<Action>>),
    /// After the trace, `tau` steps can go on for ever.
    Divergence,
    /// After the suspension trace comes an output, or `quiescence`, that is not allowed.
    Output {
        /// What comes.
        output: Action,
        /// What may come.
        allowed: Vec<Action>,
    },
    /// A formula that holds on this side only.
    Formula(Formula),
}

impl Counterexample {
    pub(crate) const CHECKED: [&'static str; 2] = ["the implementation", "the specification"];
    pub(crate) const COMPARED: [&'static str; 2] = ["LEFT", "RIGHT"];

    pub(crate) fn new(relation: Relation, trace: Vec<Action>, evidence: Evidence) -> Self {
        let (product, counterpart, sources) = (None, None, Vec::new());
        Self {
            relation,
            product,
            counterpart,
            reversed: false,
            trace,
            is_shortest: true,
            evidence,
            livelock: false,
            run: None,
            sources,
            test: None,
            sides: Self::CHECKED,
            grounds: None,
        }
    }
}

impl serde::Serialize for Counterexample {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("product", &self.product)?;
        if let Some(name) = self.product.as_ref().and_then(Product::name) {
            map.serialize_entry("name", name)?;
        }
        if let Some(counterpart) = &self.counterpart {
            map.serialize_entry("counterpart", counterpart)?;
        }
        match &self.test {
            Some(test) => map.serialize_entry("test", test)?,
            None => map.serialize_entry("relation", &self.relation)?,
        }
        map.serialize_entry("reversed", &self.reversed)?;
        map.serialize_entry("reason", self.evidence.reason())?;
        if self.evidence != Evidence::NoCounterpart {
            map.serialize_entry("trace", &self.trace)?;
        }
        match &self.evidence {
            Evidence::NoCounterpart | Evidence::Trace => {}
            Evidence::Completion => map.serialize_entry("completed", &true)?,
            Evidence::Refusal(actions) => map.serialize_entry("refuses", actions)?,
            Evidence::Ready(actions) => map.serialize_entry("ready", actions)?,
            Evidence::Refusals(sets) => map.serialize_entry("refusals", sets)?,
            Evidence::Readies(sets) => map.serialize_entry("readies", sets)?,
            Evidence::Divergence => map.serialize_entry("diverges", &true)?,
            Evidence::Output { output, allowed } => {
                map.serialize_entry("output", output)?;
                map.serialize_entry("allowed", allowed)?;
            }
            Evidence::Formula(formula) => map.serialize_entry("formula", &formula.to_string())?,
        }
        if !self.is_shortest {
            map.serialize_entry("shortest", &false)?;
        }
        if self.livelock {
            map.serialize_entry("livelock", &true)?;
        }
        if let Some(run) = &self.run {
            run.serialize_entries(&mut map)?;
        }
        map.serialize_entry("sources", &self.sources)?;
        map.end()
    }
}

impl Evidence {
    /// Whether it is a refusal or quiescence, which only a state at rest can show.
    fn is_at_rest(&self) -> bool {
        match self {
            Self::Refusal(_) => true,
            Self::Output { output, .. } => output.label() == QUIESCENCE,
            _ => false,
        }
    }

    fn reason(&self) -> &'static str {
        match self {
            Self::NoCounterpart => "feature-model",
            Self::Trace => "trace",
            Self::Completion => "completed-trace",
            Self::Refusal(_) => "refusal",
            Self::Ready(_) => "ready",
            Self::Refusals(_) => "failure-trace",
            Self::Readies(_) => "ready-trace",
            Self::Divergence => "divergence",
            Self::Output { output, .. } if output.label() == QUIESCENCE => "quiescence",
            Self::Output { .. } => "output",
            Self::Formula(_) => "formula",
        }
    }
}

/// Two parts of refam disagree, so there is no verdict.
pub(super) fn unconfirmed() -> Error {
    Error::internal("refam found a failure that it could not confirm")
}
