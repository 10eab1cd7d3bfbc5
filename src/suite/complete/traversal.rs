//! The traversal: all ways on from the state cover, until a system must have repeated a state.
//!
//! Take a *clique*: states of which each two are equivalent, or can be told apart. The paths of the cover
//! that end in it, and the prefixes of one way on that do, lead a system to different states unless they lead
//! the model to equivalent ones. So the way may end once there are more than `n + k` of them. That is when
//!
//! ```text
//! (its prefixes that end in the clique) - (the states of the minimal form outside the clique) > k
//! ```
//!
//! If all states can be told apart, they are one clique, and each way has `k + 1` steps.

use super::cover::StateCover;
use super::likeness::Likeness;
use super::machine::{Machine, State};
use super::tally::Tally;
use super::tree::{NodeId, Tree};
use crate::features::Set;
use crate::features::bdd::Manager;
use crate::{ErrorKind, Limit, Limits, Result, tuning};

/// A node that is in the traversal of some `products`.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub node: NodeId,
    pub products: Set,
    /// The position of the visit before it, unless it comes straight after the cover.
    pub previous: Option<usize>,
}

/// A tree that has a traversal. Each visit comes after its previous one.
pub(super) struct Walked {
    pub tree: Tree,
    pub visits: Vec<Visit>,
}

/// By state: the products in which it is a member.
type Clique = Vec<Set>;

/// A visit from which the traversal is still to go on.
struct Frontier {
    node: NodeId,
    products: Set,
    /// `None` for a node of the cover.
    visit: Option<usize>,
    /// How many steps lie between the cover and the node.
    depth: usize,
    /// By clique: the left side of the inequality.
    counts: Vec<Tally>,
}

pub(super) struct Traversal<'a> {
    machine: &'a Machine,
    cover: &'a StateCover,
    extra_states: usize,
    limits: &'a Limits,
}

impl<'a> Traversal<'a> {
    pub fn new(machine: &'a Machine, cover: &'a StateCover, extra_states: usize, limits: &'a Limits) -> Self {
        Self { machine, cover, extra_states, limits }
    }

    /// Goes on for `k + 1` steps, as if all states could be told apart.
    pub fn of_fixed_depth(&self, tree: Tree, bdd: &mut Manager) -> Result<Walked> {
        let all_states = vec![Set::TRUE; self.machine.states().len()];
        self.walk(tree, &[all_states], Limit::CompleteSteps.most(), bdd)
    }

    /// Goes on as far as the cliques demand. That can take exponentially many more steps than the `fixed`
    /// depth does, and then the result is `None`.
    pub fn by_counting(
        &self,
        tree: Tree,
        fixed: &Walked,
        compatible: &Likeness,
        equivalent: &Likeness,
        bdd: &mut Manager,
    ) -> Result<Option<Walked>> {
        let most_steps = fixed.tree.steps() + tuning::STEPS_FOR_LOOKALIKES;
        let outcome = bdd.attempt(tuning::STEPS_OF_COUNTING_STATES, |bdd| {
            let cliques = self.cliques(compatible, equivalent, bdd)?;
            self.walk(tree, &cliques, most_steps, bdd)
        });
        match outcome {
            Err(error)
                if matches!(error.kind(), ErrorKind::Limit(Limit::CompleteSteps | Limit::CompletePairs)) =>
            {
                Ok(None)
            }
            outcome => outcome,
        }
    }

