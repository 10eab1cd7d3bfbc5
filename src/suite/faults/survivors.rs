//! Telling the faults that survive a suite from the equivalent ones, and finding a test for each group of them.

use std::collections::BTreeMap;

use super::automaton::NodeId;
use super::list::{FaultId, FaultList, Finding};
use super::search::{Bounds, Killable, Reach, Search, Suffix, Until};
use super::simulation::Branch;
use super::symbolic::Findings;
use super::{Analysis, Survivor};
use crate::features::Set;
use crate::model::fault::FaultInWords;
use crate::model::{FaultKind, OriginId};
use crate::suite::conditions::Conditions;
use crate::suite::cover::pacing::Pacing;
use crate::suite::script::Script;
use crate::{Error, Result};

/// The survivors of one kind on one line.
struct Group {
    first: FaultId,
    count: usize,
    /// The products in which a test could kill the first, and those in which one could kill any.
    showing_first: Set,
    showing_any: Set,
}

/// What can tell whether a test could kill a fault. The search takes the faults that the diagrams leave.
#[derive(Default)]
pub(super) struct Judges<'m> {
    pub diagrams: Option<Findings<'m>>,
    pub search: Option<Search>,
}

impl Judges<'_> {
    /// What the diagrams know of `fault`, unless the search knows all nodes and so at least as much.
    fn findings_about(&self, fault: FaultId) -> Option<(&Findings<'_>, &Killable)> {
        let is_whole = self.search.as_ref().is_some_and(|search| search.region.is_whole);
        let findings = self.diagrams.as_ref()?;
        findings.killable(fault).filter(|killable| killable.is_exact || !is_whole).map(|it| (findings, it))
    }
}

impl Analysis<'_> {
    /// Closes the open faults of `list` that no test could kill where they are open, and notes that the others survive.
    pub(super) fn tell_apart(&mut self, list: &mut FaultList, judges: &mut Judges) -> Result<()> {
        if let Some(findings) = &mut judges.diagrams {
            findings.tell_apart(&mut self.automaton, list)?;
        }
        let Some(search) = &mut judges.search else { return Ok(()) };
        for origin in self.automaton.faults.origins() {
            for id in
                Vec::from_iter(list.open_faults(origin).filter(|&id| list.finding(id) != Finding::Survives))
            {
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
    pub(super) fn survivors(&mut self, list: &FaultList, mut judges: Judges) -> Result<Vec<Survivor>> {
        judges.diagrams.iter_mut().for_each(Findings::renew_work);
        let mut groups = BTreeMap::new();
        for origin in self.automaton.faults.origins().filter(|&origin| list.has_open(origin)) {
            self.add_to_groups(origin, list, &mut judges, &mut groups)?;
        }
        let pacing = Pacing::race_free(self.automaton.model);
        let mut race_free = judges.search.is_some().then(|| self.search(pacing)).transpose()?;
        let (mut conditions, mut survivors) = (Conditions::among(self.automaton.space.scope()), Vec::new());
        for ((_, _, kind), Group { first, count, showing_first, showing_any }) in groups {
            let product = self.automaton.space.pick(showing_first)?.ok_or_else(lost_survivor)?;
            let alike = self.automaton.space.like(&product)?;
            let mut script = match judges.findings_about(first) {
                Some((findings, _)) => findings.killing_test(&mut self.automaton, first, alike)?,
                None => None,
            };
            for search in race_free.iter_mut().chain(&mut judges.search) {
                if script.is_none() {
                    script = self.killing_test(first, alike, search)?;
                }
            }
            let test = script.ok_or_else(lost_survivor)?.test(self.automaton.graph());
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
        judges: &mut Judges,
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
            let showing = match (judges.findings_about(id).map(|(_, it)| it.products), &mut judges.search) {
                (Some(products), _) => self.automaton.space.and(products, unknown)?,
                (None, Some(search)) => {
                    search.killable(&mut self.automaton, fault, unknown, Until::All)?.products
                }
                (None, None) => Set::FALSE,
            };
            group.showing_any = self.automaton.space.or(group.showing_any, showing)?;
            if group.showing_first == Set::FALSE {
                (group.first, group.showing_first) = (id, showing);
            }
        }
        Ok(())
    }

    /// A shortest test that kills `fault` in `product`.
    fn killing_test(&mut self, fault: FaultId, product: Set, search: &mut Search) -> Result<Option<Script>> {
        let runs = Branch::start(product).runs_or_reference(fault);
        let bounds = Bounds { moves: usize::MAX, cost: usize::MAX, reach: Reach::Anywhere };
        let found = search.cheapest(&mut self.automaton, &runs, NodeId::INITIAL, bounds)?;
        Ok(found.map(Suffix::into_script))
    }
}

/// One search has found a test that another, with the same limit, does not get to.
fn lost_survivor() -> Error {
    crate::Limit::FaultSteps.reached()
}
