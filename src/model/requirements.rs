//! The places at which a model names requirements.
//!
//! They are no part of its behaviour, so no digest has them: adding an id makes no plan or result stale.

use hashbrown::HashMap;

use super::{Model, OriginId, StateGraph, Transition, TransitionId};
use crate::Location;
use crate::distinct::once_each;
use crate::text::normalise;

/// Something that a run can pass, and that the author has marked with the ids of requirements.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub ids: Vec<String>,
    pub location: Location,
    /// What it is, such as `transition` or `vertex`, and how it is shown.
    pub kind: &'static str,
    pub item: String,
    /// A run passes it by taking any of these. In an activity, the labels of the steps name their marks instead.
    pub origins: Vec<OriginId>,
    /// Whether every run passes it as it starts.
    pub is_at_start: bool,
    /// Whether its id is just the name of a use case or an activity that was given none.
    pub is_by_name: bool,
}

impl Mark {
    /// A mark that no run passes yet.
    pub fn new(
        ids: impl IntoIterator<Item = impl AsRef<str>>,
        location: Location,
        kind: &'static str,
        item: String,
    ) -> Self {
        let ids = ids.into_iter().map(|id| normalise(id.as_ref()).into()).collect();
        Self { ids, location, kind, item, origins: Vec::new(), is_at_start: false, is_by_name: false }
    }

    /// The mark on the written transition `origin`, which is shown as `item`.
    pub fn of_transition(
        ids: impl IntoIterator<Item = impl AsRef<str>>,
        location: Location,
        item: String,
        origin: OriginId,
    ) -> Self {
        Self { origins: vec![origin], ..Self::new(ids, location, "transition", item) }
    }
}

/// All marks of a model.
pub(crate) struct Marks {
    pub all: Vec<Mark>,
    by_origin: HashMap<OriginId, Vec<usize>>,
}

impl Marks {
    pub fn of(model: &Model) -> Self {
        let mut all = model.marks.to_vec();
        if let Some(outline) = model.outline.as_ref().filter(|_| all.is_empty()) {
            for (at, (written, location)) in outline.transitions.iter().zip(&outline.locations).enumerate() {
                if !written.requirements.is_empty() {
                    all.push(Mark::of_transition(
                        &written.requirements,
                        location.clone(),
                        written.show(),
                        OriginId::new(at),
                    ));
                }
            }
        }
        let mut by_origin = HashMap::<_, Vec<_>>::new();
        for (at, mark) in all.iter().enumerate() {
            for &origin in &mark.origins {
                by_origin.entry(origin).or_default().push(at);
            }
        }
        Self { all, by_origin }
    }

    /// The positions of the marks that a run passes when it takes `origin`, which is one of `graph`.
    pub fn passed_by<'a>(&'a self, graph: &'a StateGraph, origin: OriginId) -> impl Iterator<Item = usize> {
        let label = graph.model.outline.is_none().then(|| graph.tables.label(TransitionId(origin.0)));
        let of_label = label.into_iter().flat_map(|label| &label.marks);
        self.by_origin.get(&origin).into_iter().flatten().chain(of_label).copied()
    }

    /// The ids of the marks that `step` of a whole `graph` covers, for a model that is made from that graph.
    /// A mere name is left out, since it may be just that of the file.
    pub fn ids_of(&self, graph: &StateGraph, step: Transition) -> Vec<&str> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let finished = graph.origins(step.id).filter(|&origin| graph.finishes(step, origin));
        let marks = finished.flat_map(|origin| self.passed_by(graph, origin));
        let marks = marks.map(|at| &self.all[at]).filter(|mark| !mark.is_by_name);
        once_each(marks.flat_map(|mark| &mark.ids).map(String::as_str)).collect()
    }

    /// The positions of the marks that every run passes.
    pub fn at_start(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|&at| self.all[at].is_at_start)
    }
}