    /// Maximal cliques, so that each state is in one for each product that reaches it. Then every way ends.
    fn cliques(
        &self,
        compatible: &Likeness,
        equivalent: &Likeness,
        bdd: &mut Manager,
    ) -> Result<Vec<Clique>> {
        let (machine, mut cliques, mut pairs) = (self.machine, Vec::new(), 0);
        let mut outside_all = Vec::from_iter(machine.states().map(|state| machine.reached(state)));
        for seed in machine.states() {
            if outside_all[seed.index()] == Set::FALSE {
                continue;
            }
            self.limits.check()?;
            let (mut clique, mut members) = (vec![Set::FALSE; machine.states().len()], Vec::<State>::new());
            for state in std::iter::once(seed).chain(machine.states().filter(|&state| state != seed)) {
                Limit::CompletePairs.spend(&mut pairs, members.len())?;
                let mut joining = machine.reached(state);
                for &member in &members {
                    let lookalike =
                        bdd.and(compatible.alike([state, member]), !equivalent.alike([state, member]))?;
                    let barred = bdd.and(lookalike, clique[member.index()])?;
                    joining = bdd.and(joining, !barred)?;
                }
                if joining != Set::FALSE {
                    clique[state.index()] = joining;
                    members.push(state);
                    outside_all[state.index()] = bdd.and(outside_all[state.index()], !joining)?;
                }
            }
            cliques.push(clique);
        }
        Ok(cliques)
    }

    fn walk(
        &self,
        mut tree: Tree,
        cliques: &[Clique],
        most_steps: usize,
        bdd: &mut Manager,
    ) -> Result<Walked> {
        let (mut visits, mut pairs) = (Vec::new(), 0);
        let counts =
            cliques.iter().map(|clique| self.count_at_cover(clique, bdd)).collect::<Result<Vec<_>>>()?;
        for (&node, &products) in &self.cover.nodes {
            let mut stack = vec![Frontier { node, products, visit: None, depth: 0, counts: counts.clone() }];
            while let Some(from) = stack.pop() {
                self.require_refusals(&from, &mut tree, bdd)?;
                for &edge in self.machine.edges(tree[from.node].state()) {
                    let mut products = bdd.and(from.products, edge.guard)?;
                    // A way that starts within the cover is also one from a later node of it.
                    if let Some(covering) =
                        tree[from.node].child(edge).and_then(|it| self.cover.nodes.get(&it))
                    {
                        products = bdd.and(products, !*covering)?;
                    }
                    if products == Set::FALSE {
                        continue;
                    }
                    let node = tree.extend(from.node, edge, bdd)?;
                    tree.require(node, products, bdd)?;
                    self.limits.tick(visits.len())?;
                    Limit::CompleteSteps.check_against(most_steps, tree.steps())?;
                    Limit::CompletePairs.spend(&mut pairs, self.cover.nodes.len() + from.depth)?;

                    let (visit, depth) = (Some(visits.len()), from.depth + 1);
                    visits.push(Visit { node, products, previous: from.visit });
                    let mut next = Frontier { node, products, visit, depth, counts: Vec::new() };
                    for (clique, count) in cliques.iter().zip(&from.counts) {
                        let count = count.plus(1, clique[edge.target.index()], next.products, bdd)?;
                        let ended = count.above(self.extra_states, bdd)?;
                        next.products = bdd.and(next.products, !ended)?;
                        next.counts.push(count);
                    }
                    if next.products != Set::FALSE {
                        stack.push(next);
                    }
                }
            }
        }
        Ok(Walked { tree, visits })
    }

    /// The left side of the inequality before the first step.
    fn count_at_cover(&self, clique: &Clique, bdd: &mut Manager) -> Result<Tally> {
        let mut count = Tally::zero(Set::TRUE);
        for (&representing, &member) in self.cover.representing.iter().zip(clique) {
            let outside = bdd.and(representing, !member)?;
            count = count.plus(-1, outside, Set::TRUE, bdd)?;
        }
        Ok(count)
    }

    /// A refusal is a way on too. It changes no state, so nothing need follow it.
    fn require_refusals(&self, at: &Frontier, tree: &mut Tree, bdd: &mut Manager) -> Result<()> {
        for &stimulus in &self.machine.refusable {
            let lacking = self.machine.lacking(tree[at.node].state(), stimulus, bdd)?;
            let refusing = bdd.and(at.products, lacking)?;
            if refusing != Set::FALSE {
                tree.require_refusal(at.node, stimulus, refusing, bdd)?;
            }
        }
        Ok(())
    }
}
