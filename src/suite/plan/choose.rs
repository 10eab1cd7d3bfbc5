//! Few products, with one in each of some sets: a covering array whose parameters are the sets.

use hashbrown::HashSet;

use crate::features::covering::{Covering, Setting};
use crate::features::{FeatureModel, Product, Set, Space};
use crate::{Limits, Result, tuning};

/// `chosen` and as few more products of the scope as give each of the nonempty `sets` a member.
pub(super) fn choose(
    space: &mut Space,
    features: &FeatureModel,
    sets: impl IntoIterator<Item = Set>,
    mut chosen: Vec<Product>,
    seed: u64,
    limits: &Limits,
) -> Result<Vec<Product>> {
    let (given, scope) = (space.like_any(&chosen)?, space.scope());
    let (mut seen, mut open) = (HashSet::from([scope]), Vec::new());
    for set in sets {
        if HashSet::<Set>::insert(&mut seen, set) && !space.meet(set, given)? && !space.is_empty(set)? {
            open.push(set);
        }
    }
    if open.is_empty() {
        if chosen.is_empty() {
            chosen.extend(space.pick(scope)?);
        }
        return Ok(chosen);
    }
    let mut cnf = features.cnf().clone();
    let in_scope = space.encode(scope, &mut cnf)?;
    cnf.clauses.push(vec![in_scope]);
    let members: Vec<_> = open.iter().map(|&set| space.encode(set, &mut cnf)).collect::<Result<_>>()?;
    let is_member = |settings: &[Setting]| settings[0].1 == 1;
    let mut covering = Covering::of_variables(cnf, members);
    covering.filter = Some(&is_member);
    (covering.effort, covering.seed) = (tuning::EFFORT_FOR_FEWER_PRODUCTS, seed);
    for row in covering.rows(1, limits)? {
        let mut served = open.iter().zip(row).filter(|&(_, value)| value == 1).map(|(&set, _)| set);
        let products = served.try_fold(scope, |products, set| space.and(products, set))?;
        chosen.extend(space.pick(products)?);
    }
    Ok(chosen)
}
