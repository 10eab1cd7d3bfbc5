//! Telling the faults that survive a suite from the equivalent ones, on sets of states.

use hashbrown::HashMap;

use super::{FaultDiagrams, FaultyModel, Request, Seeds, Suspects};
use crate::features::Set;
use crate::suite::cover::pacing::Pacing;
use crate::suite::faults::automaton::Automaton;
use crate::suite::faults::list::{FaultId, FaultList, Finding, Wanted};
use crate::suite::faults::search::{Killable, Search};
use crate::suite::faults::simulation::{Ignoring, Simulation};
use crate::suite::script::Script;
use crate::{Result, tuning};

/// What diagrams have found out about the faults that a suite leaves.
pub(in crate::suite::faults) struct Findings<'m> {
    diagrams: FaultDiagrams<'m>,
    /// Where each fault can be killed. Unless that is exact, it comes with the test that proves it.
    known: HashMap<FaultId, (Killable, Option<Script>)>,
    /// How many more brief tries may fail than succeed.
    brief_tries: usize,
}

impl<'m> Findings<'m> {
    pub fn new(diagrams: FaultDiagrams<'m>) -> Self {
        Self { diagrams, known: HashMap::new(), brief_tries: tuning::MOST_OVERRUNS_OF_FAULTS }
    }

    /// Closes the open faults of `list` that no test could kill where they are open, and notes those that survive.
    pub fn tell_apart(&mut self, automaton: &mut Automaton, list: &mut FaultList) -> Result<()> {
        for origin in automaton.faults.origins() {
            for fault in Vec::from_iter(list.open_faults(origin)) {
                if !self.known.contains_key(&fault) {
                    automaton.forget_if_large()?;
                    let found = self.find_out(automaton, fault, list.open(fault))?;
                    self.known.insert(fault, found);
                }
                let (killable, _) = &self.known[&fault];
                if automaton.space.meet(killable.products, list.open(fault))? {
                    list.note(fault, Finding::Survives);
                } else if killable.is_exact {
                    list.set_open(fault, Set::FALSE);
                }
            }
        }
        Ok(())
    }

    /// The pairs of some faults grow far beyond the reachable states, although a short test kills them. So all pairs get
    /// just a brief try first, for as long as that mostly works.
    fn find_out(
        &mut self,
        automaton: &mut Automaton,
        fault: FaultId,
        open: Set,
    ) -> Result<(Killable, Option<Script>)> {
        let unknown = (Killable { products: Set::FALSE, is_exact: false }, None);
        let exactly = |found: &Suspects| (Killable { products: found.products, is_exact: true }, None);
        let Some(mut faulty) = self.diagrams.with_fault(fault, automaton)? else { return Ok(unknown) };
        if self.brief_tries > 0 {
            let explore = || faulty.explore_at_any_cost(&mut automaton.space, open, Seeds::Start);
            match self.diagrams.twins.right.encoding.attempt(tuning::STEPS_OF_A_BRIEF_TRY, explore)? {
                Some(found) if found.is_exact => {
                    self.brief_tries += 1;
                    return Ok(exactly(&found));
                }
                _ => (self.brief_tries, faulty.reachable) = (self.brief_tries - 1, None),
            }
        }
        let soon = faulty.showing_soon(automaton, open, Pacing::AtOnce)?.unwrap_or(Set::FALSE);
        let mut script = faulty.test_in_one_of(automaton, soon)?;
        for seeds in [Seeds::EqualStates, Seeds::Start] {
            if script.is_none() {
                script = match faulty.explore(automaton, open, seeds)? {
                    Some(found) if found.is_exact => return Ok(exactly(&found)),
                    Some(found) => faulty.test_in_one_of(automaton, found.products)?,
                    None => break,
                };
            }
        }
        let Some(script) = script else { return Ok(unknown) };

        let mut list = FaultList::of_one(&automaton.faults, Wanted::InEach, fault, open);
        let applying = automaton.walker(None).condition(&script, open)?;
        Simulation { automaton, list: &mut list, ignoring: Ignoring::Always }.run(&script, applying)?;
        let products = automaton.space.minus(open, list.open(fault))?;
        Ok((Killable { products, is_exact: false }, Some(script)))
    }

    /// Where `fault` can be killed, if that is known of some product.
    pub fn killable(&self, fault: FaultId) -> Option<&Killable> {
        self.known.get(&fault).map(|(killable, _)| killable).filter(|it| it.products != Set::FALSE)
    }

    /// A test that kills `fault` in `product`, which is one where it is [killable](Self::killable).
    pub fn killing_test(
        &self,
        automaton: &mut Automaton,
        fault: FaultId,
        product: Set,
    ) -> Result<Option<Script>> {
        if let Some((_, Some(script))) = self.known.get(&fault) {
            return Ok(Some(script.clone()));
        }
        automaton.forget_if_large()?;
        let Some(mut faulty) = self.diagrams.with_fault(fault, automaton)? else { return Ok(None) };
        faulty.explore(automaton, product, Seeds::Start)?;
        faulty.test_in_one_of(automaton, product)
    }

    /// Allows as much work again as at the start.
    pub fn renew_work(&mut self) {
        self.diagrams.renew_work();
    }
}

impl FaultyModel<'_, '_> {
    /// A test that kills the fault in one of `products`, without a race if it can.
    fn test_in_one_of(&self, automaton: &mut Automaton, products: Set) -> Result<Option<Script>> {
        let richest = automaton.space.narrow_greedily(products, automaton.family.guards().iter().copied())?;
        let Some(product) = automaton.space.pick(richest)? else { return Ok(None) };
        let product = automaton.space.like(&product)?;
        let request = Request { product, branch: None, ignoring: Ignoring::Always };
        for pacing in Pacing::race_free(self.pairs.twins.right.model).and_then_any() {
            let mut search = Search::anywhere(pacing, self.pairs.twins.ignored_inputs);
            if let Some((_, suffix)) = self.way(automaton, &mut search, &request)? {
                return Ok(Some(suffix.into_script()));
            }
        }
        Ok(None)
    }
}
