//! Which products share the same tests.

use hashbrown::HashMap;

use super::cases::Way;
use super::{Call, Template};
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::text::listed;
use crate::{BigUint, Limit, Limits, Result};

const SMALL_LINE: usize = 24;

/// Products with the same tests.
#[derive(Debug)]
pub(crate) struct Group {
    pub when: Expr,
    pub product_count: Option<BigUint>,
    /// Its members, if the products are listed.
    pub products: Option<Vec<Product>>,
    pub template: Template,
}

impl Group {
    /// The names of its products, or else their condition.
    pub fn name(&self) -> String {
        match &self.products {
            Some(products) if products.iter().all(|product| product.name().is_some()) => {
                listed(products.iter().filter_map(Product::name), 12)
            }
            _ if self.when == Expr::True => "every product".into(),
            _ => self.when.to_string(),
        }
    }
}

impl Template {
    /// The products of `scope`, grouped by their tests. With `by_line`, tests are the same only if
    /// they also trace back to the same messages.
    pub(crate) fn groups(&self, scope: &Scope, by_line: bool, limits: &Limits) -> Result<Vec<Group>> {
        let guards = self.guards();
        // With all features of a small line at hand, a group can be called by one that no guard names.
        let others: Vec<_> =
            self.features.names().filter(|_| self.features.len() <= SMALL_LINE).map(Expr::feature).collect();
        let mut space = Space::new(&self.features, scope, guards.iter().copied().chain(&others), limits)?;
        let mut variants = vec![space.scope()];
        for guard in guards {
            let (holds, mut finer) = (space.of(guard)?, Vec::new());
            for set in variants {
                for part in [space.and(set, holds)?, space.minus(set, holds)?] {
                    if !space.is_empty(part)? {
                        finer.push(part);
                    }
                }
            }
            Limit::TemplateVariants.check(finer.len())?;
            variants = finer;
        }
        let (mut positions, mut found) = (HashMap::new(), Vec::<(Set, Self)>::new());
        let (mut known, mut size) = (HashMap::new(), 0);
        for set in variants {
            limits.check()?;
            let Some(product) = space.pick(set)? else { continue };
            let template = self.for_product(&product);
            if template.check_values("").is_err() {
                template.check_values(&format!(" in the product {product}"))?;
            }
            let essence = template.essence(by_line, &mut known)?;
            Limit::VariantCalls.spend(&mut size, essence.iter().map(Vec::len).sum())?;
            let at = *positions.entry(essence).or_insert(found.len());
            match found.get_mut(at) {
                Some((others, _)) => *others = space.or(*others, set)?,
                None => found.push((set, template)),
            }
        }
        let group = |(set, template)| {
            let when = condition(&mut space, set, &others)?;
            Ok(Group { when, product_count: space.count(set)?, products: space.listed(set)?, template })
        };
        found.into_iter().map(group).collect()
    }

    /// A value that two products' templates share exactly if their tests are the same. Calls are
    /// given by their numbers in `known`.
    fn essence(&self, by_line: bool, known: &mut HashMap<String, usize>) -> Result<Vec<Vec<usize>>> {
        let number = |call: &Call| {
            let values =
                call.arguments.iter().map(|own| Vec::from_iter(own.values.iter().map(|value| &value.item)));
            let origin = by_line.then_some(call.event);
            let key = format!(
                "{:?}",
                (&call.operation, Vec::from_iter(values), Vec::from_iter(call.conditions()), origin)
            );
            let next = known.len();
            (call.event, *known.entry(key).or_insert(next))
        };
        let numbers: HashMap<_, _> = self.builder_and_calls().map(number).collect();
        let numbered =
            |way: Way| [self.builder.event].iter().chain(&way.events).map(|event| numbers[event]).collect();
        let mut ways: Vec<_> = self.ways()?.into_iter().map(numbered).collect();
        ways.sort_unstable();
        Ok(ways)
    }
}

/// People know products by what they have, so a list of `features` is preferred unless it is longer.
fn condition(space: &mut Space, set: Set, features: &[Expr]) -> Result<Expr> {
    let (mut rest, mut names) = (set, Vec::new());
    for feature in features {
        let products = space.of(feature)?;
        if space.is_subset(products, set)? && space.meet(products, rest)? {
            rest = space.minus(rest, products)?;
            names.push(feature.clone());
        }
    }
    let general = space.condition(set)?;
    let is_better = space.is_empty(rest)? && names.len() <= general.features().count();
    Ok(if is_better { Expr::any(names) } else { general })
}
