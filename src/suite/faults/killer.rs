//! Deriving tests that kill every fault that can be killed.
//!
//! Each [`Round`] takes one product that can show many open faults. Its tests then run on all products to which they
//! apply, and close the faults that they kill there. A fault is searched for only if it is still open when a round
//! comes to it, which few are. Tests race only for the faults that a first pass without races leaves.

use fastrand::Rng;
use hashbrown::HashSet;

use super::automaton::Automaton;
use super::list::{FaultId, FaultList, Finding};
use super::round::Round;
use super::search::{Search, Until};
use super::simulation::{Ignoring, Simulation};
use super::symbolic::FaultDiagrams;
use super::{Analysis, Score, is_limit_on_faults};
use crate::features::Set;
use crate::model::ActionKind;
use crate::suite::Test;
use crate::suite::cover::pacing::Pacing;
use crate::suite::script::{End, Script};
use crate::{Result, tuning};

/// Tests that kill faults.
pub(in crate::suite) struct Killing {
    /// For each of the given tests, whether it kills a fault that no earlier one does.
    pub is_needed: Vec<bool>,
    pub added: Vec<Test>,
    pub score: Score,
}

/// What [`Analysis::kill_all`] was asked for, and what it has so far.
struct Task<'t> {
    given: &'t [Test],
    longest: usize,
    seed: u64,
    scripts: Vec<Script>,
    list: FaultList,
}

impl<'m> Analysis<'m> {
    /// The tests, of at most `longest` moves, that kill what the `given` ones leave.
    pub(in crate::suite) fn kill_all(
        &mut self,
        given: &[Test],
        longest: usize,
        seed: u64,
    ) -> Result<Killing> {
        let list = FaultList::new(&self.automaton.faults, self.wanted);
        let mut task = Task { given, longest, seed, scripts: Vec::new(), list };
        let limit = match self.add_tests(&mut task) {
            Ok(()) => None,
            Err(limit) if is_limit_on_faults(&limit) => Some(limit),
            Err(error) => return Err(error),
        };
        let Task { mut scripts, mut list, .. } = task;
        let mut is_needed = vec![true; given.len()];
        let score = self.score(&list, limit.clone());
        if self.tries_diagrams {
            self.automaton.may_forget = true;
            self.automaton.allow_work(tuning::WORK_ON_FAULTS_WITH_DIAGRAMS);
        }
        if limit.is_none() || self.tries_diagrams {
            list.reopen(&self.automaton.faults);
            match self.pruned(given, &scripts, &mut list) {
                Ok(pruned) => (is_needed, scripts) = pruned,
                Err(limit) if is_limit_on_faults(&limit) => {}
                Err(error) => return Err(error),
            }
        }
        let added = scripts.iter().map(|script| script.test(self.automaton.graph())).collect();
        Ok(Killing { is_needed, added, score })
    }

    /// Adds tests to `task`, and leaves in its list what was found out about the faults.
    fn add_tests(&mut self, task: &mut Task) -> Result<()> {
        let race_free = Pacing::race_free(self.automaton.model);
        if let Some(diagrams) = self.diagrams()? {
            for pacing in race_free.and_then_any() {
                self.run_tests(task)?;
                let search = Search::anywhere(pacing, self.ignored_inputs);
                self.killer(task, search, Some(&diagrams)).run()?;
                task.list.reopen_undecided(&self.automaton.faults);
                if task.list.is_settled() {
                    return Ok(());
                }
            }
        }
        self.turn_to_search();
        let start = task.list.clone();
        for pacing in race_free.and_then_any() {
            task.list = start.clone();
            self.run_tests(task)?;
            let search = self.search(pacing)?;
            let is_last_pass = !search.leaves_out_races;
            self.killer(task, search, None).run()?;
            if is_last_pass {
                break;
            }
        }
        Ok(())
    }

    /// Runs all tests so far against the open faults.
    fn run_tests(&mut self, task: &mut Task) -> Result<()> {
        for test in task.given {
            self.run_test(&mut task.list, test, Set::TRUE, Ignoring::UnlessRacing)?;
        }
        task.scripts
            .iter()
            .try_for_each(|script| run_script(&mut self.automaton, &mut task.list, script).map(drop))
    }

