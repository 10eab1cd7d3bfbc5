//! A feature model as plain formulas, for formats that know neither groups nor helper variables.

use crate::features::feature_model::Rule;
use crate::features::{Expr, FeatureModel};
use crate::{Error, Result, Setting};

/// The most steps that spelling out one group's cardinality may take.
const MAX_GROUP_STEPS: usize = 1_000_000;

pub(super) fn formulas(model: &FeatureModel, format: &str) -> Result<Vec<Expr>> {
    let mut formulas = Vec::new();
    for constraint in &model.constraints {
        formulas.push(formula(model, &constraint.rule).ok_or_else(|| {
            let what = match constraint.rule {
                Rule::Clause(_) => "a clause with a helper variable",
                _ => "so large a group cardinality",
            };
            Error::input(format!("{format} cannot hold {what}: {}", model.describe(&constraint.rule)))
                .with_help(format!(
                    "keep the feature model apart, with {} and {}",
                    Setting::To.set_to("vibes"),
                    Setting::To.set_to("dimacs")
                ))
                .at(constraint.location.clone())
        })?);
    }
    formulas.retain(|formula| *formula != Expr::True);
    Ok(formulas)
}

fn formula(model: &FeatureModel, rule: &Rule) -> Option<Expr> {
    match rule {
        Rule::Formula(formula) => Some(formula.clone()),
        Rule::Clause(literals) => {
            let named = literals.iter().map(|literal| {
                Some(Expr::literal(model.features().get(literal.vidx())?.name.clone(), literal.is_pos()))
            });
            named.collect::<Option<Vec<_>>>().map(Expr::any)
        }
        Rule::Group { parent, members, min, max } => {
            let feature = |id| Expr::feature(model.name(id).clone());
            let members: Vec<_> = members.iter().copied().map(feature).collect();
            let mut steps = MAX_GROUP_STEPS;
            let enough = at_least(*min, &members, &mut steps)?;
            let bounds = enough & !at_least(max.saturating_add(1), &members, &mut steps)?;
            Some(if bounds == Expr::True { bounds } else { feature(*parent).implies(bounds) })
        }
    }
}

/// By halves, which keeps "at most one of n" to n log n names.
fn at_least(count: usize, members: &[Expr], steps: &mut usize) -> Option<Expr> {
    *steps = steps.checked_sub(members.len())?;
    Some(match count {
        0 => Expr::True,
        1 => Expr::any(members.iter().cloned()),
        _ if count == members.len() => Expr::all(members.iter().cloned()),
        _ => {
            let (left, right) = members.split_at(members.len() / 2);
            let shares = count.saturating_sub(right.len())..=count.min(left.len());
            let ways = shares.map(|n| Some(at_least(n, left, steps)? & at_least(count - n, right, steps)?));
            Expr::any(ways.collect::<Option<Vec<_>>>()?)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cardinality_counts_the_selected_members() {
        for size in 0..7 {
            let members: Vec<_> = (0..size).map(|at| Expr::feature(at.to_string())).collect();
            for count in 0..size + 3 {
                let formula = at_least(count, &members, &mut 10_000).unwrap();
                for bits in 0..1_u32 << size {
                    let holds = formula.evaluate(&|name| bits >> name.parse::<u32>().unwrap() & 1 == 1);
                    assert_eq!(holds, bits.count_ones() as usize >= count);
                }
            }
        }
    }
}
