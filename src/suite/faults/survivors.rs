//! Telling the faults that survive a suite from the equivalent ones, and finding a test for each group of them.

use std::collections::BTreeMap;

use super::automaton::NodeId;
use super::list::{FaultId, FaultList, Finding};
use super::search::{Bounds, Reach, Search, Until};
use super::simulation::Branch;
use super::{Analysis, Survivor};
use crate::features::Set;
use crate::model::fault::FaultInWords;
use crate::model::{FaultKind, OriginId};
use crate::suite::Test;
use crate::suite::conditions::Conditions;
use crate::suite::cover::pacing::Pacing;
use crate::suite::script::{End, Script};
use crate::{Error, Result};

/// The survivors of one kind on one line.
struct Group {
    first: FaultId,
    count: usize,
    /// The products in which a test could kill the first, and those in which one could kill any.
    showing_first: Set,
    showing_any: Set,
}

impl Analysis<'_> {
    /// Closes the open faults of `list` that no test could kill where they are open, and notes that the others survive.
    pub(super) fn tell_apart(&mut self, list: &mut FaultList, search: &mut Search) -> Result<()> {
        for origin in self.automaton.faults.origins() {
            for id in Vec::from_iter(list.open_faults(origin)) {
                let fault = self.automaton.faults.get(id);
                let killable = search.killable(&mut self.automaton, fault, list.open(id), Until::First)?;
                if killable.products != Set::FALSE {
                    list.note(id, Finding::Survives);
                } else if killable.is_exact {
                    list.set_open(id, Set::FALSE);
                }
            }
        }
        Ok(())
    }

    /// The survivors of `list`, in the order of their places.
    pub(super) fn survivors(&mut self, list: &FaultList, search: &mut Search) -> Result<Vec<Survivor>> {
        let mut groups = BTreeMap::new();
        for origin in self.automaton.faults.origins().filter(|&origin| list.has_open(origin)) {
            self.add_to_groups(origin, list, search, &mut groups)?;
        }
        let mut race_free = self.search(Pacing::race_free(self.automaton.graph().model()))?;
        let (mut conditions, mut survivors) = (Conditions::among(self.automaton.space.scope()), Vec::new());
        for ((_, _, kind), Group { first, count, showing_first, showing_any }) in groups {
            let product = self.automaton.space.pick(showing_first)?.ok_or_else(lost_survivor)?;
            let alike = self.automaton.space.like(&product)?;
            let test = match self.killing_test(first, alike, &mut race_free)? {
                Some(test) => test,
                None => self.killing_test(first, alike, search)?.ok_or_else(lost_survivor)?,
            };
            let (graph, fault) = (self.automaton.graph(), self.automaton.faults.get(first));
            let part = self.automaton.faults.mutations.name_of_part(fault);
            let example =
                FaultInWords { change: fault.change, written: &graph.as_written(first.origin), part }
                    .to_string();
            let location = graph.location(first.origin);
            let when = conditions.of(&mut self.automaton.space, showing_any)?;
            let listed = self.automaton.space.listed(showing_any)?;
            survivors.push(Survivor { kind, location, count, when, listed, example, test, product });
        }
        Ok(survivors)
    }

    fn add_to_groups(
        &mut self,
        origin: OriginId,
        list: &FaultList,
        search: &mut Search,
        groups: &mut BTreeMap<(String, Option<usize>, FaultKind), Group>,
    ) -> Result<()> {
        let location = self.automaton.graph().location(origin);
        let survivors =
            Vec::from_iter(list.open_faults(origin).filter(|&id| list.finding(id) == Finding::Survives));
        for id in survivors {
            let fault = self.automaton.faults.get(id);
            let group = groups
                .entry((location.file().to_owned(), location.line(), fault.change.kind()))
                .or_insert(Group { first: id, count: 0, showing_first: Set::FALSE, showing_any: Set::FALSE });
            group.count += 1;
            let unknown = self.automaton.space.minus(list.open(id), group.showing_any)?;
            let showing = search.killable(&mut self.automaton, fault, unknown, Until::All)?.products;
            group.showing_any = self.automaton.space.or(group.showing_any, showing)?;
            if group.showing_first == Set::FALSE {
                (group.first, group.showing_first) = (id, showing);
            }
        }
        Ok(())
    }

    /// A shortest test that kills `fault` in `product`.
    fn killing_test(&mut self, fault: FaultId, product: Set, search: &mut Search) -> Result<Option<Test>> {
        let runs = Branch::start(product).runs_or_reference(fault);
        let bounds = Bounds { moves: usize::MAX, cost: usize::MAX, reach: Reach::Anywhere };
        let found = search.cheapest(&mut self.automaton, &runs, NodeId::INITIAL, bounds)?;
        Ok(found.map(|suffix| {
            let end = suffix.refusal.map_or(End::Open, |action| End::Refuses(vec![action]));
            Script { moves: suffix.moves, end }.test(self.automaton.graph())
        }))
    }
}

/// One search has found a test that another, with the same limit, does not get to.
fn lost_survivor() -> Error {
    crate::Limit::FaultSteps.reached()
}