    fn killer<'k>(
        &'k mut self,
        task: &'k mut Task,
        search: Search,
        diagrams: Option<&'k FaultDiagrams<'m>>,
    ) -> Killer<'k, 'm> {
        Killer {
            candidates: (tuning::FAULTS_OF_ALL_CANDIDATES / self.automaton.faults.len().max(1))
                .clamp(1, tuning::MOST_CANDIDATES),
            keeps_tests_broad: self.is_for_each_of_many,
            races: search.region.pacing != Pacing::race_free(self.automaton.model),
            has_plain_actions: self.automaton.model.mentions(ActionKind::Plain),
            search,
            diagrams,
            automaton: &mut self.automaton,
            list: &mut task.list,
            scripts: &mut task.scripts,
            decided: HashSet::new(),
            longest: task.longest,
            random: Rng::with_seed(task.seed),
        }
    }

    /// Runs the tests again, last first, and keeps what kills something new. The later tests were made for the
    /// hardest faults, and kill many of the easy ones by the way. Tests that race must not stand in for others.
    fn pruned(
        &mut self,
        given: &[Test],
        scripts: &[Script],
        list: &mut FaultList,
    ) -> Result<(Vec<bool>, Vec<Script>)> {
        let mut is_needed = Vec::new();
        for test in given {
            is_needed.push(self.run_test(list, test, Set::TRUE, Ignoring::UnlessRacing)?);
        }
        let mut order = Vec::new();
        for (at, script) in scripts.iter().enumerate().rev() {
            order.push((self.automaton.observes && self.automaton.walker(None).races(script)?, at));
        }
        order.sort_by_key(|&(races, _)| races);
        let mut kept = vec![None; scripts.len()];
        for (races, at) in order {
            let Some(needed) = run_script(&mut self.automaton, list, &scripts[at])? else { continue };
            kept[at] = Some(self.shortened(&scripts[at], needed, races)?);
        }
        Ok((is_needed, kept.into_iter().flatten().collect()))
    }

    /// The first moves of `script`, if those are all that is `needed` and race no more than it does.
    fn shortened(&mut self, script: &Script, needed: usize, races: bool) -> Result<Script> {
        let Some(moves) = script.moves.get(..needed) else { return Ok(script.clone()) };
        let start = Script { moves: moves.to_vec(), end: End::Open };
        let is_worse = self.automaton.observes && !races && self.automaton.walker(None).races(&start)?;
        Ok(if is_worse { script.clone() } else { start })
    }
}

/// As [`Simulation::run`], in all products to which `script` applies.
fn run_script(automaton: &mut Automaton, list: &mut FaultList, script: &Script) -> Result<Option<usize>> {
    automaton.forget_if_large()?;
    let scope = automaton.space.scope();
    let products = automaton.walker(None).condition(script, scope)?;
    Simulation { automaton, list, ignoring: Ignoring::UnlessRacing }.run(script, products)
}

/// One pass over the open faults.
pub(super) struct Killer<'k, 'm> {
    pub automaton: &'k mut Automaton<'m>,
    pub search: Search,
    /// If there are any, they find the ways, and the search only finds how each ends.
    diagrams: Option<&'k FaultDiagrams<'m>>,
    pub list: &'k mut FaultList,
    scripts: &'k mut Vec<Script>,
    /// The faults that were searched for, and are now open only in products that can show them.
    decided: HashSet<FaultId>,
    /// The most moves of a test.
    pub longest: usize,
    /// How many ways to go on are compared.
    pub candidates: usize,
    /// Whether a test goes on only as far as it loses no products. Else each of very many would need its own.
    pub keeps_tests_broad: bool,
    /// Whether tests may race. Each then goes to just one place, since a correct system may leave it inconclusive.
    pub races: bool,
    pub has_plain_actions: bool,
    pub random: Rng,
}

impl Killer<'_, '_> {
    fn run(&mut self) -> Result<()> {
        while let Some((fault, product)) = self.next_product()? {
            match self.diagrams {
                Some(diagrams) => Round::new(self, product)?.run_on(diagrams)?,
                None => Round::new(self, product)?.run()?,
            }
            // Only a limit can have kept the round from killing it, and the next would fare no better.
            if self.automaton.space.meet(self.list.open(fault), product)? {
                self.close(fault, Finding::Undecided);
            }
        }
        Ok(())
    }

