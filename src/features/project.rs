//! Projection of a feature model onto some of its features, by resolution (Davis and Putnam, 1960).

use super::cnf::{Cnf, Lit};
use super::simplify::{Eliminate, Growth, Simplifier};
use super::{FeatureId, FeatureModel};
use crate::{Limits, Projection, Result, tuning};

/// [`project`] of just the model, unless the limits say to skip resolution.
pub(super) fn resolve(
    model: &FeatureModel,
    keep: &[FeatureId],
    limits: &Limits,
) -> Result<Option<Vec<Vec<Lit>>>> {
    if limits.projection > Projection::Resolution {
        return Ok(None);
    }
    project(model, &Cnf::default(), keep, limits)
}

/// Clauses over `keep` alone that allow just what `model` and `extra` allow of these features,
/// or `None` if finding them is too costly.
pub(crate) fn project(
    model: &FeatureModel,
    extra: &Cnf,
    keep: &[FeatureId],
    limits: &Limits,
) -> Result<Option<Vec<Vec<Lit>>>> {
    let variables = model.cnf().variables.max(extra.variables);
    let mut hidden = vec![true; variables];
    for feature in keep.iter() {
        hidden[feature.index()] = false;
    }
    let mut simplifier = Simplifier::new(
        variables,
        model.cnf().clauses.iter().chain(&extra.clauses),
        tuning::RESOLUTION_STEPS,
    );
    // Most variables go without adding a clause, and subsumption is far cheaper after that.
    simplifier.eliminate_all(&hidden, Eliminate::Hidden, Growth::Never, limits)?;
    simplifier.subsume();
    simplifier.eliminate_all(&hidden, Eliminate::Hidden, Growth::Any, limits)?;
    if simplifier.is_unsatisfiable {
        return Ok(Some(vec![Vec::new()]));
    }
    if (0..variables).any(|variable| hidden[variable] && simplifier.occurs(variable)) {
        return Ok(None);
    }
    let units = simplifier.units.iter().filter(|unit| !hidden[unit.vidx()]).map(|&unit| vec![unit]);
    Ok(Some(units.chain(simplifier.clauses().cloned()).collect()))
}
