//! From the tree to its tests.
//!
//! A test ends at a node only if some product needs that node, and has no test that goes further.

use std::collections::BTreeMap;

use super::machine::{Machine, Response};
use super::tree::{Node, Tree};
use crate::features::{Set, Space};
use crate::model::{ActionId, ActionKind};
use crate::suite::script::{End, Script};
use crate::{Limit, Limits, Result};

/// What a test does. Paths through different states can come to the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Observation {
    /// Each stimulus with its response. The first stimulus is `tau`, and stands for the reset.
    exchanges: Vec<(ActionId, Response)>,
    refused: Vec<ActionId>,
}

/// The end of one test at a node.
struct Stop {
    refused: Vec<ActionId>,
    /// The products that the test applies to.
    products: Set,
    /// Those of them that need it.
    needed: Set,
}

/// The tests of `tree`.
pub(super) fn scripts(
    machine: &Machine,
    tree: &Tree,
    space: &mut Space,
    limits: &Limits,
) -> Result<Vec<Script>> {
    let (mut writer, mut scripts) = (Writer { machine, checked: Vec::new() }, Vec::new());
    for (observation, products) in observations(machine, tree, space, limits)? {
        limits.tick(scripts.len())?;
        let script = writer.script(observation, products, space)?;
        if script != Script::default() {
            scripts.push(script);
        }
    }
    Ok(scripts)
}

/// What the tests do, each with products that it applies to.
fn observations(
    machine: &Machine,
    tree: &Tree,
    space: &mut Space,
    limits: &Limits,
) -> Result<BTreeMap<Observation, Set>> {
    let (mut observations, mut steps) = (BTreeMap::new(), 0);
    // By node: the products of the tests that pass it.
    let mut passing = vec![Set::FALSE; tree.ids().len()];
    for id in tree.ids().rev() {
        limits.tick(id.index())?;
        let node = &tree[id];
        let mut stops = refusals(machine, node, space)?;
        let mut tested =
            stops.iter().try_fold(passing[id.index()], |all, stop| space.or(all, stop.products))?;
        if space.meet(node.needed, !tested)? {
            stops.push(Stop { refused: Vec::new(), products: node.products, needed: node.needed });
            tested = node.products;
        }
        if let Some(parent) = node.parent {
            passing[parent.index()] = space.or(passing[parent.index()], tested)?;
        }
        for Stop { refused, products, .. } in stops {
            let exchanges = Vec::from_iter(tree.path(id).iter().map(|edge| (edge.stimulus, edge.response)));
            let outputs: usize = exchanges.iter().map(|&(_, response)| machine.outputs(response).len()).sum();
            Limit::CompleteSteps.spend(&mut steps, exchanges.len() + outputs + refused.len())?;
            let known = observations.entry(Observation { exchanges, refused }).or_insert(Set::FALSE);
            *known = space.or(*known, products)?;
        }
    }
    Ok(observations)
}

/// Puts the refusals at `node` into few tests. Two share one if all who need either refuse both.
///
/// An input that should be ignored has a test of its own, since a wrong system may take it unseen, and
/// then be in another state.
fn refusals(machine: &Machine, node: &Node, space: &mut Space) -> Result<Vec<Stop>> {
    let is_plain = |action: ActionId| machine.kind(action) == ActionKind::Plain;
    let mut stops = Vec::<Stop>::new();
    'refusals: for &(action, needed) in &node.refusals {
        if space.is_empty(needed)? {
            continue;
        }
        let lacking = machine.lacking(node.state(), action, &mut space.bdd)?;
        for stop in stops.iter_mut().filter(|stop| is_plain(action) && is_plain(stop.refused[0])) {
            if space.bdd.implies(needed, stop.products)? && space.bdd.implies(stop.needed, lacking)? {
                stop.refused.push(action);
                stop.products = space.and(stop.products, lacking)?;
                stop.needed = space.or(stop.needed, needed)?;
                continue 'refusals;
            }
        }
        stops.push(Stop { refused: vec![action], products: space.and(node.products, lacking)?, needed });
    }
    Ok(stops)
}

/// Spells out observations, which come in their order.
///
/// Only waiting for quiescence shows an output too many, and waiting takes time. A deterministic system
/// responds to a trace in the same way each time, so only the first test with that trace waits after it.
struct Writer<'a> {
    machine: &'a Machine,
    /// The exchanges of the last test, each with the products for which some test has waited after it.
    checked: Vec<((ActionId, Response), Set)>,
}

impl Writer<'_> {
    fn script(&mut self, observation: Observation, products: Set, space: &mut Space) -> Result<Script> {
        let (machine, Observation { exchanges, refused }) = (self.machine, observation);
        let shared = self.checked.iter().zip(&exchanges).take_while(|((old, _), new)| old == *new).count();
        self.checked.truncate(shared);
        self.checked.extend(exchanges[shared..].iter().map(|&exchange| (exchange, Set::FALSE)));

        let mut moves = Vec::new();
        for (at, ((stimulus, response), checked)) in self.checked.iter_mut().enumerate() {
            if at > 0 {
                moves.push(Some(*stimulus));
            }
            moves.extend(machine.outputs(*response).iter().copied().map(Some));
            // Without the wait, the test could also apply to a product in which its next stimulus races.
            let always_waits = at + 1 == exchanges.len() || !machine.races.is_empty();
            if machine.has_outputs && (always_waits || !space.bdd.implies(products, *checked)?) {
                moves.push(None);
                *checked = space.or(*checked, products)?;
            }
        }
        let end = if refused.is_empty() { End::Open } else { End::Refuses(refused) };
        Ok(Script { moves, end })
    }
}
