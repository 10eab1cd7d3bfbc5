//! Strategies for one model. Each draws plain Booleans and indices, and turns any of them into a valid
//! value, so shrinking can never leave the model.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::features::cnf::Lit;
use crate::features::{FeatureModel, Product, Sat};
use crate::model::{ActionId, Model};
use crate::run::oracle::{NodeId, Oracle, QUIESCENCE};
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
    (products(model.features()), vec(any::<Index>(), 0..=length)).prop_map(move |(product, choices)| {
        let trace = follow(&mut Oracle::new(&model, &product, &Limits::default()), &choices, false).0;
        (product, trace)
    })
}

/// A product, and a test of up to `length` steps that applies to it. It may wait for quiescence,
/// and may end in a refusal of plain actions or in a ready set.
pub fn tests(model: &Model, length: usize) -> impl Strategy<Value = (Product, Test)> + use<> {
    use crate::model::ActionKind::{Input, Output, Plain};
    let (model, listens) = (Arc::new(model.clone()), model.has(Input) || model.has(Output));
    let ending = (0..3_u8, any::<Index>(), vec(any::<Index>(), 1..=3));
    (products(model.features()), vec(any::<Index>(), 0..=length), ending).prop_map(
        move |(product, choices, (kind, state, picks))| {
            let mut oracle = Oracle::new(&model, &product, &Limits::default());
            let (trace, node) = follow(&mut oracle, &choices, listens);
            let node = oracle.node(node);
            let ready = (node.known.is_ok() && !node.readies.is_empty()).then(|| state.get(&node.readies));
            let actions = |ids: &[ActionId]| ids.iter().map(|&id| model.action(id).clone()).collect();
            let mut absent = Vec::from_iter((0..model.actions().len()).map(ActionId::new));
            absent.retain(|id| oracle.kind(*id) == Plain && ready.is_some_and(|ready| !ready.contains(id)));
            let ending = match (kind, ready) {
                (1, _) if !absent.is_empty() => {
                    let refused: std::collections::BTreeSet<_> =
                        picks.iter().map(|pick| *pick.get(&absent)).collect();
                    Ending::Refuses(actions(&Vec::from_iter(refused)))
                }
                (2, Some(ready)) => Ending::Ready(actions(ready)),
                _ => Ending::Open,
            };
            (product, Test::new(trace, ending))
        },
    )
}

/// Takes a step for each choice, for as long as there is one to take.
fn follow(oracle: &mut Oracle, choices: &[Index], listens: bool) -> (Vec<Step>, NodeId) {
    let (mut trace, mut node) = (Vec::new(), NodeId::START);
    for choice in choices {
        let options = oracle.node(node).edges.iter().map(|edge| edge.0);
        let options: Vec<_> = options.filter(|&observation| listens || observation != QUIESCENCE).collect();
        let Some(&next) = (!options.is_empty()).then(|| choice.get(&options)) else { break };
        let Ok(Some(after)) = oracle.after(node, next) else { break };
        trace.push(oracle.step(next));
        node = after;
    }
    (trace, node)
}
