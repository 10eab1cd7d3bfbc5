//! Searching for a test that kills one fault: breadth first, over pairs of a node of the faulty model and a node
//! of the right one.
//!
//! The invariant: a pair is visited with a product only if some trace leads there in both models of that product,
//! and is visited with each such product unless the search ends early. So the fault is equivalent in the products
//! in which no pair has a stimulus with a forbidden outcome. Tests here use nothing that a conforming system could
//! fail or lack: no ready sets, and no input that the model leaves open unless the system is said to ignore it.

use hashbrown::HashMap;

use super::automaton::{Automaton, NodeId};
use super::list::Wanted;
use super::region::{Reached, Region};
use super::row::{Outcome, Row, Shown, showing};
use super::simulation::Run;
use crate::features::Set;
use crate::model::ActionId;
use crate::model::fault::Fault;
use crate::model::walker::Move;
use crate::suite::procedure::Stimulus;
use crate::{Result, tuning};

#[derive(Clone, Copy)]
struct Visit {
    faulty: NodeId,
    right: NodeId,
    products: Set,
    length: u32,
    /// The visit before, and the move from there.
    parent: Option<(u32, Move)>,
}

/// How a test ends that shows a fault.
#[derive(Clone, Copy)]
enum Last {
    Acceptance(ActionId),
    Response,
    Refusal(ActionId),
}

#[derive(Clone, Copy)]
struct Kill {
    products: Set,
    last: Last,
}

/// The rest of a test, from where a search began.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Suffix {
    pub moves: Vec<Move>,
    pub refusal: Option<ActionId>,
}

impl Suffix {
    pub fn cost(&self) -> usize {
        self.moves.len() + if self.refusal.is_some() { tuning::COST_OF_ENDING_IN_A_REFUSAL } else { 0 }
    }
}

/// Where a fault can be killed.
pub(super) struct Killable {
    pub products: Set,
    /// False if a limit, or avoiding races, may have hidden further products.
    pub is_exact: bool,
}

/// Whether a search goes on where the faulty model is back in the same node as the right one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    WhileApart,
    Anywhere,
}

/// How long a way to kill a fault may be.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub moves: usize,
    pub cost: usize,
    pub reach: Reach,
}

/// When a search for products is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    First,
    All,
}

impl Until {
    pub fn enough_for(wanted: Wanted) -> Self {
        if wanted == Wanted::InEach { Self::All } else { Self::First }
    }
}

/// Its buffers serve one search after another.
pub(super) struct Search {
    pub region: Region,
    /// Whether a test that races could kill a fault that this search finds no test for.
    pub leaves_out_races: bool,
    /// Whether the system ignores an input that it does not enable.
    ignored_inputs: bool,
    /// The pairs of equal nodes that need no visit.
    known: Reached,
    visits: Vec<Visit>,
    seen: HashMap<(NodeId, NodeId), Set>,
    /// Those of the latest visit.
    kills: Vec<Kill>,
    outcomes: Vec<Outcome>,
    /// The number of rows at which the search makes no more.
    most_rows: usize,
    is_exact: bool,
}

impl Search {
    pub fn new(automaton: &mut Automaton, region: Region, ignored_inputs: bool) -> Result<Self> {
        let leaves_out_races = region.leaves_out_races(automaton, ignored_inputs)?;
        let (known, visits, seen, kills, outcomes) = Default::default();
        Ok(Self {
            region,
            leaves_out_races,
            ignored_inputs,
            known,
            visits,
            seen,
            kills,
            outcomes,
            most_rows: 0,
            is_exact: true,
        })
    }

    /// Those of the `wanted` products in which some test kills `fault`.
    pub fn killable(
        &mut self,
        automaton: &mut Automaton,
        fault: Fault,
        wanted: Set,
        until: Until,
    ) -> Result<Killable> {
        let before = self.region.before(automaton, fault)?;
        self.begin(automaton);
        for node in Vec::from_iter(self.region.touched_by(fault)) {
            let products = automaton.space.and(wanted, before.get(node))?;
            self.add(automaton, Visit { faulty: node, right: node, products, length: 0, parent: None })?;
        }
        self.known = before;
        self.products(automaton, fault, wanted, until, usize::MAX)
    }

