//! What properties can see of a chart: which of its states are active.
//!
//! Each vertex has a slot, which is 1 while it is active. That of the root is 1 before the machine has started.

use super::VertexId;
use super::machine::Machine;
use super::situation::Situation;
use super::start::Start;
use crate::features::Expr;
use crate::model::compose::Term;

impl Machine {
    /// Each state with the condition that it is active: under its name, and under that after the names of states
    /// around it.
    pub(super) fn observed_states(&self, start: &Start) -> Vec<(String, Term)> {
        let mut named = Vec::new();
        for (name, state) in self.chart.named_states() {
            let is_active = start.is_active(state);
            let mut path = name.to_owned();
            named.push((path.clone(), is_active.clone()));
            for outer in self.chart.lineage(state).skip(1).filter(|&outer| outer != VertexId::ROOT) {
                let outer = &self.chart[outer].key;
                let (skipping, whole) = (format!("{outer}.{name}"), format!("{outer}.{path}"));
                named.extend((skipping != whole).then(|| (skipping, is_active.clone())));
                named.push((whole.clone(), is_active.clone()));
                path = whole;
            }
        }
        named
    }

    /// `at` is `None` before the machine has started.
    pub(super) fn write_slots(&self, at: Option<&Situation>, slots: &mut Vec<i64>) {
        slots.resize(self.chart.vertices.len(), 0);
        at.iter().flat_map(|at| &at.active).for_each(|vertex| slots[vertex.index()] = 1);
        slots[VertexId::ROOT.index()] = at.is_none().into();
    }
}

impl Start {
    /// Starting is no step. So where it depends on the product, a product is in its own first states already.
    fn is_active(&self, state: VertexId) -> Term {
        let is_active = Term::Variable(state.index());
        let starting_there = self.silent.iter().filter(|(_, at)| at.active.contains(&state));
        match Expr::any(starting_there.map(|(products, _)| products.clone())) {
            products if products == Expr::False || self.situation.is_some() => is_active,
            products => is_active.or(Term::Variable(VertexId::ROOT.index()).and(Term::guard(products))),
        }
    }
}