    /// A product that can show an open fault, which is given too, and one of as many other transitions as it can.
    fn next_product(&mut self) -> Result<Option<(FaultId, Set)>> {
        let mut faults = Vec::new();
        for origin in self.automaton.faults.origins() {
            for fault in self.automaton.faults.of(origin) {
                if !self.list.has_open(origin) {
                    break;
                }
                if self.decide(fault)? != Set::FALSE {
                    faults.push(fault);
                    break;
                }
            }
        }
        let Some(&first) = faults.first() else { return Ok(None) };
        let space = &mut self.automaton.space;
        // The more transitions a product has, the shorter its ways are. The fewer, the more products share them.
        let guards =
            self.automaton.family.guards().iter().map(|&it| if self.keeps_tests_broad { !it } else { it });
        let wishes = faults.iter().map(|&fault| self.list.open(fault)).take(if self.keeps_tests_broad {
            1
        } else {
            usize::MAX
        });
        let products = space.narrow_greedily(space.scope(), wishes.chain(guards))?;
        match space.pick(products)? {
            Some(product) => Ok(Some((first, space.like(&product)?))),
            None => Ok(None),
        }
    }

    /// Narrows the products in which `fault` is open to some that can show it, or to all such if it is wanted in each.
    fn decide(&mut self, id: FaultId) -> Result<Set> {
        let open = self.list.open(id);
        if open != Set::FALSE && self.automaton.space.is_empty(open)? {
            self.list.set_open(id, Set::FALSE);
        } else if open != Set::FALSE && self.diagrams.is_none() && !self.decided.contains(&id) {
            let (fault, until) = (self.automaton.faults.get(id), Until::enough_for(self.list.wanted));
            let killable = self.search.killable(self.automaton, fault, open, until)?;
            self.list.set_open(id, killable.products);
            if !killable.is_exact {
                self.list.note(id, Finding::Undecided);
            }
            if killable.products != Set::FALSE {
                self.decided.insert(id);
            }
        }
        Ok(self.list.open(id))
    }

    pub fn is_killable_in(&mut self, id: FaultId, product: Set) -> Result<bool> {
        let is_new = !self.decided.contains(&id);
        let killable = self.decide(id)?;
        if self.automaton.space.meet(killable, product)? {
            return Ok(true);
        }
        if !is_new || killable == Set::FALSE || Until::enough_for(self.list.wanted) == Until::All {
            return Ok(false);
        }
        // The search ended at the first products that it found.
        let fault = self.automaton.faults.get(id);
        let own = self.search.killable(self.automaton, fault, product, Until::First)?.products;
        self.list.set_open(id, self.automaton.space.or(killable, own)?);
        Ok(own != Set::FALSE)
    }

    /// Deals with a fault that `product` can show, but by no test that a round could find.
    pub fn note_out_of_reach(&mut self, id: FaultId, product: Set) -> Result<()> {
        if self.longest == usize::MAX {
            self.close(id, Finding::Undecided);
            return Ok(());
        }
        let (fault, until) = (self.automaton.faults.get(id), Until::enough_for(self.list.wanted));
        let wanted =
            if until == Until::All { self.list.open(id) } else { self.automaton.faults.present(id.origin) };
        let near = self.search.killable_within(self.automaton, fault, wanted, self.longest)?;
        let others = self.automaton.space.minus(near.products, product)?;
        self.list.set_open(id, others);
        if until == Until::All || others == Set::FALSE {
            self.list.note(id, if near.is_exact { Finding::Survives } else { Finding::Undecided });
        }
        Ok(())
    }

    pub fn close(&mut self, fault: FaultId, finding: Finding) {
        self.list.set_open(fault, Set::FALSE);
        self.list.note(fault, finding);
    }

    /// Adds a test that was made for `product`.
    pub fn add_test(&mut self, mut script: Script, product: Set) -> Result<()> {
        if self.automaton.observes && !self.races {
            let waiting = self.automaton.walker(None).avoiding_races(script.clone(), product)?;
            if waiting.moves.len() <= self.longest {
                script = waiting;
            }
        }
        self.scripts.push(script.clone());
        run_script(self.automaton, self.list, &script).map(drop)
    }
}