    /// Those of the `wanted` products in which a test of at most `longest` moves kills `fault`.
    pub fn killable_within(
        &mut self,
        automaton: &mut Automaton,
        fault: Fault,
        wanted: Set,
        longest: usize,
    ) -> Result<Killable> {
        self.begin(automaton);
        let start = NodeId::INITIAL;
        self.add(
            automaton,
            Visit { faulty: start, right: start, products: wanted, length: 0, parent: None },
        )?;
        self.products(automaton, fault, wanted, Until::All, longest)
    }

    fn products(
        &mut self,
        automaton: &mut Automaton,
        fault: Fault,
        wanted: Set,
        until: Until,
        longest: usize,
    ) -> Result<Killable> {
        let (mut found, mut rest, mut at) = (Set::FALSE, wanted, 0);
        while rest != Set::FALSE && self.has_visit(at) && self.visits[at].length as usize <= longest {
            self.visits[at].products = automaton.space.and(self.visits[at].products, rest)?;
            self.visit(automaton, fault, at, until)?;
            for kill in
                self.kills.iter().filter(|kill| self.visits[at].length as usize + kill.moves() <= longest)
            {
                found = automaton.space.or(found, kill.products)?;
                rest = if until == Until::First {
                    Set::FALSE
                } else {
                    automaton.space.minus(rest, kill.products)?
                };
            }
            at += 1;
        }
        Ok(Killable { products: found, is_exact: self.is_exact || rest == Set::FALSE })
    }

    /// A cheapest way to kill `fault` in one product, from where its `runs` are while the right model is in `right`.
    pub fn cheapest(
        &mut self,
        automaton: &mut Automaton,
        runs: &[Run],
        right: NodeId,
        mut bounds: Bounds,
    ) -> Result<Option<Suffix>> {
        let fault = automaton.faults.get(runs[0].fault);
        self.begin(automaton);
        for run in runs {
            self.add(
                automaton,
                Visit { faulty: run.node, right, products: run.products, length: 0, parent: None },
            )?;
        }
        if bounds.reach == Reach::WhileApart {
            self.known = self.region.reached.clone();
        }
        let (mut best, mut at) = (None, 0);
        while self.has_visit(at)
            && (self.visits[at].length as usize) < bounds.cost.min(bounds.moves.saturating_add(1))
        {
            let is_at_the_bound = self.visits[at].length as usize == bounds.moves;
            self.visit(automaton, fault, at, if is_at_the_bound { Until::All } else { Until::First })?;
            for kill in std::mem::take(&mut self.kills) {
                let suffix = self.suffix(automaton, at, kill)?;
                if suffix.cost() <= bounds.cost && suffix.moves.len() <= bounds.moves {
                    bounds.cost = suffix.cost() - 1;
                    best = Some(suffix);
                }
            }
            at += 1;
        }
        Ok(best)
    }

    fn begin(&mut self, automaton: &Automaton) {
        // Clearing a table takes as long as it is large, and most searches are tiny.
        if self.seen.capacity() > 8 * self.seen.len().max(16) {
            self.seen = HashMap::new();
        }
        self.seen.clear();
        self.visits.clear();
        self.known = Reached::default();
        self.is_exact = self.region.is_whole && !self.leaves_out_races;
        let new_rows =
            if self.region.is_whole { self.most_visits() } else { tuning::ROWS_PER_FAULT_OF_A_LARGE_MODEL };
        self.most_rows = automaton.row_count + new_rows;
    }

    /// A fault can make a finite model endless, and must not take all the work that the others need.
    fn most_visits(&self) -> usize {
        tuning::VISITS_PER_FAULT + tuning::VISITS_PER_FAULT_AND_NODE * self.region.node_count
    }

    fn has_visit(&mut self, at: usize) -> bool {
        self.is_exact &= at < self.most_visits();
        at < self.visits.len().min(self.most_visits())
    }

