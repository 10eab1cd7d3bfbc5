//! A written transition, with a value for each of its parameters.

use super::{Domain, Term, Update};
use crate::model::{ActionKind, OriginId};

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub component: usize,
    /// Its local states, as [`super::Component`] numbers them.
    pub source: usize,
    pub target: usize,
    pub channel: usize,
    /// An output sends, an input or a plain action listens, and an internal one does neither.
    pub kind: ActionKind,
    pub arguments: Vec<(Term, Domain)>,
    pub condition: Term,
    /// The condition in the parts that the user joined by `&`. Empty if there is none. An `else` is the first.
    pub conjuncts: Vec<Term>,
    /// For an `else`, the rules that must not apply: see [`super::Network::none_applies`].
    pub rivals: Option<Vec<usize>>,
    /// In order.
    pub updates: Vec<Update>,
    /// `None` for a step that the format's semantics add.
    pub origin: Option<OriginId>,
    pub phase: Phase,
}

/// An input with its reply makes two rules of one origin, with a local state between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Whole,
    Input,
    Reply,
}

impl Rule {
    /// A rule with no data and no origin.
    pub fn new(component: usize, [source, target]: [usize; 2], channel: usize, kind: ActionKind) -> Self {
        let (arguments, conjuncts, updates) = Default::default();
        let (condition, rivals, origin, phase) = (Term::TRUE, None, None, Phase::Whole);
        Self {
            component,
            source,
            target,
            channel,
            kind,
            arguments,
            condition,
            conjuncts,
            rivals,
            updates,
            origin,
            phase,
        }
    }

    pub(super) fn listens(&self) -> bool {
        matches!(self.kind, ActionKind::Input | ActionKind::Plain)
    }

    /// The values of its arguments, unless one depends on a variable or a feature.
    pub fn constant_arguments(&self) -> Option<Vec<i64>> {
        let constant = |term: &Term| if term.variables().is_empty() { term.evaluate(&[]).ok() } else { None };
        self.arguments.iter().map(|(term, _)| constant(term)).collect()
    }

    /// Its condition and its arguments: all that is evaluated before a step.
    pub fn observed(&self) -> impl Iterator<Item = &Term> {
        std::iter::once(&self.condition).chain(self.arguments.iter().map(|(term, _)| term))
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.observed().chain(self.updates.iter().flat_map(Update::terms))
    }

    /// The slots that its terms may read, repeats included.
    pub fn reads(&self) -> impl Iterator<Item = usize> {
        self.terms().flat_map(Term::variables)
    }

    /// The variables that it may change, repeats included.
    pub fn writes(&self) -> impl Iterator<Item = usize> {
        self.updates.iter().flat_map(Update::writes)
    }

    /// Makes its condition anew, after its conjuncts were changed.
    pub fn join_conjuncts(&mut self) {
        self.condition = Term::joined(self.conjuncts.clone(), Term::and).map_or(Term::TRUE, Term::folded);
    }
}
