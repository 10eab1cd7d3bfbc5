//! A template as an answer, with the groups of products that share their tests.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Call, Combination, Group, Template};
use crate::answer::{count_json, joined};
use crate::features::{Product, Scope};
use crate::text::{counted, listed};
use crate::{Error, ErrorKind, Limit, Limits, Location, Result, Warning};

/// The template of a line or of one product, and which products have the same tests.
#[derive(Debug)]
pub struct TemplateOverview {
    template: Template,
    product: Option<Product>,
    /// `None` if grouping was too costly.
    groups: Option<Vec<CountedGroup>>,
    /// What could not be counted.
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
struct CountedGroup {
    group: Group,
    tests: Option<usize>,
}

impl Template {
    /// Groups the products of `scope` by their tests, and counts those. With a `product`, the answer has
    /// its template and only its group.
    ///
    /// # Errors
    /// If a test value is missing, or a limit is reached. A limit on grouping or counting is only a warning.
    pub fn overview(
        &self,
        product: Option<&Product>,
        scope: &Scope,
        combination: Combination,
        limits: &Limits,
    ) -> Result<TemplateOverview> {
        let template = self.checked_for(product)?;
        let mut overview =
            TemplateOverview { template, product: product.cloned(), groups: None, warnings: Vec::new() };
        let mut groups = match self.groups(scope, false, limits) {
            Ok(groups) => groups,
            // The product's own values have been checked, so a mistake concerns only other products.
            Err(error) if is_too_costly(&error) || product.is_some() && error.kind() == ErrorKind::Input => {
                overview.warnings.push(not_counted(&error));
                return Ok(overview);
            }
            Err(error) => return Err(self.placed(error)),
        };
        groups.retain(|group| product.is_none_or(|product| product.satisfies(&group.when)));
        let mut counted_groups = Vec::new();
        for group in groups {
            let tests = match group.template.cases(combination, limits) {
                Ok(cases) => Some(cases.len()),
                Err(error) if is_too_costly(&error) => {
                    overview.warnings.push(not_counted(&error));
                    None
                }
                Err(error) => return Err(self.placed(error)),
            };
            counted_groups.push(CountedGroup { group, tests });
        }
        Ok(TemplateOverview { groups: Some(counted_groups), ..overview })
    }

    /// The template of `product`, or else of the line, provided that each of its arguments has a value.
    pub(crate) fn checked_for(&self, product: Option<&Product>) -> Result<Self> {
        let template = product.map_or_else(|| self.clone(), |product| self.for_product(product));
        template.check_values("")?;
        Ok(template)
    }

    /// Gives a limit that was reached the diagram's file as its place.
    pub(crate) fn placed(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Limit(_) => error.at(Location::whole(self.location.file())),
            _ => error,
        }
    }
}

fn is_too_costly(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Limit(
            Limit::TemplateVariants
                | Limit::VariantCalls
                | Limit::TemplateTests
                | Limit::TemplateCalls
                | Limit::TemplateParts
        )
    )
}

fn not_counted(error: &Error) -> Warning {
    Warning::new(format!(
        "not all tests are counted: {}; {}",
        error.message(),
        error.help().unwrap_or_default()
    ))
}

impl fmt::Display for TemplateOverview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(product) = &self.product {
            writeln!(f, "Product {product}")?;
        }
        writeln!(f, "{}", self.template)?;
        let Some(groups @ [_, ..]) = self.groups.as_deref() else { return Ok(()) };
        let heading =
            if self.product.is_some() { "Products with the same tests" } else { "Products by their tests" };
        writeln!(f, "\n{heading}")?;
        for CountedGroup { group, tests } in groups {
            let products = group.product_count.as_ref().map(|count| counted(count, "product"));
            let sizes = [products, tests.map(|tests| counted(tests, "test"))].into_iter().flatten();
            writeln!(f, "  {}: {}", group.name(), listed(sizes, 2))?;
            let call = |call: &Call| {
                format!("{} ({})", call.operation(), counted(call.conditions().len(), "condition"))
            };
            let calls = listed(group.template.calls().map(call), 8);
            writeln!(f, "    {}", if calls.is_empty() { "no calls" } else { &calls })?;
        }
        Ok(())
    }
}

impl Serialize for TemplateOverview {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let groups = self.groups.as_ref().map(|groups| Value::from_iter(groups.iter().map(group_json)));
        joined(&self.template, json!({"product": self.product, "groups": groups})).serialize(serializer)
    }
}

fn group_json(CountedGroup { group, tests }: &CountedGroup) -> Value {
    let call =
        |call: &Call| json!({"operation": call.operation(), "conditions": Vec::from_iter(call.conditions())});
    json!({
        "when": group.when,
        "product_count": count_json(group.product_count.as_ref()),
        "products": group.products.as_ref().map(|products| Vec::from_iter(products.iter().map(Product::name))),
        "calls": Vec::from_iter(group.template.calls().map(call)),
        "tests": tests,
    })
}