    #[inline]
    fn add(&mut self, automaton: &mut Automaton, mut visit: Visit) -> Result<()> {
        automaton.count_work();
        let space = &mut automaton.space;
        if visit.faulty == visit.right {
            let is_outside = self.region.reached.get(visit.right) == Set::FALSE;
            if is_outside || space.bdd.implies(visit.products, self.known.get(visit.right))? {
                return Ok(());
            }
            visit.products = space.minus(visit.products, self.known.get(visit.right))?;
        }
        if visit.products == Set::FALSE {
            return Ok(());
        }
        let seen = self.seen.entry((visit.faulty, visit.right)).or_default();
        visit.products = space.minus(visit.products, *seen)?;
        if visit.products != Set::FALSE {
            *seen = space.or(*seen, visit.products)?;
            self.visits.push(visit);
        }
        Ok(())
    }

    /// Finds the kills of a visit, and adds the visits that follow it. The first kill that needs no refusal may end that.
    fn visit(&mut self, automaton: &mut Automaton, fault: Fault, at: usize, until: Until) -> Result<()> {
        let Visit { faulty, right, products, .. } = self.visits[at];
        self.kills.clear();
        let is_too_new =
            automaton.row_count >= self.most_rows && !(automaton.has_row(faulty) && automaton.has_row(right));
        self.is_exact &= !is_too_new;
        if products == Set::FALSE || is_too_new {
            return Ok(());
        }
        let rows = Rows { faulty: &*automaton.row(faulty)?, right: &*automaton.row(right)? };
        automaton.spend(1)?;
        // The pairs that follow a known one without the fault's help are known too.
        let is_known = automaton.space.bdd.implies(products, self.known.get(right))?;
        if is_known
            && !rows.faulty.is_touched_at_all(fault)
            && !rows.right.is_touched_at_all(fault)
            && rows.faulty.is_alike(rows.right, automaton.observes)
        {
            return Ok(());
        }
        for entry in rows.right.entries(automaton.observes) {
            if faulty != right || rows.right.is_touched(entry, fault) {
                self.compare(automaton, fault, at, rows, entry.stimulus)?;
                if until == Until::First && self.kills.iter().any(|kill| kill.moves() > 0) {
                    return Ok(());
                }
            } else if !is_known {
                let permitted = automaton
                    .space
                    .and(products, rows.right.permitting(entry.stimulus, self.region.pacing))?;
                for outcome in rows.right.outcomes(entry) {
                    self.add_after(automaton, at, outcome, outcome.next, permitted)?;
                }
            }
        }
        if faulty == right && !rows.right.may_gain_stimuli(fault) {
            return Ok(());
        }
        for stimulus in automaton.faulty_stimuli(faulty, fault)? {
            let is_over = until == Until::First && !self.kills.is_empty();
            if !is_over && rows.right.entry(stimulus).stimulus != stimulus {
                self.compare(automaton, fault, at, rows, stimulus)?;
            }
        }
        Ok(())
    }

    /// Adds the visit after the right model's `outcome`, with the faulty model in `faulty`.
    #[inline]
    fn add_after(
        &mut self,
        automaton: &mut Automaton,
        at: usize,
        outcome: &Outcome,
        faulty: NodeId,
        products: Set,
    ) -> Result<()> {
        let Shown::Did(next) = outcome.shown else { return Ok(()) };
        let (products, length) =
            (automaton.space.and(products, outcome.products)?, self.visits[at].length + 1);
        self.add(
            automaton,
            Visit { faulty, right: outcome.next, products, length, parent: Some((at as u32, next)) },
        )
    }

