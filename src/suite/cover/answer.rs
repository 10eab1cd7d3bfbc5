//! Coverage and its gaps as people read them.

use std::collections::BTreeSet;
use std::fmt;

use super::{Cover, Coverage, Criteria, Gap, Obstacle, ProductCoverage, Refusals};
use crate::answer::section;
use crate::features::{Scope, Wording};
use crate::model::Model;
use crate::suite::RequirementCoverage;
use crate::text::{counted, grouped, percent};

impl Criteria {
    /// What is counted, in the singular.
    pub(crate) fn noun(&self) -> &'static str {
        match self.cover {
            Cover::States => "state",
            Cover::Transitions | Cover::Faults | Cover::Complete => "transition",
            Cover::TransitionPairs => "transition pair",
        }
    }

    /// In which products an item must be covered, to end a sentence with.
    pub(crate) fn extent(&self, model: &Model, scope: &Scope) -> &'static str {
        match scope.products() {
            _ if model.features().len() == 0 => "",
            Some(_) => ", each in every listed product that can reach it",
            None if self.is_for_each(scope) => ", each in every product that can reach it",
            None => ", each in some product",
        }
    }
}

impl Coverage {
    /// Whether at least this many per cent are covered, or `None` if there is nothing to cover.
    pub fn reaches(&self, least: usize) -> Option<bool> {
        (self.total > 0).then(|| percent(self.covered, self.total) >= least)
    }

    /// The text for a question about one product. What only other products have is then no finding.
    pub fn display_for_one_product(&self) -> impl fmt::Display + use<> {
        let mut own = Self { extent: " in this product", products: Vec::new(), ..self.clone() };
        own.uncoverable.retain(|gap| gap.reason != Some(Obstacle::OutOfScope));
        own
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { covered, total, missing, products, criteria, extent, wording, .. } = self;
        let items = counted(total, criteria.noun());
        let refusals = if criteria.refusals == Refusals::None { "" } else { " and refusals" };
        writeln!(
            f,
            "Covered: {} of {items}{refusals} ({}%){extent}.",
            grouped(covered),
            percent(*covered, *total)
        )?;
        f.write_str(&section("By product", products.iter().map(product_line)))?;
        f.write_str(&section(
            "Missing",
            missing.iter().map(|gap| gap.with_obstacle() + &where_uncovered(gap, wording)),
        ))?;
        Gap::write_uncoverable(f, &self.uncoverable, wording)?;
        RequirementCoverage::write_all(f, &self.requirements)
    }
}

fn product_line(ProductCoverage { name, product, covered, total }: &ProductCoverage) -> String {
    let name = name.clone().unwrap_or_else(|| product.to_string());
    format!("{name}: {} of {} ({}%)", grouped(covered), grouped(total), percent(*covered, *total))
}

/// The products in which `gap` is one, unless those are all.
pub(in crate::suite) fn where_uncovered(gap: &Gap, wording: &Wording) -> String {
    gap.when.as_ref().map(|when| wording.of(when).clause()).unwrap_or_default()
}

impl Gap {
    /// Lists what no test can cover, by its reason.
    pub(in crate::suite) fn write_uncoverable(
        f: &mut fmt::Formatter<'_>,
        gaps: &[Self],
        wording: &Wording,
    ) -> fmt::Result {
        let line = |gap: &Self| match &gap.product {
            Some(product) => format!("{gap}  would be covered in {product}"),
            None => format!("{gap}{}", where_uncovered(gap, wording)),
        };
        for reason in BTreeSet::from_iter(gaps.iter().filter_map(|gap| gap.reason)) {
            let may_be_feasible = matches!(reason, Obstacle::OutOfScope | Obstacle::NotReached);
            let heading = if may_be_feasible { "Not covered" } else { "Cannot be covered" };
            let own = Vec::from_iter(gaps.iter().filter(|gap| gap.reason == Some(reason)));
            f.write_str(&section(&format!("{heading} ({reason})"), own.into_iter().map(line)))?;
        }
        Ok(())
    }
}
