//! Strategies for one model. Each draws plain Booleans and indices, and turns any of them into a valid
//! value, so shrinking can never leave the model.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::features::cnf::Lit;
use crate::features::{FeatureModel, Product, Sat};
use crate::model::walker::Move;
use crate::model::{ActionId, ActionKind, Model};
use crate::run::oracle::{NodeId, Oracle};
use crate::run::product::ProductModel;
use crate::suite::{Ending, Step, Test};
use crate::{Limits, Result};

/// The product with the `fixed` literals and with as many of the `preferred` ones as possible, the first ones first.
pub(super) fn closest_product(
    sat: &mut Sat,
    mut fixed: Vec<Lit>,
    preferred: impl IntoIterator<Item = Lit>,
) -> Result<Option<Product>> {
    if !sat.solve(&fixed)? {
        return Ok(None);
    }
    let mut product = sat.product();
    for literal in preferred {
        let is_satisfied = product.get(crate::features::FeatureId(literal.vidx32())) == literal.is_pos();
        fixed.push(literal);
        if is_satisfied {
            continue;
        }
        if sat.solve(&fixed)? {
            product = sat.product();
        } else {
            fixed.pop();
        }
    }
    Ok(Some(product))
}

/// Valid products, which shrink towards fewer features. A void feature model rejects every value.
///
/// ```
/// use proptest::prelude::*;
/// use refam::{features::FeatureModel, run::property::products};
///
/// let drinks = FeatureModel::new(["Soda", "Tea"], ["Soda | Tea".parse()?])?;
/// proptest!(|(product in products(&drinks))| prop_assert!(product.has("Soda") || product.has("Tea")));
/// # Ok::<(), refam::Error>(())
/// ```
pub fn products(features: &FeatureModel) -> impl Strategy<Value = Product> + use<> {
    let features = Arc::new(features.clone());
    vec(any::<bool>(), features.len()).prop_filter_map("the feature model has no product", move |preferred| {
        let preferred = features.ids().zip(preferred).map(|(id, is_selected)| id.literal(is_selected));
        closest_product(&mut Sat::new(&features, &Limits::default()), Vec::new(), preferred).ok()?
    })
}

/// A product, and up to `length` visible actions that its model can perform.
pub fn traces(model: &Model, length: usize) -> impl Strategy<Value = (Product, Vec<Step>)> + use<> {
    let model = Arc::new(model.clone());
    let choices = (products(model.features()), vec(any::<Index>(), 0..=length));
    choices.prop_filter_map(CANNOT_START, move |(product, choices)| {
        let (trace, _) = follow(&mut oracle(&model, &product)?, &choices, |next| next.is_some());
        Some((product, trace))
    })
}

/// A product, and a test of up to `length` steps that applies to it. It may wait for quiescence,
/// and may end in a refusal of plain actions or in a ready set.
pub fn tests(model: &Model, length: usize) -> impl Strategy<Value = (Product, Test)> + use<> {
    let observes = model.mentions(ActionKind::Input) || model.mentions(ActionKind::Output);
    let model = Arc::new(model.clone());
    let ending = prop_oneof![
        Just(EndingChoice::Open),
        (any::<Index>(), vec(any::<Index>(), 1..=3))
            .prop_map(|(state, actions)| EndingChoice::Refuses { state, actions }),
        any::<Index>().prop_map(|state| EndingChoice::Ready { state }),
    ];
    let choices = (products(model.features()), vec(any::<Index>(), 0..=length), ending);
    choices.prop_filter_map(CANNOT_START, move |(product, choices, ending)| {
        let mut oracle = oracle(&model, &product)?;
        let (trace, node) = follow(&mut oracle, &choices, |next| next.is_some() || observes);
        Some((product, Test::new(trace, ending.at(&mut oracle, node).unwrap_or_default())))
    })
}

const CANNOT_START: &str = "the model goes wrong or reaches a limit before its first visible step";

fn oracle<'m>(model: &'m Model, product: &Product) -> Option<Oracle<'m>> {
    ProductModel::new(model, product, &Limits::default()).and_then(Oracle::new).ok()
}

/// Makes one of the `wanted` moves for each choice, for as long as there is one to make.
fn follow(oracle: &mut Oracle, choices: &[Index], wanted: impl Fn(&Move) -> bool) -> (Vec<Step>, NodeId) {
    let (mut trace, mut node) = (Vec::new(), NodeId::START);
    for choice in choices {
        let moves = Vec::from_iter(oracle.node(node).moves().filter(&wanted));
        if moves.is_empty() {
            break;
        }
        let next = *choice.get(&moves);
        let Ok(Some(after)) = oracle.after(node, next) else { break };
        trace.push(oracle.step(next));
        node = after;
    }
    (trace, node)
}

/// Picks one of the stable states after a trace, and some of the plain actions that it refuses.
#[derive(Clone, Debug)]
enum EndingChoice {
    Open,
    Refuses { state: Index, actions: Vec<Index> },
    Ready { state: Index },
}

impl EndingChoice {
    /// `None` if `node` shows no such ending.
    fn at(&self, oracle: &mut Oracle, node: NodeId) -> Option<Ending> {
        let (Self::Refuses { state, .. } | Self::Ready { state }) = self else { return Some(Ending::Open) };
        let mut walker = oracle.product.walker();
        let stable =
            Vec::from_iter(walker.refusing(&oracle.nodes[node.index()].states, |_| false).ok()?.states());
        if stable.is_empty() {
            return None;
        }
        let ready =
            BTreeSet::from_iter(oracle.product.successors(*state.get(&stable)).map(|step| step.action));
        let graph = oracle.graph();
        let spelt = |ids: BTreeSet<ActionId>| ids.into_iter().map(|id| graph.action(id).clone()).collect();
        let Self::Refuses { actions, .. } = self else { return Some(Ending::Ready(spelt(ready))) };

        let mut refused = Vec::from_iter((0..graph.actions().len()).map(ActionId::new));
        refused.retain(|id| graph.action(*id).kind() == ActionKind::Plain && !ready.contains(id));
        if refused.is_empty() {
            return None;
        }
        Some(Ending::Refuses(spelt(actions.iter().map(|pick| *pick.get(&refused)).collect())))
    }
}
