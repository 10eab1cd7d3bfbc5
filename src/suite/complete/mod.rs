//! Complete suites: every deterministic system with at most `n + k` states that passes one conforms, where
//! `n` is the size of the product's minimal form.
//!
//! This is the H method of Dorofeeva, El-Fakih and Yevtushenko, with the state counting of Petrenko and
//! Yevtushenko for partial machines, and with sets of products in place of Booleans. For each product:
//!
//! 1. the *state cover* has one trace to each state of the minimal form;
//! 2. the *traversal* goes on from each of those in every way, for `k + 1` steps or, in a partial machine, more;
//! 3. each trace of the two is *separated* from the traces of the cover, and from its own prefixes in the
//!    traversal: the tests go on from both with the same stimuli, until the responses differ. So a system
//!    that passes is in different states after the two.
//!
//! Take a system that passes and does not conform, and a way to a failure that goes on from the cover for as
//! few steps as possible. It leaves the traversal, since the tests pass. Its prefixes in the traversal and
//! the traces of the cover are more than the system has states, so two of them lead the system to the same
//! state. They are not separated, so they lead the model to equivalent states. Then the failure can also be
//! reached from the earlier of the two, by a shorter way, which is a contradiction.
//!
//! A node of the test tree serves all products that have its path, and each choice of a trace is made for
//! as many products as it suits. So products share their tests, and no step loops over them.

mod answer;
mod cover;
mod determinise;
mod likeness;
mod listing;
mod machine;
mod separate;
mod tally;
mod traversal;
mod tree;
mod unsuitable;

pub use answer::{Guarantee, Lookalikes};

use super::Criteria;
use super::conditions::Conditions;
use super::script::Script;
use crate::features::{Expr, Scope, Set, Space};
use crate::model::{ActionKind, Model, StateGraph};
use crate::refine::Relation;
use crate::{Limits, Result, tuning};
use cover::StateCover;
use likeness::Likeness;
use machine::Machine;
use separate::Separator;
use traversal::Traversal;
use tree::Tree;

/// The tests of a complete suite, still without ids and conditions.
pub(super) struct CompleteSuite {
    /// It has the actions of the scripts.
    pub graph: StateGraph,
    pub scripts: Vec<Script>,
    pub guarantee: Guarantee,
}

impl CompleteSuite {
    /// A suite that is complete for each product of `scope`.
    ///
    /// Fails if one of them is not deterministic, or if a limit is reached.
    pub fn new(
        model: &Model,
        scope: &Scope,
        criteria: &Criteria,
        extra_states: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let mut space = Space::new(model.features(), scope, model.conditions(), limits)?;
        let machine = Machine::new(model, scope, criteria.ignored_inputs, &mut space, limits)?;

        let _phase = limits.phase("telling states apart");
        let (variables, bdd) = (space.named(), &mut space.bdd);
        let compatible = Likeness::compatible(&machine, bdd, limits)?;
        let equivalent = compatible.clone().equivalent(&machine, bdd, limits)?;
        let mut tree = Tree::default();
        let cover = StateCover::new(&machine, &equivalent, &mut tree, bdd, limits)?;
        let lookalikes = cover.lookalikes(&compatible, bdd)?;
        let traversal = Traversal::new(&machine, &cover, extra_states, limits);
        let (mut walked, mut assuming) = (traversal.of_fixed_depth(tree.clone(), bdd)?, Set::FALSE);
        if !lookalikes.is_empty() {
            match traversal.by_counting(tree, &walked, &compatible, &equivalent, bdd)? {
                Some(deeper) => walked = deeper,
                // The argument above still holds for a system that is never in one state for two lookalikes.
                None => assuming = bdd.any(lookalikes.iter().map(|pair| pair.products).collect())?,
            }
        }
        let separator = Separator::new(&machine, &compatible, walked.tree, variables, bdd, limits);
        let tree = separator.separate_all(&cover, &walked.visits)?;

        let scripts = listing::scripts(&machine, &tree, &mut space, limits)?;
        let guarantee = Guarantee {
            relation: relation(model, &machine.graph),
            extra_states,
            states: cover.sizes(&machine, &mut space)?,
            lookalikes: describe(&lookalikes, &machine, &mut space)?,
            lookalike_count: lookalikes.len(),
            assuming_when: space.condition_among(assuming, space.scope())?,
            assumes_waiting: !machine.races.is_empty()
                || machine.has_outputs && model.mentions(ActionKind::Plain),
            races: Vec::from_iter(machine.races.iter().map(|&step| answer::race(&machine.graph, step))),
            withheld_when: Expr::False,
            asked: answer::Asked::new(model, scope, &machine, model.wording(scope, limits)),
        };
        Ok(Self { graph: machine.graph, scripts, guarantee })
    }
}

/// The default relation. But no test can show that an input is absent, as `failures` would demand of a
/// model that has inputs and no outputs.
fn relation(model: &Model, graph: &StateGraph) -> Relation {
    if model.mentions(ActionKind::Output) || graph.has(ActionKind::Input) {
        Relation::IoFailures
    } else if model.mentions(ActionKind::Internal) {
        Relation::WeakFailures
    } else {
        Relation::Failures
    }
}

/// The first of `pairs`, in the user's terms.
fn describe(pairs: &[cover::Pair], machine: &Machine, space: &mut Space) -> Result<Vec<Lookalikes>> {
    let (mut conditions, mut described) = (Conditions::among(space.scope()), Vec::new());
    for pair in pairs.iter().take(tuning::LOOKALIKES_LISTED) {
        let when = conditions.of(space, pair.products)?;
        if when != Expr::False {
            described.push(Lookalikes { states: pair.states.map(|state| machine.name(state)), when });
        }
    }
    Ok(described)
}
