//! The run by which a search came to its first failure.

use super::{QUIESCENCE, Search};
use crate::Result;
use crate::model::Action;
use crate::refine::evidence;
use crate::refine::search::algebra::Algebra;
use crate::refine::search::graph::{ABSENT, Label, State, TAU};
use crate::refine::search::lts::Lts;

/// What goes wrong at the end of a [`Path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// SPEC cannot follow the last step.
    Step,
    /// SPEC cannot match what IMPL refuses or enables.
    Menu,
    Divergence,
}

/// A run of IMPL that SPEC cannot match.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// The visible steps.
    pub labels: Vec<Label>,
    /// What IMPL enables before each of them, and at the end.
    pub menus: Vec<Vec<Label>>,
    /// The states of the whole run, `tau` steps included, and those on the `tau` cycles that it may rest on.
    pub states: Vec<State>,
    pub fault: Fault,
}

impl Path {
    /// The visible steps, given the actions by label.
    pub fn trace(&self, actions: &[Action]) -> Vec<Action> {
        let action = |&label: &Label| match label {
            QUIESCENCE => Action::new(evidence::QUIESCENCE),
            _ => actions[label as usize].clone(),
        };
        self.labels.iter().map(action).collect()
    }
}

impl<A: Algebra, G: Lts<Guard = A::Guard>> Search<'_, A, G> {
    /// The run that failed, after a search in just one `product`.
    pub fn path(&mut self, product: A::Set) -> Result<Option<Path>> {
        let Some((mut at, fault)) = self.first_failure else { return Ok(None) };
        let last = self.antichain.nodes[at as usize].state;
        self.expand_state(last)?;
        let (mut labels, mut menus, mut states) = (Vec::new(), vec![self.menu(last, product)?], vec![last]);
        while let (parent, label) = self.antichain.nodes[at as usize].from
            && parent != ABSENT
        {
            let source = self.antichain.nodes[parent as usize].state;
            states.push(source);
            if !(self.weak && label == TAU) {
                labels.push(label);
                menus.push(self.menu(source, product)?);
            }
            at = parent;
        }
        labels.reverse();
        menus.reverse();
        states.extend(self.cycles[0].states());
        Ok(Some(Path { labels, menus, states, fault }))
    }

    /// What IMPL's `state` enables in `product`, in order.
    fn menu(&mut self, state: State, product: A::Set) -> Result<Vec<Label>> {
        let edges = self.question.graphs[0].edges(state).iter();
        let mut offers = Vec::from_iter(edges.map(|edge| (edge.label, self.algebra.guard(edge.guard))));
        offers.extend(self.cycles[0].offers(state));
        let mut menu = Vec::new();
        for (label, offering) in offers {
            if self.algebra.meet(product, offering)? {
                menu.push(label);
            }
        }
        menu.sort_unstable();
        menu.dedup();
        Ok(menu)
    }
}
