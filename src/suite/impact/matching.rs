//! Where the whole graphs of two versions differ: for each old state, the transitions that a product has in
//! one version only.
//!
//! That needs to know which state became which. Any one-to-one matching is sound, since a test that
//! meets no difference under it meets the same part of both versions. A poor one only costs reruns.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::{HashMap, HashSet};

use super::text::text_of;
use crate::Result;
use crate::features::{Set, Space};
use crate::model::step_text::is_text_compared;
use crate::model::walker::FamilyExplorer;
use crate::model::{StateGraph, StateId, Transition};
use crate::suite::Test;
use crate::suite::script::Script;

/// A transition of the old (0) or the new (1) model, and the products that lack it in the other.
struct Difference {
    side: usize,
    step: Transition,
    products: Set,
}

/// By old state. One that has no partner lies behind a difference, and needs none of its own.
pub(super) struct Differences(Vec<Vec<Difference>>);

struct Matching<'a> {
    graphs: [&'a StateGraph; 2],
    /// By old state.
    partners: Vec<Option<StateId>>,
    /// By new state.
    is_taken: Vec<bool>,
    queue: VecDeque<(StateId, StateId)>,
}

impl<'a> Matching<'a> {
    /// Matches the initial states, then perhaps those of the same name, and then the targets of
    /// like transitions, which finds the states that were renamed.
    fn new([old, new]: [&'a StateGraph; 2], by_name: bool) -> Self {
        let (partners, is_taken) = (vec![None; old.states().len()], vec![false; new.states().len()]);
        let mut matching = Self { graphs: [old, new], partners, is_taken, queue: VecDeque::new() };
        matching.pair(old.initial(), new.initial());
        if by_name {
            let named: HashMap<_, _> = new.states().map(|state| (new.describe(state), state)).collect();
            let namesakes = old.states().filter_map(|state| Some((state, *named.get(&old.describe(state))?)));
            for (state, partner) in namesakes {
                matching.pair(state, partner);
            }
        }
        while let Some(states) = matching.queue.pop_front() {
            for same_guard in [true, false] {
                matching.follow(states, same_guard);
            }
        }
        matching
    }

    fn pair(&mut self, state: StateId, partner: StateId) {
        if self.partners[state.index()].is_none() && !self.is_taken[partner.index()] {
            (self.partners[state.index()], self.is_taken[partner.index()]) = (Some(partner), true);
            self.queue.push_back((state, partner));
        }
    }

    /// Pairs the free targets of transitions with the same action, and if asked with the `same_guard`.
    fn follow(&mut self, (state, partner): (StateId, StateId), same_guard: bool) {
        let ([old, new], mut free) = (self.graphs, HashMap::<_, VecDeque<_>>::new());
        let label = |graph: &'a StateGraph, step: Transition| {
            (graph.action(step.action), same_guard.then(|| graph.guard(step)))
        };
        for step in new.outgoing(partner).filter(|step| !self.is_taken[step.target.index()]) {
            free.entry(label(new, step)).or_default().push_back(step.target);
        }
        for step in old.outgoing(state) {
            while self.partners[step.target.index()].is_none()
                && let Some(target) = free.get_mut(&label(old, step)).and_then(VecDeque::pop_front)
            {
                self.pair(step.target, target);
            }
        }
    }

    /// How many old transitions are new ones too, whatever their guards.
    fn agreement(&self) -> usize {
        let [old, new] = self.graphs;
        let known: HashSet<_> =
            new.transitions().map(|t| (t.source, new.action(t.action), t.target)).collect();
        let partner = |state: StateId| self.partners[state.index()];
        let renamed = |t: Transition| Some((partner(t.source)?, old.action(t.action), partner(t.target)?));
        old.transitions().filter_map(renamed).filter(|step| known.contains(step)).count()
    }
}

impl Differences {
    /// Both `versions` must be whole.
    pub fn new(versions: &[FamilyExplorer; 2], space: &mut Space) -> Result<Self> {
        let graphs = versions.each_ref().map(FamilyExplorer::graph);
        let mut matching = Matching::new(graphs, true);
        // A tool that numbers states may number them anew each time.
        if graphs.iter().any(|graph| graph.has_numbered_states()) {
            matching = std::cmp::max_by_key(Matching::new(graphs, false), matching, Matching::agreement);
        }
        let (mut found, compares_text) = (Vec::new(), is_text_compared(graphs.map(StateGraph::model)));
        for (state, partner) in graphs[0].states().zip(&matching.partners) {
            versions[0].explorer.limits().tick(state.index())?;
            let mut steps = BTreeMap::new();
            for (side, state) in partner.iter().flat_map(|&partner| [(0, state), (1, partner)]) {
                for step in graphs[side].outgoing(state) {
                    let target =
                        if side == 0 { matching.partners[step.target.index()] } else { Some(step.target) };
                    let text = compares_text.then(|| text_of(graphs[side], step));
                    let key = (graphs[side].action(step.action).identity(), text, target);
                    let (_, _, enabled) = steps.entry(key).or_insert((side, step, [Set::FALSE; 2]));
                    enabled[side] = space.or(enabled[side], versions[side].guard(step))?;
                }
            }
            let mut differences = Vec::new();
            for (side, step, [old, new]) in steps.into_values() {
                if old != new {
                    differences.push(Difference { side, step, products: space.bdd.choice(old, !new, new)? });
                }
            }
            found.push(differences);
        }
        Ok(Self(found))
    }

    /// Those of `products` that can reach a difference in the `old` version.
    pub fn reached_by(&self, old: &FamilyExplorer, space: &mut Space, products: Set) -> Result<Set> {
        let (reached, mut reaching) =
            (old.graph().reachable(space, products, old.explorer.limits())?, Set::FALSE);
        for (&there, differences) in reached.iter().zip(&self.0) {
            for difference in differences {
                let meeting = space.and(there, difference.products)?;
                reaching = space.or(reaching, meeting)?;
            }
        }
        Ok(reaching)
    }

    /// Those of `products` in which `test` can meet a difference. Up to the first one, the versions are in
    /// the same states, so it is enough to walk the old one. If the outputs have too many orders to tell,
    /// that is all that can reach one.
    pub fn met_by(
        &self,
        versions: &mut [FamilyExplorer; 2],
        space: &mut Space,
        test: &Test,
        products: Set,
    ) -> Result<Set> {
        let scripts = versions.each_mut().map(|version| Script::compile(test, &mut version.explorer));
        let ([old, new], mut met) = (versions, Vec::new());
        let orders = old.walker(space).follow_every_order(&scripts[0], products, |old, done, states| {
            let graphs = [old, new.graph()];
            for (state, there) in states.iter() {
                let is_met = |it: &&Difference| scripts[it.side].meets(graphs[it.side], done, it.step);
                met.extend(self.0[state.index()].iter().filter(is_met).map(|it| (there, it.products)));
            }
        })?;
        if orders.is_none() {
            return self.reached_by(old, space, products);
        }
        let met =
            met.into_iter().map(|(there, differing)| space.and(there, differing)).collect::<Result<_>>()?;
        space.bdd.any(met)
    }
}
