//! The nodes that tests can reach in the right model, and in which products.
//!
//! Up to its first use of its transition, a run of a faulty model is a run of the right one. So every search for a
//! test that kills a fault can start where that first use can be, and all faults of a transition share the way there.

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashMap;

use super::automaton::{Automaton, NodeId};
use super::row::{Entry, Row, Shown};
use crate::features::Set;
use crate::model::fault::Fault;
use crate::model::{ActionKind, OriginId};
use crate::suite::cover::pacing::Pacing;
use crate::{Result, tuning};

/// By node: the products that can reach it. It may end before the last node.
#[derive(Clone, Default)]
pub(super) struct Reached(Rc<[Set]>);

impl Reached {
    #[inline]
    pub fn get(&self, node: NodeId) -> Set {
        self.0.get(node.index()).copied().unwrap_or(Set::FALSE)
    }
}

pub(super) struct Region {
    pub pacing: Pacing,
    pub reached: Reached,
    /// False if the model is too large, and only some nodes were looked at.
    pub is_whole: bool,
    pub node_count: usize,
    /// By origin: the nodes in which some stimulus meets it, and those in which it waits.
    met_in: Vec<Vec<NodeId>>,
    waiting_in: Vec<Vec<NodeId>>,
    /// By an origin, and by whether its fault can add steps.
    untouched: HashMap<(OriginId, bool), Reached>,
}

impl Region {
    /// A region without nodes.
    pub fn empty(pacing: Pacing) -> Self {
        let (reached, met_in, waiting_in, untouched) = Default::default();
        Self { pacing, reached, is_whole: false, node_count: 0, met_in, waiting_in, untouched }
    }

    /// Takes in the nodes whose rows are known, and the nearest others until `most_rows` are.
    pub fn new(automaton: &mut Automaton, pacing: Pacing, most_rows: usize) -> Result<Self> {
        let origins = automaton.graph().origin_count();
        let mut region = Self {
            is_whole: true,
            met_in: vec![Vec::new(); origins],
            waiting_in: vec![Vec::new(); origins],
            ..Self::empty(pacing)
        };
        region.reached = region.spread(automaton, most_rows, |_, _| false)?;
        for node in (0..region.reached.0.len()).map(NodeId::new) {
            if region.reached.get(node) == Set::FALSE {
                continue;
            }
            region.node_count += 1;
            let row = automaton.row(node)?;
            for &origin in &row.met {
                let nodes = &mut region.met_in[origin.index()];
                if nodes.last() != Some(&node) {
                    nodes.push(node);
                }
            }
            for &origin in &row.waiting {
                region.waiting_in[origin.index()].push(node);
            }
        }
        Ok(region)
    }

    /// Whether a test that races could do more than those of this region.
    pub fn leaves_out_races(&self, automaton: &mut Automaton, ignored_inputs: bool) -> Result<bool> {
        if self.pacing == Pacing::AtOnce {
            return Ok(false);
        }
        let has_refusals = ignored_inputs || automaton.graph().model().mentions(ActionKind::Plain);
        for node in
            (0..self.reached.0.len()).map(NodeId::new).filter(|&node| self.reached.get(node) != Set::FALSE)
        {
            let row = automaton.row(node)?;
            let has_stimuli = has_refusals || row.entries(false).next().is_some();
            if has_stimuli && automaton.space.bdd.meet(self.reached.get(node), !row.quiet)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The nodes in which `fault` touches some stimulus, perhaps with repeats.
    pub fn touched_by(&self, fault: Fault) -> impl Iterator<Item = NodeId> {
        let waiting =
            if fault.change.can_add_steps() { &self.waiting_in[fault.origin.index()][..] } else { &[] };
        self.met_in[fault.origin.index()].iter().chain(waiting).copied()
    }

    /// By node, the products that reach it before `fault` has touched anything. A search for the fault starts from
    /// these, and need not come back to them.
    ///
    /// If the fault touches just one node, the search starts there with every product that reaches it. So it need not
    /// come back to any node, and the fixpoint of the whole region will do.
    pub fn before(&mut self, automaton: &mut Automaton, fault: Fault) -> Result<Reached> {
        if self.touched_by(fault).nth(1).is_none() {
            return Ok(self.reached.clone());
        }
        let key = (fault.origin, fault.change.can_add_steps());
        if !self.untouched.contains_key(&key) {
            if self.untouched.len() * self.reached.0.len() > tuning::KEPT_REACHABLE_SETS {
                self.untouched.clear();
            }
            let reached = self.spread(automaton, 0, |row, entry| row.is_touched(entry, fault))?;
            self.untouched.insert(key, reached);
        }
        Ok(self.untouched[&key].clone())
    }

    /// A least fixpoint over the entries that are not `left_out`: a node is visited again whenever it gains products.
    fn spread(
        &mut self,
        automaton: &mut Automaton,
        most_rows: usize,
        left_out: impl Fn(&Row, &Entry) -> bool,
    ) -> Result<Reached> {
        let (mut reached, mut is_queued) = (vec![automaton.space.scope()], vec![true]);
        let mut queue = VecDeque::from([NodeId::INITIAL]);
        while let Some(node) = queue.pop_front() {
            is_queued[node.index()] = false;
            if !automaton.has_row(node) && automaton.row_count >= most_rows {
                reached[node.index()] = Set::FALSE;
                self.is_whole = false;
                continue;
            }
            let row = automaton.row(node)?;
            for entry in row.entries(automaton.observes).filter(|entry| !left_out(&row, entry)) {
                let permitted = row.permitting(entry.stimulus, self.pacing);
                let products = automaton.space.and(reached[node.index()], permitted)?;
                for outcome in row.outcomes(entry).iter().filter(|outcome| outcome.shown != Shown::Refusal) {
                    let next = outcome.next.index();
                    reached.resize(reached.len().max(next + 1), Set::FALSE);
                    is_queued.resize(reached.len(), false);
                    let arriving = automaton.space.and(products, outcome.products)?;
                    let grown = automaton.space.or(reached[next], arriving)?;
                    if grown != reached[next] && !is_queued[next] {
                        is_queued[next] = true;
                        queue.push_back(outcome.next);
                    }
                    reached[next] = grown;
                }
                automaton.spend(1)?;
            }
        }
        Ok(Reached(reached.into()))
    }
}