    /// Applies `stimulus` to both models.
    fn compare(
        &mut self,
        automaton: &mut Automaton,
        fault: Fault,
        at: usize,
        rows: Rows,
        stimulus: Stimulus,
    ) -> Result<()> {
        let visit = self.visits[at];
        let products =
            automaton.space.and(visit.products, rows.right.permitting(stimulus, self.region.pacing))?;
        if products == Set::FALSE {
            return Ok(());
        }
        let (allowed, mut outcomes) =
            (rows.right.outcomes(rows.right.entry(stimulus)), std::mem::take(&mut self.outcomes));
        automaton.faulty_outcomes((visit.faulty, rows.faulty), stimulus, fault, &mut outcomes)?;
        for own in &outcomes {
            let space = &mut automaton.space;
            let allowing = showing(space, allowed, own.shown)?;
            if own.shown == Shown::Refusal && space.bdd.implies(own.products, allowing)? {
                continue;
            }
            let able = space.and(products, own.products)?;
            let forbidden =
                if allowing == own.products { Set::FALSE } else { space.minus(able, allowing)? };
            for outcome in allowed.iter().filter(|outcome| outcome.shown == own.shown) {
                self.add_after(automaton, at, outcome, own.next, able)?;
            }
            if forbidden == Set::FALSE {
                continue;
            }
            match (stimulus, own.shown) {
                // The faulty model ignores the input, which only a later response can show.
                (Stimulus::Input(_), Shown::Refusal) => {
                    for outcome in allowed {
                        self.add_after(automaton, at, outcome, own.next, forbidden)?;
                    }
                }
                (Stimulus::Input(input), Shown::Did(_)) if self.ignored_inputs => {
                    let responding = responding_otherwise(automaton, fault, own.next, rows.right)?;
                    let products = automaton.space.and(forbidden, responding)?;
                    self.add_kill(automaton, products, Last::Refusal(input), rows.right)?;
                }
                (Stimulus::Input(_), Shown::Did(_)) => {}
                (Stimulus::Offer(action), Shown::Did(_)) => {
                    self.add_kill(automaton, forbidden, Last::Refusal(action), rows.right)?
                }
                (Stimulus::Offer(action) | Stimulus::Input(action), _) => {
                    let accepting = showing(&mut automaton.space, allowed, Shown::Did(Some(action)))?;
                    let products = automaton.space.and(forbidden, accepting)?;
                    self.add_kill(automaton, products, Last::Acceptance(action), rows.right)?;
                }
                (Stimulus::Observe | Stimulus::AskEnabled, _) => {
                    self.add_kill(automaton, forbidden, Last::Response, rows.right)?
                }
            }
        }
        self.outcomes = outcomes;
        Ok(())
    }

    fn add_kill(
        &mut self,
        automaton: &mut Automaton,
        mut products: Set,
        last: Last,
        right: &Row,
    ) -> Result<()> {
        if let Last::Refusal(_) = last {
            products = automaton.space.and(products, right.stable)?;
        }
        if !automaton.space.is_empty(products)? {
            self.kills.push(Kill { products, last });
        }
        Ok(())
    }

    fn suffix(&self, automaton: &mut Automaton, at: usize, kill: Kill) -> Result<Suffix> {
        let parents =
            std::iter::successors(self.visits[at].parent, |&(before, _)| self.visits[before as usize].parent);
        let mut suffix = Suffix { moves: parents.map(|(_, next)| next).collect(), refusal: None };
        suffix.moves.reverse();
        match kill.last {
            Last::Acceptance(action) => suffix.moves.push(Some(action)),
            Last::Refusal(action) => suffix.refusal = Some(action),
            Last::Response => {
                let row = automaton.row(self.visits[at].right)?;
                for outcome in row.outcomes(row.entry(Stimulus::Observe)) {
                    if let Shown::Did(response) = outcome.shown
                        && automaton.space.bdd.meet(outcome.products, kill.products)?
                    {
                        suffix.moves.push(response);
                        break;
                    }
                }
            }
        }
        Ok(suffix)
    }
}

impl Kill {
    /// The moves that it adds to a trace.
    fn moves(self) -> usize {
        usize::from(!matches!(self.last, Last::Refusal(_)))
    }
}

/// The rows of a visit's two nodes.
#[derive(Clone, Copy)]
struct Rows<'a> {
    faulty: &'a Row,
    right: &'a Row,
}

/// The products in which the model with `fault` has a response in `node` that `right` forbids.
fn responding_otherwise(automaton: &mut Automaton, fault: Fault, node: NodeId, right: &Row) -> Result<Set> {
    let (row, mut responses, mut products) = (automaton.row(node)?, Vec::new(), Set::FALSE);
    automaton.faulty_outcomes((node, &row), Stimulus::Observe, fault, &mut responses)?;
    for response in responses {
        let space = &mut automaton.space;
        let allowed = showing(space, right.outcomes(right.entry(Stimulus::Observe)), response.shown)?;
        let forbidden = space.minus(response.products, allowed)?;
        products = space.or(products, forbidden)?;
    }
    Ok(products)
}
